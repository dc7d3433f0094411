"""The images of a folder or a list, with their eye labels."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from irisstudio.core.annotate.attributes import TICKED
from irisstudio.core.errors import IrisError
from irisstudio.core.support.display import brief
from irisstudio.core.support.words import counted
from irisstudio.formats.images import SUFFIXES, UNREAD_SUFFIXES, VIDEO_SUFFIXES, refuse_unread_kinds
from irisstudio.formats.inputs import PROJECT_SUFFIX
from irisstudio.formats.listings.folders import Contents, read_folder
from irisstudio.formats.listings.labels import EyeColumn
from irisstudio.formats.listings.layouts import read_eyes
from irisstudio.formats.listings.lookup import Pairing
from irisstudio.formats.names import file_of, folder_of, item_name, printable, split_item
from irisstudio.formats.tables import TABLE_SUFFIXES, Row, encoding_hint, iter_table

MOST_IMAGES = 1_000_000
MOST_KINDS_NAMED = 4  # of the files that were skipped
LABEL_FILES = tuple(f"labels{suffix}" for suffix in TABLE_SUFFIXES)
"""A list of this name in a folder gives its images their eyes."""
_NO_COLUMNS: Mapping[str, str] = {}  # shared, since a project may hold a million images
_ENDINGS = tuple(SUFFIXES)
_MASK = re.compile(r"(?:^|/)(?:masks?|ground[ _-]?truth)/|_mask(?:#\d+)?\.\w+$", re.IGNORECASE)
ANNOTATION_FOLDER = re.compile(
    r"(.*[ _-])?(masks?|classes|labels?|annotations?|gt|(ground[ _-]?)?truth|seg|segmentations?(class)?)([ _-].*)?",
    re.IGNORECASE,
)
"""The name of a folder that is likely to hold annotations, and not photographs."""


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

    def with_eye(self, eye: str) -> "ImageRef":
        """Several times faster than `replace`, which counts when a large folder is labelled."""
        return ImageRef(self.name, self.path, eye, self.columns, self.note, self.attributes, self.page, self.place)

    @property
    def flags(self) -> frozenset[str]:
        """The attributes that are ticked."""
        return frozenset(name for name, value in self.attributes.items() if value == TICKED)


@dataclass(frozen=True)
class Listing:
    """The images under one root folder, and how their eye labels were read."""

    root: Path
    images: list[ImageRef]
    labelling: str
    """How the eye labels were read, as a sentence."""
    source: str = ""
    """The name of the list or single image in `root` that it came from; empty for the folder itself."""
    notes: tuple[str, ...] = ()
    """What was skipped or not found, as sentences."""

    __repr__ = brief

    @property
    def is_list(self) -> bool:
        return bool(self.source) and not self.source.lower().endswith(_ENDINGS)

    def image_files(self) -> set[str]:
        """The full path of each image's file."""
        return {os.path.normpath(self.root / image.path) for image in self.images}

    def lists(self) -> list[Path]:
        """The lists that name these images or their eyes."""
        own = self.root / self.source if self.is_list else _label_file(self.root)
        return [path for path in (own, _label_file_beside(self.root)) if path]


def list_images(source: Path, pattern: str | None = None) -> Listing:
    """The images of a folder, of a list, or one image. A `pattern` says how to read the eye from a path."""
    if source.is_dir():
        return _list_folder(source, pattern)
    if not source.exists():
        raise IrisError(f"{source} does not exist.")
    refuse_unread_kinds(source)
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
    images = [image.with_eye(eye) if image.number == 1 else image for image, eye in pairs]
    return replace(listing, images=images, labelling=labelling)


def _eyes(root: Path, names: Sequence[str], pattern: str | None) -> tuple[str, list[str]]:
    labels = read_eyes(names, printable(root.as_posix()), pattern)
    if pattern and not any(labels.eyes):
        raise IrisError(f"The pattern {pattern} fits none of the names, which look like {names[0]}.")
    return labels.describe(), labels.eyes


def labels_from_list(listing: Listing, path: Path) -> Listing:
    """The listing with the eye labels and other columns of a list. Images that it does not name keep theirs."""
    column = EyeColumn()
    listed: dict[str, ImageRef] = {}
    for row in iter_table(path, ["image", "eye"], most_rows=MOST_IMAGES):
        name = row.name("image")
        image = ImageRef(name, name, column.read(row), _other_columns(row))
        if listed.setdefault(name, image).eye != image.eye:
            raise row.error(f"{name} is listed twice, with different eyes")
    paired = Pairing(listing.images, listing.root).pair(listed)
    if not paired.images:
        raise IrisError(f"Nothing in {path} names one image of this project.{encoding_hint(listed)}")

    said = {image.name: listed[name] for name, image in paired.images.items()}
    images = [_as_listed(image, said[image.name]) if image.name in said else image for image in listing.images]
    sentences = [f"The eye labels come from {printable(path.name)}.", *column.remarks(), *paired.notes]
    if unnamed := len(images) - len(said):
        sentences.append(f"It does not name {counted(unnamed, 'image')}.")
    if paired.unpaired:
        hint = encoding_hint(paired.unpaired)
        sentences.append(f"No single image was found for {counted(len(paired.unpaired), 'row')}.{hint}")
    return replace(listing, images=images, labelling=" ".join(sentences))


