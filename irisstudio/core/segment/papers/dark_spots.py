"""Where a pupil may be, by grey level alone."""

import math

import cv2
import numpy as np

from irisstudio.core.arrays import Array, halve, halvings, log_levels, sample
from irisstudio.core.geometry import Ellipse, angles
from irisstudio.core.segment.papers.classic import scaled

THUMBNAIL_SIDE = 200  # pixels at most; the lengths below are in its pixels
SURROUNDINGS = 41, 41
SURROUNDINGS_WEIGHT = 0.5
DARK_PERCENTILES = 0.1, 35  # the span of the thresholds
THRESHOLDS = 15
DISCS_A_THRESHOLD = 3
LEAST_RADIUS = 2.5
CLEAR_RISE = 0.4  # in log grey levels across a rim; more counts little more
UNEVENNESS_WEIGHT = 0.5
ALIKE = 0.5  # radii between two rims, within which they are one disc's
_UNIT = Ellipse.circle(0, 0, 1).points(angles(48))


def dark_spots(grey: Array) -> list[Ellipse]:
    """The largest discs that fit under each of a series of thresholds, the most like a pupil first."""
    times = halvings(max(grey.shape), THUMBNAIL_SIDE)
    thumbnail = cv2.medianBlur(halve(grey, times), 3)
    levels = log_levels(cv2.morphologyEx(thumbnail, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)))
    # Against its surroundings, a pupil is darker than a shadow at the edge of the frame.
    relative = levels - SURROUNDINGS_WEIGHT * cv2.blur(levels, SURROUNDINGS)
    lowest, highest = (np.percentile(relative, percent) for percent in DARK_PERCENTILES)
    thresholds = np.linspace(lowest, highest, THRESHOLDS + 1)[1:]
    discs = [disc for threshold in thresholds for disc in _largest_discs(relative <= threshold)]
    chosen: list[Ellipse] = []
    for disc in sorted(discs, key=lambda each: -_contrast(levels, each)):
        if not any(_are_alike(disc, other) for other in chosen):
            chosen.append(disc)
    return [scaled(disc, 2**times) for disc in chosen]


def _largest_discs(region: Array) -> list[Ellipse]:
    depth = cv2.distanceTransform(np.pad(region, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    discs: list[Ellipse] = []
    for _ in range(DISCS_A_THRESHOLD):
        _, radius, _, (x, y) = cv2.minMaxLoc(depth)
        if radius >= LEAST_RADIUS:
            discs.append(Ellipse.circle(x, y, radius))
            cv2.circle(depth, (x, y), round(2 * radius), (0,), cv2.FILLED)  # so that the next lies elsewhere
    return discs


def _contrast(levels: Array, disc: Ellipse) -> float:
    """High for a disc that is even within, and darker than its surroundings all round."""
    radii = np.array([[0.3 * disc.radius], [0.8 * disc.radius - 0.5], [1.2 * disc.radius + 1]])
    core, inside, outside = sample(levels, disc.x + radii * _UNIT[:, 0], disc.y + radii * _UNIT[:, 1])
    rise = np.tanh((outside - inside) / CLEAR_RISE)
    unevenness = np.abs(inside - core)
    return float(np.mean(rise - UNEVENNESS_WEIGHT * unevenness))


def _are_alike(one: Ellipse, other: Ellipse) -> bool:
    return math.hypot(one.x - other.x, one.y - other.y) + abs(one.radius - other.radius) <= ALIKE * other.radius
