"""The rates of one system on one set of pairs, with their 95% intervals (Cremer 2012, 2.1)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.lazy import lazy
from irisstudio.core.metrics.pairs import Pairs, share_among_first
from irisstudio.core.metrics.rates import ErrorCurve, d_prime, far_of_search
from irisstudio.core.metrics.tally import Ranking

RESAMPLES = 500
RANKS = (1, 5, 10)
SEARCH = "far_percent_of_search"
FEWEST_ERRORS = 3
"""The rule of three: n pairs with no error still allow a rate of 3 / n, so they cannot show a lower one."""

Interval = tuple[float, float]


@dataclass(frozen=True)
class Statistics:
    """Which figures to give. Rates are fractions."""

    intervals: Literal["bootstrap", "parametric"] = "bootstrap"
    fars: tuple[float, ...] = (1e-2, 1e-3, 1e-4, 1e-5)
    frrs: tuple[float, ...] = (1e-2, 1e-3)
    search: int = 1000

    def __post_init__(self) -> None:
        if bad := [rate for rate in self.fars + self.frrs if not 0 < rate < 1]:
            raise IrisError(f"A set FAR or FRR is a fraction between 0 and 1, such as 1e-4, not {bad[0]:g}.")
        if not 1 <= self.search <= 10**12:
            raise IrisError(f"The size of a search must be from 1 to a million million, not {self.search}.")


@dataclass(frozen=True)
class Rate:
    label: str
    value: float
    """A fraction. Pairs with no result count as rejected."""
    trials: int
    """The pairs or probes that it is a share of."""
    threshold: float | None = None
    supported: bool = True
    """False if there are too few pairs to measure at so low a rate."""
    interval: Interval | None = None
    without_failures: float | None = None


@dataclass(frozen=True, eq=False)
class Performance:
    """Needs at least one genuine and one impostor pair, both ordered."""

    genuine: Pairs
    impostor: Pairs
    eyes: Array
    """The number of each image's eye."""
    ranking: Ranking | None = None
    threshold: float | None = None
    """The matcher's own."""
    statistics: Statistics = Statistics()

    @lazy
    def curve(self) -> ErrorCurve:
        return ErrorCurve.between(self.genuine, self.impostor, () if self.threshold is None else [self.threshold])

    @lazy
    def thin_impostor(self) -> Pairs:
        return self.impostor.thinned()

    @lazy
    def d_prime(self) -> float | None:
        return d_prime(self.genuine, self.impostor)

    @lazy
    def counts(self) -> tuple[int, int]:
        """Of genuine and of impostor pairs."""
        return self.genuine.count, self.impostor.count

    @lazy
    def no_result(self) -> int:
        """How many pairs have a failed image, or share too little iris."""
        return self.genuine.undecided().count + self.impostor.undecided().count

    @lazy
    def rates(self) -> dict[str, Rate]:
        """By the name that each has in JSON."""
        clean = self._without_failures()
        without = {key: rate.value for key, rate in clean._measured.items()} if clean else {}
        return {
            key: replace(rate, interval=self._interval(key), without_failures=without.get(key))
            for key, rate in self._measured.items()
        }

    def among(self, genuine: Array, impostor: Array) -> "Performance | None":
        """The performance on the pairs that two masks choose; None if either chooses none."""
        if not (genuine.any() and impostor.any()):
            return None
        return replace(self, genuine=self.genuine.take(genuine), impostor=self.impostor.take(impostor), ranking=None)

    def difference(self, baseline: "Performance", key: str) -> tuple[float, Interval | None]:
        """This rate less the baseline's. Both are resampled with the same eyes, so the interval is paired."""
        change = self._measured[key].value - baseline._measured[key].value
        return change, _middle(self._resampled[key] - baseline._resampled[key])

    def _without_failures(self) -> "Performance | None":
        masks = [~np.isnan(pairs.distance) for pairs in (self.genuine, self.impostor)]
        if all(mask.all() for mask in masks):
            return self
        clean = self.among(*masks)
        if clean is None or self.ranking is None:
            return clean
        found = ~np.isnan(self.ranking.mates.distance)
        return replace(clean, ranking=Ranking(self.ranking.mates.take(found), self.ranking.rank[found]))

    @lazy
    def _measured(self) -> dict[str, Rate]:
        return dict(self._read(self.curve, np.ones(len(self.eyes))))

    def _read(self, curve: ErrorCurve, draws: Array) -> Iterator[tuple[str, Rate]]:
        """Every rate, from a curve and from how many times each image counts."""
        genuine, impostor = self.counts

        def threshold(point: int | None) -> float | None:
            return float(curve.thresholds[point]) if point else None  # point 0 accepts nothing

        point = curve.equal_error_point()
        yield "eer_percent", Rate("EER", max(curve.far[point], curve.frr[point]), genuine, threshold(point))
        for far in self.statistics.fars:
            at, enough = curve.point_at_far(far), round(far * impostor, 6) >= FEWEST_ERRORS
            rate = Rate(f"FRR at FAR {_percent(far)}", curve.frr[at], genuine, threshold(at), enough)
            yield f"frr_percent_at_far_{_short(far)}", rate
        for frr in self.statistics.frrs:
            first, enough = curve.point_at_frr(frr), round(frr * genuine, 6) >= FEWEST_ERRORS
            value = 1.0 if first is None else curve.far[first]
            rate = Rate(f"FAR at FRR {_percent(frr)}", value, impostor, threshold(first), enough)
            yield f"far_percent_at_frr_{_short(frr)}", rate
        if self.threshold is not None:
            point = int(curve.thresholds.searchsorted(self.threshold))
            for name, rates, trials in (("FRR", curve.frr, genuine), ("FAR", curve.far, impostor)):
                rate = Rate(f"{name}, matcher's threshold", rates[point], trials, self.threshold)
                yield f"{name.lower()}_percent_at_threshold", rate
        size, enough = self.statistics.search, bool(round(curve.far[point] * impostor) >= FEWEST_ERRORS)
        value = far_of_search(curve.far[point], size)
        yield SEARCH, Rate(f"FAR for a search of {size:,}", value, impostor, threshold(point), enough)
        if self.ranking is not None and (probes := draws[self.ranking.mates.first]).any():
            for rank in RANKS:
                found = probes[self.ranking.rank <= rank].sum() / probes.sum()
                yield f"rank_{rank}_percent", Rate(f"Identified within rank {rank}", found, len(probes))

    @lazy
    def _resampled(self) -> dict[str, Array]:
        """Each rate in sets of eyes drawn with replacement: pairs that share an eye are not independent."""
        genuine, impostor, thresholds = self.genuine, self.thin_impostor, self.curve.thresholds
        accepted = [pairs.distance.searchsorted(thresholds, "right") for pairs in (genuine, impostor)]
        count, random = int(self.eyes.max()) + 1, np.random.default_rng(0)
        values = {key: np.full(RESAMPLES, np.nan) for key in self._measured}
        mate, first, second = (each.astype(np.intp) for each in (genuine.first, impostor.first, impostor.second))
        for sample in range(RESAMPLES):
            draws = np.bincount(random.integers(count, size=count), minlength=count)[self.eyes].astype(float)
            weights = draws[mate], impostor.weight * draws[first] * draws[second]
            if all(each.any() for each in weights):
                passed, far = map(share_among_first, weights, accepted)
                for key, rate in self._read(ErrorCurve(thresholds, far, 1 - passed), draws):
                    values[key][sample] = rate.value
        return values

    def _interval(self, key: str) -> Interval | None:
        rate, size = self._measured[key], self.statistics.search if key == SEARCH else 1
        single = 1 - (1 - rate.value) ** (1 / size)
        least = far_of_search(FEWEST_ERRORS / rate.trials, size)
        if self.statistics.intervals == "parametric":
            half = 1.96 * math.sqrt(max(single * (1 - single), 0) / rate.trials)
            found: Interval | None = far_of_search(max(single - half, 0), size), far_of_search(single + half, size)
        else:
            found = _middle(self._resampled[key])
        # Either way, a set with no errors gives an interval of no width, which would claim too much.
        return found and (min(found[0], 1 - least) if size == 1 else found[0], max(found[1], least))


def _middle(values: Array) -> Interval | None:
    """The central 95%."""
    if np.isnan(values).all():
        return None
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)


def _percent(fraction: float) -> str:
    return f"{np.format_float_positional(100 * fraction, 10, trim='-')}%"


def _short(fraction: float) -> str:
    return np.format_float_scientific(fraction, trim="-", exp_digits=1)
