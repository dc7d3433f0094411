"""The `labelme` format: a JSON file of labelled shapes per image, with (0, 0) at the first pixel's corner."""

import base64
import json
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import SIDES, Boundary, CircleLid, Contour, Ellipse, Lid, SplineLid, angles
from irisstudio.core.segmentation import PARTS, Occlusion, Raster, Segmentation
from irisstudio.formats.annotations.base import (
    Annotations,
    Outgoing,
    Progress,
    check_size,
    files_by_stem,
    no_progress,
    read_each,
)
from irisstudio.formats.annotations.points import (
    LID_POINTS,
    blaming,
    checked,
    fit_parabola,
    lid_points,
    simplest_boundary,
)
from irisstudio.formats.images import LARGEST_IMAGE, decode_png, encode_png
from irisstudio.formats.inputs import read_text
from irisstudio.formats.listing import Listing

ENDINGS = (".json",)
VERSION = "6.3.1"
CORNER = 0.5
EXACT = 0.001  # pixels
RIM_POINTS = 64
OCCLUSIONS = {"lash": Occlusion.LASH, "glint": Occlusion.GLINT, "occlusion": Occlusion.OTHER}
_SPELLINGS = {
    "pupil": "pupil|inner",
    "limbus": "limbus|iris|outer",
    "upper": "(upper|top)((eye)?lid)?",
    "lower": "(lower|bottom)((eye)?lid)?",
    "base": "(iris)?mask",
    "lash": "(eye)?lash(es)?",
    "glint": "(glint|reflection)s?",
    "occlusion": "occlusions?|noise",
}


def encode(item: Outgoing) -> list[bytes]:
    height, width = item.shape
    is_reachable = item.path.anchor == item.folder.resolve().anchor
    path = os.path.relpath(item.path, item.folder.resolve()) if is_reachable else item.path
    contents: dict[str, object] = {
        "version": VERSION,
        "flags": {},
        "shapes": list(_shapes(item.segmentation, width)),
        "imagePath": Path(path).as_posix(),
        "imageData": None,
        "imageHeight": height,
        "imageWidth": width,
    }
    return [json.dumps(contents, indent=2).encode()]


def _shapes(found: Segmentation, width: int) -> Iterator[dict[str, object]]:
    for part in reversed(PARTS):  # later shapes lie on top
        boundary = found.boundary(part)
        if isinstance(boundary, Ellipse) and boundary.is_circle:
            yield _circle(part, boundary)
        elif boundary:
            count = len(boundary.radii) if isinstance(boundary, Contour) else RIM_POINTS
            yield _shape(part, "polygon", boundary.points(angles(count)) + CORNER)
    span = found.limbus.points(angles(RIM_POINTS))[:, 0] if found.limbus else np.array([0, width - 1])
    for side in SIDES:
        lid = found.lid(side)
        if isinstance(lid, CircleLid):
            yield _circle(f"{side} eyelid", lid)
        elif lid:
            points = lid.points if isinstance(lid, SplineLid) else lid_points(lid, side, span.min(), span.max())
            yield _shape(f"{side} eyelid", "linestrip", np.add(points, CORNER))
    if found.base is not None:
        yield _mask("iris mask", found.base)
    for label, kind in OCCLUSIONS.items():
        if (marks := found.occlusion) and (marks.values == kind).any():
            yield _mask(label, Raster.of(marks.values == kind, marks.left, marks.top))


def _shape(label: str, kind: str, points: Array, mask: str | None = None) -> dict[str, object]:
    shape = {"label": label, "points": points.tolist(), "group_id": None, "description": "", "shape_type": kind}
    return shape | {"flags": {}, "mask": mask}


def _circle(label: str, circle: Ellipse | CircleLid) -> dict[str, object]:
    return _shape(label, "circle", np.add([(circle.x, circle.y), (circle.x + circle.radius, circle.y)], CORNER))


def _mask(label: str, raster: Raster) -> dict[str, object]:
    """Its points are its first and last pixel."""
    values = raster.values > 0 if raster.values.size else np.zeros((1, 1), bool)
    box = np.array([(0, 0), np.subtract(values.shape[::-1], 1)], float) + np.array([raster.left, raster.top])
    return _shape(label, "mask", box, base64.b64encode(encode_png(values)).decode())


