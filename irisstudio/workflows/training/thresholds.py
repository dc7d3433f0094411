"""Setting matchers' thresholds from the impostor distances of a labelled dataset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.match.base import Matcher
from irisstudio.core.match.decision.calibration import calibrations_in, fit_calibration, thresholds_model
from irisstudio.core.match.decision.rarity import Strangers
from irisstudio.core.match.decision.thresholds import Calibrated, entry_for, entry_name
from irisstudio.core.models import THRESHOLDS, Model
from irisstudio.workflows.configure import MatcherChoice, matcher_of, models_of
from irisstudio.workflows.datasets.dataset import Dataset, open_dataset
from irisstudio.workflows.evaluation.encoding import encode_each
from irisstudio.workflows.evaluation.sampling import MOST_IMAGES, sample_images, sample_scores
from irisstudio.workflows.runtime.jobs import Job

MOST_PAIRS = 1_000_000


def calibrate_thresholds(
    dataset: Dataset | Sequence[Dataset],
    matchers: Sequence[MatcherChoice] = (None,),
    far: float = 1e-4,
    name: str = THRESHOLDS,
    job: Job | None = None,
) -> Model:
    """The thresholds in use, with those of `matchers` set to accept the share `far` of impostor pairs.

    Of several datasets, such as one for each sensor, the strictest counts.
    """
    if not 1e-12 <= far <= 0.1:
        raise IrisError(f"The false accept rate must be a fraction from 1e-12 to 0.1, not {far:g}.")
    given = [model for matcher in matchers for model in models_of(matcher)]
    datasets = [open_dataset(each, models=given) for each in ([dataset] if isinstance(dataset, Dataset) else dataset)]
    chosen = [matcher_of(matcher, datasets[0].models) for matcher in matchers]
    by_dataset = [impostor_distances(each, chosen, job or Job()) for each in datasets]
    entries = calibrations_in(datasets[0].models[THRESHOLDS])
    for matcher, samples in zip(chosen, zip(*by_dataset, strict=True), strict=True):
        strictest = min((fit_calibration(each, far) for each in samples), key=lambda each: each.threshold)
        measured = replace(strictest, strangers=Strangers.of(np.concatenate(samples)))
        entries[entry_name(matcher)] = entry_for(matcher, measured) if isinstance(matcher, Calibrated) else measured
    return thresholds_model(name, entries)


def impostor_distances(dataset: Dataset, matchers: Sequence[Matcher], job: Job) -> list[Array]:
    """Each matcher's distances between different eyes: all pairs, or a seeded sample where they are too many.

    A matcher that is `cost` times slower than a code gets so many times fewer pairs.
    """
    labelled = [image for image in dataset.images if image.eye]
    if len({image.eye for image in labelled}) < 2:
        raise IrisError("Calibration needs images of different eyes: give a CSV list with the columns image and eye.")
    encodings = encode_each(dataset.confirmed().subset(sample_images(labelled, MOST_IMAGES, per_eye=1)), matchers, job)
    if any(len(encoded.positions) < 2 for encoded in encodings):
        raise IrisError("Calibration needs at least two images in which an iris is found.")
    return [
        sample_scores(matcher, encoded, genuine=0, impostor=MOST_PAIRS // matcher.cost, job=job).impostor
        for matcher, encoded in zip(matchers, encodings, strict=True)
    ]
