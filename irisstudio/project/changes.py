"""Checking and writing the changes of an edit, inside a transaction."""

import json
from collections.abc import Callable
from sqlite3 import Connection
from typing import Any

from irisstudio.formats.segmentations import encode
from irisstudio.project.records import (
    CONFIRMED,
    Change,
    Details,
    DetailsChange,
    Edit,
    EntryChange,
    ImageChange,
    ItemChange,
    LayerKind,
    PatchChange,
    SettingChange,
    target,
)
from irisstudio.project.rows import (
    CURRENT,
    ENTRY,
    IMAGE,
    add_images,
    details_of,
    entry_of,
    image_of,
    patch_of,
    stored_details_change,
)
from irisstudio.project.settings import read_settings, write_settings

HOLDS_SOMETHING = """(
    EXISTS (SELECT 1 FROM entries WHERE layer = layers.name) OR EXISTS (SELECT 1 FROM details WHERE layer = layers.name)
)"""
"""A condition on a row of `layers`."""

_LOOK_UPS: dict[str, tuple[str, Callable[..., Any]]] = {
    "entry": (f"SELECT {ENTRY} FROM {CURRENT} WHERE image = ? AND layer = ?", entry_of),
    "details": ("SELECT note, attributes FROM details WHERE image = ? AND layer = ?", details_of),
    "patch": ("SELECT x, y, label, key FROM patches WHERE image = ? AND key = ?", patch_of),
    "image": (f"SELECT {IMAGE} FROM images WHERE name = ?", image_of),
    "item": (f"SELECT {IMAGE} FROM images WHERE name = ? AND NOT removed", image_of),
}


def stored(connection: Connection, change: Change) -> Any:
    """What the project holds in the place that a change is to."""
    if isinstance(change, SettingChange):
        return getattr(read_settings(connection), change.setting)
    kind, *keys = target(change)
    sql, record_of = _LOOK_UPS[kind]
    if row := connection.execute(sql, keys).fetchone():
        return record_of(*row)
    return Details() if isinstance(change, DetailsChange) else None


def holds(connection: Connection, change: Change) -> bool:
    """Whether the project holds what a change starts from."""
    if isinstance(change, EntryChange):
        sql = "SELECT revision FROM entries WHERE layer = ? AND image = ?"
        row = connection.execute(sql, (change.layer, change.image)).fetchone()
        return bool(row == (change.before.revision,) if change.before else row is None)
    held = stored(connection, change)
    if isinstance(change, ImageChange):
        return held is not None and held.eye == change.before.eye
    if isinstance(change, ItemChange) and held:
        # The window and a job may both have found the same eye, which is no conflict.
        return any(each and each.place == held.place for each in (change.before, change.after))
    return bool(held == change.before)


def write(connection: Connection, change: Change) -> None:
    match change:
        case EntryChange():
            _write_entry(connection, change)
        case DetailsChange():
            _write_details(connection, change)
        case PatchChange():
            _write_patch(connection, change)
        case ImageChange():
            connection.execute("UPDATE images SET eye = ? WHERE name = ?", (change.after.eye, change.image))
        case ItemChange():
            _write_item(connection, change)
        case SettingChange():
            write_settings(connection, {change.setting: change.after})


def _write_entry(connection: Connection, change: EntryChange) -> None:
    """Make the change's entry the layer's current version of the image, or clear that. The history stays."""
    place = (change.layer, change.image)
    entry = change.after
    if entry is None:
        connection.execute("DELETE FROM entries WHERE layer = ? AND image = ?", place)
        return
    _name_layer(connection, change.layer, change.kind)
    confirmed = _last_confirmed(connection, change) if entry.status == "draft" else None
    about = entry.status, entry.origin, entry.assisted, entry.time, entry.revision
    # A version that undo or redo brings back is there already, with the confirmed one that it was written over.
    connection.execute(
        f"INSERT OR IGNORE INTO versions (layer, image, confirmed, {ENTRY}) VALUES ({', '.join('?' * 12)})",
        (*place, confirmed, *about, *encode(entry.segmentation)),
    )
    sql = "INSERT OR REPLACE INTO entries (layer, image, revision) VALUES (?, ?, ?)"
    connection.execute(sql, (*place, entry.revision))


