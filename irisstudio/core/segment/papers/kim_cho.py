"""Kim and Cho's segmenter: a mixture of three intensities, a majority filter, and a greedy snake on each boundary."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur, log_levels, sample
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Boundary, Contour, Ellipse, angles, fit_robustly, rim_distance
from irisstudio.core.methods.base import setting
from irisstudio.core.segment import Segmenter
from irisstudio.core.segment.papers.classic import EYELIDS_HELP, Ring, limbus_prior, segment_with, window_around
from irisstudio.core.segment.papers.dark_spots import dark_spots
from irisstudio.core.segment.papers.greedy_snake import greedy_snake
from irisstudio.core.segment.rays import on_flanks, saturated
from irisstudio.core.segmentation import Failure, Segmentation

PUPIL, IRIS, BRIGHT = range(3)
THETA = angles(48)
UNIT = np.stack([np.cos(THETA), -np.sin(THETA)], 1)
FLANKS = on_flanks(THETA)
CANDIDATES = 3
PUPIL_RADIUS = 24  # in the window that is classified
HALF_WINDOW = 5 * PUPIL_RADIUS
REACH = np.arange(HALF_WINDOW, dtype=float)

# The mixture.
SURELY_PUPIL = 0.7 * PUPIL_RADIUS
SCLERA_REACH = 1.3  # of the rough limbus's radius
EM_STEPS = 12
ADDED_VARIANCE = 4  # grey levels squared, so that no Gaussian shrinks onto one level

# The rough limbus.
LIMBUS_RADII = PUPIL_RADIUS * np.geomspace(1.4, 4.7, 60)
RIM_WIDTH = 0.05  # radii to each side, between which the rise is taken
HALF_RISE = 0.05  # log grey levels that count as half an edge
LOPSIDED_COST = 6  # of the squared log ratio of the two flanks' reaches

# The boundaries through the snakes' nodes. Lengths are in their own radii.
PUPIL_TOLERANCE = 0.04
PUPIL_ASTRAY = 0.1
LIMBUS_TOLERANCE = 0.05
HIDDEN_WEIGHT = 0.15  # of the limbus's nodes above and below, against those on its flanks


@dataclass(frozen=True)
class KimChoSegmenter(Segmenter):
    name: ClassVar[str] = "kim-cho"
    model_kinds: ClassVar[tuple[str, ...]] = ()
    majority: int = setting(5, "The side of the majority filter; 1 leaves it out.", choices=(1, 3, 5, 7, 9))
    continuity: float = setting(1.0, "The snake's weight on even spacing.", within=(0, 10))
    curvature: float = setting(1.0, "The snake's weight on smoothness.", within=(0, 10))
    edge: float = setting(1.2, "The snake's weight on the image's gradient.", within=(0, 10))
    eyelids: bool = setting(True, EYELIDS_HELP)

    def segment(self, image: Array) -> Segmentation | Failure:
        return segment_with(self._rings, image, self.eyelids)

    def _rings(self, grey: Array) -> Iterator[Ring]:
        for spot in dark_spots(grey)[:CANDIDATES]:
            scale = spot.radius / PUPIL_RADIUS
            window = window_around(grey, spot, scale, HALF_WINDOW)
            with suppress(IrisError):  # the classes are not shaped like an eye
                pupil, limbus = ((nodes - HALF_WINDOW) * scale + (spot.x, spot.y) for nodes in self._contours(window))
                yield _free_pupil(pupil), _round_limbus(limbus, spot)

    def _contours(self, window: Array) -> tuple[Array, Array]:
        """The nodes of both snakes, in a window centred on a dark spot."""
        rays = HALF_WINDOW + UNIT.T[:, :, None] * REACH
        profiles = sample(cv2.medianBlur(window, 5), *rays)
        rough = _rough_limbus(profiles)
        flanks = profiles[FLANKS]
        beyond = REACH / rough[FLANKS, None]
        bands = (
            flanks[:, REACH < SURELY_PUPIL],
            flanks[(REACH > PUPIL_RADIUS) & (beyond < 1)],
            flanks[(beyond > 1) & (beyond < SCLERA_REACH)],
        )
        classes = classify(np.concatenate(bands, None), np.array([np.median(band) for band in bands]))
        columns, rows = np.rint(rays).astype(int)
        along = majority_filter(classes[window], self.majority)[rows, columns]
        pupil_start = _border(along == PUPIL, np.full(len(THETA), PUPIL_RADIUS), slack=0.45)
        limbus_start = _border(along != BRIGHT, rough, slack=0.06)
        pupil = self._snake(window, pupil_start, sigma=0.8, step=0.5)
        limbus = self._snake(window, limbus_start, sigma=0.03 * rough.mean(), step=0.35)
        return pupil, limbus

    def _snake(self, window: Array, start: Array, sigma: float, step: float) -> Array:
        edges = _outward_gradient(blur(window.astype(np.float32), sigma))
        return greedy_snake(edges, start, step, self.continuity, self.curvature, self.edge)


def classify(pixels: Array, means: Array) -> Array:
    """The class of each of the 256 grey levels, by a mixture of three Gaussians (eq. 1) that EM fits to `pixels`."""
    levels = np.arange(256.0)[:, None]
    counts = np.bincount(pixels.ravel(), minlength=256)[:, None]
    spreads = np.full(3, np.ptp(means) / 8 + 1)
    shares = np.ones(3)
    for _ in range(EM_STEPS):
        log_joint = np.log(shares / spreads) - 0.5 * ((levels - means) / spreads) ** 2
        posterior = np.exp(log_joint - log_joint.max(1, keepdims=True))
        mass = counts * posterior / posterior.sum(1, keepdims=True) + 1e-9
        shares = mass.sum(0)
        means = (mass * levels).sum(0) / shares
        spreads = np.sqrt((mass * (levels - means) ** 2).sum(0) / shares + ADDED_VARIANCE)
    # A broad Gaussian also wins far out in its tails, where the levels plainly belong to the outer classes.
    extremes = [levels[:, 0] <= means[PUPIL], levels[:, 0] >= means[BRIGHT]]
    return np.select(extremes, [PUPIL, BRIGHT], log_joint.argmax(1)).astype(np.uint8)


def majority_filter(classes: Array, side: int) -> Array:
    """A pixel joins the class that more than half of its neighbourhood has, if there is one."""
    shares = [cv2.blur((classes == each).astype(np.float32), (side, side)) for each in (PUPIL, IRIS, BRIGHT)]
    return np.select([share > 0.5 for share in shares], [PUPIL, IRIS, BRIGHT], classes.astype(int)).astype(np.uint8)


def _rough_limbus(profiles: Array) -> Array:
    """For each ray, the reach of a circle near which the grey level rises on both flanks."""
    radii = LIMBUS_RADII
    levels = log_levels(profiles)
    reach, ray = np.meshgrid(radii, np.arange(len(THETA)))
    outside = sample(levels, (1 + RIM_WIDTH) * reach, ray)
    inside = sample(levels, (1 - RIM_WIDTH) * reach, ray)
    rise = saturated(outside - inside, HALF_RISE) * limbus_prior(radii / PUPIL_RADIUS)
    left, right = (rise[FLANKS & side].mean(0) for side in (UNIT[:, 0] < 0, UNIT[:, 0] > 0))
    lopsidedness = np.log(radii[:, None] / radii) ** 2
    merit = left[:, None] + right - LOPSIDED_COST * lopsidedness
    to_left, to_right = radii[list(np.unravel_index(merit.argmax(), merit.shape))]
    return np.asarray((to_right + to_left) / 2 + (to_right - to_left) / 2 * UNIT[:, 0])


def _border(inside: Array, expected: Array, slack: float) -> Array:
    """Nodes where the rays leave a class, or at the expected reach for those that do not within `slack` of it."""
    near = np.abs(REACH / expected[:, None] - 1) < slack
    share = (inside & near).sum(1) / near.sum(1)
    radii = expected * np.where((share > 0) & (share < 1), 1 + slack * (2 * share - 1), 1)
    steady = np.median([np.roll(radii, shift) for shift in range(-2, 3)], 0)  # over five rays
    return np.asarray(HALF_WINDOW + UNIT * steady[:, None])


def _outward_gradient(levels: Array) -> Array:
    dy, dx = np.gradient(levels)
    x = np.arange(-HALF_WINDOW, HALF_WINDOW + 1, dtype=np.float32)
    return np.asarray(np.maximum(dx * x + dy * x[:, None], 0) / (np.hypot(x, x[:, None]) + 1))


def _free_pupil(nodes: Array) -> Boundary:
    """The snake as a contour. Nodes that a glint or an eyelid led astray go back to the ellipse through the others."""
    size = float(np.ptp(nodes, axis=0).mean()) / 2
    rim = fit_robustly(nodes, PUPIL_TOLERANCE * size, roundness=0.02)
    astray = np.abs(rim_distance(rim, nodes)) > PUPIL_ASTRAY * size
    centre = np.array([rim.x, rim.y])
    share_of_rim = np.sqrt(rim.level(*nodes.T) + 1e-9)
    on_rim = centre + (nodes - centre) / share_of_rim[:, None]
    nodes = np.where(astray[:, None], on_rim, nodes)
    smooth = (np.roll(nodes, 1, 0) + 6 * nodes + np.roll(nodes, -1, 0)) / 8
    return Contour.through(smooth, len(THETA))


def _round_limbus(nodes: Array, spot: Ellipse) -> Boundary:
    """Eyelids hide the limbus above and below, so it is the circle through the snake's flanks."""
    radius = float(np.median(np.hypot(*(nodes[FLANKS] - (spot.x, spot.y)).T)))
    points = np.where(FLANKS[:, None], nodes, (spot.x, spot.y) + radius * UNIT)
    weights = np.where(FLANKS, 1, HIDDEN_WEIGHT)
    return fit_robustly(points, LIMBUS_TOLERANCE * radius, roundness=np.inf, weights=weights)
