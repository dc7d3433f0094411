"""The `classes` format: a PNG of class numbers per image, and a legend that names them."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from PIL import ImageOps

from irisstudio.core.annotate.attributes import TICKED, UNTICKED
from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Raster
from irisstudio.formats.annotations.masks import MaskFile, mask_files, paired_masks
from irisstudio.formats.annotations.shared import areas
from irisstudio.formats.annotations.shared.assembly import add_marks
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.annotations.shared.incoming import Reading
from irisstudio.formats.annotations.shared.legends import LEGEND, Legend, nearest_legend
from irisstudio.formats.annotations.shared.marks import Mark
from irisstudio.formats.annotations.shared.outgoing import File, Outgoing, Writing, files_of_each
from irisstudio.formats.annotations.shared.vocabulary import BUILT_IN, outward_name
from irisstudio.formats.images import SUFFIXES, opened, read_levels
from irisstudio.formats.png import encode_png
from irisstudio.formats.tables import format_table

MOST_CLASSES = 64
"""In one image. With more levels it is a photograph, or a mask that was smoothed."""
RGB_PLACES = np.array([1 << 16, 1 << 8, 1], np.int32)  # they make one number of a colour
FILES_SAMPLED = 20
"""To tell the user which values need names."""
ON_THE_IRIS = 0.9
"""A region that lies this much within the iris, such as a crypt, is a part of it."""


# Out


def encode(item: Outgoing) -> list[bytes]:
    """The item's PNG of class numbers.

    A pixel has one class. Regions lie under the eye, unless they hide iris or are a part of it.
    """
    if len(BUILT_IN) + len(item.writing.region_classes) > 255:
        raise IrisError("This format holds at most 255 classes.")
    shape = item.shape
    eye = areas.built_in_areas(item.segmentation, shape)
    regions = areas.region_areas(item.segmentation, shape)
    under: list[tuple[int, Raster]] = []
    over: list[tuple[int, Raster]] = []
    for value, category in enumerate(item.writing.region_classes, len(BUILT_IN) + 1):
        area = regions.get(category.id, areas.NOTHING)
        is_on_top = category.hides_iris or areas.share_inside(area, eye.get("iris", areas.NOTHING)) > ON_THE_IRIS
        (over if is_on_top else under).append((value, area))

    values = np.zeros(shape, np.uint8)
    built_in = [(value, eye[name]) for value, name in enumerate(BUILT_IN, 1) if name in eye]
    for value, area in under + built_in + over:
        left, top, width, height = area.box
        values[top : top + height, left : left + width][area.values > 0] = value
    return [encode_png(values)]


def files(encoded: Iterator[tuple[Outgoing, Sequence[bytes]]], writing: Writing) -> Iterator[File]:
    yield from files_of_each(".png")(encoded, writing)
    classes = [("background", "#000000", False)]
    classes += [(name, colour, name == "occlusion") for name, colour in BUILT_IN.items()]
    classes += [(outward_name(each), each.colour, each.hides_iris) for each in writing.region_classes]
    rows = [
        {"value": value, "name": name, "colour": colour, "hides_iris": TICKED if hides else UNTICKED}
        for value, (name, colour, hides) in enumerate(classes)
    ]
    yield LEGEND, format_table(list(rows[0]), rows).encode()


# In


def read(source: Path, reading: Reading) -> None:
    """Add each mask's classes to the reading. Raises `IrisError` if nothing says which value is the iris."""
    masks = mask_files(source, reading)
    top = source.resolve() if source.is_dir() else source.resolve().parent

    @cache
    def legend_in(folder: Path) -> Legend:
        legend = _legend(folder, top, reading)
        if not any(reading.vocabulary.role_of(name) in ("iris", "iris mask") for name in legend.names.values()):
            listed = ", ".join(_some_values(list(masks.values())))
            raise IrisError(
                f"{source} has the values {listed}, and nothing says which is the iris; "
                f"name them as classes, as in 1=sclera,2=iris,3=pupil (--classes), or put a {LEGEND} beside them."
            )
        return legend

    for (path, page), image in paired_masks(masks, reading):
        legend = legend_in(path.parent)
        values, spellings = _values(path, page)
        shape = reading.checked_shape(path, values.shape, image)
        marks = [Mark.of_pixels(_label(each, legend), Raster.of(values == value)) for value, each in spellings.items()]
        add_marks(reading, image, marks + _iris_beneath(marks, legend, reading), shape)


