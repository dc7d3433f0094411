"""What the two networks see. Training and inference both go through here, so they cannot drift apart."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from irisstudio.core.arrays import Array, halve, log_levels

LOCATOR_SIZE, OUTLINER_SIZE = 128, 192
STRIDE = 4  # view pixels to a cell of the output maps
OUTLINER_RADIUS = 72.0  # the iris's radius in the outliner's view
EDGE_WIDTH = 2.0  # view pixels to one unit of logit across a boundary
PUPIL, DISC, UPPER, LOWER = range(4)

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

    @property
    def scale(self) -> float:
        return math.sqrt(abs(np.linalg.det(self.matrix[:, :2])))

    def to_image(self, u: Array, v: Array) -> tuple[Array, Array]:
        (a, b, c), (d, e, f) = self.matrix.tolist()
        return a * u + b * v + c, d * u + e * v + f

    def from_image(self, x: Array, y: Array) -> tuple[Array, Array]:
        return View(cv2.invertAffineTransform(self.matrix), self.size).to_image(x, y)

    def cut(self, grey: Array, border: int = cv2.BORDER_REPLICATE) -> Array:
        times = max(0, math.floor(math.log2(self.scale) + 0.2))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(
            halve(grey, times), self.matrix / 2**times, (self.size,) * 2, flags=flags, borderMode=border
        )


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
