"""Boundaries and eyelids for a mask that came without them."""

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Ellipse, ParabolaLid, fit_circle, fit_ellipse, fit_robustly, rim_distance
from irisstudio.core.segmentation import Failure, Segmentation

NOT_AN_IRIS = Failure("The mask is not shaped like an iris.")
FEWEST_PIXELS = 50
SHEDDING = ((0.05, 1), (0.03, 0.1), (0.02, 0.02), (0.015, 0.005), (0.01, 0.002), (0.008, 0.002))
"""For each round of the limbus's fit: how far inside it a point may lie, in radii, and the pull towards a circle."""


def outline_mask(mask: Array) -> Segmentation | Failure:
    """The ellipses and parabolas that best explain a boolean iris mask."""
    mask = np.ascontiguousarray(mask, np.uint8)
    if mask.sum() < FEWEST_PIXELS:
        return Failure("The mask is empty.")
    hull = cv2.fillConvexPoly(np.zeros_like(mask), cv2.convexHull(cv2.findNonZero(mask)), (1,))
    hollow = cv2.morphologyEx(hull - (mask & hull), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(hollow, connectivity=4)
    if count < 2:
        return Failure("The mask has no hole for the pupil.")
    hole = labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    try:
        pupil = fit_robustly(_edge_between(mask > 0, hole), 1.0, 0.002)
        outer = _edge_between(mask > 0, hull == 0)
        limbus = _limbus(outer, pupil)
    except IrisError:
        return NOT_AN_IRIS
    cut = outer[rim_distance(limbus, outer) < -max(1.5, 0.015 * limbus.radius)]
    above = cut[:, 1] < limbus.y
    found = Segmentation(pupil, limbus, _lid(cut[above], limbus), _lid(cut[~above], limbus))
    return NOT_AN_IRIS if found.problem() else found


def _edge_between(one: Array, other: Array) -> Array:
    """(n, 2) points midway between neighbouring pixels of two regions."""
    across = np.argwhere(one[:, 1:] & other[:, :-1] | one[:, :-1] & other[:, 1:]) + np.array([0, 0.5])
    down = np.argwhere(one[1:] & other[:-1] | one[:-1] & other[1:]) + np.array([0.5, 0])
    return np.concatenate([across, down])[:, ::-1]


def _limbus(outer: Array, pupil: Ellipse) -> Ellipse:
    """Eyelids only ever cut into the disc, so shed the points inside the fit until the rim alone is left."""
    dx, dy = (outer - (pupil.x, pupil.y)).T
    limbus = fit_circle(outer[(dy > -0.2 * np.abs(dx)) & (dy < 0.6 * np.abs(dx))])
    for slack, roundness in SHEDDING:
        limbus = fit_ellipse(outer[rim_distance(limbus, outer) > -max(0.7, slack * limbus.radius)], None, roundness)
    return limbus


def _lid(points: Array, limbus: Ellipse) -> ParabolaLid | None:
    if len(points) < 8 or np.ptp(points[:, 0]) < 0.3 * limbus.radius:
        return None
    return ParabolaLid(*np.polyfit(points[:, 0], points[:, 1], 2).tolist())
