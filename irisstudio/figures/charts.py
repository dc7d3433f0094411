"""The plots of an evaluation as plain data, which the window and the report both draw on linear axes."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.metrics.performance import Performance
from irisstudio.core.metrics.rejection import Rejection
from irisstudio.core.metrics.tally import DEEPEST_RANK

BINS = 80
ONE_PAIR = 0.4  # the height of a histogram's bar for a single pair, where each tenfold count adds 1
GENUINE, IMPOSTOR = 0, 1
SOLID_LINES = 6  # beyond this many, colours repeat with dashes

Scale = Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Array
    """For a histogram, the edges of the bins."""
    y: Array
    pairs: Array
    """(n, 2): the positions of the two images that each point or bin opens; -1 if there are none."""
    number: int = 0
    """Picks the colour."""

    @property
    def is_histogram(self) -> bool:
        return len(self.x) > len(self.y)

    @property
    def colour(self) -> int:
        return self.number % SOLID_LINES

    @property
    def is_dashed(self) -> bool:
        return self.number >= SOLID_LINES


@dataclass(frozen=True)
class Axis:
    label: str
    limits: tuple[float, float]
    ticks: Sequence[tuple[float, str]] | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    threshold: float | None = None
    """Where the matcher's threshold lies along x."""

    def point_near(self, x: float, y: float) -> tuple[float, float, Array] | None:
        """The nearest point that stands for a pair, as it looks on a square plot, and that pair."""
        points = [((s.x[1:] + s.x[:-1]) / 2 if s.is_histogram else s.x, s.y, s.pairs) for s in self.series]
        xs, ys, pairs = (np.concatenate(each) for each in zip(*points, strict=True))
        gaps = np.hypot((xs - x) / np.ptp(self.x.limits), (ys - y) / np.ptp(self.y.limits))
        if not len(usable := np.flatnonzero((pairs[:, 0] >= 0) & np.isfinite(gaps))):
            return None
        nearest = usable[gaps[usable].argmin()]
        return float(xs[nearest]), float(ys[nearest]), pairs[nearest]


def _probit(rates: Array) -> Array:
    return np.array([NormalDist().inv_cdf(rate) for rate in rates])


@dataclass(frozen=True)
class _RateScale:
    """An axis for a rate. A rate of 0 is drawn at its lower end."""

    trials: int
    highest: float
    transform: Scale

    @property
    def decades(self) -> int:
        return max(math.ceil(math.log10(1.5 * self.trials)), 2)

    def __call__(self, rates: Array) -> Array:
        return self.transform(np.clip(rates, 10.0**-self.decades, 1 - 1e-9))

    def axis(self, label: str) -> Axis:
        powers = range(self.decades, 0, -1 if self.decades < 8 else -2)
        rates = np.array([*(10.0**-power for power in powers), self.highest])
        places = self(rates).tolist()
        texts = ["0", *(f"{100 * rate:g}" if rate > 5e-5 else f"1e{math.log10(100 * rate):.0f}" for rate in rates[1:])]
        margin = 0.04 * (places[-1] - places[0])
        return Axis(label, (places[0] - margin, places[-1] + margin), list(zip(places, texts, strict=True)))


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
    return Series(name, x.repeat(2)[1:], y.repeat(2)[:-1], _positions(pairs).repeat(2, 0)[:-1], number)


def _trade_offs(performances: Mapping[str, Performance], across: Scale, up: Scale) -> list[Series]:
    """A line of FRR against FAR for each."""
    return [
        _staircase(name, across(far), up(frr), steps, number)
        for number, (name, (steps, far, frr)) in enumerate((name, _steps(each)) for name, each in performances.items())
    ]


def det_chart(performances: Mapping[str, Performance], title: str = "DET") -> Chart:
    across, up = (_RateScale(_most(performances, kind), 0.5, _probit) for kind in (IMPOSTOR, GENUINE))
    return Chart(title, across.axis("FAR (%)"), up.axis("FRR (%)"), _trade_offs(performances, across, up))


def roc_chart(performances: Mapping[str, Performance]) -> Chart:
    across = _RateScale(_most(performances, IMPOSTOR), 1, np.log10)
    lowest = 1 - max(each.curve.frr_at(0) for each in performances.values())
    series = _trade_offs(performances, across, lambda frr: 100 * (1 - frr))
    return Chart("ROC", across.axis("FAR (%)"), _percent_axis("Genuine pairs accepted (%)", 100 * lowest), series)


