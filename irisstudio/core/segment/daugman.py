"""Daugman's integro-differential operator (Cremer 2012, eq. 3.1), searched coarse to fine with no size settings."""

import math
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur, halve, sample, to_grey
from irisstudio.core.geometry import Ellipse, angles
from irisstudio.core.segment.occlusion import with_occlusion
from irisstudio.core.segmentation import Failure, Segmentation

WHOLE_RIM = angles(32)
_FLANK = np.radians(np.linspace(-45, 20, 12))  # the part of the limbus that eyelids seldom cover
FLANKS = np.concatenate([_FLANK, np.pi - _FLANK])
WEAKEST_EDGE = 0.04


@dataclass(frozen=True)
class IntegroDifferential:
    name: ClassVar[str] = "daugman"

    def segment(self, image: Array) -> Segmentation | Failure:
        grey = to_grey(image)
        if min(grey.shape) < 32:
            return Failure("The image is too small to hold an iris.")
        times = max(0, math.ceil(math.log2(max(grey.shape) / 800)))
        work = without_glints(halve(grey, times))
        pupil, strength = _find_pupil(work)
        if strength < WEAKEST_EDGE:
            return Failure("No pupil was found: nothing in the image is dark and round.")
        limbus = _find_limbus(work, pupil)
        pupil, limbus = (Ellipse.circle(*(2**times * v for v in (c.x, c.y, c.radius))) for c in (pupil, limbus))
        found = Segmentation(pupil, limbus, confidence=min(1.0, strength / 0.4))
        return Failure(problem) if (problem := found.problem()) else with_occlusion(grey, found)


def without_glints(grey: Array) -> Array:
    """Float grey levels with small bright spots levelled, so that they do not pass for edges."""
    size = max(3, max(grey.shape) // 36) | 1
    opened = cv2.morphologyEx(grey, cv2.MORPH_OPEN, np.ones((size, size), np.uint8))
    bright = cv2.dilate((cv2.subtract(grey, opened) > 50).view(np.uint8), np.ones((5, 5), np.uint8))
    return np.where(bright, opened, grey).astype(np.float32)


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


def _strongest(scores: Array, centres: Array, radii: Array) -> tuple[Ellipse, float]:
    centre, radius = np.unravel_index(scores.argmax(), scores.shape)
    return Ellipse.circle(centres[centre, 0], centres[centre, 1], radii[radius]), float(scores.max())


def _climb(image: Array, circle: Ellipse, step: float, theta: Array, cap: float) -> tuple[Ellipse, float]:
    """Search again around a circle with ever finer steps."""
    spacing = max(step / 2, 1.0)
    while True:
        centres, radii = _grid(circle.x, circle.y, step, 2), circle.radius + np.arange(-6, 7) * spacing
        circle, strength = _strongest(operator(image, centres, radii, theta, cap)[:, 2:-2], centres, radii[2:-2])
        if step < 0.5:
            return circle, strength
        step, spacing = step / 2, max(spacing * 0.7, 0.7)


def _find_pupil(work: Array) -> tuple[Ellipse, float]:
    """On log grey levels an edge counts by its ratio, which makes the pupil's the strongest."""
    times = max(0, math.ceil(math.log2(max(work.shape) / 160)))
    fine = np.log(blur(work, 1.0) + 8)
    coarse = np.log(halve(work, times) + 8)
    lattice = blur(coarse, 1.0)[::2, ::2]
    darkest = np.argsort(lattice, None)[: max(50, lattice.size // 8)]
    centres = 2.0 * np.stack(np.unravel_index(darkest, lattice.shape)[::-1], 1)
    radii = np.arange(1.0, 0.32 * min(coarse.shape) + 2)
    scores = operator(coarse, centres, radii, WHOLE_RIM[::2], 0.5)
    best = (Ellipse.circle(0, 0, 1), -math.inf)
    for _ in range(3):
        rough, _ = _strongest(scores, centres, radii)
        scores[np.hypot(*(centres - (rough.x, rough.y)).T) < rough.radius] = -math.inf
        start = Ellipse.circle(*(2**times * v for v in (rough.x, rough.y, rough.radius)))
        best = max(
            best,
            _climb(fine, start, 2.0**times, WHOLE_RIM, 0.4),
            key=lambda each: each[1] if each[0].radius > 4 else -1,
        )
    return best


def _find_limbus(work: Array, pupil: Ellipse) -> Ellipse:
    step = max(1.0, pupil.radius / 18)
    smooth = np.log(blur(work, 1.2 * step) + 8)
    centres = _grid(pupil.x, pupil.y, 1.5 * step, 3)
    radii = np.arange(1.3 * pupil.radius, min(5.5 * pupil.radius, max(0.6 * min(work.shape), 2 * pupil.radius)), step)
    astray = np.hypot(*(centres - (pupil.x, pupil.y)).T)[:, None] / radii
    scores = operator(smooth, centres, radii, FLANKS, 0.06) * (1 - astray)
    return _climb(smooth, _strongest(scores, centres, radii)[0], step / 2, FLANKS, 0.06)[0]
