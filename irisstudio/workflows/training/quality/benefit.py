"""The test behind "Did it help?": two quality models, compared on eyes that neither was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.match.base import Matcher
from irisstudio.core.match.decision.shifts import Shift, shifts_in, with_shifts
from irisstudio.core.match.decision.thresholds import entry_name
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.metrics.performance import Performance, Statistics
from irisstudio.core.models import Model, Models, shipped
from irisstudio.core.texture.classifier import has_classifier
from irisstudio.core.texture.cleaning import REMEDIES, Remedy, remedy_of, with_remedy
from irisstudio.workflows.configure import MatcherChoice, matcher_of
from irisstudio.workflows.datasets.dataset import Dataset, eye_key
from irisstudio.workflows.evaluation.sampling import compare_pairs, sample_images, sample_pairs
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.patches import Cutout
from irisstudio.workflows.training.quality.arms import ModelOfImage, encode_arms
from irisstudio.workflows.training.quality.benefit_result import (
    FEWEST_EYES,
    Benefit,
    Difference,
    Matching,
    changes_in_matching,
    resampled_eyes,
)
from irisstudio.workflows.training.quality.fitting import KIND
from irisstudio.workflows.training.quality.held_out import area_under_roc, is_clear, spans_folds
from irisstudio.workflows.training.quality.unseen import CrossValidated

MOST_IMAGES = 300
IMAGES_AN_EYE = 4
MOST_GENUINE = 3000
IMPOSTORS_AT_COST_1, FEWEST_IMPOSTORS = 20_000, 300


def did_it_help(
    dataset: Dataset,
    model: Model,
    cutouts: Sequence[Cutout],
    against: Model | None = None,
    matcher: MatcherChoice = None,
    job: Job | None = None,
) -> Benefit:
    """Compare `model` with another, by default the shipped one, on the labelled patches and by a matcher's errors.

    For a matcher that reads the cleaned strip each remedy is tried, and the result's `model` has the best of those
    that show a gain, or none.
    """
    job = job or Job()
    against = against or shipped(KIND)
    before, after = (CrossValidated(each, dataset, cutouts, job) for each in (against, model))
    left_out = before.untestable | after.untestable
    unseen = dataset.subset(image for image in dataset.images if eye_key(image) not in left_out)
    if not unseen.images:
        raise IrisError("A model was trained on the masks or on other patches of all these eyes; test it on others.")
    cutouts = [each for each in cutouts if eye_key(each.image) not in left_out]
    qualities = before.patch_quality(cutouts), after.patch_quality(cutouts)
    result = Benefit(model, against, _separation(cutouts, *qualities), is_clear(cutouts), qualities)
    images = sample_images([image for image in unseen.images if image.eye], MOST_IMAGES, IMAGES_AN_EYE)
    images_by_eye = np.unique([image.eye for image in images], return_counts=True)[1]
    if (images_by_eye > 1).sum() < FEWEST_EYES:
        return result
    test = _MatchingTest(unseen.subset(images), matcher_of(matcher, _with_quality(dataset.models, None)), job)
    matching, best = test.run(before, after)
    return replace(result, matching=matching, model=best)


def _with_quality(models: Models, model: Model | None) -> Models:
    """The models with this quality model. The shipped one is left unchosen, as the shipped thresholds are its own."""
    others = Models(tuple(each for each in models.chosen if each.kind != KIND))
    return others if model is None or model is shipped(KIND) else others.using([model])


def _separation(cutouts: Sequence[Cutout], before: Array, after: Array) -> Difference | None:
    clear = is_clear(cutouts)
    if clear.all() or not clear.any() or not spans_folds(cutouts):
        return None

    def auc(qualities: Array, counts: Array) -> float:
        drawn = np.repeat(np.arange(len(counts)), counts)
        found = area_under_roc(qualities[drawn[clear[drawn]]], qualities[drawn[~clear[drawn]]])
        return np.nan if found is None else found

    eyes = np.unique([eye_key(each.image) for each in cutouts], return_inverse=True)[1]
    changes = [auc(after, counts[eyes]) - auc(before, counts[eyes]) for counts in resampled_eyes(eyes.max() + 1)]
    once = np.ones(len(cutouts), int)
    return Difference.from_samples("auc", auc(before, once), auc(after, once), changes)


@dataclass(frozen=True)
class _MatchingTest:
    dataset: Dataset
    matcher: Matcher
    """With the shipped quality model."""
    job: Job

    def run(self, before: CrossValidated, after: CrossValidated) -> tuple[Matching | None, Model]:
        """The matcher's errors with each model, and the second model with the remedy that was found best."""
        is_cleaning = has_classifier(after.model) and self._reads_cleaned_strip()
        remedies = REMEDIES if is_cleaning else (remedy_of(after.model),)
        arms = [before.model_of, *(self._arm(after, remedy) for remedy in remedies)]
        encodings = encode_arms(self.dataset, self.matcher, arms, self.job)
        impostors = max(IMPOSTORS_AT_COST_1 // self.matcher.cost, FEWEST_IMPOSTORS)
        first, second = sample_pairs(encodings[0], genuine=MOST_GENUINE, impostor=impostors)
        eyes = np.unique([image.eye for image in encodings[0].images], return_inverse=True)[1]
        is_genuine = eyes[first] == eyes[second]
        if is_genuine.all() or not is_genuine.any():
            return None, after.model
        baseline, *distances = (compare_pairs(self.matcher, each, first, second, self.job) for each in encodings)

        def performance(distance: Array, model: Model) -> Performance:
            pairs = Pairs.of(first, second, distance)
            threshold = self.matcher.with_models(_with_quality(self.matcher.models, model)).threshold
            genuine = pairs.take(is_genuine).ordered()
            impostor = pairs.take(~is_genuine).ordered()
            return Performance(genuine, impostor, eyes, threshold=threshold, statistics=Statistics(fars=(), frrs=()))

        models = [after.model]
        if is_cleaning:
            impostor = [distance[~is_genuine] for distance in distances]
            models = [self._remedied(after.model, *each, impostor[0]) for each in zip(remedies, impostor, strict=True)]
        tried = [performance(*each) for each in zip(distances, models, strict=True)]
        gains = [changes_in_matching(tried[0], each) for each in tried] if is_cleaning else []
        gaps = [changes["d_prime"].after for changes in gains]
        helpful = [k for k, changes in enumerate(gains) if Matching.verdict_of(changes) == "better"]
        best = max(helpful, key=gaps.__getitem__, default=0)
        was = performance(baseline, before.model)
        changes = changes_in_matching(was, tried[best])
        by_remedy: dict[str, float] = dict(zip(remedies, gaps, strict=False))
        return Matching(self.matcher.name, was, tried[best], changes, by_remedy), models[best]

    def _reads_cleaned_strip(self) -> bool:
        masking = self.matcher.models.using([with_remedy(shipped(KIND), "mask")])
        return not self.matcher.uses(KIND) and self.matcher.with_models(masking).uses(KIND)

    def _arm(self, models: CrossValidated, remedy: Remedy) -> ModelOfImage:
        remedied = cache(lambda model: with_remedy(model, remedy))
        return lambda image: remedied(models.model_of(image))

    def _remedied(self, model: Model, remedy: Remedy, impostor: Array, without_remedy: Array) -> Model:
        """The model with a remedy, and with the threshold shift that goes with it.

        The threshold is never loosened: strangers who wear the same lens were too close before.
        """
        shifts = shifts_in(model)
        shifts.pop(entry_name(self.matcher), None)
        if remedy != "none":
            shift = Shift.between(without_remedy, impostor) or Shift(0, 1)
            shifts[entry_name(self.matcher)] = shift.never_looser()
        return with_shifts(with_remedy(model, remedy), shifts)
