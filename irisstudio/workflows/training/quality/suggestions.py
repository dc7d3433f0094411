"""Finding patches to label: typical ones of each class, or those that would teach the classifier most."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.normalize import COLUMNS, ROWS
from irisstudio.core.texture import gmm
from irisstudio.core.texture.choosing import most_informative
from irisstudio.core.texture.classifier import patch_classes
from irisstudio.core.texture.features import CONTRAST
from irisstudio.core.texture.patches import HALF_HEIGHT, Patch, stack_cells, typical_places
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.patches import Cutout, cut_out, spread_over_eyes
from irisstudio.workflows.training.quality.fitting import fit_classifier

MOST_TYPICAL = 5000
SEARCHED_IMAGES = 30
CANDIDATES = 1200
MOST_COMPARED = 2000  # labelled patches that a candidate is compared with


def typical_patches(dataset: Dataset, count: int = 50, seed: int = 0, job: Job | None = None) -> list[Cutout]:
    """Model-labelled patches: up to `count` of each class, from as many eyes as there are."""
    if not 1 <= count <= MOST_TYPICAL:
        raise IrisError(f"1 to {MOST_TYPICAL} patches of each class can be suggested, not {count}.")
    dataset = dataset.confirmed()
    images = spread_over_eyes(dataset.images, count, seed)

    def one(number: int) -> list[Cutout]:
        eye = dataset.eye(images[number])
        if not isinstance(eye, Eye):
            return []
        rng = np.random.default_rng([seed, number])
        turns = range(number, count, len(images))
        places = {each for _ in turns for each in typical_places(eye.strip, rng).items()}
        return cut_out(
            images[number], eye, [Patch.on_strip(eye.segmentation, *at, label) for label, at in sorted(places)]
        )

    cutouts = _from_each(one, len(images), job)
    # The plainest place on a richly patterned iris is not low texture, nor the richest on a plain one high.
    lows, highs = ([each for each in cutouts if each.patch.label == label] for label in ("low", "high"))
    too_rich = sorted(lows, key=_contrast)[max(len(lows) // 3, gmm.FEWEST_PATCHES) :]
    too_plain = sorted(highs, key=_contrast, reverse=True)[max(2 * len(highs) // 3, 2 * gmm.FEWEST_PATCHES) :]
    unfit = {*too_rich, *too_plain}
    return [each for each in cutouts if each not in unfit]


def _contrast(cutout: Cutout) -> float:
    return float(cutout.cells[CONTRAST].mean())


def random_patches(dataset: Dataset, seed: int = 0, job: Job | None = None) -> list[Cutout]:
    """Patches anywhere on the strips of some images, inside the frame. Their labels mean nothing."""
    dataset = dataset.confirmed()
    images = spread_over_eyes(dataset.images, SEARCHED_IMAGES, seed)

    def one(number: int) -> list[Cutout]:
        eye = dataset.eye(images[number])
        if not isinstance(eye, Eye):
            return []
        rng = np.random.default_rng([seed, number])
        places = rng.integers((HALF_HEIGHT, 0), (ROWS - HALF_HEIGHT, COLUMNS), (CANDIDATES // len(images), 2))
        inside = [at for at in places.tolist() if eye.strip.in_frame[gmm.patch_window(*at)].all()]
        return cut_out(images[number], eye, [Patch.on_strip(eye.segmentation, *at) for at in inside])

    return _from_each(one, len(images), job)


def worth_labelling(candidates: Sequence[Cutout], labelled: Sequence[Cutout], count: int) -> list[Cutout]:
    """The candidates that would teach most, best first, each with the class that the labels so far suggest."""
    if not candidates:
        return []
    classifier = fit_classifier(labelled)
    offered = stack_cells([each.cells for each in candidates])
    known = stack_cells([each.cells for each in labelled[:: len(labelled) // MOST_COMPARED + 1]])
    usable = 1 - np.mean([each.masked for each in candidates], 1)
    chosen = most_informative(classifier, known, offered, usable, count)
    guesses = patch_classes(classifier.chances(offered[:, chosen]))
    return [
        replace(candidates[k], patch=replace(candidates[k].patch, label=guess))
        for k, guess in zip(chosen, guesses, strict=True)
    ]


def _from_each(find: Callable[[int], list[Cutout]], images: int, job: Job | None) -> list[Cutout]:
    """All the patches that `find` gives for each image's number."""
    by_image = (job or Job()).map("Finding patches", find, range(images), picklable=True)
    return [cutout for cutouts in by_image for cutout in cutouts]
