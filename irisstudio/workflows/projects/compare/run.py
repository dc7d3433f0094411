"""Two layers of a project against each other: annotators' agreement, or a segmenter's accuracy."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from irisstudio.core.annotate.attributes import Attribute
from irisstudio.core.annotate.categories import Category
from irisstudio.core.annotate.consensus import paired_landmarks
from irisstudio.core.arrays import Box, Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.overlap import boundary_errors, mask_scores
from irisstudio.core.segment.from_mask import with_boundaries
from irisstudio.core.segmentation import PARTS, Failure, MaskKind, Segmentation, box_covering
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.listings.people import person_of
from irisstudio.project.records import CONFIRMED, Details
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.contents import Sizes
from irisstudio.workflows.datasets.dataset import as_project
from irisstudio.workflows.projects.compare.result import USABILITY, Answers, LayerComparison, ScoreByName, class_score
from irisstudio.workflows.runtime.jobs import Job

SCORED_TOGETHER = 50  # images a task, which spreads the cost of a query and of a thread's turn
NOT_A_NUMBER = Failure("One of its outlines holds a value that is not a number.")


def compare_layers(
    project: str | Path | Project,
    first: str,
    second: str,
    *,
    mask_kind: MaskKind = "iris",
    names: Collection[str] | None = None,
    job: Job | None = None,
) -> LayerComparison:
    """Measure how far two layers of a project agree. It reads no pixels, so the images may be offline.

    Parameters
    ----------
    project
        A project, or the path of its file.
    first, second
        The layers' names. The first is the reference for E2. A draft counts as the confirmed version behind it.
    mask_kind
        `iris` scores all iris between the eyelids; `usable` takes out painted lashes and glints.
    names
        Compare only those of the project's images that have these names.
    job
        For progress, cancelling and the number of cores.

    Returns
    -------
    LayerComparison
        Each image's scores, with masks' as fractions and boundaries' in pixels, and their summary.

    Raises
    ------
    IrisError
        If the project lacks one of the layers.

    Examples
    --------
    >>> import irisstudio
    >>> project = irisstudio.new_project("compared.iris", "eyes/images")
    >>> _ = irisstudio.import_annotations(project, "eyes/circles.csv", "csv", "circles")
    >>> _ = irisstudio.import_annotations(project, "eyes/masks", "masks", "masks")
    >>> irisstudio.compare_layers(project, "circles", "masks").summary()["images"]
    40
    """
    project = as_project(project)
    if mask_kind not in ("iris", "usable"):
        raise IrisError(f"The kind of mask is iris or usable, not '{mask_kind}'.")
    for layer in (first, second):
        # The window compares again the images that were edited, and an undo may have taken a layer's last entry.
        project.check_layer(layer, may_be_emptied=names is not None)
    images = [image for image in project.images() if names is None or image.name in names]
    one, other = _Layer(project, first), _Layer(project, second)
    shared = [image for image in images if one.counts(image.name) and other.counts(image.name)]
    both_were_asked = one.has_own_marks and other.has_own_marks
    categories = project.settings.categories if both_were_asked else ()
    attributes = project.settings.attributes if both_were_asked else ()
    scorer = _Scorer(project, first, second, mask_kind, categories, Sizes(project))
    batches = [shared[start : start + SCORED_TOGETHER] for start in range(0, len(shared), SCORED_TOGETHER)]
    results: dict[str, ScoreByName | Failure] = {}
    for batch in (job or Job()).map("Comparing layers", scorer, batches, picklable=True):
        results |= batch
    scores = {name: result for name, result in results.items() if not isinstance(result, Failure)}
    return LayerComparison(
        first=first,
        second=second,
        mask_kind=mask_kind,
        scores=dict(sorted(scores.items(), key=lambda item: item[1]["iou"])),
        failures={name: result.reason for name, result in results.items() if isinstance(result, Failure)},
        only_in_first=[image.name for image in images if one.counts(image.name) and not other.counts(image.name)],
        only_in_second=[image.name for image in images if other.counts(image.name) and not one.counts(image.name)],
        categories=categories,
        questions=(USABILITY, *attributes),
        answers=_answers(images, one, other, attributes),
        people={image.name: person_of(image) for image in images if image.name in one.statuses},
        drafts=(project.drafts(first), project.drafts(second)),
    )


class _Layer:
    """What a layer says about each image, short of its segmentations."""

    def __init__(self, project: Project, name: str) -> None:
        kind = project.layers().get(name)
        self.statuses = project.statuses(name, confirmed=True)
        self.details = project.details(name)
        # In a person's layer, `proposed` marks unfinished work. In any other it is the result to be judged.
        self._left_out = (None, "unusable", "proposed") if kind == "person" else (None, "unusable")
        self.has_own_marks = kind == "person" or bool(self.details) or project.uses_classes(name)
        """Whether a missing tick or region is its author's opinion. A segmenter was never asked."""

    def counts(self, image: str) -> bool:
        return self.statuses.get(image) not in self._left_out

    def usability(self, image: str) -> str | None:
        """`usable` or `unusable`; None if no one has given a verdict."""
        status = self.statuses.get(image)
        if status not in CONFIRMED:
            return None
        return "unusable" if status == "unusable" else "usable"


