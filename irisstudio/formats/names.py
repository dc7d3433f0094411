"""File names as text: their parts, and how alike two of them are."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

Parts = tuple[str, ...]
_UNDECODED = re.compile("[\udc80-\udcff]")
_FURTHER_ITEM = re.compile(r"(.+)#([2-9]|[1-9][0-9]{1,8})")
SIDES = {"l": "L", "left": "L", "r": "R", "right": "R"}


def printable(name: str) -> str:
    """A name in which each byte that is not valid UTF-8 is written like `%E9`."""
    return name if name.isascii() else _UNDECODED.sub(_escaped_byte, name)


def _escaped_byte(found: re.Match[str]) -> str:
    (byte,) = os.fsencode(found[0])
    return f"%{byte:02X}"


def folder_of(name: str) -> str:
    """All before the last slash. For a million names, this is many times faster than a `Path`."""
    return name.rpartition("/")[0]


def file_of(name: str) -> str:
    """All after the last slash."""
    return name.rpartition("/")[2]


def relative_path(path: Path, folder: Path) -> str:
    """The path from the folder; or the full path, since Windows has no relative path to another drive."""
    return Path(os.path.relpath(path, folder) if path.anchor == folder.anchor else path).as_posix()


def ending_of(name: str, endings: Iterable[str]) -> str:
    """The first of these lower-case endings that the name has; empty if it has none."""
    lower = name.lower()
    return next((ending for ending in endings if lower.endswith(ending)), "")


def item_name(file: str, number: int) -> str:
    """The name of a file's item. The first keeps the plain name; further ones are `a.png#2`, `a.png#3`."""
    return file if number == 1 else f"{file}#{number}"


def split_item(name: str) -> tuple[str, int]:
    """The file and the number in an item's name."""
    found = _FURTHER_ITEM.fullmatch(name) if "#" in name else None
    return (found[1], int(found[2])) if found else (name, 1)


def parts_of(name: str, extensions: Iterable[str]) -> Parts:
    """Folders and stem, alike whatever the slashes, the letter case or the way that accents are composed.

    Spaces at the start do not count, since a table's reader takes them off.
    """
    text, number = split_item(unicodedata.normalize("NFC", printable(name)).casefold())
    stem, dot, extension = text.rpartition(".")
    while stem and dot + extension in extensions:  # a mask of a.bmp may be a.bmp.png
        text = stem
        stem, dot, extension = text.rpartition(".")
    parts = re.split(r"[/\\]", item_name(text, number))
    return tuple(part for part in map(str.lstrip, parts) if part not in ("", ".", ".."))


def shared_length(a: Parts, b: Parts) -> int:
    """How many parts two paths have in common, counted from their ends."""
    count = 0
    for one, other in zip(reversed(a), reversed(b), strict=False):
        if one != other:
            break
        count += 1
    return count


def are_siblings(one: str, other: str) -> bool:
    """Whether two folder names look like members of one series, such as 001 and 002, or left and right."""
    return {one, other} <= SIDES.keys() or _series(one) == _series(other)


def _series(folder: str) -> str:
    """The name with its numbers and sides blanked."""
    return re.sub(r"\d+|(?<![a-z])(?:l|r|left|right)(?![a-z])", "#", folder)


class Endings:
    """Finds the paths that end most like a given one."""

    def __init__(self, paths: Iterable[Parts]) -> None:
        self._by_ending: defaultdict[Parts, list[int]] = defaultdict(list)
        for index, path in enumerate(paths):
            for start in range(len(path)):
                self._by_ending[path[start:]].append(index)

    def closest(self, path: Parts) -> list[int]:
        """The positions of the paths that end most like this one; none if no path has its last part."""
        for start in range(len(path)):
            if found := self._by_ending.get(path[start:]):
                return found
        return []