def _last_confirmed(connection: Connection, change: EntryChange) -> str | None:
    """The revision that stays ground truth while the change's draft waits."""
    if change.before is None:
        return None
    if change.before.status in CONFIRMED:
        return change.before.revision
    sql = "SELECT confirmed FROM versions WHERE revision = ?"
    revision: str | None = connection.execute(sql, (change.before.revision,)).fetchone()[0]
    return revision


def _write_details(connection: Connection, change: DetailsChange) -> None:
    place = (change.layer, change.image)
    details = change.after
    if not details:
        connection.execute("DELETE FROM details WHERE layer = ? AND image = ?", place)
        return
    _name_layer(connection, change.layer, change.kind)
    sql = "INSERT OR REPLACE INTO details (layer, image, note, attributes) VALUES (?, ?, ?, ?)"
    connection.execute(sql, (*place, details.note, json.dumps(dict(details.attributes))))


def _write_patch(connection: Connection, change: PatchChange) -> None:
    if change.before:
        connection.execute("DELETE FROM patches WHERE key = ?", (change.before.key,))
    if patch := change.after:
        sql = "INSERT INTO patches (key, image, x, y, label) VALUES (?, ?, ?, ?, ?)"
        connection.execute(sql, (patch.key, change.image, float(patch.x), float(patch.y), patch.label))


def _write_item(connection: Connection, change: ItemChange) -> None:
    if change.after is None:
        connection.execute("UPDATE images SET removed = 1 WHERE name = ?", (change.image,))
        return
    add_images(connection, [change.after])
    x, y = map(float, change.after.place) if change.after.place else (None, None)
    connection.execute("UPDATE images SET removed = 0, x = ?, y = ? WHERE name = ?", (x, y, change.image))
    # It is an eye of the file as the project first saw it.
    connection.execute(
        "UPDATE images AS item SET hash = (SELECT max(hash) FROM images WHERE path = item.path) "
        "WHERE name = ? AND hash IS NULL",
        (change.image,),
    )


def _name_layer(connection: Connection, layer: str, kind: LayerKind) -> None:
    """Make sure that a layer exists. One that holds something keeps its kind; an emptied one takes the new."""
    connection.execute(
        "INSERT INTO layers (name, kind) VALUES (?1, ?2) "
        f"ON CONFLICT (name) DO UPDATE SET kind = ?2 WHERE NOT {HOLDS_SOMETHING}",
        (layer, kind),
    )


def rename_layer(connection: Connection, old: str, new: str) -> None:
    """Rename a layer in every table. `new` may be the name of an emptied layer, whose history is kept."""
    connection.execute("PRAGMA defer_foreign_keys = ON")  # until the transaction ends
    connection.execute("DELETE FROM layers WHERE name = ?", (new,))
    for table, column in (("layers", "name"), ("versions", "layer"), ("entries", "layer"), ("details", "layer")):
        connection.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (new, old))


def note_import(connection: Connection, edit: Edit) -> None:
    """Keep what it takes to undo an import. Entries have a history, but notes and attributes have only this."""
    (number,) = connection.execute("SELECT coalesce(max(number), 0) + 1 FROM imports").fetchone()
    details = {each.image: stored_details_change(each) for each in edit.changes if isinstance(each, DetailsChange)}
    rows = (
        (change.after.revision, change.before.revision if change.before else None, number, details.get(change.image))
        for change in edit.changes
        if isinstance(change, EntryChange) and change.after
    )
    sql = "INSERT OR REPLACE INTO imports (revision, replaced, number, details) VALUES (?, ?, ?, ?)"
    connection.executemany(sql, rows)
