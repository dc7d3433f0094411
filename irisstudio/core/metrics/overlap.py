"""How far two segmentations of one image differ: in their masks, and in their boundaries."""

import math

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.geometry import Boundary, angles

RIM = angles(128)


def mask_scores(reference: Array, other: Array) -> dict[str, float]:
    """`iou`, `f1`, `e1` and `e2` of two boolean masks of a whole image, as fractions.

    E1 is the share of all pixels that differ. E2 is the mean of the false positive and false negative rates, and is
    the only one that depends on which mask is the reference. Two empty masks agree fully.
    """
    iris, both = int(np.count_nonzero(reference)), int(np.count_nonzero(reference & other))
    missed, extra = iris - both, int(np.count_nonzero(other)) - both
    wrong = missed + extra
    return {
        "iou": both / (both + wrong) if wrong else 1.0,
        "f1": 2 * both / (2 * both + wrong) if wrong else 1.0,
        "e1": wrong / reference.size,
        "e2": (missed / max(iris, 1) + extra / max(reference.size - iris, 1)) / 2,
    }


def boundary_errors(one: Boundary, other: Boundary) -> dict[str, float]:
    """In pixels: the distance between the centres, the difference in radius, and the rims' Hausdorff distance."""
    rim, other_rim = one.points(RIM) @ (1, 1j), other.points(RIM) @ (1, 1j)
    return {
        "centre": math.hypot(one.x - other.x, one.y - other.y),
        "radius": abs(one.radius - other.radius),
        "hausdorff": max(_furthest(rim, other_rim), _furthest(other_rim, rim)),
    }


def _furthest(points: Array, corners: Array) -> float:
    """The greatest distance from any of the points to a closed polygon; both are complex, x + iy."""
    sides, offsets = np.roll(corners, -1) - corners, points[:, None] - corners
    along = np.clip((offsets * sides.conj()).real / np.maximum(np.abs(sides) ** 2, 1e-12), 0, 1)
    return float(np.abs(offsets - along * sides).min(1).max())
