"""Encoding a whole dataset. On a project, only the images that changed since the last time are encoded again."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Encoder, Templates
from irisstudio.core.segmentation import Failure
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.project.records import Entry
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.datasets.eyes import eye_of
from irisstudio.workflows.runtime.cache import Cache, cache_key
from irisstudio.workflows.runtime.jobs import Job


@dataclass(frozen=True, eq=False)
class Encoded:
    """A dataset's templates. `positions` says which of the images they are of; the others have failed."""

    images: list[ImageRef]
    """All of the dataset's images."""
    templates: Templates
    """Of the images that did not fail, in order. It has no arrays if they all did."""
    positions: Array
    """Template k belongs to `images[positions[k]]`."""
    failures: dict[str, str]
    """The reason, by image name."""
    stamps: Array | None = None
    """A number per image that changes whenever its template could; None if the results are not to be cached."""

    @property
    def template_numbers(self) -> Array:
        """For each image, which template is its own; -1 if it failed."""
        numbers = np.full(len(self.images), -1)
        numbers[self.positions] = np.arange(len(self.positions))
        return numbers

    @property
    def names(self) -> list[str]:
        """The image of each template."""
        return [self.images[position].name for position in self.positions]


def encode_dataset(dataset: Dataset, matcher: Encoder, job: Job | None = None) -> Encoded:
    """Every image's template. A bad image is a failure, never an exception."""
    return encode_each(dataset, [matcher], job)[0]


def encode_each(dataset: Dataset, encoders: Sequence[Encoder], job: Job | None = None) -> list[Encoded]:
    """Like `encode_dataset` for several encoders, reading and segmenting each image once."""
    task = _Task(dataset, encoders)
    collectors = [_Collector(dataset.images, cached=bool(key)) for key in task.encoder_keys]
    results = (job or Job()).map("Encoding", task, dataset.images, picklable=True)
    for position, found in enumerate(results):
        for collector, (result, key) in zip(collectors, found, strict=True):
            collector.add(position, result, key)
    return [collector.finish() for collector in collectors]


def encode_every_eye(dataset: Dataset, encoder: Encoder, job: Job | None = None) -> Encoded:
    """Like `encode_dataset`, with the further eyes that the segmenter finds on the way. Nothing is cached."""
    models = dataset.models

    def encode(image: ImageRef, pixels: Array, entry: Entry) -> Templates | Failure:
        return _encode(encoder, eye_of(pixels, entry.segmentation, models, image.flags))

    results = list(dataset.map_items("Encoding", encode, job, picklable=True))
    collector = _Collector([image for image, _ in results], cached=False)
    for position, (_, result) in enumerate(results):
        collector.add(position, result, "")
    return collector.finish()


def encode_eyes(images: list[ImageRef], eyes: Sequence[Eye | Failure], encoder: Encoder) -> Encoded:
    """Like `encode_dataset`, for images whose eyes are in memory already."""
    collector = _Collector(images, cached=False)
    for position, result in enumerate(Job().map("Encoding", lambda eye: _encode(encoder, eye), eyes)):
        collector.add(position, result, "")
    return collector.finish()


class _Task:
    """Encodes one image with every encoder, through the cache where the methods allow it."""

    def __init__(self, dataset: Dataset, encoders: Sequence[Encoder]) -> None:
        self._dataset = dataset.subset([])  # a process is sent the task, and has no need of the list
        self._encoders = encoders
        self._cache = Cache() if dataset.is_cached else None
        self.encoder_keys = [self._encoder_key(encoder) if dataset.is_cached else "" for encoder in encoders]
        """Empty for an encoder whose templates are not cached."""

    def _encoder_key(self, encoder: Encoder) -> str:
        key = encoder.template_key()
        return "" if key is None else repr((key, self._dataset.models.only(encoder.model_kinds)))

    def __call__(self, image: ImageRef) -> list[tuple[Templates | Failure, str]]:
        """Each encoder's result, and the key under which it is cached."""
        state = self._dataset.state(image)
        keys = [cache_key("template", key, state) if key else "" for key in self.encoder_keys]
        results: list[Templates | Failure | None] = [self._recall(key) for key in keys]
        if any(result is None for result in results):
            eye = self._dataset.eye(image)
            if self._dataset.state(image) != state:  # edited meanwhile, so the keys are out of date
                return self(image)
            for place, encoder in enumerate(self._encoders):
                if results[place] is None:
                    results[place] = self._keep(keys[place], _encode(encoder, eye))
        return [(result, key) for result, key in zip(results, keys, strict=True) if result is not None]

    def _recall(self, key: str) -> Templates | None:
        arrays = self._cache.get(key) if self._cache and key else None
        return Templates(arrays) if arrays else None

    def _keep(self, key: str, result: Templates | Failure) -> Templates | Failure:
        if self._cache and key and isinstance(result, Templates):
            self._cache.put(key, result.arrays)
        return result


def _encode(encoder: Encoder, eye: Eye | Failure) -> Templates | Failure:
    try:
        return eye if isinstance(eye, Failure) else encoder.encode(eye)
    except IrisError as error:
        return Failure(str(error))


class _Collector:
    """Fills arrays in place: joining the templates at the end would need their memory twice."""

    def __init__(self, images: list[ImageRef], cached: bool) -> None:
        self._images = images
        self._arrays: dict[str, Array] = {}
        self._positions: list[int] = []
        self._failures: dict[str, str] = {}
        self._stamps = np.zeros(len(images), np.uint64) if cached else None

    def add(self, position: int, result: Templates | Failure, key: str) -> None:
        if isinstance(result, Templates) and not self._fits(result):
            result = Failure("Its template differs from the first image's in its arrays' names, shapes or types.")
        if isinstance(result, Failure):
            self._failures[self._images[position].name] = result.reason
            return
        for name, array in result.arrays.items():
            if name not in self._arrays:
                self._arrays[name] = np.empty((len(self._images), *array.shape[1:]), array.dtype)
            self._arrays[name][len(self._positions)] = array[0]
        self._positions.append(position)
        if self._stamps is not None:
            self._stamps[position] = int(key[:16], 16)

    def _fits(self, templates: Templates) -> bool:
        return not self._arrays or templates.layout == Templates(self._arrays).layout

    def finish(self) -> Encoded:
        templates = Templates(self._arrays).take(slice(len(self._positions)))
        return Encoded(self._images, templates, np.array(self._positions, np.intp), self._failures, self._stamps)
