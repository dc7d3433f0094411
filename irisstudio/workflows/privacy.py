"""Keeping folders out of what gets published: their names are often those of people."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

_SEPARATOR = re.compile(r"[/\\]")
_ABSOLUTE_FOLDERS = re.compile(r"""(?<![^\s'"(])(?:~|[A-Za-z]:)?[/\\](?:[^/\\\n'"]*[/\\])+""")
_RELATIVE_FOLDERS = re.compile(r"""(?<![^\s'"(])(?:[^/\\\s'"]+[/\\])+(?=[^/\\\s]+\.[A-Za-z]\w{1,4}\b)""")


def file_name(path: str) -> str:
    """The last part of a path with either kind of slash."""
    return _SEPARATOR.split(path)[-1]


def names_without_folders(paths: Sequence[str]) -> list[str]:
    """The files' names. Where two would be the same, each also gets its place among the paths, counted from 1."""
    names = [file_name(path) for path in paths]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} (image {place})" for place, name in enumerate(names, 1)]


def without_folders(text: str, paths: Iterable[str] = ()) -> str:
    """A message in which each path of a file is cut down to the file's name.

    Where a relative path begins cannot be told if its folder's name has a space, so give the `paths` that may occur.
    """
    if not _SEPARATOR.search(text):
        return text
    text = _ABSOLUTE_FOLDERS.sub("", text)
    folders = {path.removesuffix(file_name(path)) for path in paths}
    for folder in sorted(folders - {""}, key=len, reverse=True):
        text = text.replace(folder, "")
    return _RELATIVE_FOLDERS.sub("", text)
