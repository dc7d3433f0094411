"""Measuring the quality of every image of a dataset."""

from irisstudio.core.quality.measures import measure
from irisstudio.core.segmentation import Failure
from irisstudio.workflows.dataset import Dataset
from irisstudio.workflows.jobs import Job


def measure_dataset(dataset: Dataset, job: Job | None = None) -> dict[str, dict[str, float] | Failure]:
    """Each image's `MEASURES`, by its name."""
    return {image.name: values for image, values in dataset.map_eyes("Measuring quality", measure, job)}
