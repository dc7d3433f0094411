"""Drawing an iris, in its image and as a strip, with a map over it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from irisstudio.core.annotate.contrast import iris_sample, stretching_table
from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.normalize import COLUMNS, ROWS, wrap

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable
    from matplotlib.transforms import Transform

OPACITY = 0.4  # of a map; the texture must stay readable under it
REACH = 1.25  # iris radii shown around its centre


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
    axes.imshow(contrast_table(eye)[eye.image], cmap="gray", vmin=0, vmax=255, transform=turned)
    if values is not None:
        laid = wrap(values, eye.segmentation, eye.image.shape[:2], 384)
        height, width = laid.values.shape
        left = laid.left - laid.step / 2
        top = laid.top - laid.step / 2
        extent = left, left + width * laid.step, top + height * laid.step, top
        lay_map(axes, laid.values, extent=extent, transform=turned, **colouring)
    reach = REACH * limbus.radius
    axes.set(xlim=(limbus.x - reach, limbus.x + reach), ylim=(limbus.y + reach, limbus.y - reach))
    axes.set_axis_off()
    return turned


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
