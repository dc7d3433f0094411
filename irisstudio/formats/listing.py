"""The images of a folder or a list, with their eye labels."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from pathlib import Path

from natsort import natsort_keygen

from irisstudio.core.attributes import TICKED
from irisstudio.core.errors import IrisError
from irisstudio.formats.images import SUFFIXES
from irisstudio.formats.layouts import describe, read_eyes
from irisstudio.formats.names import item_name, printable, split_item
from irisstudio.formats.tables import iter_table

MOST_IMAGES = 1_000_000
NO_EYES_INSIDE = ("normalized_images", "__macosx")
_NO_COLUMNS: Mapping[str, str] = {}  # shared, since a project may hold a million images
_ENDINGS = tuple(SUFFIXES)
_MASK = re.compile(r"(?:^|/)(?:masks?|ground[ _-]?truth)/|_mask\.\w+$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ImageRef:
    """One item: an eye on a page of a file. A file's further items are named `a.png#2`, `a.png#3`."""

    name: str
    """How every output names it: its path relative to the folder, or as the list wrote it."""
    path: str
    """Relative to the root of its listing or project, with forward slashes."""
    eye: str = ""
    columns: Mapping[str, str] = field(default_factory=lambda: _NO_COLUMNS, hash=False)
    """A list's other columns, such as session or sensor."""
    note: str = ""
    attributes: Mapping[str, str] = field(default_factory=lambda: _NO_COLUMNS, hash=False)
    """Values by attribute name. In a project, these and the note are those of one layer."""
    page: int = 0
    """The page of the file, counted from 0."""
    place: tuple[float, float] | None = None
    """Where this eye is, as (x, y), on a page that is known to show more than one."""

    @property
    def number(self) -> int:
        """Which item of its file it is, counted from 1."""
        return 1 if self.name == self.path else split_item(self.name)[1]

    @property
    def item_path(self) -> str:
        """Its path, with its number if it is not the file's first item."""
        return item_name(self.path, self.number)

    @property
    def flags(self) -> frozenset[str]:
        """The attributes that are ticked."""
        return frozenset(name for name, value in self.attributes.items() if value == TICKED)


@dataclass(frozen=True)
class Listing:
    root: Path
    images: list[ImageRef]
    labelling: str
    """How the eye labels were read, as a sentence."""
    source: str = ""
    """The name of the list or single image in `root` that it came from; empty for the folder itself."""

    @property
    def is_list(self) -> bool:
        return bool(self.source) and not self.source.lower().endswith(_ENDINGS)


def list_images(source: Path, pattern: str | None = None) -> Listing:
    """The images of a folder, of a list, or one image. A `pattern` says how to read the eye from a path."""
    if source.is_dir():
        return _read_folder(source, pattern)
    if not source.exists():
        raise IrisError(f"{source} does not exist.")
    if source.suffix.lower() in SUFFIXES:
        image = ImageRef(printable(source.name), source.name)
        return labelled(Listing(source.parent.resolve(), [image], "", source.name), pattern)
    listing = _read_list(source)
    return labelled(listing, pattern) if pattern else listing


def labelled(listing: Listing, pattern: str | None = None) -> Listing:
    """The listing with every eye label read afresh from its path."""
    labelling, eyes = _eyes(listing.root, [printable(image.path) for image in listing.images], pattern)
    # A path names one eye, so it says nothing about a file's further items.
    pairs = zip(listing.images, eyes, strict=True)
    images = [replace(image, eye=eye) if image.number == 1 else image for image, eye in pairs]
    return replace(listing, images=images, labelling=labelling)


def _eyes(root: Path, names: Sequence[str], pattern: str | None) -> tuple[str, list[str]]:
    layout, eyes = read_eyes(names, printable(root.as_posix()), pattern)
    if pattern and not any(eyes):
        raise IrisError(f"The pattern {pattern} fits none of the names, which look like {names[0]}.")
    return describe(layout, eyes), eyes


def list_files(folder: Path, endings: tuple[str, ...], *, deep: bool = True, most: int = 4 * MOST_IMAGES) -> list[str]:
    """The relative paths of the files with these lower-case endings, in natural order."""
    names = list(islice(_walk(str(folder), endings, deep), most + 1))
    if len(names) > most:
        raise IrisError(f"{folder} holds more than the limit of {most:,} files.")
    natural = cache(natsort_keygen())  # folders repeat, and in some databases so do file names
    return sorted(names, key=lambda name: tuple(map(natural, name.rpartition("/")[::2])))


def _walk(
    folder: str, endings: tuple[str, ...], deep: bool, prefix: str = "", above: tuple[os.stat_result, ...] = ()
) -> Iterator[str]:
    """Linked folders are followed, but not in circles. Hidden files are skipped."""
    try:
        real = Path(folder).stat()
        if any(os.path.samestat(real, each) for each in above):
            return
        with os.scandir(folder) as entries:
            for entry in entries:
                lower = entry.name.lower()
                if lower[0] == "." or lower in NO_EYES_INSIDE:
                    continue
                if not entry.is_dir():
                    if lower.endswith(endings) and (entry.is_file() or entry.is_symlink()):
                        yield prefix + entry.name
                elif deep and lower not in ("lost+found", "$recycle.bin", "system volume information"):
                    yield from _walk(entry.path, endings, deep, f"{prefix}{entry.name}/", (*above, real))
    except OSError as error:
        raise IrisError(f"{error.filename or folder} could not be read: {error.strerror}.") from error


def _read_folder(folder: Path, pattern: str | None) -> Listing:
    found = list_files(folder, _ENDINGS, most=MOST_IMAGES)
    if not found:
        raise IrisError(f"{folder} holds no images.")
    paths = [path for path in found if not _MASK.search(path)] or found
    names, root = [printable(path) for path in paths], folder.resolve()
    labelling, eyes = _eyes(root, names, pattern)
    if masks := len(found) - len(paths):
        labelling += f" {masks} files named as masks were left out."
    return Listing(root, [ImageRef(*each) for each in zip(names, paths, eyes, strict=True)], labelling)


def _as_on_disk(root: Path, relative: str) -> str:
    """macOS stores an accent apart from its letter, and other systems do not."""
    if relative.isascii():
        return relative
    spellings = relative, unicodedata.normalize("NFC", relative), unicodedata.normalize("NFD", relative)
    return next((each for each in spellings if os.path.lexists(root / each)), relative)


def _read_list(path: Path) -> Listing:
    images: dict[str, ImageRef] = {}
    for row in iter_table(path, ["image"], most_rows=MOST_IMAGES):
        name = row.name("image")
        file, number = split_item(row["image"].replace("\\", "/"))
        relative = _as_on_disk(path.parent, file)
        if not relative.lower().endswith(_ENDINGS) and not os.path.lexists(path.parent / relative):
            raise row.error(f"'{name}' is not the name of an image file")
        if (key := item_name(os.path.normpath(relative), number)) in images:
            raise row.error(f"{name} is listed twice")
        others = {column: value for column, value in row.cells.items() if column not in ("image", "eye")}
        images[key] = ImageRef(name, relative, row["eye"], others)
    if not images:
        raise IrisError(f"{path} holds no images.")
    has_eyes = any(image.eye for image in images.values())
    labelling = "Eyes as the list names them." if has_eyes else "The list has no eye column."
    return Listing(path.parent.resolve(), list(images.values()), labelling, path.name)
