"""One system's scores on a set of pairs, and the figures that follow from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.discard import AREA_LIMIT, DiscardCurve, best_possible, discard_by_quality
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.metrics.performance import EER, Performance
from irisstudio.core.metrics.quality_profile import PAIR_MEASURES, pair_measures
from irisstudio.core.metrics.rates import Interval, runs_backwards
from irisstudio.core.metrics.rejection import Rejection, reject_by_quality
from irisstudio.core.metrics.scale import Scale
from irisstudio.core.metrics.tally import UNLABELLED
from irisstudio.core.support.lazy import lazy
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.workflows.evaluation.encoding import Encoded
from irisstudio.workflows.evaluation.measures import measure_titles
from irisstudio.workflows.evaluation.plan import Trials
from irisstudio.workflows.evaluation.systems import System, why_no_rates
from irisstudio.workflows.privacy import without_folders

LARGEST_MATRIX = 5000  # images; 100 MB
WORST = 100
BACKWARDS = (
    "Pairs of one eye lie further apart than pairs of different eyes. The matcher may return a similarity, "
    "where a distance is needed: lower must be more alike."
)


@dataclass(frozen=True, eq=False, repr=False)
class ScoredSystem:
    system: System
    trials: Trials
    failures: dict[str, str]
    """Why an image has no results, by its name."""
    performance: Performance | None
    """None unless there are both genuine and impostor pairs."""
    compared: int
    """How many pairs were computed in this run, rather than read from the cache or a file."""
    kept: Array | None = None
    """What `distance` gives; None if there are too many images."""
    profiles: Encoded | None = None
    """The images' quality, if that was asked for."""

    @property
    def name(self) -> str:
        return self.system.name

    def named(self, name: str) -> Self:
        """The same results under another name, for legends and tables."""
        return self if name == self.name else replace(self, system=replace(self.system, title=str(name)))

    @property
    def images(self) -> list[ImageRef]:
        return self.trials.images

    @property
    def unlabelled(self) -> int:
        return int(np.count_nonzero(self.trials.eyes == UNLABELLED))

    @property
    def labelling(self) -> str:
        """How the eye labels were read, as a sentence."""
        return self.system.dataset.listing.labelling

    @property
    def scale(self) -> Scale:
        return self.system.scale

    @lazy
    def provenance(self) -> dict[str, Any]:
        return self.system.provenance() | {"pairs": self.trials.plan.describe()}

    @lazy
    def notes(self) -> list[str]:
        """What a reader of these rates must know, as sentences."""
        notes = list(self.system.notes)
        if self.performance:
            genuine = self.performance.thin_genuine.decided()
            impostor = self.performance.thin_impostor.decided()
            if self.performance.curve.equal_error()[0] > 0.5 and runs_backwards(genuine, impostor):
                notes.append(BACKWARDS)
        return [self.without_folders(note) for note in notes]

    def without_folders(self, text: str) -> str:
        return without_folders(text, (image.name for image in self.images))

    @property
    def why_no_rates(self) -> str:
        return why_no_rates(self.system, self.trials)

    def reason_for(self, name: str, *, paths: bool) -> str:
        """Why an image failed; with `paths` off, in words that name no folder."""
        return self.failures[name] if paths else without_folders(self.failures[name], [name])

    @property
    def distance(self) -> Array:
        """N x N float32, symmetric, NaN where there is no result; for a pair list, one value a pair, in its order.

        Similarities that were read from a file stand here with their sign turned.
        """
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

    # Error against quality

    def _qualities(self, pairs: Pairs) -> Iterator[tuple[str, Array]]:
        """Each measure's title and its value for the pairs; NaN where an image failed."""
        if self.profiles is None:
            return
        first, second = self.profiles.template_numbers[[pairs.first, pairs.second]]
        known = (first >= 0) & (second >= 0)
        if not known.any():
            return
        for title, values in pair_measures(self.profiles.templates, first[known], second[known]):
            quality = np.full(len(pairs), np.nan)
            quality[known] = values
            yield title, quality

    @property
    def _discard_threshold(self) -> float:
        assert self.performance
        curve = self.performance.curve
        return float(curve.thresholds[curve.point_at_far(self.performance.statistics.discard_far)])

    @lazy
    def discard(self) -> dict[str, DiscardCurve]:
        """FNMR against discard, by the measure's id; empty unless `quality` was asked for. Failed images go first."""
        if self.performance is None:
            return {}
        genuine = self.performance.thin_genuine
        threshold = self._discard_threshold
        ids = {title: name for name, title in measure_titles().items()}
        return {
            ids[title]: discard_by_quality(genuine, values, threshold) for title, values in self._qualities(genuine)
        }

    @lazy
    def best_discard(self) -> DiscardCurve:
        assert self.performance
        return best_possible(self.performance.thin_genuine, self._discard_threshold)

    @lazy
    def rejection(self) -> dict[str, Rejection]:
        """The thesis's curves of EER, by the title of its measure of a pair; empty unless `quality` was asked for."""
        if self.performance is None:
            return {}
        genuine = self.performance.thin_genuine
        impostor = self.performance.thin_impostor
        qualities = islice(self._qualities(Pairs.join([genuine, impostor])), len(PAIR_MEASURES))
        return {title: reject_by_quality(genuine, impostor, values) for title, values in qualities}

    # Single pairs

    def worst_genuine(self, count: int = WORST) -> list[tuple[str, str, float]]:
        """Two names and a score for each of the least alike genuine pairs, worst first.

        Pairs with no result lead, with NaN; those of failed images are left to `failures`.
        """
        return self.names_and_scores(self._furthest_genuine().take(slice(count)))

    def worst_impostor(self, count: int = WORST) -> list[tuple[str, str, float]]:
        """Two names and a score for each of the most alike impostor pairs, worst first."""
        return self.names_and_scores(self.performance.impostor.take(slice(count)).decided()) if self.performance else []

    def rejected_genuine(self) -> Pairs:
        """The genuine pairs that the matcher's threshold rejects, or for loaded scores the EER's, worst first."""
        pairs = self._furthest_genuine()
        threshold = self.performance.operating_threshold if self.performance else None
        return pairs if threshold is None else pairs.take(~(pairs.distance <= threshold))

    def _furthest_genuine(self) -> Pairs:
        if self.performance is None:
            return Pairs.join([])
        pairs = self.performance.genuine
        has_failed = np.array([image.name in self.failures for image in self.images])
        return pairs.take(np.flatnonzero(~(has_failed[pairs.first] | has_failed[pairs.second]))[::-1])

    def names_and_scores(self, pairs: Pairs) -> list[tuple[str, str, float]]:
        rows = zip(pairs.first, pairs.second, self.scale.scores(pairs.distance).tolist(), strict=True)
        return [(self.images[a].name, self.images[b].name, score) for a, b, score in rows]

    # As JSON

    def summary(self, baseline: "ScoredSystem | None" = None) -> dict[str, Any]:
        """The counts and rates as JSON values, with the difference from a baseline on the same pairs if one is given.

        Rates are in percent, and count every pair with no result as rejected. An interval that cannot be estimated
        is None. Thresholds are on the system's own `scale`.
        """
        summary: dict[str, Any] = {
            "system": self.name,
            "matcher": self.system.method.name,
            "images": len(self.images),
            "failed": len(self.failures),
            "failed_percent": 100 * len(self.failures) / len(self.images),
            "unlabelled": self.unlabelled,
            "labels": self.labelling,
            "scale": self.scale.name,
        }
        if self.performance:
            summary |= _figures(self.performance)
        if self.splits:
            summary["splits"] = {name: part and _figures(part) for name, part in self.splits.items()}
        if self.performance and self.discard:
            summary["discard"] = {
                "fmr_percent": 100 * self.performance.statistics.discard_far,
                "up_to_percent": 100 * AREA_LIMIT,
                "partial_area_percent": {name: 100 * curve.partial_area for name, curve in self.discard.items()},
            }
        if baseline and (changes := self.differences(baseline)):
            summary["difference"] = {"from": baseline.name} | {
                key: {"points": 100 * change, "interval": _percents(interval)}
                for key, (change, interval) in changes.items()
            }
        return summary | {"notes": self.notes, "provenance": self.provenance}

    def has_pairs_of(self, other: "ScoredSystem") -> bool:
        """Whether both were scored on the same pairs of the same images."""
        return other.images == self.images and other.trials.plan == self.trials.plan

    def differences(self, baseline: "ScoredSystem") -> dict[str, tuple[float, Interval | None]]:
        """Each rate less the baseline's, as a fraction, with its paired 95% interval."""
        if not self.has_pairs_of(baseline):
            raise IrisError("A paired difference needs two evaluations of the same pairs of images.")
        if not (self.performance and baseline.performance):
            return {}
        shared = [key for key in self.performance.rates if key in baseline.performance.rates]
        return {key: self.performance.difference(baseline.performance, key) for key in shared}


