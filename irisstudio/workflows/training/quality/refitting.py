"""Refitting the thresholds that depend on a newly trained model, so that false accepts stay as rare as they were."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock
from typing import TYPE_CHECKING, Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.match.base import Matcher, Templates
from irisstudio.core.match.decision.shifts import Shift, shifts_in, with_shifts
from irisstudio.core.match.decision.thresholds import entries_of, entry_name
from irisstudio.core.models import THRESHOLDS, Model, Models, shipped
from irisstudio.workflows.datasets.dataset import Dataset, eye_key
from irisstudio.workflows.evaluation.sampling import choose
from irisstudio.workflows.runtime.cache import Cache, cache_key
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.patches import spread_over_eyes
from irisstudio.workflows.training.quality.fitting import KIND

if TYPE_CHECKING:  # it loads numba, which a window that only labels can do without
    from irisstudio.core.match.thesis.pair_sample import PairSample

IMAGES = 40
CORRELATED_PAIRS = 300

_making_baseline = Lock()
"""A training that starts during the rehearsal waits for its result, and does not take the memory a second time."""


def with_kept_thresholds(model: Model, models: Models) -> Model:
    """The model with the threshold shifts of the one in use, whose mixture it kept.

    The thesis's matchers read only the mixture, so their shifts still hold.
    """
    in_use = models[KIND]
    entries = shifts_in(shipped(KIND))  # it names those matchers, which saves importing them
    known = dict.fromkeys(entries, Shift(0, 1)) if in_use is shipped(KIND) else shifts_in(in_use)
    return with_shifts(model, {entry: known[entry] for entry in entries if entry in known})


def with_thresholds(model: Model, dataset: Dataset, job: Job | None = None) -> Model:
    """The model, carrying how it shifts the impostor distances of each calibrated matcher that reads it.

    A shift that it carries already is kept. A dataset with too few eyes gives none, and the threshold is then carried
    over by synthetic eyes.
    """
    shifts = shifts_in(model)
    matchers = [each for each in _readers(dataset.models) if entry_name(each) not in shifts]
    with _making_baseline:
        baseline = _baseline(dataset, matchers, job or Job()) if matchers else None
    if baseline is None:
        return model
    distances = baseline.sample.distances(matchers, dataset.models.using([model]))
    for matcher, before, after in zip(matchers, baseline.distances, distances, strict=True):
        if shift := Shift.between(before, after):
            shifts[entry_name(matcher)] = shift
    return with_shifts(model, shifts)


def rehearse_refitting(dataset: Dataset, job: Job) -> None:
    """Fill the cache and load the kernels, so that the first training is as quick as the next."""
    with_thresholds(with_shifts(shipped(KIND), {}), dataset, job)


def _readers(models: Models) -> list[Matcher]:
    """The calibrated matchers that read the mixture, given the shipped one; a slow one only as its default."""
    as_shipped = models.using([shipped(KIND)])
    matchers = [matcher.with_models(as_shipped) for matcher in entries_of(models[THRESHOLDS])]
    return [each for each in matchers if each.uses(KIND) and (each.cost == 1 or not each.changed_settings)]


@dataclass(frozen=True)
class _Baseline:
    """Pairs of different eyes, and each matcher's distances with the shipped model. No training changes these."""

    sample: "PairSample"
    distances: list[Array]

    def to_arrays(self) -> dict[str, Array]:
        kept = {f"kept.{name}": array for name, array in self.sample.kept.arrays.items()}
        distances = {f"distances.{k}": array for k, array in enumerate(self.distances)}
        return {name: array for name, array in vars(self.sample).items() if name != "kept"} | kept | distances

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> Self:
        from irisstudio.core.match.thesis.pair_sample import PairSample

        def group(prefix: str) -> dict[str, Array]:
            return {name.removeprefix(prefix): arrays.pop(name) for name in list(arrays) if name.startswith(prefix)}

        kept, distances = group("kept."), group("distances.")
        return cls(PairSample(Templates(kept), **arrays), list(distances.values()))


def _baseline(dataset: Dataset, matchers: Sequence[Matcher], job: Job) -> _Baseline | None:
    """From the cache if it is there. None if no iris is found."""
    dataset = dataset.confirmed().subset(spread_over_eyes(dataset.images, IMAGES, 0))

    def key() -> str:
        images = [(dataset.state(image), eye_key(image)) for image in dataset.images]
        return cache_key("baseline", images, [matcher.cache_key() for matcher in matchers])

    first_key = key() if dataset.is_cached else None
    if first_key and (stored := Cache().get(first_key)):
        return _Baseline.from_arrays(stored)
    sample = _sample(dataset, job)
    if sample is None:
        return None
    baseline = _Baseline(sample, sample.distances(matchers, matchers[0].models))
    if first_key and key() == first_key:  # else an outline was edited meanwhile
        Cache().put(first_key, baseline.to_arrays())
    return baseline


def _sample(dataset: Dataset, job: Job) -> "PairSample | None":
    """The dataset's pairs of different eyes. An image with no label is its own eye."""
    from irisstudio.core.match.thesis.pair_sample import PairSample, kept_of

    read = dataset.map_eyes("Reading eyes for the thresholds", kept_of, job)
    found = [(eye_key(image), kept) for image, kept in read if isinstance(kept, Templates)]
    if not found:
        return None
    eyes = np.array([eye for eye, _ in found])
    pairs = np.triu(eyes[:, None] != eyes)
    to_correlate = np.zeros_like(pairs)
    to_correlate.flat[choose(pairs, CORRELATED_PAIRS)] = True
    return PairSample.of(Templates.join([kept for _, kept in found]), pairs, to_correlate)
