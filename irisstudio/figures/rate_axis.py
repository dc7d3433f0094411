"""Axes for error rates, which span many tenfold steps: logarithmic, or bent as in a DET plot."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.figures.chart import Axis

DECADES = [10.0**-power for power in range(12)]
ROUND_RATES = [digit * rate for digit in (1, 5, 2) for rate in DECADES]  # in order of preference
DIGIT_WIDTH = 0.028  # as a share of an axis
ZERO_ERRORS = 0.4  # no errors are drawn where this many would be, a little below a single one

Transform = Callable[[Array], Array]
Tick = tuple[float, str]


def probit(rates: Array) -> Array:
    """Standard deviations from the mean of a normal distribution, so that normal scores give a straight DET."""
    return np.array([NormalDist().inv_cdf(rate) for rate in rates])


@dataclass(frozen=True)
class RateScale:
    """A rate of 0 is drawn at the axis's lower end, which needs a tick only if a curve runs along it."""

    trials: int
    transform: Transform

    @property
    def lowest(self) -> float:
        """The rate at which no errors at all are drawn: a little under that of one error."""
        return ZERO_ERRORS / max(self.trials, 10)

    def __call__(self, rates: Array) -> Array:
        """Where rates, as fractions, lie on the axis."""
        return self.transform(np.clip(rates, self.lowest, 1 - 1e-9))

    def axis(self, label: str, reach: float = 1, start: float = 0, *, with_zero: bool = False) -> Axis:
        """An axis from `start` to the first round rate at or above `reach`, with as many round ticks as fit."""
        is_log = self.transform is np.log10
        ceiling = 1 if is_log else 0.99
        smallest_tick = max(start, 0.96 * self.lowest / ZERO_ERRORS)
        rates = [rate for rate in ROUND_RATES if smallest_tick <= rate <= ceiling]
        needed = max(reach, 10 * self.lowest)
        highest = min((rate for rate in rates if rate >= needed), default=ceiling)
        rates = [rate for rate in rates if rate <= highest]
        decades = [rate for rate in rates if rate in DECADES]
        low, high = self(np.array([start, highest])).tolist()
        length = high - low
        ticks = [(low, "0")] if with_zero and start <= self.lowest else []
        candidates = decades if is_log and len(decades) > 2 else rates
        for rate, place in zip(candidates, self(np.array(candidates)).tolist(), strict=True):
            tick = place, np.format_float_positional(100 * rate, 9, trim="-")
            if all(_stand_apart(tick, other, length) for other in ticks):
                ticks.append(tick)
        return Axis(label, (low - 0.015 * length, high + 0.04 * length), sorted(ticks))


def _stand_apart(one: Tick, other: Tick, length: float) -> bool:
    digits_between = len(one[1] + other[1]) / 2 + 1
    return abs(one[0] - other[0]) > digits_between * DIGIT_WIDTH * length
