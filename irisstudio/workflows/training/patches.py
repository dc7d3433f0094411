"""Texture patches across a dataset: suggesting, reading and exporting them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.quality import gmm
from irisstudio.core.quality.checks import check_seed
from irisstudio.core.quality.patches import Patch, suggest
from irisstudio.formats.images import encode_png
from irisstudio.formats.listing import ImageRef
from irisstudio.formats.outputs import check_free, write_bytes
from irisstudio.formats.tables import format_table
from irisstudio.workflows.dataset import Dataset, eye_key
from irisstudio.workflows.runtime.jobs import Job

MOST_SUGGESTED = 5000


@dataclass(frozen=True, eq=False)
class Cutout:
    """A patch, with what it covers on its image's strip."""

    image: ImageRef
    patch: Patch
    row: float
    column: float
    pixels: Array
    """11 x 51, 8-bit."""
    features: Array
    """(4, 11, 51)."""


def _cut_out(image: ImageRef, eye: Eye, patches: Sequence[Patch]) -> list[Cutout]:
    observed, grey = gmm.features(eye.strip), np.rint(eye.strip.pixels).astype(np.uint8)
    places = [(patch, at) for patch in patches if (at := patch.position(eye.segmentation))]
    return [
        Cutout(image, patch, *at, grey[gmm.patch_window(*at)], observed[:, *gmm.patch_window(*at)])
        for patch, at in places
    ]


def read_patches(dataset: Dataset, patches: Mapping[str, Sequence[Patch]], job: Job | None = None) -> list[Cutout]:
    """Each of the patches, given by image name, that lies on a usable strip."""

    def one(image: ImageRef) -> list[Cutout]:
        eye = dataset.eye(image)
        return _cut_out(image, eye, patches[image.name]) if isinstance(eye, Eye) else []

    images = [image for image in dataset.images if patches.get(image.name)]
    return [each for found in (job or Job()).map("Reading patches", one, images) for each in found]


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


def suggest_patches(dataset: Dataset, count: int = 50, seed: int = 0, job: Job | None = None) -> list[Cutout]:
    """Model-labelled patches: up to `count` of each class, from as many eyes as there are."""
    if not 1 <= count <= MOST_SUGGESTED:
        raise IrisError(f"1 to {MOST_SUGGESTED} patches of each class can be suggested, not {count}.")
    images = spread_over_eyes(dataset.images, count, seed)

    def one(k: int) -> list[Cutout]:
        eye = dataset.eye(images[k])
        if not isinstance(eye, Eye):
            return []
        rng = np.random.default_rng([seed, k])
        places = {each for _ in range(k, count, len(images)) for each in suggest(eye.strip, rng).items()}
        return _cut_out(images[k], eye, [Patch.on_strip(eye.segmentation, *at, label) for label, at in sorted(places)])

    cutouts = [each for found in (job or Job()).map("Finding patches", one, range(len(images))) for each in found]
    # The plainest place on a richly patterned iris is not low texture, so keep only the plainest of all.
    lows = sorted((each for each in cutouts if each.patch.label == "low"), key=lambda each: each.features[2].mean())
    too_rich = set(lows[max(len(lows) // 3, gmm.FEWEST_PATCHES) :])
    return [each for each in cutouts if each not in too_rich]


def export_patches(dataset: Dataset, folder: str | Path, *, overwrite: bool = False, job: Job | None = None) -> int:
    """Write a project's patches as `<class>/<number>.png` with `patches.csv`; returns how many."""
    cutouts = read_patches(dataset, dataset.project.patches() if dataset.project else {}, job)
    cutouts = [each for each in cutouts if each.patch.label in gmm.CLASSES]
    if not cutouts:
        raise IrisError("There are no labelled patches to export.")
    folder = Path(folder)
    files = [f"{each.patch.label}/{number:05}.png" for number, each in enumerate(cutouts, 1)]
    check_free([folder / name for name in (*files, "patches.csv")], overwrite, dataset.listing)
    qualities = gmm.patch_quality(dataset.models["quality"], [each.features for each in cutouts]).tolist()
    rows = []
    for file, each, quality in zip(files, cutouts, qualities, strict=True):
        write_bytes(folder / file, encode_png(each.pixels))
        place = {"x": each.patch.x, "y": each.patch.y, "row": each.row, "column": each.column}
        source = {"image": each.image.name, "eye": each.image.eye}
        rows.append({"file": file, "class": each.patch.label, **source, **place, "quality": quality})
    write_bytes(folder / "patches.csv", format_table(list(rows[0]), rows).encode())
    return len(rows)
