"""Where a pupil may be, by grey level alone."""

import math

import cv2
import numpy as np

from irisstudio.core.arrays import Array, halve, log_levels, sample
from irisstudio.core.geometry import Ellipse, angles
from irisstudio.core.segment.papers.classic import halvings, scaled

_UNIT = Ellipse.circle(0, 0, 1).points(angles(48))


def dark_spots(grey: Array) -> list[Ellipse]:
    """The largest discs that fit under each of a series of thresholds, the most like a pupil first."""
    times = halvings(grey, 200)
    small = cv2.morphologyEx(cv2.medianBlur(halve(grey, times), 3), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    levels = log_levels(small)
    # Against its surroundings, a pupil is darker than a shadow at the edge of the frame.
    relative = levels - 0.5 * cv2.blur(levels, (41, 41))
    thresholds = np.linspace(np.percentile(relative, 0.1), np.percentile(relative, 35), 16)[1:]
    discs = [disc for threshold in thresholds for disc in _largest_discs(relative <= threshold)]
    chosen: list[Ellipse] = []
    for disc in sorted(discs, key=lambda each: -_contrast(levels, each)):
        if not any(_are_alike(disc, other) for other in chosen):
            chosen.append(disc)
    return [scaled(disc, 2**times) for disc in chosen]


def _largest_discs(region: Array) -> list[Ellipse]:
    depth = cv2.distanceTransform(np.pad(region, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    discs: list[Ellipse] = []
    for _ in range(3):
        _, radius, _, (x, y) = cv2.minMaxLoc(depth)
        if radius >= 2.5:
            discs.append(Ellipse.circle(x, y, radius))
            cv2.circle(depth, (x, y), round(2 * radius), (0,), -1)
    return discs


def _contrast(levels: Array, disc: Ellipse) -> float:
    """High for a disc that is even within, and darker than its surroundings all round."""
    radii = np.array([[0.3 * disc.radius], [0.8 * disc.radius - 0.5], [1.2 * disc.radius + 1]])
    core, inside, outside = sample(levels, disc.x + radii * _UNIT[:, 0], disc.y + radii * _UNIT[:, 1])
    rise = np.tanh((outside - inside) / 0.4)
    unevenness = np.abs(inside - core)
    return float(np.mean(rise - 0.5 * unevenness))


def _are_alike(one: Ellipse, other: Ellipse) -> bool:
    return math.hypot(one.x - other.x, one.y - other.y) + abs(one.radius - other.radius) <= 0.5 * other.radius
