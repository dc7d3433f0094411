"""Setting matchers' thresholds from the impostor distances of a labelled dataset."""

from collections.abc import Sequence

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.match.base import Matcher, Templates
from irisstudio.core.match.thresholds import KIND, entry_name, fit_scale, scales_in, thresholds_model
from irisstudio.core.models import Model
from irisstudio.core.segmentation import Failure
from irisstudio.workflows.configure import MatcherChoice, matcher_of, models_of
from irisstudio.workflows.dataset import Dataset, open_dataset
from irisstudio.workflows.runtime.jobs import Job

MOST_IMAGES = 2000
MOST_PAIRS = 1_000_000


def calibrate(
    dataset: Dataset | Sequence[Dataset],
    matchers: Sequence[MatcherChoice] = (None,),
    far: float = 1e-4,
    name: str = KIND,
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
    current = datasets[0].models[KIND]
    scales, fitted = scales_in(current), dict(current.info.get("fitted", {}))
    for matcher, samples in zip(chosen, zip(*by_dataset, strict=True), strict=True):
        scales[entry_name(matcher)] = min((fit_scale(each, far) for each in samples), key=lambda scale: scale.threshold)
        fitted[entry_name(matcher)] = {"far": far, "pairs": sum(int(np.isfinite(each).sum()) for each in samples)}
    return thresholds_model(name, scales, {"fitted": fitted})


def impostor_distances(dataset: Dataset, matchers: Sequence[Matcher], job: Job) -> list[Array]:
    """Each matcher's distances between different eyes: all pairs, or a seeded sample where they are too many.

    A matcher whose attribute `cost` says that it is so many times slower than a code gets so many times fewer pairs.
    """
    labelled = [image for image in dataset.images if image.eye]
    if len({image.eye for image in labelled}) < 2:
        raise IrisError("Calibration needs images of different eyes: give a CSV list with the columns image and eye.")
    shuffled = dataset.subset(labelled[k] for k in np.random.default_rng(0).permutation(len(labelled))[:MOST_IMAGES])
    encoded = shuffled.map_eyes("Encoding", lambda eye: [matcher.encode(eye) for matcher in matchers], job)
    good = [(image.eye, found) for image, found in encoded if not isinstance(found, Failure)]
    if len(good) < 2:
        raise IrisError("Calibration needs at least two images in which an iris is found.")
    eyes = np.array([eye for eye, _ in good])
    return [
        _against_earlier(matcher, Templates.join([found[k] for _, found in good]), eyes, job)
        for k, matcher in enumerate(matchers)
    ]


def _against_earlier(matcher: Matcher, gallery: Templates, eyes: Array, job: Job) -> Array:
    partners = max(1, MOST_PAIRS // (matcher.cost * len(gallery)))

    def row(k: int) -> Array:
        earlier = slice(max(k - partners, 0), k)
        distances = matcher.compare(gallery.take(slice(k, k + 1)), gallery.take(earlier))[0]
        return np.asarray(distances[eyes[earlier] != eyes[k]])

    return np.concatenate(list(job.map(f"Comparing by {matcher.name}", row, range(1, len(gallery)))))
