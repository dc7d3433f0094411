"""A database of any size that costs next to nothing: no files, and a matcher that is plain arithmetic."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from irisstudio.core.eye import Eye
from irisstudio.core.geometry import Ellipse
from irisstudio.core.match.base import Matcher, Templates
from irisstudio.core.normalize import Strip
from irisstudio.core.segmentation import Failure, Segmentation
from irisstudio.formats.listings.listing import ImageRef, Listing
from irisstudio.workflows.datasets.dataset import Dataset

SAMPLES = 4
RING = Segmentation(Ellipse.circle(0, 0, 1), Ellipse.circle(0, 0, 2))
NO_STRIP = Strip(*np.zeros((4, 0)))


def point_of(number):
    return np.random.default_rng(number // SAMPLES).normal(size=3) + np.random.default_rng([1, number]).normal(
        0, 0.2, 3
    )


class ToyDataset(Dataset):
    def eye(self, image):
        """Its image holds the bytes of a point in space."""
        if image.note:
            return Failure("It is broken.")
        return Eye(point_of(int(Path(image.name).stem)).view(np.uint8)[None], RING).with_strip(NO_STRIP)


@dataclass(frozen=True)
class ToyMatcher(Matcher):
    name: str = "toy"
    threshold: float = 1.0

    def encode(self, eye):
        return Templates.single(point=eye.image[0].view(float))

    def compare(self, probe, gallery):
        distance = np.abs(probe["point"] - gallery["point"]).sum(1).astype(np.float32)
        return distance, np.zeros_like(distance)


def toy_dataset(size, broken=(), labelled=True):
    images = [
        ImageRef(
            f"{k}.png",
            f"{k}.png",
            f"eye {k // SAMPLES}" * labelled,
            {"session": str(1 + k % SAMPLES // 2), "sensor": "AB"[k // SAMPLES % 2]},
            "broken" * (k in broken),
        )
        for k in range(size)
    ]
    return ToyDataset(Listing(Path("toy"), images, "Made up."), None)


def toy_matrix(size, broken=()):
    points = np.array([point_of(k) * (np.nan if k in broken else 1) for k in range(size)])
    return np.abs(points[:, None] - points).sum(2).astype(np.float32)
