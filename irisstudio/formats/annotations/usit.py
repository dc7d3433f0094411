"""The `usit` format: IRISSEG-EP's point files, to which USIT's `manuseg` fits ellipses and parabolas."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import SIDES, Boundary, Lid, ParabolaLid, Side, angles
from irisstudio.core.segmentation import Segmentation
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.annotations.shared.incoming import Reading, by_ending, files_by_stem
from irisstudio.formats.annotations.shared.outgoing import File, Outgoing, Writing
from irisstudio.formats.annotations.shared.points import (
    ROUNDED_POINTS,
    ROUNDING,
    blaming,
    fit_parabola,
    lid_points,
    read_numbers,
    simplest_boundary,
)

ENDINGS = INNER, OUTER, UPPER, LOWER = ".inner.txt", ".outer.txt", ".upper.txt", ".lower.txt"
FEWEST_LID_POINTS = 3
"""`manuseg` ignores an eyelid with fewer."""
CLEARANCE = 5
"""Pixels between the iris and a line that stands for no eyelid."""
LEAST_LID_AGREEMENT = 0.95
"""The share of the iris on which a parabola must agree with the eyelid that it stands for."""


def encode(item: Outgoing) -> dict[str, Array]:
    """Whole pixels, because `manuseg` cuts fractions off."""
    found = item.ring()
    pupil, limbus = found.boundaries()
    curves = {INNER: pupil.points(angles(ROUNDED_POINTS)), OUTER: limbus.points(angles(ROUNDED_POINTS))}
    for side in SIDES:
        if (points := _lid_points(found, limbus, side)) is not None:
            curves[f".{side}.txt"] = points
    if LOWER in curves and UPPER not in curves:  # `manuseg` sizes its buffer for the lower eyelid by the upper
        left, right = curves[OUTER][:, 0].min(), curves[OUTER][:, 0].max()
        curves[UPPER] = lid_points(ParabolaLid(0, 0, _clear_height(limbus, "upper")), "upper", left, right)
    return {ending: np.rint(points).astype(int) for ending, points in curves.items()}


def _lid_points(found: Segmentation, limbus: Boundary, side: Side) -> Array | None:
    """Points along an eyelid, in the image's frame; None if it hides nothing.

    Raises `IrisError` if no parabola can stand for it.
    """
    if not (lid := found.lid(side)):
        return None
    centre = np.array([limbus.x, limbus.y])
    probes = centre + np.sqrt(np.linspace(0.05, 1, 12))[:, None, None] * (limbus.points(angles(48)) - centre)
    x, y = probes.reshape(-1, 2).T
    alone = _lid_alone(lid, side, found.roll)
    visible = alone.between_lids(x, y)
    if visible.all():
        return None
    across, _ = found.to_eye_frame(x, y)
    points = lid_points(lid, side, across.min(), across.max(), ROUNDED_POINTS // 4)
    points = np.stack(found.from_eye_frame(*points.T), 1)
    if found.roll:
        parabola = _lid_alone(fit_parabola(points), side, 0)
        if np.mean(parabola.between_lids(x, y) == visible) < LEAST_LID_AGREEMENT:
            raise IrisError("The eye is rolled too far for this format, whose eyelids are upright parabolas.")
    return points


def _lid_alone(lid: Lid, side: Side, roll: float) -> Segmentation:
    return Segmentation(upper=lid, roll=roll) if side == "upper" else Segmentation(lower=lid, roll=roll)


def _clear_height(limbus: Boundary, side: Side) -> float:
    rim = limbus.points(angles(64))[:, 1]
    return float(rim.min() - CLEARANCE if side == "upper" else rim.max() + CLEARANCE)


def files(encoded: Iterator[tuple[Outgoing, dict[str, Array]]], writing: Writing) -> Iterator[File]:
    stems = writing.stems
    for item, curves in encoded:
        for ending, points in curves.items():
            text = "".join(f"{x} {y}\n" for x, y in points.tolist())
            yield stems[item.image.name] + ending, text.encode()


def read(source: Path, reading: Reading) -> None:
    groups = files_by_stem(source, ENDINGS)
    for stem, image in reading.each(groups):
        paths = groups[stem]
        if missing := [ending for ending in (INNER, OUTER) if ending not in paths]:
            raise IrisError(f"{next(iter(paths.values()))} has no {missing[0]} file beside it.")
        points = {ending: _points(path) for ending, path in paths.items()}
        with reading.refusing(image):
            pupil, limbus = (_boundary(paths[ending], points[ending]) for ending in (INNER, OUTER))
            upper, lower = (_lid(points.get(f".{side}.txt"), limbus, side) for side in SIDES)
            reading.add(image, Segmentation(pupil, limbus, upper, lower))


def _points(path: Path) -> Array:
    rows = read_numbers(path)
    if any(len(row) != 2 for row in rows):
        raise IrisError(f"{path} must hold one x and one y on each line.")
    return np.reshape(rows, (-1, 2))


def _boundary(path: Path, points: Array) -> Boundary:
    # Only so many whole pixels can tell a circle from an ellipse that is nearly one.
    tolerance = ROUNDING if len(points) >= ROUNDED_POINTS else 0.002
    with blaming(path):
        return simplest_boundary(points, tolerance, or_contour=False)


def _lid(points: Array | None, limbus: Boundary, side: Side) -> Lid | None:
    if points is None or len(points) < FEWEST_LID_POINTS:
        return None
    is_level = not np.ptp(points[:, 1])
    if is_level and abs(points[0, 1] - _clear_height(limbus, side)) <= 1:
        return None
    return fit_parabola(points)


FORMAT = Format("USIT and IRISSEG-EP point files", ENDINGS, read, by_ending(ENDINGS), encode, files, holds_areas=False)
