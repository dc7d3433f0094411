"""Training the quality model on a dataset's patches."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.models import Model
from irisstudio.core.quality import gmm
from irisstudio.core.quality.patches import Patch, suggest
from irisstudio.formats.listing import ImageRef
from irisstudio.workflows.dataset import Dataset
from irisstudio.workflows.jobs import Job


def suggested_patches(dataset: Dataset, count: int, seed: int = 0, job: Job | None = None) -> dict[str, list[Patch]]:
    """Model-labelled patches: one of each class, where there is one, from `count` images spread over the dataset."""
    images = dataset.images

    def one(k: int) -> tuple[str, list[Patch]]:
        image, rng = images[k * len(images) // count], np.random.default_rng([seed, k])
        eye = dataset.eye(image)
        if not isinstance(eye, Eye):
            return image.name, []
        places = {label: suggest(eye.strip, label, rng) for label in gmm.CLASSES}
        return image.name, [Patch.on_strip(eye.segmentation, *at, label) for label, at in places.items() if at]

    patches: dict[str, list[Patch]] = {}
    for name, found in (job or Job()).map("Finding patches", one, range(count)):
        patches.setdefault(name, []).extend(found)
    return patches


def patch_features(
    dataset: Dataset, patches: Mapping[str, Sequence[Patch]], job: Job | None = None
) -> list[tuple[Patch, Array]]:
    """Each patch that lies on its image's strip, with its (4, 11, 51) features."""

    def one(image: ImageRef) -> list[tuple[Patch, Array]]:
        eye = dataset.eye(image)
        if not isinstance(eye, Eye):
            return []
        observed = gmm.features(eye.strip)
        places = [(patch, patch.position(eye.segmentation)) for patch in patches[image.name]]
        return [(patch, observed[:, *gmm.patch_window(*at)]) for patch, at in places if at]

    images = [image for image in dataset.images if patches.get(image.name)]
    return [each for found in (job or Job()).map("Reading patches", one, images) for each in found]


def train_quality(
    dataset: Dataset,
    name: str = "quality",
    *,
    components: int = 10,
    seed: int = 0,
    count: int = 50,
    job: Job | None = None,
) -> Model:
    """Train on a project's labelled patches; a folder or a list has none, so `count` are suggested."""
    patches = dataset.project.patches() if dataset.project else suggested_patches(dataset, count, seed, job)
    by_class: dict[str, list[Array]] = {}
    for patch, features in patch_features(dataset, patches, job):
        by_class.setdefault(patch.label, []).append(features)
    model = gmm.train(by_class, name, components, seed)
    return replace(model, info={**model.info, "labels": "project" if dataset.project else "model-labelled"})
