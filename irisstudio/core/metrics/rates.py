"""Error rates from distances. A pair is accepted at or below the threshold; NaN (no result) is never accepted."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.pairs import Pairs, share_among_first
from irisstudio.core.support.display import brief

Interval = tuple[float, float]
"""The low and the high end of a 95% interval."""
ROUNDING = 1e-12  # 1 - 99 / 100 is a hair over 0.01
BEYOND_CHANCE = 2.5  # standard deviations
CLEARLY_BACKWARDS = 0.6  # the share of comparisons in which an impostor pair is nearer than a genuine one


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """False accept and false reject rates at rising thresholds. `ErrorCurve.of(genuine, impostor)` takes distances.

    Attributes
    ----------
    thresholds
        (n,) distances. A pair is accepted at or below the threshold.
    far, frr
        (n,) rates, as fractions.

    Examples
    --------
    >>> curve = irisstudio.ErrorCurve.of([0.1, 0.2, 0.5, 0.25], [0.3, 0.6, 0.7, 0.8])
    >>> curve.equal_error()[0], curve.frr_at(0.01)
    (0.25, 0.25)
    """

    thresholds: Array
    far: Array
    frr: Array

    __repr__ = brief

    @classmethod
    def of(cls, genuine: Array, impostor: Array) -> Self:
        """The curve of two lists of distances, in any order. NaN is a pair with no result, which is rejected."""
        return cls.between(_unnamed(genuine), _unnamed(impostor))

    @classmethod
    def between(cls, genuine: Pairs, impostor: Pairs, also: Sequence[float] | Array = ()) -> Self:
        """The curve of ordered pairs.

        Its thresholds are the genuine distances, where all best points lie, and `also`.
        """
        thresholds = np.unique(np.concatenate([[-np.inf], genuine.distance[np.isfinite(genuine.distance)], also]))
        return cls(thresholds, impostor.share_within(thresholds), 1 - genuine.share_within(thresholds))

    def equal_error_point(self) -> int:
        return int(np.maximum(self.far, self.frr).argmin())

    def point_at_far(self, far: float) -> int:
        """The point with the lowest FRR among those whose FAR is at most `far`."""
        return int(self.frr[: self.far.searchsorted(far + ROUNDING, "right")].argmin())

    def point_at_frr(self, frr: float) -> int | None:
        """The first point whose FRR is at most `frr`; None if pairs with no result keep it above that."""
        reached = self.frr <= frr + ROUNDING
        return int(reached.argmax()) if reached[-1] else None

    def equal_error(self) -> tuple[float, float]:
        """The EER, which is the lowest that the worse of FAR and FRR gets, and its threshold."""
        point = self.equal_error_point()
        return float(max(self.far[point], self.frr[point])), float(self.thresholds[point])

    def frr_at(self, far: float) -> float:
        """The lowest FRR that can be had with a FAR of at most `far`. Both are fractions."""
        return float(self.frr[self.point_at_far(far)])


def reweighing(genuine: Pairs, impostor: Pairs, also: Sequence[float] = ()) -> Callable[[Array, Array], ErrorCurve]:
    """A function that gives the curve of these ordered pairs under other weights of the genuine and the impostor ones.

    The pairs are placed among the thresholds only once, however often it is called.
    """
    thresholds = ErrorCurve.between(genuine, impostor, also).thresholds
    genuine_within = genuine.distance.searchsorted(thresholds, "right")
    impostor_within = impostor.distance.searchsorted(thresholds, "right")

    def weighted_curve(genuine_weight: Array, impostor_weight: Array) -> ErrorCurve:
        far = share_among_first(impostor_weight, impostor_within)
        frr = 1 - share_among_first(genuine_weight, genuine_within)
        return ErrorCurve(thresholds, far, frr)

    return weighted_curve


def _unnamed(distances: Array) -> Pairs:
    """Ordered pairs of no images. They keep the distances' precision, since float32 could tie scores near 1."""
    if np.ndim(distances) != 1 or not len(distances) or np.asarray(distances).dtype.kind not in "fiu":
        raise IrisError("An error curve is made from two flat lists of distances, the genuine and the impostor ones.")
    nowhere = np.zeros(len(distances), np.int32)
    return Pairs(nowhere, nowhere, np.sort(distances).astype(float), np.ones(len(distances)))


def runs_backwards(genuine: Pairs, impostor: Pairs) -> bool:
    """Whether impostors are the nearer kind, too often and too clearly for chance. All pairs must have a result."""
    if not len(genuine) or not len(impostor):
        return False
    ordered = impostor.ordered()
    nearer, nearer_or_tied = (ordered.distance.searchsorted(genuine.distance, side) for side in ("left", "right"))
    shares = (share_among_first(ordered.weight, nearer) + share_among_first(ordered.weight, nearer_or_tied)) / 2
    wrong_order = float(np.average(shares, weights=genuine.weight))
    variance_by_chance = (len(genuine) + len(impostor) + 1) / (12 * len(genuine) * len(impostor))  # Mann and Whitney
    return wrong_order > max(CLEARLY_BACKWARDS, 0.5 + BEYOND_CHANCE * math.sqrt(variance_by_chance))


def d_prime(genuine: Pairs, impostor: Pairs) -> float | None:
    """The gap between the two means over their pooled spread, among the pairs with a result."""
    means, variances = [], []
    for pairs in (genuine.decided(), impostor.decided()):
        if not len(pairs):
            return None
        means.append(np.average(pairs.distance, weights=pairs.weight))
        variances.append(np.average((pairs.distance - means[-1]) ** 2, weights=pairs.weight))
    spread = math.sqrt(sum(variances) / 2)
    return float(means[1] - means[0]) / spread if spread > ROUNDING else None


def far_of_search(far: float, size: int) -> float:
    """The chance of at least one false match among `size` strangers: about `size` x `far` while that is small."""
    return 1 - (1 - min(far, 1)) ** size


def split_by_eye(distance: Array, eyes: list[str]) -> tuple[Array, Array]:
    """The genuine and the impostor distances of an N x N matrix. Images with no eye label are in neither."""
    labels = np.unique(eyes, return_inverse=True)[1]
    known = np.array([bool(eye) for eye in eyes])
    pairs = np.triu(known & known[:, None], 1)
    same = labels == labels[:, None]
    return distance[pairs & same], distance[pairs & ~same]
