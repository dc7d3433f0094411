"""How a trained model moves a matcher's impostor distances. The model carries this, so the threshold moves with it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.models import Model

FEWEST_PAIRS = 100
TAIL_SHARE, TAIL_PAIRS = 0.02, 20  # the spread is taken down to this share of the pairs, or to this many
ARRAYS = ("shift_entries", "shift_values")


@dataclass(frozen=True)
class Shift:
    """The distances with the model, against those of the same pairs with the shipped one."""

    offset: float
    """How far the median moves."""
    stretch: float
    """How many times further from the median the closest pairs lie."""

    @classmethod
    def between(cls, before: Array, after: Array) -> Self | None:
        """The shift between two sets of distances of the same impostor pairs; None if they are too few or all alike."""
        decided = np.isfinite(before) & np.isfinite(after)
        if decided.sum() < FEWEST_PAIRS:
            return None
        share = max(TAIL_SHARE, TAIL_PAIRS / decided.sum())
        both = np.stack([before[decided], after[decided]]).astype(float)
        medians = np.median(both, 1)
        # The mean of the tail is steadier than its edge.
        tails = np.sort(both)[:, : round(2 * share * both.shape[1])]
        spreads = medians - tails.mean(1)
        if spreads.min() <= 0:
            return None
        return cls(float(medians[1] - medians[0]), float(spreads[1] / spreads[0]))

    def inverse(self) -> "Shift":
        return Shift(-self.offset, 1 / self.stretch)

    def never_looser(self) -> "Shift":
        return Shift(min(self.offset, 0), max(self.stretch, 1))


def shifts_in(model: Model) -> dict[str, Shift]:
    """The shifts that a trained model carries, by the matcher's entry name."""
    if ARRAYS[0] not in model.arrays:
        return {}
    entries = model.arrays[ARRAYS[0]]
    (values,) = model.checked(shift_values=("n", 2))
    if entries.shape != values.shape[:1] or values[:, 1].min() <= 0:
        raise model.damaged()
    return {str(entry): Shift(*row) for entry, row in zip(entries, values.tolist(), strict=True)}


def with_shifts(model: Model, shifts: Mapping[str, Shift]) -> Model:
    """The model with these shifts and no others."""
    arrays = {key: value for key, value in model.arrays.items() if key not in ARRAYS}
    if shifts:
        arrays["shift_entries"] = np.array(list(shifts), str)
        arrays["shift_values"] = np.array([(each.offset, each.stretch) for each in shifts.values()])
    return replace(model, arrays=arrays)
