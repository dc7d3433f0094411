"""Learning a dataset's least occluded application points."""

from irisstudio.core.models import Model
from irisstudio.core.quality import points
from irisstudio.core.segmentation import Failure
from irisstudio.workflows.dataset import Dataset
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
    masks = dataset.map_eyes("Counting occlusions", lambda eye: eye.strip.mask, job)
    return points.train((mask for _, mask in masks if not isinstance(mask, Failure)), name, count, spacing)