def joint_provenance(results: Sequence[ScoredSystem]) -> dict[str, Any]:
    """The provenance of a figure or report that shows these systems."""
    return {"systems": [{"system": result.name, **result.provenance} for result in results]}


def _percents(interval: Interval | None) -> list[float] | None:
    return [100 * float(end) for end in interval] if interval else None


def _figures(performance: Performance) -> dict[str, Any]:
    """The rates, their thresholds and their intervals, as JSON values."""
    rates = performance.rates
    genuine, impostor = performance.counts
    thresholds = {key: performance.scale.score(rate.threshold) for key, rate in rates.items()}
    return {
        "genuine_pairs": genuine,
        "impostor_pairs": impostor,
        "no_result_percent": 100 * performance.no_result / (genuine + impostor),
        **{key: 100 * float(rate.value) for key, rate in rates.items()},
        "eer_threshold": thresholds[EER],
        "d_prime": performance.d_prime,
        "search_size": performance.statistics.search,
        "unsupported": [key for key, rate in rates.items() if not rate.supported],
        "thresholds": {key: threshold for key, threshold in thresholds.items() if threshold is not None},
        "interval_method": performance.statistics.intervals,
        "intervals": {key: _percents(rate.interval) for key, rate in rates.items()},
        "without_failures": {
            key: 100 * float(rate.without_failures) for key, rate in rates.items() if rate.without_failures is not None
        },
    }
