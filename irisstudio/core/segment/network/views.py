"""What the two networks see. Training and inference both go through here, so they cannot drift apart."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from irisstudio.core.arrays import Array, halve, log_levels
from irisstudio.core.geometry import Ellipse, turned
from irisstudio.core.models import Model

LOCATOR_SIZE, OUTLINER_SIZE = 128, 192
STRIDE = 4  # view pixels to a cell of the output maps
OUTLINER_RADIUS, FIRST_GENERATION_RADIUS = 64.0, 72.0  # of the circle around the visible iris, in the outliner's view
EDGE_WIDTH = 2.0  # view pixels to one unit of logit across a boundary

PUPIL, DISC, VISIBLE = range(3)
"""The outliner's maps. The first two go on under the eyelids; the third is the disc between them."""
LASH, GLINT = range(2)
"""The outliner's finer maps."""
IS_EYE, SHOWS_PUPIL, LOG_ERROR = range(3)
"""The outliner's verdicts: two logits, and the logarithm of how far it expects its IoU to fall short of 1."""
ROLLS = np.arange(8) * 45.0
"""The degrees among which the locator chooses an eye's roll."""

GENERATION = {"generation": np.array(2)}
"""Among a model's arrays, this marks networks with the inputs and outputs above."""

CLICK_SPREADS = 2.5, 14.0  # view pixels: a blob that gives a click's place, and a halo that draws attention to it

_LOGARITHM = log_levels(np.arange(256))


@dataclass(frozen=True, eq=False)
class View:
    """A square window on an image; `matrix` (2 x 3) takes view pixels to image pixels."""

    matrix: Array
    size: int

    @classmethod
    def around(cls, x: float, y: float, linear: Array | float, size: int) -> Self:
        """Centred on (x, y). `linear` is image pixels per view pixel, or a whole 2 x 2 matrix."""
        linear = linear if isinstance(linear, np.ndarray) else np.eye(2) * linear
        return cls(np.column_stack([linear, (x, y) - linear.sum(1) * (size - 1) / 2]), size)

    @classmethod
    def framing(cls, circle: Ellipse, roll: float, radius: float) -> Self:
        """The outliner's view of the iris within a circle, turned upright, at a radius in view pixels."""
        return cls.around(circle.x, circle.y, turning(roll) * circle.radius / radius, OUTLINER_SIZE)

    @property
    def scale(self) -> float:
        return math.sqrt(abs(np.linalg.det(self.matrix[:, :2])))

    def to_image(self, u: Array, v: Array) -> tuple[Array, Array]:
        (a, b, c), (d, e, f) = self.matrix.tolist()
        return a * u + b * v + c, d * u + e * v + f

    def from_image(self, x: Array, y: Array) -> tuple[Array, Array]:
        return View(cv2.invertAffineTransform(self.matrix), self.size).to_image(x, y)

    def cells_in_image(self) -> tuple[Array, Array]:
        """The image's x and y at each cell of an output map."""
        cells = cell_centres(self.size)
        return self.to_image(cells, cells[:, None])

    def moved(self, dx: float, dy: float) -> "View":
        return View(self.matrix + np.array([[0, 0, dx], [0, 0, dy]]), self.size)

    def cut(self, grey: Array, border: int = cv2.BORDER_REPLICATE) -> Array:
        times = max(0, math.floor(math.log2(self.scale) + 0.2))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(
            halve(grey, times), self.matrix / 2**times, (self.size,) * 2, flags=flags, borderMode=border
        )


def is_first_generation(model: Model) -> bool:
    """Whether a model is from version 0.1, whose networks know no roll or clicks, and give no verdicts."""
    return not GENERATION.keys() <= model.arrays.keys()


def turning(degrees: float) -> Array:
    """The 2 x 2 matrix that turns points counter-clockwise on screen."""
    return np.array(turned(np.array([1.0, 0.0]), np.array([0.0, 1.0]), degrees))


def circle_around(points: Array) -> Ellipse:
    """The smallest circle that holds (n, 2) points."""
    (x, y), radius = cv2.minEnclosingCircle(np.asarray(points, np.float32))
    return Ellipse.circle(x, y, radius)


def cell_centres(size: int) -> Array:
    """Where the cells of an output map lie, in view pixels."""
    return np.arange(size // STRIDE, dtype=np.float32) * STRIDE + (STRIDE - 1) / 2


def network_input(pixels: Array) -> Array:
    """(2, size, size): an 8-bit view standardised, and its logarithm too, which opens up a dark iris."""
    channels = []
    for channel, floor in ((pixels.astype(np.float32), 3.0), (cv2.LUT(pixels, _LOGARITHM), 0.05)):
        mean, spread = (value.item() for value in cv2.meanStdDev(channel))
        channels.append((channel - mean) / (spread + floor))
    return np.stack(channels)


def click_input(clicks: Array, size: int) -> Array:
    """(2, size, size): a blob and a halo at each of (n, 2) clicks, which are in view pixels."""
    channels = np.zeros((len(CLICK_SPREADS), size, size), np.float32)
    pixels = np.arange(size, dtype=np.float32)
    for channel, spread, height in zip(channels, CLICK_SPREADS, (4, 1), strict=True):
        for u, v in clicks.tolist():
            across = np.exp(-np.minimum(((pixels - u) / spread) ** 2 / 2, 20))
            down = np.exp(-np.minimum(((pixels - v) / spread) ** 2 / 2, 20))
            np.maximum(channel, np.outer(height * down, across), out=channel)
    return channels
