"""What every annotation format reads into and writes from, and how its files find their images."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Matcher
from irisstudio.core.models import DEFAULT_MODELS, Models
from irisstudio.core.segmentation import MaskKind, Segmentation
from irisstudio.formats.folders import list_files
from irisstudio.formats.images import read_image
from irisstudio.formats.listing import ImageRef, Listing
from irisstudio.formats.pairing import Pairing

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
    pairing = Pairing(listing.images, listing.root).pair(groups)
    annotations, paired = Annotations(unpaired=pairing.unpaired, notes=pairing.notes), pairing.images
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
