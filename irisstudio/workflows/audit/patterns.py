"""Patterns that the images of different eyes share: a watermark, a printed lens, or the sensor's stripes."""

from collections.abc import Iterator

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.match.cascade.matcher import Cascade
from irisstudio.core.match.cascade.suspicion import Bands
from irisstudio.core.support.words import counted
from irisstudio.workflows.audit.findings import Finding
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.evaluation.encoding import Encoded, encode_dataset
from irisstudio.workflows.evaluation.sampling import sample_images
from irisstudio.workflows.runtime.jobs import Job

MOST_IMAGES = 300
IMAGES_AN_EYE = 2
# Bands agree by about 0.15 between strangers: see `recipes/shared_patterns.py`.
BESIDE_SHARED = 0.28
RING_SHARED = 0.36
FEWEST_OTHERS, LEAST_SHARE = 2, 0.02  # an image must share the pattern with so many other eyes, and so much of them
MOSTLY_BANDED, FEWEST_BANDED = 0.75, 4  # a single clean image may seem to have stripes


def shared_patterns(dataset: Dataset, job: Job) -> Iterator[Finding]:
    """Find patterns that strangers share, in a sample of the images.

    An image with no label counts as the same eye as those that it matches.
    """
    matcher = Cascade(models=dataset.models)
    encoded = encode_dataset(dataset.subset(sample_images(dataset.images, MOST_IMAGES, IMAGES_AN_EYE)), matcher, job)
    if not len(encoded.positions):
        return
    names = np.array(encoded.names)
    checked = counted(len(names), "image") + (" that were sampled" if len(dataset.images) > MOST_IMAGES else "")
    beside, ring = _agreement_of_strangers(matcher, encoded, job)
    is_marked = beside > BESIDE_SHARED
    kinds = (
        (is_marked, beside, "a pattern that continues outside the iris, such as a watermark or dirt on the sensor"),
        ((ring > RING_SHARED) & (ring > 1.5 * beside), ring, "a ring on the iris, such as a printed contact lens"),
    )
    is_reported = np.zeros(len(names), bool)  # lettering also passes for a ring and for stripes
    for is_shared, strength, what in kinds:
        carries = (is_shared.sum(1) >= max(FEWEST_OTHERS, LEAST_SHARE * len(names))) & ~is_reported
        if carries.sum() > FEWEST_OTHERS:
            is_reported |= carries
            a, b = np.unravel_index(np.argmax(strength * is_shared * carries[:, None]), strength.shape)
            reason = (
                f"Different eyes share {what}, in {carries.sum()} of the {checked}. cascade leaves a pair undecided "
                "where its agreement rests on that; other matchers may accept strangers."
            )
            yield Finding("shared-pattern", tuple(names[carries].tolist()), reason, (str(names[a]), str(names[b])))
    is_banded = encoded.templates["had_banding"] & ~is_reported
    if is_banded.sum() >= max(FEWEST_BANDED, MOSTLY_BANDED * len(names)):
        reason = (
            f"Stripes run along the rows or the columns in {is_banded.sum()} of the {checked}. cascade removes them; "
            "other matchers may accept strangers."
        )
        yield Finding("shared-pattern", tuple(names[is_banded].tolist()), reason)


def _agreement_of_strangers(matcher: Cascade, encoded: Encoded, job: Job) -> tuple[Array, Array]:
    """(n, n) agreement beside the iris and in its outer ring, unturned; 0 for two images that may be of one eye."""
    gallery = encoded.templates
    count = len(encoded.positions)
    labels = np.array([encoded.images[position].eye for position in encoded.positions])
    unturned = np.zeros(count, np.intp)
    leads = np.ones(count, bool)
    beside, ring = np.zeros((2, count, count))
    for k in range(1, count):
        job.report("Looking for shared patterns", k, count)
        probe = gallery.take([k])
        matches = matcher.compare(probe, gallery.take(slice(k)))[0] <= matcher.threshold
        which = np.flatnonzero(~matches & ((labels[:k] != labels[k]) | (labels[k] == "")))
        bands = Bands.of(probe, gallery, which, unturned, leads)
        beside[k, which] = bands.beside
        ring[k, which] = bands.ring
    return beside + beside.T, ring + ring.T
