"""Filling a layer with a segmenter's proposals, which never writes over a person's work, and deleting one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.segment import Segmenter
from irisstudio.core.segment.network.segmenter import Network
from irisstudio.core.segmentation import Failure
from irisstudio.core.support.display import brief
from irisstudio.core.support.words import free_name
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.project.images import hash_of
from irisstudio.project.records import Details, DetailsChange, Edit, Entry, EntryChange
from irisstudio.project.store import Project
from irisstudio.workflows.configure import SegmenterChoice, segmenter_of
from irisstudio.workflows.datasets.dataset import Dataset, as_project
from irisstudio.workflows.datasets.further_eyes import found_eyes
from irisstudio.workflows.runtime.jobs import Job

WRITTEN_TOGETHER = 32  # images; few enough that an edit in the window never waits long for the file


def segmenter_layer(project: Project, segmenter: Segmenter) -> str:
    """The layer for a segmenter's proposals. Its name tells the model and the settings, so that runs never mix."""
    details = [model.name for model in segmenter.models.only(["segmenter"]).chosen]
    details += [f"{name}={value}" for name, value in segmenter.changed_settings.items()]
    if segmenter.digest:
        details.append(f"version {segmenter.digest[:6]}")
    wanted = f"{segmenter.name} ({', '.join(details)})" if details else segmenter.name
    of_other_kinds = [name for name, kind in project.layers().items() if kind != "segmenter"]
    return free_name(wanted, {project.own_layer, *of_other_kinds, *project.settings.retired_layers})


@dataclass(frozen=True)
class Proposals:
    """How many proposals were made in a layer or kept from before, and the images that failed."""

    layer: str
    made: int
    failures: dict[str, str]
    kept: int
    """How many images the layer had already."""

    __repr__ = brief


def propose(
    project: str | Path | Project,
    segmenter: SegmenterChoice = None,
    layer: str | None = None,
    *,
    overwrite: bool = False,
    job: Job | None = None,
) -> Proposals:
    """Run a segmenter over a project's images, and keep its proposals as a layer.

    Parameters
    ----------
    project
        A project, or the path of its file.
    segmenter
        A name, a reference such as `mine.py:Mine`, or an object; the default segmenter unless given.
    layer
        A new layer, or one of earlier proposals. Unless given, it is named after the segmenter and its settings.
    overwrite
        Replace the proposals that the layer has. Without this, only the images that it lacks are segmented. An object
        of your own may have changed unseen, so it always replaces those in the layer that is named after it.
    job
        For progress and cancelling.

    Returns
    -------
    Proposals
        The `layer`'s name, how many were `made` and `kept`, and the `failures` by image.

    Raises
    ------
    IrisError
        If the layer holds a person's work or an import.

    Examples
    --------
    >>> project = irisstudio.new_project("proposed.iris", "eyes/images/001-L")
    >>> irisstudio.propose(project, "lefevre")
    Proposals(layer='lefevre', made=4, failures={}, kept=0)
    """
    project = as_project(project)
    method = segmenter_of(segmenter, project.models())
    if layer and (layer == project.own_layer or project.layers().get(layer, "segmenter") != "segmenter"):
        raise IrisError(f"The layer {layer} does not hold a segmenter's proposals; choose another name.")
    may_have_changed = not layer and method.cache_key() is None
    return propose_all(project, method, layer, again=overwrite or may_have_changed, job=job)


def propose_all(
    project: Project, segmenter: Segmenter, layer: str | None = None, *, again: bool = False, job: Job | None = None
) -> Proposals:
    """Fill the segmenter's own layer. A cancelled run keeps what it has done, and the next goes on from there.

    Further eyes that it finds become items of the project. `again` also replaces the proposals that the layer has.
    """
    layer = layer or segmenter_layer(project, segmenter)
    dataset = Dataset(project.listing(), segmenter, project=project, spares_memory=isinstance(segmenter, Network))
    root = dataset.listing.root
    known = {image.name: image for image in dataset.images}
    kept = {name for name, status in project.statuses(layer).items() if not again or status != "proposed"}
    dataset = dataset.subset(image for image in dataset.images if image.name not in kept)
    made = 0
    failures: dict[str, str] = {}
    unwritten: list[tuple[ImageRef, Entry | None]] = []
    try:
        for image, found in dataset.map_items("Segmenting", _entry_itself, job, picklable=True):
            if isinstance(found, Failure):
                failures[image.name] = found.reason
                unwritten.append((image, None))
            else:
                made += 1
                unwritten.append((image, found))
            if len(unwritten) == WRITTEN_TOGETHER:
                batch = unwritten
                unwritten = []
                _write_proposals(project, root, layer, batch, known)
    finally:
        if unwritten:
            _write_proposals(project, root, layer, unwritten, known)
    return Proposals(layer, made, failures, kept=len(known) - len(dataset.images))


def _entry_itself(image: ImageRef, pixels: Array, entry: Entry) -> Entry:
    return entry


def _write_proposals(
    project: Project,
    root: Path,
    layer: str,
    proposals: Sequence[tuple[ImageRef, Entry | None]],
    known: Mapping[str, ImageRef],
) -> None:
    """Store a batch of proposals, the further eyes among them, and their files' content hashes."""
    images = [image for image, _ in proposals]
    changes = list(found_eyes(images, known).changes)
    for image, after in proposals:
        before = project.entry(image.name, layer)
        if (before or after) and (before is None or before.status == "proposed"):
            changes.append(EntryChange(image.name, layer, before, after, "segmenter"))
    hashes = {image.name: hash_of(root / image.path) for image in images if not project.known_hash(image.name)}
    with project.transaction():
        project.apply(Edit("Run the segmenter", tuple(changes)))
        project.set_hashes({name: digest for name, digest in hashes.items() if digest})


def proposal_confidences(dataset: Dataset, job: Job | None = None) -> dict[str, float | None]:
    """The confidence of what each image of a project starts from; an image with no proposal is left out."""
    project = dataset.project
    assert project and dataset.segmenter
    confidences = project.confidences(propose_all(project, dataset.segmenter, job=job).layer)
    for layer in reversed(dataset.layers[1:]):
        confidences |= project.confidences(layer)
    return confidences


def deleting_layer(project: Project, layer: str) -> Edit:
    """The edit that empties a layer of its entries, notes and attributes. Its history is kept."""
    project.check_layer(layer)
    kind = project.layers()[layer]
    entries = [EntryChange(name, layer, entry, None, kind) for name, entry in project.entries(layer)]
    details = [DetailsChange(name, layer, said, Details(), kind) for name, said in project.details(layer).items()]
    return Edit(f"Delete the layer {layer}", (*entries, *details))
