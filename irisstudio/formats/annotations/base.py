"""What every annotation format reads into and writes from, and how its files find their images."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Matcher
from irisstudio.core.models import DEFAULT_MODELS, Models
from irisstudio.core.segmentation import MaskKind, Segmentation
from irisstudio.formats.images import SUFFIXES, read_image
from irisstudio.formats.listing import ImageRef, Listing, list_files
from irisstudio.formats.names import Endings, Parts, are_siblings, parts_of, printable, shared_length

Progress = Callable[[int, int], object]
"""Told how many are done, of how many; it may raise to cancel."""


def no_progress(done: int, total: int) -> None:
    pass


@dataclass
class Annotations:
    found: dict[str, Segmentation] = field(default_factory=dict)
    """By image name."""
    proposed: set[str] = field(default_factory=set)
    """Those that the source marks as a machine's proposal rather than ground truth."""
    unpaired: list[str] = field(default_factory=list)
    """Rows or files that name no image, or more than one."""
    notes: list[str] = field(default_factory=list)
    """What else the user should know, as sentences."""


@dataclass(frozen=True, eq=False)
class Outgoing:
    """One image's ground truth on its way out. The pixels are read only if a format asks for them."""

    image: ImageRef
    path: Path
    segmentation: Segmentation
    status: str
    folder: Path
    """Where its files will lie."""
    mask_kind: MaskKind = "iris"
    matcher: Matcher | None = None
    models: Models = DEFAULT_MODELS

    @cached_property
    def pixels(self) -> Array:
        return read_image(self.path)

    @property
    def shape(self) -> Shape:
        return self.pixels.shape[0], self.pixels.shape[1]

    @property
    def mask(self) -> Array:
        return self.segmentation.mask(self.shape, self.mask_kind)

    @property
    def eye(self) -> Eye:
        return Eye(self.pixels, self.segmentation, self.models, self.image.flags)


class Pairing:
    """Finds the one image that a name means, whatever its extension, letter case or slashes.

    Databases repeat a file name in every person's folder, so a namesake in another folder is never taken silently.
    """

    def __init__(self, images: Sequence[ImageRef], root: Path | None = None) -> None:
        self._images = images
        self._by_name = {image.name: index for index, image in enumerate(images)}
        self._above = parts_of("/".join(root.parts[-2:]), ()) if root else ()

    @cached_property
    def _paths(self) -> list[Parts]:
        return [parts_of(image.path, SUFFIXES) for image in self._images]

    @cached_property
    def _endings(self) -> Endings:
        return Endings(self._above + path for path in self._paths)

    @cached_property
    def _folders(self) -> set[str]:
        return {folder for path in self._paths for folder in path[:-1]}

    def find(self, name: str) -> ImageRef | None:
        """The image, unless the name fits none or several, or puts it in another folder."""
        if name in self._by_name:
            return self._images[self._by_name[name]]
        index, _, by_stem_alone = self._closest(name)
        return None if index is None or by_stem_alone else self._images[index]

    def pair(self, names: Iterable[str], annotations: Annotations) -> dict[str, ImageRef]:
        """Each name's image, one to one. Those left over, and those paired by stem alone, go into `annotations`."""
        closest = {name: self._closest(name) for name in names}
        rivals: defaultdict[int | None, list[float]] = defaultdict(list)
        for index, likeness, _ in closest.values():
            rivals[index].append(likeness)
        paired: dict[str, ImageRef] = {}
        for name, (index, likeness, _) in closest.items():
            if index is not None and sum(other >= likeness for other in rivals[index]) == 1:
                paired[name] = self._images[index]
            else:
                annotations.unpaired.append(printable(name))
        if loose := [name for name in paired if closest[name][2]]:
            annotations.notes.append(
                f"{len(loose)} were paired by file name alone, because their folders differ: for example "
                f"{printable(loose[0])} with {paired[loose[0]].name}."
            )
        return paired

    def _closest(self, name: str) -> tuple[int | None, float, bool]:
        """The image's position, how alike the two paths are, and whether the stem is all that agrees."""
        if name in self._by_name:
            return self._by_name[name], float("inf"), False
        wanted = parts_of(name, SUFFIXES)
        found = self._endings.closest(wanted)
        if len(found) > 1:
            found = [index for index in found if self._paths[index] == wanted]
        if len(found) != 1:
            return None, 0, False
        own = self._paths[found[0]]
        whole = self._above + own
        shared = shared_length(wanted, whole)
        if shared == len(wanted) or shared == len(whole):
            return found[0], shared + 0.5, False
        theirs, ours = wanted[-shared - 1], whole[-shared - 1]
        if shared < len(own) and theirs in self._folders and theirs not in own:
            return None, 0, False
        if (shared < len(own) or shared == 1) and are_siblings(theirs, ours):
            return None, 0, False
        return found[0], shared, shared == 1


def files_by_stem(source: Path, endings: Sequence[str]) -> dict[str, dict[str, Path]]:
    """The files under a folder (or beside one file, with its stem), by name less ending, and then by ending."""
    folder = source if source.is_dir() else source.parent
    if not source.exists():
        raise IrisError(f"{source} does not exist.")
    groups: defaultdict[str, dict[str, Path]] = defaultdict(dict)
    for name in list_files(folder, tuple(endings), deep=source.is_dir()):
        ending = next(each for each in endings if name.lower().endswith(each))
        groups[name[: -len(ending)]][ending] = folder / name
    if not source.is_dir():
        return {stem: files for stem, files in groups.items() if source in files.values()}
    return dict(groups)


def read_each(
    groups: Mapping[str, dict[str, Path]],
    listing: Listing,
    read: Callable[[dict[str, Path], Path], Segmentation],
    progress: Progress,
) -> Annotations:
    """Pair each group of files with an image, and `read` it, given that image's path."""
    annotations = Annotations()
    paired = Pairing(listing.images, listing.root).pair(groups, annotations)
    for done, (stem, image) in enumerate(paired.items()):
        progress(done, len(paired))
        annotations.found[image.name] = read(groups[stem], listing.root / image.path)
    return annotations


def check_size(file: Path, shape: Sequence[object], image: Path) -> None:
    """Annotations of a resized copy would land in the wrong place. An unreadable image cannot tell, so passes."""
    try:
        height, width = read_image(image).shape[:2]
    except IrisError:
        return
    if (height, width) != tuple(shape):
        raise IrisError(f"{file} is {shape[1]} x {shape[0]} pixels, but its image {image} is {width} x {height}.")
