"""Error against discard: how the FNMR falls as a quality measure discards the genuine pairs that it rates worst.

The threshold stays where it gives a set FMR on all pairs, as in ISO/IEC 29794-1.
"""

from dataclasses import dataclass

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.metrics.pairs import Pairs

AREA_LIMIT = 0.2
"""The partial area is taken up to this share of discarded pairs; a system in use would not discard more."""


@dataclass(frozen=True, eq=False)
class DiscardCurve:
    """The FNMR that is left at each share of genuine pairs discarded, with the worst pair then left."""

    discarded: Array
    """Rising shares of the genuine pairs, from 0. Pairs of equal quality go together."""
    fnmr: Array
    """Among the pairs that are left. Each value holds until the next share."""
    worst: Array
    """(n, 2): the images of the furthest genuine pair that is left."""

    @property
    def partial_area(self) -> float:
        """The area under the curve up to `AREA_LIMIT`, over that limit: the mean FNMR there. Lower is better."""
        edges = np.minimum(np.r_[self.discarded, 1], AREA_LIMIT)
        return float(self.fnmr @ np.diff(edges) / AREA_LIMIT)


def discard_by_quality(genuine: Pairs, quality: Array, threshold: float) -> DiscardCurve:
    """The FNMR as the genuine pairs of lowest quality are discarded.

    `genuine` is ordered, and `quality` has a value for each pair. Low values go first, and NaN before all.
    """
    quality = np.where(np.isnan(quality), -np.inf, quality)
    order = np.argsort(quality, kind="stable")
    starts = np.unique(quality[order], return_index=True)[1]
    weight = genuine.weight[order]
    is_rejected = ~(genuine.distance[order] <= threshold)
    left = _onwards(np.add, weight)[starts]
    rejected = _onwards(np.add, weight * is_rejected)[starts]
    furthest = _onwards(np.maximum, order)[starts]
    worst = np.stack([genuine.first[furthest], genuine.second[furthest]], 1)
    return DiscardCurve(1 - left / left[0], rejected / left, worst)


def best_possible(genuine: Pairs, threshold: float) -> DiscardCurve:
    """The curve of a measure that knew the distances, which no other can get below."""
    return discard_by_quality(genuine, -np.arange(len(genuine), dtype=float), threshold)


def _onwards(combine: np.ufunc, values: Array) -> Array:
    """Each value combined with all those after it."""
    return np.asarray(combine.accumulate(values[::-1])[::-1])
