"""Painting: the pixels that a stroke or an outline covers, and what an ink does to a segmentation there."""

from dataclasses import replace
from enum import Enum
from itertools import pairwise

import cv2
import numpy as np

from irisstudio.core.annotate.categories import Category
from irisstudio.core.arrays import FRACTION_BITS, Array, Box, Shape, slices_of
from irisstudio.core.geometry import Point, angles
from irisstudio.core.normalize import COLUMNS, ROWS, to_image
from irisstudio.core.segmentation import Landmark, Occlusion, Raster, Region, Segmentation, box_covering

FINEST_RADIUS = 0.71  # half a pixel's diagonal: the finest brush still covers every pixel that it crosses


class Ink(Enum):
    LASH = "lash"
    GLINT = "glint"
    NOT_IRIS = "not_iris"
    IRIS = "iris"
    """Erases, and also adds to an imported mask."""
    ERASE = "erase"


_OCCLUSION = {Ink.LASH: Occlusion.LASH, Ink.GLINT: Occlusion.GLINT, Ink.NOT_IRIS: Occlusion.OTHER}
NIB_POINTS = 24  # around the brush, on the strip
NOTHING = Raster(0, 0, np.zeros((0, 0), np.uint8))


# What is covered


def box_around(points: Array, margin: float, shape: Shape) -> Box:
    """The part of an image that lies within a margin of the bounds of (n, 2) points."""
    low = np.floor(points.min(0) - margin)
    high = np.ceil(points.max(0) + margin) + 1
    left, top, right, bottom = np.clip([low, high], 0, shape[::-1]).astype(int).ravel().tolist()
    return left, top, right - left, bottom - top


def swept(start: Point, end: Point, radius: float, shape: Shape) -> Raster:
    """The pixels of an image whose centres a round brush covers on its way from one point to another."""
    radius = max(radius, FINEST_RADIUS)
    left, top, width, height = box_around(np.array([start, end]), radius, shape)
    x = np.arange(left, left + width, dtype=np.float32) - np.float32(start[0])
    y = np.arange(top, top + height, dtype=np.float32)[:, None] - np.float32(start[1])
    dx = float(end[0] - start[0])
    dy = float(end[1] - start[1])
    along = np.clip((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-9), 0, 1)
    squared_gap = (x - along * dx) ** 2 + (y - along * dy) ** 2  # to the nearest point of the stroke
    return Raster.of(squared_gap <= radius**2, left, top)


def swept_on_strip(ring: Segmentation, start: Point, end: Point, radii: Point, shape: Shape) -> Raster:
    """The image's pixels that a stroke on the strip covers. Its points and radii are (column, row)."""
    # In pieces, because the outline of a whole turn would overlap itself and leave a hole there.
    quarter_turns = int(abs(end[0] - start[0]) / (COLUMNS / 4))
    stops = np.linspace(start, end, 2 + quarter_turns)
    theta = angles(NIB_POINTS)
    nib = np.stack([np.cos(theta), np.sin(theta)], 1) * radii
    outlines = []
    for here, there in pairwise(stops):
        both_ends = np.concatenate([nib + here, nib + there], dtype=np.float32)
        hull = cv2.convexHull(both_ends)[:, 0]
        rows = hull[:, 1]
        if rows.max() > -0.5 and rows.min() < ROWS - 0.5:
            outlines.append(_on_eye(ring, hull))
    return enclosed(outlines, shape)


def _on_eye(ring: Segmentation, corners: Array) -> Array:
    """A polygon of the strip, in the image. Its straight edges become arcs, so they are cut into short steps."""
    edges = []
    for start, end in pairwise([*corners, corners[0]]):
        length = int(np.abs(end - start).max())
        edges.append(np.linspace(start, end, 2 + length))
    columns, rows = np.concatenate(edges).T
    return np.stack(to_image(ring, rows.clip(-0.5, ROWS - 0.5), columns), 1)


def enclosed(polygons: list[Array], shape: Shape) -> Raster:
    """The pixels of an image inside any of some polygons, each of (n, 2) corners."""
    if not polygons:
        return NOTHING
    left, top, width, height = box_around(np.concatenate(polygons), 1, shape)
    if not width or not height:
        return NOTHING
    covered = np.zeros((height, width), np.uint8)
    for corners in polygons:
        fixed_point = np.rint((corners - (left, top)) * 2**FRACTION_BITS).astype(np.int32)
        cv2.fillPoly(covered, [fixed_point], (1,), shift=FRACTION_BITS)
    return Raster.of(covered, left, top)


def kept_where(raster: Raster, keeps: Array) -> Raster:
    """A raster's values where a boolean array of its own shape is true."""
    return Raster.of(raster.values * keeps, raster.left, raster.top)


def paintable(segmentation: Segmentation, box: Box) -> Array:
    """Where, within a box, lashes and glints can lie: on the iris between the eyelids."""
    return replace(segmentation, occlusion=None, regions=()).mask_in(box)


def meets_iris(segmentation: Segmentation, covered: Raster) -> bool:
    return bool(covered.values[paintable(segmentation, covered.box)].any())


# What an ink does


