"""Error rates from distances. A pair is accepted at or below the threshold; NaN (no result) is never accepted."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """False accept and false reject rates, as fractions, at rising thresholds."""

    thresholds: Array
    far: Array
    frr: Array

    @classmethod
    def of(cls, genuine: Array, impostor: Array) -> Self:
        genuine, impostor = np.sort(genuine), np.sort(impostor)
        thresholds = np.r_[-np.inf, genuine[np.isfinite(genuine)]]
        far, accepted = (each.searchsorted(thresholds, "right") / len(each) for each in (impostor, genuine))
        return cls(thresholds, np.asarray(far), 1 - np.asarray(accepted))

    def equal_error(self) -> tuple[float, float]:
        """The EER and its threshold."""
        worse = np.maximum(self.far, self.frr)
        return float(worse.min()), float(self.thresholds[worse.argmin()])

    def frr_at(self, far: float) -> float:
        return float(self.frr[self.far <= far].min())


def split_by_eye(distance: Array, eyes: list[str]) -> tuple[Array, Array]:
    """The genuine and the impostor distances of an N x N matrix. Images with no eye label are in neither."""
    labels = np.unique(eyes, return_inverse=True)[1]
    known = np.array([bool(eye) for eye in eyes])
    pairs = np.triu(known & known[:, None], 1)
    same = labels == labels[:, None]
    return distance[pairs & same], distance[pairs & ~same]
