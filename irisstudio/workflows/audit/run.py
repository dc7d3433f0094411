"""Looking for errors in a database itself. An audit changes nothing."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from irisstudio.core.annotate.misfit import misfit
from irisstudio.core.arrays import Array, to_grey
from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.duplicates import is_copy, look_alikes, thumbnail
from irisstudio.core.segment import SEGMENTERS
from irisstudio.core.segmentation import DOUBTFUL, Failure, Segmentation
from irisstudio.core.support.display import brief
from irisstudio.formats.annotations import circles_csv
from irisstudio.formats.inputs import content_hash
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.workflows.audit.findings import TITLES, Finding
from irisstudio.workflows.audit.labels import LabelCheck
from irisstudio.workflows.audit.patterns import shared_patterns
from irisstudio.workflows.configure import MatcherChoice, matcher_of, models_of
from irisstudio.workflows.datasets.contents import changed_images
from irisstudio.workflows.datasets.dataset import Dataset, Source, open_dataset
from irisstudio.workflows.evaluation.plan import Plan, Trials
from irisstudio.workflows.evaluation.run import evaluate
from irisstudio.workflows.runtime.jobs import Job


@dataclass(frozen=True)
class Audit:
    """What an audit found, and the images that it could not check."""

    findings: list[Finding]
    failures: dict[str, str]
    """The images that could not be checked in full, with the reason."""
    labels_checked: bool
    labelling: str = ""
    """How the eye labels were read, as a sentence."""

    __repr__ = brief

    def summary(self) -> dict[str, object]:
        found = [{"kind": each.kind, "images": list(each.images), "reason": each.reason} for each in self.findings]
        return {"findings": found, "labels": self.labelling}


@dataclass(frozen=True, eq=False)
class _Look:
    """What one reading of an image gives."""

    pixels: bytes
    """A hash of them."""
    thumbnail: Array
    misfits: list[Finding]
    unchecked: str = ""


def audit(
    source: Source,
    matcher: MatcherChoice = None,
    job: Job | None = None,
    *,
    layers: Sequence[str] | None = None,
    annotations: Mapping[str, Segmentation] | None = None,
) -> Audit:
    """Look for wrong eye labels, shared patterns, duplicate images, and annotations that do not fit their image.

    Parameters
    ----------
    source
        A folder, a list, a project, a dataset or the paths of some images.
    matcher
        The matcher by which labels are checked; the default one unless given.
    job
        For progress and cancelling.
    layers
        The layers of a project to check; unless given, those of people and of imports.
    annotations
        Segmentations to check, by image name; unless given, the circles that a list has.

    Returns
    -------
    Audit
        The `findings`, each with its `kind`, `images` and `reason`; and the images that could not be checked.

    Raises
    ------
    IrisError
        If the source cannot be listed, or lacks one of the layers.

    Examples
    --------
    >>> irisstudio.audit("eyes/images/001-L").findings
    []
    """
    job = job or Job()
    dataset = open_dataset(source, models=models_of(matcher))
    matcher = matcher_of(matcher, dataset.models)
    given = _listed_circles(dataset) if annotations is None else annotations
    # The segmenter alone, so that a bad annotation cannot pass for a bad label.
    dataset = open_dataset(dataset, segmenter=dataset.segmenter or SEGMENTERS.default)
    layers = _layers(dataset, layers)
    looked = job.map(
        "Checking images", lambda image: _look(dataset, image, layers, given), dataset.images, picklable=True
    )
    results = dict(zip(dataset.images, looked, strict=True))
    looks = {image: look for image, look in results.items() if isinstance(look, _Look)}
    failures = {image.name: look.reason for image, look in results.items() if isinstance(look, Failure)}
    failures |= {image.name: look.unchecked for image, look in looks.items() if look.unchecked}
    findings = [*_duplicates(dataset, looks, job), *(each for look in looks.values() for each in look.misfits)]
    if dataset.project:
        changed = changed_images(dataset.project, job, [image.name for image in dataset.images])
        findings += [Finding("changed-file", (name,), "The file changed since it was annotated.") for name in changed]
    findings += shared_patterns(dataset, job)
    labels_checked = False
    if Trials(dataset.images, Plan()).is_labelled:
        result = evaluate(dataset, matcher, job)
        failures = failures | result.failures
        labels_checked = True
        findings += LabelCheck(result).findings()
    return Audit(
        sorted(findings, key=lambda finding: list(TITLES).index(finding.kind)),
        failures,
        labels_checked,
        dataset.listing.labelling,
    )


def _listed_circles(dataset: Dataset) -> Mapping[str, Segmentation]:
    listing = dataset.listing
    if dataset.project or not listing.images or not set(circles_csv.CIRCLES) <= listing.images[0].columns.keys():
        return {}
    return circles_csv.segmentations_in(listing.root / listing.source, listing)


def _layers(dataset: Dataset, named: Sequence[str] | None) -> Sequence[str]:
    if dataset.project is None:
        if named:
            raise IrisError("Only a project has layers.")
        return ()
    for layer in named or ():
        dataset.project.check_layer(layer)
    return named or [layer for layer, kind in dataset.project.layers().items() if kind in ("person", "import")]


def _look(
    dataset: Dataset, image: ImageRef, layers: Sequence[str], given: Mapping[str, Segmentation]
) -> _Look | Failure:
    """Read one image, and gather what the audit needs of it: its fingerprints, and annotations that do not fit."""
    if isinstance(pixels := dataset.pixels(image), Failure):
        return pixels
    grey = to_grey(pixels)
    marked = {"": given[image.name]} if image.name in given else {}  # by layer
    for layer in layers:
        if dataset.project and (entry := dataset.project.entry(image.name, layer)) and entry.status != "unusable":
            marked[layer] = entry.segmentation
    pixels_hash = hashlib.sha256(repr(pixels.shape).encode() + pixels.tobytes()).digest()
    look = _Look(pixels_hash, thumbnail(grey), [])
    if marked and dataset.segmenter:
        opinion = dataset.segmenter.segment(pixels)
        if isinstance(opinion, Failure) or opinion.problem() or _is_unsure(opinion):
            return replace(look, unchecked="The segmenter is too unsure of it to check its annotation.")
        for layer, segmentation in marked.items():
            if problem := misfit(grey, segmentation, opinion):
                where = f"the layer {layer}" if layer else "its annotation"
                look.misfits.append(Finding("annotation", (image.name,), f"In {where}, {problem}.", layer=layer))
    return look


def _is_unsure(opinion: Segmentation) -> bool:
    """A segmenter that gives no confidence is believed. One that is unsure does not contradict a person."""
    return opinion.confidence is not None and opinion.confidence < DOUBTFUL


def _duplicates(dataset: Dataset, looks: Mapping[ImageRef, _Look], job: Job) -> Iterator[Finding]:
    """Find the images that have the same pixels, and those that seem to be resized or saved again."""
    by_pixels: defaultdict[bytes, list[ImageRef]] = defaultdict(list)
    for image, look in looks.items():
        by_pixels[look.pixels].append(image)
    for group in (group for group in by_pixels.values() if len(group) > 1):
        with suppress(OSError):
            is_one_file = len({content_hash(dataset.path(image)) for image in group}) == 1
            yield _duplicate(group, "The files are identical" if is_one_file else "The files hold the same pixels")
    distinct = [group[0] for group in by_pixels.values()]
    thumbnails = np.array([looks[each].thumbnail for each in distinct])
    pairs = [(distinct[a], distinct[b]) for a, b in look_alikes(thumbnails)]

    def confirm(pair: Sequence[ImageRef]) -> bool:
        with suppress(IrisError):
            return is_copy(*(to_grey(dataset.read(image)) for image in pair))
        return False

    for pair, is_same in zip(pairs, job.map("Comparing look-alikes", confirm, pairs, picklable=True), strict=True):
        if is_same:
            yield _duplicate(pair, "One seems to be a copy of the other, resized or saved again")


def _duplicate(group: Sequence[ImageRef], how: str) -> Finding:
    eyes = list(dict.fromkeys(image.eye for image in group if image.eye))
    labels = f", under the labels {' and '.join(eyes)}" if len(eyes) > 1 else ""
    names = tuple(image.name for image in group)
    return Finding("duplicate", names, f"{how}{labels}.", (names[0], names[1]))