def painted(segmentation: Segmentation, covered: Raster, ink: Ink | Category) -> Segmentation:
    """The segmentation with some pixels inked. Lashes and glints take only on the iris, where they can be seen.

    Only `Ink.IRIS` changes an imported mask, so the eraser brings back the rest. `Ink.ERASE` takes away all paint.
    """
    if not covered.values.size:
        return segmentation
    if isinstance(ink, Category):
        return _with_region(segmentation, ink, covered, 1)
    if ink in _OCCLUSION:
        on_iris = kept_where(covered, paintable(segmentation, covered.box))
        return _with_paint(segmentation, _filled(segmentation.occlusion, on_iris, _OCCLUSION[ink]))
    cleared = _with_paint(segmentation, _filled(segmentation.occlusion, covered, Occlusion.NONE))
    if ink is Ink.ERASE:
        regions = [replace(region, pixels=_filled(region.pixels, covered, 0)) for region in cleared.regions]
        return replace(cleared, regions=tuple(region for region in regions if region.pixels.values.size))
    if segmentation.base is None:
        return cleared
    return replace(cleared, base=_filled(segmentation.base, covered, 1))


def erased(segmentation: Segmentation, covered: Raster, ink: Ink | Category) -> Segmentation:
    """The reverse of `painted`: it takes away one of the project's classes, or else the paint on the iris."""
    if isinstance(ink, Category):
        return _with_region(segmentation, ink, covered, 0)
    return _with_paint(segmentation, _filled(segmentation.occlusion, covered, Occlusion.NONE))


def without_paint(segmentation: Segmentation) -> Segmentation:
    """The segmentation with no lashes, glints or other paint. The project's own classes stay."""
    return _with_paint(segmentation, NOTHING)


def visible_paint(segmentation: Segmentation) -> Raster | None:
    """The paint that lies on the iris, for display. The strip reads the rest at its edges, so that is never dropped."""
    paint = segmentation.occlusion
    return paint and kept_where(paint, paintable(segmentation, paint.box))


def with_lashes_of(segmentation: Segmentation, other: Segmentation) -> Segmentation:
    """The segmentation with another's lashes in place of its own. Its other paint stays."""
    own = segmentation.occlusion or NOTHING
    theirs = other.occlusion or NOTHING
    rest = kept_where(own, own.values != Occlusion.LASH)
    is_free = (rest.window(*theirs.box) == 0) & paintable(segmentation, theirs.box)
    lashes = kept_where(theirs, (theirs.values == Occlusion.LASH) & is_free)
    return _with_paint(segmentation, _filled(rest, lashes, Occlusion.LASH))


def carried_over(segmentation: Segmentation, shape: Shape) -> Segmentation:
    """Another image's annotation as a start for this one: cut to its size, with no curve fixed against clicks."""
    height, width = shape

    def cut(raster: Raster) -> Raster:
        return Raster.of(raster.full(shape))

    regions = [replace(region, pixels=cut(region.pixels)) for region in segmentation.regions]
    return replace(
        segmentation,
        occlusion=segmentation.occlusion and cut(segmentation.occlusion),
        base=segmentation.base and cut(segmentation.base),
        regions=tuple(region for region in regions if region.pixels.values.size),
        landmarks=tuple(point for point in segmentation.landmarks if point.x < width and point.y < height),
        confidence=None,
        clicks=(),
        by_hand=frozenset(),
    )


def with_landmark(segmentation: Segmentation, index: int, landmark: Landmark | None) -> Segmentation:
    """The segmentation with the point at an index replaced, or removed by None. The index past the end adds one."""
    landmarks = list(segmentation.landmarks)
    landmarks[index : index + 1] = [landmark] if landmark else []
    return replace(segmentation, landmarks=tuple(landmarks))


def _with_paint(segmentation: Segmentation, paint: Raster) -> Segmentation:
    occlusion = paint if paint.values.size else None
    if occlusion == segmentation.occlusion:
        return segmentation
    return replace(segmentation, occlusion=occlusion, by_hand=segmentation.by_hand | {"paint"})


def _with_region(segmentation: Segmentation, category: Category, covered: Raster, value: int) -> Segmentation:
    regions = {region.category: region for region in segmentation.regions}
    before = regions.get(category.id)
    pixels = _filled(before.pixels if before else None, covered, value)
    regions[category.id] = Region(category.id, pixels, category.hides_iris)
    return replace(segmentation, regions=tuple(region for region in regions.values() if region.pixels.values.size))


def _filled(raster: Raster | None, covered: Raster, value: int) -> Raster:
    """A raster, grown if need be, with one value at all the covered pixels."""
    if raster is None or not raster.values.size:
        return Raster.of((covered.values > 0) * np.uint8(value), covered.left, covered.top)
    if not covered.values.size:
        return raster
    left, top, width, height = box_covering([raster, covered])
    values = np.zeros((height, width), np.uint8)

    def under(part: Raster) -> Array:
        return values[slices_of((part.left - left, part.top - top, *part.box[2:]))]

    under(raster)[:] = raster.values
    under(covered)[covered.values > 0] = value
    return Raster.of(values, left, top)