def read(source: Path, listing: Listing, progress: Progress = no_progress) -> Annotations:
    unknown: set[str] = set()

    def one(files: dict[str, Path], image: Path) -> Segmentation:
        path = files[".json"]
        text = read_text(path)
        try:
            contents = json.loads(text)
            size = int(contents["imageHeight"]), int(contents["imageWidth"])
            check_size(path, size, image)
            with blaming(path):
                return _segmentation(contents["shapes"], size, unknown)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise IrisError(f"{path} is damaged or is not a labelme file.") from error

    annotations = read_each(files_by_stem(source, ENDINGS), listing, one, progress)
    known = {name: found for name, found in annotations.found.items() if found != Segmentation()}
    if blank := [name for name in annotations.found if name not in known]:
        annotations.notes.append(f"{len(blank)} files have no shape of an iris, such as that of {blank[0]}.")
    if unknown:
        annotations.notes.append(
            f"Shapes labelled {', '.join(sorted(unknown))} were left out; known labels are pupil, limbus or iris, "
            "upper eyelid, lower eyelid, iris mask, lash, glint and occlusion."
        )
    annotations.found = known
    return annotations


def _segmentation(shapes: list[dict[str, Any]], size: Shape, unknown: set[str]) -> Segmentation:
    if size[0] * size[1] > LARGEST_IMAGE:
        raise IrisError("Its image is larger than the limit of 64 megapixels.")
    parts: dict[str, Any] = {}
    marks = np.zeros(size, np.uint8)
    for shape in shapes:
        label, kind = re.sub(r"[\W_]", "", shape["label"].casefold()), shape.get("shape_type") or "polygon"
        role = next((role for role, spelling in _SPELLINGS.items() if re.fullmatch(spelling, label)), None)
        role = "base" if role == "limbus" and kind == "mask" else role
        if role is None:
            unknown.add(ascii(shape["label"]) if not shape["label"].isprintable() else f"'{shape['label']}'")
            continue
        points = np.array(shape["points"], float).reshape(-1, 2)
        if role in OCCLUSIONS:
            marks[_area(kind, checked(points), shape.get("mask"), size)] = OCCLUSIONS[role]
        elif role in parts:
            raise IrisError(f"There is more than one shape for '{shape['label']}'.")
        elif role == "base":
            parts[role] = Raster.of(_area(kind, checked(points), shape.get("mask"), size))
        else:
            parts[role] = (_boundary if role in PARTS else _lid)(kind, points - CORNER)
    return Segmentation(**parts, occlusion=Raster.of(marks) if marks.any() else None)


def _centre_and_radius(points: Array) -> tuple[float, float, float]:
    centre, rim = points.tolist()
    if not 0 < math.dist(centre, rim) < 1e12:
        raise IrisError("A circle has no size.")
    return centre[0], centre[1], math.dist(centre, rim)


def _boundary(kind: str, points: Array) -> Boundary:
    if kind == "circle":
        return Ellipse.circle(*_centre_and_radius(checked(points)))
    if kind not in ("polygon", "linestrip", "points"):
        raise IrisError(f"A pupil or a limbus must be a circle or a polygon, not a {kind}.")
    return simplest_boundary(points, EXACT)


def _lid(kind: str, points: Array) -> Lid:
    if kind == "circle":
        return CircleLid(*_centre_and_radius(points))
    if kind not in ("linestrip", "line", "points"):
        raise IrisError(f"An eyelid must be a line strip or a circle, not a {kind}.")
    parabola = fit_parabola(points)
    is_exact = np.abs(parabola.height(points[:, 0], "upper") - points[:, 1]).max() < EXACT
    return parabola if is_exact and len(points) >= LID_POINTS else SplineLid.through(points)


def _area(kind: str, points: Array, mask: str | None, size: Shape) -> Array:
    """The pixels that a shape covers."""
    if kind == "mask":
        left, top = points.min(0).astype(int).tolist()
        return Raster(left, top, decode_png(base64.b64decode(mask or ""))).full(size) > 0
    if kind == "circle":
        return Segmentation(limbus=Ellipse.circle(*_centre_and_radius(points - CORNER))).mask(size)
    if kind == "rectangle":
        (left, top), (right, bottom) = points.min(0), points.max(0)
        points = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    elif kind != "polygon":
        raise IrisError(f"An area must be a polygon, a circle, a rectangle or a mask, not a {kind}.")
    corners = np.rint((points - CORNER) * 16).astype(np.int32)
    return np.asarray(cv2.fillPoly(np.zeros(size, np.uint8), [corners], (1,), shift=4) > 0)
