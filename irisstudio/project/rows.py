"""Records as rows of the project's tables."""

import json
import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from sqlite3 import Connection
from typing import Any

from irisstudio.core.quality.patches import Patch
from irisstudio.formats.listing import ImageRef
from irisstudio.formats.names import printable
from irisstudio.project.encoding import decode, encode
from irisstudio.project.records import (
    Change,
    Edit,
    Entry,
    EntryChange,
    ImageChange,
    LayerKind,
    PatchChange,
    Status,
    target,
)

ENTRY = "status, origin, assisted, time, revision, geometry, occlusion, base, confidence"
CURRENT = "entries JOIN versions USING (revision, image, layer)"
IMAGE = "name, path, eye, columns, note, flags"


def _image_row(image: ImageRef) -> tuple[str | bytes, ...]:
    path = image.path if printable(image.path) == image.path else os.fsencode(image.path)
    columns = json.dumps(dict(image.columns)) if image.columns else ""
    return image.name, path, image.eye, columns, image.note, json.dumps(sorted(image.flags)) if image.flags else ""


def image_of(name: str, path: str | bytes, eye: str, columns: str, note: str, flags: str) -> ImageRef:
    image = ImageRef(name, name if path == name else os.fsdecode(path), sys.intern(eye), note=note)
    if columns or flags:
        return replace(image, columns=json.loads(columns or "{}"), flags=frozenset(json.loads(flags or "[]")))
    return image


def entry_of(status: Status, origin: str, assisted: int, time: float, revision: str, *encoded: Any) -> Entry:
    return Entry(status, decode(*encoded), origin, bool(assisted), time, revision)


def add_images(connection: Connection, images: Iterable[ImageRef]) -> None:
    sql = f"INSERT OR IGNORE INTO images ({IMAGE}) VALUES (?, ?, ?, ?, ?, ?)"
    connection.executemany(sql, map(_image_row, images))


def stored(connection: Connection, change: Change) -> Entry | Patch | ImageRef | None:
    """What the project holds in the place that a change is to."""
    sql, make = {
        "entry": (f"SELECT {ENTRY} FROM {CURRENT} WHERE image = ? AND layer = ?", entry_of),
        "patch": ("SELECT x, y, label, key FROM patches WHERE image = ? AND key = ?", Patch),
        "image": (f"SELECT {IMAGE} FROM images WHERE name = ?", image_of),
    }[target(change)[0]]
    row = connection.execute(sql, target(change)[1:]).fetchone()
    found: Entry | Patch | ImageRef | None = row and make(*row)  # type: ignore[operator]
    return found


def holds(connection: Connection, change: Change) -> bool:
    """Whether the project holds what a change starts from."""
    if not isinstance(change, EntryChange):
        return stored(connection, change) == change.before
    sql = "SELECT revision FROM entries WHERE layer = ? AND image = ?"
    row = connection.execute(sql, (change.layer, change.image)).fetchone()
    return bool((row and row[0]) == (change.before and change.before.revision))


def write(connection: Connection, change: Change) -> None:
    match change:
        case EntryChange(image, layer, _, after, kind):
            if after:
                _name_layer(connection, layer, kind)
                about = after.status, after.origin, after.assisted, after.time, after.segmentation.confidence
                version = after.revision, image, layer, *about, *encode(after.segmentation)
                connection.execute(f"INSERT OR IGNORE INTO versions VALUES ({', '.join('?' * len(version))})", version)
                connection.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", (layer, image, after.revision))
            else:
                connection.execute("DELETE FROM entries WHERE layer = ? AND image = ?", (layer, image))
        case PatchChange(image, old, new):
            if old:
                connection.execute("DELETE FROM patches WHERE key = ?", (old.key,))
            if new:
                patch = new.key, image, float(new.x), float(new.y), new.label
                connection.execute("INSERT INTO patches VALUES (?, ?, ?, ?, ?)", patch)
        case ImageChange(image, _, now):
            sql = f"UPDATE images SET ({IMAGE}) = (?, ?, ?, ?, ?, ?) WHERE name = ?"
            connection.execute(sql, (*_image_row(now), image))


def _name_layer(connection: Connection, layer: str, kind: LayerKind) -> None:
    """A layer that holds something keeps its kind; one that was emptied takes the new one."""
    connection.execute(
        "INSERT INTO layers VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET kind = ?2 "
        "WHERE NOT EXISTS (SELECT 1 FROM entries WHERE layer = ?1)",
        (layer, kind),
    )


def rename_layer(connection: Connection, old: str, new: str) -> None:
    """`new` may be the name of an emptied layer, whose history is kept."""
    connection.execute("PRAGMA defer_foreign_keys = ON")  # until the transaction ends
    connection.execute("DELETE FROM layers WHERE name = ?", (new,))
    for table, column in (("layers", "name"), ("versions", "layer"), ("entries", "layer")):
        connection.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (new, old))


def note_import(connection: Connection, edit: Edit) -> None:
    (number,) = connection.execute("SELECT coalesce(max(number), 0) + 1 FROM imports").fetchone()
    rows = (
        (change.after.revision, change.before and change.before.revision, number)
        for change in edit.changes
        if isinstance(change, EntryChange) and change.after
    )
    connection.executemany("INSERT OR REPLACE INTO imports VALUES (?, ?, ?)", rows)
