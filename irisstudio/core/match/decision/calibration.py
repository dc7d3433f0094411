"""What was measured of one matcher's distances between strangers, and how a thresholds model stores that."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from statistics import NormalDist
from typing import Any, Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.match.decision.rarity import Strangers
from irisstudio.core.match.decision.shifts import Shift
from irisstudio.core.models import THRESHOLDS, Model

FEWEST_IMPOSTORS = 200
TAIL_PAIRS = 20  # a rate is read from the data only while this many pairs lie beyond it
USUAL_FAR = 1e-4


@dataclass(frozen=True)
class Basis:
    """The method as it was when it was calibrated, by which a later change is noticed."""

    revision: int
    models: str
    """The digests of the models that it read."""
    synthetic_median: float
    synthetic_spread: float
    """Of its distances between synthetic eyes."""


@dataclass(frozen=True)
class Calibration:
    median: float
    threshold: float
    far: float = USUAL_FAR
    """The false accept rate that the threshold was set for."""
    strangers: Strangers | None = None
    basis: Basis | None = None
    note: str | None = None
    """Why this is not what the user stored, if it is not."""

    def shifted(self, shift: Shift) -> Self:
        def moved(distance: float) -> float:
            return max(self.median + shift.offset - (self.median - distance) * shift.stretch, 0.0)

        strangers = self.strangers and replace(self.strangers, distances=tuple(map(moved, self.strangers.distances)))
        return replace(self, median=moved(self.median), threshold=moved(self.threshold), strangers=strangers)

    def at_rate(self, far: float) -> float:
        """The threshold for another false accept rate: by the normal tail or the measured one, if stricter."""
        deviations = NormalDist().inv_cdf
        normal = self.median - (self.median - self.threshold) * deviations(far) / deviations(self.far)
        return min(normal, self.strangers.distance_at(far)) if self.strangers and far > self.far else normal


def fit_calibration(impostor: Array, far: float) -> Calibration:
    """The threshold that accepts the share `far` of impostor distances; NaN among them is no result.

    Below the rate that the pairs can show, the tail is continued as a normal one with the slope that it has there.
    """
    impostor = impostor[np.isfinite(impostor)]
    if len(impostor) < FEWEST_IMPOSTORS:
        raise IrisError(
            f"A threshold needs at least {FEWEST_IMPOSTORS} pairs of different eyes, and there are {len(impostor)}."
        )
    rates = [0.25, max(far, TAIL_PAIRS / len(impostor))]
    inner, outer = np.quantile(impostor, rates, method="lower").tolist()
    z_inner, z_outer, z_wanted = (NormalDist().inv_cdf(rate) for rate in (*rates, far))
    threshold = outer if z_wanted == z_outer else outer + (z_wanted - z_outer) * (inner - outer) / (z_inner - z_outer)
    return Calibration(float(np.median(impostor)), max(threshold, 0.0), far)


def calibrations_in(model: Model) -> dict[str, Calibration]:
    """The calibrations that a thresholds model stores, by `entry_name`."""
    try:
        rows = zip(*(model.arrays[name].tolist() for name in ("keys", "medians", "thresholds")), strict=True)
        fitted = model.info.get("fitted", {})
        return {
            str(key): _read(key, float(median), float(threshold), fitted.get(key, {}))
            for key, median, threshold in rows
        }
    except (KeyError, ValueError, TypeError, AttributeError):
        raise model.damaged() from None


def _read(key: str, median: float, threshold: float, fitted: Mapping[str, Any]) -> Calibration:
    _, settings = json.loads(key)
    far = float(fitted.get("far", USUAL_FAR))
    if not isinstance(settings, dict) or not -np.inf < threshold <= median < np.inf or not 0 < far < 0.5:
        raise ValueError(key)
    strangers = basis = None
    if "strangers" in fitted:
        ranks, distances = zip(*fitted["strangers"], strict=True)
        strangers = Strangers(tuple(map(int, ranks)), tuple(map(float, distances)))
    if "basis" in fitted:
        basis = Basis(**fitted["basis"])
    return Calibration(median, threshold, far, strangers, basis)


def thresholds_model(name: str, entries: Mapping[str, Calibration]) -> Model:
    arrays = {
        "keys": np.array(list(entries), str),
        "medians": np.array([each.median for each in entries.values()]),
        "thresholds": np.array([each.threshold for each in entries.values()]),
    }
    return Model(THRESHOLDS, name, arrays, {"fitted": {key: _described(each) for key, each in entries.items()}})


def _described(entry: Calibration) -> dict[str, Any]:
    described: dict[str, Any] = {"far": entry.far}
    if entry.strangers:
        described["pairs"] = entry.strangers.pairs
        described["strangers"] = list(zip(entry.strangers.ranks, entry.strangers.distances, strict=True))
    if entry.basis:
        described["basis"] = asdict(entry.basis)
    return described
