"""The plots of an evaluation."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.metrics.discard import DiscardCurve
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.metrics.performance import Performance, percent_text
from irisstudio.core.metrics.rejection import Rejection
from irisstudio.core.metrics.scale import Scale
from irisstudio.core.metrics.tally import DEEPEST_RANK
from irisstudio.figures.chart import GENUINE, IMPOSTOR, Axis, Chart, Rule, Series
from irisstudio.figures.rate_axis import RateScale, Transform, probit

BINS = 80
ONE_PAIR = 0.4  # the height of a histogram's bar for a single pair, where each tenfold count adds 1
DET_REACH = 50  # the DET shows FARs up to this many times the worst EER
TAIL_STEPS = 300
EVEN_STEPS = 60
MOST_DISCARDED = 0.4
DISCARD_STEPS = 400
FAR = "FAR (%)"
FRR = "FRR (%)"


@dataclass(frozen=True, eq=False)
class _Steps:
    """The pairs at which the curves step, every one in the tails and fewer elsewhere, with FAR and FRR at each."""

    pairs: Pairs
    far: Array
    frr: Array


def _steps(performance: Performance) -> _Steps:
    genuine = performance.genuine.decided()
    impostor = performance.thin_impostor.decided()
    furthest_genuine = genuine.take(len(genuine) - 1 - _dense_at_first(len(genuine)))
    nearest_impostor = impostor.take(_dense_at_first(len(impostor)))
    pairs = Pairs.join([furthest_genuine, nearest_impostor]).ordered()
    far = performance.impostor.share_within(pairs.distance)
    return _Steps(pairs, far, 1 - performance.genuine.share_within(pairs.distance))


def _dense_at_first(count: int) -> Array:
    """Some hundreds of the positions below `count`, closest together near 0, where a curve's tail is."""
    if not count:
        return np.zeros(0, int)
    places = np.r_[np.geomspace(1, count, TAIL_STEPS), np.linspace(1, count, EVEN_STEPS)]
    return np.unique(places.round().astype(int) - 1)


def _positions(pairs: Pairs) -> Array:
    return np.stack([pairs.first, pairs.second], 1)


def _most_pairs(performances: Mapping[str, Performance], kind: int) -> int:
    return max(each.counts[kind] for each in performances.values())


def _staircase(series: Series) -> Series:
    """The series as steps, in which each y holds until the next x."""
    assert series.pairs is not None
    return replace(series, x=series.x.repeat(2)[1:], y=series.y.repeat(2)[:-1], pairs=series.pairs.repeat(2, 0)[:-1])


def _trade_offs(performances: Mapping[str, Performance], across: Transform, up: Transform) -> list[Series]:
    """A line of FRR against FAR for each."""
    lines = []
    for number, (name, performance) in enumerate(performances.items()):
        steps = _steps(performance)
        data = {FAR: 100 * steps.far, FRR: 100 * steps.frr, "Threshold": performance.scale.scores(steps.pairs.distance)}
        line = Series(name, across(steps.far), up(steps.frr), number, _positions(steps.pairs), data=data)
        lines.append(_staircase(line))
    return lines


def det_chart(performances: Mapping[str, Performance], title: str = "DET") -> Chart:
    """The axes end where the curves do, so that a good system does not shrink into a corner."""
    across = RateScale(_most_pairs(performances, IMPOSTOR), probit)
    up = RateScale(_most_pairs(performances, GENUINE), probit)
    curves = [each.curve for each in performances.values()]
    worst_eer = max(each.equal_error()[0] for each in curves)
    highest_far = float(np.clip(DET_REACH * worst_eer, 0.01, 0.5))
    highest_frr = max(each.frr_at(0) for each in curves)
    lowest_frr = min(each.frr_at(2 * highest_far) for each in curves)
    frr_axis = up.axis(FRR, 1.2 * highest_frr, lowest_frr / 3, with_zero=True)
    return Chart(title, across.axis(FAR, highest_far), frr_axis, _trade_offs(performances, across, up))


def roc_chart(performances: Mapping[str, Performance]) -> Chart:
    across = RateScale(_most_pairs(performances, IMPOSTOR), np.log10)
    lowest = 1 - max(each.curve.frr_at(0) for each in performances.values())
    series = _trade_offs(performances, across, lambda frr: 100 * (1 - frr))
    return Chart("ROC", across.axis(FAR), _percent_axis("Genuine pairs accepted (%)", 100 * lowest), series)


def _percent_axis(label: str, lowest: float) -> Axis:
    span = max(100 - lowest, 1)
    return Axis(label, (max(100 - 1.1 * span, -2), 100 + 0.04 * span))


def _score_axis(performance: Performance, label: str) -> Axis:
    decided = [pairs.decided().distance for pairs in (performance.genuine, performance.impostor)]
    ends = [performance.scale.scores(each[[0, -1]]) for each in decided if len(each)]
    return Axis.around(label, [*ends, [rule.at for rule in _threshold(performance)]])


def _threshold(performance: Performance) -> list[Rule]:
    return [] if performance.threshold is None else [Rule("Matcher's threshold", performance.threshold)]


