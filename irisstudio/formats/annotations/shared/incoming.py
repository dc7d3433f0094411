"""What a format reads into, and how its files find their images."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from irisstudio.core.arrays import Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Segmentation
from irisstudio.formats.annotations.shared.remarks import Remarks
from irisstudio.formats.annotations.shared.vocabulary import Vocabulary
from irisstudio.formats.images import LARGEST_IMAGE, image_shape, pages_in
from irisstudio.formats.listings.folders import list_files
from irisstudio.formats.listings.listing import ImageRef, Listing
from irisstudio.formats.listings.lookup import Pairing
from irisstudio.formats.names import ending_of, item_name, printable, split_item

_DECORATIONS = (
    re.compile(r"(?<![^/])Operator[AB]_(?=[^/]+$)", re.IGNORECASE),  # IRISSEG-EP
    re.compile(r"[_-](mask|gt|seg|label|classes)(?=(\.\w+)?$)", re.IGNORECASE),
    re.compile(r"_(jpe?g|png|bmp|tiff?)\.rf\.[0-9a-z]+(?=(\.\w+)?$)", re.IGNORECASE),  # Roboflow
    # Label Studio's uploads, with their folders. Eight digits alone are a date.
    re.compile(r"(?:^|^.*[/\\])(?![0-9]{8})[0-9a-f]{8}-(?=[^/\\]+$)"),
)
_IN_SUBSET = re.compile(r"(?:train|val|test)/(.+)")  # as a split export has it
_IIT_DELHI = re.compile(r"(?:.*/)?(\d{3})-[AB]_(\d\d)(?:\.\w+)?")
_EXTENSION_LAST = re.compile(r"(.+)(#[0-9]+)(\.\w+)")  # `a#2.png`, the output of the item `a.png#2`


@dataclass(frozen=True)
class Record:
    """What a source says about an annotation, beside its geometry."""

    status: str = "accepted"
    origin: str | None = None
    """None if it does not say."""
    assisted: bool = False
    note: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Incoming:
    """One eye's annotation on its way in."""

    image: ImageRef
    """A further eye of a file need not be an item of the project yet. Several eyes may come for one item."""
    segmentation: Segmentation
    record: Record = Record()


