"""The edges of a visible iris as points, which clicks can bend before curves are fitted to them.

Everything here is in the eye's own frame, in which it is upright.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.geometry import SIDES, angles
from irisstudio.core.segmentation import Segmentation

CLICK_WEIGHT = 2000.0  # against 1 for any other point
OUTLINE_BEND, PUPIL_BEND = 0.35, 1.0  # how far along an edge a click is felt, in the edge's own radii
LID_DEPTH = 0.1  # iris radii; a click this far inside the top or the bottom of the limbus means an eyelid
ONE_PLACE = 0.6  # of an edge's radius; clicks this near may contradict each other
BEHIND = 0.8  # and do, if this share of the way between them runs across the edge
HIDDEN_WEIGHT = 0.1  # a rim under an eyelid is only a guess
TRACED = angles(128)


@dataclass(frozen=True, eq=False)
class Edge:
    points: Array
    """(n, 2)."""
    normals: Array
    """(n, 2) unit vectors that point outwards."""
    weights: Array
    on_rim: Array
    """Whether each point lies where its boundary can be seen. Elsewhere an eyelid is, or covers, the edge."""
    pull: float = 0.0
    """How far a click has bent its boundary at most, in the edge's own radii."""

    @property
    def clicked(self) -> Array:
        return np.asarray(self.weights >= CLICK_WEIGHT)

    @property
    def radius(self) -> float:
        return float(np.ptp(self.points, axis=0).max()) / 2

    def gaps(self, clicks: Array) -> Array:
        """(clicks, n): how far each click is from each point."""
        return np.asarray(np.linalg.norm(clicks[:, None] - self.points, axis=2))

    def towards(self, clicks: Array) -> Self:
        """Moved and resized as little as brings it near the clicks, with its shape kept. For a round edge."""
        if not len(clicks):
            return self
        centre = self.points.mean(0)
        spokes = clicks - centre
        lengths = np.maximum(np.linalg.norm(spokes, axis=1), 1e-6)
        directions = spokes / lengths[:, None]
        in_line = self.points[(directions @ self.normals.T).argmax(1)]
        depths = lengths - np.linalg.norm(in_line - centre, axis=1)
        effects = np.column_stack([directions, np.ones(len(clicks))])
        dx, dy, growth = np.linalg.solve(effects.T @ effects + 0.05 * np.eye(3), effects.T @ depths).tolist()
        factor = max(1 + growth / max(self.radius, 1e-6), 0.2)
        return replace(self, points=centre + (dx, dy) + factor * (self.points - centre))

    def through(self, clicks: Array, bend: float) -> Self:
        """Bent smoothly so that it passes through the clicks, which become its heaviest points."""
        if not len(clicks):
            return self
        clicks = self._latest_at_each_place(clicks)
        nearest = self.gaps(clicks).argmin(1)
        anchors, normals = self.points[nearest], self.normals[nearest]
        shifts = clicks - anchors
        depths = (shifts * normals).sum(1)
        # A small slip along the edge only comes from the spacing of its points.
        is_near = np.linalg.norm(shifts, axis=1) < 0.05 * self.radius
        shifts = np.where(is_near[:, None], depths[:, None] * normals, shifts)
        reach = bend * self.radius + np.abs(depths).max()
        apart = 2 * self.gaps(anchors) / reach
        closeness = (1 + apart) * np.exp(-apart)  # a Gaussian would swing wide beside two close clicks
        closeness *= np.clip(1 + normals @ self.normals.T, 0, 1)  # the far side of a narrow eye stays
        pulls = np.linalg.lstsq(closeness[:, nearest].T + 0.05 * np.eye(len(clicks)), shifts, rcond=1e-3)[0]
        return type(self)(
            np.concatenate([self.points + closeness.T @ pulls, clicks]),
            np.concatenate([self.normals, normals]),
            np.concatenate([self.weights, np.full(len(clicks), CLICK_WEIGHT)]),
            np.concatenate([self.on_rim, self.on_rim[nearest]]),
            float(np.abs(depths * self.on_rim[nearest]).max()) / max(self.radius, 1e-6),
        )

    def _latest_at_each_place(self, clicks: Array) -> Array:
        """No smooth curve passes through two clicks that lie one behind the other, so the later one counts."""
        normals = self.normals[self.gaps(clicks).argmin(1)]
        steps = clicks[:, None] - clicks
        across = np.abs((steps * normals).sum(2))
        apart = np.linalg.norm(steps, axis=2)
        is_behind = (across > BEHIND * apart) & (apart < ONE_PLACE * self.radius) & (normals @ normals.T > 0)
        return np.asarray(clicks[~np.tril(is_behind).any(0)])


