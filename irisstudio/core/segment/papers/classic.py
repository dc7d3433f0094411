"""What the papers' segmenters share: a working size, the check that a ring is an eye, and the occlusion mask."""

from collections.abc import Callable, Iterable
from typing import TypeVar, cast

import numpy as np

from irisstudio.core.arrays import Array, halve, halvings, to_grey
from irisstudio.core.geometry import Boundary
from irisstudio.core.segment.occlusion import with_occlusion
from irisstudio.core.segment.papers.plausibility import plausibility
from irisstudio.core.segment.rays import read_at, without_glints
from irisstudio.core.segmentation import Failure, Segmentation

Rim = TypeVar("Rim", bound=Boundary)
Ring = tuple[Boundary, Boundary]
LARGEST_SIDE = 800  # pixels; a larger image is halved
SMALLEST_SIDE = 48
LEAST_CONFIDENCE = 0.25
SURE = 0.8  # the confidence at which no further ring is tried
GLINTS_ACROSS = 24  # the image is this many times as wide as its widest glint
WIDEST_GLINT = 9  # pixels, in a small image
COLLARETTE_RATIOS = 1.3, 1.9  # pupil radii, over which an edge's weight rises from a half to 1
NO_EYE = Failure("No open eye was found: nothing in the image is a dark pupil inside an iris.")
EYELIDS_HELP = "Look for the eyelids; without them the mask is the whole ring."


def segment_with(rings: Callable[[Array], Iterable[Ring]], image: Array, eyelids: bool) -> Segmentation | Failure:
    """The most eye-like of the pupils and limbi that `rings` proposes, best guess first, on a prepared grey image."""
    grey = to_grey(image)
    times = halvings(max(grey.shape), LARGEST_SIDE)
    if min(grey.shape) < SMALLEST_SIDE * 2**times:
        return Failure("The image is too small or too narrow to hold an iris.")
    reduced = halve(grey, times)
    best = LEAST_CONFIDENCE
    ring = None
    for each in rings(prepared(reduced)):
        if (confidence := plausibility(reduced, *each)) > best:
            best = confidence
            ring = each
        if best >= SURE:
            break
    if ring is None:
        return NO_EYE
    found = Segmentation(scaled(ring[0], 2**times), scaled(ring[1], 2**times), confidence=best)
    return with_occlusion(grey, found, eyelids=eyelids)


def prepared(grey: Array) -> Array:
    """The image with its glints levelled, which would otherwise be the strongest edges."""
    return without_glints(grey, max(WIDEST_GLINT, max(grey.shape) // GLINTS_ACROSS))


def limbus_prior(ratio: Array) -> Array:
    """How much an edge counts at so many pupil radii. Close in, it is more often the collarette than the limbus."""
    return np.asarray(np.interp(ratio, COLLARETTE_RATIOS, [0.5, 1]))


def window_around(grey: Array, centre: Boundary, scale: float, reach: int, hide: float = 0.0) -> Array:
    """A square of `reach` pixels to each side of a centre, each of them `scale` pixels of the image.

    Within `hide` of its pixels from the centre it repeats what lies at that distance, so no edge shows there.
    """
    x = np.arange(-reach, reach + 1, dtype=np.float32) + 1e-3  # so that no distance is 0
    outward = scale * np.maximum(1, hide / np.hypot(x, x[:, None]))
    return read_at(grey, centre.x + x * outward, centre.y + x[:, None] * outward, scale)


def scaled(boundary: Rim, factor: float) -> Rim:
    """The boundary as it lies in an image that is `factor` times as large."""
    moved = boundary.moved(boundary.x * (factor - 1), boundary.y * (factor - 1))
    return cast(Rim, moved.resized(boundary.radius * factor))
