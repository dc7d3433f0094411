"""A plot as plain data on linear axes, so that the window, the figures and the report all show the same one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array

GENUINE = 0
IMPOSTOR = 1
COLOURS = 6
DASHES = (), (4, 1.6), (1, 1.4), (5, 1.4, 1, 1.4), (8, 2), (4, 1.3, 1, 1.3, 1, 1.3), (2, 3)
"""Lengths on and off, in line widths. They outnumber the colours by one, so a colour returns with another dash."""


@dataclass(frozen=True, eq=False)
class Series:
    """One curve, histogram or set of dots."""

    name: str
    """Empty leaves it out of the legend."""
    x: Array
    """For a histogram, the edges of the bins."""
    y: Array
    """NaN leaves a gap."""
    number: int = 0
    """Picks the colour and the dashes."""
    pairs: Array | None = None
    """(n, 2): the positions of the two images that each point or bin opens; -1 if there are none."""
    is_dots: bool = False
    data: Mapping[str, Array] | None = None
    """The true values by their column's title, where `x` and `y` are only places on a bent axis."""

    @property
    def is_histogram(self) -> bool:
        return len(self.x) > len(self.y)

    @property
    def colour(self) -> int:
        return self.number % COLOURS

    @property
    def dashes(self) -> tuple[float, ...]:
        """The lengths of the line's dashes and gaps; empty for a solid line."""
        return DASHES[self.number % len(DASHES)]

    @property
    def middles(self) -> Array:
        """The x of each y."""
        return (self.x[1:] + self.x[:-1]) / 2 if self.is_histogram else self.x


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

    def widened(self, limits: tuple[float, float]) -> Self:
        """Wide enough for another plot too. The ticks are left to whichever of the two reaches further."""
        reaches_further = np.ptp(self.limits) >= np.ptp(limits)
        both = min(self.limits[0], limits[0]), max(self.limits[1], limits[1])
        return type(self)(self.label, both, self.ticks if reaches_further else None)


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series] = ()
    rules: Sequence[Rule] = ()
    image: Array | None = None
    """Values that fill the plot, first row on top."""

    def records(self) -> list[dict[str, object]]:
        """The chart's data, with a row for each point."""
        if self.image is not None:
            return [
                {"Row": row, "Column": column, "Value": value} for (row, column), value in np.ndenumerate(self.image)
            ]
        records: list[dict[str, object]] = []
        for series in self.series:
            columns = series.data or {self.x.label: series.middles, self.y.label: series.y}
            lists = [np.asarray(column).tolist() for column in columns.values()]
            for values in zip(*lists, strict=True):
                point = dict(zip(columns, values, strict=True))
                records.append({"Curve": series.name or self.title, **point})
        return records

    def point_near(self, x: float, y: float) -> tuple[float, float, Array] | None:
        """The nearest point that stands for a pair, as it looks on a square plot, and that pair."""
        points = [(each.middles, each.y, each.pairs) for each in self.series if each.pairs is not None]
        if not points:
            return None
        xs, ys, pairs = (np.concatenate(each) for each in zip(*points, strict=True))
        gaps = np.hypot((xs - x) / np.ptp(self.x.limits), (ys - y) / np.ptp(self.y.limits))
        usable = np.flatnonzero((pairs[:, 0] >= 0) & np.isfinite(gaps))
        if not len(usable):
            return None
        nearest = usable[gaps[usable].argmin()]
        return float(xs[nearest]), float(ys[nearest]), pairs[nearest]