def _as_listed(image: ImageRef, listed: ImageRef) -> ImageRef:
    return replace(image, eye=listed.eye, columns={**image.columns, **listed.columns} or _NO_COLUMNS)


def _other_columns(row: Row) -> dict[str, str]:
    others = ((column, value) for column, value in row.cells.items() if column not in ("image", "eye"))
    return {column: unicodedata.normalize("NFC", value) for column, value in others}


# Folders


def _list_folder(folder: Path, pattern: str | None) -> Listing:
    """List a folder's images with their eye labels, and note what was skipped."""
    contents = read_folder(folder, _ENDINGS, most=MOST_IMAGES)
    root = folder.resolve()
    own_list = _label_file(root)
    if own_list:
        contents.others[own_list.suffix.lower()] -= 1
    notes = _skipped(contents)
    if not contents.names:
        raise IrisError(" ".join([f"{folder} holds no images.", *notes]))
    paths = _without_masks(contents.names)
    if masks := len(contents.names) - len(paths):
        notes.append(f"Skipped {counted(masks, 'file')} named as masks.")

    images = [ImageRef(printable(path), path) for path in paths]
    listing = Listing(root, images, "", notes=tuple(notes))
    return labelled(listing, pattern) if pattern else _labelled_as_its_folder(listing, contents.tables)


def list_paths(paths: Iterable[str | os.PathLike[str]]) -> Listing:
    """List some images in the order given. They are named and labelled as in the nearest folder that holds them all."""
    files = [Path(each) for each in dict.fromkeys(map(os.path.abspath, paths))]
    if not files:
        raise IrisError("The list of images is empty.")
    for file in files:
        if file.is_dir():
            raise IrisError(f"{file} is a folder; a list of paths holds images only.")
    try:
        root = Path(os.path.commonpath([file.parent for file in files]))
    except ValueError:
        raise IrisError("The images of a list must lie on one drive.") from None
    names = [file.relative_to(root).as_posix() for file in files]
    images = [ImageRef(printable(name), name) for name in names]
    return _labelled_as_its_folder(Listing(root.resolve(), images, ""))


def _labelled_as_its_folder(listing: Listing, tables: Iterable[str] = ()) -> Listing:
    """Label the images by their folder's own list, or else by their names. `tables` are those in the folder."""
    root = listing.root
    if own_list := _label_file(root):
        return _labelled_by(listing, own_list)
    passed_over = ""
    if list_beside := _label_file_beside(root):
        by_list = _labelled_by(listing, list_beside)
        if all(image.eye for image in by_list.images):  # else it may be about other images
            return by_list
        passed_over = f" The {list_beside.name} beside the folder was not used, since it does not label every image."
    inner_lists = sorted(name for name in tables if file_of(name).lower() in LABEL_FILES)
    if inner_lists:
        doubt = f"{printable(inner_lists[0])} may label them otherwise. Open its folder, or join the lists into one."
        return replace(listing, labelling=f"No eyes were read from the names, because {doubt}")
    by_names = labelled(listing)
    return replace(by_names, labelling=by_names.labelling + passed_over)


def _label_file_beside(folder: Path) -> Path | None:
    return _label_file(folder.parent) if folder.name.lower() == "images" else None


def _label_file(folder: Path) -> Path | None:
    for name in LABEL_FILES:
        for spelling in (name, name.capitalize(), name.upper()):
            if os.path.isfile(folder / spelling):  # noqa: PTH113 - this never raises
                return folder / spelling
    return None


def _labelled_by(listing: Listing, path: Path) -> Listing:
    """A list that cannot be read leaves the images without eyes: a guess might say the opposite of what it does."""
    try:
        return labels_from_list(_with_further_items(listing, path), path)
    except IrisError as error:
        reason = printable(str(error).replace(str(path), path.name))
        return replace(listing, labelling=f"No eyes were read, because the folder's list could not be used. {reason}")


