"""What an evaluation gives."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.lazy import lazy
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.metrics.performance import Interval, Performance
from irisstudio.core.metrics.rejection import Rejection, reject_by_quality
from irisstudio.core.metrics.tally import UNLABELLED
from irisstudio.core.quality.profile import pair_measures
from irisstudio.formats.listing import ImageRef
from irisstudio.workflows.evaluation.encoding import Encoded
from irisstudio.workflows.evaluation.plan import Trials
from irisstudio.workflows.evaluation.systems import System

LARGEST_MATRIX = 5000  # images; 100 MB
WORST = 100


@dataclass(frozen=True, eq=False)
class Evaluation:
    system: System
    trials: Trials
    failures: dict[str, str]
    """Why an image has no results, by its name."""
    performance: Performance | None
    """None unless there are both genuine and impostor pairs."""
    compared: int
    """How many pairs were computed in this run, rather than read from the cache or a file."""
    kept: Array | None = None
    profiles: Encoded | None = None

    @property
    def name(self) -> str:
        return self.system.name

    @property
    def images(self) -> list[ImageRef]:
        return self.trials.images

    @property
    def distance(self) -> Array:
        """N x N float32, symmetric, NaN where there is no result; for a pair list, one value a pair, in its order."""
        if self.kept is None:
            raise IrisError(f"The distances of over {LARGEST_MATRIX:,} images are not kept; pass scores=FILE for them.")
        return self.kept

    @lazy
    def splits(self) -> dict[str, Performance | None]:
        """The performance in each part of the plan's split that has pairs; None if they are of one kind only."""
        if (whole := self.performance) is None:
            return {}
        parts = zip(self.trials.groups(whole.genuine), self.trials.groups(whole.impostor), strict=True)
        return {name: whole.among(own, other) for (name, own), (_, other) in parts if own.any() or other.any()}

    @lazy
    def rejection(self) -> dict[str, Rejection]:
        """By the measure's title; empty unless `quality` was asked for. Failed images are rejected first."""
        if self.performance is None or self.profiles is None:
            return {}
        genuine, impostor = self.performance.genuine, self.performance.thin_impostor
        pairs, row = Pairs.join([genuine, impostor]), np.full(len(self.images), -1)
        row[self.profiles.positions] = np.arange(len(self.profiles.positions))
        known = (row[pairs.first] >= 0) & (row[pairs.second] >= 0)
        if not known.any():
            return {}
        curves = {}
        for title, values in pair_measures(self.profiles.templates, row[pairs.first[known]], row[pairs.second[known]]):
            quality = np.full(len(pairs), np.nan)
            quality[known] = values
            curves[title] = reject_by_quality(genuine, impostor, quality)
        return curves

    def worst_genuine(self, count: int = WORST) -> list[tuple[str, str, float]]:
        """Names and distance, furthest first. Undecided pairs lead; those of failed images are left to `failures`."""
        if self.performance is None:
            return []
        pairs, failed = self.performance.genuine, np.array([image.name in self.failures for image in self.images])
        return self._named(pairs.take(np.flatnonzero(~(failed[pairs.first] | failed[pairs.second]))[::-1][:count]))

    def worst_impostor(self, count: int = WORST) -> list[tuple[str, str, float]]:
        """Names and distance, nearest first."""
        return self._named(self.performance.impostor.take(slice(count)).decided()) if self.performance else []

    def _named(self, pairs: Pairs) -> list[tuple[str, str, float]]:
        rows = zip(pairs.first, pairs.second, pairs.distance.tolist(), strict=True)
        return [(self.images[a].name, self.images[b].name, distance) for a, b, distance in rows]

    def summary(self, baseline: "Evaluation | None" = None) -> dict[str, Any]:
        """The counts and rates as JSON values, with the difference from a baseline on the same pairs if one is given.

        Rates are in percent, and count every pair with no result as rejected.
        """
        summary: dict[str, Any] = {"system": self.name, "matcher": self.system.method.name, "images": len(self.images)}
        summary |= {"failed": len(self.failures), "failed_percent": 100 * len(self.failures) / len(self.images)}
        summary["unlabelled"] = int(np.count_nonzero(self.trials.eyes == UNLABELLED))
        if self.performance:
            summary |= _figures(self.performance)
        if self.splits:
            summary["splits"] = {name: part and _figures(part) for name, part in self.splits.items()}
        if baseline and (changes := self.differences(baseline)):
            summary["difference"] = {"from": baseline.name} | {
                key: {"points": 100 * change, "interval": _percents(interval)}
                for key, (change, interval) in changes.items()
            }
        return summary

    def differences(self, baseline: "Evaluation") -> dict[str, tuple[float, Interval | None]]:
        """Each rate less the baseline's, as a fraction, with its paired 95% interval."""
        if baseline.images != self.images or baseline.trials.plan != self.trials.plan:
            raise IrisError("A paired difference needs two evaluations of the same pairs of images.")
        if not (self.performance and baseline.performance):
            return {}
        shared = [key for key in self.performance.rates if key in baseline.performance.rates]
        return {key: self.performance.difference(baseline.performance, key) for key in shared}


def _percents(interval: Interval | None) -> list[float] | None:
    return [100 * float(end) for end in interval] if interval else None


def _figures(performance: Performance) -> dict[str, Any]:
    rates, (genuine, impostor) = performance.rates, performance.counts
    return {
        "genuine_pairs": genuine,
        "impostor_pairs": impostor,
        "no_result_percent": 100 * performance.no_result / (genuine + impostor),
        **{key: 100 * float(rate.value) for key, rate in rates.items()},
        "eer_threshold": rates["eer_percent"].threshold,
        "d_prime": performance.d_prime,
        "search_size": performance.statistics.search,
        "unsupported": [key for key, rate in rates.items() if not rate.supported],
        "thresholds": {key: rate.threshold for key, rate in rates.items() if rate.threshold is not None},
        "interval_method": performance.statistics.intervals,
        "intervals": {key: _percents(rate.interval) for key, rate in rates.items()},
        "without_failures": {
            key: 100 * float(rate.without_failures) for key, rate in rates.items() if rate.without_failures is not None
        },
    }