def _answers(
    images: Sequence[ImageRef], one: _Layer, other: _Layer, attributes: Sequence[Attribute]
) -> dict[str, Answers]:
    """Both layers' answers about each image: its usability, and then its attributes.

    Attributes are compared only where both found the image usable, since no one need describe one that is not.
    """
    answers: dict[str, Answers] = {}
    distinct: dict[Answers, Answers] = {}  # most images share their answers, and a project may hold a million
    nothing = Details()
    for image in images:
        first, second = one.usability(image.name), other.usability(image.name)
        if not first or not second:
            continue
        own = one.details.get(image.name, nothing).attributes
        theirs = other.details.get(image.name, nothing).attributes
        asked = attributes if first == second == "usable" else ()
        given = ((first, second), *(_answer(attribute, own, theirs) for attribute in asked))
        answers[image.name] = distinct.setdefault(given, given)
    return answers


def _answer(attribute: Attribute, first: Mapping[str, str], second: Mapping[str, str]) -> tuple[str, str]:
    unset = attribute.unset
    return first.get(attribute.name, unset), second.get(attribute.name, unset)


@dataclass(frozen=True)
class _Scorer:
    """Scores a batch of images. It is an object so that it can be sent to other processes."""

    project: Project
    first: str
    second: str
    mask_kind: MaskKind
    categories: Sequence[Category]
    sizes: Sizes

    def __call__(self, images: Sequence[ImageRef]) -> dict[str, ScoreByName | Failure]:
        """The scores of each image in a batch, by name."""
        names = [image.name for image in images]
        first = self.project.entries_of(names, self.first, confirmed=True)
        second = self.project.entries_of(names, self.second, confirmed=True)
        results: dict[str, ScoreByName | Failure] = {}
        for image in images:
            if image.name not in first or image.name not in second:
                results[image.name] = Failure("Its entry was removed during the comparison.")
            elif isinstance(shape := self.sizes.of(image), Failure):
                results[image.name] = shape
            else:
                pair = first[image.name].segmentation, second[image.name].segmentation
                scores = compare_segmentations(*pair, shape, self.mask_kind) | _class_scores(*pair, self.categories)
                results[image.name] = scores if all(map(math.isfinite, scores.values())) else NOT_A_NUMBER
        return results


def compare_segmentations(a: Segmentation, b: Segmentation, shape: Shape, mask_kind: MaskKind = "iris") -> ScoreByName:
    """The mask scores and the boundary errors of two versions of an image of (height, width)."""
    box = joint_box(a, b, shape)
    scores = mask_scores(a.mask_in(box, mask_kind), b.mask_in(box, mask_kind), shape[0] * shape[1])
    a = _outlined(a, shape)
    b = _outlined(b, shape)
    for part in PARTS:
        if (one := a.boundary(part)) and (other := b.boundary(part)):
            scores |= {f"{part}_{error}_px": value for error, value in boundary_errors(one, other).items()}
    return scores


def joint_box(a: Segmentation, b: Segmentation, shape: Shape) -> Box:
    """The part of an image that either mask can reach."""
    first, second = a.box(shape), b.box(shape)
    left = min(first[0], second[0])
    top = min(first[1], second[1])
    right = max(first[0] + first[2], second[0] + second[2])
    bottom = max(first[1] + first[3], second[1] + second[3])
    return left, top, right - left, bottom - top


def _outlined(found: Segmentation, shape: Shape) -> Segmentation:
    """A mask that came without boundaries is judged by those that fit it."""
    fitted = with_boundaries(found, shape)
    return found if isinstance(fitted, Failure) else fitted


def _class_scores(a: Segmentation, b: Segmentation, categories: Sequence[Category]) -> ScoreByName:
    """A class that neither version marks has no score."""
    scores: ScoreByName = {}
    for category in categories:
        scores |= _region_scores(a, b, category) if category.kind == "region" else _point_scores(a, b, category)
    return scores


def _region_scores(a: Segmentation, b: Segmentation, category: Category) -> ScoreByName:
    first = [region.pixels for region in a.regions if region.category == category.id]
    second = [region.pixels for region in b.regions if region.category == category.id]
    box = box_covering(first + second)
    _, _, width, _ = box
    if not width:
        return {}
    iou = 0.0
    if first and second:
        iou = mask_scores(first[0].window(*box) > 0, second[0].window(*box) > 0)["iou"]
    return {class_score(category, "iou"): iou}


def _point_scores(a: Segmentation, b: Segmentation, category: Category) -> ScoreByName:
    first = [point for point in a.landmarks if point.category == category.id]
    second = [point for point in b.landmarks if point.category == category.id]
    if not first and not second:
        return {}
    pairs, unpaired = paired_landmarks(first, second)
    scores: ScoreByName = {class_score(category, "unpaired"): len(unpaired)}
    if pairs:
        gaps = [math.hypot(one.x - other.x, one.y - other.y) for one, other in pairs]
        scores[class_score(category, "distance_px")] = fmean(gaps)
    return scores
