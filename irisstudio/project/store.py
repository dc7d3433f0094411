"""A project: images, layers of segmentations with their history, patches, models and settings."""

import json
import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model, Models
from irisstudio.core.quality.patches import Patch
from irisstudio.formats.listing import ImageRef, Listing
from irisstudio.formats.outputs import replacing
from irisstudio.project.database import Database
from irisstudio.project.encoding import decode, encode
from irisstudio.project.records import Change, Edit, Entry, EntryChange, ImageChange, LayerKind, PatchChange, Status

DEFAULT_LAYER = "manual"
_ENTRY = "status, origin, assisted, time, revision, geometry, occlusion, base, confidence"
_CURRENT = "entries JOIN versions USING (revision, image, layer)"
_IMAGE = "name, path, eye, columns, note, flags"


class Conflict(IrisError):
    """Someone else changed what an edit was about to change."""


class Project:
    """Each method that writes is one transaction, so there is nothing to save."""

    def __init__(self, path: str | Path) -> None:
        self._database = Database(Path(path))
        self.path = self._database.path

    @classmethod
    def create(cls, path: Path, listing: Listing) -> Self:
        if path.exists():
            raise IrisError(f"{path} already exists; a project is never overwritten.")
        with replacing(path) as partial:
            Database.initialise(partial)
            project = cls(partial)
            project.set_root(listing.root)
            project.set_setting("labelling", listing.labelling)
            project.add_images(listing.images)
            project.close()
        return cls(path)

    def close(self) -> None:
        self._database.close()

    # Settings

    def setting(self, key: str, default: Any = None) -> Any:
        rows = self._database.query("SELECT value FROM settings WHERE key = ?", key)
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
        places: list[Path] = [(self.path.parent / place).resolve() for place in self.setting("root")]
        return next((place for place in places if place.is_dir()), places[0])

    def set_root(self, root: Path) -> None:
        beside = [os.path.relpath(root, self.path.parent)] if root.anchor == self.path.anchor else []
        self.set_setting("root", [Path(place).as_posix() for place in (str(root), *beside)])

    def images(self) -> list[ImageRef]:
        return [_image(*row) for row in self._database.query(f"SELECT {_IMAGE} FROM images ORDER BY rowid")]

    def listing(self) -> Listing:
        return Listing(self.root, self.images(), self.setting("labelling", ""))

    def add_images(self, images: Iterable[ImageRef]) -> None:
        """Images that the project has already are left as they are."""
        with self._database.transaction() as connection:
            connection.executemany(
                f"INSERT OR IGNORE INTO images ({_IMAGE}) VALUES (?, ?, ?, ?, ?, ?)", map(_row, images)
            )

    def first_hash(self, image: str, seen: str) -> str:
        """The image's content hash when the project first saw it, which is `seen` if this is the first time."""
        ((stored,),) = self._database.query("SELECT hash FROM images WHERE name = ?", image)
        if stored is None:
            self._database.query("UPDATE images SET hash = ? WHERE name = ? AND hash IS NULL", seen, image)
        return str(stored or seen)

    # Layers

    def layers(self) -> dict[str, LayerKind]:
        """The layers that hold something."""
        used = "SELECT name, kind FROM layers WHERE EXISTS (SELECT 1 FROM entries WHERE layer = name) ORDER BY rowid"
        return dict(self._database.query(used))

    def check_layer(self, layer: str) -> None:
        if layer not in (layers := self.layers()):
            raise IrisError(f"The project has no layer named '{layer}'; it has {', '.join(layers) or 'none'}.")

    def entry(self, image: str, layer: str) -> Entry | None:
        rows = self._database.query(f"SELECT {_ENTRY} FROM {_CURRENT} WHERE layer = ? AND image = ?", layer, image)
        return _entry(*rows[0]) if rows else None

    def statuses(self, layer: str) -> dict[str, Status]:
        return dict(self._database.query(f"SELECT image, status FROM {_CURRENT} WHERE layer = ?", layer))

    def confidences(self, layer: str) -> dict[str, float | None]:
        return dict(self._database.query(f"SELECT image, confidence FROM {_CURRENT} WHERE layer = ?", layer))

    def history(self, image: str, layer: str) -> list[Entry]:
        """Every version that the image has had in a layer, oldest first."""
        sql = f"SELECT {_ENTRY} FROM versions WHERE image = ? AND layer = ? ORDER BY rowid"
        return [_entry(*row) for row in self._database.query(sql, image, layer)]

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
        with self._database.transaction() as connection:
            for change in edit.changes:
                if not _apply(connection, change):
                    raise Conflict(f"{change.image} was changed by another window or command.")


def _apply(connection: sqlite3.Connection, change: Change) -> bool:
    match change:
        case EntryChange(image, layer, before, after, kind):
            sql = "DELETE FROM entries WHERE layer = ? AND image = ? RETURNING revision"
            if connection.execute(sql, (layer, image)).fetchall() != ([(before.revision,)] if before else []):
                return False
            if after:
                about = after.status, after.origin, after.assisted, after.time, after.segmentation.confidence
                version = after.revision, image, layer, *about, *encode(after.segmentation)
                connection.execute("INSERT OR IGNORE INTO layers VALUES (?, ?)", (layer, kind))
                connection.execute(f"INSERT OR IGNORE INTO versions VALUES ({', '.join('?' * len(version))})", version)
                connection.execute("INSERT INTO entries VALUES (?, ?, ?)", (layer, image, after.revision))
        case PatchChange(image, old, new):
            sql = "DELETE FROM patches WHERE key = ? RETURNING x, y, label, key"
            if old and [Patch(*row) for row in connection.execute(sql, (old.key,)).fetchall()] != [old]:
                return False
            if new:
                connection.execute(
                    "INSERT INTO patches VALUES (?, ?, ?, ?, ?)", (new.key, image, new.x, new.y, new.label)
                )
        case ImageChange(image, was, now):
            if _image(*connection.execute(f"SELECT {_IMAGE} FROM images WHERE name = ?", (image,)).fetchone()) != was:
                return False
            connection.execute(f"UPDATE images SET ({_IMAGE}) = (?, ?, ?, ?, ?, ?) WHERE name = ?", (*_row(now), image))
    return True


def _row(image: ImageRef) -> tuple[str, ...]:
    columns = json.dumps(dict(image.columns)) if image.columns else ""
    return (
        image.name,
        image.path,
        image.eye,
        columns,
        image.note,
        json.dumps(sorted(image.flags)) if image.flags else "",
    )


def _image(name: str, path: str, eye: str, columns: str, note: str, flags: str) -> ImageRef:
    return ImageRef(
        name, path, eye, json.loads(columns) if columns else {}, note, frozenset(flags and json.loads(flags))
    )


def _entry(status: Status, origin: str, assisted: int, time: float, revision: str, *stored: Any) -> Entry:
    return Entry(status, decode(*stored), origin, bool(assisted), time, revision)
