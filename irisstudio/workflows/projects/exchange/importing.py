"""Reading other tools' annotations into a layer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from irisstudio.core.annotate.attributes import TICKED, TICKED_AS, UNTICKED_AS, Attribute
from irisstudio.core.errors import IrisError
from irisstudio.core.support.display import brief
from irisstudio.core.support.words import counted
from irisstudio.formats.annotations.catalogue import READABLE, check_option, format_named
from irisstudio.formats.annotations.shared.incoming import Incoming, Reading
from irisstudio.formats.annotations.shared.plausible import why_no_iris
from irisstudio.formats.annotations.shared.vocabulary import Vocabulary, parse_class_names
from irisstudio.formats.images import refuse_unread_kinds
from irisstudio.formats.listings.labels import UNKNOWN
from irisstudio.formats.names import printable
from irisstudio.formats.outputs import AlreadyThere
from irisstudio.project.records import (
    Change,
    Details,
    DetailsChange,
    Edit,
    Entry,
    EntryChange,
    LayerKind,
    SettingChange,
    Status,
)
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.contents import changed_images, record_hashes
from irisstudio.workflows.datasets.dataset import as_project
from irisstudio.workflows.projects.exchange.placing import place_eyes
from irisstudio.workflows.runtime.jobs import Job

ClassNames = str | Mapping[int | str, str] | None
_CONFIRMED_AS = ("", "accepted", "edited", "confirmed", "done", "ok")


@dataclass(frozen=True)
class Import:
    """What an import does, or did.

    Attributes
    ----------
    unpaired
        The rows or files that match no single image.
    notes
        What else was left out, added or read in an unusual way, as sentences.
    """

    edit: Edit
    unpaired: list[str]
    notes: list[str]
    layer: str

    __repr__ = brief

    @property
    def images(self) -> list[str]:
        """The names of the images that get an entry."""
        return [change.image for change in self.edit.changes if isinstance(change, EntryChange)]

    @property
    def replaced(self) -> list[str]:
        """The images whose entry, note or attributes in the layer are replaced."""
        own = (change for change in self.edit.changes if isinstance(change, EntryChange | DetailsChange))
        return list(dict.fromkeys(change.image for change in own if change.before))

    @property
    def summary(self) -> str:
        return f"Imported {counted(len(self.images), 'image')} into the layer {self.layer}."


def import_annotations(
    project: str | Path | Project,
    source: str | Path,
    format: str,
    layer: str,
    *,
    iris_value: str | int | None = None,
    classes: ClassNames = None,
    overwrite: bool = False,
    job: Job | None = None,
) -> Import:
    """Read another tool's annotations into a layer of a project, in one transaction.

    Parameters
    ----------
    project
        A project, or its path.
    source
        A table, a COCO file, or a folder of annotation files.
    format
        `csv`, `masks`, `classes`, `coco`, `yolo`, `labelme`, `usit`, `osiris` or `irisseg-cc`.
    layer
        The layer to fill. It need not exist.
    iris_value
        For `masks` with more than two levels: the iris's level, palette index or `#rrggbb` colour.
    classes
        For `classes` and `yolo` without a legend: names by number, as a mapping or as `"1=sclera,2=iris"`.
    overwrite
        Whether to replace what the layer holds for these images.
    job
        Reports progress, and can cancel.

    Returns
    -------
    Import
        Its `summary`, `notes` and `unpaired` say what came in. Unknown labels have become classes of the project.

    Raises
    ------
    IrisError
        If a file is damaged, if nothing can be imported, or if work would be replaced. Nothing has changed then.

    Examples
    --------
    >>> import irisstudio
    >>> irisstudio.new_project("incoming.iris", "eyes/images").close()
    >>> irisstudio.import_annotations("incoming.iris", "eyes/masks", "masks", "theirs").unpaired
    []
    """
    project = as_project(project)
    result = read_annotations(project, source, format, layer, iris_value=iris_value, classes=classes, job=job)
    if result.replaced and not overwrite:
        first = result.replaced[0]
        raise AlreadyThere(f"The layer {layer} already has {first}; choose another layer or pass --overwrite.")
    project.apply(result.edit)
    return result


def read_annotations(
    project: Project,
    source: str | Path,
    format: str,
    layer: str,
    *,
    iris_value: str | int | None = None,
    classes: ClassNames = None,
    job: Job | None = None,
) -> Import:
    """Read all of `source` into an edit, which is not applied yet."""
    chosen = format_named(READABLE, format, "import")
    check_option(chosen, "iris_value", iris_value)
    check_option(chosen, "classes", classes)
    layer = printable(layer.strip())
    if not layer:
        raise IrisError("The layer needs a name.")
    if isinstance(classes, Mapping):
        classes = ",".join(f"{value}={name}" for value, name in classes.items())

    source = Path(source)
    if not source.exists():
        raise IrisError(f"{source} does not exist.")
    if source.is_file():
        refuse_unread_kinds(source)
    job = job or Job()
    origin = printable(source.resolve().name)
    reading = Reading(
        project.listing(),
        Vocabulary(project.settings.categories),
        project.sizes(),
        None if iris_value is None else str(iris_value),
        parse_class_names(classes or ""),
        partial(job.report, f"Reading {origin}"),
    )
    assert chosen.read
    chosen.read(source, reading)
    eyes, changes = place_eyes(project, _usable(project, reading, job), reading)
    for name, reason in reading.refused.items():
        reading.remarks.add(f"Left out: {reason}", name)
    if not eyes:
        raise IrisError(_why_nothing(source, format, reading))

    kind: LayerKind = "person" if layer == project.own_layer else "import"
    for eye in eyes:
        name = eye.image.name
        changes.append(EntryChange(name, layer, project.entry(name, layer), _entry(eye, origin, reading), kind))
    changes += _details(project, layer, kind, eyes, reading)
    changes += _new_classes(project, eyes, reading)
    edit = Edit(f"Import {origin}", tuple(changes), is_import=True)
    return Import(edit, reading.unpaired, reading.notes + reading.remarks.sentences(), layer)


def _usable(project: Project, reading: Reading, job: Job) -> list[Incoming]:
    """The eyes that were read, less those that cannot be an iris and those whose file has changed."""
    paths = {eye.image.path for eye in reading.found}
    images = [image for image in reading.listing.images if image.path in paths]
    changed = set(changed_images(project, job, [image.name for image in images]))
    changed_paths = {image.path for image in images if image.name in changed}
    record_hashes(project, images, job)
    reading.sizes = project.sizes()

    usable = []
    for eye in reading.found:
        if eye.image.path in changed_paths:
            reading.refused[eye.image.name] = "The image's file has changed since the project first saw it."
        elif reason := why_no_iris(eye.segmentation, reading.shape_of(eye.image)):
            reading.refused[eye.image.name] = reason
        else:
            usable.append(eye)
    return usable


def _entry(eye: Incoming, source: str, reading: Reading) -> Entry:
    """What the source has not confirmed, and what is not a whole iris, comes in as a proposal."""
    record = eye.record
    stated = record.status.strip().casefold()
    status: Status = "edited" if stated == "edited" else "accepted"
    if stated not in _CONFIRMED_AS:
        status = "proposed"
        if stated != "proposed":
            sentence = f"Came in as a proposal, since the status {stated!r} is not accepted or edited."
            reading.remarks.add(sentence, eye.image.name)
    elif problem := eye.segmentation.why_unfinished():
        reading.remarks.add(f"Came in as a proposal to correct: {problem}", eye.image.name)
        status = "proposed"
    return Entry(status, eye.segmentation, source if record.origin is None else record.origin, record.assisted)


def _details(project: Project, layer: str, kind: LayerKind, eyes: Sequence[Incoming], reading: Reading) -> list[Change]:
    """Notes and attributes, with the attributes and choices that the project lacks.

    A note or an attribute that the source does not give stays as it is.
    """
    before = project.settings.attributes
    attributes = _with_attributes_of(eyes, before)
    changes: list[Change] = []
    if tuple(attributes.values()) != before:
        changes.append(SettingChange("attributes", before, tuple(attributes.values())))
        names = ", ".join(each.name for each in attributes.values() if each not in before)
        reading.notes.append(f"New or extended attributes: {names}.")

    held = project.details(layer)
    for eye in eyes:
        old = held.get(eye.image.name, Details())
        details = replace(old, note=eye.record.note or old.note)
        for name, value in eye.record.attributes.items():
            if attribute := attributes.get(name.casefold()):
                details = details.with_value(attribute.name, _stored_value(attribute, value))
        if details != old:
            changes.append(DetailsChange(eye.image.name, layer, old, details, kind))
    return changes


def _with_attributes_of(eyes: Iterable[Incoming], known: Sequence[Attribute]) -> dict[str, Attribute]:
    """The known attributes and those of these eyes, by name in lower case.

    One that is only ever ticked or not is a tick, and any other a choice.
    """
    values: dict[str, dict[str, None]] = {}
    for eye in eyes:
        for name, value in eye.record.attributes.items():
            if name and value:
                values.setdefault(name, {})[value] = None

    attributes = {each.name.casefold(): each for each in known}
    for name, seen in values.items():
        attribute = attributes.get(name.casefold(), Attribute(name))
        answers = {value.casefold() for value in seen} - UNKNOWN
        if not attribute.is_tick or not answers <= TICKED_AS | UNTICKED_AS:
            is_known_tick = attribute.is_tick and name.casefold() in attributes
            kept = (TICKED,) if is_known_tick else attribute.choices
            attributes[name.casefold()] = replace(attribute, choices=tuple(dict.fromkeys([*kept, *seen])))
        elif not answers.isdisjoint(TICKED_AS):
            attributes[name.casefold()] = attribute
    return attributes


def _stored_value(attribute: Attribute, value: str) -> str:
    if not attribute.is_tick:
        return value
    return TICKED if value.casefold() in TICKED_AS else ""


def _new_classes(project: Project, eyes: Iterable[Incoming], reading: Reading) -> list[Change]:
    before = project.settings.categories
    used = {region.category for eye in eyes for region in eye.segmentation.regions}
    used |= {landmark.category for eye in eyes for landmark in eye.segmentation.landmarks}
    new = [each for each in reading.vocabulary.categories if each not in before and each.id in used]
    if not new:
        return []
    reading.notes.append(f"New classes: {', '.join(each.name for each in new)}.")
    return [SettingChange("categories", before, (*before, *new))]


def _why_nothing(source: Path, format: str, reading: Reading) -> str:
    if remarks := reading.remarks.sentences():
        return f"Nothing in {source} could be imported. {remarks[-1]}"
    if reading.unpaired and reading.knows(name := reading.unpaired[0]):
        return (
            f"Nothing in {source} names one image of this project: {name} shares its file name with other files or "
            "images, and their folders do not tell them apart."
        )
    if reading.unpaired:
        names = f"it has names like {reading.unpaired[0]}, not like {reading.listing.images[0].name}"
        return " ".join([f"Nothing in {source} names one image of this project: {names}.", *reading.notes])
    return f"{source} holds no annotations in the format {format}."


def undoing_import(project: Project, layer: str | None = None) -> Edit:
    """The edit that takes back the newest import. Images that were edited since keep their edits."""
    edit = project.last_import(layer)
    if edit is None:
        raise IrisError(f"There is no import to undo{f' in the layer {layer}' if layer else ''}.")
    return Edit(f"Undo: {edit.label}", edit.inverse().changes)