@dataclass
class Reading:
    """One import: what a format needs to know, and what it has found."""

    listing: Listing
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    sizes: Mapping[str, Shape] = field(default_factory=dict)
    """Of the images whose size the project knows, by name."""
    iris_value: str | None = None
    class_names: Mapping[str, str] = field(default_factory=dict)
    """The user's names for the source's classes, by number or `#rrggbb`."""
    progress: Callable[[int, int], object] = lambda done, total: None
    """Told how many are done, of how many. It may raise to cancel."""

    found: list[Incoming] = field(default_factory=list)
    unpaired: list[str] = field(default_factory=list)
    """Rows or files that name no image, or more than one."""
    refused: dict[str, str] = field(default_factory=dict)
    """Why an image's annotation was left out, by the image's name."""
    notes: list[str] = field(default_factory=list)
    remarks: Remarks = field(default_factory=Remarks)

    @cached_property
    def pairing(self) -> Pairing[ImageRef]:
        return Pairing(self.listing.images, self.listing.root)

    def add(self, image: ImageRef, segmentation: Segmentation, record: Record | None = None) -> None:
        self.found.append(Incoming(image, segmentation, record or Record()))

    @contextmanager
    def refusing(self, image: ImageRef) -> Iterator[None]:
        """An `IrisError` inside it leaves out this image alone: for a sound file that shows no iris."""
        try:
            yield
        except IrisError as error:
            self.refused[image.name] = str(error)

    def each(self, names: Iterable[str]) -> Iterator[tuple[str, ImageRef]]:
        """Each name that means one image, with that image. The rest go to `unpaired`."""
        original: dict[str, str] = {}
        for name in names:
            other = original.setdefault(self.plain(name), name)
            if other != name:
                raise IrisError(f"{other} and {name} are about one image; import them one set at a time.")
        paired = self.pairing.pair(original)
        self.notes += paired.notes
        for done, (plain, name) in enumerate(original.items()):
            self.progress(done, len(original))
            if image := paired.images.get(plain) or self._further_eye(plain):
                yield name, image
            else:
                self.unpaired.append(printable(name))

    def knows(self, name: str) -> bool:
        """Whether some image has the file name that this one means."""
        return self.pairing.has_stem(self.plain(name))

    def plain(self, name: str) -> str:
        """A name less what other tools add to an image's: `OperatorA_S1001L01_mask.png` is `S1001L01.png`."""
        if self.pairing.has_name(name):
            return name
        in_subset = _IN_SUBSET.fullmatch(name)
        if in_subset and not self.pairing.find(name) and self.pairing.has_stem(name):
            return in_subset[1]
        if self.pairing.has_stem(name):
            return name
        file, number = split_item(name)
        for decoration in _DECORATIONS:
            file = decoration.sub("", file)
        name = item_name(file, number)
        if found := _IIT_DELHI.fullmatch(name):  # IRISSEG-EP writes 001/01_L as 001-A_01
            spellings = (f"{found[1]}/{found[2]}{side}" for side in ("_L", "_R", ""))
            images = [image for spelling in spellings if (image := self.pairing.find(spelling))]
            if len(images) == 1:
                return images[0].name
        return name

    @cached_property
    def items_by_file(self) -> dict[str, list[ImageRef]]:
        items = defaultdict(list)
        for image in self.listing.images:
            items[image.path].append(image)
        return items

    def page_count(self, path: str) -> int:
        """A file's pages. A list may have named only some of them, and the file may be offline."""
        last_listed = max(item.page for item in self.items_by_file[path])
        return max(pages_in(self.listing.root / path), last_listed + 1)

    def item_of(self, sibling: ImageRef, number: int) -> ImageRef:
        """The item with this number in `sibling`'s file, as the project has it or would add it."""
        for item in self.items_by_file[sibling.path]:
            if item.number == number:
                return item
        name = item_name(split_item(sibling.name)[0], number)
        return ImageRef(name, sibling.path, columns=sibling.columns, page=(number - 1) % self.page_count(sibling.path))

    def _further_eye(self, name: str) -> ImageRef | None:
        """The item that a name such as `a#2.png` means, if the project has its page but not that eye."""
        file, number = split_item(_EXTENSION_LAST.sub(r"\1\3\2", name))
        first = self.pairing.find(file) if number > 1 else None
        if first is None:
            return None
        item = self.item_of(first, number)
        return item if any(each.page == item.page for each in self.items_by_file[item.path]) else None

    def shape_of(self, image: ImageRef) -> Shape | None:
        """The image's height and width; None if they were never noted and it cannot be read."""
        try:
            return self.sizes.get(image.name) or image_shape(self.listing.root / image.path, image.page)
        except IrisError:
            return None

    def checked_shape(self, file: Path, stated: Shape | None, image: ImageRef) -> Shape:
        """The image's shape. Annotations of a resized copy would land in the wrong place, so raise `IrisError`."""
        shape = self.shape_of(image) or stated
        if shape is None:
            raise IrisError(f"{file} does not give the size of {image.name}, and the image cannot be read.")
        if stated and tuple(stated) != shape:
            sizes = f"{stated[1]} x {stated[0]} pixels, but its image {image.name} is {shape[1]} x {shape[0]}"
            is_turned = tuple(stated) == shape[::-1]
            hint = " It may have been made without the image's EXIF rotation." if is_turned else ""
            raise IrisError(f"{file} is {sizes}.{hint}")
        if min(shape) <= 0 or shape[0] * shape[1] > LARGEST_IMAGE:
            raise IrisError(f"{file} gives an image size that is beyond the limit of 64 megapixels.")
        return shape


def files_under(source: Path, endings: Collection[str]) -> dict[str, Path]:
    """The files with these endings under a folder, by relative path; or one file, by its name."""
    if not source.is_dir():
        return {source.name: source}
    return {name: source / name for name in list_files(source, tuple(endings))}


def files_by_stem(source: Path, endings: Sequence[str]) -> dict[str, dict[str, Path]]:
    """The files under a folder (or beside one file, with its stem), by name less ending, and then by ending."""
    folder = source if source.is_dir() else source.parent
    groups: defaultdict[str, dict[str, Path]] = defaultdict(dict)
    for name in list_files(folder, tuple(endings), deep=source.is_dir()):
        ending = ending_of(name, endings)
        groups[name[: -len(ending)]][ending] = folder / name
    if source.is_dir():
        return dict(groups)
    return {stem: files for stem, files in groups.items() if source in files.values()}


def by_ending(endings: Sequence[str]) -> Callable[[Path, Reading], bool]:
    """A `Format.recognises` for files that are known by the end of their name."""

    def recognises(file: Path, reading: Reading) -> bool:
        ending = ending_of(file.name, endings)
        return bool(ending) and reading.knows(file.name[: -len(ending)])

    return recognises
