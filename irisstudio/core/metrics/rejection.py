"""Error against the share of pairs that a quality measure rejects (Cremer 2012, 4.3.3)."""

from dataclasses import dataclass

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.metrics.rates import reweighing

SHARES = np.r_[0, 0.005, np.arange(1, 10) / 100, np.arange(5, 26) / 50]  # 0, 0.5%, 1% to 9%, then by 2% to a half


@dataclass(frozen=True, eq=False)
class Rejection:
    shares: Array
    """Of all pairs. Pairs of equal quality go together, so these may fall short of the shares asked for."""
    eer: Array
    """Of the pairs that are left."""
    worst: Array
    """(n, 2): the images of the genuine pair with the highest distance among those left."""


def reject_by_quality(genuine: Pairs, impostor: Pairs, quality: Array) -> Rejection:
    """The error rate as the pairs of lowest quality are rejected.

    `quality` has a value for each genuine pair and then each impostor pair. Low values go first, NaN before all.
    """
    quality = np.where(np.isnan(quality), -np.inf, quality)
    weight = np.concatenate([genuine.weight, impostor.weight])
    order = np.argsort(quality)
    share_reached = np.cumsum(weight[order]) / weight.sum()
    levels = np.unique(quality[order][share_reached.searchsorted(SHARES)])
    weighted_curve = reweighing(genuine, impostor)
    shares, errors, worst = [], [], []
    for level in levels:
        genuine_left, impostor_left = np.split(weight * (quality >= level), [len(genuine)])
        if genuine_left.any() and impostor_left.any():
            furthest = np.flatnonzero(genuine_left)[-1]
            shares.append(weight[quality < level].sum() / weight.sum())
            errors.append(weighted_curve(genuine_left, impostor_left).equal_error()[0])
            worst.append((genuine.first[furthest], genuine.second[furthest]))
    return Rejection(np.array(shares), np.array(errors), np.array(worst))
