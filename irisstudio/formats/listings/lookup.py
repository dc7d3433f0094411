"""Finding the image that a name in someone else's file means."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar

from irisstudio.core.support.words import counted
from irisstudio.formats.images import SUFFIXES
from irisstudio.formats.names import Endings, Parts, are_siblings, parts_of, printable, shared_length


class Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def item_path(self) -> str: ...


Image = TypeVar("Image", bound=Named)


@dataclass
class Paired(Generic[Image]):
    images: dict[str, Image] = field(default_factory=dict)
    """By the name that was looked for."""
    unpaired: list[str] = field(default_factory=list)
    """The names that fit no image, or more than one."""
    notes: list[str] = field(default_factory=list)


class _Candidate(NamedTuple):
    position: int
    """Of the image."""
    closeness: float
    """How many parts of the two paths agree, and a half more if one of them agrees throughout."""
    by_stem_alone: bool


class Pairing(Generic[Image]):
    """Finds the one image that a name means, whatever its extension, letter case or slashes.

    Databases repeat a file name in every person's folder, so a namesake in another folder is never taken silently.
    """

    def __init__(self, images: Sequence[Image], root: Path | None = None) -> None:
        self._images = images
        self._by_name = {image.name: position for position, image in enumerate(images)}
        self._above = parts_of("/".join(root.parts[-2:]), ()) if root else ()

    @cached_property
    def _paths(self) -> list[Parts]:
        return [parts_of(image.item_path, SUFFIXES) for image in self._images]

    @cached_property
    def _endings(self) -> Endings:
        return Endings(self._above + path for path in self._paths)

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for path in self._paths for folder in path[:-1]}

    def find(self, name: str) -> Image | None:
        """The image, unless the name fits none or several, or puts it in another folder."""
        candidate = self._closest(name)
        return None if candidate is None or candidate.by_stem_alone else self._images[candidate.position]

    def has_name(self, name: str) -> bool:
        return name in self._by_name

    def has_stem(self, name: str) -> bool:
        """Whether some image has this file name, in whichever folder and with whichever extension."""
        return bool(self._endings.closest(parts_of(name, SUFFIXES)[-1:]))

    def pair(self, names: Iterable[str]) -> Paired[Image]:
        """Each name's image, one to one. Of several names for one image the closest wins, and in a tie none does."""
        candidates = {name: self._closest(name) for name in names}
        rivals: defaultdict[int, list[float]] = defaultdict(list)
        for rival in filter(None, candidates.values()):
            rivals[rival.position].append(rival.closeness)

        paired: Paired[Image] = Paired()
        loose = []
        for name, candidate in candidates.items():
            if candidate is None or not _is_sole_best(candidate.closeness, rivals[candidate.position]):
                paired.unpaired.append(printable(name))
                continue
            paired.images[name] = self._images[candidate.position]
            if candidate.by_stem_alone:
                loose.append(name)
        if loose:
            paired.notes.append(
                f"Paired by file name alone, because the folders differ: {counted(len(loose), 'image')}, such as "
                f"{printable(loose[0])} with {paired.images[loose[0]].name}."
            )
        return paired

    def _closest(self, name: str) -> _Candidate | None:
        """The one image whose path ends most like the name; None if there are several, or it seems another's."""
        if name in self._by_name:
            return _Candidate(self._by_name[name], math.inf, by_stem_alone=False)
        wanted = parts_of(name, SUFFIXES)
        positions = self._endings.closest(wanted)
        if len(positions) > 1:
            positions = [position for position in positions if self._paths[position] == wanted]
        if len(positions) != 1:
            return None

        own = self._paths[positions[0]]
        whole = self._above + own
        shared = shared_length(wanted, whole)
        if shared in (len(wanted), len(whole)):
            return _Candidate(positions[0], shared + 0.5, by_stem_alone=False)

        # The paths part at these two folders. If theirs could be another eye's, this is only a namesake.
        theirs = wanted[-shared - 1]
        ours = whole[-shared - 1]
        if shared < len(own) and theirs in self._folders and theirs not in own:
            return None
        if (shared < len(own) or shared == 1) and are_siblings(theirs, ours):
            return None
        return _Candidate(positions[0], shared, by_stem_alone=shared == 1)


def _is_sole_best(closeness: float, of_all: list[float]) -> bool:
    return closeness == max(of_all) and of_all.count(closeness) == 1
