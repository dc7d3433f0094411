"""What "Did it help?" found, as figures, one sentence and one plot."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.metrics.performance import EER, RESAMPLES, Performance
from irisstudio.core.metrics.rates import Interval
from irisstudio.core.models import Model, shipped
from irisstudio.core.texture.cleaning import remedy_of
from irisstudio.figures.chart import Axis, Chart, Rule, Series
from irisstudio.workflows.training.quality.held_out import FOLDS

Direction = Literal["better", "worse", "unclear"]

REJECTED = "frr_percent_at_threshold"
ACCEPTED = "far_percent_at_threshold"
TITLES = {
    "auc": "Clear against spoiled patches (AUC)",
    REJECTED: "Genuine pairs rejected (%)",
    ACCEPTED: "Impostor pairs accepted (%)",
    EER: "Equal error rate (%)",
    "d_prime": "Gap between genuine and impostor pairs (d′)",
}
ERRORS = (REJECTED, ACCEPTED, EER)
FEWEST_EYES = 5
MORE_PATCHES = f"label clear and spoiled patches on at least {FOLDS} eyes"
LEAST_GAP_CHANGE = 0.05  # of d'; less is too little to change how every image is encoded
REMEDY_WORDS = {"none": "", "mask": " with the spoiled places masked", "flatten": " with the spoiled places flattened"}


@dataclass(frozen=True)
class Difference:
    """One figure with each model. Error rates are percentages."""

    key: str
    before: float
    after: float
    interval: Interval | None
    """The paired 95% interval of `after` less `before`; None if nothing changed, or there are too few eyes."""

    @classmethod
    def from_samples(cls, key: str, before: float, after: float, changes: Sequence[float] | Array) -> Self:
        if not np.isfinite(changes).any():
            return cls(key, before, after, None)
        low, high = np.nanpercentile(changes, [2.5, 97.5]).tolist()
        return cls(key, before, after, (low, high))

    @property
    def verdict(self) -> Direction:
        """`unclear` unless the interval lies wholly on one side of no change."""
        if self.interval is None or self.interval[0] <= 0 <= self.interval[1]:
            return "unclear"
        return "better" if (self.interval[0] > 0) != (self.key in ERRORS) else "worse"

    def texts(self) -> tuple[str, str, str, str]:
        """Its title, its two values, and the interval of the change."""
        digits = 3 if self.key == "auc" else 2 if self.key in (ACCEPTED, "d_prime") else 1
        interval = "none" if self.before == self.after else "too few eyes"
        if self.interval and any(self.interval):
            interval = " to ".join(f"{end:+.{digits}f}" for end in self.interval)
        return TITLES[self.key], f"{self.before:.{digits}f}", f"{self.after:.{digits}f}", interval


def resampled_eyes(count: int) -> Iterator[Array]:
    """How often each eye is drawn, in each of many draws with replacement. Too few eyes give none."""
    rng = np.random.default_rng(0)
    for _ in range(RESAMPLES if count >= FEWEST_EYES else 0):
        yield np.bincount(rng.integers(count, size=count), minlength=count)


def changes_in_matching(before: Performance, after: Performance) -> dict[str, Difference]:
    changes = {}
    for key in ERRORS:
        interval = after.difference(before, key)[1]
        in_percent = (100 * interval[0], 100 * interval[1]) if interval else None
        changes[key] = Difference(key, 100 * before.rates[key].value, 100 * after.rates[key].value, in_percent)
    count = int(before.eyes.max()) + 1
    draws = np.array([np.ones(count), *resampled_eyes(count)])
    was = _d_primes(before, draws)
    now = _d_primes(after, draws)
    return changes | {"d_prime": Difference.from_samples("d_prime", float(was[0]), float(now[0]), (now - was)[1:])}


def _d_primes(performance: Performance, draws: Array) -> Array:
    """d' for each row of eye counts. A genuine pair with no result counts as a stranger's, or masking all would win."""
    impostor = performance.impostor.decided().distance.astype(float)
    if not len(impostor):
        return np.zeros(len(draws))
    genuine = np.nan_to_num(performance.genuine.distance, nan=impostor.mean()) - impostor.mean()
    weights = draws[:, performance.eyes[performance.genuine.first]]
    weights = weights / np.maximum(weights.sum(1, keepdims=True), 1)
    mean = weights @ genuine
    genuine_variance = weights @ genuine**2 - mean**2
    return np.asarray(-mean / np.sqrt((genuine_variance + impostor.var()) / 2 + 1e-12))


@dataclass(frozen=True)
class Matching:
    """One matcher's errors on the same pairs with each model."""

    matcher: str
    before: Performance
    after: Performance
    changes: Mapping[str, Difference]
    gaps: Mapping[str, float]
    """d' with each remedy, if several were tried."""

    @staticmethod
    def verdict_of(changes: Mapping[str, Difference]) -> Direction:
        """The errors decide. Where they are too few to, the gap between genuine and impostor pairs does."""
        errors = {changes[key].verdict for key in ERRORS} - {"unclear"}
        if errors:
            return "worse" if "worse" in errors else "better"
        gap = changes["d_prime"]
        rejected = changes[REJECTED]
        is_small = abs(gap.after - gap.before) < LEAST_GAP_CHANGE * abs(gap.before)
        is_contradicted = gap.verdict == "better" and rejected.after > rejected.before
        return "unclear" if is_small or is_contradicted else gap.verdict

    @property
    def verdict(self) -> Direction:
        return self.verdict_of(self.changes)

    def clause(self, remedy: str) -> str:
        """The figure that the verdict rests on, in words."""
        keys = (*ERRORS, "d_prime")
        deciding = [key for key in keys if self.changes[key].verdict == self.verdict]
        key = REJECTED if self.verdict == "unclear" else deciding[0]
        _, before, after, interval = self.changes[key].texts()
        said = {
            REJECTED: f"rejects {after}% of genuine pairs against {before}%",
            ACCEPTED: f"accepts {after}% of impostor pairs against {before}%",
            EER: f"has an equal error rate of {after}% against {before}%",
            "d_prime": f"keeps genuine and impostor pairs apart by d′ {after} against {before}",
        }[key]
        is_sure = self.changes[key].interval and before != after
        return f"{self.matcher}{remedy} {said}" + (f" (95% interval of the change: {interval})" if is_sure else "")


