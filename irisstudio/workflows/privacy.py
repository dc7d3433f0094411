"""Keeping folders out of what gets published: their names are often those of people."""

import re
from collections import Counter
from collections.abc import Sequence

_SEPARATOR = re.compile(r"[/\\]")
_FOLDERS = re.compile(r"""(?<![^\s'"(])(?:~|[A-Za-z]:)?[/\\](?:[^/\\\n'"]*[/\\])+""")


def file_name(path: str) -> str:
    """The last part of a path with either kind of slash."""
    return _SEPARATOR.split(path)[-1]


def names_without_folders(paths: Sequence[str]) -> list[str]:
    """The files' names. Where two would be the same, each also gets its place among the paths, counted from 1."""
    names = [file_name(path) for path in paths]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} (image {place})" for place, name in enumerate(names, 1)]


def without_folders(text: str) -> str:
    """A message in which each absolute path is cut down to its file's name."""
    return _FOLDERS.sub("", text)
