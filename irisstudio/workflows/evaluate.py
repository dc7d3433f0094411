"""Distances between all pairs of a dataset."""

from dataclasses import dataclass

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.match.base import Matcher, Templates
from irisstudio.core.metrics.rates import ErrorCurve, split_by_eye
from irisstudio.core.segmentation import Failure
from irisstudio.formats.listing import ImageRef
from irisstudio.workflows.dataset import Dataset
from irisstudio.workflows.jobs import Job


@dataclass(frozen=True, eq=False)
class Evaluation:
    matcher: str
    images: list[ImageRef]
    distance: Array
    """N x N float32, symmetric, NaN where there is no result."""
    failures: dict[str, str]

    def summary(self) -> dict[str, object]:
        """Counts, and the error rates if there are both genuine and impostor pairs. Failed images count as errors."""
        genuine, impostor = split_by_eye(self.distance, [image.eye for image in self.images])
        summary: dict[str, object] = {"matcher": self.matcher, "images": len(self.images), "failed": len(self.failures)}
        summary |= {"genuine_pairs": len(genuine), "impostor_pairs": len(impostor)}
        if len(genuine) and len(impostor):
            curve = ErrorCurve.of(genuine, impostor)
            eer, threshold = curve.equal_error()
            summary |= {"eer_percent": 100 * eer, "eer_threshold": threshold if np.isfinite(threshold) else None}
            summary |= {f"frr_percent_at_far_1e-{k}": 100 * curve.frr_at(10**-k) for k in (3, 4)}
        return summary


def evaluate(dataset: Dataset, matcher: Matcher, job: Job | None = None) -> Evaluation:
    job = job or Job()
    encoded = [found for _, found in dataset.map_eyes("Encoding", matcher.encode, job)]
    failures = {
        image.name: f.reason for image, f in zip(dataset.images, encoded, strict=True) if isinstance(f, Failure)
    }
    good = np.flatnonzero([isinstance(found, Templates) for found in encoded])
    distance = np.full((len(encoded), len(encoded)), np.nan, np.float32)
    if len(good):
        gallery = Templates.join([found for found in encoded if isinstance(found, Templates)])

        def row(k: int) -> Array:
            return matcher.compare(gallery.take(slice(k, k + 1)), gallery.take(slice(k, None)))[0]

        for k, values in enumerate(job.map("Comparing", row, range(len(good)))):
            distance[good[k], good[k:]] = distance[good[k:], good[k]] = values
    return Evaluation(matcher.name, dataset.images, distance, failures)
