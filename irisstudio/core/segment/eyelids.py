"""An eyelid for given boundaries: an active contour, drawn to edges and to the split between two histograms.

The search runs in a patch whose columns are `ACROSS` and whose rows are `OUTWARD`, both in iris radii from the
centre of the limbus, so that one search serves either eyelid at any size.
"""

import itertools

import cv2
import numpy as np

from irisstudio.core.arrays import Array, in_frame, log_levels, sample
from irisstudio.core.geometry import Boundary, Lid, Side, SplineLid, spline_basis
from irisstudio.core.segment.rays import evidence_for, read_at, saturated, without_glints

CELL = 0.02
ACROSS = np.arange(-70, 71) * CELL
OUTWARD = np.arange(-25, 71) * CELL
KNOTS = np.linspace(-1, 1, 5)
WEIGHTS = {  # fitted by `python recipes/papers_constants.py DATA`
    # cue: (upper, lower)
    "rise": (16, 23),
    "fall": (19, 4),
    "sclera_ends": (12, 6),
    "margin": (7, 8),
    "crest": (-1, 0),
    "limbus_seen": (9, 1),
    "like_iris": (10, 7),
    "dark": (0, 0),
    "bright": (-1, 4),
    "crossing": (-2, -6),
}
USUAL_DROOP = 0.24
ODDNESS_COST = 20  # of a parabola that droops otherwise, or tilts
KNOT_STEPS = 0.03, 0.02, 0.01
STIFFNESS = 150.0
LEASH = 100.0  # the pull towards a rough eyelid, which holds it where there is no edge

_COLUMNS = np.arange(0, len(ACROSS), 4)
_BASIS = spline_basis(KNOTS, ACROSS[_COLUMNS])
_HEIGHTS = np.arange(0.1, 1.3, 0.03)
_DROOPS = np.arange(0.04, 0.35, 0.06)
_TILTS = np.arange(-3, 4) * 0.06
_ARCS = np.array(list(itertools.product(_HEIGHTS, _DROOPS, _TILTS)))
"""The parabolas that the contour may start from."""
PARABOLAS = _ARCS @ np.stack([np.ones_like(KNOTS), -(KNOTS**2), KNOTS])
_ODDNESS = (_ARCS[:, 1] - USUAL_DROOP) ** 2 + _ARCS[:, 2] ** 2
_SHIFTS = np.array(
    [
        height + tilt * KNOTS + droop * KNOTS**2
        for height, tilt, droop in itertools.product(np.arange(-7, 8) * CELL, (0, -0.04, 0.04), (0, -0.05, 0.05))
    ]
)
"""The changes to a rough eyelid's knots that the contour may start from."""
_NUDGES = np.array(list(itertools.product((0, -1, 1), repeat=len(KNOTS))))


def find_eyelid(grey: Array, pupil: Boundary, limbus: Boundary, side: Side, near: Lid | None = None) -> SplineLid:
    """Start from the best parabola, or from a rough eyelid that is `near`, then let the knots move.

    An eyelid that covers nothing stays outside the iris.
    """
    cues = cues_for(grey, pupil, limbus, side)
    which = 0 if side == "upper" else 1
    merit = np.asarray(sum(WEIGHTS[name][which] * cue for name, cue in cues.items()))
    if near is None:
        start = PARABOLAS[(merit_along(merit, PARABOLAS) - ODDNESS_COST * _ODDNESS).argmax()]
    else:
        tried = knots_of(near, limbus, side) + _SHIFTS
        straying = np.square(_SHIFTS).mean(1)
        start = tried[(merit_along(merit, tried) - LEASH * straying).argmax()]

    knots = start
    for step in KNOT_STEPS:
        tried = knots + step * _NUDGES
        bending = np.square(np.diff(tried - start, 2)).sum(1)
        knots = tried[(merit_along(merit, tried) - STIFFNESS * bending).argmax()]
    return SplineLid.through(np.stack([KNOTS, _outward(side) * knots], 1) * limbus.radius + (limbus.x, limbus.y))


def _outward(side: Side) -> int:
    return -1 if side == "upper" else 1


def knots_of(lid: Lid, limbus: Boundary, side: Side) -> Array:
    """How far outward an eyelid lies at each of the `KNOTS`."""
    return _outward(side) * (lid.height(limbus.x + KNOTS * limbus.radius, side) - limbus.y) / limbus.radius


def merit_along(merit: Array, knots: Array) -> Array:
    """The mean of a patch along each of (n, 5) eyelids."""
    rows = (knots @ _BASIS - OUTWARD[0]) / CELL
    return np.asarray(sample(np.asarray(merit, np.float32), np.broadcast_to(_COLUMNS, rows.shape), rows).mean(1))


def cues_for(grey: Array, pupil: Boundary, limbus: Boundary, side: Side) -> dict[str, Array]:
    """For each cell of the patch, what would speak for or against an eyelid that passed through it."""
    x, y = np.meshgrid(limbus.x + ACROSS * limbus.radius, limbus.y + _outward(side) * OUTWARD * limbus.radius)
    pixels = cv2.medianBlur(without_glints(read_at(grey, x, y, CELL * limbus.radius), 7), 5)
    levels = cv2.GaussianBlur(log_levels(pixels), (0, 0), 1.5, sigmaY=0.8)
    reach = np.sqrt(limbus.level(x, y))
    seen = in_frame(grey, x, y)
    is_off_pupil = np.sqrt(pupil.level(x, y)) > 1 + 0.07 * limbus.radius / pupil.radius
    ring = seen & (reach < 0.96) & is_off_pupil
    beside = seen & (reach > 1.06)
    surely_iris = ring & (np.abs(OUTWARD) < 0.35)[:, None]
    iris_level = np.median(levels[surely_iris] if surely_iris.any() else levels)
    contrast = np.tanh(3 * (levels - iris_level)) * ring
    dy, dx = np.gradient(levels, CELL)
    edge = saturated(dy + 0.35 * ACROSS * dx, half=2)  # across an eyelid, which slopes down to the corners
    radial = saturated((dx * ACROSS + dy * OUTWARD[:, None]) / np.maximum(reach, 0.1), half=2)
    groove = saturated(cv2.Sobel(levels, -1, 0, 2, ksize=5), half=0.32) * (ring | beside)

    def uncovered(values: Array) -> Array:
        """The sum over the cells that an eyelid through each cell would leave open."""
        return np.cumsum(values, 0, np.float32) * CELL

    return {
        "rise": np.maximum(edge, 0) * ring,
        "fall": np.maximum(-edge, 0) * ring,
        "sclera_ends": np.maximum(-edge, 0) * beside,
        # An eyelid's margin is a dark line; a lower one has its lit rim just beyond.
        "margin": groove,
        "crest": -np.roll(groove, -2, 0),
        "limbus_seen": uncovered(10 * radial * (np.abs(reach - 1) < 0.03)),
        "like_iris": uncovered(evidence_for(levels, surely_iris, beside, ACROSS < 0) * ring),
        "dark": uncovered(np.maximum(-contrast, 0)),
        "bright": uncovered(np.maximum(contrast, 0)),
        "crossing": ring.astype(np.float32),
    }
