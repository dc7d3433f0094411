"""Learning a dataset's least occluded application points."""

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.models import Model
from irisstudio.core.normalize import DEGREES_PER_COLUMN
from irisstudio.core.quality import points
from irisstudio.core.segmentation import Failure
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.datasets.trained_on import with_training_images
from irisstudio.workflows.runtime.jobs import Job


def train_points(
    dataset: Dataset,
    name: str = "points",
    *,
    count: int = points.COUNT,
    spacing: float = points.SPACING,
    job: Job | None = None,
) -> Model:
    """Count occlusions over every image that has a segmentation, and choose the points."""
    masks = dataset.confirmed().map_eyes("Counting occlusions", _upright_mask, job, picklable=True)
    model = points.train((mask for _, mask in masks if not isinstance(mask, Failure)), name, count, spacing)
    return with_training_images(model, dataset, dataset.images)


def _upright_mask(eye: Eye) -> Array:
    """The eyelids of a rolled eye count where they would lie if it were upright."""
    return np.roll(eye.strip.mask, -round(eye.segmentation.roll / DEGREES_PER_COLUMN), 1)
