"""The rates of one system on one set of pairs, with their 95% intervals (Cremer 2012, 2.1)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.metrics.rates import ROUNDING, ErrorCurve, Interval, d_prime, far_of_search, reweighing
from irisstudio.core.metrics.scale import DISTANCE, Scale
from irisstudio.core.metrics.tally import Ranking
from irisstudio.core.support.display import brief
from irisstudio.core.support.lazy import lazy

RESAMPLES = 500
RANKS = (1, 5, 10)
EER, SEARCH, FIRST_RANK = "eer_percent", "far_percent_of_search", "rank_1_percent"
"""Keys of `Performance.rates`."""
FEWEST_EYES = 3
"""Resampling fewer eyes with genuine pairs gives the same few sets again and again, and so no interval."""
MOST_RESAMPLED_GENUINE = 30_000  # pairs; more are thinned first
NORMAL_95 = 1.96  # standard deviations
FEWEST_ERRORS = 3
"""The rule of three: n pairs with no error still allow a rate of 3 / n, so they cannot show a lower one."""


@dataclass(frozen=True)
class Statistics:
    """Which figures `evaluate` gives. Rates are fractions.

    Attributes
    ----------
    intervals
        `bootstrap` resamples the eyes; `parametric` takes the pairs for independent.
    fars, frrs
        The FRR is given at each of `fars`, and the FAR at each of `frrs`.
    search
        The size of the gallery for which the FAR of a search is given.

    Examples
    --------
    >>> paths = Path("eyes/images").glob("00[12]-*/*.png")
    >>> result = irisstudio.evaluate(paths, statistics=irisstudio.Statistics(fars=(0.2,)))
    >>> result.summary()["frr_percent_at_far_2e-1"]
    0.0
    """

    intervals: Literal["bootstrap", "parametric"] = "bootstrap"
    fars: tuple[float, ...] = (1e-2, 1e-3, 1e-4, 1e-5)
    frrs: tuple[float, ...] = (1e-2, 1e-3)
    search: int = 1000
    discard_far: float = 1e-3
    """The FAR at which the threshold is fixed for the curves of error against discard."""

    def __post_init__(self) -> None:
        if bad := [rate for rate in (*self.fars, *self.frrs, self.discard_far) if not 0 < rate < 1]:
            raise IrisError(f"A set FAR or FRR is a fraction between 0 and 1, such as 1e-4, not {bad[0]:g}.")
        if not 1 <= self.search <= 10**12:
            raise IrisError(f"The size of a search must be from 1 to a million million, not {self.search}.")


@dataclass(frozen=True)
class Rate:
    """One error rate as a fraction, with its threshold and its interval."""

    label: str
    value: float
    """A fraction. Pairs with no result count as rejected."""
    trials: int
    """The pairs or probes that it is a share of."""
    threshold: float | None = None
    supported: bool = True
    """False if there are too few pairs to measure at so low a rate."""
    interval: Interval | None = None
    """None if it cannot be estimated."""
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
    scale: Scale = DISTANCE
    """How its distances and thresholds are shown."""

    __repr__ = brief

    @lazy
    def curve(self) -> ErrorCurve:
        return ErrorCurve.between(self.genuine, self.impostor, self._own_threshold)

    @property
    def _own_threshold(self) -> list[float]:
        """Rounded as the distances are, so that one which lies exactly at it is accepted."""
        return [] if self.threshold is None else [float(np.float32(self.threshold))]

    @lazy
    def thin_impostor(self) -> Pairs:
        return self.impostor.thinned()

    @lazy
    def thin_genuine(self) -> Pairs:
        return self.genuine if len(self.genuine) <= MOST_RESAMPLED_GENUINE else self.genuine.thinned_from_the_top()

    @property
    def headline_key(self) -> str:
        """The key of the FRR at the lowest set FAR that these pairs can measure, or else at the highest."""
        keys = [_key_at_far(far) for far in sorted(self.statistics.fars)]
        for key in keys:
            if self._measured[key].supported:
                return key
        return keys[-1] if keys else EER

    @property
    def operating_threshold(self) -> float | None:
        """The matcher's threshold; for scores from a file, that of the EER."""
        return self._measured[EER].threshold if self.threshold is None else self.threshold

    @lazy
    def d_prime(self) -> float | None:
        return d_prime(self.genuine, self.impostor)

    @lazy
    def counts(self) -> tuple[int, int]:
        """The numbers of genuine and of impostor pairs."""
        return self.genuine.count, self.impostor.count

    @lazy
    def no_result(self) -> int:
        """How many pairs have a failed image, or share too little iris."""
        return self.genuine.undecided().count + self.impostor.undecided().count

    @lazy
    def rates(self) -> dict[str, Rate]:
        """Every rate with its interval, by the name that it has in JSON."""
        clean = self._without_failures()
        without = {key: rate.value for key, rate in clean._measured.items()} if clean else {}
        return {
            key: replace(rate, interval=self._interval(key), without_failures=without.get(key))
            for key, rate in self._measured.items()
        }

    def with_statistics(self, statistics: Statistics) -> "Performance":
        return self if statistics == self.statistics else replace(self, statistics=statistics)

    def among(self, genuine: Array, impostor: Array) -> "Performance | None":
        """The performance on the pairs that two masks choose; None if either chooses none."""
        if not (genuine.any() and impostor.any()):
            return None
        return replace(self, genuine=self.genuine.take(genuine), impostor=self.impostor.take(impostor), ranking=None)

    def difference(self, baseline: "Performance", key: str) -> tuple[float, Interval | None]:
        """This rate less the baseline's. Both are resampled with the same eyes, so the interval is paired."""
        change = self._measured[key].value - baseline._measured[key].value
        interval = _middle(self._resampled[key] - baseline._resampled[key])
        return change, _unless_a_point(interval)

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

        equal = curve.equal_error_point()
        yield EER, Rate("EER", max(curve.far[equal], curve.frr[equal]), genuine, threshold(equal))
        for far in self.statistics.fars:
            at = curve.point_at_far(far)
            label = f"FRR at FAR {percent_text(far)}"
            yield _key_at_far(far), Rate(label, curve.frr[at], genuine, threshold(at), can_measure(far, impostor))
        for frr in self.statistics.frrs:
            first = curve.point_at_frr(frr)
            value = 1.0 if first is None else curve.far[first]
            rate = Rate(f"FAR at FRR {percent_text(frr)}", value, impostor, threshold(first), can_measure(frr, genuine))
            yield f"far_percent_at_frr_{_short(frr)}", rate

        operating = equal if self.threshold is None else int(curve.thresholds.searchsorted(self._own_threshold[0]))
        far, frr = curve.far[operating], curve.frr[operating]
        if self.threshold is not None:
            yield "frr_percent_at_threshold", Rate("FRR, matcher's threshold", frr, genuine, self.threshold)
            yield "far_percent_at_threshold", Rate("FAR, matcher's threshold", far, impostor, self.threshold)
        size = self.statistics.search
        label = f"FAR for a search of {size:,}"
        yield SEARCH, Rate(label, far_of_search(far, size), impostor, threshold(operating), can_measure(far, impostor))

        if self.ranking is not None and (probes := draws[self.ranking.mates.first]).any():
            for rank in RANKS:
                found = probes[self.ranking.rank <= rank].sum() / probes.sum()
                yield f"rank_{rank}_percent", Rate(f"Identified within rank {rank}", found, len(probes))

    @lazy
    def _resampled(self) -> dict[str, Array]:
        """Each rate in sets of eyes drawn with replacement: pairs that share an eye are not independent."""
        values = {key: np.full(RESAMPLES, np.nan) for key in self._measured}
        genuine = self.thin_genuine
        impostor = self.thin_impostor
        if len(np.unique(self.eyes[genuine.first])) < FEWEST_EYES:
            return values
        weighted_curve = reweighing(genuine, impostor, self._own_threshold)
        mate, first, second = (each.astype(np.intp) for each in (genuine.first, impostor.first, impostor.second))
        eye_count = int(self.eyes.max()) + 1
        random = np.random.default_rng(0)
        for sample in range(RESAMPLES):
            draws_per_eye = np.bincount(random.integers(eye_count, size=eye_count), minlength=eye_count)
            draws = draws_per_eye[self.eyes].astype(float)
            genuine_weight = genuine.weight * draws[mate]
            impostor_weight = impostor.weight * draws[first] * draws[second]
            if genuine_weight.any() and impostor_weight.any():
                for key, rate in self._read(weighted_curve(genuine_weight, impostor_weight), draws):
                    values[key][sample] = rate.value
        return values

    def _interval(self, key: str) -> Interval | None:
        rate = self._measured[key]
        size = self.statistics.search if key == SEARCH else 1
        is_parametric = self.statistics.intervals == "parametric"
        found = _normal_interval(rate, size) if is_parametric else _middle(self._resampled[key])
        if found is None:
            return None
        # Either way, a set with no errors gives an interval of no width, which would claim too much.
        least = far_of_search(FEWEST_ERRORS / rate.trials, size)
        low, high = found
        high = max(high, least)
        if size == 1:  # and the same where every pair is an error, or every probe is found
            low = min(low, 1 - least)
        return _unless_a_point((low, high))


