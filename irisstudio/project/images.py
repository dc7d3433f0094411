"""The part of a project that says where its images are, and what they held when it first saw them."""

import os
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from irisstudio.core.arrays import LONGEST_SIDE, Shape
from irisstudio.formats.inputs import content_hash
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.names import relative_path
from irisstudio.project.database import Database
from irisstudio.project.rows import IMAGE, add_images, image_of, path_of, stored_path, text
from irisstudio.project.settings import ProjectSettings, read_settings, write_settings

PROBED = 16
"""How many images stand for a folder; hashing them all would make a large one slow to open."""


@dataclass(frozen=True, slots=True)
class KnownFile:
    path: str
    hash: str


def hash_of(path: str | Path) -> str | None:
    """A file's content hash, or None if it cannot be read."""
    try:
        return content_hash(path) if os.path.isfile(path) else None  # noqa: PTH113 - it takes text, which is faster
    except OSError:
        return None


class ImageTable:
    """The settings and the images of a project.

    Alone, it is a glance at a file that is neither verified nor upgraded: `settings`, `root`, `paths`,
    `hashes` and `same_files` read every format.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self.path = database.path

    def close(self) -> None:
        self._database.close()

    def transaction(self) -> AbstractContextManager[object]:
        """All that this thread writes inside it is written together, or not at all."""
        return self._database.transaction()

    @property
    def settings(self) -> ProjectSettings:
        with self._database.connection() as connection:
            return read_settings(connection)

    def configure(self, **changes: Any) -> None:
        """Change these fields of `settings`."""
        with self._database.transaction() as connection:
            write_settings(connection, changes)

    # Where the images are

    @property
    def root(self) -> Path:
        """The images' folder: where it was, or at the same place relative to a project that moved with it."""
        return self.root_seen_from(self.path.parent)

    def root_seen_from(self, folder: Path) -> Path:
        """The images' folder, if the project lay in `folder`."""
        with self._database.decoding():
            resolved = [Path(os.path.realpath(folder / place)) for place in self.settings.root]
            places = list(dict.fromkeys(resolved))
            present = [place for place in places if os.path.isdir(place)]  # noqa: PTH112 - this never raises
            if len(present) < 2:
                return (present or places)[0]
        # Other images may lie at the old place by now, so content decides. On a tie, those that came along win.
        return max(reversed(present), key=lambda place: (self.same_files(place), self._same_names(place)))

    def same_files(self, folder: Path) -> float:
        """The share of a sample of the images that lie under a folder, byte for byte."""
        known = self.hashes(PROBED).values()
        same = sum(hash_of(folder / file.path) == file.hash for file in known)
        return same / max(len(known), 1)

    def _same_names(self, folder: Path) -> int:
        rows = self._database.query("SELECT path FROM images LIMIT ?", PROBED)
        with self._database.decoding():
            return sum(os.path.lexists(folder / path_of(path)) for (path,) in rows)

    def set_root(self, root: Path) -> None:
        """Look for the same paths under another folder."""
        places = root.as_posix(), relative_path(root, self.path.parent)
        self.configure(root=tuple(dict.fromkeys(places)))

    def count_paths_from(self, folder: Path) -> None:
        """Make a folder the root, and rewrite the paths so that they lead to the same files."""
        root = self.root
        rewritten = {stored_path(old): stored_path(relative_path(root / old, folder)) for old in self.paths()}
        with self._database.transaction() as connection:
            rows = connection.execute("SELECT path, rowid FROM images").fetchall()
            sql = "UPDATE images SET path = ? WHERE rowid = ?"
            connection.executemany(sql, ((rewritten[path], row) for path, row in rows))
            self.set_root(folder)

    # Items

    def _items(self, condition: str = "NOT removed", *parameters: object) -> list[ImageRef]:
        """The items that meet an SQL condition, in the order in which their files were added."""
        rows = self._database.query(f"SELECT {IMAGE} FROM images WHERE {condition} ORDER BY rowid", *parameters)
        by_file: dict[str, list[ImageRef]] = {}
        with self._database.decoding():
            for row in rows:
                image = image_of(*row)
                by_file.setdefault(image.path, []).append(image)
        return [image for items in by_file.values() for image in items]

    def items_of(self, path: str, *, removed: bool = False) -> list[ImageRef]:
        """The items of one file, without notes or attributes; or those that were removed from it."""
        return self._items("path = ? AND removed = ?", stored_path(path), removed)

    def paths(self) -> set[str]:
        with self._database.decoding():
            return {path_of(path) for (path,) in self._database.query("SELECT path FROM images")}

    def image_count(self) -> int:
        return int(self._database.query("SELECT count(*) FROM images WHERE NOT removed")[0][0])

    def add_images(self, images: Iterable[ImageRef]) -> None:
        """Images that the project has already are left as they are."""
        with self._database.transaction() as connection:
            add_images(connection, images)

    # What the files held

    def known_hash(self, image: str) -> str | None:
        """The content hash of the image's file when the project first saw it."""
        rows = self._database.query("SELECT hash FROM images WHERE name = ?", image)
        return rows[0][0] if rows else None

    def hashes(self, most: int = -1) -> dict[str, KnownFile]:
        """The files of the images that have a content hash, by name; `most` takes a fixed scatter of them."""
        sql = "SELECT name, path, hash FROM images WHERE hash IS NOT NULL ORDER BY hash LIMIT ?"
        with self._database.decoding():
            rows = self._database.query(sql, most)
            return {text(name): KnownFile(path_of(path), text(digest)) for name, path, digest in rows}

    def set_hashes(self, hashes: Mapping[str, str], *, again: bool = False) -> None:
        """Note images' content hashes. An image's first stays, unless `again`, which also forgets its size."""
        sql = "UPDATE images SET hash = ? WHERE name = ? AND hash IS NULL"
        if again:
            sql = "UPDATE images SET hash = ?, height = NULL, width = NULL WHERE name = ?"
        with self._database.transaction() as connection:
            connection.executemany(sql, ((digest, name) for name, digest in hashes.items()))

    def sizes(self) -> dict[str, Shape]:
        """The (height, width) of the images whose size was noted, by name. It needs no file."""
        rows = self._database.query(
            "SELECT name, height, width FROM images "
            "WHERE typeof(height) = 'integer' AND typeof(width) = 'integer' AND min(height, width) > 0 "
            "AND max(height, width) <= ?",
            LONGEST_SIDE,
        )
        return {name: (height, width) for name, height, width in rows}

    def set_sizes(self, sizes: Mapping[str, Shape]) -> None:
        with self._database.transaction() as connection:
            sql = "UPDATE images SET height = ?, width = ? WHERE name = ?"
            connection.executemany(sql, ((height, width, name) for name, (height, width) in sizes.items()))
