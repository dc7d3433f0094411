"""File names as text, and finding the image that a name in someone else's file means."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

Parts = tuple[str, ...]
_UNDECODED = re.compile("[\udc80-\udcff]")
_FURTHER_ITEM = re.compile(r"(.+)#([2-9]|[1-9][0-9]{1,8})")
SIDES = {"l": "L", "left": "L", "r": "R", "right": "R"}


def printable(name: str) -> str:
    """A name in which each byte that is not valid UTF-8 is written like `%E9`."""
    return name if name.isascii() else _UNDECODED.sub(lambda found: f"%{os.fsencode(found[0])[0]:02X}", name)


def item_name(file: str, number: int) -> str:
    """A file's first item keeps its plain name; further pages and eyes are `a.png#2`, `a.png#3`."""
    return file if number == 1 else f"{file}#{number}"


def split_item(name: str) -> tuple[str, int]:
    """The file and the number in an item's name."""
    found = _FURTHER_ITEM.fullmatch(name) if "#" in name else None
    return (found[1], int(found[2])) if found else (name, 1)


def parts_of(name: str, extensions: Iterable[str]) -> Parts:
    """Folders and stem, alike whatever the slashes, the letter case or the way that accents are composed."""
    text, number = split_item(unicodedata.normalize("NFC", printable(name)).casefold())
    stem, dot, extension = text.rpartition(".")
    while stem and dot + extension in extensions:  # a mask of a.bmp may be a.bmp.png
        text = stem
        stem, dot, extension = text.rpartition(".")
    return tuple(part for part in re.split(r"[/\\]", item_name(text, number)) if part not in ("", ".", ".."))


def shared_length(a: Parts, b: Parts) -> int:
    """How many parts two paths have in common, counted from their ends."""
    pairs = zip(reversed(a), reversed(b), strict=False)
    return next((k for k, (one, other) in enumerate(pairs) if one != other), min(len(a), len(b)))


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
        """Their positions; none if no path has the same last part."""
        return next((found for start in range(len(path)) if (found := self._by_ending.get(path[start:]))), [])
