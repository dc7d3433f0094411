"""A project: images, layers of segmentations with their history, patches, models and settings."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import Self

from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model, Models
from irisstudio.core.support.words import counted
from irisstudio.core.texture.patches import Patch
from irisstudio.formats.listings.listing import ImageRef, Listing
from irisstudio.formats.outputs import replacing
from irisstudio.project import backups
from irisstudio.project.changes import HOLDS_SOMETHING, holds, note_import, rename_layer, stored, write
from irisstudio.project.database import Database
from irisstudio.project.images import ImageTable
from irisstudio.project.records import Change, Details, Edit, Entry, EntryChange, LayerKind, Status, overruling, target
from irisstudio.project.rows import (
    CURRENT,
    ENTRY,
    LAST_CONFIRMED,
    details_change_of,
    details_of,
    entry_of,
    patch_of,
    status_of,
    text,
)
from irisstudio.project.settings import LAYER_SETTINGS, ProjectSettings
from irisstudio.project.upgrading import up_to_date

READ_TOGETHER = 500
"""Entries in one query of a bulk read. Between two queries, another window can write."""

log = logging.getLogger(__name__)


class Conflict(IrisError):
    """Someone else changed what an edit was about to change."""


class Project(ImageTable):
    """A project file, open. Each method that writes is one transaction, so there is nothing to save.

    `layers()` names its layers, `statuses(layer)` and `entry(image, layer)` read them, and `close()` lets go of the
    file. With `confirmed=True`, a method that reads entries sees no drafts: in a draft's place it finds the confirmed
    version that the draft was made from, or nothing.

    Parameters
    ----------
    path
        An existing file; `new_project` makes one.
    upgrade
        Back up a file of an older format and upgrade it. Otherwise it is only read.

    Raises
    ------
    IrisError
        If the file is not a project, or is damaged.

    Examples
    --------
    >>> irisstudio.new_project("opened.iris", "eyes/images").close()
    >>> irisstudio.Project("opened.iris").images()[0].name
    '001-L/001-L-01.png'
    """

    def __init__(self, path: str | Path, *, upgrade: bool = True) -> None:
        super().__init__(Database(Path(path)))
        try:
            self._database.verify()
            self._database = up_to_date(self._database, in_place=upgrade)
            if not self.settings.root or not self.image_count():
                raise self._database.damaged()
        except IrisError:
            self.close()
            raise

    def __repr__(self) -> str:
        return f"<Project {self.path.name} of {counted(self.image_count(), 'image')}>"

    @classmethod
    def create(cls, path: Path, listing: Listing) -> Self:
        with _new_file(path) as partial:
            Database.initialise(partial)
            with closing(ImageTable(Database(partial))) as table, table.transaction():
                table.set_root(listing.root)
                table.configure(labelling=listing.labelling, source=listing.source)
                table.add_images(listing.images)
        return cls(path)

    @property
    def own_layer(self) -> str:
        """The layer of the person who works in this project."""
        return self.settings.layer

    def images(self, *layers: str) -> list[ImageRef]:
        """All items, each with its note and attributes from the first of these layers that has any.

        With no layer given, they come from the own layer.
        """
        details: dict[str, Details] = {}
        for layer in reversed(layers or (self.own_layer,)):
            details |= self.details(layer)
        return [details[each.name].on(each) if each.name in details else each for each in self._items()]

    def listing(self, *layers: str) -> Listing:
        settings = self.settings
        return Listing(self.root, self.images(*layers), settings.labelling, settings.source)

    # Layers

    def layers(self) -> dict[str, LayerKind]:
        """The layers that hold something."""
        rows = self._database.query(f"SELECT name, kind FROM layers WHERE {HOLDS_SOMETHING} ORDER BY rowid")
        with self._database.decoding():
            return {text(name): kind for name, kind in rows}

    def check_layer(self, layer: str, *, may_be_emptied: bool = False) -> None:
        """Raise `IrisError` unless the layer holds something, or `may_be_emptied` and once did."""
        if may_be_emptied and self._database.query("SELECT 1 FROM layers WHERE name = ?", layer):
            return
        if layer not in (layers := self.layers()):
            raise IrisError(f"The project has no layer named '{layer}'; it has {', '.join(layers) or 'none'}.")

    def rename_layer(self, old: str, new: str) -> None:
        """Give a layer a new name. Its entries, its history and the settings that name it all follow."""
        with self._database.transaction() as connection:
            self.check_layer(old)
            if not new.strip():
                raise IrisError("A layer needs a name.")
            if new in self.layers():
                raise IrisError(f"The project already has a layer named '{new}'.")
            rename_layer(connection, old, new)
            settings = self.settings
            self.configure(**{role: new for role in LAYER_SETTINGS if getattr(settings, role) == old})

    def entry(self, image: str, layer: str, *, confirmed: bool = False) -> Entry | None:
        found = self._entries(f"{_source(confirmed)} WHERE layer = ? AND image = ?", layer, image)
        return found[0] if found else None

    def entries(self, layer: str, *, confirmed: bool = False) -> Iterator[tuple[str, Entry]]:
        """All of a layer's entries with their images' names, sorted by name. It is faster than `entry` for each."""
        sql = f"SELECT image, {ENTRY} FROM {_source(confirmed)} WHERE layer = ? AND image > ? ORDER BY image LIMIT ?"
        last = ""
        while rows := self._database.query(sql, layer, last, READ_TOGETHER):
            with self._database.decoding():
                found = [(text(name), entry_of(*row)) for name, *row in rows]
            if found[-1][0] <= last:  # the index is out of order, and this would never end
                raise self._database.damaged()
            last = found[-1][0]
            yield from found

    def entries_of(self, images: Sequence[str], layer: str, *, confirmed: bool = False) -> dict[str, Entry]:
        """The entries of up to `READ_TOGETHER` images in one query, by the name of each that has one."""
        places = ", ".join("?" * len(images))
        sql = f"SELECT image, {ENTRY} FROM {_source(confirmed)} WHERE layer = ? AND image IN ({places})"
        with self._database.decoding():
            return {text(name): entry_of(*row) for name, *row in self._database.query(sql, layer, *images)}

    def _entries(self, source: str, *parameters: object) -> list[Entry]:
        with self._database.decoding():
            return [entry_of(*row) for row in self._database.query(f"SELECT {ENTRY} FROM {source}", *parameters)]

    def statuses(self, layer: str, *, confirmed: bool = False) -> dict[str, Status]:
        rows = self._database.query(f"SELECT image, status FROM {_source(confirmed)} WHERE layer = ?", layer)
        with self._database.decoding():
            return {text(name): status_of(status) for name, status in rows}

    def drafts(self, layer: str) -> int:
        """How many of a layer's entries wait to be confirmed."""
        sql = f"SELECT count(*) FROM {CURRENT} WHERE layer = ? AND status = 'draft'"
        return int(self._database.query(sql, layer)[0][0])

    def confidences(self, layer: str) -> dict[str, float | None]:
        sql = f"SELECT image, CAST(confidence AS REAL) FROM {CURRENT} WHERE layer = ?"
        return dict(self._database.query(sql, layer))

    def history(self, image: str, layer: str, *, newest: int = -1) -> list[Entry]:
        """The versions that the image has had in a layer, oldest first: all of them, or so many of the `newest`."""
        source = "versions WHERE image = ? AND layer = ? ORDER BY rowid DESC LIMIT ?"
        return self._entries(source, image, layer, newest)[::-1]

    def version_times(self, layer: str, *, current: bool = False) -> set[tuple[str, float]]:
        """The image and the time of every version that a layer has had, or of those that it holds now."""
        return set(
            self._database.query(f"SELECT image, time FROM {CURRENT if current else 'versions'} WHERE layer = ?", layer)
        )

    def uses_classes(self, layer: str) -> bool:
        """Whether any of a layer's entries marks one of the project's own classes."""
        marks = """instr(geometry, '"regions"') OR instr(geometry, '"landmarks"')"""
        return bool(self._database.query(f"SELECT 1 FROM {CURRENT} WHERE layer = ? AND ({marks}) LIMIT 1", layer))

    def details(self, layer: str) -> dict[str, Details]:
        """A layer's notes and attributes, by the name of each image that has any."""
        rows = self._database.query("SELECT image, note, attributes FROM details WHERE layer = ?", layer)
        with self._database.decoding():
            return {text(name): details_of(*row) for name, *row in rows}

    def details_of(self, image: str, layer: str) -> Details:
        rows = self._database.query("SELECT note, attributes FROM details WHERE layer = ? AND image = ?", layer, image)
        with self._database.decoding():
            return details_of(*rows[0]) if rows else Details()

    # Patches and models

    def patches(self) -> dict[str, list[Patch]]:
        """The labelled patches of texture, by image name."""
        found: dict[str, list[Patch]] = {}
        with self._database.decoding():
            for image, *row in self._database.query("SELECT image, x, y, label, key FROM patches ORDER BY rowid"):
                found.setdefault(image, []).append(patch_of(*row))
        return found

    def model_names(self, kind: str) -> list[str]:
        rows = self._database.query("SELECT CAST(name AS TEXT) FROM models WHERE kind = ? ORDER BY rowid", kind)
        return [name for (name,) in rows]

    def model(self, kind: str, name: str) -> Model:
        rows = self._database.query("SELECT CAST(data AS BLOB) FROM models WHERE kind = ? AND name = ?", kind, name)
        if not rows:
            raise IrisError(f"The project has no {kind} model named '{name}'.")
        return Model.from_bytes(rows[0][0], f"The model '{name}'")

    def unused_model_name(self, kind: str) -> str:
        taken = self.model_names(kind)
        candidates = (f"{kind} {number}" for number in range(1, len(taken) + 2))
        return next(name for name in candidates if name not in taken)

    def add_model(self, model: Model) -> None:
        if model.name in self.model_names(model.kind):
            raise IrisError(f"The project already has a {model.kind} model named '{model.name}'.")
        sql = "INSERT INTO models (kind, name, data) VALUES (?, ?, ?)"
        self._database.query(sql, model.kind, model.name, model.to_bytes())

    def use_model(self, kind: str, name: str | None) -> None:
        """Choose the model of a kind that the project works with; None is the shipped one."""
        with self._database.transaction():
            others = {each: chosen for each, chosen in self.settings.models.items() if each != kind}
            self.configure(models=others if name is None else others | {kind: name})

    def models(self) -> Models:
        """The models that the project uses. Raises `IrisError` if one cannot be read."""
        return Models(tuple(self.model(kind, name) for kind, name in self.settings.models.items()))

    def usable_models(self, settings: ProjectSettings) -> tuple[Models, list[str]]:
        """The models that `settings` choose, less those that are gone or damaged, with a sentence about each such."""
        usable, notes = [], []
        for kind, name in settings.models.items():
            try:
                usable.append(self.model(kind, name))
            except IrisError as error:
                notes.append(f"{error} The shipped {kind} model is used instead.")
        return Models(tuple(usable)), notes

    # Edits

    def apply(self, edit: Edit) -> None:
        """Write all of an edit or none. Raises `Conflict` if the project no longer holds what it started from."""
        try:
            with self._database.transaction() as connection:
                for change in edit.changes:
                    with self._database.decoding():
                        is_current = holds(connection, change)
                    if not is_current:
                        raise Conflict(f"{change.image or 'A setting'} was changed by another window or command.")
                    write(connection, change)
                if edit.is_import:
                    note_import(connection, edit)
        except IrisError:
            self._database.reconnect()
            raise

    def changes_by_others(self, edits: Iterable[Edit]) -> Edit:
        """What others changed under these unwritten edits, as an edit from their start to what is stored."""
        first: dict[tuple[str, ...], Change] = {}
        for change in (change for edit in edits for change in edit.changes):
            first.setdefault(target(change), change)
        with self._database.decoding(), self._database.transaction() as connection:
            stale = [change for change in first.values() if not holds(connection, change)]
            changes = tuple(change.with_values(change.before, stored(connection, change)) for change in stale)
        return Edit("Changes by another window or command", changes)

    def last_import(self, layer: str | None = None) -> Edit | None:
        """What is left of the newest import: its changes to the entries and notes that no one has edited since."""
        live = "imports JOIN entries USING (revision) WHERE layer = coalesce(?1, layer)"
        newest = f"{live} AND number = (SELECT max(number) FROM {live})"
        rows = self._database.query(f"SELECT image, layer, replaced, revision, details FROM {newest}", layer)
        entries = [
            EntryChange(image, name, self._version(replaced), self._version(revision), "import")
            for image, name, replaced, revision, _ in rows
        ]
        if not entries or entries[0].after is None:
            return None
        with self._database.decoding():
            details = [details_change_of(image, name, details) for image, name, _, _, details in rows if details]
        held = self.details(entries[0].layer)
        untouched = (change for change in details if change.after == held.get(change.image, Details()))
        return Edit(f"Import into {entries[0].layer}", (*entries, *untouched))

    def _version(self, revision: str | None) -> Entry | None:
        found = self._entries("versions WHERE revision = ?", revision)
        return found[0] if found else None

    # Copies

    def back_up(self, path: str | Path | None = None) -> Path:
        """Copy the project as it is between two edits, even while it is in use, and return the copy's path.

        Without a `path`, the copy joins the rolling backups beside the project.
        """
        if path is None:
            return backups.take_backup(self._database)
        with _new_file(Path(path)) as partial:
            self._database.back_up(partial)
            with closing(Project(partial)) as copy:
                copy.set_root(self.root)
        return Path(path)

    def back_up_if_due(self) -> None:
        """Call this after work was done. A failure is only logged, since the work itself is saved."""
        try:
            if backups.is_backup_due(self.path):
                self.back_up()
        except IrisError as error:
            log.warning("No backup was taken: %s", error)

    def save_copy(self, path: Path, unwritten: Sequence[Edit] = ()) -> "Project":
        """A new project file with all that this one holds, and the edits that it could not take."""
        with _new_file(path) as partial:
            self._database.rescue_to(partial)
            with closing(Project(partial)) as copy:
                copy.set_root(copy.root_seen_from(self.path.parent))  # this one may be locked
                copy.apply(overruling(copy.changes_by_others(unwritten), unwritten))
        return Project(path)


def _source(confirmed: bool) -> str:
    return LAST_CONFIRMED if confirmed else CURRENT


def _new_file(path: Path) -> AbstractContextManager[Path]:
    if path.exists():
        raise IrisError(f"{path} already exists; a project is never overwritten.")
    return replacing(path)