@dataclass(frozen=True, eq=False)
class Benefit:
    """How a quality model compares with another, on eyes that neither was trained on."""

    model: Model
    """The tested model, with the remedy that the test chose."""
    against: Model
    separation: Difference | None
    """None unless both clear and spoiled patches are labelled, on several eyes."""
    is_clear: Array
    qualities: tuple[Array, Array]
    """Each patch's Q with the other model, and with this one."""
    matching: Matching | None = None
    """None if too few eyes have a label and two images."""

    @property
    def tested_model(self) -> Model:
        """The model to keep: with its remedy, and with these findings in `info["test"]`."""
        return replace(self.model, info={**self.model.info, "test": self.to_dict()})

    @property
    def changes(self) -> list[Difference]:
        return [*filter(None, [self.separation]), *(self.matching.changes.values() if self.matching else ())]

    @property
    def sentence(self) -> str:
        """The answer to "Did it help?", with the figures behind it."""
        name = called(self.model)
        other = called(self.against)
        clauses = []
        if self.separation:
            clauses.append(
                f"{name} tells clear patches from spoiled ones at AUC {self.separation.after:.2f} "
                f"against {self.separation.before:.2f} for {other}"
            )
        if self.matching:
            clauses.append(self.matching.clause(REMEDY_WORDS[remedy_of(self.model)]))
        if not clauses:
            return f"There is nothing to test on yet: {MORE_PATCHES}, or give the images eye labels."
        untested = "" if self.matching else f"; matching needs {FEWEST_EYES} labelled eyes with two images each"
        untested += "" if self.separation else f"; to test Q itself, {MORE_PATCHES}"
        return f"{self._answer()}: on eyes that it was not trained on, {', and '.join(clauses)}{untested}."

    @property
    def remedies_tried(self) -> str:
        """A sentence, or nothing if the matcher takes no remedy."""
        if not (self.matching and self.matching.gaps):
            return ""
        return "d′ is {none:.2f} with no remedy, {mask:.2f} by masking and {flatten:.2f} by flattening.".format_map(
            self.matching.gaps
        )

    @property
    def has_helped(self) -> bool:
        """Whether matching got better or, if that shows no change, the patches are told apart better."""
        verdicts = [each.verdict for each in (self.matching, self.separation) if each and each.verdict != "unclear"]
        return verdicts[:1] == ["better"]

    def _answer(self) -> str:
        of_patches = self.separation.verdict if self.separation else "unclear"
        of_matching = self.matching.verdict if self.matching else "unclear"
        if of_matching != "unclear":
            return "Yes" if of_matching == "better" else "No, matching got worse"
        if of_patches == "better":
            return "Yes for Q, but not measurably for matching" if self.matching else "Yes for Q"
        return "No, Q got worse" if of_patches == "worse" else "Not measurably"

    def chart(self) -> Chart:
        """The matcher's errors at each threshold or, if it was not tested, how the patches part."""
        names = self.against.name, self.model.name
        if self.matching is None:
            curves = [_roc(name, k, self.qualities[k], self.is_clear) for k, name in enumerate(names)]
            across = Axis("Clear patches dropped (%)", (0, 100))
            up = Axis("Spoiled patches dropped (%)", (0, 101))
            return Chart("Dropping the patches of lowest Q", across, up, curves)
        performances = self.matching.before, self.matching.after
        decided = [pairs.decided().distance for each in performances for pairs in (each.genuine, each.impostor)]
        across = Axis.around("Threshold (false rejects fall, and false accepts rise)", decided)
        thresholds = np.linspace(*across.limits, 200)
        series = [_errors(names[k], k, each, thresholds) for k, each in enumerate(performances)]
        rules = [Rule("Threshold", threshold)] if (threshold := self.matching.after.threshold) else []
        return Chart(f"Errors of {self.matching.matcher}", across, Axis("Errors (%)", (0, 101)), series, rules)

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON values."""
        changes = {
            each.key: {"before": each.before, "after": each.after, "interval": each.interval} for each in self.changes
        }
        return {
            "sentence": self.sentence,
            "against": self.against.name,
            "matcher": self.matching.matcher if self.matching else None,
            "remedy": remedy_of(self.model),
            "remedies_tried": self.remedies_tried,
            "changes": changes,
        }


def called(model: Model) -> str:
    """A model, as a sentence names it."""
    return "the shipped model" if model is shipped(model.kind) else f"'{model.name}'"


def _errors(name: str, number: int, performance: Performance, thresholds: Array) -> Series:
    """The false rejects and then, after a gap, the false accepts."""
    rejected = 1 - performance.genuine.share_within(thresholds)
    accepted = performance.impostor.share_within(thresholds)
    return Series(name, np.r_[thresholds, np.nan, thresholds], 100 * np.r_[rejected, np.nan, accepted], number)


def _roc(name: str, number: int, qualities: Array, is_clear: Array) -> Series:
    """The percentages of clear and of spoiled patches that lie under each level of Q."""
    worst_first = is_clear[np.argsort(qualities, kind="stable")]
    return Series(name, _percent_so_far(worst_first), _percent_so_far(~worst_first), number)


def _percent_so_far(is_counted: Array) -> Array:
    return np.asarray(100 * np.r_[0, np.cumsum(is_counted)] / max(is_counted.sum(), 1))
