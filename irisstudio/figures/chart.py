"""A plot as plain data on linear axes, so that the window, the figures and the report all show the same one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array

GENUINE, IMPOSTOR = 0, 1
COLOURS = 6  # beyond this many lines, colours repeat with dashes


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    """Empty leaves it out of the legend."""
    x: Array
    """For a histogram, the edges of the bins."""
    y: Array
    """NaN leaves a gap."""
    number: int = 0
    """Picks the colour."""
    pairs: Array | None = None
    """(n, 2): the positions of the two images that each point or bin opens; -1 if there are none."""
    is_dots: bool = False

    @property
    def is_histogram(self) -> bool:
        return len(self.x) > len(self.y)

    @property
    def colour(self) -> int:
        return self.number % COLOURS

    @property
    def is_dashed(self) -> bool:
        return self.number >= COLOURS


@dataclass(frozen=True)
class Rule:
    """A line across the plot. The legend names it, since a caption would cover the data or another caption."""

    name: str
    at: float
    is_vertical: bool = True
    is_dashed: bool = True


@dataclass(frozen=True)
class Axis:
    label: str
    limits: tuple[float, float]
    ticks: Sequence[tuple[float, str]] | None = None

    @classmethod
    def around(cls, label: str, values: Iterable[Array | Sequence[float]]) -> Self:
        """Wide enough for all the finite values, with a margin."""
        joined = np.concatenate([[], *values])
        finite = joined[np.isfinite(joined)]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
        margin = 0.02 * (high - low) or 0.5
        return cls(label, (low - margin, high + margin))


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series] = ()
    rules: Sequence[Rule] = ()
    image: Array | None = None
    """Values that fill the plot, first row on top. Only the window draws these."""

    def point_near(self, x: float, y: float) -> tuple[float, float, Array] | None:
        """The nearest point that stands for a pair, as it looks on a square plot, and that pair."""
        points = [
            ((each.x[1:] + each.x[:-1]) / 2 if each.is_histogram else each.x, each.y, each.pairs)
            for each in self.series
        ]
        xs, ys, pairs = (np.concatenate(each) for each in zip(*points, strict=True))
        gaps = np.hypot((xs - x) / np.ptp(self.x.limits), (ys - y) / np.ptp(self.y.limits))
        if not len(usable := np.flatnonzero((pairs[:, 0] >= 0) & np.isfinite(gaps))):
            return None
        nearest = usable[gaps[usable].argmin()]
        return float(xs[nearest]), float(ys[nearest]), pairs[nearest]
