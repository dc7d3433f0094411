"""Lefèvre's segmenter (Cremer 2012, Appendix A): snakes, Hough circles from them, refinement and selection."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.geometry import Boundary, Ellipse
from irisstudio.core.methods.base import setting
from irisstudio.core.segment import Segmenter
from irisstudio.core.segment.papers.classic import EYELIDS_HELP, Ring, segment_with
from irisstudio.core.segment.papers.daugman import circles
from irisstudio.core.segment.rays import Rays, rim_weights
from irisstudio.core.segment.refine import SCALES, THETA, Energy
from irisstudio.core.segmentation import Failure, Part, Segmentation

HARMONICS = {"pupil": 16, "limbus": 4}  # as in Daugman 2007, whose snakes the paper uses
HOUGH_CELL = 0.03  # in radii: coarse, as in the paper, since its circles are only starts
HOUGH_REACH = 8  # cells to each side of the seed's centre
SNAKE_REACHES = 0.2, 0.1, 0.05  # in radii: how far the snake looks for an edge, round by round
STIFFNESS = 0.02


@dataclass(frozen=True)
class Lefevre(Segmenter):
    name: ClassVar[str] = "lefevre"
    model_kinds: ClassVar[tuple[str, ...]] = ()
    circles: int = setting(10, "Hough circles to refine: 10 is the paper's method, 1 its arm 'var.'.", within=(1, 50))
    refine: bool = setting(True, "Without this the best Hough circle stands: the paper's arm 'Hough'.")
    eyelids: bool = setting(True, EYELIDS_HELP)

    def segment(self, image: Array) -> Segmentation | Failure:
        return segment_with(self._rings, image, self.eyelids)

    def _rings(self, grey: Array) -> Iterator[Ring]:
        for pupil, limbus in circles(grey):
            placed = self._circle(grey, pupil, "pupil", Segmentation())
            yield placed, self._circle(grey, limbus, "limbus", Segmentation(placed))

    def _circle(self, grey: Array, seed: Ellipse, part: Part, context: Segmentation) -> Boundary:
        rays = Rays.through(grey, seed, THETA, SCALES, part)
        weights = rim_weights(THETA, part, context)
        contour = snake(rays.rise(part) * rays.clear_of(context, part), weights, HARMONICS[part])
        starts = hough(contour, weights, self.circles)
        energy = Energy.around(grey, seed, part, context)
        return energy.boundary(energy.lowest(starts) if self.refine else starts[0])


def snake(rise: Array, weights: Array, harmonics: int) -> Array:
    """The scale at which a contour crosses each ray: the strongest edge nearby, smoothed as a short Fourier series."""
    orders = np.arange(1, harmonics + 1)
    phases = np.outer(THETA, orders)
    waves = np.column_stack([np.ones_like(THETA), np.cos(phases), np.sin(phases)])
    bending = np.diag(STIFFNESS * np.r_[0, orders, orders] ** 2)
    edges = cv2.blur(rise, (1, 3))
    contour = np.ones_like(THETA)
    for reach in SNAKE_REACHES:
        near = edges * np.exp(-0.5 * ((SCALES - contour[:, None]) / reach) ** 2)
        pull = waves.T * (weights * np.maximum(near.max(1), 0) + 1e-6)
        strongest = SCALES[near.argmax(1)]
        contour = waves @ np.linalg.solve(pull @ waves + bending, pull @ strongest)
    return contour


def hough(contour: Array, weights: Array, count: int) -> Array:
    """The `count` circles with the most votes from a contour's points, as rows of (x, y, radius)."""
    offsets = np.arange(-HOUGH_REACH, HOUGH_REACH + 1) * HOUGH_CELL
    x, y = (each.reshape(-1, 1) for each in np.meshgrid(offsets, offsets))
    radii = np.hypot(contour * np.cos(THETA) - x, contour * np.sin(THETA) - y)
    bins = round(2 / HOUGH_CELL)
    radius_bins = np.minimum(np.rint(radii / HOUGH_CELL), bins - 1).astype(int)
    cells = np.arange(len(x))[:, None] * bins + radius_bins
    votes = np.bincount(cells.ravel(), np.tile(weights, len(x)))
    centre, radius = np.divmod(np.argsort(-votes, kind="stable")[:count], bins)
    return np.column_stack([x[centre], y[centre], radius * HOUGH_CELL])
