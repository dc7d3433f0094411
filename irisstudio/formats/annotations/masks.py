"""The `masks` format: one image per eye image, in which the brighter of two levels is iris."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import ImageOps

from irisstudio.core.arrays import Array, to_grey
from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Raster, Segmentation
from irisstudio.formats.annotations.shared import areas
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.annotations.shared.incoming import Reading, files_under
from irisstudio.formats.annotations.shared.marks import SMALLEST_PUPIL, eye_centres, split_among
from irisstudio.formats.annotations.shared.outgoing import Outgoing, files_of_each
from irisstudio.formats.annotations.shared.plausible import covers_the_edge
from irisstudio.formats.images import SUFFIXES, opened, pages_in, read_levels
from irisstudio.formats.listings.listing import ImageRef, is_named_as_mask
from irisstudio.formats.names import folder_of, item_name, parts_of, printable
from irisstudio.formats.png import encode_png

RIPPLED_ONE = 3
"""The highest level that JPEG makes of a mask of 0 and 1."""
MOST_LISTED = 8
"""Levels, in a message."""

# What tells a third class from the soft edges and ripples of a mask with two. They are chosen, not fitted.
MOST_RIPPLED = 0.1  # of the iris's pixels
MOST_EDGE = 0.2  # of the image's pixels
FAR_FROM_AN_END = 0.2  # of the span of the levels
EVEN_WITHIN = 0.1  # of the span of the levels
EVEN_PATCH = 5  # pixels
WIDER_THAN_JPEG_BLOCK = 17  # pixels


class MoreClasses(IrisError):
    """A mask has more than two levels, and none was named as the iris."""


class MaskFile(NamedTuple):
    path: Path
    page: int


def encode(item: Outgoing) -> list[bytes]:
    return [encode_png(item.mask())]


def mask_files(source: Path, reading: Reading) -> dict[str, MaskFile]:
    """Each page of the masks under `source`, named as an item is. The project's own photographs are not masks."""
    photographs = reading.listing.image_files()
    files = files_under(source.resolve(), SUFFIXES)
    names = _without_companions([name for name, path in files.items() if str(path) not in photographs], reading)
    return {
        item_name(name, page + 1): MaskFile(files[name], page)
        for name in names
        for page in range(pages_in(files[name]))
    }


def paired_masks(files: dict[str, MaskFile], reading: Reading) -> Iterator[tuple[MaskFile, ImageRef]]:
    """Each mask with its item. A page that the image lacks is left unpaired, though its name is a further eye's."""
    for name, image in reading.each(files):
        if files[name].page in (0, image.page):
            yield files[name], image
        else:
            reading.unpaired.append(printable(name))


def _without_companions(names: list[str], reading: Reading) -> list[str]:
    """Leave out the photographs and previews that other tools put beside a file that is named as a mask.

    A namesake in one of the project's own folders stays, since it may be another eye's mask.
    """
    stems = {name: parts_of(reading.plain(name), SUFFIXES)[-1:] for name in names}
    masks = set(filter(is_named_as_mask, names))
    with_a_mask = {stems[name] for name in masks}
    own_folders = {folder_of(image.path) for image in reading.listing.images} - {""}
    return [name for name in names if name in masks or stems[name] not in with_a_mask or folder_of(name) in own_folders]


def read(source: Path, reading: Reading) -> None:
    """Add each mask under `source` to the reading.

    `reading.iris_value` is the iris's level, palette index or `#rrggbb` colour, in masks with more classes.
    """
    for (path, page), image in paired_masks(mask_files(source, reading), reading):
        mask = read_mask(path, reading.iris_value, page)
        reading.checked_shape(path, mask.shape, image)
        if reading.iris_value is None and _is_black_on_white(mask):
            reading.remarks.add("A mask that is black on white was read the other way round.", image.name)
            mask = ~mask
        iris = Raster.of(mask)
        centres = eye_centres(iris)
        for eye in split_among(iris, centres) if len(centres) > 1 else [iris]:
            reading.add(image, Segmentation(base=eye))
    masks = [each.segmentation.base for each in reading.found]
    if reading.iris_value and masks and all(mask == areas.NOTHING for mask in masks):
        raise IrisError(f"No mask in {source} has a pixel of the value {reading.iris_value}.")


def _is_black_on_white(mask: Array) -> bool:
    """White all round, and black around a pupil. A black disc could as well be the pupil of a close view."""
    if not covers_the_edge(mask):
        return False
    black = Raster.of(~mask)
    whole = areas.size_of(areas.hull(black))
    return whole - areas.size_of(black) > SMALLEST_PUPIL * whole


def recognises(file: Path, reading: Reading) -> bool:
    if file.suffix.lower() not in SUFFIXES or not reading.knows(file.name):
        return False
    try:
        read_mask(file)
    except MoreClasses:
        return False
    return True