def _percent_axis(label: str, lowest: float) -> Axis:
    span = max(100 - lowest, 1)
    return Axis(label, (max(100 - 1.1 * span, -2), 100 + 0.04 * span))


def _distance_axis(performance: Performance, label: str) -> Axis:
    decided = [pairs.decided().distance for pairs in (performance.genuine, performance.impostor)]
    ends = [float(end) for each in decided if len(each) for end in each[[0, -1]]] or [0.0, 1.0]
    ends += [] if performance.threshold is None else [performance.threshold]
    margin = 0.02 * (max(ends) - min(ends)) or 0.5
    return Axis(label, (min(ends) - margin, max(ends) + margin))


def threshold_chart(performance: Performance) -> Chart:
    steps, far, frr = _steps(performance)
    up, at = _RateScale(max(performance.counts), 1, np.log10), steps.distance
    genuine, impostor = performance.genuine, performance.impostor
    rejected = genuine.take(genuine.distance.searchsorted(at, "right").clip(0, len(genuine) - 1))
    accepted = impostor.take((impostor.distance.searchsorted(at, "right") - 1).clip(0))
    series = [
        _staircase(name, at, up(rates), pairs, kind)
        for name, rates, pairs, kind in (("FRR", frr, rejected, GENUINE), ("FAR", far, accepted, IMPOSTOR))
    ]
    across = _distance_axis(performance, "Threshold (distance)")
    return Chart("FAR and FRR", across, up.axis("Error rate (%)"), series, performance.threshold)


def histogram_chart(performance: Performance) -> Chart:
    """Counts on a log scale, which shows a single pair in a tail. A bin opens its worst pair."""
    across = _distance_axis(performance, "Distance")
    edges, series = np.linspace(*across.limits, BINS + 1), []
    for name, pairs, kind in (("Genuine", performance.genuine, GENUINE), ("Impostor", performance.impostor, IMPOSTOR)):
        bounds = pairs.distance.searchsorted(edges)
        counts = np.diff(np.r_[0, np.cumsum(pairs.weight)][bounds])
        worst = pairs.take((bounds[1:] - 1 if kind == GENUINE else bounds[:-1]).clip(0, len(pairs) - 1))
        heights = np.where(counts > 0, np.log10(np.maximum(counts, 1)) + ONE_PAIR, 0)
        series.append(Series(name, edges, heights, np.where(counts[:, None] > 0, _positions(worst), -1), kind))
    top = 1.08 * max(*(each.y.max() for each in series), 1)
    ticks = [(power + ONE_PAIR, f"{10**power:,}") for power in range(math.ceil(top))]
    return Chart("Distances", across, Axis("Pairs", (0, top), ticks), series, performance.threshold)


def cmc_chart(performances: Mapping[str, Performance]) -> Chart:
    """A point opens the first probe that is missed at its rank, with that probe's nearest mate."""
    ranks, series = np.arange(1, DEEPEST_RANK + 1), []
    for number, (name, each) in enumerate(performances.items()):
        assert each.ranking
        order = np.argsort(each.ranking.rank, kind="stable")
        found = each.ranking.rank[order].searchsorted(ranks, "right")
        missed = np.r_[_positions(each.ranking.mates.take(order)), [[-1, -1]]][found]
        series.append(Series(name, ranks, 100 * found / len(order), missed, number))
    across = Axis("Rank", (0.5, DEEPEST_RANK + 0.5), [(rank, str(rank)) for rank in (1, 5, 10, 15, 20)])
    up = _percent_axis("Probes identified (%)", min(each.y[0] for each in series))
    return Chart("CMC", across, up, series)


def rejection_chart(title: str, curves: Mapping[str, Rejection]) -> Chart:
    """A point opens the worst genuine pair that is left."""
    series = [
        Series(name, 100 * each.shares, 100 * each.eer, each.worst, number)
        for number, (name, each) in enumerate(curves.items())
    ]
    top = max(*(each.y.max() for each in series), 0.01)
    up = Axis("EER of the pairs left (%)", (-0.04 * top, 1.08 * top))
    return Chart(title, Axis("Pairs rejected, worst first (%)", (-1.5, 51.5)), up, series)
