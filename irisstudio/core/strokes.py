"""Brush strokes: the pixels that one covers, and what its ink does to a segmentation."""

from dataclasses import replace
from enum import Enum
from itertools import pairwise

import cv2
import numpy as np

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.geometry import Point, angles
from irisstudio.core.normalize import COLUMNS, ROWS, to_image
from irisstudio.core.segmentation import Occlusion, Raster, Segmentation

FINEST_RADIUS = 0.71  # half a pixel's diagonal: the finest brush still covers every pixel that it crosses
_FRACTION_BITS = 4


class Ink(Enum):
    LASH = "lashes"
    GLINT = "a glint"
    NOT_IRIS = "not iris"
    IRIS = "iris"
    """Erases, and also adds to an imported mask."""
    ERASE = "erase"


_OCCLUSION = {Ink.LASH: Occlusion.LASH, Ink.GLINT: Occlusion.GLINT, Ink.NOT_IRIS: Occlusion.OTHER}


def _box_around(points: Array, margin: float, shape: Shape) -> tuple[int, int, int, int]:
    corners = np.floor(points.min(0) - margin), np.ceil(points.max(0) + margin) + 1
    left, top, right, bottom = np.clip(corners, 0, shape[::-1]).astype(int).ravel().tolist()
    return left, top, right, bottom


def swept(start: Point, end: Point, radius: float, shape: Shape) -> Raster:
    """The pixels of an image whose centres a round brush covers on its way from one point to another."""
    radius = max(radius, FINEST_RADIUS)
    left, top, right, bottom = _box_around(np.array([start, end]), radius, shape)
    x = np.arange(left, right, dtype=np.float32) - np.float32(start[0])
    y = np.arange(top, bottom, dtype=np.float32)[:, None] - np.float32(start[1])
    dx, dy = float(end[0] - start[0]), float(end[1] - start[1])
    along = np.clip((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-9), 0, 1)
    return Raster.of((x - along * dx) ** 2 + (y - along * dy) ** 2 <= radius**2, left, top)


def swept_on_strip(ring: Segmentation, start: Point, end: Point, radii: Point, shape: Shape) -> Raster:
    """The same for a stroke on the strip, where points and the brush's radii are (column, row)."""
    # In pieces, because the outline of a whole turn would overlap itself and leave a hole there.
    stops = np.linspace(start, end, 2 + int(abs(end[0] - start[0]) / (COLUMNS / 4)))
    nib = np.stack([np.cos(angles(24)), np.sin(angles(24))], 1) * radii
    hulls = [cv2.convexHull(np.concatenate([nib + a, nib + b]).astype(np.float32))[:, 0] for a, b in pairwise(stops)]
    outlines = [_on_eye(ring, hull) for hull in hulls if hull[:, 1].max() > -0.5 and hull[:, 1].min() < ROWS - 0.5]
    left, top, right, bottom = _box_around(np.concatenate(outlines), 1, shape) if outlines else (0, 0, 0, 0)
    covered = np.zeros((bottom - top, right - left), np.uint8)
    for outline in outlines if covered.size else ():
        fixed_point = np.rint((outline - (left, top)) * 2**_FRACTION_BITS).astype(np.int32)
        cv2.fillPoly(covered, [fixed_point], (1,), shift=_FRACTION_BITS)
    return Raster.of(covered, left, top)


def _on_eye(ring: Segmentation, corners: Array) -> Array:
    """A polygon of the strip, in the image. Its straight edges become arcs, so they are cut into short steps."""
    edges = pairwise([*corners, corners[0]])
    columns, rows = np.concatenate([np.linspace(a, b, 2 + int(np.abs(b - a).max())) for a, b in edges]).T
    return np.stack(to_image(ring, rows.clip(-0.5, ROWS - 0.5), columns), 1)


def painted(segmentation: Segmentation, covered: Raster, ink: Ink) -> Segmentation:
    """The segmentation after a stroke. Only `Ink.IRIS` changes an imported mask, so the eraser brings back the rest."""
    base = segmentation.base
    if base is not None and ink is Ink.IRIS:
        base = _filled(base, covered, 1)
    elif base is not None and ink is not Ink.ERASE:
        within = base.window(covered.left, covered.top, *covered.values.shape[::-1]) > 0
        covered = Raster.of(covered.values * within, covered.left, covered.top)
    if not covered.values.size:
        return segmentation
    occlusion = _filled(segmentation.occlusion, covered, _OCCLUSION.get(ink, Occlusion.NONE))
    return replace(segmentation, base=base, occlusion=occlusion if occlusion.values.size else None)


def _filled(raster: Raster | None, covered: Raster, value: int) -> Raster:
    if raster is None or not raster.values.size:
        return Raster.of(covered.values * np.uint8(value), covered.left, covered.top)
    if not covered.values.size:
        return raster
    left, top = min(raster.left, covered.left), min(raster.top, covered.top)
    right = max(each.left + each.values.shape[1] for each in (raster, covered))
    bottom = max(each.top + each.values.shape[0] for each in (raster, covered))
    values = np.zeros((bottom - top, right - left), np.uint8)

    def under(part: Raster) -> Array:
        return values[part.top - top :, part.left - left :][: part.values.shape[0], : part.values.shape[1]]

    under(raster)[:] = raster.values
    under(covered)[covered.values > 0] = value
    return Raster.of(values, left, top)
