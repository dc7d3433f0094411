"""Refitting the thresholds that depend on a newly trained model, so that false accepts stay as rare as they were."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Matcher, Templates
from irisstudio.core.match.decision.shifts import Shift, shifts_in, with_shifts
from irisstudio.core.match.decision.thresholds import entries_of, entry_name
from irisstudio.core.models import Model, Models, shipped
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.workflows.datasets.dataset import Dataset, eye_key
from irisstudio.workflows.evaluation.encoding import Encoded
from irisstudio.workflows.evaluation.sampling import choose, compare_pairs
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.patches import spread_over_eyes

IMAGES = 40
PAIRS_AT_COST_1 = 20_000
FEWEST_PAIRS = 300

ModelOfImage = Callable[[ImageRef], Model]


@dataclass(frozen=True)
class Arm:
    """A matcher, and the model with which it encodes each image."""

    matcher: Matcher
    model_of: ModelOfImage


def with_kept_thresholds(model: Model, models: Models) -> Model:
    """The model with the threshold shifts of the one in use, whose mixture it kept.

    The thesis's matchers read only the mixture, so their shifts still hold.
    """
    in_use = models[model.kind]
    entries = shifts_in(shipped(model.kind))  # it names those matchers, which saves importing them
    known = dict.fromkeys(entries, Shift(0, 1)) if in_use is shipped(model.kind) else shifts_in(in_use)
    return with_shifts(model, {entry: known[entry] for entry in entries if entry in known})


def with_thresholds(model: Model, dataset: Dataset, job: Job | None = None) -> Model:
    """The model, carrying how it shifts the impostor distances of each calibrated matcher that reads it.

    A shift that it carries already is kept. A dataset with too few eyes gives none, and the threshold is then carried
    over by synthetic eyes.
    """
    job = job or Job()
    shifts = shifts_in(model)
    matchers = [each for each in _readers(model, dataset.models) if entry_name(each) not in shifts]
    if not matchers:
        return model
    arms = [Arm(matcher, always(each)) for matcher in matchers for each in (shipped(model.kind), model)]
    encodings = encode_arms(dataset.subset(spread_over_eyes(dataset.images, IMAGES, 0)), arms, job)
    for matcher, before, after in zip(matchers, encodings[::2], encodings[1::2], strict=True):
        pairs = impostor_pairs(before.images, matcher)
        distances = (compare_pairs(matcher, encoded, *pairs, job) for encoded in (before, after))
        if shift := Shift.between(*distances):
            shifts[entry_name(matcher)] = shift
    return with_shifts(model, shifts)


def _readers(model: Model, models: Models) -> list[Matcher]:
    """The calibrated matchers that read the model. A slow one counts at its default settings alone, to save time."""
    matchers = [matcher.with_models(models.using([model])) for matcher in entries_of(models["thresholds"])]
    return [each for each in matchers if each.uses(model.kind) and (each.cost == 1 or not each.changed_settings)]


def always(model: Model) -> ModelOfImage:
    return lambda image: model


def encode_arms(dataset: Dataset, arms: Sequence[Arm], job: Job) -> list[Encoded]:
    """Each arm's templates, of the images that every arm can encode."""
    dataset = dataset.confirmed()

    def one(image: ImageRef) -> list[Templates]:
        eye = dataset.eye(image)
        if not isinstance(eye, Eye):
            return []
        models = [arm.model_of(image) for arm in arms]
        eyes = {model: eye.with_models(eye.models.using([model])) for model in models}  # each Q is computed once
        return [
            arm.matcher.with_models(eyes[model].models).encode(eyes[model])
            for arm, model in zip(arms, models, strict=True)
        ]

    found = zip(dataset.images, job.map("Encoding with each model", one, dataset.images, picklable=True), strict=True)
    good = [(image, templates) for image, templates in found if templates]
    if arms and not good:
        raise IrisError("No iris was found in the images that were tried.")
    images = [image for image, _ in good]
    by_arm = zip(*(templates for _, templates in good), strict=True)
    return [Encoded(images, Templates.join(templates), np.arange(len(images)), {}) for templates in by_arm]


def impostor_pairs(images: Sequence[ImageRef], matcher: Matcher) -> tuple[Array, Array]:
    """A sample of the pairs of different eyes, smaller for a slow matcher. An image with no label is its own eye."""
    eyes = np.array([eye_key(image) for image in images])
    first, second = np.triu_indices(len(images), 1)
    chosen = choose(eyes[first] != eyes[second], max(PAIRS_AT_COST_1 // matcher.cost, FEWEST_PAIRS))
    return first[chosen], second[chosen]
