"""A dataset as one matcher sees it: what a pair is placed among, and what a probe is searched in."""

from dataclasses import dataclass, field
from os.path import realpath
from pathlib import Path

import numpy as np

from irisstudio.core.diagnosis.study import Distributions
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Matcher
from irisstudio.core.segmentation import Segmentation
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.evaluation.encoding import Encoded, encode_dataset
from irisstudio.workflows.evaluation.sampling import sample_images, sample_scores
from irisstudio.workflows.pairs.search import Candidate, search_encoded
from irisstudio.workflows.runtime.jobs import Job

SAMPLE_IMAGES = 300
SAMPLE_GENUINE = 3000
SAMPLE_IMPOSTORS = 15_000
PAIRING_SECONDS = 4.0  # a slow matcher's distributions rest on fewer pairs
NEAREST = 10


@dataclass(frozen=True)
class Probe:
    eye: Eye = field(compare=False)
    segmentation: Segmentation
    """The eye's. With the other fields, it tells whether two probes are the same."""
    image: ImageRef
    file: Path
    label: str
    """Its eye among the surveyed images' labels; empty if that is unknown."""


@dataclass(frozen=True, eq=False)
class Survey:
    matcher: Matcher
    dataset: Dataset
    encoded: Encoded
    """All of the dataset's images, or a sample of them."""
    distributions: Distributions

    def candidates(self, probe: Probe) -> list[Candidate]:
        """The images most like the probe, whatever their labels. The probe itself is never one of them."""
        found = search_encoded(self.matcher, probe.eye, self.dataset, self.encoded, NEAREST + 1).candidates
        images = {image.name: image for image in self.encoded.images}
        return [each for each in found if not self._is_the_probe(images[each.image], probe)][:NEAREST]

    def _is_the_probe(self, image: ImageRef, probe: Probe) -> bool:
        return image.number == probe.image.number and realpath(self.dataset.path(image)) == realpath(probe.file)

    def nearest_impostors(self, probe: Probe) -> list[str]:
        """The closest images that are labelled as another eye. A probe with no label has none."""
        if not probe.label or not len(self.encoded.positions):
            return []
        distances = self.matcher.compare(self.matcher.encode(probe.eye), self.encoded.templates)[0]
        order = np.argsort(distances, kind="stable")[: np.count_nonzero(~np.isnan(distances))]
        nearest_first = (self.encoded.images[position] for position in self.encoded.positions[order])
        return [image.name for image in nearest_first if image.eye not in ("", probe.label)][:NEAREST]


def survey(dataset: Dataset, matcher: Matcher, job: Job | None = None, *, whole: bool = False) -> Survey:
    """Encode a sample of the dataset, or the `whole` of it, and compare a sample of its labelled pairs."""
    chosen = dataset if whole else dataset.subset(sample_images(dataset.images, SAMPLE_IMAGES))
    encoded = encode_dataset(chosen, matcher, job)
    scores = sample_scores(
        matcher, encoded, genuine=SAMPLE_GENUINE, impostor=SAMPLE_IMPOSTORS, job=job, seconds=PAIRING_SECONDS
    )
    return Survey(matcher, dataset, encoded, Distributions(scores.genuine, scores.impostor))
