"""Writing a layer's ground truth for other tools."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from irisstudio import __version__
from irisstudio.core.errors import IrisError
from irisstudio.core.segment import SEGMENTERS
from irisstudio.core.segmentation import Failure, MaskKind, Segmentation
from irisstudio.core.support.display import brief
from irisstudio.core.support.words import counted
from irisstudio.formats.annotations.catalogue import WRITABLE, check_option, format_named
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.annotations.shared.destination import Destination
from irisstudio.formats.annotations.shared.outgoing import Outgoing, Writing
from irisstudio.formats.annotations.shared.remarks import Remarks
from irisstudio.formats.annotations.shared.vocabulary import BUILT_IN
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.names import printable
from irisstudio.project.images import hash_of
from irisstudio.project.records import GROUND_TRUTH, Entry
from irisstudio.project.store import Project
from irisstudio.workflows.configure import MatcherChoice, matcher_of, models_of
from irisstudio.workflows.datasets.dataset import CHANGED, as_project, drafts_note
from irisstudio.workflows.projects.exchange.subsets import Shares, Split, split_by_person
from irisstudio.workflows.runtime.jobs import Job

PROGRESS_STEPS = 200
"""The images go to the workers in about so many batches, if the format is light enough."""
LARGEST_BATCH = 100  # images, whose files wait in memory


@dataclass
class Export:
    """What an export wrote, and what it left out.

    Attributes
    ----------
    written
        The names of the exported images.
    proposals, unusable
        How many entries were left out because no one has accepted them, or because they are marked unusable.
    drafts
        How many edits wait to be confirmed. The last confirmed version of each was exported, if it has one.
    failures
        Why an image could not be written, by its name.
    subsets
        In a split export, `train`, `val` or `test` by image name.
    """

    destination: Path
    manifest: Path
    written: list[str] = field(default_factory=list)
    proposals: int = 0
    unusable: int = 0
    drafts: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    subsets: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    __repr__ = brief

    @property
    def summary(self) -> str:
        text = f"Exported {counted(len(self.written), 'image')} to {printable(str(self.destination))}"
        if self.subsets:
            sizes = [f"{count:,} {subset}" for subset, count in Counter(self.subsets.values()).items()]
            text += f" ({', '.join(sizes)})"
        left_out = [(self.proposals, "proposal"), (self.unusable, "unusable image")]
        listed = " and ".join(counted(count, noun) for count, noun in left_out if count)
        return f"{text}; left out {listed}." if listed else f"{text}."


def export_annotations(
    project: str | Path | Project,
    destination: str | Path,
    format: str,
    layer: str | None = None,
    *,
    mask_kind: MaskKind = "iris",
    matcher: MatcherChoice = None,
    split: Shares | None = None,
    seed: int = 0,
    overwrite: bool = False,
    job: Job | None = None,
) -> Export:
    """Write a layer's confirmed ground truth for other tools, with a manifest.

    Parameters
    ----------
    project
        A project, or its path.
    destination
        A file for `csv` and `templates`, a file or a folder for `coco`, and otherwise a folder.
    format
        `csv`, `masks`, `classes`, `coco`, `yolo`, `labelme`, `usit`, `osiris`, `strips` or `templates`.
    layer
        By default the person's own.
    mask_kind
        For `masks` and `osiris`: `usable` takes lashes and glints out of the iris.
    matcher
        For `templates`: a matcher or its name.
    split
        The percentages of the training, validation and test sets, as in `(70, 15, 15)`. No person is in two.
    seed
        Chooses who goes into which set.
    overwrite
        Whether to replace an earlier export. Its files that this one lacks are removed.
    job
        Reports progress, and can cancel.

    Returns
    -------
    Export
        What was written and what was left out.

    Raises
    ------
    IrisError
        If the layer has no ground truth, or the destination is taken. Nothing has been written then.

    Examples
    --------
    >>> import irisstudio
    >>> irisstudio.new_project("outgoing.iris", "eyes/images").close()
    >>> _ = irisstudio.import_annotations("outgoing.iris", "eyes/circles.csv", "csv", "truth")
    >>> result = irisstudio.export_annotations("outgoing.iris", "truth-coco", "coco", "truth", split=(50, 50))
    >>> sorted(set(result.subsets.values()))
    ['train', 'val']
    """
    project = as_project(project)
    chosen = format_named(WRITABLE, format, "export")
    check_option(chosen, "matcher", matcher)
    check_option(chosen, "mask_kind", None if mask_kind == "iris" else mask_kind)
    layer = layer or project.own_layer
    project.check_layer(layer)

    listing = project.listing(layer)
    statuses = project.statuses(layer, confirmed=True)
    counts = Counter(statuses.values())
    target = Destination(Path(destination), format, chosen, listing, overwrite)
    result = Export(
        Path(destination),
        target.manifest,
        proposals=counts["proposed"],
        unusable=counts["unusable"],
        drafts=project.drafts(layer),
    )
    images = [image for image in listing.images if statuses.get(image.name) in GROUND_TRUTH]
    if not images:
        waiting = f"{counted(result.proposals, 'proposal')} and {counted(result.drafts, 'draft')}"
        raise IrisError(f"The layer {layer} has no ground truth to export: left out {waiting}.")
    by_person = split_by_person(images, split, seed) if split is not None else None

    settings = project.settings
    models = project.models().using(models_of(matcher))
    writing = Writing(
        listing,
        images,
        target.folder,
        target.file_name,
        by_person.subsets if by_person else {},
        project.sizes(),
        settings.categories,
        settings.attributes,
        mask_kind,
        matcher_of(matcher, models) if "matcher" in chosen.options else None,
        models,
    )
    records: list[dict[str, object]] = []
    assert chosen.files
    with target.staging():
        encoded = _encoded(project, layer, chosen, writing, result, records, job or Job())
        for name, data in chosen.files(encoded, writing):
            target.write(name, data)
        if by_person:
            written = set(result.written)
            result.subsets = {name: subset for name, subset in by_person.subsets.items() if name in written}
        result.notes = _notes(project, layer, writing, result) + (by_person.notes if by_person else [])
        target.finish(_manifest(layer, chosen, writing, result, by_person, records))
    return result


def _encoded(
    project: Project,
    layer: str,
    chosen: Format,
    writing: Writing,
    result: Export,
    records: list[dict[str, object]],
    job: Job,
) -> Iterator[tuple[Outgoing, Any]]:
    """Each item that the format could prepare, in order. It fills in `result` and the manifest's `records`."""
    is_machine = _machine_test(project)
    hashes = {name: known.hash for name, known in project.hashes().items()}
    preparer = _Preparer(project, layer, chosen, writing, hashes)
    size = 1 if chosen.reads_pixels else min(1 + len(writing.images) // PROGRESS_STEPS, LARGEST_BATCH)
    batches = [writing.images[start : start + size] for start in range(0, len(writing.images), size)]
    results = job.map("Exporting", preparer, batches, picklable=True)
    for batch, (outcomes, remarks) in zip(batches, results, strict=True):
        writing.remarks.update(remarks)
        for image, outcome in zip(batch, outcomes, strict=True):
            if isinstance(outcome, Failure):
                result.failures[image.name] = outcome.reason
                continue
            entry, prepared = outcome
            item = _outgoing(writing, image, entry)
            record = item.record()
            record["began_as_machine"] = item.segmentation.confidence is not None or is_machine(item.origin)
            if item.subset:
                record["split"] = item.subset
            records.append(record)
            result.written.append(image.name)
            yield item, prepared
    if not result.written:
        name, reason = next(iter(result.failures.items()))
        raise IrisError(f"No image could be exported; {name}: {reason}")


@dataclass(frozen=True)
class _Preparer:
    """Prepares a batch of items. It may run in another process, so it returns its remarks and changes nothing."""

    project: Project
    layer: str
    format: Format
    writing: Writing
    hashes: Mapping[str, str]

    def __call__(self, images: Sequence[ImageRef]) -> tuple[list[tuple[Entry, Any] | Failure], Remarks]:
        writing = copy(self.writing)
        writing.remarks = Remarks()
        entries = self.project.entries_of([image.name for image in images], self.layer, confirmed=True)
        return [self._prepared(writing, image, entries.get(image.name)) for image in images], writing.remarks

    def _prepared(self, writing: Writing, image: ImageRef, entry: Entry | None) -> tuple[Entry, Any] | Failure:
        if entry is None or not entry.is_ground_truth:
            return Failure("Another window withdrew its entry.")
        known = self.hashes.get(image.name)
        if known and hash_of(f"{writing.listing.root}/{image.path}") not in (known, None):
            return CHANGED
        try:
            prepared = self.format.prepare(_outgoing(writing, image, entry))
        except IrisError as error:
            return Failure(str(error))
        # The curves and rasters have done their part, and would be slow to pass between processes.
        return replace(entry, segmentation=Segmentation(confidence=entry.segmentation.confidence)), prepared


def _outgoing(writing: Writing, image: ImageRef, entry: Entry) -> Outgoing:
    return Outgoing(writing, image, entry.segmentation, entry.status, entry.origin, entry.assisted)


def _machine_test(project: Project) -> Callable[[str], bool]:
    """Tells whether an origin names a segmenter, as `network` and `mean of anna (network) and ben` do."""
    layers = [name for name, kind in project.layers().items() if kind in ("segmenter", "search")]
    names = filter(None, [*SEGMENTERS, *layers, project.settings.segmenter])
    pattern = re.compile(rf"(?:^|\()(?:{'|'.join(map(re.escape, names))})(?:$|\)| \()")
    return cache(lambda origin: bool(pattern.search(origin)))


def _notes(project: Project, layer: str, writing: Writing, result: Export) -> list[str]:
    notes = [drafts_note(result.drafts, layer)] if result.drafts else []
    if project.layers()[layer] == "search":
        notes.append("This layer's boundaries were moved to get a better match; do not use them as ground truth.")
    return notes + writing.remarks.sentences() + writing.notes


def _manifest(
    layer: str, chosen: Format, writing: Writing, result: Export, split: Split | None, records: list[dict[str, object]]
) -> dict[str, object]:
    """What the export contains, as JSON values.

    It holds no folder's path and no time, so equal exports give equal files.
    """
    statuses = Counter(record["status"] for record in records)
    counts = {
        "exported": len(records),
        "accepted": statuses["accepted"],
        "edited": statuses["edited"],
        "began_as_machine": sum(bool(record["began_as_machine"]) for record in records),
        "assisted": sum(bool(record["assisted"]) for record in records),
        "proposals_left_out": result.proposals,
        "unusable_left_out": result.unusable,
        "drafts_waiting": result.drafts,
        "failed": len(result.failures),
    }
    classes: list[dict[str, object]] = [{"name": name, "kind": "region"} for name in BUILT_IN]
    classes += [{"name": each.name, "kind": each.kind, "hides_iris": each.hides_iris} for each in writing.categories]
    manifest: dict[str, object] = {
        "version": __version__,
        "layer": layer,
        "labels": writing.listing.labelling,
        "counts": counts,
        "classes": classes,
        "attributes": writing.attributes,
    }
    if "mask_kind" in chosen.options:
        manifest["mask_kind"] = writing.mask_kind
    if writing.matcher:
        manifest["matcher"] = writing.matcher.name
    if split:
        images = Counter(result.subsets.values())
        manifest["split"] = {"seed": split.seed, "shares": split.shares, "images": images, "people": split.people}
    root = printable(f"{writing.listing.root}{os.sep}")
    failures = {name: reason.replace(root, "") for name, reason in result.failures.items()}
    return manifest | {"notes": result.notes, "failures": failures, "entries": records}
