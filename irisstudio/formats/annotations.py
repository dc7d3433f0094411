"""What every annotation format reads into, and how its files find their images."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from irisstudio.core.segmentation import Segmentation
from irisstudio.formats.images import SUFFIXES
from irisstudio.formats.listing import ImageRef


@dataclass
class Annotations:
    found: dict[str, Segmentation] = field(default_factory=dict)
    """By image name."""
    proposed: set[str] = field(default_factory=set)
    """Those that the source marks as a machine's proposal rather than ground truth."""
    unpaired: list[str] = field(default_factory=list)
    """Rows or files that name no image, or more than one."""


def _parts(name: str) -> tuple[str, ...]:
    path = PureWindowsPath(name.casefold())
    return (path.with_suffix("") if path.suffix in SUFFIXES else path).parts


class Pairing:
    """Finds the one image whose path ends like a name, whatever its extension, letter case or slashes."""

    def __init__(self, images: Sequence[ImageRef]) -> None:
        self._by_name = {image.name: image for image in images}
        self._by_stem: defaultdict[str, list[tuple[tuple[str, ...], ImageRef]]] = defaultdict(list)
        for image in images:
            parts = _parts(image.path)
            self._by_stem[parts[-1]].append((parts, image))

    def find(self, name: str) -> ImageRef | None:
        if name in self._by_name:
            return self._by_name[name]
        parts = _parts(name)
        namesakes = self._by_stem.get(parts[-1], []) if parts else []
        if len(namesakes) == 1:
            return namesakes[0][1]
        fitting = [image for path, image in namesakes if path[-len(parts) :] == parts[-len(path) :]]
        return fitting[0] if len(fitting) == 1 else None
