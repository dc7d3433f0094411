"""Daugman's integro-differential operator (Cremer 2012, eq. 3.1), searched coarse to fine with no size settings."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur, halve, log_levels, sample
from irisstudio.core.geometry import Ellipse, angles
from irisstudio.core.methods.base import setting
from irisstudio.core.segment import Segmenter
from irisstudio.core.segment.papers.classic import (
    EYELIDS_HELP,
    halvings,
    limbus_prior,
    scaled,
    segment_with,
    window_around,
)
from irisstudio.core.segmentation import Failure, Segmentation

WHOLE_RIM = angles(32)
_FLANK = np.radians(np.linspace(-50, 15, 12))  # the part of the limbus that eyelids seldom cover
FLANKS = np.concatenate([_FLANK, np.pi - _FLANK])
PUPIL_CAP = 0.4
LIMBUS_CAP = 0.25
CANDIDATES = 4
WINDOW_PUPIL = 16  # the pupil's radius in the window where the limbus is sought
CENTRING = 10  # the flanks alone say little of the limbus's height, so it leans to the pupil's centre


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
        circle = _climb(fine, _climb(fine, rough, step, WHOLE_RIM, PUPIL_CAP), 2.0, WHOLE_RIM, PUPIL_CAP)
        if circle.radius < 4:
            continue
        inner = _pupil_within(fine, circle) if circle.radius > 15 else None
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
    rise = cv2.filter2D(rays, -1, np.array([[-0.5, -0.5, 0, 0.5, 0.5]], np.float32), borderType=cv2.BORDER_REPLICATE)
    return np.asarray(np.tanh(rise / cap).reshape(len(centres), len(theta), -1).mean(1) * cap)


def _grid(x: float, y: float, step: float, reach: int) -> Array:
    offsets = np.arange(-reach, reach + 1) * step
    return np.stack(np.meshgrid(x + offsets, y + offsets), -1).reshape(-1, 2)


def _strongest(scores: Array, centres: Array, radii: Array) -> Ellipse:
    centre, radius = np.unravel_index(scores.argmax(), scores.shape)
    return Ellipse.circle(centres[centre, 0], centres[centre, 1], radii[radius])


def _climb(image: Array, circle: Ellipse, step: float, theta: Array, cap: float, centring: float = 0.0) -> Ellipse:
    """Search again around a circle with ever finer steps. `centring` favours centres near the image's middle."""
    spacing = max(step / 2, 1.0)
    while True:
        centres = _grid(circle.x, circle.y, step, 2)
        radii = circle.radius + np.arange(-6, 7) * spacing
        astray = np.square((centres - len(image) // 2) / max(circle.radius, 1)).sum(1, keepdims=True)
        scores = operator(image, centres, radii, theta, cap)[:, 2:-2] / (1 + centring * astray)
        circle = _strongest(scores, centres, radii[2:-2])
        if step < 0.5:
            return circle
        step = step / 2
        spacing = max(spacing * 0.7, 0.7)


def _strong_circles(grey: Array) -> Iterator[tuple[Ellipse, float]]:
    """The operator's peaks around the darkest places of a thumbnail, each with the thumbnail's pixel size."""
    times = halvings(grey, 160)
    coarse = log_levels(halve(grey, times))
    size = 2.0**times
    lattice = blur(coarse, 1.0)[::2, ::2]
    darkest = np.argsort(lattice, None)[: max(50, lattice.size // 6)]
    centres = 2.0 * np.stack(np.unravel_index(darkest, lattice.shape)[::-1], 1)
    radii = np.arange(1.0, 0.32 * min(coarse.shape) + 2)
    scores = operator(coarse, centres, radii, WHOLE_RIM[::2], 0.3)
    scores *= radii / (radii + 3)  # lashes make small dark spots
    for _ in range(CANDIDATES):
        peak = _strongest(scores, centres, radii)
        yield Ellipse.circle(peak.x * size, peak.y * size, peak.radius * size), size
        scores[np.hypot(*(centres - (peak.x, peak.y)).T) < peak.radius] = -math.inf


def _pupil_within(fine: Array, limbus: Ellipse) -> Ellipse:
    step = max(1.0, limbus.radius / 25)
    centres = _grid(limbus.x, limbus.y, step, 4)
    radii = np.arange(0.15 * limbus.radius, 0.7 * limbus.radius, step)
    rough = _strongest(operator(fine, centres, radii, WHOLE_RIM, PUPIL_CAP / 4), centres, radii)
    return _climb(fine, rough, step / 2, WHOLE_RIM, PUPIL_CAP)


def _is_darker(fine: Array, inner: Ellipse, outer: Ellipse) -> bool:
    """Whether a disc is darker than nearly all of the ring around it, as a gap between glints in a pupil is not."""
    ring = np.linspace(inner.points(WHOLE_RIM), outer.points(WHOLE_RIM), 6)[1:-1]
    disc = np.linspace(inner.points(WHOLE_RIM), (inner.x, inner.y), 6)[1:-1]
    dark_of_ring = np.percentile(sample(fine, *ring.T), 25)
    disc_level = np.median(sample(fine, *disc.T))
    return bool(dark_of_ring - disc_level > 0.1)


def _limbus_around(grey: Array, pupil: Ellipse, smoothing: float) -> Ellipse:
    """Find the limbus around a pupil. It is soft and the texture sharp, so the window is small and median-filtered."""
    scale = pupil.radius / WINDOW_PUPIL
    window = cv2.medianBlur(window_around(grey, pupil, scale, 6 * WINDOW_PUPIL, 1.2 * WINDOW_PUPIL), 3)
    smooth = log_levels(blur(window.astype(np.float32), smoothing))
    middle = len(window) // 2
    centres = _grid(middle, middle, 1.5, 3)
    radii = WINDOW_PUPIL * np.geomspace(1.35, 5.5, 56)
    astray = np.hypot(*(centres - middle).T)[:, None] / radii
    scores = operator(smooth, centres, radii, FLANKS, LIMBUS_CAP / 3)
    scores *= (1 - 3 * astray) * limbus_prior(radii / WINDOW_PUPIL)
    found = _climb(smooth, _strongest(scores, centres, radii), 0.75, FLANKS, LIMBUS_CAP, CENTRING)
    return scaled(found.moved(-middle, -middle), scale).moved(pupil.x, pupil.y)
