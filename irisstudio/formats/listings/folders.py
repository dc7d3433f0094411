"""The files under a folder."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from irisstudio.core.errors import IrisError
from irisstudio.formats.names import file_of, folder_of, printable
from irisstudio.formats.tables import TABLE_SUFFIXES

_NUMBER = re.compile(r"(\d+)")
MOST_FILES = 4_000_000
NEVER_READ = frozenset(
    {"normalized_images", "__macosx", "lost+found", "$recycle.bin", "system volume information"}
    | {"thumbs.db", "desktop.ini"}
)
"""What operating systems leave in folders, and IIT Delhi's folder of strips."""


@dataclass
class Contents:
    """What a folder holds: the wanted files by name, a count of the others by ending, and any tables."""

    names: list[str] = field(default_factory=list)
    """The wanted files, as relative paths in natural order."""
    others: Counter[str] = field(default_factory=Counter)
    """How many other files there are, by their extension in lower case."""
    tables: list[str] = field(default_factory=list)
    """Those of the other files that are tables."""
    unreadable: list[str] = field(default_factory=list)
    """A sentence for each inner folder that could not be read."""


def read_folder(folder: Path, endings: tuple[str, ...], *, deep: bool = True, most: int = MOST_FILES) -> Contents:
    """The files with these lower-case endings, and a count of the rest. Hidden files are not seen."""
    contents = Contents()
    try:
        for name in walk(folder, contents.unreadable, deep=deep):
            lower = name.lower()
            if not lower.endswith(endings):
                contents.others[os.path.splitext(lower)[1]] += 1  # noqa: PTH122 - several times faster
                if lower.endswith(TABLE_SUFFIXES):
                    contents.tables.append(name)
                continue
            contents.names.append(name)
            if len(contents.names) > most:
                raise IrisError(f"{folder} holds more than the limit of {most:,} files.")
    except OSError as error:
        raise IrisError(_unreadable(folder, error)) from error
    natural = cache(natural_key)  # folders repeat, and in some databases so do file names
    contents.names.sort(key=lambda name: (natural(folder_of(name)), natural(file_of(name))))
    return contents


def natural_key(text: str) -> list[str | int]:
    """A key that sorts 2 before 10. natsort's general key would take a third of the time to list a large folder."""
    parts: list[Any] = _NUMBER.split(unicodedata.normalize("NFD", text))
    parts[1::2] = map(int, parts[1::2])
    return parts


def list_files(folder: Path, endings: tuple[str, ...], *, deep: bool = True) -> list[str]:
    """The relative paths of all files with these lower-case endings; raises `IrisError` if it cannot see them all."""
    contents = read_folder(folder, endings, deep=deep)
    if contents.unreadable:
        raise IrisError(contents.unreadable[0])
    return contents.names


def walk(folder: Path, unreadable: list[str], *, deep: bool = True) -> Iterator[str]:
    """Relative paths, in no order. Links are followed, but not in circles. Inner folders that fail are noted."""

    # A circle is known by its real path, because some drives give every folder the same inode number.
    def visit(real: str, prefix: str, above: frozenset[str]) -> Iterator[str]:
        with os.scandir(real) as entries:
            for entry in entries:
                if entry.name[0] == "." or entry.name.lower() in NEVER_READ:
                    continue
                kind = _kind_of(entry)
                if kind == "file":
                    yield prefix + entry.name
                elif kind == "folder" and deep and (inner := os.path.realpath(entry.path)) not in above:
                    try:
                        yield from visit(inner, f"{prefix}{entry.name}/", above | {inner})
                    except OSError as error:
                        unreadable.append(_unreadable(folder / prefix / entry.name, error))

    top = os.path.realpath(folder)
    return visit(top, "", frozenset({top}))


def _kind_of(entry: os.DirEntry[str]) -> str:
    """A link that leads nowhere counts as a file, so that whoever reads it names it."""
    try:
        if entry.is_dir():
            return "folder"
        return "file" if entry.is_symlink() or entry.is_file() else "device"
    except OSError:
        return "file"


def _unreadable(folder: Path, error: OSError) -> str:
    return f"{printable(str(folder))} could not be read: {error.strerror}."
