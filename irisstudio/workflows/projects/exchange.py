"""Annotations into a project from other tools' files, and its ground truth out to them."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Failure, MaskKind
from irisstudio.formats.annotations.base import Annotations, Outgoing
from irisstudio.formats.annotations.catalogue import READABLE, WRITABLE, Format, choose
from irisstudio.formats.listing import ImageRef, Listing
from irisstudio.formats.names import printable
from irisstudio.formats.outputs import AlreadyThere, check_free, paths_under, write_bytes
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.project.store import Project
from irisstudio.workflows.configure import MatcherChoice, matcher_of, models_of
from irisstudio.workflows.dataset import as_project
from irisstudio.workflows.eyes import with_boundaries
from irisstudio.workflows.projects.relink import changed_images, record_hashes
from irisstudio.workflows.runtime.jobs import Job


@dataclass(frozen=True)
class Import:
    edit: Edit
    unpaired: list[str]
    notes: list[str]
    layer: str

    @property
    def replaced(self) -> list[str]:
        """The images that have an entry in the layer already."""
        return [change.image for change in self.edit.changes if change.before]

    @property
    def summary(self) -> str:
        return f"Imported {len(self.edit.changes)} images into the layer {self.layer}."


def read_annotations(
    project: Project, source: str | Path, format: str, layer: str, iris_value: str | None = None, job: Job | None = None
) -> Import:
    """Read all of `source` into an edit, which is not applied yet."""
    read, source, job = choose(READABLE, format, "import").read, Path(source), job or Job()
    assert read
    if not (layer := printable(layer.strip())):
        raise IrisError("The layer needs a name.")
    if iris_value is not None:
        if format != "masks":
            raise IrisError("Only the format masks takes an iris value.")
        read = partial(read, iris_value=str(iris_value))
    listing, origin = project.listing(), printable(source.resolve().name)
    annotations = read(source, listing, partial(job.report, f"Reading {origin}"))
    if not annotations.found:
        raise IrisError(_why_nothing(source, format, annotations, listing))
    problems = {name: found.problem() for name, found in annotations.found.items() if found.base is None}
    if unfinished := [name for name, problem in problems.items() if problem]:
        annotations.notes.append(
            f"{len(unfinished)} form no ring, so came in as proposals to correct. {unfinished[0]}: "
            f"{problems[unfinished[0]]}"
        )
    proposed = annotations.proposed.union(unfinished)
    changes = []
    for name, found in annotations.found.items():
        entry = Entry("proposed" if name in proposed else "accepted", found, origin)
        changes.append(EntryChange(name, layer, project.entry(name, layer), entry, "import"))
    record_hashes(project, [image for image in listing.images if image.name in annotations.found], job)
    edit = Edit(f"Import {origin}", tuple(changes), is_import=True)
    return Import(edit, annotations.unpaired, annotations.notes, layer)


def _why_nothing(source: Path, format: str, annotations: Annotations, listing: Listing) -> str:
    if annotations.notes:
        return f"Nothing in {source} could be imported: {annotations.notes[-1]}"
    if annotations.unpaired:
        theirs, ours = annotations.unpaired[0], listing.images[0].name
        return f"Nothing in {source} names one image of this project: it has names like {theirs}, not like {ours}."
    return f"{source} holds no annotations in the format {format}."


def import_annotations(
    project: str | Path | Project,
    source: str | Path,
    format: str,
    layer: str,
    *,
    iris_value: str | None = None,
    overwrite: bool = False,
    job: Job | None = None,
) -> Import:
    """Read all of `source` into a layer, or none of it."""
    project = as_project(project)
    result = read_annotations(project, source, format, layer, iris_value, job)
    if result.replaced and not overwrite:
        first = result.replaced[0]
        raise AlreadyThere(f"The layer {layer} already has {first}; choose another layer or pass --overwrite.")
    project.apply(result.edit)
    return result


def undoing_import(project: Project, layer: str | None = None) -> Edit:
    """The edit that takes back the newest import. Images that were edited since keep their edits."""
    if (edit := project.last_import(layer)) is None:
        raise IrisError(f"There is no import to undo{f' in the layer {layer}' if layer else ''}.")
    return replace(edit.inverse(), label=f"Undo: {edit.label}")


@dataclass
class Export:
    destination: Path
    written: list[str] = field(default_factory=list)
    proposals: int = 0
    """How many entries were left out because no one has accepted them."""
    unusable: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        left_out = f"{self.proposals} proposals" + f" and {self.unusable} unusable images" * bool(self.unusable)
        return f"Exported {len(self.written)} images to {printable(str(self.destination))}; left out {left_out}."


def export_annotations(
    project: str | Path | Project,
    destination: str | Path,
    format: str,
    layer: str | None = None,
    *,
    mask_kind: MaskKind = "iris",
    matcher: MatcherChoice = None,
    overwrite: bool = False,
    job: Job | None = None,
) -> Export:
    """Write a layer's ground truth, by default the person's own. Proposals and unusable images are left out."""
    project = as_project(project)
    chosen, job, layer = choose(WRITABLE, format, "export"), job or Job(), layer or project.own_layer
    project.check_layer(layer)
    if matcher and format != "templates":
        raise IrisError("Only the format templates takes a matcher.")
    listing = project.listing(layer)
    statuses = project.statuses(layer, confirmed=True)
    models = project.models().using(models_of(matcher))
    counts = Counter(statuses.values())
    result = Export(Path(destination), proposals=counts["proposed"], unusable=counts["unusable"])
    if not (images := [image for image in listing.images if statuses.get(image.name) in ("accepted", "edited")]):
        raise IrisError(f"The layer {layer} has no ground truth to export: left out {result.proposals} proposals.")
    paths = _paths(chosen, result.destination, images)
    every = [result.destination] if chosen.join else [path for files in paths.values() for path in files]
    check_free(every, overwrite, listing)
    encoder, fitted = matcher_of(matcher, models) if format == "templates" else None, []

    def encode(image: ImageRef) -> Any:
        if not (entry := project.entry(image.name, layer, confirmed=True)):
            return Failure("Another window removed its entry.")
        folder = paths[image.name][0].parent if paths else result.destination.parent
        path = listing.root / image.path
        item = Outgoing(image, path, entry.segmentation, entry.status, folder, mask_kind, encoder, models)
        try:
            assert chosen.encode
            if (ready := item if chosen.holds_masks else _with_ring(item)) is not item:
                fitted.append(image.name)
            return chosen.encode(ready)
        except IrisError as error:
            return Failure(str(error))

    parts = {}
    for image, encoded in zip(images, job.map("Exporting", encode, images), strict=True):
        if isinstance(encoded, Failure):
            result.failures[image.name] = encoded.reason
            continue
        result.written.append(image.name)
        if chosen.join:
            parts[image.name] = encoded
        else:
            for path, data in zip(paths[image.name], encoded, strict=True):
                write_bytes(path, data)
    if not result.written:
        raise IrisError(f"No image could be exported; {images[0].name}: {result.failures[images[0].name]}")
    if chosen.join:
        write_bytes(result.destination, chosen.join(parts))
    if drafts := project.drafts(layer):
        result.notes.append(f"Drafts that wait to be confirmed, and were left out: {drafts:,}.")
    if fitted:
        result.notes.append(f"{len(fitted)} masks have no boundaries, so were written with those that fit them best.")
    if project.layers()[layer] == "search":
        result.notes.append(
            "This layer's boundaries were moved to get a better match; do not use them as ground truth."
        )
    changed = changed_images(project, job, result.written)
    result.notes += [f"The file of {name} has changed since it was annotated." for name in changed]
    return result


def _paths(chosen: Format, destination: Path, images: list[ImageRef]) -> dict[str, list[Path]]:
    """Each image's own files; none in a format that joins them."""
    if chosen.join:
        return {}
    if destination.exists() and not destination.is_dir():
        raise IrisError(f"{destination} is a file; this format needs a folder.")
    by_ending = [paths_under(destination, (image.name for image in images), ending) for ending in chosen.endings]
    return {image.name: [paths[image.name] for paths in by_ending] for image in images}


def _with_ring(item: Outgoing) -> Outgoing:
    """A mask that came without boundaries gets the ones that fit it."""
    if isinstance(ring := with_boundaries(item.segmentation, item.shape), Failure):
        raise IrisError(ring.reason)
    ring.boundaries()  # raises if they form no ring
    return item if ring is item.segmentation else replace(item, segmentation=ring)
