"""Drawing an iris, in its image and as a strip, with a map over it."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from irisstudio.core.annotate.contrast import iris_sample, stretching_table
from irisstudio.core.arrays import Array, halve, halvings
from irisstudio.core.eye import Eye
from irisstudio.core.normalize import COLUMNS, ROWS, wrap

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable
    from matplotlib.transforms import Transform

OPACITY = 0.4  # of a map; the texture must stay readable under it
REACH = 1.25  # iris radii shown around its centre
MAP_PIXELS = 384  # across a map that is laid over the eye
LARGEST_RADIUS = 500  # pixels; a larger iris is reduced, since no page shows more

Extent = tuple[float, float, float, float]
"""Left, right, bottom and top, as Matplotlib takes them."""


def contrast_table(eye: Eye) -> Array:
    """The grey levels that make a dark iris's texture show, as in the window."""
    return stretching_table(iris_sample(eye.image, eye.segmentation))


def lay_map(axes: "Axes", values: Array, alpha: float | Callable[[Array], Array], **look: Any) -> None:
    """Draw a map over what is on the axes. `alpha` is its opacity, or gives that for each of its values."""
    axes.imshow(values, alpha=alpha(values) if callable(alpha) else alpha, **look)


def draw_eye(axes: "Axes", eye: Eye, values: Array | None, degrees: float = 0, **colouring: Any) -> "Transform":
    """The iris turned by `degrees`, under a 64 x 512 map. Returns the transform for drawing on it in image pixels."""
    from matplotlib.transforms import Affine2D

    limbus = eye.segmentation.boundaries()[1]
    turned = Affine2D().rotate_deg_around(limbus.x, limbus.y, degrees) + axes.transData
    picture, extent = _around_iris(eye)
    axes.imshow(picture, cmap="gray", vmin=0, vmax=255, extent=extent, transform=turned)
    if values is not None:
        laid = wrap(values, eye.segmentation, eye.image.shape[:2], MAP_PIXELS)
        extent = _extent(laid.values, laid.left, laid.top, laid.step)
        lay_map(axes, laid.values, extent=extent, transform=turned, **colouring)
    reach = REACH * limbus.radius
    axes.set(xlim=(limbus.x - reach, limbus.x + reach), ylim=(limbus.y + reach, limbus.y - reach))
    axes.set_axis_off()
    return turned


def _around_iris(eye: Eye) -> tuple[Array, Extent]:
    """The part of the image that can show at any turn. Drawing all of a large one would take gigabytes."""
    limbus = eye.segmentation.boundaries()[1]
    reach = math.sqrt(2) * REACH * limbus.radius + 2
    height, width = eye.image.shape[:2]
    left = int(np.clip(limbus.x - reach, 0, width - 1))
    top = int(np.clip(limbus.y - reach, 0, height - 1))
    part = eye.image[top : max(top, int(limbus.y + reach)) + 1, left : max(left, int(limbus.x + reach)) + 1]
    times = halvings(limbus.radius, LARGEST_RADIUS)
    picture = contrast_table(eye)[halve(part, times)]
    return picture, _extent(picture, left, top, 2**times)


def _extent(picture: Array, left: float, top: float, step: float) -> Extent:
    """Where a picture lies whose first pixel is at (left, top), and whose pixels are `step` apart."""
    height, width = picture.shape[:2]
    return left - step / 2, left + (width - 0.5) * step, top + (height - 0.5) * step, top - step / 2


def frame_strip(axes: "Axes") -> None:
    """Call it after drawing, which would move the limits."""
    axes.set_xticks(np.linspace(-0.5, COLUMNS - 0.5, 9), [f"{45 * k}°" for k in range(9)])
    axes.set_yticks([4, ROWS - 5], ["pupil", "limbus"])
    axes.set(xlim=(-0.5, COLUMNS - 0.5), ylim=(ROWS - 0.5, -0.5))


def colour_key(colours: str, low: float = 0, high: float = 1) -> "ScalarMappable":
    """The colours for a colour bar. A bar made from the map itself would be as see-through as the map."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize

    return ScalarMappable(Normalize(low, high), colours)
