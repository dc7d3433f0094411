"""Writing results: whole or not at all, inside the folder asked for, and over nothing unasked."""

import ntpath
import os
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from irisstudio.core.errors import IrisError
from irisstudio.formats.inputs import is_project
from irisstudio.formats.names import item_name, printable, split_item
from irisstudio.formats.workbooks import is_workbook

if TYPE_CHECKING:  # a command on two images lists no folder
    from irisstudio.formats.listings.listing import Listing


class AlreadyThere(IrisError):
    """Something would be replaced, and the user has not agreed to that."""


def check_free(
    paths: Iterable[Path | None],
    overwrite: bool,
    listing: "Listing | None" = None,
    *,
    inputs: Iterable[Path | None] = (),
) -> None:
    """Call before the work starts, so that a refusal costs nothing.

    Even with `overwrite`, an output never replaces a project, an image or a list of `listing`, or one of `inputs`.
    """
    given = [path for path in paths if path]
    if workbook := next(filter(is_workbook, given), None):
        raise IrisError(f"{workbook} is a workbook's name, but tables are written as CSV; end the name in .csv.")
    for path, count in Counter(map(Path.absolute, given)).items():
        if count > 1:
            raise IrisError(f"Two outputs would both be written to {path}.")
    existing = [path for path in given if path.exists()]
    if existing:
        _check_replaceable(existing, listing, inputs)
    one_in_each_folder = {path.parent: path for path in given}
    for path in one_in_each_folder.values():
        _check_writable(path)
    if existing and not overwrite:
        raise AlreadyThere(f"{existing[0]} already exists; choose another name or pass --overwrite.")


def _check_writable(path: Path) -> None:
    folder = next(each for each in path.absolute().parents if os.path.lexists(each))
    if not folder.is_dir():
        raise IrisError(f"{path} could not be written: {folder} is not a folder.")
    if not os.access(folder, os.W_OK):
        raise IrisError(f"{path} could not be written: the folder {folder} is read-only.")


def _check_replaceable(existing: list[Path], listing: "Listing | None", inputs: Iterable[Path | None]) -> None:
    read = [path for path in inputs if path]
    if listing:
        read += [*listing.lists(), *(listing.root / image.path for image in listing.images)]
    protected = {_identity(path) for path in read if path.is_file()}
    for path in existing:
        if not path.is_file():
            raise IrisError(f"{path} is a {'folder' if path.is_dir() else 'device'}; give a file name.")
        if _identity(path) in protected or is_project(path):
            raise IrisError(f"{path} is one of the images, a list or a project, which is never overwritten.")


def _identity(path: Path) -> tuple[int, int] | str:
    """What tells a file from all others, even through links and other spellings of its name."""
    status = path.stat()
    if not status.st_ino:  # some network and cloud drives give every file the inode number 0
        return os.path.realpath(path).casefold()
    return status.st_dev, status.st_ino


def output_stem(name: str) -> str:
    """An image's name as a path that stays inside a folder, less its extension. `a.png#2` gives `a#2`."""
    file, number = split_item(printable(name))
    _, without_drive = ntpath.splitdrive(file)
    parts = [part for part in without_drive.replace("\\", "/").split("/") if part not in ("", ".", "..")]
    *folders, last = parts or ["unnamed"]
    return "/".join([*folders, item_name(last.rpartition(".")[0] or last, number)])


def output_stems(names: Iterable[str]) -> dict[str, str]:
    """Each image's `output_stem`. Raises `IrisError` if two are the same, even if only where case does not count."""
    stems = {name: output_stem(name) for name in names}
    taken: dict[str, str] = {}
    for name, stem in stems.items():
        other = taken.setdefault(stem.casefold(), name)
        if other != name:
            raise IrisError(f"{other} and {name} would both be written to files named {stem}.")
    return stems


def paths_under(folder: Path, names: Iterable[str], suffix: str) -> dict[str, Path]:
    """Each image's output file: its name under `folder`, with `suffix` in place of its extension."""
    return {name: folder / (stem + suffix) for name, stem in output_stems(names).items()}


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
