"""Daugman's integro-differential operator (Cremer 2012, eq. 3.1), searched coarse to fine with no size settings."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur, halve, halvings, log_levels, sample
from irisstudio.core.geometry import Ellipse, angles
from irisstudio.core.methods.base import setting
from irisstudio.core.segment import Segmenter
from irisstudio.core.segment.papers.classic import (
    EYELIDS_HELP,
    limbus_prior,
    scaled,
    segment_with,
    window_around,
)
from irisstudio.core.segmentation import Failure, Segmentation

WHOLE_RIM = angles(32)
_FLANK = np.radians(np.linspace(-50, 15, 12))  # the part of the limbus that eyelids seldom cover
FLANKS = np.concatenate([_FLANK, np.pi - _FLANK])
RADIAL_DERIVATIVE = np.array([[-0.5, -0.5, 0, 0.5, 0.5]], np.float32)
FINEST_STEP = 0.5  # pixels between centres, under which a climb ends
CLOSER_RADII = 0.7  # each round of a climb brings its radii so much closer, down to as many pixels apart

# The most that one angle adds to the operator, in log grey levels.
THUMBNAIL_CAP = 0.3
PUPIL_CAP = 0.4
LIMBUS_CAP = 0.25

# The first search, on a thumbnail.
THUMBNAIL_SIDE = 160  # pixels at most
DARKEST_ONE_IN = 6  # of its places are tried as centres
FEWEST_CENTRES = 50
WIDEST_CIRCLE = 0.32  # as a radius, over the shorter side
LASH_RADIUS = 3  # pixels; lashes make small dark spots, so a circle of this size counts half
CANDIDATES = 4

# A strong circle as the pupil, and as the limbus around a smaller one.
SMALLEST_PUPIL = 4  # pixels of radius
SMALLEST_LIMBUS = 15
DILATIONS = 0.15, 0.7
DARKER_BY = 0.1  # log grey levels

# The search for the limbus, in a window around the pupil.
WINDOW_PUPIL = 16  # the pupil's radius there
WINDOW_REACH = 6 * WINDOW_PUPIL
WINDOW_HIDDEN = 1.2 * WINDOW_PUPIL
LIMBUS_RADII = WINDOW_PUPIL * np.geomspace(1.35, 5.5, 56)
# The flanks alone say little of the limbus's height, so it leans to the pupil's centre: first, and when it climbs.
FIRST_CENTRING = 3
CENTRING = 10


@dataclass(frozen=True)
class IntegroDifferential(Segmenter):
    name: ClassVar[str] = "daugman"
    model_kinds: ClassVar[tuple[str, ...]] = ()
    smoothing: float = setting(1.0, "The width of the operator's Gaussian, against its usual one.", within=(0.3, 3))
    eyelids: bool = setting(True, EYELIDS_HELP)

    def segment(self, image: Array) -> Segmentation | Failure:
        return segment_with(lambda grey: circles(grey, self.smoothing), image, self.eyelids)


def circles(grey: Array, smoothing: float = 1.0) -> Iterator[tuple[Ellipse, Ellipse]]:
    """Pupils with their limbi, strongest first. A strong circle may be either, so it is tried as both."""
    fine = log_levels(blur(grey.astype(np.float32), smoothing))
    for rough, step in _strong_circles(grey):
        # A glint on the rim can leave the thumbnail's peak further off than one climb reaches.
        nearer = _climb(fine, rough, WHOLE_RIM, PUPIL_CAP, step=step)
        circle = _climb(fine, nearer, WHOLE_RIM, PUPIL_CAP, step=2.0)
        if circle.radius < SMALLEST_PUPIL:
            continue
        inner = _pupil_within(fine, circle) if circle.radius > SMALLEST_LIMBUS else None
        if inner and _is_darker(fine, inner, circle):
            yield inner, _limbus_around(grey, inner, smoothing)
        yield circle, _limbus_around(grey, circle, smoothing)


def operator(image: Array, centres: Array, radii: Array, theta: Array, cap: float) -> Array:
    """(centres, radii): the blurred radial derivative of the integral along each circle's arcs.

    No one angle adds more than `cap`, so a whole faint rim outweighs a short strong edge.
    """
    x = centres[:, :1] + np.outer(np.cos(theta), radii).ravel()
    y = centres[:, 1:] - np.outer(np.sin(theta), radii).ravel()
    rays = sample(image, x, y).reshape(-1, len(radii))
    rise = cv2.filter2D(rays, -1, RADIAL_DERIVATIVE, borderType=cv2.BORDER_REPLICATE)
    return np.asarray(np.tanh(rise / cap).reshape(len(centres), len(theta), -1).mean(1) * cap)


def _grid(x: float, y: float, step: float, reach: int) -> Array:
    """(n, 2) centres around a point, `reach` steps to each side."""
    offsets = np.arange(-reach, reach + 1) * step
    return np.stack(np.meshgrid(x + offsets, y + offsets), -1).reshape(-1, 2)


def _strongest(scores: Array, centres: Array, radii: Array) -> Ellipse:
    centre, radius = np.unravel_index(scores.argmax(), scores.shape)
    return Ellipse.circle(centres[centre, 0], centres[centre, 1], radii[radius])


def _climb(image: Array, circle: Ellipse, theta: Array, cap: float, step: float, centring: float = 0.0) -> Ellipse:
    """Search again around a circle with ever finer steps. `centring` favours centres near the image's middle."""
    spacing = max(step / 2, 1.0)
    while True:
        centres = _grid(circle.x, circle.y, step, reach=2)
        radii = circle.radius + np.arange(-6, 7) * spacing
        astray = np.square((centres - len(image) // 2) / max(circle.radius, 1)).sum(1, keepdims=True)
        scores = operator(image, centres, radii, theta, cap) / (1 + centring * astray)
        whole = slice(2, -2)  # the radii that have all of the derivative's neighbours
        circle = _strongest(scores[:, whole], centres, radii[whole])
        if step < FINEST_STEP:
            return circle
        step = step / 2
        spacing = CLOSER_RADII * max(spacing, 1.0)


def _strong_circles(grey: Array) -> Iterator[tuple[Ellipse, float]]:
    """The operator's peaks around the darkest places of a thumbnail, each with the thumbnail's pixel size."""
    times = halvings(max(grey.shape), THUMBNAIL_SIDE)
    coarse = log_levels(halve(grey, times))
    size = 2.0**times
    lattice = blur(coarse, 1.0)[::2, ::2]
    darkest = np.argsort(lattice, None)[: max(FEWEST_CENTRES, lattice.size // DARKEST_ONE_IN)]
    rows, columns = np.unravel_index(darkest, lattice.shape)
    centres = 2.0 * np.stack([columns, rows], 1)
    radii = np.arange(1.0, WIDEST_CIRCLE * min(coarse.shape) + 2)
    scores = operator(coarse, centres, radii, WHOLE_RIM[::2], THUMBNAIL_CAP)
    scores *= radii / (radii + LASH_RADIUS)
    for _ in range(CANDIDATES):
        peak = _strongest(scores, centres, radii)
        yield Ellipse.circle(peak.x * size, peak.y * size, peak.radius * size), size
        is_inside_peak = np.hypot(*(centres - (peak.x, peak.y)).T) < peak.radius
        scores[is_inside_peak] = -math.inf


def _pupil_within(fine: Array, limbus: Ellipse) -> Ellipse:
    step = max(1.0, limbus.radius / 25)
    centres = _grid(limbus.x, limbus.y, step, reach=4)
    narrowest, widest = (dilation * limbus.radius for dilation in DILATIONS)
    radii = np.arange(narrowest, widest, step)
    rough = _strongest(operator(fine, centres, radii, WHOLE_RIM, PUPIL_CAP / 4), centres, radii)
    return _climb(fine, rough, WHOLE_RIM, PUPIL_CAP, step=step / 2)


def _is_darker(fine: Array, inner: Ellipse, outer: Ellipse) -> bool:
    """Whether a disc is darker than nearly all of the ring around it, as a gap between glints in a pupil is not."""
    ring = np.linspace(inner.points(WHOLE_RIM), outer.points(WHOLE_RIM), 6)[1:-1]
    disc = np.linspace(inner.points(WHOLE_RIM), (inner.x, inner.y), 6)[1:-1]
    dark_of_ring = np.percentile(sample(fine, *ring.T), 25)
    disc_level = np.median(sample(fine, *disc.T))
    return bool(dark_of_ring - disc_level > DARKER_BY)


def _limbus_around(grey: Array, pupil: Ellipse, smoothing: float) -> Ellipse:
    """Find the limbus around a pupil. It is soft and the texture sharp, so the window is small and median-filtered."""
    scale = pupil.radius / WINDOW_PUPIL
    window = cv2.medianBlur(window_around(grey, pupil, scale, WINDOW_REACH, WINDOW_HIDDEN), 3)
    smooth = log_levels(blur(window.astype(np.float32), smoothing))
    middle = len(window) // 2
    centres = _grid(middle, middle, step=1.5, reach=3)
    astray = np.hypot(*(centres - middle).T)[:, None] / LIMBUS_RADII
    scores = operator(smooth, centres, LIMBUS_RADII, FLANKS, LIMBUS_CAP / 3)
    scores *= (1 - FIRST_CENTRING * astray) * limbus_prior(LIMBUS_RADII / WINDOW_PUPIL)
    rough = _strongest(scores, centres, LIMBUS_RADII)
    found = _climb(smooth, rough, FLANKS, LIMBUS_CAP, step=0.75, centring=CENTRING)
    return scaled(found.moved(-middle, -middle), scale).moved(pupil.x, pupil.y)
