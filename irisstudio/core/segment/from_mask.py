"""Boundaries and eyelids for a mask that came without them."""

from dataclasses import replace

import cv2
import numpy as np

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Ellipse, ParabolaLid, Point, fit_circle, fit_ellipse, fit_robustly, rim_distance
from irisstudio.core.segmentation import Failure, Segmentation

NOT_AN_IRIS = Failure("The mask is not shaped like an iris.")
NO_HOLE = Failure("The mask has no hole for the pupil.")
FEWEST_PIXELS = 50
SMALLEST_HOLE = 0.01
"""The share of a mask that a pupil of a tenth of its width takes. A smaller gap is a dent in its edge."""
FIRST_SLOPES = -0.2, 0.6  # from the centre, up and down, between which the limbus is first sought
PIXEL_SLACK = 0.7  # how far a point of a pixel's edge may lie inside the curve that drew it
LID_PIXELS, LID_DEPTH = 1.5, 0.015  # an eyelid lies this far inside the limbus, both in pixels and in radii
LID_WIDTH = 0.3  # radii at least
FEWEST_LID_POINTS = 8
SHEDDING = ((0.05, 1), (0.03, 0.1), (0.02, 0.02), (0.015, 0.005), (0.01, 0.002), (0.008, 0.002))
"""For each round of the limbus's fit: how far inside it a point may lie, in radii, and the pull towards a circle."""


def outline_mask(mask: Array) -> Segmentation | Failure:
    """The ellipses and parabolas that best explain a boolean iris mask."""
    mask = np.asarray(mask, bool)
    if mask.sum() < FEWEST_PIXELS:
        return Failure("The mask is empty.")
    hole = pupil_hole(mask)
    if hole.sum() < SMALLEST_HOLE * mask.sum():
        return NO_HOLE
    try:
        pupil = fit_pupil(hole, mask)
        found = replace(outline_disc(mask, (pupil.x, pupil.y)), pupil=pupil)
    except IrisError:
        return NOT_AN_IRIS
    return NOT_AN_IRIS if found.problem() else found


def with_boundaries(found: Segmentation, shape: Shape) -> Segmentation | Failure:
    """The segmentation with boundaries fitted to its imported mask, if it has a mask and no boundaries."""
    if found.base is None or found.pupil or found.limbus:
        return found
    fitted = outline_mask(found.base.full(shape))
    return fitted if isinstance(fitted, Failure) else replace(found, pupil=fitted.pupil, limbus=fitted.limbus)


def convex_hull(mask: Array) -> Array:
    """The smallest convex mask that holds a boolean one, which must not be empty."""
    corners = cv2.convexHull(cv2.findNonZero(np.ascontiguousarray(mask, np.uint8)))
    return cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), corners, (1,)) > 0


def pupil_hole(mask: Array) -> Array:
    """The largest gap in a mask, which may open to one side where an eyelid cuts the pupil. It may be empty."""
    gaps = cv2.morphologyEx((convex_hull(mask) & ~mask).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(gaps, connectivity=4)
    if count < 2:
        return np.zeros(mask.shape, bool)
    return np.asarray(labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax())


def fit_pupil(hole: Array, iris: Array) -> Ellipse:
    """The ellipse along the edge where a pupil's pixels meet the iris's."""
    return fit_robustly(_edge_between(iris, hole), tolerance=1.0, roundness=0.002)


def outline_disc(mask: Array, centre: Point) -> Segmentation:
    """The limbus and eyelids of a mask whose iris lies roughly around `centre`; raises `IrisError` if none fit."""
    outer = _edge_between(mask, ~convex_hull(mask))
    limbus = _limbus(outer, centre)
    cut = outer[rim_distance(limbus, outer) < -max(LID_PIXELS, LID_DEPTH * limbus.radius)]
    above = cut[:, 1] < limbus.y
    return Segmentation(None, limbus, _lid(cut[above], limbus), _lid(cut[~above], limbus))


def _edge_between(one: Array, other: Array) -> Array:
    """(n, 2) points midway between neighbouring pixels of two regions."""
    side_by_side = (one[:, 1:] & other[:, :-1]) | (one[:, :-1] & other[:, 1:])
    one_above_other = (one[1:] & other[:-1]) | (one[:-1] & other[1:])
    across = np.argwhere(side_by_side) + np.array([0, 0.5])
    down = np.argwhere(one_above_other) + np.array([0.5, 0])
    return np.concatenate([across, down])[:, ::-1]  # (row, column) becomes (x, y)


def _limbus(outer: Array, centre: Point) -> Ellipse:
    """Eyelids only ever cut into the disc, so shed the points inside the fit until the rim alone is left."""
    dx, dy = (outer - centre).T
    up, down = FIRST_SLOPES
    limbus = fit_circle(outer[(dy > up * np.abs(dx)) & (dy < down * np.abs(dx))])
    for slack, roundness in SHEDDING:
        is_on_rim = rim_distance(limbus, outer) > -max(PIXEL_SLACK, slack * limbus.radius)
        limbus = fit_ellipse(outer[is_on_rim], roundness=roundness)
    return limbus


def _lid(points: Array, limbus: Ellipse) -> ParabolaLid | None:
    if len(points) < FEWEST_LID_POINTS or np.ptp(points[:, 0]) < LID_WIDTH * limbus.radius:
        return None
    return ParabolaLid(*np.polyfit(points[:, 0], points[:, 1], 2).tolist())