def _with_further_items(listing: Listing, path: Path) -> Listing:
    """The listing, with the items such as `a.png#2` that a list names, each after its file's first."""
    pairing = Pairing(listing.images, listing.root)
    numbers = defaultdict(set)
    for row in iter_table(path, ["image", "eye"], most_rows=MOST_IMAGES):
        file, number = split_item(row["image"])
        if number > 1 and (first := pairing.find(file)):
            numbers[first.name].add(number)
    images = []
    for image in listing.images:
        further = sorted(numbers.get(image.name, ()))
        images += [image, *(ImageRef(item_name(image.name, number), image.path) for number in further)]
    return replace(listing, images=images)


def is_named_as_mask(path: str) -> bool:
    """Whether it ends in `_mask`, or lies in a folder such as `masks` or `labels`."""
    return bool(_MASK.search(path)) or _is_for_annotations(folder_of(path))


def _is_for_annotations(folder: str) -> bool:
    return any(map(ANNOTATION_FOLDER.fullmatch, folder.split("/")))


def _without_masks(paths: list[str]) -> list[str]:
    """The paths, less files named as masks, and less those in a folder such as `labels` with a namesake outside."""
    photographs = [path for path in paths if not _MASK.search(path)] or paths
    suspects = set(filter(_is_for_annotations, set(map(folder_of, photographs))))
    if not suspects:
        return photographs
    stems = {_stem(path) for path in photographs if folder_of(path) not in suspects}
    return [path for path in photographs if folder_of(path) not in suspects or _stem(path) not in stems]


def _stem(path: str) -> str:
    return file_of(path).rpartition(".")[0]


def _skipped(contents: Contents) -> list[str]:
    """Sentences about what a folder holds beside its images."""
    others = {kind: count for kind, count in contents.others.most_common() if count > 0}
    others = {kind: count for kind, count in others.items() if not kind.startswith(PROJECT_SUFFIX)}
    groups = [
        (VIDEO_SUFFIXES, "video", "; save the frames as images first"),
        (UNREAD_SUFFIXES, "image", " of a kind that is not read; PNG and TIFF are"),
        (others.keys() - VIDEO_SUFFIXES - UNREAD_SUFFIXES, "other file", ""),
    ]
    sentences = []
    for suffixes, noun, advice in groups:
        if kinds := [kind for kind in others if kind in suffixes]:
            count = sum(others[kind] for kind in kinds)
            named = ", ".join(printable(kind) or "no extension" for kind in kinds[:MOST_KINDS_NAMED])
            more = " and others" if len(kinds) > MOST_KINDS_NAMED else ""
            sentences.append(f"Skipped {counted(count, noun)} ({named}{more}){advice}.")
    return sentences + contents.unreadable


# Lists


def _as_on_disk(root: Path, relative: str) -> str:
    """macOS stores an accent apart from its letter, and other systems do not."""
    if relative.isascii():
        return relative
    spellings = relative, unicodedata.normalize("NFC", relative), unicodedata.normalize("NFD", relative)
    return next((each for each in spellings if os.path.lexists(root / each)), relative)


def _read_list(path: Path) -> Listing:
    """List the images that a table names, with its eye labels and other columns."""
    column = EyeColumn()
    by_path: dict[str, ImageRef] = {}
    for row in iter_table(path, ["image"], most_rows=MOST_IMAGES):
        name = row.name("image")
        file, number = split_item(name.replace("\\", "/"))
        relative = _as_on_disk(path.parent, file)
        if not relative.lower().endswith(_ENDINGS) and not os.path.lexists(path.parent / relative):
            raise row.error(f"'{name}' is not the name of an image file")
        key = item_name(os.path.normpath(relative), number)
        if key in by_path:
            raise row.error(f"{name} is listed twice")
        by_path[key] = ImageRef(name, relative, column.read(row), _other_columns(row))
    images = list(by_path.values())
    if not images:
        raise IrisError(f"{path} holds no images.")
    has_eyes = any(image.eye for image in images)
    sentences = ["The eye labels come from the list." if has_eyes else "The list names no eyes.", *column.remarks()]
    return Listing(path.parent.resolve(), images, " ".join(sentences), path.name, _missing_images(path, images))


def _missing_images(path: Path, images: Sequence[ImageRef]) -> tuple[str, ...]:
    """A note if a list's images are not found, since it may still serve to label a file of scores.

    If none of the names that are not ASCII is found, the list's encoding is the likely cause. That is an error where no
    other image is found either.
    """

    def any_found(among: Sequence[ImageRef]) -> bool:
        return any(os.path.lexists(path.parent / image.path) for image in among)

    at_risk = [image for image in images if not image.path.isascii()]
    if at_risk and not any_found(at_risk):
        sentence = f"{path} names {at_risk[0].name}, which does not exist.{encoding_hint([at_risk[0].name])}"
        if not any_found(images):
            raise IrisError(sentence)
        return (sentence,)
    if not any_found(images):
        return (f"No image of {printable(path.name)}, such as {images[0].name}, was found from the list's own folder.",)
    return ()
