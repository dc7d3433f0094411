"""A project: images, layers of segmentations with their history, patches, models and settings."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Self

from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model, Models
from irisstudio.core.quality.patches import Patch
from irisstudio.formats.listing import ImageRef, Listing
from irisstudio.formats.outputs import replacing
from irisstudio.project.database import Database
from irisstudio.project.records import Change, Edit, Entry, EntryChange, LayerKind, Status, leading, overruling, target
from irisstudio.project.rows import (
    CURRENT,
    ENTRY,
    IMAGE,
    add_images,
    entry_of,
    holds,
    image_of,
    note_import,
    rename_layer,
    stored,
    write,
)

DEFAULT_LAYER = "manual"


class Conflict(IrisError):
    """Someone else changed what an edit was about to change."""


class Project:
    """Each method that writes is one transaction, so there is nothing to save."""

    def __init__(self, path: str | Path, *, verify: bool = True) -> None:
        """A damaged file is refused. Skip `verify`, which reads the whole file, only for a glance at its settings."""
        self._database = Database(Path(path))
        self.path = self._database.path
        if verify:
            self._database.verify()
            places = self.setting("root")
            has_root = isinstance(places, list) and places and all(isinstance(place, str) for place in places)
            if not has_root or not self.image_count():
                raise self._database.damaged()

    @classmethod
    def create(cls, path: Path, listing: Listing) -> Self:
        with _new_file(path) as partial:
            Database.initialise(partial)
            with closing(cls(partial, verify=False)) as project, project._database.transaction() as connection:
                project.set_root(listing.root)
                project.set_setting("labelling", listing.labelling)
                project.set_setting("source", listing.source)
                add_images(connection, listing.images)
        return cls(path)

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise self._database.damaged() from error

    # Settings

    def setting(self, key: str, default: Any = None) -> Any:
        rows = self._database.query("SELECT value FROM settings WHERE key = ?", key)
        with self._decoding():
            return json.loads(rows[0][0]) if rows else default

    def set_setting(self, key: str, value: object) -> None:
        self._database.query("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    @property
    def own_layer(self) -> str:
        """The layer of the person who works in this project."""
        return str(self.setting("layer", DEFAULT_LAYER))

    # Images

    @property
    def root(self) -> Path:
        """The images' folder: where it was, or at the same place relative to a project that moved with it."""
        return self._root_from(self.path.parent)

    def _root_from(self, folder: Path) -> Path:
        places: list[Path] = [(folder / place).resolve() for place in self.setting("root")]
        if len(present := [place for place in dict.fromkeys(places) if place.is_dir()]) > 1:
            (first,) = self._images("LIMIT 1")
            present.sort(key=lambda place: not (place / first.path).exists())
        return (present or places)[0]

    def set_root(self, root: Path) -> None:
        beside = [os.path.relpath(root, self.path.parent)] if root.anchor == self.path.anchor else []
        self.set_setting("root", [Path(place).as_posix() for place in (str(root), *beside)])

    def images(self) -> list[ImageRef]:
        return self._images("ORDER BY rowid")

    def _images(self, clause: str) -> list[ImageRef]:
        with self._decoding():
            return [image_of(*row) for row in self._database.query(f"SELECT {IMAGE} FROM images {clause}")]

    def paths(self) -> set[str]:
        return {os.fsdecode(path) for (path,) in self._database.query("SELECT path FROM images")}

    def image_count(self) -> int:
        return int(self._database.query("SELECT count(*) FROM images")[0][0])

    def listing(self) -> Listing:
        return Listing(self.root, self.images(), self.setting("labelling", ""), self.setting("source", ""))

    def add_images(self, images: Iterable[ImageRef]) -> None:
        """Images that the project has already are left as they are."""
        with self._database.transaction() as connection:
            add_images(connection, images)

    def first_hash(self, image: str, seen: str) -> str:
        """The image's content hash when the project first saw it, which is `seen` if this is the first time."""
        ((known,),) = self._database.query("SELECT hash FROM images WHERE name = ?", image)
        if known is None:
            self.set_hashes({image: seen})
        return str(known or seen)

    def hashes(self, most: int = -1) -> dict[str, tuple[str, str]]:
        """The path and content hash of the images that have one, by name; `most` takes a fixed scatter of them."""
        sql = "SELECT name, path, hash FROM images WHERE hash IS NOT NULL ORDER BY hash LIMIT ?"
        return {name: (os.fsdecode(path), digest) for name, path, digest in self._database.query(sql, most)}

    def set_hashes(self, hashes: Mapping[str, str], *, again: bool = False) -> None:
        """An image's first hash stays, unless `again`."""
        with self._database.transaction() as connection:
            sql = "UPDATE images SET hash = ? WHERE name = ? AND (? OR hash IS NULL)"
            connection.executemany(sql, ((digest, name, again) for name, digest in hashes.items()))

    # Layers

    def layers(self) -> dict[str, LayerKind]:
        """The layers that hold something."""
        used = "SELECT name, kind FROM layers WHERE EXISTS (SELECT 1 FROM entries WHERE layer = name) ORDER BY rowid"
        return dict(self._database.query(used))

    def check_layer(self, layer: str) -> None:
        if layer not in (layers := self.layers()):
            raise IrisError(f"The project has no layer named '{layer}'; it has {', '.join(layers) or 'none'}.")

    def rename_layer(self, old: str, new: str) -> None:
        """Its entries, its history and the settings that name it all follow."""
        with self._database.transaction() as connection:
            self.check_layer(old)
            if not new.strip():
                raise IrisError("A layer needs a name.")
            if new in self.layers():
                raise IrisError(f"The project already has a layer named '{new}'.")
            rename_layer(connection, old, new)
            for key, default in (("layer", DEFAULT_LAYER), ("start_from", None)):
                if self.setting(key, default) == old:
                    self.set_setting(key, new)

    def entry(self, image: str, layer: str) -> Entry | None:
        return next(iter(self._entries(f"{CURRENT} WHERE layer = ? AND image = ?", layer, image)), None)

    def _entries(self, source: str, *parameters: object) -> list[Entry]:
        with self._decoding():
            return [entry_of(*row) for row in self._database.query(f"SELECT {ENTRY} FROM {source}", *parameters)]

    def statuses(self, layer: str) -> dict[str, Status]:
        return dict(self._database.query(f"SELECT image, status FROM {CURRENT} WHERE layer = ?", layer))

    def confidences(self, layer: str) -> dict[str, float | None]:
        return dict(self._database.query(f"SELECT image, confidence FROM {CURRENT} WHERE layer = ?", layer))

    def history(self, image: str, layer: str) -> list[Entry]:
        """Every version that the image has had in a layer, oldest first."""
        return self._entries("versions WHERE image = ? AND layer = ? ORDER BY rowid", image, layer)

    # Patches and models

    def patches(self) -> dict[str, list[Patch]]:
        """By image name."""
        found: dict[str, list[Patch]] = {}
        for image, *patch in self._database.query("SELECT image, x, y, label, key FROM patches ORDER BY rowid"):
            found.setdefault(image, []).append(Patch(*patch))
        return found

    def model_names(self, kind: str) -> list[str]:
        return [name for (name,) in self._database.query("SELECT name FROM models WHERE kind = ? ORDER BY rowid", kind)]

    def model(self, kind: str, name: str) -> Model:
        rows = self._database.query("SELECT data FROM models WHERE kind = ? AND name = ?", kind, name)
        if not rows:
            raise IrisError(f"The project has no {kind} model named '{name}'.")
        return Model.from_bytes(rows[0][0], f"The model '{name}'")

    def unused_model_name(self, kind: str) -> str:
        names = self.model_names(kind)
        return next(name for number in range(1, len(names) + 2) if (name := f"{kind} {number}") not in names)

    def add_model(self, model: Model) -> None:
        if model.name in self.model_names(model.kind):
            raise IrisError(f"The project already has a {model.kind} model named '{model.name}'.")
        self._database.query("INSERT INTO models VALUES (?, ?, ?)", model.kind, model.name, model.to_bytes())

    def use_model(self, kind: str, name: str | None) -> None:
        """Choose the model of a kind that the project works with; None is the shipped one."""
        with self._database.transaction():
            chosen = self.setting("models", {}) | {kind: name}
            self.set_setting("models", {kind: name for kind, name in chosen.items() if name is not None})

    def models(self) -> Models:
        return Models(tuple(self.model(kind, name) for kind, name in self.setting("models", {}).items()))

    # Edits

    def apply(self, edit: Edit) -> None:
        """All of the edit or none of it; raises `Conflict` if the project no longer holds what it started from."""
        try:
            with self._database.transaction() as connection:
                for change in edit.changes:
                    if not holds(connection, change):
                        raise Conflict(f"{change.image} was changed by another window or command.")
                    write(connection, change)
                if edit.is_import:
                    note_import(connection, edit)
        except IrisError:
            self._database.reconnect()
            raise

    def changes_by_others(self, edits: Iterable[Edit]) -> Edit:
        """From what these unwritten edits started from, to what the project holds instead."""
        first: dict[tuple[str, ...], Change] = {}
        for change in (change for edit in edits for change in edit.changes):
            first.setdefault(target(change), change)
        with self._database.transaction() as connection:
            stale = [change for change in first.values() if not holds(connection, change)]
            changes = tuple(leading(change, change.before, stored(connection, change)) for change in stale)
        return Edit("Changes by another window or command", changes)

    def last_import(self, layer: str | None = None) -> Edit | None:
        """What is left of the newest import: its changes to the images that no one has edited since."""
        live = "imports JOIN entries USING (revision) WHERE layer = coalesce(?1, layer)"
        sql = f"SELECT image, layer, replaced, revision FROM {live} AND number = (SELECT max(number) FROM {live})"
        changes = tuple(
            EntryChange(image, name, self._version(replaced), self._version(revision), "import")
            for image, name, replaced, revision in self._database.query(sql, layer)
        )
        return Edit(f"Import {changes[0].after and changes[0].after.origin}", changes) if changes else None

    def _version(self, revision: str | None) -> Entry | None:
        return next(iter(self._entries("versions WHERE revision = ?", revision)), None)

    def save_copy(self, path: Path, unwritten: Sequence[Edit] = ()) -> "Project":
        """A new project file with all that this one holds, and the edits that it could not take."""
        with _new_file(path) as partial:
            self._database.copy_to(partial)
            with closing(Project(partial)) as copy:
                copy.set_root(copy._root_from(self.path.parent))  # this one may be locked
                copy.apply(overruling(copy.changes_by_others(unwritten), unwritten))
        return Project(path)


def _new_file(path: Path) -> AbstractContextManager[Path]:
    if path.exists():
        raise IrisError(f"{path} already exists; a project is never overwritten.")
    return replacing(path)
