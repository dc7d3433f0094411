"""Seeded samples of a dataset's images and pairs, and their distances, for work that does not need every pair."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.match.base import Matcher
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.workflows.datasets.dataset import eye_key
from irisstudio.workflows.evaluation.encoding import Encoded
from irisstudio.workflows.evaluation.tiles import distances_to
from irisstudio.workflows.runtime.jobs import Job

MOST_IMAGES = 2000  # pairs are drawn from no more images, which give two million of them
IMAGES_AN_EYE = 6


@dataclass(frozen=True, eq=False)
class Scores:
    """The distances of the sampled pairs that have a result."""

    genuine: Array
    impostor: Array


def sample_images(images: Sequence[ImageRef], most: int, per_eye: int = IMAGES_AN_EYE) -> list[ImageRef]:
    """At most so many images: `per_eye` of each of some eyes drawn at random, or more if the eyes are few."""
    eyes = [eye_key(image) for image in images]
    return [images[position] for position in _sample_positions(eyes, most, per_eye)]


def _sample_positions(eyes: Sequence[str], most: int, per_eye: int) -> Array:
    if len(eyes) <= most:
        return np.arange(len(eyes))
    by_eye = defaultdict(list)
    for position, eye in enumerate(eyes):
        by_eye[eye].append(position)
    groups = list(by_eye.values())
    while sum(min(len(group), per_eye) for group in groups) < most:
        per_eye += max(1, per_eye // 8)
    drawn = np.random.default_rng(0).permutation(len(groups))
    return np.array([position for group in drawn for position in groups[group][:per_eye]][:most], np.intp)


def choose(candidates: Array, most: int | None) -> Array:
    """The places of at most so many true values, drawn at random and then sorted; of all of them if `most` is None."""
    places = np.flatnonzero(candidates)
    if most is None or len(places) <= most:
        return places
    return np.sort(np.random.default_rng(0).choice(places, most, replace=False))


def sample_pairs(encoded: Encoded, *, genuine: int | None = None, impostor: int | None = None) -> tuple[Array, Array]:
    """At most so many pairs of each kind, among the labelled images that were encoded, as positions in its images."""
    labelled = np.array([position for position in encoded.positions if encoded.images[position].eye], np.intp)
    labels = [encoded.images[position].eye for position in labelled]
    kept = _sample_positions(labels, MOST_IMAGES, IMAGES_AN_EYE)
    eyes = np.unique(labels, return_inverse=True)[1][kept]
    first, second = np.triu_indices(len(kept), 1)
    is_genuine = eyes[first] == eyes[second]
    chosen = np.sort(np.concatenate([choose(is_genuine, genuine), choose(~is_genuine, impostor)]))
    return labelled[kept][first[chosen]], labelled[kept][second[chosen]]


def compare_pairs(
    matcher: Matcher, encoded: Encoded, first: Array, second: Array, job: Job | None = None, seconds: float = math.inf
) -> Array:
    """The distance of each pair of positions in `encoded.images`, on all cores.

    It is NaN where an image failed or the pair has no result, and for the pairs that were not reached in `seconds`.
    """
    probes, others = encoded.template_numbers[[first, second]]
    batches = list(_by_probe(probes, (probes >= 0) & (others >= 0)))
    deadline = time.monotonic() + seconds

    def compare_batch(pairs: Array) -> Array:
        probe = encoded.templates.take([probes[pairs[0]]])
        return distances_to(matcher, probe, encoded.templates.take(others[pairs]))

    distance = np.full(len(first), np.nan, np.float32)
    is_small = len(encoded.positions) <= MOST_IMAGES  # each process gets a copy of the templates
    results = (job or Job()).map(f"Comparing by {matcher.name}", compare_batch, batches, picklable=is_small)
    for pairs, found in zip(batches, results, strict=True):
        distance[pairs] = found
        if time.monotonic() > deadline:
            break
    return distance


def _by_probe(probes: Array, wanted: Array) -> Iterator[Array]:
    """The wanted pairs' places, in groups that share a probe. Shuffled, so the first few are a fair sample."""
    places = np.flatnonzero(wanted)
    places = places[np.argsort(probes[places], kind="stable")]
    starts = np.flatnonzero(np.diff(probes[places])) + 1
    groups = np.split(places, starts) if len(places) else []
    return (groups[k] for k in np.random.default_rng(0).permutation(len(groups)))


def sample_scores(
    matcher: Matcher,
    encoded: Encoded,
    *,
    genuine: int | None = None,
    impostor: int | None = None,
    job: Job | None = None,
    seconds: float = math.inf,
) -> Scores:
    """The distances of `sample_pairs`, by kind. A slow matcher's rest on the pairs that it reaches in `seconds`."""
    first, second = sample_pairs(encoded, genuine=genuine, impostor=impostor)
    distance = compare_pairs(matcher, encoded, first, second, job, seconds)
    eyes = np.unique([image.eye for image in encoded.images], return_inverse=True)[1]
    is_genuine = eyes[first] == eyes[second]
    has_result = ~np.isnan(distance)
    return Scores(distance[is_genuine & has_result], distance[~is_genuine & has_result])
