"""The `csv` format: one row of boundaries and eyelids per image."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from irisstudio.core.annotate.attributes import TICKED, TICKED_AS, UNTICKED
from irisstudio.core.geometry import SIDES, Boundary, CircleLid, Contour, Ellipse, Lid, ParabolaLid, SplineLid
from irisstudio.core.segmentation import (
    CURVES,
    LARGEST_COORDINATE,
    PARTS,
    SMALLEST_VALID_RADIUS,
    Curve,
    Failure,
    Segmentation,
)
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.annotations.shared.incoming import Reading, Record
from irisstudio.formats.annotations.shared.outgoing import File, Outgoing, Writing
from irisstudio.formats.listings.listing import MOST_IMAGES, Listing
from irisstudio.formats.tables import TABLE_SUFFIXES, Row, encoding_hint, format_table, has_columns, iter_table

CIRCLES = [f"{part}_{key}" for part in PARTS for key in "xyr"]
REQUIRED = ["image", *CIRCLES]
FIRST_COLUMNS = [*REQUIRED, "confidence", "error", "status"]
ATTRIBUTE = "attribute:"
"""It comes before the name of each attribute's column."""
LARGEST_NUMBER = 1e12
_COLUMNS = {curve: {key: f"{curve}_{key}" for key in [*"xyrabc", "angle", "radii", "points"]} for curve in CURVES}


def row_of(name: str, found: Segmentation | Failure, status: str) -> dict[str, object]:
    if isinstance(found, Failure):
        return {"image": name, "error": found.reason}
    row: dict[str, object] = {"image": name, "confidence": found.confidence, "status": status}
    if found.roll:
        row["roll"] = found.roll
    _add_cells(row, "pupil", found.pupil)
    _add_cells(row, "limbus", found.limbus)
    _add_cells(row, "upper", found.upper)
    _add_cells(row, "lower", found.lower)
    return row


def _add_cells(row: dict[str, object], curve: Curve, shape: Boundary | Lid | None) -> None:
    """Put a curve's numbers into that curve's columns of the row."""
    column = _COLUMNS[curve]
    if isinstance(shape, Ellipse | Contour | CircleLid):
        row[column["x"]] = shape.x
        row[column["y"]] = shape.y
        row[column["r"]] = shape.radius
    if isinstance(shape, Ellipse):
        row[column["a"]] = shape.a
        row[column["b"]] = shape.b
        row[column["angle"]] = shape.angle
    elif isinstance(shape, Contour):
        row[column["radii"]] = _joined(shape.radii)
    elif isinstance(shape, ParabolaLid):
        row[column["a"]] = shape.a
        row[column["b"]] = shape.b
        row[column["c"]] = shape.c
    elif isinstance(shape, SplineLid):
        row[column["points"]] = _joined(value for point in shape.points for value in point)


def _joined(values: Iterable[float]) -> str:
    return " ".join(f"{value:.3f}" for value in values)


def format_rows(rows: Sequence[Mapping[str, object]]) -> str:
    columns = dict.fromkeys(FIRST_COLUMNS)
    for keys in dict.fromkeys(map(tuple, rows)):  # most rows have the same columns
        columns |= dict.fromkeys(keys)
    return format_table(list(columns), rows)


def encode(item: Outgoing) -> dict[str, object]:
    """The item's row: its curves, its record and its attributes."""
    found = item.outlined()
    image = item.image
    row = row_of(image.name, found, item.status)
    row["eye"] = image.eye
    row["note"] = image.note
    row["origin"] = item.origin
    row["assisted"] = TICKED if item.assisted else UNTICKED
    if item.subset:
        row["split"] = item.subset
    for attribute in item.writing.attributes:
        row[ATTRIBUTE + attribute.name] = image.attributes.get(attribute.name, attribute.unset)
    return row


def files(encoded: Iterator[tuple[Outgoing, dict[str, object]]], writing: Writing) -> Iterator[File]:
    yield writing.file_name, format_rows([row for _, row in encoded]).encode()


def recognises(file: Path, reading: Reading) -> bool:
    if file.suffix.lower() not in TABLE_SUFFIXES or not has_columns(file, REQUIRED):
        return False
    return any(reading.knows(row["image"]) for row in iter_table(file, REQUIRED))


def read(source: Path, reading: Reading) -> None:
    rows: dict[str, Row] = {}
    for row in iter_table(source, REQUIRED, most_rows=MOST_IMAGES):
        if rows.setdefault(row.name("image"), row) is not row:
            raise row.error(f"{row['image']} has a row already")
    for name, image in reading.each(rows):
        row = rows[name]
        if row["status"].casefold() == "unusable" or all(row.number(column) is None for column in CIRCLES):
            reading.remarks.add("A row has no circles or is marked unusable, so was left out.", image.name)
        else:
            reading.add(image, _segmentation(row), _record(row))
    if hint := encoding_hint(reading.unpaired):
        reading.notes.append(hint.strip())


def segmentations_in(table: Path, listing: Listing) -> dict[str, Segmentation]:
    """What a table holds for each image of a listing, by name."""
    reading = Reading(listing)
    read(table, reading)
    return {each.image.name: each.segmentation for each in reading.found}


def _record(row: Row) -> Record:
    attributes = {}
    for column in row.cells:
        if column.startswith(ATTRIBUTE):
            title = row.titles[column].strip()  # with its own letter case
            attributes[title[len(ATTRIBUTE) :].strip()] = row.value(column)
    return Record(
        status=row.value("status"),
        origin=row.value("origin") if "origin" in row.cells else None,
        assisted=row["assisted"].casefold() in TICKED_AS,
        note=row.value("note"),
        attributes=attributes,
    )


def _segmentation(row: Row) -> Segmentation:
    pupil, limbus = (_boundary(row, part) for part in PARTS)
    upper, lower = (_lid(row, side) for side in SIDES)
    roll = row.number("roll") or 0.0
    found = Segmentation(pupil, limbus, upper, lower, confidence=row.number("confidence"), roll=roll)
    if not found.lacks_pupil and (problem := found.problem()):
        raise row.error(problem[0].lower() + problem[1:-1])
    return found


def _numbers(row: Row, prefix: str, keys: Iterable[str]) -> list[float]:
    """The numbers in a group of cells, such as the pupil's. They must be all filled or all empty."""
    values = {f"{prefix}_{key}": row.number(f"{prefix}_{key}") for key in keys}
    given = [value for value in values.values() if value is not None]
    if any(abs(value) > LARGEST_NUMBER for value in given):
        raise row.error(f"the {prefix} is not at a usable position")
    if 0 < len(given) < len(values):
        empty = [column for column, value in values.items() if value is None]
        raise row.error(f"{empty[0]} is empty")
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
    axes = _numbers(row, part, ("a", "b", "angle"))
    radii = _series(row, f"{part}_radii", 3)
    if min([radius, *axes[:2], *radii]) < SMALLEST_VALID_RADIUS:
        raise row.error(f"the {part} has no size")
    if not radii and not axes:
        return Ellipse.circle(x, y, radius)
    shape = Contour(x, y, tuple(radii)) if radii else Ellipse(x, y, *axes)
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


FORMAT = Format(
    "A table of circles and eyelids", (".csv",), read, recognises, encode, files, stored_in="file", holds_areas=False
)
