"""The `usit` format: IRISSEG-EP's point files, to which USIT's `manuseg` fits ellipses and parabolas."""

from pathlib import Path

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import SIDES, Boundary, Lid, ParabolaLid, Side, angles
from irisstudio.core.segmentation import Segmentation
from irisstudio.formats.annotations.base import Annotations, Outgoing, Progress, files_by_stem, no_progress, read_each
from irisstudio.formats.annotations.points import blaming, fit_parabola, lid_points, read_numbers, simplest_boundary
from irisstudio.formats.listing import Listing

ENDINGS = (".inner.txt", ".outer.txt", ".upper.txt", ".lower.txt")
RIM_POINTS = 64
EXACT = 0.002  # pixels; more than writing four decimals loses


def encode(item: Outgoing) -> list[bytes]:
    pupil, limbus = item.segmentation.boundaries()
    curves = [pupil.points(angles(RIM_POINTS)), limbus.points(angles(RIM_POINTS))]
    left, right = curves[1][:, 0].min(), curves[1][:, 0].max()
    for side in SIDES:
        curves.append(lid_points(item.segmentation.lid(side) or _clear_of(limbus, side), side, left, right))
    return ["".join(f"{x:.4f} {y:.4f}\n" for x, y in points).encode() for points in curves]


def _clear_of(limbus: Boundary, side: Side) -> ParabolaLid:
    """`manuseg` needs both eyelids, so a missing one is a level line that misses the iris."""
    rim = limbus.points(angles(RIM_POINTS))[:, 1]
    return ParabolaLid(0, 0, rim.min() - 5 if side == "upper" else rim.max() + 5)


def read(source: Path, listing: Listing, progress: Progress = no_progress) -> Annotations:
    return read_each(files_by_stem(source, ENDINGS), listing, _segmentation, progress)


def _segmentation(files: dict[str, Path], image: Path) -> Segmentation:
    if missing := [ending for ending in ENDINGS[:2] if ending not in files]:
        raise IrisError(f"{next(iter(files.values()))} has no {missing[0]} file beside it.")
    pupil, limbus = (_boundary(files[ending]) for ending in ENDINGS[:2])
    upper, lower = (_lid(files.get(f".{side}.txt"), limbus, side) for side in SIDES)
    return Segmentation(pupil, limbus, upper, lower)


def _points(path: Path) -> Array:
    rows = read_numbers(path)
    if any(len(row) != 2 for row in rows):
        raise IrisError(f"{path} must hold one x and one y on each line.")
    return np.reshape(rows, (-1, 2))


def _boundary(path: Path) -> Boundary:
    points = _points(path)
    with blaming(path):
        return simplest_boundary(points, EXACT, or_contour=False)


def _lid(path: Path | None, limbus: Boundary, side: Side) -> Lid | None:
    if path is None or not len(points := _points(path)):
        return None
    if np.allclose(points[:, 1], _clear_of(limbus, side).c, atol=1) and not np.ptp(points[:, 1]):
        return None
    with blaming(path):
        return fit_parabola(points)
