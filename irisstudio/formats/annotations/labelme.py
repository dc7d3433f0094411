"""The `labelme` format: a JSON file of labelled shapes per image, with (0, 0) at the first pixel's corner."""

import base64
import json
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import SIDES, CircleLid, Contour, Ellipse, Side, SplineLid, angles
from irisstudio.core.segmentation import LARGEST_COORDINATE, Raster, Segmentation
from irisstudio.formats.annotations.shared import areas
from irisstudio.formats.annotations.shared.assembly import add_marks
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.annotations.shared.incoming import Reading, files_under
from irisstudio.formats.annotations.shared.marks import CORNER, Mark, MarkKind
from irisstudio.formats.annotations.shared.outgoing import Outgoing, files_of_each
from irisstudio.formats.annotations.shared.points import lid_points
from irisstudio.formats.annotations.shared.records import OUR_KEY, StoredRecord, reading_json
from irisstudio.formats.annotations.shared.vocabulary import outward_name
from irisstudio.formats.images import SUFFIXES
from irisstudio.formats.inputs import read_text
from irisstudio.formats.names import item_name, parts_of, relative_path, split_item
from irisstudio.formats.png import decode_png, encode_png

ENDING = ".json"
VERSION = "7.1.0"
RIM_POINTS = 64
_KINDS: dict[str, MarkKind] = {
    "circle": "circle",
    "polygon": "polygon",
    "oriented_rectangle": "box",
    "line": "line",
    "linestrip": "line",
    "point": "points",
    "points": "points",
}


# Out


def encode(item: Outgoing) -> list[bytes]:
    """The item's JSON file."""
    height, width = item.shape
    found = item.segmentation
    used = {each.category for each in found.regions} | {each.category for each in found.landmarks}
    classes = [replace(each, name=outward_name(each)) for each in item.writing.categories if each.id in used]
    shapes = [*_eye_shapes(found, item.shape), *_class_shapes(item, {each.id: each.name for each in classes})]
    contents = {
        "version": VERSION,
        "flags": {each.name: each.name in item.image.flags for each in item.writing.attributes if each.is_tick},
        "shapes": shapes,
        "imagePath": _image_path(item),
        "imageData": None,
        "imageHeight": height,
        "imageWidth": width,
        OUR_KEY: item.record() | {"classes": msgspec.to_builtins(classes)},
    }
    if item.image.page:  # labelme would show the first page
        contents["imageData"] = base64.b64encode(encode_png(item.pixels())).decode()
    return [json.dumps(contents, indent=2).encode()]


def _image_path(item: Outgoing) -> str:
    folder = (item.writing.folder / item.writing.stems[item.image.name]).parent
    return relative_path(item.path, folder)


def _eye_shapes(found: Segmentation, shape: Shape) -> Iterator[dict[str, object]]:
    for label, boundary in (("limbus", found.limbus), ("pupil", found.pupil)):  # later shapes lie on top
        if isinstance(boundary, Ellipse) and boundary.is_circle:
            yield _circle(label, boundary)
        elif boundary:
            count = len(boundary.radii) if isinstance(boundary, Contour) else RIM_POINTS
            yield _shape(label, "polygon", boundary.points(angles(count)) + CORNER)
    for side in SIDES:
        if found.lid(side):
            yield _lid(found, side, shape) | ({"roll": found.roll} if found.roll else {})
    if found.base is not None:
        yield _mask("iris mask", found.base)
    for label, area in areas.painted_areas(found, shape).items():
        yield _mask(label, area)


def _lid(found: Segmentation, side: Side, shape: Shape) -> dict[str, object]:
    """An eyelid as a shape in the image's frame. The shape's own `roll` brings it back to the eye's."""
    lid = found.lid(side)
    assert lid
    if isinstance(lid, CircleLid):
        return _circle(f"{side} eyelid", Ellipse.circle(lid.x, lid.y, lid.radius).turned(found.roll))
    if isinstance(lid, SplineLid):
        points = np.array(lid.points)
    else:
        span = found.limbus.points(angles(RIM_POINTS)) if found.limbus else np.array([(0, 0), shape[::-1]])
        across, _ = found.to_eye_frame(*span.T)
        points = lid_points(lid, side, across.min(), across.max())
    in_image = np.column_stack(found.from_eye_frame(*points.T))
    return _shape(f"{side} eyelid", "linestrip", in_image + CORNER)


def _class_shapes(item: Outgoing, names: dict[str, str]) -> Iterator[dict[str, object]]:
    for category, area in areas.region_areas(item.segmentation, item.shape).items():
        if category in names:
            yield _mask(names[category], area)
    for landmark in item.segmentation.landmarks:
        if landmark.category in names:
            yield _shape(names[landmark.category], "point", np.array([(landmark.x, landmark.y)]) + CORNER)


def _shape(label: str, kind: str, points: Array, mask: str | None = None) -> dict[str, object]:
    shape = {"label": label, "points": points.tolist(), "group_id": None, "description": "", "shape_type": kind}
    return shape | {"flags": {}, "mask": mask}


