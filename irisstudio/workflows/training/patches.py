"""Texture patches across a dataset: reading, scoring and exporting them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from irisstudio.core.annotate.contrast import Tone, tone_of
from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.models import Model
from irisstudio.core.segmentation import Failure
from irisstudio.core.support.display import brief
from irisstudio.core.support.repeatable import check_seed
from irisstudio.core.texture import gmm
from irisstudio.core.texture.classifier import CLASSES, Classifier, classifier_of, has_classifier, patch_values
from irisstudio.core.texture.learning import with_fringe
from irisstudio.core.texture.patches import Patch, patch_cells, positions, stack_cells
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.outputs import check_free, write_bytes
from irisstudio.formats.png import encode_png
from irisstudio.formats.tables import format_table
from irisstudio.workflows.datasets.dataset import Dataset, eye_key
from irisstudio.workflows.runtime.cache import Cache, cache_key
from irisstudio.workflows.runtime.jobs import Job

SCORED_AT_ONCE = 500  # patches; bounds the memory that scoring takes
CHANGED = Failure("The file has changed since its patches were labelled.")


@dataclass(frozen=True, eq=False)
class Cutout:
    """A patch, with what it covers on its image's strip."""

    image: ImageRef
    patch: Patch
    row: float
    column: float
    pixels: Array
    """11 x 51, 8-bit."""
    iris_tone: Tone | None
    """Of its whole strip, to show it in the same contrast."""
    features: Array
    """(4, 11, 51): what the thesis's mixture reads."""
    cells: Array
    """(features, cells): what the classifier reads."""
    masked: Array
    """(cells,): true in and beside what the image's mask leaves out."""

    __repr__ = brief


@dataclass(frozen=True)
class ReadPatches:
    cutouts: list[Cutout]
    left_out: dict[str, str]
    """Why an image's patches could not be read, by its name."""


def cut_out(image: ImageRef, eye: Eye, patches: Sequence[Patch]) -> list[Cutout]:
    """What the quality models read of each of an image's patches that lies on its ring."""
    return _cutouts(image, patches, _measured(eye, patches))


def _measured(eye: Eye, patches: Sequence[Patch]) -> dict[str, Array]:
    """What lies under the patches, as arrays that can be cached. `on_ring` tells which patches they are of."""
    found = positions(patches, eye.segmentation)
    places = [place for place in found if place]
    windows = [gmm.patch_window(*place) for place in places]
    cells = [patch_cells(*place) for place in places]
    grey = np.rint(eye.strip.pixels).astype(np.uint8)
    for_mixture = gmm.features(eye.strip)
    for_classifier = eye.quality_features()
    masked = with_fringe(~eye.strip.mask)
    return {
        "on_ring": np.flatnonzero([place is not None for place in found]),
        "tone": np.array(tone_of(eye.strip.pixels, eye.strip.mask) or ()),
        "places": np.array(places),
        "pixels": np.array([grey[each] for each in windows]),
        "features": np.array([for_mixture[:, *each] for each in windows]),
        "cells": np.array([for_classifier[:, *each] for each in cells], np.float16),
        "masked": np.array([masked[each] for each in cells]),
    }


def _cutouts(image: ImageRef, patches: Sequence[Patch], measured: Mapping[str, Array]) -> list[Cutout]:
    tone = tuple(measured["tone"].tolist()) or None
    rows = zip(
        *(measured[name] for name in ("on_ring", "places", "pixels", "features", "cells", "masked")), strict=True
    )
    return [
        Cutout(image, patches[index], float(row), float(column), pixels, tone, features, cells, masked)
        for index, (row, column), pixels, features, cells, masked in rows
        if patches[index].label in CLASSES
    ]


def read_patches(dataset: Dataset, patches: Mapping[str, Sequence[Patch]], job: Job | None = None) -> ReadPatches:
    """The patches, given by image name, on the confirmed outlines of their images: a draft does not count.

    An image is read again only if its file, its outline or the places of its patches have changed.
    """
    images = [image for image in dataset.images if patches.get(image.name)]
    confirmed = dataset.subset([]).confirmed()
    cache = Cache()

    def one(image: ImageRef) -> list[Cutout] | Failure:
        return _read_image(confirmed, image, patches[image.name], cache)

    read = ReadPatches([], {})
    for image, found in zip(images, (job or Job()).map("Reading patches", one, images, picklable=True), strict=True):
        if isinstance(found, Failure):
            read.left_out[image.name] = found.reason
        else:
            read.cutouts.extend(found)
    return read


def _read_image(dataset: Dataset, image: ImageRef, patches: Sequence[Patch], cache: Cache) -> list[Cutout] | Failure:
    if dataset.has_changed(image):
        return CHANGED
    state = dataset.state(image)
    key = cache_key("patches", state, [(patch.x, patch.y) for patch in patches])
    measured = cache.get(key) if state else None
    if measured is None:
        eye = dataset.eye(image)
        if isinstance(eye, Failure):
            return eye
        measured = _measured(eye, patches)
        if state and dataset.state(image) == state:  # else it was edited meanwhile
            cache.put(key, measured)
    return _cutouts(image, patches, measured)


def patch_quality(model: Model | Classifier, cutouts: Sequence[Cutout]) -> Array:
    """Each patch's Q."""
    if isinstance(model, Model) and not has_classifier(model):
        return gmm.mixture_quality(model, [each.features for each in cutouts])
    classifier = classifier_of(model) if isinstance(model, Model) else model
    values = [np.zeros(0)]
    for start in range(0, len(cutouts), SCORED_AT_ONCE):
        cells = stack_cells([each.cells for each in cutouts[start : start + SCORED_AT_ONCE]])
        values.append(patch_values(classifier.chances(cells)))
    return np.concatenate(values)


def spread_over_eyes(images: Sequence[ImageRef], count: int, seed: int) -> list[ImageRef]:
    """At most `count` images at random, with no eye taken again until every eye has had its turn."""
    check_seed(seed)
    taken: dict[str, int] = {}
    turns = []
    for index in np.random.default_rng(seed).permutation(len(images)).tolist():
        eye = eye_key(images[index])
        taken[eye] = taken.get(eye, 0) + 1
        turns.append((taken[eye], images[index]))
    return [image for _, image in sorted(turns, key=lambda turn: turn[0])[:count]]


def export_patches(dataset: Dataset, folder: str | Path, *, overwrite: bool = False, job: Job | None = None) -> int:
    """Write a project's patches as `<class>/<number>.png` with `patches.csv`; returns how many."""
    cutouts = read_patches(dataset, dataset.project.patches() if dataset.project else {}, job).cutouts
    if not cutouts:
        raise IrisError("There are no labelled patches to export.")
    folder = Path(folder)
    files = [f"{each.patch.label}/{number:05}.png" for number, each in enumerate(cutouts, 1)]
    check_free([folder / name for name in (*files, "patches.csv")], overwrite, dataset.listing)
    qualities = patch_quality(dataset.models["quality"], cutouts).tolist()
    rows = []
    for file, each, quality in zip(files, cutouts, qualities, strict=True):
        write_bytes(folder / file, encode_png(each.pixels))
        place = {"x": each.patch.x, "y": each.patch.y, "row": each.row, "column": each.column}
        source = {"image": each.image.name, "eye": each.image.eye}
        rows.append({"file": file, "class": each.patch.label, **source, **place, "quality": quality})
    write_bytes(folder / "patches.csv", format_table(list(rows[0]), rows).encode())
    return len(rows)
