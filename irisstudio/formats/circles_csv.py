"""The `csv` format: one row of boundaries and eyelids per image."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from irisstudio.core.geometry import SIDES, Boundary, CircleLid, Contour, Ellipse, Lid, ParabolaLid, SplineLid
from irisstudio.core.segmentation import PARTS, Failure, Segmentation
from irisstudio.formats.annotations import Annotations, Pairing
from irisstudio.formats.listing import Listing
from irisstudio.formats.tables import Row, format_table, read_table

CIRCLES = [f"{part}_{key}" for part in PARTS for key in "xyr"]
FIRST_COLUMNS = ["image", *CIRCLES, "confidence", "error", "status"]


def row_of(name: str, found: Segmentation | Failure, status: str) -> dict[str, object]:
    if isinstance(found, Failure):
        return {"image": name, "error": found.reason}
    row: dict[str, object] = {"image": name, "confidence": found.confidence, "status": status}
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


def read(source: Path, listing: Listing) -> Annotations:
    annotations, pairing = Annotations(), Pairing(listing.images)
    for row in read_table(source, ["image", *CIRCLES]):
        image = pairing.find(row["image"])
        if image is None:
            annotations.unpaired.append(row["image"])
        elif image.name in annotations.found:
            raise row.error(f"{row['image']} has a row already")
        elif any(row[column] for column in CIRCLES):
            pupil, limbus = (_boundary(row, part) for part in PARTS)
            found = Segmentation(
                pupil, limbus, _lid(row, "upper"), _lid(row, "lower"), confidence=row.number("confidence")
            )
            if problem := found.problem():
                raise row.error(problem[0].lower() + problem[1:-1])
            annotations.found[image.name] = found
            if row["status"].casefold() == "proposed":
                annotations.proposed.add(image.name)
    return annotations


def _numbers(row: Row, prefix: str, keys: Iterable[str]) -> list[float]:
    """All of a group of cells, or none."""
    values = {f"{prefix}_{key}": row.number(f"{prefix}_{key}") for key in keys}
    given = [value for value in values.values() if value is not None]
    if 0 < len(given) < len(values):
        raise row.error(f"{next(column for column, value in values.items() if value is None)} is empty")
    return given


def _series(row: Row, column: str, fewest: int, multiple: int = 1) -> list[float]:
    values = [Row(row.path, row.line, {column: word}).number(column) or 0.0 for word in row[column].split()]
    if values and (len(values) < fewest or len(values) % multiple):
        raise row.error(f"{column} has too few numbers")
    return values


def _boundary(row: Row, part: str) -> Boundary | None:
    if not (circle := _numbers(row, part, "xyr")):
        return None
    x, y, radius = circle
    axes, radii = _numbers(row, part, ("a", "b", "angle")), _series(row, f"{part}_radii", 3)
    if min([radius, *axes[:2], *radii]) <= 0:
        raise row.error(f"the {part} has no size")
    shape = Contour(x, y, tuple(radii)) if radii else Ellipse(x, y, *axes) if axes else Ellipse.circle(x, y, radius)
    return shape.resized(radius)  # someone who corrects the radius by hand leaves the other columns as they were


def _lid(row: Row, side: str) -> Lid | None:
    if points := _series(row, f"{side}_points", 4, 2):
        return SplineLid.through(np.reshape(points, (-1, 2)))
    if circle := _numbers(row, side, "xyr"):
        return CircleLid(*circle)
    return ParabolaLid(*parabola) if (parabola := _numbers(row, side, "abc")) else None
