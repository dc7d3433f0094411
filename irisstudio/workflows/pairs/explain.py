"""One pair in depth: its evidence, why it fails, its figure, and its place among a dataset's pairs."""

import time
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from irisstudio.core.diagnosis import causes as diagnosis
from irisstudio.core.diagnosis.study import Distributions, Study
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Matcher, compare
from irisstudio.core.match.evidence import Curves
from irisstudio.figures.pair import pair_figure
from irisstudio.figures.style import figure_format, save_figure
from irisstudio.formats.listing import ImageRef
from irisstudio.formats.outputs import check_free
from irisstudio.workflows.configure import MatcherChoice
from irisstudio.workflows.dataset import Dataset, eye_key
from irisstudio.workflows.evaluation.encoding import Encoded, encode_dataset
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.single import Picture, prepare_pair

SAMPLE_IMAGES = 300
SAMPLE_PER_EYE = 6
IMPOSTORS_PER_IMAGE = 60
PAIRING_SECONDS = 4.0  # of processor time; a slow matcher's distributions rest on fewer pairs
NEAREST = 10


def study_pair(matcher: Matcher, a: Eye, b: Eye) -> Study:
    """A matcher that selects no points has no curve against N/M, so that of the thesis's matcher is added."""
    comparison = compare(matcher, a, b, explain=True)

    def is_sweep(evidence: object) -> bool:
        return isinstance(evidence, Curves) and evidence.kind == "share"

    if not any(map(is_sweep, comparison.evidence)):
        lent = MATCHERS.create("cremer", {}, a.models).explain(a, b)
        sweeps = [
            replace(each, title=f"{each.title}, by cremer", y_label="cremer's distance")
            for each in lent
            if isinstance(each, Curves) and is_sweep(each)
        ]
        comparison = replace(comparison, evidence=(*comparison.evidence, *sweeps))
    return Study((a, b), comparison)


def write_match_figure(
    a: Picture | Eye,
    b: Picture | Eye,
    path: str | Path,
    matcher: MatcherChoice = None,
    *,
    names: tuple[str, str] = ("", ""),
    overwrite: bool = False,
) -> None:
    """The Match view of two images as a PNG, SVG or PDF file."""
    figure_format(Path(path))
    check_free([Path(path)], overwrite, inputs=[Path(each) for each in (a, b) if isinstance(each, str | Path)])
    prepared = prepare_pair(a, b, matcher)
    save_figure(pair_figure(study_pair(*prepared), names, diagnosis.diagnose(*prepared)), Path(path))


@dataclass(frozen=True, eq=False)
class Survey:
    """A dataset, or a sample of it, as one matcher sees it."""

    matcher: Matcher
    encoded: Encoded
    distributions: Distributions

    def nearest(self, image: ImageRef, eye: Eye) -> list[tuple[str, float]]:
        """The closest images that are not labelled as this one's eye, with their distances."""
        images = [self.encoded.images[position] for position in self.encoded.positions]
        if not images:
            return []
        distances = self.matcher.compare(self.matcher.encode(eye), self.encoded.templates)[0]
        others = [
            (other.name, float(distance))
            for other, distance in zip(images, distances, strict=True)
            if other.name != image.name and not (image.eye and other.eye == image.eye) and np.isfinite(distance)
        ]
        return sorted(others, key=lambda other: other[1])[:NEAREST]


def survey(dataset: Dataset, matcher: Matcher, job: Job | None = None, *, whole: bool = False) -> Survey:
    """Encode a sample of the dataset, or the `whole` of it, and compare a sample of its labelled pairs."""
    job, rng = job or Job(), np.random.default_rng(0)
    encoded = encode_dataset(dataset if whole else dataset.subset(_sample(dataset.images, rng)), matcher, job)
    eyes = np.array([encoded.images[position].eye for position in encoded.positions], str)
    labelled = rng.permutation(np.flatnonzero(eyes != ""))
    genuine, impostor = [np.empty(0)], [np.empty(0)]
    deadline = time.thread_time() + PAIRING_SECONDS
    for done, probe in enumerate(labelled[:-1]):
        job.report("Placing the pair", done, len(labelled))
        later = labelled[done + 1 :]
        mates, strangers = later[eyes[later] == eyes[probe]], later[eyes[later] != eyes[probe]][:IMPOSTORS_PER_IMAGE]
        distances = matcher.compare(encoded.templates.take([probe]), encoded.templates.take(np.r_[mates, strangers]))[0]
        genuine.append(distances[: len(mates)])
        impostor.append(distances[len(mates) :])
        if time.thread_time() > deadline:
            break
    kept = (values[np.isfinite(values)] for values in map(np.concatenate, (genuine, impostor)))
    return Survey(matcher, encoded, Distributions(*kept))


def _sample(images: list[ImageRef], rng: np.random.Generator) -> list[ImageRef]:
    """A few images of each of many eyes, so that there are genuine pairs among them."""
    if len(images) <= SAMPLE_IMAGES:
        return images
    by_eye = defaultdict(list)
    for image in images:
        by_eye[eye_key(image)].append(image)
    groups = list(by_eye.values())
    per_eye = max(SAMPLE_PER_EYE, SAMPLE_IMAGES // len(groups))
    return [image for k in rng.permutation(len(groups)) for image in groups[k][:per_eye]][:SAMPLE_IMAGES]