def _legend(folder: Path, top: Path, reading: Reading) -> Legend:
    """The nearest legend from a mask's folder up to the one above `top`. Names that the user gave take its place."""
    folders = (each for each in (folder, *folder.parents) if each.is_relative_to(top.parent))
    legend = nearest_legend(folders, reading.vocabulary)
    legend.names |= reading.class_names
    if reading.iris_value:
        legend.names[reading.iris_value.strip().lower()] = "iris"
    return legend


def _label(spellings: list[str], legend: Legend) -> str:
    unnamed = "background" if spellings[0] in ("0", "#000000") else f"class {spellings[0]}"
    return next((legend.names[each] for each in spellings if each in legend.names), unnamed)


def _some_values(masks: list[MaskFile]) -> list[str]:
    """The values that occur in a sample of the masks, as a legend would spell them."""
    seen: dict[int, list[str]] = {}
    for path, page in masks[:: max(1, len(masks) // FILES_SAMPLED)]:
        _, spellings = _values(path, page)
        seen |= spellings
    return [seen[value][0] for value in sorted(seen)]


def _iris_beneath(marks: list[Mark], legend: Legend, reading: Reading) -> list[Mark]:
    """The iris under the classes that lie on it without hiding it."""
    role_of = reading.vocabulary.role_of
    seen_through = [mark for mark in marks if mark.label in legend.leave_iris]
    beneath = [mark.pixels for mark in seen_through if role_of(mark.label) in ("lash", "glint")]
    own = [mark.pixels for mark in seen_through if role_of(mark.label) is None]
    if own:
        eye = [mark.pixels for mark in marks if role_of(mark.label) in ("iris", "pupil")]
        pieces = areas.pieces(areas.union(eye + beneath))
        discs = areas.union(map(areas.hull, pieces))
        beneath += [areas.common(area, discs) for area in own if areas.share_inside(area, discs) > ON_THE_IRIS]
    return [Mark.of_pixels("iris", area) for area in beneath]


def _distinct(values: Array) -> Array:
    if values.dtype == np.uint8:  # counting is much faster than sorting
        return np.flatnonzero(np.bincount(values.ravel()))
    return np.asarray(np.unique(values))


def _values(path: Path, page: int = 0) -> tuple[Array, dict[int, list[str]]]:
    """A number for each pixel; and for each number that occurs, the ways in which a legend may spell it."""
    with opened(path, page) as image:
        if image.format in ("JPEG", "MPO"):
            raise IrisError(f"{path} is a JPEG, which blurs class numbers; save it as PNG, or use the format masks.")
        palette = (image.getpalette() or []) if image.mode == "P" else None
        indices = np.asarray(ImageOps.exif_transpose(image)) if palette is not None else None
    levels = read_levels(path, page) if indices is None else indices
    is_colour = levels.ndim == 3
    values = levels.astype(np.int32) @ RGB_PLACES if is_colour else levels
    present = _distinct(values)
    if len(present) > MOST_CLASSES or np.any(present % 1):
        raise IrisError(f"{path} has {len(present):,} levels, so is not a mask of classes.")

    def spellings(value: int) -> list[str]:
        if is_colour:
            return [f"#{value:06x}"]
        if palette is not None:
            return [str(value), f"#{bytes(palette[3 * value : 3 * value + 3]).hex()}"]
        return [str(value), "#" + f"{value:02x}" * 3]

    return values, {int(value): spellings(int(value)) for value in present}


def recognises(file: Path, reading: Reading) -> bool:
    if file.suffix.lower() not in SUFFIXES or not reading.knows(file.name):
        return False
    return len(_values(file)[1]) > 2 or (file.parent / LEGEND).is_file()


FORMAT = Format(
    "A PNG of class numbers per image",
    (".png",),
    read,
    recognises,
    encode,
    files,
    options=("classes", "iris_value"),
    holds_regions=True,
)