def read_mask(path: Path, iris_value: str | None = None, page: int = 0) -> Array:
    """A mask file as booleans, true on iris. Raises `MoreClasses` if it needs an `iris_value` and has none."""
    with opened(path, page) as image:
        is_lossy = image.format in ("JPEG", "MPO")
        alpha = None
        if "A" in image.getbands():
            alpha = np.asarray(ImageOps.exif_transpose(image).getchannel("A"))
        indices = np.asarray(ImageOps.exif_transpose(image)) if image.mode == "P" else None
    levels = read_levels(path, page)
    if alpha is not None:
        levels = _without_transparency(levels, alpha > 127, keep_colour=bool(iris_value))
    # The classes of a coloured palette go by their indices.
    numbers = indices if indices is not None and levels.ndim == 3 else levels

    if iris_value:
        wanted = _levels_named(iris_value)
        values = numbers if len(wanted) == 1 else levels
        return _one_class(np.atleast_3d(values).astype(np.int32), wanted, is_lossy)

    grey = to_grey(levels).astype(np.float32)
    if _has_more_classes(grey, is_lossy):
        present = np.unique(numbers).astype(int)
        are_few = numbers.ndim == 2 and len(present) <= MOST_LISTED
        listed = f" ({', '.join(map(str, present))})" if are_few else ""
        raise MoreClasses(
            f"{path} has more than two levels{listed}; name the iris's value (--iris-value), or use the format classes."
        )
    low, high = grey.min(), grey.max()
    if high == low or (is_lossy and high <= RIPPLED_ONE):
        return np.asarray(grey > 0)
    return np.asarray(grey > (low + high) / 2)


def _without_transparency(levels: Array, is_opaque: Array, *, keep_colour: bool) -> Array:
    """What is transparent becomes black. Paint of one colour, which may be black itself, becomes 1."""
    if is_opaque.all() or not is_opaque.any():
        return levels
    paint = levels[is_opaque]
    if (paint == paint[0]).all() and not keep_colour:
        return is_opaque.astype(np.uint8)
    return np.asarray(levels * (is_opaque[..., None] if levels.ndim == 3 else is_opaque))


def _levels_named(value: str) -> list[int]:
    """The level that the user's text names, or a colour's three."""
    value = value.strip()
    if re.fullmatch(r"#[0-9a-fA-F]{6}", value):
        return list(bytes.fromhex(value[1:]))
    if not re.fullmatch(r"[0-9]{1,5}", value):
        raise IrisError(f"The iris value must be a whole number or a colour such as #ff0000, not '{value}'.")
    return [int(value)]


def _flat(levels: Array, size: int, slack: float = 0) -> Array:
    """Where the levels are even all over a square."""
    return np.asarray(cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, np.ones((size, size), np.uint8)) <= slack)


def _has_more_classes(grey: Array, is_lossy: bool) -> bool:
    """A class covers an area, whereas smoothed edges and JPEG's ripples are thin or uneven."""
    low, high = float(grey.min()), float(grey.max())
    span = high - low
    if not np.any((grey > low) & (grey < high)):
        return False
    if is_lossy and high <= RIPPLED_ONE:
        return bool(np.sum(grey > 1) > MOST_RIPPLED * np.sum(grey > 0))

    # Levels well between the two ends, over much of the image or over an even patch.
    is_between = np.minimum(grey - low, high - grey) > FAR_FROM_AN_END * span
    if is_between.mean() > MOST_EDGE or np.any(is_between & _flat(grey, EVEN_PATCH, EVEN_WITHIN * span)):
        return True

    # Two levels near one end, such as 0 and 1 beside 255, each over a patch wider than a JPEG block.
    even_levels = np.unique(grey[_flat(grey, WIDER_THAN_JPEG_BLOCK)])
    middle = low + span / 2
    dark = even_levels[even_levels < middle]
    bright = even_levels[even_levels > middle]
    return len(dark) > 1 or len(bright) > 1


def _one_class(levels: Array, wanted: list[int], is_lossy: bool) -> Array:
    """The pixels of a level or colour; in a JPEG, those nearer to it than to any other class."""
    distance = np.abs(levels - wanted).max(2).astype(np.float32)
    if not is_lossy:
        return np.asarray(distance == 0)
    ripple = 0.5 if levels.max() < 16 else 8
    other_classes = distance[_flat(distance, 9, ripple) & (distance > ripple)]
    limit = other_classes.min() / 2 if other_classes.size else ripple
    is_near = (distance < limit).astype(np.uint8)
    # An edge between a darker and a brighter class passes through this one's level, as a thin line.
    return np.asarray(cv2.morphologyEx(is_near, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) > 0)


FORMAT = Format(
    "A mask image per image",
    (".png",),
    read,
    recognises,
    encode,
    files_of_each(".png"),
    options=("iris_value", "mask_kind"),
)
