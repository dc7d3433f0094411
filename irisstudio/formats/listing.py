"""The images of a folder or a list, with their eye labels."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from natsort import natsorted

from irisstudio.core.errors import IrisError
from irisstudio.formats.images import SUFFIXES
from irisstudio.formats.layouts import read_eyes
from irisstudio.formats.tables import read_table

MOST_IMAGES = 1_000_000
NO_EYES_INSIDE = ("normalized_images", "__macosx")


@dataclass(frozen=True)
class ImageRef:
    name: str
    """How every output names it: its path relative to the folder, or as the list wrote it."""
    path: str
    """Relative to the root of its listing or project, with forward slashes."""
    eye: str = ""
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    """A list's other columns, such as session or sensor."""
    note: str = ""
    flags: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Listing:
    root: Path
    images: list[ImageRef]
    labelling: str
    """How the eye labels were read, as a sentence."""


def list_images(source: Path) -> Listing:
    """The images of a folder, of a list, or one image."""
    if source.is_dir():
        return _labelled(source, natsorted(_walk(str(source))))
    if not source.exists():
        raise IrisError(f"{source} does not exist.")
    if source.suffix.lower() in SUFFIXES:
        return _labelled(source.parent, [source.name])
    return _read_list(source)


def _walk(folder: str, prefix: str = "", above: tuple[str, ...] = ()) -> Iterator[str]:
    """Image names under a folder; linked folders are followed, but not in circles."""
    real = os.path.realpath(folder)
    if real in above:
        return
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        raise IrisError(f"{folder} could not be read: {error.strerror}.") from error
    for entry in entries:
        lower = entry.name.lower()
        if lower.startswith(".") or lower in NO_EYES_INSIDE:
            continue
        if entry.is_dir():
            yield from _walk(entry.path, f"{prefix}{entry.name}/", (*above, real))
        elif lower[lower.rfind(".") :] in SUFFIXES:
            yield prefix + entry.name


def _check_count(source: Path, count: int) -> None:
    if not count:
        raise IrisError(f"{source} holds no images.")
    if count > MOST_IMAGES:
        raise IrisError(f"{source} holds more than the limit of a million images.")


def _labelled(root: Path, names: list[str]) -> Listing:
    _check_count(root, len(names))
    layout, eyes = read_eyes(names, root.resolve().as_posix())
    images = [ImageRef(name, name, eye) for name, eye in zip(names, eyes, strict=True)]
    return Listing(root.resolve(), images, f"Names read as {layout.name}. {layout.caveat}".strip())


def _read_list(path: Path) -> Listing:
    images: dict[str, ImageRef] = {}
    for row in read_table(path, ["image"]):
        if not row["image"]:
            raise row.error("the image is missing")
        if row["image"] in images:
            raise row.error(f"{row['image']} is listed twice")
        others = {column: value for column, value in row.cells.items() if column not in ("image", "eye")}
        images[row["image"]] = ImageRef(row["image"], row["image"].replace("\\", "/"), row["eye"], others)
    _check_count(path, len(images))
    labelled = any(image.eye for image in images.values())
    labelling = "Eyes as the list names them." if labelled else "The list has no eye column."
    return Listing(path.parent.resolve(), list(images.values()), labelling)
