"""The `masks` format: one image per eye image, in which the brighter of two levels is iris."""

import re
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageOps

from irisstudio.core.arrays import Array, to_grey
from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Raster, Segmentation
from irisstudio.formats.annotations.base import Annotations, Outgoing, Progress, check_size, no_progress, read_each
from irisstudio.formats.folders import list_files
from irisstudio.formats.images import SUFFIXES, encode_png, opened, read_levels
from irisstudio.formats.listing import Listing
from irisstudio.formats.names import parts_of

ENDINGS = (".png",)
_DECORATION = re.compile(r"(?<![^/])Operator[AB]_(?=[^/]+$)|[_-]mask(?=\.\w+$)", re.IGNORECASE)


def encode(item: Outgoing) -> list[bytes]:
    return [encode_png(item.mask)]


def read(
    source: Path, listing: Listing, progress: Progress = no_progress, iris_value: str | None = None
) -> Annotations:
    """`iris_value` is the iris's level, palette index or `#rrggbb` colour, in masks with more than two classes."""
    if not source.exists():
        raise IrisError(f"{source} does not exist.")
    folder = (source if source.is_dir() else source.parent).resolve()
    eyes = {listing.root / image.path for image in listing.images}
    stems = {parts_of(image.path, SUFFIXES)[-1:] for image in listing.images}
    files: dict[str, dict[str, Path]] = {}
    for name in list_files(source, tuple(SUFFIXES)) if source.is_dir() else [source.name]:
        if folder / name not in eyes:
            plain = name if parts_of(name, SUFFIXES)[-1:] in stems else _DECORATION.sub("", name)
            if (other := files.setdefault(plain, {"": folder / name})[""]) != folder / name:
                raise IrisError(f"{other} and {folder / name} are masks of one image; import them one set at a time.")

    def one(file: dict[str, Path], image: Path) -> Segmentation:
        return Segmentation(base=read_base(file[""], image, iris_value))

    annotations = read_each(files, listing, one, progress)
    empty = [name for name, found in annotations.found.items() if not (found.base and found.base.values.size)]
    if iris_value and empty and len(empty) == len(annotations.found):
        raise IrisError(f"No mask in {source} has a pixel of the value {iris_value}.")
    if empty:
        annotations.notes.append(f"{len(empty)} masks are empty, such as that of {empty[0]}.")
    return annotations


def read_base(path: Path, image: Path, iris_value: str | None = None) -> Raster:
    mask = read_mask(path, iris_value)
    check_size(path, mask.shape, image)
    return Raster.of(mask)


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
        raise IrisError(f"{path} has more than two levels{listed}; name the iris's value (--iris-value).")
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
