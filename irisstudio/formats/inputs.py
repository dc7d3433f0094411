"""Reading a file that a user brings."""

import hashlib
import math
from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model

LARGEST_FILE = 256 * 2**20
HASHED_AT_ONCE = 2**16  # bytes
PROJECT_SUFFIX = ".iris"


def is_project(path: Path) -> bool:
    """Whether a path is meant as a project: by its name, or by being an SQLite file."""
    if path.suffix.lower() == PROJECT_SUFFIX:  # not opened: closing any handle drops this process's SQLite locks
        return not path.is_dir()
    try:
        return path.is_file() and _start(path) == b"SQLite format 3\0"
    except OSError:
        return False


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


def read_bytes(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise IrisError(f"{path} is not a file.")
        if path.stat().st_size > LARGEST_FILE:
            raise IrisError(f"{path} is larger than the limit of 256 MB.")
        return path.read_bytes()
    except OSError as error:
        raise IrisError(f"{path} could not be read: {error.strerror}.") from error


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 or Windows-1252: the first that decodes the whole file."""
    from charset_normalizer import from_bytes

    # Judged by how natural its words look, a short UTF-8 list of file names can pass for Windows-1252.
    decoded = from_bytes(
        read_bytes(path),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if decoded is None:
        raise IrisError(f"{path} is not text, or is in another encoding; save it as UTF-8.")
    return str(decoded)


def read_model(path: str | Path) -> Model:
    return Model.from_bytes(read_bytes(Path(path)), str(path))


def content_hash(path: str | Path) -> str:
    """A hash of a file's bytes.

    For small files, this is twice as fast as `hashlib.file_digest`, which clears a large buffer for each.
    """
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        while block := file.read(HASHED_AT_ONCE):
            digest.update(block)
    return digest.hexdigest()[:32]
