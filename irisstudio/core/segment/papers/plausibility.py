"""Whether a pupil and a limbus are an eye: the confidence of the segmenters that have no network to ask."""

import math

import numpy as np

from irisstudio.core.arrays import Array, log_levels, sample
from irisstudio.core.geometry import Boundary, angles
from irisstudio.core.segment.rays import Rays, on_flanks, saturated
from irisstudio.core.segmentation import Segmentation

THETA = angles(32)
SCALES = np.linspace(0.3, 1.2, 46)
FLANKS = on_flanks(THETA)
SMALLEST_PUPIL = 3  # pixels of radius
SMALL_LIMBUS = 40  # pixels of radius, under which a ring is doubted
WIDE_DILATION = 0.6  # and over which
# A logistic regression of right against wrong rings, which `python recipes/papers_constants.py DATA` fits.
BIAS = -3.0
WEIGHTS = {
    "pupil_edge": 4.0,
    "pupil_whole": 3.7,
    "limbus_edge": 2.4,
    "limbus_whole": 2.1,
    "mottled": -3.7,
    "rough": -4.0,
    "off_centre": -1.0,
    "narrow": -1.3,
    "small": -5.4,
    "outside": -0.3,
}


def plausibility(grey: Array, pupil: Boundary, limbus: Boundary) -> float:
    """How much a ring looks like an eye, from 0 to 1."""
    if not is_ring(pupil, limbus):
        return 0.0
    signs = signs_of(grey, pupil, limbus)
    if signs["limbus_edge"] == signs["rough"] == 0:  # a drawn disc on a flat ground, which the regression never saw
        return 0.0
    log_odds = BIAS + sum(WEIGHTS[name] * value for name, value in signs.items())
    return 0.5 + 0.5 * math.tanh(log_odds / 2)


def is_ring(pupil: Boundary, limbus: Boundary) -> bool:
    return Segmentation(pupil, limbus).problem() is None and pupil.radius >= SMALLEST_PUPIL


def signs_of(grey: Array, pupil: Boundary, limbus: Boundary) -> dict[str, float]:
    """What speaks for and against a ring, by the names in `WEIGHTS`."""
    inner = Rays.through(grey, pupil, THETA, SCALES, "pupil")
    outer = Rays.through(grey, limbus, THETA, SCALES, "limbus")
    pupil_step = saturated(_step(inner, start=0.8), half=0.1)
    limbus_step = saturated(_step(outer, start=0.85), half=0.06)[FLANKS]
    middle_of_ring = np.linspace(pupil.points(THETA), limbus.points(THETA), 9)[2:-2]
    ring = log_levels(sample(grey, *middle_of_ring.T))[FLANKS]
    pupil_low, pupil_level, pupil_high = np.percentile(inner.levels[:, SCALES < 0.85], [10, 40, 65])
    iris_low, iris_high = np.percentile(ring, [20, 80])
    contrast = abs(iris_low - pupil_level) + 0.01
    return {
        "pupil_edge": inner.rise("pupil")[:, np.abs(SCALES - 1) < 0.05].max(1).mean(),
        "pupil_whole": float(np.percentile(pupil_step, 25)),
        "limbus_edge": limbus_step.mean(),
        "limbus_whole": float(np.percentile(limbus_step, 25)),
        "mottled": float(saturated(pupil_high - pupil_low, contrast)),
        "rough": float(saturated(iris_high - iris_low, contrast)),
        "off_centre": math.hypot(pupil.x - limbus.x, pupil.y - limbus.y) / limbus.radius,
        "narrow": max(0.0, pupil.radius / limbus.radius - WIDE_DILATION),
        "small": max(0.0, 1 - limbus.radius / SMALL_LIMBUS),
        "outside": 1 - inner.in_frame.mean(),
    }


def _step(rays: Rays, start: float) -> Array:
    """For each ray, how much brighter it is just outside the rim than between `start` and the rim."""
    outside, inside = (rays.levels[:, band].mean(1) for band in (SCALES > 1.05, (start < SCALES) & (SCALES < 0.96)))
    return np.asarray(outside - inside)