def can_measure(rate: float, trials: int) -> bool:
    """Whether so low a rate still means enough errors among this many trials."""
    return bool(round(rate * trials, 6) >= FEWEST_ERRORS)


def _normal_interval(rate: Rate, search_size: int) -> Interval:
    of_one_pair = 1 - (1 - rate.value) ** (1 / search_size)
    half_width = NORMAL_95 * math.sqrt(max(of_one_pair * (1 - of_one_pair), 0) / rate.trials)
    low = max(of_one_pair - half_width, 0)
    high = of_one_pair + half_width
    return far_of_search(low, search_size), far_of_search(high, search_size)


def _unless_a_point(interval: Interval | None) -> Interval | None:
    """The interval, or None if it has no width, which shows only that resampling had nothing to vary."""
    return interval if interval and interval[1] - interval[0] > ROUNDING else None


def _middle(values: Array) -> Interval | None:
    """The central 95%."""
    if np.isnan(values).all():
        return None
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return float(low), float(high)


def percent_text(fraction: float) -> str:
    """A set rate, in as few digits as it needs: 1e-4 is `0.01%`."""
    return f"{np.format_float_positional(100 * fraction, 10, trim='-')}%"


def _key_at_far(far: float) -> str:
    return f"frr_percent_at_far_{_short(far)}"


def _short(fraction: float) -> str:
    return np.format_float_scientific(fraction, trim="-", exp_digits=1)
