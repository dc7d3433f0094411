"""Error against the share of pairs that a quality measure rejects (Cremer 2012, 4.3.3)."""

from dataclasses import dataclass

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.metrics.pairs import Pairs, share_among_first
from irisstudio.core.metrics.rates import ErrorCurve

SHARES = np.r_[0, 0.005, np.arange(1, 10) / 100, np.arange(5, 26) / 50]


@dataclass(frozen=True, eq=False)
class Rejection:
    shares: Array
    """Of all pairs. Pairs of equal quality go together, so these may fall short of the shares asked for."""
    eer: Array
    """Of the pairs that are left."""
    worst: Array
    """(n, 2): the images of the genuine pair with the highest distance among those left."""


def reject_by_quality(genuine: Pairs, impostor: Pairs, quality: Array) -> Rejection:
    """`quality` has a value for each genuine pair and then each impostor pair. Low values go first, NaN before all."""
    quality = np.where(np.isnan(quality), -np.inf, quality)
    weight, order = np.concatenate([genuine.weight, impostor.weight]), np.argsort(quality)
    reached = np.cumsum(weight[order]) / weight.sum()
    thresholds = ErrorCurve.between(genuine, impostor).thresholds
    accepted = [pairs.distance.searchsorted(thresholds, "right") for pairs in (genuine, impostor)]
    shares, errors, worst = [], [], []
    for level in np.unique(quality[order][reached.searchsorted(SHARES)]):
        kept = np.split(weight * (quality >= level), [len(genuine)])
        if all(each.any() for each in kept):
            passed, far = map(share_among_first, kept, accepted)
            shares.append(weight[quality < level].sum() / weight.sum())
            errors.append(ErrorCurve(thresholds, far, 1 - passed).equal_error()[0])
            last = np.flatnonzero(kept[0])[-1]
            worst.append((genuine.first[last], genuine.second[last]))
    return Rejection(np.array(shares), np.array(errors), np.array(worst))
