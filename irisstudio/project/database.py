"""The SQLite file under a project: its schema, its connections and its errors."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from irisstudio.core.errors import IrisError

APPLICATION_ID = int.from_bytes(b"IRIS")
FORMAT_VERSION = 1
SUFFIX = ".iris"
LOCK_WAIT = 3.0  # seconds

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE images (
    name TEXT PRIMARY KEY, path TEXT NOT NULL, eye TEXT NOT NULL, columns TEXT NOT NULL,
    note TEXT NOT NULL, flags TEXT NOT NULL, hash TEXT
);
CREATE TABLE layers (name TEXT PRIMARY KEY, kind TEXT NOT NULL);
CREATE TABLE versions (
    revision TEXT PRIMARY KEY, image TEXT NOT NULL REFERENCES images, layer TEXT NOT NULL REFERENCES layers,
    status TEXT NOT NULL, origin TEXT NOT NULL, assisted INTEGER NOT NULL, time REAL NOT NULL, confidence REAL,
    geometry TEXT NOT NULL, occlusion BLOB, base BLOB
);
CREATE INDEX versions_of_image ON versions (image, layer);
CREATE TABLE entries (
    layer TEXT NOT NULL REFERENCES layers, image TEXT NOT NULL REFERENCES images,
    revision TEXT NOT NULL REFERENCES versions, PRIMARY KEY (layer, image)
);
CREATE TABLE patches (
    key TEXT PRIMARY KEY, image TEXT NOT NULL REFERENCES images, x REAL NOT NULL, y REAL NOT NULL, label TEXT NOT NULL
);
CREATE TABLE models (kind TEXT NOT NULL, name TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (kind, name));
"""


def is_project(path: Path) -> bool:
    """Whether a path is meant as a project: by its name, or by being an SQLite file."""
    if not path.is_file():
        return path.suffix.lower() == SUFFIX and not path.is_dir()
    with path.open("rb") as file:
        return path.suffix.lower() == SUFFIX or file.read(16) == b"SQLite format 3\0"


class Database:
    """Usable from any thread: each has its own connection. Every failure is an `IrisError`."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise IrisError(f"{path} does not exist.")
        self.path = path.resolve()
        self._local = threading.local()
        ((identity, version),) = self.query("SELECT * FROM pragma_application_id, pragma_user_version")
        if identity != APPLICATION_ID:
            raise IrisError(f"{path} is not an Iris Studio project.")
        if version > FORMAT_VERSION:
            raise IrisError(f"{path} was made by a newer version of Iris Studio.")

    @staticmethod
    def initialise(path: Path) -> None:
        connection = sqlite3.connect(path)
        connection.executescript(f"BEGIN; {SCHEMA} COMMIT;")
        connection.close()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            if not hasattr(self._local, "connection"):
                uri = f"{self.path.as_uri()}?mode=rw"
                connection = sqlite3.connect(uri, LOCK_WAIT, uri=True, isolation_level=None)
                connection.executescript("PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF")
                self._local.connection = connection
            yield self._local.connection
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB":
                raise IrisError(f"{self.path} is not an Iris Studio project.") from error
            raise IrisError(f"The project {self.path} could not be used: {error}.") from error

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with self._connection() as connection:
            return connection.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._connection() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        """Close this thread's connection; the others close as their threads end."""
        if connection := vars(self._local).pop("connection", None):
            connection.close()
