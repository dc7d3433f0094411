"""Encoding the same images under several quality models."""

from collections.abc import Callable, Sequence

import numpy as np

from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Matcher, Templates
from irisstudio.core.models import Model
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.evaluation.encoding import Encoded
from irisstudio.workflows.runtime.jobs import Job

ModelOfImage = Callable[[ImageRef], Model]


def encode_arms(dataset: Dataset, matcher: Matcher, arms: Sequence[ModelOfImage], job: Job) -> list[Encoded]:
    """Each arm's templates, of the images in which an iris is found. An arm gives the model for each image."""
    dataset = dataset.confirmed()

    def one(image: ImageRef) -> list[Templates]:
        eye = dataset.eye(image)
        if not isinstance(eye, Eye):
            return []
        eyes = [eye.with_models(eye.models.using([model_of(image)])) for model_of in arms]
        return [matcher.with_models(each.models).encode(each) for each in eyes]

    found = zip(dataset.images, job.map("Encoding with each model", one, dataset.images, picklable=True), strict=True)
    good = [(image, templates) for image, templates in found if templates]
    if not good:
        raise IrisError("No iris was found in the images that were tried.")
    images = [image for image, _ in good]
    by_arm = zip(*(templates for _, templates in good), strict=True)
    return [Encoded(images, Templates.join(templates), np.arange(len(images)), {}) for templates in by_arm]