@dataclass(frozen=True, eq=False)
class Edges:
    outline: Edge
    """Around the iris between the eyelids."""
    hidden_limbus: Array
    """(n, 2) points where the limbus probably runs under the eyelids."""
    pupil: Edge | None
    pupil_is_sharp: bool = False
    """Whether the image shows plainly where the pupil is. A click then bends it nearby, and does not move all of it."""

    @classmethod
    def of(cls, segmentation: Segmentation) -> Self | None:
        """The edges that a segmentation's curves make; None if they leave no iris."""
        assert segmentation.limbus
        limbus = segmentation.limbus.turned(-segmentation.roll)
        upright = replace(segmentation, roll=0.0)
        rim = limbus.points(TRACED)
        shows = upright.between_lids(*rim.T)
        points = [rim[shows]]
        normals = [_normals_of(rim)[shows]]
        x = np.linspace(rim[:, 0].min(), rim[:, 0].max(), len(TRACED) // 2)
        for side, direction in zip(SIDES, (-1, 1), strict=True):
            if lid := segmentation.lid(side):
                curve = np.stack([x, lid.height(x, side)], 1)[::direction]
                inside = (limbus.level(*curve.T) < 1) & replace(upright, **{side: None}).between_lids(*curve.T)  # type: ignore[arg-type]
                points.append(curve[inside])
                normals.append(_normals_of(curve)[inside])
        count = sum(map(len, points))
        if count < 8:
            return None
        outline = Edge(np.concatenate(points), np.concatenate(normals), np.ones(count), np.arange(count) < shows.sum())
        if segmentation.pupil is None:
            return cls(outline, rim[~shows], None)
        inner = segmentation.pupil.turned(-segmentation.roll).points(TRACED[::2])
        seen = upright.between_lids(*inner.T)
        return cls(outline, rim[~shows], Edge(inner, _normals_of(inner), np.where(seen, 1, HIDDEN_WEIGHT), seen))

    def on_pupil(self, clicks: Array) -> Array:
        """Whether each click is nearer to the pupil's visible edge than to the outline."""
        if self.pupil is None or not self.pupil.on_rim.any():
            return np.zeros(len(clicks), bool)
        return np.asarray(self.pupil.gaps(clicks)[:, self.pupil.on_rim].min(1) < self.outline.gaps(clicks).min(1))

    def through(self, clicks: Array) -> "Edges":
        """With each of (n, 2) clicks on the edge that is nearest to it."""
        if not len(clicks):
            return self
        on_pupil = self.on_pupil(clicks)
        outline = self._lowered(self.outline.through(clicks[~on_pupil], OUTLINE_BEND))
        pupil = self.pupil
        inner = clicks[on_pupil]
        if pupil and self.pupil_is_sharp:
            pupil = pupil.through(inner, OUTLINE_BEND)
        elif pupil:
            pupil = pupil.towards(inner).through(inner, PUPIL_BEND)
        return replace(self, outline=outline, pupil=pupil)

    def _lowered(self, bent: Edge) -> Edge:
        """Where a click pushed the top or the bottom well in, an eyelid has come over the limbus."""
        before = self.outline
        nearest = before.gaps(bent.points[bent.clicked]).argmin(1)
        sources = np.concatenate([np.arange(len(before.points)), nearest])
        depths = ((before.points[sources] - bent.points) * bent.normals).sum(1) / before.radius
        on_rim = bent.on_rim.copy()
        for outwards in (-bent.normals[:, 1], bent.normals[:, 1]):
            if (bent.clicked & (outwards > 0.7) & (depths > LID_DEPTH)).any():
                on_rim &= ~((outwards > 0.3) & (depths > LID_DEPTH / 5))
        return replace(bent, on_rim=on_rim)


def _normals_of(curve: Array) -> Array:
    """Outward unit normals of (n, 2) points that run counter-clockwise on screen."""
    dx, dy = np.gradient(curve, axis=0).T
    return np.asarray(np.stack([-dy, dx], 1) / np.maximum(np.hypot(dx, dy), 1e-9)[:, None])