def _circle(label: str, circle: Ellipse) -> dict[str, object]:
    return _shape(label, "circle", np.add([(circle.x, circle.y), (circle.x + circle.radius, circle.y)], CORNER))


def _mask(label: str, area: Raster) -> dict[str, object]:
    """An area as a shape of the kind `mask`, whose points are its first and last pixel."""
    values = area.values > 0 if area.values.size else np.zeros((1, 1), bool)
    height, width = values.shape
    box = np.array([(area.left, area.top), (area.left + width - 1, area.top + height - 1)], float)
    return _shape(label, "mask", box, base64.b64encode(encode_png(values)).decode())


# In


class _Shape(msgspec.Struct):
    label: str
    points: list[tuple[float, float]] = []
    shape_type: str | None = None
    mask: str | None = None
    roll: float | None = None


class _File(msgspec.Struct, rename="camel"):
    shapes: list[_Shape] | None = None
    """None in a JSON file of some other kind."""
    flags: dict[str, Any] | None = None
    image_path: str | None = None
    image_height: int | None = None
    image_width: int | None = None
    irisstudio: StoredRecord = msgspec.field(default_factory=StoredRecord)


def _load(path: Path) -> _File:
    with reading_json(path, "labelme"):
        contents = json.loads(read_text(path))
        return msgspec.convert(contents, _File, strict=False) if isinstance(contents, dict) else _File()


def recognises(file: Path, reading: Reading) -> bool:
    return file.suffix.lower() == ENDING and reading.knows(file.stem) and _load(file).shapes is not None


def read(source: Path, reading: Reading) -> None:
    """Add the shapes of a labelme file, or of all those under a folder, to the reading."""
    # Each file is read twice, first for its image's name, since all the files together may not fit in memory.
    paths: dict[str, Path] = {}
    for relative, path in files_under(source, [ENDING]).items():
        file = _load(path)
        if file.shapes is None:
            continue
        other = paths.setdefault(_image_name(relative, file, reading), path)
        if other != path:
            raise IrisError(f"{other} and {path} are about one image; import them one set at a time.")

    for name, image in reading.each(paths):
        file = _load(paths[name])
        stated = (file.image_height, file.image_width) if file.image_height and file.image_width else None
        shape = reading.checked_shape(paths[name], stated, image)
        for category in file.irisstudio.classes:
            reading.vocabulary.declare(category)
        marks = [_mark(each, paths[name]) for each in file.shapes or ()]
        if None in marks:
            reading.remarks.add("A shape with no extent was left out.", image.name)
        add_marks(reading, image, list(filter(None, marks)), shape, file.irisstudio.record(file.flags))


def _image_name(relative: str, file: _File, reading: Reading) -> str:
    """labelme shows the image that `imagePath` names, whatever the file's own name. If that one is gone, its own."""
    own = relative[: -len(ENDING)]
    if not file.image_path:
        return own
    number = split_item(file.irisstudio.item)[1]
    stated = posixpath.normpath(posixpath.join(posixpath.dirname(relative), file.image_path.replace("\\", "/")))
    is_renamed = parts_of(item_name(stated, number), SUFFIXES)[-1:] != parts_of(own, SUFFIXES)[-1:]
    if reading.pairing.find(stated) or (is_renamed and reading.knows(stated)):
        return item_name(stated, number)
    return own


def _mark(shape: _Shape, path: Path) -> Mark | None:
    """A shape as a `Mark`; None if it covers nothing, as a polygon of two points does."""
    points = np.array(shape.points, float).reshape(-1, 2)
    kind = shape.shape_type or "polygon"
    if not np.all(np.abs(points) < LARGEST_COORDINATE**2) or not np.isfinite(shape.roll or 0):
        raise IrisError(f"{path}: a point of '{shape.label}' is not at a usable position.")
    if not len(points):
        return None
    if kind == "mask":
        return _mask_mark(shape, points, path)
    if kind == "rectangle":
        corner, opposite = points.min(0) - CORNER, points.max(0) - CORNER
        return Mark.of_box(shape.label, corner, opposite) if np.all(opposite > corner) else None
    if kind not in _KINDS:
        raise IrisError(f"{path} has a shape of the kind '{kind}', which labelme does not have.")
    if kind == "circle" and (len(points) != 2 or np.array_equal(*points)):
        return None
    if kind in ("polygon", "oriented_rectangle") and np.linalg.matrix_rank(points - points[0]) < 2:
        return None
    return Mark(shape.label, _KINDS[kind], points - CORNER, roll=shape.roll)


def _mask_mark(shape: _Shape, points: Array, path: Path) -> Mark:
    try:
        values = decode_png(base64.b64decode(shape.mask or "")) > 0
    except ValueError as error:
        raise IrisError(f"{path} is damaged: the mask of '{shape.label}' is no PNG.") from error
    corner = np.rint(points.min(0)).clip(-LARGEST_COORDINATE, LARGEST_COORDINATE)
    left, top = corner.astype(int).tolist()
    return Mark.of_pixels(shape.label, Raster.of(values, left, top))


FORMAT = Format(
    "labelme shapes", (ENDING,), read, recognises, encode, files_of_each(ENDING), holds_regions=True, holds_points=True
)
