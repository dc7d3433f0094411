"""Another annotator's project, as new layers of this one. No layer that exists is ever written."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.core.support.display import brief
from irisstudio.core.support.words import counted, free_name
from irisstudio.project.records import (
    Change,
    Details,
    DetailsChange,
    Edit,
    Entry,
    EntryChange,
    LayerKind,
    SettingChange,
)
from irisstudio.project.settings import DEFAULT_LAYER
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.dataset import as_project
from irisstudio.workflows.projects.counterparts import join_attributes, join_categories, pair_items
from irisstudio.workflows.runtime.jobs import Job


@dataclass(frozen=True)
class Merge:
    """The edit that adds another project's layers, and the images that found no counterpart."""

    edit: Edit
    """Apply this to the project."""
    layers: dict[str, int]
    """Each new layer, with its number of images."""
    unpaired: list[str]
    """The other project's annotated images that this one lacks."""
    other_content: list[str]
    """Those that have a namesake here, but with other pixels."""

    __repr__ = brief

    def describe(self) -> str:
        added = ", ".join(f"{name} ({counted(images, 'image')})" for name, images in self.layers.items())
        sentences = [f"Added the {'layers' if len(self.layers) > 1 else 'layer'} {added}."]
        if not self.layers:
            sentences = ["The other project has nothing that this one lacks."]
        if self.unpaired:
            sentences.append(f"Left out {counted(len(self.unpaired), 'image')} that this project lacks.")
        if self.other_content:
            images = counted(len(self.other_content), "image")
            sentences.append(f"Left out {images} whose content differs here, such as {self.other_content[0]}.")
        return " ".join(sentences)


def merge_project(project: str | Path | Project, other: str | Path | Project, job: Job | None = None) -> Merge:
    """Add another annotator's layers to a project, with their notes, attributes, classes and further eyes.

    Parameters
    ----------
    project
        A project, or the path of its file. None of its layers is changed.
    other
        The other project or its file, which is only read. Its images pair with the project's by their content.
    job
        For progress and cancelling.

    Returns
    -------
    Merge
        The new layers' names, and the images that were left out.

    Raises
    ------
    IrisError
        If the other project holds no annotations of this one's images.

    Examples
    --------
    >>> import irisstudio
    >>> ours, theirs = (irisstudio.new_project(name, "eyes/images") for name in ("ours.iris", "theirs.iris"))
    >>> _ = irisstudio.import_annotations(theirs, "eyes/circles.csv", "csv", "ben")
    >>> irisstudio.merge_project(ours, "theirs.iris").layers
    {'ben': 40}
    """
    project = as_project(project)
    with closing(Project(other.path if isinstance(other, Project) else other, upgrade=False)) as opened:
        planned = plan_merge(project, opened, job)
    project.apply(planned.edit)
    return planned


def plan_merge(project: Project, other: Project, job: Job | None = None) -> Merge:
    """Another project's layers as new layers of this one, less those that it has seen already."""
    job = job or Job()
    theirs = other.layers()
    if not theirs:
        raise IrisError(f"{other.path} holds no annotations.")
    names_in = {layer: other.statuses(layer).keys() | other.details(layer).keys() for layer in theirs}
    annotated = set().union(*names_in.values())
    counterparts = pair_items(project, other, annotated, job)
    paired = counterparts.names
    other_content = [name for name in counterparts.other_content if name in annotated]
    if annotated.isdisjoint(paired):
        why = f": its {other_content[0]} has other content" if other_content else ""
        raise IrisError(f"No image annotated in {other.path} is in this project{why}.")
    copier = _Copier(project, other, paired)
    changes: list[Change] = []
    added: dict[str, int] = {}
    for layer, kind in theirs.items():
        if copier.has_seen(layer):
            continue
        taken = {*project.layers(), *added, project.own_layer, DEFAULT_LAYER}
        target = free_name(f"{layer} ({other.path.stem})" if layer in taken else layer, taken)
        added[target] = len(names_in[layer] & paired.keys())
        changes += copier.copy(layer, target, kind, job)
    if changes:
        changes = [*copier.setting_changes, *counterparts.changes, *changes]
    unpaired = sorted(annotated - paired.keys() - set(other_content))
    return Merge(Edit(f"Merge {other.path.name}", tuple(changes)), added, unpaired, other_content)


class _Copier:
    """Copies another project's layers in this project's terms: its image names, classes and attributes."""

    def __init__(self, project: Project, other: Project, paired: Mapping[str, str]) -> None:
        self._project = project
        self._other = other
        self._paired = paired
        own = project.settings
        theirs = other.settings
        categories, self._categories = join_categories(own.categories, theirs.categories)
        attributes, self._attributes = join_attributes(own.attributes, theirs.attributes)
        changes = (
            SettingChange("categories", own.categories, tuple(categories)),
            SettingChange("attributes", own.attributes, tuple(attributes)),
        )
        self.setting_changes = [change for change in changes if change.before != change.after]

    def has_seen(self, layer: str) -> bool:
        """Whether one of our layers holds all that theirs does, or once did. Copies of a version share its time."""
        times = self._other.version_times(layer, current=True)
        versions = {(self._paired[name], time) for name, time in times if name in self._paired}
        details = self._details(layer)
        if not versions and not details:
            return True
        for own in self._project.layers():
            # A project that was copied for a second annotator keeps the first one's layer as it was then.
            is_left_over = bool(versions) and own == layer != self._other.own_layer
            has_details = is_left_over or details.items() <= self._project.details(own).items()
            if has_details and versions <= self._project.version_times(own):
                return True
        return False

    def copy(self, layer: str, target: str, kind: LayerKind, job: Job) -> Iterator[Change]:
        """The changes that fill `target` from their layer. A draft comes after the confirmed version behind it."""
        total = len(self._other.statuses(layer))
        for done, (name, entry) in enumerate(self._other.entries(layer)):
            job.report(f"Reading {layer}", done, total)
            if name not in self._paired:
                continue
            confirmed = self._other.entry(name, layer, confirmed=True) if entry.status == "draft" else None
            behind = self._entry(confirmed) if confirmed else None
            if behind:
                yield EntryChange(self._paired[name], target, None, behind, kind)
            yield EntryChange(self._paired[name], target, behind, self._entry(entry), kind)
        for name, details in self._details(layer).items():
            yield DetailsChange(name, target, Details(), details, kind)

    def _details(self, layer: str) -> dict[str, Details]:
        """The notes and attributes of one of their layers, under our names for the images and the attributes."""
        copies = {}
        for name, details in self._other.details(layer).items():
            if name in self._paired:
                values = {self._attributes.get(key, key): value for key, value in details.attributes.items()}
                copies[self._paired[name]] = Details(details.note, values)
        return copies

    def _entry(self, entry: Entry) -> Entry:
        """A copy with a new revision."""
        found = entry.segmentation
        if found.regions or found.landmarks:
            regions = tuple(replace(each, category=self._category(each.category)) for each in found.regions)
            landmarks = tuple(replace(each, category=self._category(each.category)) for each in found.landmarks)
            found = replace(found, regions=regions, landmarks=landmarks)
        return Entry(entry.status, found, entry.origin, entry.assisted, entry.time)

    def _category(self, theirs: str) -> str:
        return self._categories[theirs].id if theirs in self._categories else theirs
