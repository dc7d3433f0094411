"""Lefèvre's variational refinement (Cremer 2012, Appendix A): a boundary slides down an edge and region energy.

The energy is tabulated once along rays through a rough boundary. In that frame the rough boundary is the unit
circle, and a candidate is a row of (x, y, radius), with two more terms if it may stretch.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from irisstudio.core.arrays import Array, sample
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Boundary, Contour, Ellipse, angles, fit_circle, fit_ellipse
from irisstudio.core.segment.rays import Rays, evidence_for, rim_weights
from irisstudio.core.segmentation import Part, Segmentation

THETA = angles(64)
SCALES = np.linspace(0.5, 1.5, 101)
STEP = float(SCALES[1] - SCALES[0])
STARTS = 10
DESCENT = (3.0, 30.0), (1.0, 8.0)  # coarse and then fine: the energy's blur along the rays, and the rate
DESCENT_STEPS = 12
LONGEST_MOVE = 2  # of `STEP`
LEASH = 0.2  # a slight pull to the rough boundary, which holds it where there is no edge
REGION_WEIGHT = {"pupil": 0.05, "limbus": 0.01}
_LIMITS = np.array([[-0.35, -0.35, 0.6, -0.2, -0.2], [0.35, 0.35, 1.4, 0.2, 0.2]])
"""The least and the greatest of each of a candidate's terms."""
_BASIS = np.stack([np.cos(THETA), np.sin(THETA), np.ones_like(THETA), np.cos(2 * THETA), np.sin(2 * THETA)])


def snap(grey: Array, segmentation: Segmentation, part: Part) -> Boundary:
    """The pupil or limbus moved onto the nearest edge, from up to a fifth of its radius away.

    A circle stays a circle, an ellipse an ellipse, and a free contour keeps its outline.
    """
    rough = segmentation.boundary(part)
    if rough is None or not 2 <= rough.radius <= 2 * max(grey.shape):
        raise IrisError(f"Draw the {part} roughly first, then snap it to the edge.")
    offsets = np.linspace(-0.24, 0.24, 9)
    lattice = np.stack(np.meshgrid(offsets, offsets, 1 + offsets), -1).reshape(-1, 3)
    stretches = isinstance(rough, Ellipse) and not rough.is_circle
    # The second pass learns the grey levels of inside and outside from a boundary that is nearly right.
    for starts in (lattice, np.array([[0.0, 0.0, 1.0]])):
        energy = Energy.around(grey, rough, part, segmentation)
        best = starts[np.argsort(energy.of(starts), kind="stable")[:STARTS]]
        if stretches:
            best = np.column_stack([best, np.zeros((len(best), 2))])
        rough = energy.boundary(energy.lowest(best))
    return rough


@dataclass(frozen=True, eq=False)
class Energy:
    """Eq. 1 for each ray of `THETA`, were the boundary to cross it at each of `SCALES`."""

    frame: Boundary
    table: Array
    weights: Array

    @classmethod
    def around(cls, grey: Array, rough: Boundary, part: Part, context: Segmentation) -> Self:
        """The energy near a rough boundary.

        `context` gives the other boundary and the eyelids, whose edges are left out.
        """
        rays = Rays.through(grey, rough, THETA, SCALES, part)
        valid = rays.clear_of(context, part)
        weights = rim_weights(THETA, part, context)
        edge = np.abs(rays.rise(part))
        edge = (edge - np.median(edge, 1, keepdims=True)) * valid  # so hidden samples count neither for nor against
        trusted = valid & (weights[:, None] > 0.5)
        inside, outside = (trusted & (np.abs(SCALES - middle) < 0.15) for middle in (0.8, 1.2))
        region = np.cumsum(evidence_for(rays.levels, inside, outside, np.cos(THETA)[:, None] < 0) * valid, 1)
        table = (LEASH * (SCALES - 1) ** 2 - edge - REGION_WEIGHT[part] * region).astype(np.float32)
        return cls(rough, table, weights / weights.sum())

    def of(self, shapes: Array) -> Array:
        return np.asarray(_along(self.table, shapes) @ self.weights)

    def lowest(self, starts: Array) -> Array:
        """Descend from each start (eq. 5), and keep the one that ends lowest."""
        basis = _BASIS[: starts.shape[1]]
        # Dividing by the rays' moments makes a step the same length in every direction, even on a short arc.
        moments = (basis * self.weights) @ basis.T + np.diag([0.01, 0.01, 0, 0.1, 0.1][: len(basis)])
        push = np.linalg.solve(moments, basis * self.weights).T
        shapes = starts.astype(float)
        for smoothing, rate in DESCENT:
            slope = np.gradient(cv2.GaussianBlur(self.table, (0, 1), smoothing), axis=1)
            for _ in range(DESCENT_STEPS):
                shapes -= STEP * np.clip(rate * _along(slope, shapes) @ push, -LONGEST_MOVE, LONGEST_MOVE)
                shapes = np.clip(shapes, *_LIMITS[:, : len(basis)])
        return np.asarray(shapes[self.of(shapes).argmin()])

    def boundary(self, shape: Array) -> Boundary:
        """A candidate in image coordinates."""
        frame = self.frame
        if isinstance(frame, Contour):
            return frame.moved(shape[0] * frame.radius, -shape[1] * frame.radius).resized(shape[2] * frame.radius)
        centre = np.array([frame.x, frame.y])
        points = centre + (frame.points(THETA) - centre) * _crossings(shape[None]).T
        return fit_circle(points) if frame.is_circle else fit_ellipse(points)


def _crossings(shapes: Array) -> Array:
    """(shapes, rays): the scale at which each ray meets each candidate."""
    along = shapes[:, :2] @ _BASIS[:2]
    aside = np.square(shapes[:, :2]).sum(1, keepdims=True) - along**2
    stretch = shapes[:, 3:] @ _BASIS[3 : shapes.shape[1]]
    return np.asarray(along + np.sqrt(np.maximum(shapes[:, 2:3] ** 2 - aside, 0.01)) + stretch)


def _along(table: Array, shapes: Array) -> Array:
    columns = (_crossings(shapes) - SCALES[0]) / STEP
    return sample(table, columns, np.broadcast_to(np.arange(len(THETA)), columns.shape))
