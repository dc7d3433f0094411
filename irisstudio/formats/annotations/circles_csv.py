"""The `csv` format: one row of boundaries and eyelids per image."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from irisstudio.core.geometry import SIDES, Boundary, CircleLid, Contour, Ellipse, Lid, ParabolaLid, SplineLid
from irisstudio.core.segmentation import LARGEST_COORDINATE, PARTS, SMALLEST_RADIUS, Failure, Segmentation
from irisstudio.formats.annotations.base import Annotations, Outgoing, Progress, no_progress
from irisstudio.formats.listing import MOST_IMAGES, Listing
from irisstudio.formats.pairing import Pairing
from irisstudio.formats.tables import Row, format_table, iter_table

CIRCLES = [f"{part}_{key}" for part in PARTS for key in "xyr"]
LARGEST_NUMBER = 1e12
FIRST_COLUMNS = ["image", *CIRCLES, "confidence", "error", "status"]


def row_of(name: str, found: Segmentation | Failure, status: str) -> dict[str, object]:
    if isinstance(found, Failure):
        return {"image": name, "error": found.reason}
    row: dict[str, object] = {"image": name, "confidence": found.confidence, "status": status}
    if found.roll:
        row["roll"] = found.roll
    shapes = [(part, found.boundary(part)) for part in PARTS] + [(side, found.lid(side)) for side in SIDES]
    return row | {f"{prefix}_{key}": value for prefix, shape in shapes for key, value in _cells(shape).items()}


def _cells(shape: Boundary | Lid | None) -> dict[str, object]:
    match shape:
        case Ellipse():
            return {"x": shape.x, "y": shape.y, "r": shape.radius, "a": shape.a, "b": shape.b, "angle": shape.angle}
        case Contour():
            return {"x": shape.x, "y": shape.y, "r": shape.radius, "radii": _joined(shape.radii)}
        case CircleLid():
            return {"x": shape.x, "y": shape.y, "r": shape.radius}
        case ParabolaLid():
            return {"a": shape.a, "b": shape.b, "c": shape.c}
        case SplineLid():
            return {"points": _joined(np.ravel(shape.points))}
    return {}


def _joined(values: Iterable[float]) -> str:
    return " ".join(f"{value:.3f}" for value in values)


def format_rows(rows: Sequence[Mapping[str, object]]) -> str:
    return format_table(list(dict.fromkeys([*FIRST_COLUMNS, *(column for row in rows for column in row)])), rows)


def encode(item: Outgoing) -> dict[str, object]:
    return row_of(item.image.name, item.segmentation, item.status) | {"eye": item.image.eye, "note": item.image.note}


def join(rows: Mapping[str, Mapping[str, object]]) -> bytes:
    return format_rows(list(rows.values())).encode()


def read(source: Path, listing: Listing, progress: Progress = no_progress) -> Annotations:
    rows: dict[str, Row] = {}
    for row in iter_table(source, ["image", *CIRCLES], most_rows=MOST_IMAGES):
        if rows.setdefault(row.name("image"), row) is not row:
            raise row.error(f"{row['image']} has a row already")
    pairing = Pairing(listing.images, listing.root).pair(rows)
    annotations, paired = Annotations(unpaired=pairing.unpaired, notes=pairing.notes), pairing.images
    for done, (name, image) in enumerate(paired.items()):
        progress(done, len(paired))
        row, status = rows[name], rows[name]["status"].casefold()
        if status != "unusable" and any(row[column] for column in CIRCLES):
            annotations.found[image.name] = _segmentation(row)
            if status == "proposed":
                annotations.proposed.add(image.name)
    if empty := [image.name for image in paired.values() if image.name not in annotations.found]:
        annotations.notes.append(f"{len(empty)} rows have no circles or are marked unusable, such as {empty[0]}.")
    return annotations


def _segmentation(row: Row) -> Segmentation:
    pupil, limbus = (_boundary(row, part) for part in PARTS)
    upper, lower = (_lid(row, side) for side in SIDES)
    roll = row.number("roll") or 0.0
    found = Segmentation(pupil, limbus, upper, lower, confidence=row.number("confidence"), roll=roll)
    if not found.lacks_pupil and (problem := found.problem()):
        raise row.error(problem[0].lower() + problem[1:-1])
    return found


def _numbers(row: Row, prefix: str, keys: Iterable[str]) -> list[float]:
    """All of a group of cells, or none."""
    values = {f"{prefix}_{key}": row.number(f"{prefix}_{key}") for key in keys}
    given = [value for value in values.values() if value is not None]
    if any(abs(value) > LARGEST_NUMBER for value in given):
        raise row.error(f"the {prefix} is not at a usable position")
    if 0 < len(given) < len(values):
        raise row.error(f"{next(column for column, value in values.items() if value is None)} is empty")
    return given


def _series(row: Row, column: str, fewest: int, multiple: int = 1) -> list[float]:
    values = row.numbers(column)
    if any(abs(value) > LARGEST_COORDINATE for value in values):
        raise row.error(f"{column} is not at a usable position")
    if values and (len(values) < fewest or len(values) % multiple):
        raise row.error(f"{column} has too few numbers")
    return values


def _boundary(row: Row, part: str) -> Boundary | None:
    if not (circle := _numbers(row, part, "xyr")):
        return None
    x, y, radius = circle
    axes, radii = _numbers(row, part, ("a", "b", "angle")), _series(row, f"{part}_radii", 3)
    if min([radius, *axes[:2], *radii]) < SMALLEST_RADIUS:
        raise row.error(f"the {part} has no size")
    shape = Contour(x, y, tuple(radii)) if radii else Ellipse(x, y, *axes) if axes else Ellipse.circle(x, y, radius)
    return shape.resized(radius)  # someone who corrects the radius by hand leaves the other columns as they were


def _lid(row: Row, side: str) -> Lid | None:
    if points := _series(row, f"{side}_points", 4, 2):
        if len(set(points[::2])) < 2:
            raise row.error(f"{side}_points needs two points side by side")
        return SplineLid.through(np.reshape(points, (-1, 2)))
    if circle := _numbers(row, side, "xyr"):
        if circle[2] <= 0:
            raise row.error(f"the {side} eyelid has no size")
        return CircleLid(*circle)
    return ParabolaLid(*parabola) if (parabola := _numbers(row, side, "abc")) else None