def threshold_chart(performance: Performance) -> Chart:
    """A point opens the first pair that its threshold gets wrong."""
    steps = _steps(performance)
    genuine = performance.genuine
    impostor = performance.impostor
    distances = steps.pairs.distance
    rejected = genuine.take(genuine.distance.searchsorted(distances, "right").clip(0, len(genuine) - 1))
    accepted = impostor.take((impostor.distance.searchsorted(distances, "right") - 1).clip(0))
    thresholds = performance.scale.scores(distances)
    across = _score_axis(performance, f"Threshold ({performance.scale.name})")
    up = RateScale(max(performance.counts), np.log10)
    rate_axis = up.axis("Error rate (%)", with_zero=True)
    series = []
    for name, rates, pairs, kind in (("FRR", steps.frr, rejected, GENUINE), ("FAR", steps.far, accepted, IMPOSTOR)):
        data = {across.label: thresholds, rate_axis.label: 100 * rates}
        series.append(_staircase(Series(name, thresholds, up(rates), kind, _positions(pairs), data=data)))
    return Chart("FAR and FRR", across, rate_axis, series, _threshold(performance))


def _histogram(name: str, kind: int, pairs: Pairs, edges: Array, scale: Scale) -> Series:
    """The bars of ordered pairs between these scores, each with the worst pair in its bin."""
    rising = slice(None, None, scale.sign)  # a similarity's bins run against the distances
    bounds = pairs.distance.searchsorted(scale.sign * edges[rising])
    pairs_before = np.r_[0, np.cumsum(pairs.weight)]
    counts = np.diff(pairs_before[bounds])[rising]
    heights = np.where(counts > 0, np.log10(np.maximum(counts, 1)) + ONE_PAIR, 0)

    worst_in_bin = bounds[1:] - 1 if kind == GENUINE else bounds[:-1]
    worst = _positions(pairs.take(worst_in_bin.clip(0, len(pairs) - 1)))[rising]
    worst = np.where(counts[:, None] > 0, worst, -1)
    data = {f"{scale.title} from": edges[:-1], f"{scale.title} to": edges[1:], "Pairs": counts.round().astype(int)}
    return Series(name, edges, heights, kind, worst, data=data)


def histogram_chart(performance: Performance) -> Chart:
    """Counts on a log scale, which shows a single pair in a tail. A bin opens its worst pair."""
    scale = performance.scale
    across = _score_axis(performance, scale.title)
    edges = np.linspace(*across.limits, BINS + 1)
    series = [
        _histogram("Genuine", GENUINE, performance.genuine, edges, scale),
        _histogram("Impostor", IMPOSTOR, performance.impostor, edges, scale),
    ]
    top = 1.08 * max(*(each.y.max() for each in series), 1)
    ticks = [(power + ONE_PAIR, f"{10**power:,}") for power in range(math.ceil(top - ONE_PAIR))]
    return Chart("Histogram of scores", across, Axis("Pairs", (0, top), ticks), series, _threshold(performance))


def cmc_chart(performances: Mapping[str, Performance]) -> Chart:
    """A point opens the first probe that is missed at its rank, with that probe's nearest mate."""
    ranks = np.arange(1, DEEPEST_RANK + 1)
    series = []
    for number, (name, each) in enumerate(performances.items()):
        assert each.ranking
        order = np.argsort(each.ranking.rank, kind="stable")
        found = each.ranking.rank[order].searchsorted(ranks, "right")
        missed = np.r_[_positions(each.ranking.mates.take(order)), [[-1, -1]]][found]
        series.append(Series(name, ranks, 100 * found / len(order), number, missed))
    across = Axis("Rank", (0.5, DEEPEST_RANK + 0.5), [(rank, str(rank)) for rank in (1, 5, 10, 15, 20)])
    up = _percent_axis("Probes identified (%)", min(each.y[0] for each in series))
    return Chart("CMC", across, up, series)


def _error_axis(label: str, series: list[Series]) -> Axis:
    top = max(*(each.y.max() for each in series), 0.01)
    return Axis(label, (-0.04 * top, 1.08 * top))


def discard_chart(curves: Mapping[str, DiscardCurve], fmr: float) -> Chart:
    """A point opens the worst genuine pair that is left."""
    across = Axis("Genuine pairs discarded (%)", (-1, 100 * MOST_DISCARDED))
    label = f"FNMR at FMR {percent_text(fmr)} (%)"
    series = []
    for number, (name, curve) in enumerate(curves.items()):
        shares = np.linspace(0, MOST_DISCARDED, DISCARD_STEPS + 1)
        step = curve.discarded.searchsorted(shares + 1e-9) - 1
        data = {across.label: 100 * shares, label: 100 * curve.fnmr[step]}
        series.append(_staircase(Series(name, 100 * shares, data[label], number, curve.worst[step], data=data)))
    return Chart("Error against discard", across, _error_axis(label, series), series)


def rejection_chart(curves: Mapping[str, Rejection]) -> Chart:
    """The thesis's form of the same. A point opens the worst genuine pair that is left."""
    series = [
        Series(name, 100 * each.shares, 100 * each.eer, number, each.worst)
        for number, (name, each) in enumerate(curves.items())
    ]
    across = Axis("Pairs rejected, worst first (%)", (-1.5, 51.5))
    return Chart("EER against rejection", across, _error_axis("EER of the pairs left (%)", series), series)
