"""What the `network` segmenter learns from: a dataset's ground truth, and proposals that matching confirms."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Templates
from irisstudio.core.segment.network.segmenter import Network
from irisstudio.core.segment.network.training.examples import Label, label_of_curves, label_of_mask
from irisstudio.core.segment.proposals import propose_mask
from irisstudio.core.segmentation import Failure, Segmentation
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.workflows.datasets.contents import changed_images
from irisstudio.workflows.datasets.dataset import Dataset, eye_key
from irisstudio.workflows.runtime.jobs import Job

CONFIRMING_DISTANCE = 0.35  # of the matcher daugman; well under its threshold
GUESSED_WEIGHT = 0.03  # of a proposal's boundaries under the eyelids, which matching cannot confirm


@dataclass(frozen=True)
class Labelled:
    image: ImageRef
    label: Label
    truth: Segmentation
    """What a result is scored against."""


def eyes_aside(images: Sequence[ImageRef], share: float) -> set[str]:
    """Eyes to test on, never all of them. Chosen by name, they stay largely the same as annotations are added."""
    eyes = sorted({eye_key(image) for image in images}, key=lambda eye: hashlib.sha256(ascii(eye).encode()).digest())
    return set(eyes[: min(math.ceil(share * len(eyes)), len(eyes) - 1)])


def ground_truth(dataset: Dataset, layer: str, job: Job) -> dict[str, Labelled | Failure]:
    """Each accepted or edited entry of a layer, by image name, or why it cannot be learned from."""
    project = dataset.project
    if project is None:
        return {}
    entries = dict(project.entries(layer, confirmed=True))
    marked = {name: entry.segmentation for name, entry in entries.items() if entry.is_ground_truth}
    changed = set(changed_images(project, job, list(marked)))
    network = Network(dataset.models)

    def one(image: ImageRef) -> tuple[str, Labelled | Failure]:
        if image.name in changed:
            return image.name, Failure("The image's file has changed since it was annotated.")
        try:
            return image.name, _labelled(image, dataset.read(image), marked[image.name], network)
        except IrisError as error:
            return image.name, Failure(str(error))

    return dict(job.map("Reading annotations", one, [image for image in dataset.images if image.name in marked]))


def _labelled(image: ImageRef, pixels: Array, marked: Segmentation, network: Network) -> Labelled:
    shape = pixels.shape[:2]
    if marked.base is not None:
        return Labelled(image, label_of_mask(marked.mask(shape), marked.pupil), marked)
    if problem := marked.why_unfinished():
        raise IrisError(problem)
    if not (marked.upper or marked.lower):
        # Boundaries alone would teach that eyelids never cover the iris, so the network keeps its own.
        marked = replace(propose_mask(network, pixels, marked), occlusion=None)
    return Labelled(image, label_of_curves(marked, shape), marked)


def confirmed_by_matching(dataset: Dataset, images: Sequence[ImageRef], job: Job) -> list[Labelled]:
    """Model-labelled images: the network's proposals whose median distance to their eye's other images is low."""
    matcher = MATCHERS.create("daugman", {}, dataset.models)
    wanted = {image.name for image in images}
    eyes = {image.eye for image in images} - {""}
    family = sorted((image for image in dataset.images if image.eye in eyes), key=eye_key)
    proposals = replace(dataset.subset(family), segmenter=Network(dataset.models), layers=())

    def encode(eye: Eye) -> tuple[Label, Templates]:
        label = label_of_curves(replace(eye.segmentation, occlusion=None), eye.image.shape[:2])
        return replace(label, hidden_weight=GUESSED_WEIGHT), matcher.encode(eye)

    confirmed = []
    for _, results in groupby(proposals.map_eyes("Labelling by matching", encode, job), lambda each: each[0].eye):
        mates = [(image, *result) for image, result in results if not isinstance(result, Failure)]
        if len(mates) < 2:
            continue
        gallery = Templates.join([template for _, _, template in mates])
        for own, (image, label, template) in enumerate(mates):
            distances = np.nan_to_num(np.delete(matcher.compare(template, gallery)[0], own), nan=1.0)
            if image.name in wanted and np.median(distances) < CONFIRMING_DISTANCE:
                confirmed.append(Labelled(image, label, label.curves))
    return confirmed
