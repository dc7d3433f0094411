"""The SQLite file under a project: its schema, its connections and its errors."""

import os
import re
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from irisstudio.core.errors import IrisError

APPLICATION_ID = int.from_bytes(b"IRIS")
FORMAT_VERSION = 1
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
CREATE TABLE imports (
    revision TEXT PRIMARY KEY REFERENCES versions, replaced TEXT REFERENCES versions, number INTEGER NOT NULL
);
"""
_OBJECTS = "SELECT type, name FROM sqlite_master WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite%' AND type != 'index'"
_TABLES = {("table", name) for name in re.findall(r"CREATE TABLE (\w+)", SCHEMA)}

_CAUSES = {
    sqlite3.SQLITE_NOTADB: "{} is not an Iris Studio project.",
    sqlite3.SQLITE_CORRUPT: "{} is damaged, and was left as it is.",
    sqlite3.SQLITE_FULL: "The disk that holds {} is full.",
    sqlite3.SQLITE_BUSY: "Another program has locked {}.",
    sqlite3.SQLITE_READONLY: "{} or its folder is read-only, or it was moved.",
    sqlite3.SQLITE_CANTOPEN: "{} or its folder is read-only, or is gone.",
    sqlite3.SQLITE_IOERR: "The disk that holds {} is full, failing or disconnected.",
}


class Database:
    """Usable from any thread: each has its own connection. Every failure is an `IrisError`."""

    def __init__(self, path: Path) -> None:
        if path.is_dir():
            raise IrisError(f"{path} is a folder, not a project; make one with irisstudio new.")
        if not path.is_file():
            raise IrisError(f"{path} does not exist.")
        self.path = path.resolve()
        self._local = threading.local()
        ((identity, version),) = self.query("SELECT * FROM pragma_application_id, pragma_user_version")
        if identity != APPLICATION_ID:
            raise IrisError(f"{path} is not an Iris Studio project.")
        if version > FORMAT_VERSION:
            raise IrisError(f"{path} was made by a newer version of Iris Studio.")
        if set(self.query(_OBJECTS)) != _TABLES:  # a trigger or a view would run its author's SQL
            raise self.damaged()

    @staticmethod
    def initialise(path: Path) -> None:
        with _explained(path.parent), closing(sqlite3.connect(path)) as connection:
            connection.executescript(f"BEGIN; {SCHEMA} COMMIT;")

    def damaged(self) -> IrisError:
        return IrisError(_CAUSES[sqlite3.SQLITE_CORRUPT].format(self.path))

    def verify(self) -> None:
        """Read every page, so that nothing is ever written into a damaged file."""
        if self.query("PRAGMA quick_check(1)") != [("ok",)]:
            raise self.damaged()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with _explained(self.path):
            if not hasattr(self._local, "connection"):
                uri = f"{self.path.as_uri()}?mode=rw"
                connection = sqlite3.connect(uri, timeout=LOCK_WAIT, uri=True, isolation_level=None)
                connection.executescript("PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF")
                self._local.connection = connection
            yield self._local.connection

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with self._connection() as connection:
            return connection.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._connection() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def copy_to(self, path: Path) -> None:
        try:
            self.query("VACUUM INTO CAST(? AS TEXT)", os.fsencode(path))
        except IrisError:
            # It is locked, so take the bytes; the journal, taken after them, undoes a half-written change.
            shutil.copyfile(self.path, path)
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{self.path}-journal", f"{path}-journal")

    def reconnect(self) -> None:
        """A connection that opened read-only stays so. One whose file is gone is kept: it alone can still read it."""
        if self.path.exists():
            self.close()

    def close(self) -> None:
        """Close this thread's connection; the others close as their threads end."""
        if connection := vars(self._local).pop("connection", None):
            connection.close()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError as error:
        raise IrisError(f"The project cannot hold {error.object!a}, which is not valid text.") from error
    except sqlite3.Error as error:
        cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        raise IrisError(cause.format(path) if cause else f"The project {path} could not be used: {error}.") from error
