"""Scored pairs of images."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.support.display import brief

DETAIL = 3000  # `thinned` keeps this many of the lowest distances, and as many again each time their count grows e-fold


@dataclass(frozen=True, eq=False)
class Pairs:
    """Parallel arrays: each pair's two images by position, its distance, and how many pairs it stands for."""

    first: Array
    """The position of each pair's first image, which is the probe if there is a gallery."""
    second: Array
    distance: Array
    """float32; NaN where there is no result."""
    weight: Array
    """How many pairs each one stands for: 1, except in a sample."""

    __repr__ = brief

    @classmethod
    def of(cls, first: Array, second: Array, distance: Array) -> Self:
        """Pairs that each stand for themselves alone."""
        weight = np.ones(len(distance))
        return cls(np.asarray(first, np.int32), np.asarray(second, np.int32), np.asarray(distance, np.float32), weight)

    @classmethod
    def join(cls, parts: Sequence["Pairs"]) -> Self:
        if not parts:
            return cls.of(np.zeros(0), np.zeros(0), np.zeros(0))
        by_field = zip(*(part._arrays for part in parts), strict=True)
        return cls(*map(np.concatenate, by_field))

    @property
    def _arrays(self) -> tuple[Array, ...]:
        return self.first, self.second, self.distance, self.weight

    def __len__(self) -> int:
        return len(self.distance)

    @property
    def count(self) -> int:
        """How many pairs these stand for."""
        return round(float(self.weight.sum()))

    def take(self, which: slice | Array) -> Self:
        return type(self)(*(array[which] for array in self._arrays))

    def decided(self) -> Self:
        """The pairs that have a result."""
        return self.take(~np.isnan(self.distance))

    def undecided(self) -> Self:
        return self.take(np.isnan(self.distance))

    def ordered(self) -> Self:
        """The pairs by rising distance, with NaN last. The rates take them in this order."""
        return self.take(np.argsort(self.distance, kind="stable"))

    def negated(self) -> Self:
        return replace(self, distance=-self.distance)

    def standing_for(self, count: int) -> Self:
        return replace(self, weight=np.full(len(self), count / max(len(self), 1)))

    def thinned(self) -> "Pairs":
        """Some tens of thousands of ordered pairs that give the same FAR at any threshold, to 1 part in `DETAIL`."""
        return Pairs.join([part._thinned() for part in (self.decided(), self.undecided()) if len(part)])

    def thinned_from_the_top(self) -> "Pairs":
        """Like `thinned`, but for genuine pairs, whose highest distances decide the FRR."""
        return self.negated().ordered().thinned().negated().ordered()

    def _thinned(self) -> Self:
        reached = np.cumsum(self.weight)
        # Keep each of the first DETAIL pairs, and then one each time that the count has grown by 1 part in DETAIL.
        total_growth = max(reached[-1] / DETAIL, 1)
        growth = np.exp(np.arange(0, np.log(total_growth), 1 / DETAIL))
        wanted_counts = np.r_[1:DETAIL, DETAIL * growth]
        last = len(self) - 1
        kept = np.unique(np.r_[reached.searchsorted(wanted_counts), last].clip(0, last))
        return replace(self.take(kept), weight=np.diff(reached[kept], prepend=0))

    def share_within(self, thresholds: Array) -> Array:
        """The share of these ordered pairs at or below each threshold."""
        return share_among_first(self.weight, self.distance.searchsorted(thresholds, "right"))


def share_among_first(weight: Array, counts: Array) -> Array:
    """The share of the whole weight that the first `counts` values hold."""
    reached = np.concatenate([[0], np.cumsum(weight)])
    return np.asarray(reached[counts] / reached[-1])
