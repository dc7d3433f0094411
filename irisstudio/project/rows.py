"""Records as rows of the project's tables.

A function that makes a record of a row raises one of `database.MALFORMED` if the row is not as it was written.
"""

import json
import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from sqlite3 import Connection
from typing import Any, get_args

from irisstudio.core.texture.patches import Patch
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.names import printable
from irisstudio.formats.segmentations import StoredSegmentation, decode
from irisstudio.project.records import Details, DetailsChange, Entry, Status

ENTRY = "status, origin, assisted, time, revision, geometry, occlusion, base, confidence"
IMAGE = "name, path, eye, columns, page, x, y"
CURRENT = "entries JOIN versions USING (revision, image, layer)"
"""The version that each layer holds now for each image."""
LAST_CONFIRMED = """(
    SELECT entries.image, entries.layer, iif(status = 'draft', confirmed, entries.revision) AS revision
    FROM entries JOIN versions USING (revision)
) JOIN versions USING (revision, image, layer)"""
"""The same, but in place of a draft the confirmed version behind it, if there is one."""

_STATUSES = {status: status for status in get_args(Status)}


def text(value: object) -> str:
    """SQLite lets any column hold any type."""
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not text")
    return value


def stored_path(path: str) -> str | bytes:
    """A path that is not valid UTF-8 is stored as its bytes."""
    return path if printable(path) == path else os.fsencode(path)


def path_of(stored: str | bytes) -> str:
    path = os.fsdecode(stored)
    if "\0" in path:
        raise ValueError("a path holds a null character")
    return path


def _texts(by_name: dict[str, object]) -> dict[str, str]:
    return {name: text(value) for name, value in by_name.items()}


def image_of(name: str, path: str | bytes, eye: str, columns: str, page: int, x: float | None, y: Any) -> ImageRef:
    place = None if x is None else (float(x), float(y))
    path = name if path == name else path  # one string for both, since a project may hold a million images
    image = ImageRef(text(name), path_of(path), sys.intern(eye), page=int(page), place=place)
    return replace(image, columns=_texts(json.loads(columns))) if columns else image


def status_of(stored: str) -> Status:
    status: Status = _STATUSES[stored]
    return status


def entry_of(status: str, origin: str, assisted: int, time: float, revision: str, *encoded: Any) -> Entry:
    segmentation = decode(StoredSegmentation(*encoded))
    return Entry(status_of(status), segmentation, text(origin), bool(assisted), float(time), text(revision))


def details_of(note: str, attributes: str) -> Details:
    return Details(text(note), _texts(json.loads(attributes)))


def stored_details_change(change: DetailsChange) -> str:
    return json.dumps([(each.note, dict(each.attributes)) for each in (change.before, change.after)])


def details_change_of(image: str, layer: str, stored: str) -> DetailsChange:
    before, after = (Details(text(note), _texts(attributes)) for note, attributes in json.loads(stored))
    return DetailsChange(image, layer, before, after, "import")


def patch_of(x: float, y: float, label: str, key: str) -> Patch:
    return Patch(float(x), float(y), text(label), text(key))


def add_images(connection: Connection, images: Iterable[ImageRef]) -> None:
    """Insert the images. One that is there already, or was removed, stays as it is."""
    sql = f"INSERT OR IGNORE INTO images ({IMAGE}) VALUES (?, ?, ?, ?, ?, ?, ?)"
    connection.executemany(sql, map(_image_row, images))


def _image_row(image: ImageRef) -> tuple[object, ...]:
    columns = json.dumps(dict(image.columns)) if image.columns else ""
    x, y = map(float, image.place) if image.place else (None, None)
    return image.name, stored_path(image.path), image.eye, columns, image.page, x, y
