"""The plots of an evaluation."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.metrics.performance import Performance
from irisstudio.core.metrics.rejection import Rejection
from irisstudio.core.metrics.tally import DEEPEST_RANK
from irisstudio.figures.chart import GENUINE, IMPOSTOR, Axis, Chart, Rule, Series

BINS = 80
ONE_PAIR = 0.4  # the height of a histogram's bar for a single pair, where each tenfold count adds 1
DET_REACH = 50  # the DET shows FARs up to this many times the worst EER
DECADES = [10.0**-power for power in range(12)]
ROUND_RATES = [digit * rate for digit in (1, 5, 2) for rate in DECADES]  # in order of preference
DIGIT_WIDTH = 0.026  # as a share of an axis

Scale = Callable[[Array], Array]


def _probit(rates: Array) -> Array:
    return np.array([NormalDist().inv_cdf(rate) for rate in rates])


@dataclass(frozen=True)
class _RateScale:
    """An axis for a rate. A rate of 0 is drawn at its lower end, which needs a tick only if a curve runs along it."""

    trials: int
    transform: Scale

    @property
    def lowest(self) -> float:
        return 0.4 / max(self.trials, 10)

    def __call__(self, rates: Array) -> Array:
        return self.transform(np.clip(rates, self.lowest, 1 - 1e-9))

    def axis(self, label: str, reach: float = 1, start: float = 0, *, with_zero: bool = False) -> Axis:
        """From `start` to the first round rate at or above `reach`, with as many round ticks as there is room for."""
        ceiling = 1 if self.transform is np.log10 else 0.99
        rates = [rate for rate in ROUND_RATES if max(start, 2.4 * self.lowest) <= rate <= ceiling]
        highest = min((rate for rate in rates if rate >= max(reach, 10 * self.lowest)), default=ceiling)
        low, high = self(np.array([start, highest])).tolist()
        ticks = [(low, "0")] if with_zero and start <= self.lowest else []
        rates = [rate for rate in rates if rate <= highest]
        decades = [rate for rate in rates if rate in DECADES]
        for rate in decades if self.transform is np.log10 and len(decades) > 2 else rates:
            place, text = float(self(np.array([rate]))[0]), np.format_float_positional(100 * rate, 9, trim="-")
            if all(abs(place - at) > DIGIT_WIDTH * (len(text + other) / 2 + 1) * (high - low) for at, other in ticks):
                ticks.append((place, text))
        return Axis(label, (low - 0.015 * (high - low), high + 0.04 * (high - low)), sorted(ticks))


def _positions(pairs: Pairs) -> Array:
    return np.stack([pairs.first, pairs.second], 1)


def _steps(performance: Performance) -> tuple[Pairs, Array, Array]:
    """The pairs at which the curves step, every one in the tails and fewer elsewhere, with FAR and FRR at each."""

    def spread(pairs: Pairs) -> Array:
        places = np.r_[np.geomspace(1, max(len(pairs), 1), 300), np.linspace(1, len(pairs), 60)]
        return np.unique(places.round().astype(int) - 1) if len(pairs) else np.zeros(0, int)

    genuine, impostor = performance.genuine.decided(), performance.thin_impostor.decided()
    steps = Pairs.join([genuine.take(len(genuine) - 1 - spread(genuine)), impostor.take(spread(impostor))]).ordered()
    far, passed = (pairs.share_within(steps.distance) for pairs in (performance.impostor, performance.genuine))
    return steps, far, 1 - passed


def _most(performances: Mapping[str, Performance], kind: int) -> int:
    return max(each.counts[kind] for each in performances.values())


def _staircase(name: str, x: Array, y: Array, pairs: Pairs, number: int) -> Series:
    """Each y holds until the next x."""
    return Series(name, x.repeat(2)[1:], y.repeat(2)[:-1], number, _positions(pairs).repeat(2, 0)[:-1])


def _trade_offs(performances: Mapping[str, Performance], across: Scale, up: Scale) -> list[Series]:
    """A line of FRR against FAR for each."""
    return [
        _staircase(name, across(far), up(frr), steps, number)
        for number, (name, (steps, far, frr)) in enumerate((name, _steps(each)) for name, each in performances.items())
    ]


def det_chart(performances: Mapping[str, Performance], title: str = "DET") -> Chart:
    """The axes end where the curves do, so that a good system does not shrink into a corner."""
    across, up = (_RateScale(_most(performances, kind), _probit) for kind in (IMPOSTOR, GENUINE))
    curves = [each.curve for each in performances.values()]
    reach = min(max(DET_REACH * max(each.equal_error()[0] for each in curves), 0.01), 0.5)
    highest, lowest = max(each.frr_at(0) for each in curves), min(each.frr_at(2 * reach) for each in curves)
    far_axis, frr_axis = across.axis("FAR (%)", reach), up.axis("FRR (%)", 1.2 * highest, lowest / 3, with_zero=True)
    return Chart(title, far_axis, frr_axis, _trade_offs(performances, across, up))


def roc_chart(performances: Mapping[str, Performance]) -> Chart:
    across = _RateScale(_most(performances, IMPOSTOR), np.log10)
    lowest = 1 - max(each.curve.frr_at(0) for each in performances.values())
    series = _trade_offs(performances, across, lambda frr: 100 * (1 - frr))
    return Chart("ROC", across.axis("FAR (%)"), _percent_axis("Genuine pairs accepted (%)", 100 * lowest), series)


def _percent_axis(label: str, lowest: float) -> Axis:
    span = max(100 - lowest, 1)
    return Axis(label, (max(100 - 1.1 * span, -2), 100 + 0.04 * span))


def _distance_axis(performance: Performance, label: str) -> Axis:
    decided = [pairs.decided().distance for pairs in (performance.genuine, performance.impostor)]
    ends = [each[[0, -1]] for each in decided if len(each)]
    return Axis.around(label, [*ends, [rule.at for rule in _threshold(performance)]])


def _threshold(performance: Performance) -> list[Rule]:
    return [] if performance.threshold is None else [Rule("Matcher's threshold", performance.threshold)]


def threshold_chart(performance: Performance) -> Chart:
    steps, far, frr = _steps(performance)
    up, at = _RateScale(max(performance.counts), np.log10), steps.distance
    genuine, impostor = performance.genuine, performance.impostor
    rejected = genuine.take(genuine.distance.searchsorted(at, "right").clip(0, len(genuine) - 1))
    accepted = impostor.take((impostor.distance.searchsorted(at, "right") - 1).clip(0))
    series = [
        _staircase(name, at, up(rates), pairs, kind)
        for name, rates, pairs, kind in (("FRR", frr, rejected, GENUINE), ("FAR", far, accepted, IMPOSTOR))
    ]
    across = _distance_axis(performance, "Threshold (distance)")
    return Chart("FAR and FRR", across, up.axis("Error rate (%)", with_zero=True), series, _threshold(performance))


def histogram_chart(performance: Performance) -> Chart:
    """Counts on a log scale, which shows a single pair in a tail. A bin opens its worst pair."""
    across = _distance_axis(performance, "Distance")
    edges, series = np.linspace(*across.limits, BINS + 1), []
    for name, pairs, kind in (("Genuine", performance.genuine, GENUINE), ("Impostor", performance.impostor, IMPOSTOR)):
        bounds = pairs.distance.searchsorted(edges)
        counts = np.diff(np.r_[0, np.cumsum(pairs.weight)][bounds])
        worst = pairs.take((bounds[1:] - 1 if kind == GENUINE else bounds[:-1]).clip(0, len(pairs) - 1))
        heights = np.where(counts > 0, np.log10(np.maximum(counts, 1)) + ONE_PAIR, 0)
        series.append(Series(name, edges, heights, kind, np.where(counts[:, None] > 0, _positions(worst), -1)))
    top = 1.08 * max(*(each.y.max() for each in series), 1)
    ticks = [(power + ONE_PAIR, f"{10**power:,}") for power in range(math.ceil(top))]
    return Chart("Distances", across, Axis("Pairs", (0, top), ticks), series, _threshold(performance))


def cmc_chart(performances: Mapping[str, Performance]) -> Chart:
    """A point opens the first probe that is missed at its rank, with that probe's nearest mate."""
    ranks, series = np.arange(1, DEEPEST_RANK + 1), []
    for number, (name, each) in enumerate(performances.items()):
        assert each.ranking
        order = np.argsort(each.ranking.rank, kind="stable")
        found = each.ranking.rank[order].searchsorted(ranks, "right")
        missed = np.r_[_positions(each.ranking.mates.take(order)), [[-1, -1]]][found]
        series.append(Series(name, ranks, 100 * found / len(order), number, missed))
    across = Axis("Rank", (0.5, DEEPEST_RANK + 0.5), [(rank, str(rank)) for rank in (1, 5, 10, 15, 20)])
    up = _percent_axis("Probes identified (%)", min(each.y[0] for each in series))
    return Chart("CMC", across, up, series)


def rejection_chart(title: str, curves: Mapping[str, Rejection]) -> Chart:
    """A point opens the worst genuine pair that is left."""
    series = [
        Series(name, 100 * each.shares, 100 * each.eer, number, each.worst)
        for number, (name, each) in enumerate(curves.items())
    ]
    top = max(*(each.y.max() for each in series), 0.01)
    up = Axis("EER of the pairs left (%)", (-0.04 * top, 1.08 * top))
    return Chart(title, Axis("Pairs rejected, worst first (%)", (-1.5, 51.5)), up, series)
