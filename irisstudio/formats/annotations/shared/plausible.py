"""Whether an imported annotation can be an iris in its image at all."""

import cv2
import numpy as np

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.geometry import Boundary, angles
from irisstudio.core.segmentation import Raster, Segmentation

SMALLEST_IRIS = 3
"""Its radius in pixels. Anything smaller is in other units, such as shares of the image's width."""
WIDEST_PUPIL = 0.95
"""As a share of the limbus's radius. The widest real pupils reach about 0.8."""
LEAST_SHARE_IN_THE_IMAGE = 0.2
MOST_OF_THE_EDGE = 0.75
"""An iris covers less than this share of its image's edge. A mask that covers more is the background."""
LEAST_SHARE_IN_ONE_PIECE = 0.1
_RAYS = angles(32)
_DEPTHS = np.array([0.3, 0.55, 0.75, 0.95])[:, None, None]


def why_no_iris(found: Segmentation, shape: Shape | None) -> str | None:
    """The cause, as a sentence; None if it may be one. Without the image's `shape`, less is checked."""
    if found.base is not None:
        return _why_no_mask(found.base, shape)
    if found.limbus is None:
        return None
    if not found.limbus.radius >= SMALLEST_IRIS:
        return f"The limbus has a radius of {found.limbus.radius:.2g} pixels; positions must be in pixels."
    if found.pupil and WIDEST_PUPIL < found.pupil.radius / found.limbus.radius <= 1:
        return "The pupil is as large as the limbus."
    x, y = _probes(found.limbus)
    if shape:
        height, width = shape
        size = f"the image of {width} x {height} pixels"
        if found.limbus.level(np.array([0, width, 0, width]), np.array([0, 0, height, height])).max() < 1:
            return f"The limbus goes around the whole of {size}."
        if np.mean((x > -1) & (x < width) & (y > -1) & (y < height)) < LEAST_SHARE_IN_THE_IMAGE:
            return f"The limbus lies outside {size}; it may be that of a larger copy."
    if (found.upper or found.lower) and not found.between_lids(x, y).any():
        swapped = Segmentation(upper=found.lower, lower=found.upper, roll=found.roll)
        if found.upper and found.lower and swapped.between_lids(x, y).any():
            return "The upper eyelid lies below the lower one."
        if shape is None or not found.mask_in(found.box(shape)).any():
            return "The eyelids cover the whole iris."
    return None


def _probes(limbus: Boundary) -> tuple[Array, Array]:
    """Points spread over the disc."""
    centre = np.array([limbus.x, limbus.y])
    points = centre + _DEPTHS * (limbus.points(_RAYS) - centre)
    return points[..., 0], points[..., 1]


def _why_no_mask(mask: Raster, shape: Shape | None) -> str | None:
    area = np.count_nonzero(mask.values)
    if area < np.pi * SMALLEST_IRIS**2:
        return "The mask is only a few pixels." if area else "The mask is empty."
    if shape and mask.values.shape == shape and covers_the_edge(mask.values):
        return "The mask covers the edge of the image; if the iris is black, give 0 as its value (--iris-value)."
    sizes = cv2.connectedComponentsWithStats(mask.values)[2][1:, cv2.CC_STAT_AREA]
    if sizes.max() < LEAST_SHARE_IN_ONE_PIECE * area:
        return "The mask is scattered specks."
    return None


def covers_the_edge(mask: Array) -> bool:
    edge = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])
    return bool(np.count_nonzero(edge) > MOST_OF_THE_EDGE * len(edge))
