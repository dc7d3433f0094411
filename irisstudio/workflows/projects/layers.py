"""New layers for a project, from a segmenter or from another project. Neither ever writes over a person's work."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count

from irisstudio.core.errors import IrisError
from irisstudio.core.segment import Segmenter
from irisstudio.core.segmentation import Failure
from irisstudio.formats.listing import ImageRef
from irisstudio.formats.pairing import Pairing
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.project.settings import DEFAULT_LAYER
from irisstudio.project.store import Project
from irisstudio.workflows.dataset import Dataset
from irisstudio.workflows.runtime.jobs import Job

WRITTEN_TOGETHER = 32  # images; few enough that an edit in the window never waits long for the file


def _free_name(wanted: str, taken: Collection[str]) -> str:
    return next(name for number in count(1) if (name := f"{wanted} {number}" if number > 1 else wanted) not in taken)


def segmenter_layer(project: Project, segmenter: Segmenter) -> str:
    """The layer for a segmenter's proposals. Its name tells the model and the settings, so that runs never mix."""
    details = [model.name for model in segmenter.models.only(["segmenter"]).chosen]
    details += [f"{name}={value}" for name, value in segmenter.changed_settings.items()]
    if segmenter.digest:
        details.append(f"version {segmenter.digest[:6]}")
    taken = {project.own_layer, *(name for name, kind in project.layers().items() if kind != "segmenter")}
    return _free_name(f"{segmenter.name} ({', '.join(details)})" if details else segmenter.name, taken)


@dataclass(frozen=True)
class Proposals:
    layer: str
    made: int
    failures: dict[str, str]


def propose_all(project: Project, segmenter: Segmenter, *, again: bool = False, job: Job | None = None) -> Proposals:
    """Fill the segmenter's own layer. A cancelled run keeps what it has done, and the next goes on from there.

    `again` also replaces the proposals that the layer has.
    """
    layer = segmenter_layer(project, segmenter)
    dataset = Dataset(project.listing(), segmenter)
    kept = {name for name, status in project.statuses(layer).items() if not again or status != "proposed"}
    images = [image for image in dataset.images if image.name not in kept]

    def one(image: ImageRef) -> tuple[str, Entry | Failure]:
        pixels = dataset.pixels(image)
        return image.name, pixels if isinstance(pixels, Failure) else dataset.entry(image, pixels)

    failures: dict[str, str] = {}
    unwritten: list[EntryChange] = []

    def write() -> None:
        changes = tuple(unwritten)
        unwritten.clear()
        project.apply(Edit(f"Run {segmenter.name}", changes))

    try:
        for name, found in (job or Job()).map("Segmenting", one, images):
            if isinstance(found, Failure):
                failures[name] = found.reason
            before, after = project.entry(name, layer), None if isinstance(found, Failure) else found
            if (before or after) and (before is None or before.status == "proposed"):
                unwritten.append(EntryChange(name, layer, before, after, "segmenter"))
            if len(unwritten) == WRITTEN_TOGETHER:
                write()
    finally:
        if unwritten:
            write()
    return Proposals(layer, len(images) - len(failures), failures)


def proposal_confidences(dataset: Dataset, job: Job | None = None) -> dict[str, float | None]:
    """The confidence of what each image of a project starts from; an image with no proposal is left out."""
    project = dataset.project
    assert project and dataset.segmenter
    confidences = project.confidences(propose_all(project, dataset.segmenter, job=job).layer)
    for layer in reversed(dataset.layers[1:]):
        confidences |= project.confidences(layer)
    return confidences


@dataclass(frozen=True)
class Merge:
    edit: Edit
    """Apply this to the project."""
    layers: dict[str, int]
    """Each new layer, with its number of images."""
    unpaired: list[str]

    def describe(self) -> str:
        if not self.layers:
            return "The other project has nothing that this one lacks."
        added = ", ".join(f"{name} ({images:,} images)" for name, images in self.layers.items())
        left_out = f" {len(self.unpaired):,} of its images are not in this project." if self.unpaired else ""
        return f"Added the layer{'s' * (len(self.layers) > 1)} {added}.{left_out}"


def plan_merge(project: Project, other: Project, job: Job | None = None) -> Merge:
    """Another project's layers as new layers of this one, less those whose entries one of its layers has already."""
    job = job or Job()
    theirs, ours = other.layers(), project.layers()
    if not theirs:
        raise IrisError(f"{other.path} holds no annotations.")
    annotated = {name for layer in theirs for name in other.statuses(layer)}
    paired = _pair(project, other)
    if annotated.isdisjoint(paired):
        raise IrisError(f"No image annotated in {other.path} is in this project.")
    changes: list[EntryChange] = []
    added: dict[str, int] = {}
    for layer, kind in theirs.items():
        names = [name for name in other.statuses(layer) if name in paired]
        entries: dict[str, Entry] = {}
        for done, name in enumerate(names):
            job.report(f"Reading {layer}", done, len(names))
            if entry := other.entry(name, layer):
                entries[paired[name]] = entry
        if not entries or any(_holds(project, existing, entries) for existing in ours):
            continue
        taken = {*ours, *added, project.own_layer, DEFAULT_LAYER}
        target = _free_name(f"{layer} ({other.path.stem})" if layer in taken else layer, taken)
        added[target] = len(entries)
        for name, entry in entries.items():
            copy = Entry(entry.status, entry.segmentation, entry.origin, entry.assisted, entry.time)  # a new revision
            changes.append(EntryChange(name, target, None, copy, kind))
    return Merge(Edit(f"Merge {other.path.name}", tuple(changes)), added, sorted(annotated - paired.keys()))


def _holds(project: Project, layer: str, entries: dict[str, Entry]) -> bool:
    """Copies of an entry share its time, in whichever project and layer they are."""
    return all(
        (held := project.entry(name, layer)) and (held.time, held.segmentation) == (entry.time, entry.segmentation)
        for name, entry in entries.items()
    )


def _pair(ours: Project, theirs: Project) -> dict[str, str]:
    """Their names to ours. A namesake with other content is left out, as are two that would become one."""
    pairing, our_hashes, their_hashes = Pairing(ours.images(), ours.root), ours.hashes(), theirs.hashes()
    paired = {image.name: found.name for image in theirs.images() if (found := pairing.find(image.name))}
    claims = Counter(paired.values())

    def differ(name: str, our_name: str) -> bool:
        return name in their_hashes and our_name in our_hashes and their_hashes[name].hash != our_hashes[our_name].hash

    return {a: b for a, b in paired.items() if (a == b or claims[b] == 1) and not differ(a, b)}
