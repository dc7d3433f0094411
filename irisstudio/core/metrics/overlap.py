"""How far two segmentations of one image differ: in their masks, and in their boundaries."""

import math

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.geometry import Boundary, Ellipse, angles, path_distance

CLOSED_RIM = np.append(angles(128), 0)
_COS = np.cos(angles(360))
_SIN = np.sin(angles(360))
_DIRECTIONS = np.stack([_COS, _SIN], 1)
_DIRECTION_SQUARES = np.stack([_COS * _COS, 2 * _COS * _SIN, _SIN * _SIN], 1)


def mask_scores(reference: Array, other: Array, pixels: int | None = None) -> dict[str, float]:
    """`iou`, `f1`, `e1` and `e2` of two boolean masks of a whole image, as fractions.

    E1 is the share of all pixels that differ. E2 is the mean of the false positive and false negative rates, and is
    the only one that depends on which mask is the reference. Two empty masks agree fully.
    If the masks are cut from an image, outside which both are empty, give its number of `pixels`.
    """
    pixels = pixels or reference.size
    iris = int(np.count_nonzero(reference))
    both = int(np.count_nonzero(reference & other))
    missed = iris - both
    extra = int(np.count_nonzero(other)) - both
    wrong = missed + extra
    return {
        "iou": both / (both + wrong) if wrong else 1.0,
        "f1": 2 * both / (2 * both + wrong) if wrong else 1.0,
        "e1": wrong / pixels,
        "e2": (missed / max(iris, 1) + extra / max(pixels - iris, 1)) / 2,
    }


def boundary_errors(one: Boundary, other: Boundary) -> dict[str, float]:
    """The gap between two boundaries' centres, between their radii, and their Hausdorff distance, in pixels."""
    return {
        "centre": math.hypot(one.x - other.x, one.y - other.y),
        "radius": abs(one.radius - other.radius),
        "hausdorff": _hausdorff(one, other),
    }


def _hausdorff(one: Boundary, other: Boundary) -> float:
    if not (isinstance(one, Ellipse) and isinstance(other, Ellipse)):
        rim = one.points(CLOSED_RIM)
        other_rim = other.points(CLOSED_RIM)
        return float(max(path_distance(rim, other_rim).max(), path_distance(other_rim, rim).max()))
    if one.is_circle and other.is_circle:
        return math.hypot(one.x - other.x, one.y - other.y) + abs(one.radius - other.radius)
    # Two convex rims lie as far apart as their tangents do, in the direction where those differ most.
    return float(np.abs(_reach(one) - _reach(other)).max())


def _reach(ellipse: Ellipse) -> Array:
    """How far from (0, 0) its tangent lies in each of the directions."""
    return np.asarray(_DIRECTIONS @ (ellipse.x, ellipse.y) + np.sqrt(np.abs(_DIRECTION_SQUARES @ ellipse.spread)))
