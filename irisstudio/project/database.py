"""The SQLite file under a project: its connections, its checks and its errors."""

import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from irisstudio.core.errors import IrisError
from irisstudio.project.schema import APPLICATION_ID, FORMAT_1, FORMAT_VERSION, TABLES, TABLES_OF_EVERY_FORMAT, migrate

LOCK_WAIT = 3.0  # seconds
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
"""What decoding raises when a stored value is not of the form that was written."""

# A commit must survive a power cut. EXTRA also syncs the folder once the journal is deleted, which is the moment
# of commit; and on macOS only fullfsync makes the drive empty its own cache.
_PRAGMAS = "PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON"

_CAUSES = {
    sqlite3.SQLITE_FULL: "The disk that holds {} is full.",
    sqlite3.SQLITE_BUSY: "Another program has locked {}.",
    sqlite3.SQLITE_IOERR: "The disk that holds {} is full, failing or disconnected.",
}


def backup_folder(project: Path) -> Path:
    return project.with_name(f"{project.name}.backups")


class Damaged(IrisError):
    """The file is not a sound project. A backup of it may be."""

    def __init__(self, path: Path, problem: str = "is damaged, and was left as it is") -> None:
        offer = " To go back to its newest backup, run irisstudio restore." if backup_folder(path).is_dir() else ""
        super().__init__(f"{path} {problem}.{offer}")
        self.path = path
        self.problem = problem

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path, self.problem)


class ReadOnly(IrisError):
    """The file or its folder cannot be written."""


def uri_of(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so a network share's server goes into the path: `file:////server/share`."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


class Database:
    """Usable from any thread: each has its own connection. Every failure is an `IrisError`."""

    def __init__(self, path: Path, *, stands_for: Path | None = None) -> None:
        """A database that `stands_for` another file is a copy of it for reading only. Messages name that file."""
        if path.is_dir():
            raise IrisError(f"{path} is a folder, not a project; make one with irisstudio new.")
        if not path.is_file():
            raise IrisError(f"{path} does not exist.")
        self._file = path.resolve()
        self._mode = "ro" if stands_for else "rw"
        self.path = stands_for or self._file
        self._local = threading.local()
        try:
            self._check_identity()
        except IrisError:
            self.close()
            raise

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process gets the same file, for reading only."""
        return partial(Database, stands_for=self.path), (self._file,)

    def _check_identity(self) -> None:
        if self.query("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise Damaged(self.path, "is not an Iris Studio project")
        if self.version > FORMAT_VERSION:
            raise IrisError(f"{self.path} was made by a newer version of Iris Studio.")
        # Tables, views and indexes that someone added do no harm. A trigger would run its author's SQL at each edit.
        tables = {name for (name,) in self.query("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage")}
        needed = TABLES if self.version == FORMAT_VERSION else TABLES_OF_EVERY_FORMAT
        if self.version < 1 or not tables >= needed:
            raise self.damaged()
        for name, table in self.query("SELECT name, lower(tbl_name) FROM sqlite_master WHERE type = 'trigger'"):
            if table in TABLES:
                raise IrisError(f"{self.path} has a trigger, {name}, which could alter your edits; drop it first.")

    @staticmethod
    def initialise(path: Path) -> None:
        with _explained(path.parent), closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.executescript(f"BEGIN; {FORMAT_1}")
            migrate(connection)
            connection.commit()

    @property
    def version(self) -> int:
        return int(self.query("PRAGMA user_version")[0][0])

    def migrate(self) -> None:
        with self.decoding(), self.transaction() as connection:
            migrate(connection)

    def damaged(self) -> Damaged:
        return Damaged(self.path)

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Within this, a stored value that cannot be decoded means that the file is damaged."""
        try:
            yield
        except MALFORMED as error:
            raise self.damaged() from error

    def verify(self) -> None:
        """Read every page, so that nothing is ever written into a damaged file."""
        if self.query("PRAGMA quick_check(1)") != [("ok",)]:
            raise self.damaged()

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        with _explained(self.path):
            if not hasattr(self._local, "connection"):
                self._local.connection = self._connect()
            yield self._local.connection

    def _connect(self) -> sqlite3.Connection:
        uri = f"{uri_of(self._file)}?mode={self._mode}"
        connection = sqlite3.connect(uri, timeout=LOCK_WAIT, uri=True, isolation_level=None)
        try:
            connection.executescript(_PRAGMAS)
        except BaseException:
            connection.close()
            raise
        return connection

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with self.connection() as connection:
            return connection.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write all that the block writes, or nothing. One that is begun inside another is part of it."""
        with self.connection() as connection:
            if connection.in_transaction:
                yield connection
                return
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                yield connection

    def back_up(self, path: Path) -> None:
        """Copy the file as it is between two transactions, whoever else is writing to it."""
        with self.connection() as connection:
            connection.execute("BEGIN")
            try:
                # Taking the read lock first bounds the wait. `backup` alone would wait for a writer for ever.
                connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
                with _explained(path.parent), closing(sqlite3.connect(path)) as copy:
                    copy.executescript(_PRAGMAS)
                    connection.backup(copy)
            finally:
                connection.rollback()

    def rescue_to(self, path: Path) -> None:
        """Copy the file even if another program holds it locked."""
        try:
            self.back_up(path)
        except IrisError:
            # Take the bytes; the journal, taken after them, undoes a half-written change.
            shutil.copyfile(self._file, path)
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{self._file}-journal", f"{path}-journal")

    def reconnect(self) -> None:
        """Make the next query open the file anew, which may have become writable.

        A connection that opened read-only stays so. One whose file is gone is kept: it alone can still read it.
        """
        connection = getattr(self._local, "connection", None)
        if connection and not connection.in_transaction and self._file.exists():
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
    except UnicodeDecodeError as error:  # SQLite's own message quotes a damaged schema
        raise Damaged(path) from error
    except sqlite3.Error as error:
        raise _in_words(error, path) from error


def _in_words(error: sqlite3.Error, path: Path) -> IrisError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_NOTADB:
        return Damaged(path, "is not an Iris Studio project")
    if code == sqlite3.SQLITE_CORRUPT or str(error).startswith(("no such column", "Could not decode")):
        return Damaged(path)
    if code == sqlite3.SQLITE_READONLY:
        return ReadOnly(f"{path} or its folder is read-only, or it was moved.")
    if code == sqlite3.SQLITE_CANTOPEN:
        return ReadOnly(f"{path} or its folder is read-only, or is gone.")
    if code in _CAUSES:
        return IrisError(_CAUSES[code].format(path))
    return IrisError(f"The project {path} could not be used: {error}.")
