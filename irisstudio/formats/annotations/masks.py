"""The `masks` format: one image per eye image, in which the brighter of two levels is iris."""

import os
import re
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageOps

from irisstudio.core.arrays import Array, to_grey
from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Raster, Segmentation
from irisstudio.formats.annotations import areas
from irisstudio.formats.annotations.base import Format
from irisstudio.formats.annotations.incoming import Reading, files_under
from irisstudio.formats.annotations.marks import SMALLEST_PUPIL, eye_centres, parted
from irisstudio.formats.annotations.outgoing import Outgoing, files_of_each
from irisstudio.formats.annotations.plausible import covers_the_edge
from irisstudio.formats.images import SUFFIXES, encode_png, opened, read_levels


class MoreClasses(IrisError):
    """A mask has more than two levels, and none was named as the iris."""


def encode(item: Outgoing) -> list[bytes]:
    return [encode_png(item.mask())]


def mask_files(source: Path, reading: Reading) -> dict[str, Path]:
    """The images under `source` that are not the project's own photographs."""
    root = reading.listing.root
    photographs = {os.path.normpath(root / image.path) for image in reading.listing.images}
    files = files_under(source.resolve() if source.exists() else source, SUFFIXES)
    return {name: path for name, path in files.items() if str(path) not in photographs}


def read(source: Path, reading: Reading) -> None:
    """`reading.iris_value` is the iris's level, palette index or `#rrggbb` colour, in masks with more classes."""
    files = mask_files(source, reading)
    for name, image in reading.each(files):
        mask = read_mask(files[name], reading.iris_value)
        reading.checked_shape(files[name], mask.shape, image)
        if reading.iris_value is None and _is_black_on_white(mask):
            reading.remarks.add("A mask that is black on white was read the other way round.", image.name)
            mask = ~mask
        iris = Raster.of(mask)
        centres = eye_centres(iris)
        for eye in parted(iris, centres) if len(centres) > 1 else [iris]:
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


def read_mask(path: Path, iris_value: str | None = None) -> Array:
    """True on iris."""
    with opened(path) as image:
        is_lossy, has_palette = image.format in ("JPEG", "MPO"), image.mode == "P"
        alpha = ImageOps.exif_transpose(image).getchannel("A") if "A" in image.getbands() else None
        indices = np.asarray(ImageOps.exif_transpose(image)) if has_palette else None
    levels = read_levels(path)
    if alpha and (opaque := np.asarray(alpha) > 127).any() and not opaque.all():
        is_one_colour = (levels[opaque] == levels[opaque][0]).all() and not iris_value
        levels = opaque.astype(np.uint8) if is_one_colour else (levels.T * opaque.T).T
    if iris_value:
        wanted = _parse(iris_value)
        if len(wanted) == 1 and indices is not None and levels.ndim == 3:
            levels = indices
        return _one_class(np.atleast_3d(levels).astype(np.int32), wanted, is_lossy)
    grey = to_grey(levels).astype(np.float32)
    if _has_more_classes(grey, is_lossy):
        shown = np.unique(indices if indices is not None and levels.ndim == 3 else grey).astype(int)
        listed = f" ({', '.join(map(str, shown))})" if len(shown) <= 8 and (levels.ndim == 2 or has_palette) else ""
        raise MoreClasses(
            f"{path} has more than two levels{listed}; name the iris's value (--iris-value), or use the format classes."
        )
    low, high = grey.min(), grey.max()
    return np.asarray(grey > (0 if high == low or (is_lossy and high <= 3) else (low + high) / 2))


def _parse(value: str) -> list[int]:
    if re.fullmatch(r"#[0-9a-fA-F]{6}", value := str(value).strip()):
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
    if is_lossy and high <= 3:  # a 0/1 mask's ripples reach 2
        return bool(np.sum(grey > 1) > 0.1 * np.sum(grey > 0))
    between = np.minimum(grey - low, high - grey) > 0.2 * span
    if between.mean() > 0.2 or np.any(between & _flat(grey, 5, 0.1 * span)):
        return True
    areas = np.unique(grey[_flat(grey, 17)])  # wider than a JPEG block; finds classes as close as 0 and 1
    return bool(np.sum(areas < low + span / 2) > 1 or np.sum(areas > low + span / 2) > 1)


def _one_class(levels: Array, wanted: list[int], is_lossy: bool) -> Array:
    distance = np.abs(levels - wanted).max(2).astype(np.float32)
    if not is_lossy:
        return np.asarray(distance == 0)
    ripple = 0.5 if levels.max() < 16 else 8
    others = distance[_flat(distance, 9, ripple) & (distance > ripple)]
    near = (distance < (others.min() / 2 if others.size else ripple)).astype(np.uint8)
    # An edge between a darker and a brighter class passes through this one's level, as a thin line.
    return np.asarray(cv2.morphologyEx(near, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) > 0)


FORMAT = Format(
    "A mask image per image",
    (".png",),
    read,
    recognises,
    encode,
    files_of_each(".png"),
    options=("iris_value", "mask_kind"),
)
