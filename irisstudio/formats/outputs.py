"""Writing results: whole or not at all, inside the folder asked for, and over nothing unasked."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath

from irisstudio.core.errors import IrisError


def check_free(paths: Iterable[Path | None], overwrite: bool) -> None:
    """Call before the work starts, so that a refusal costs nothing."""
    for path in paths:
        if path and path.is_dir():
            raise IrisError(f"{path} is a folder; give a file name.")
        if path and not overwrite and path.exists():
            raise IrisError(f"{path} already exists; choose another name or pass --overwrite.")


def paths_under(folder: Path, names: Iterable[str], suffix: str) -> dict[str, Path]:
    """Each image's output file: its name under `folder`, with `suffix` in place of its extension."""
    paths: dict[str, Path] = {}
    taken: dict[str, str] = {}
    for name in names:
        written = PureWindowsPath(name)
        relative = PurePosixPath(*(part for part in written.parts if part not in ("..", written.anchor)))
        paths[name] = folder / relative.parent / (relative.stem + suffix)
        if (other := taken.setdefault(str(paths[name]).casefold(), name)) != name:
            raise IrisError(f"{other} and {name} would both be written to {paths[name]}.")
    return paths


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary file that takes the place of `path` once it is complete."""
    partial = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise IrisError(f"{path} could not be written: {error.strerror or error}.") from error


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)
