"""Reading a file that a user brings."""

from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model

LARGEST_FILE = 256 * 2**20


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise IrisError(f"{path} is larger than the limit of 256 MB.")
        return path.read_bytes()
    except OSError as error:
        raise IrisError(f"{path} could not be read: {error.strerror}.") from error


def read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    decoded = from_bytes(read_bytes(path), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if decoded is None:
        raise IrisError(f"{path} is not text; save it as UTF-8.")
    return str(decoded)


def read_model(path: str | Path) -> Model:
    return Model.from_bytes(read_bytes(Path(path)), str(path))
