"""Encoding a whole dataset. On a project, only the images that changed since the last time are encoded again."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Templates
from irisstudio.core.segmentation import Failure
from irisstudio.formats.listing import ImageRef
from irisstudio.workflows.dataset import Dataset
from irisstudio.workflows.runtime.cache import Cache, is_ours, key_of
from irisstudio.workflows.runtime.jobs import Job


class Encoder(Protocol):
    """A matcher, or anything else that turns an eye into arrays of fixed shapes."""

    def encode(self, eye: Eye) -> Templates: ...


@dataclass(frozen=True, eq=False)
class Encoded:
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
    def names(self) -> list[str]:
        """The image of each template."""
        return [self.images[position].name for position in self.positions]


def encode_dataset(dataset: Dataset, matcher: Encoder, job: Job | None = None) -> Encoded:
    """Every image's template. A bad image is a failure, never an exception."""
    return encode_each(dataset, [matcher], job)[0]


def encode_each(dataset: Dataset, encoders: Sequence[Encoder], job: Job | None = None) -> list[Encoded]:
    """Like `encode_dataset` for several encoders, reading and segmenting each image once."""
    cache = Cache() if dataset.project and is_ours(dataset.segmenter) else None
    methods = [repr((encoder, dataset.models)) if cache and is_ours(encoder) else "" for encoder in encoders]

    one = partial(_encode_image, dataset.subset([]), encoders, methods, cache)
    collectors = [_Collector(dataset.images, bool(method)) for method in methods]
    results = (job or Job()).map("Encoding", one, dataset.images, picklable=dataset.project is None)
    for position, found in enumerate(results):
        for collector, (result, key) in zip(collectors, found, strict=True):
            collector.add(position, result, key)
    return [collector.finish() for collector in collectors]


def _encode_image(
    dataset: Dataset, encoders: Sequence[Encoder], methods: list[str], cache: Cache | None, image: ImageRef
) -> list[tuple[Templates | Failure, str]]:
    state = _state(dataset, image) if cache else None
    keys = [method and key_of("template", method, state) for method in methods]
    stored = [cache.get(key) if cache and key else None for key in keys]
    eye = dataset.eye(image) if None in stored else None
    if cache and None in stored and _state(dataset, image) != state:  # edited meanwhile: the keys are out of date
        return _encode_image(dataset, encoders, methods, cache, image)
    found: list[tuple[Templates | Failure, str]] = []
    for encoder, key, arrays in zip(encoders, keys, stored, strict=True):
        result = _encode(encoder, eye) if eye is not None and arrays is None else Templates(arrays or {})
        if cache and key and arrays is None and isinstance(result, Templates):
            cache.put(key, result.arrays)
        found.append((result, key))
    return found


def _encode(encoder: Encoder, eye: Eye | Failure) -> Templates | Failure:
    try:
        return eye if isinstance(eye, Failure) else encoder.encode(eye)
    except IrisError as error:
        return Failure(str(error))


def _state(dataset: Dataset, image: ImageRef) -> object:
    """All that an image's eye depends on, models aside: its file, its flags, and its entry or the segmenter."""
    path = dataset.path(image)
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    entry = dataset.stored(image)
    source = entry.revision if entry else dataset.segmenter
    return str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns, sorted(image.flags), source


class _Collector:
    """Fills arrays in place: joining the templates at the end would need their memory twice."""

    def __init__(self, images: list[ImageRef], cached: bool) -> None:
        self._images = images
        self._arrays: dict[str, Array] = {}
        self._positions: list[int] = []
        self._failures: dict[str, str] = {}
        self._stamps = np.zeros(len(images), np.uint64) if cached else None

    def add(self, position: int, result: Templates | Failure, key: str) -> None:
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

    def finish(self) -> Encoded:
        templates = Templates(self._arrays).take(slice(len(self._positions)))
        return Encoded(self._images, templates, np.array(self._positions, np.intp), self._failures, self._stamps)
