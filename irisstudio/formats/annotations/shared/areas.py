"""A segmentation as areas of pixels, which is how training formats keep it, and the arithmetic of areas."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.geometry import Boundary
from irisstudio.core.segment.from_mask import with_boundaries
from irisstudio.core.segmentation import Failure, Raster, Segmentation
from irisstudio.formats.annotations.shared.vocabulary import PAINTS

HOLE_IN_PUPIL = 0.8
"""A hole in a mask is the pupil if this share of it lies inside the pupil's boundary."""
FIT_ERROR = 2.0
"""Pixels by which a pupil's own edge may lie outside the ellipse that was fitted to it."""
NOTHING = Raster(0, 0, np.zeros((0, 0), np.uint8))


def size_of(area: Raster) -> int:
    return int(np.count_nonzero(area.values))


def union(areas: Iterable[Raster]) -> Raster:
    filled = [area for area in areas if area.values.size]
    if not filled:
        return NOTHING
    left = min(area.left for area in filled)
    top = min(area.top for area in filled)
    right = max(area.left + area.values.shape[1] for area in filled)
    bottom = max(area.top + area.values.shape[0] for area in filled)
    covered = np.zeros((bottom - top, right - left), bool)
    for area in filled:
        x, y, width, height = area.box
        covered[y - top : y - top + height, x - left : x - left + width] |= area.values > 0
    return Raster.of(covered, left, top)


def common(one: Raster, other: Raster) -> Raster:
    return Raster.of((one.values > 0) & (other.window(*one.box) > 0), one.left, one.top)


def without(one: Raster, other: Raster) -> Raster:
    return Raster.of((one.values > 0) & (other.window(*one.box) == 0), one.left, one.top)


def share_inside(part: Raster, whole: Raster) -> float:
    return size_of(common(part, whole)) / max(size_of(part), 1)


def hull(area: Raster) -> Raster:
    """The area with its holes and bays filled."""
    if not area.values.size:
        return area
    corners = cv2.convexHull(cv2.findNonZero(area.values))
    filled = cv2.fillConvexPoly(np.zeros_like(area.values), corners, (1,))
    return Raster.of((filled > 0) | (area.values > 0), area.left, area.top)


def without_holes(area: Raster) -> Raster:
    outlines, _ = cv2.findContours(area.values, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return Raster(area.left, area.top, cv2.drawContours(area.values.copy(), outlines, -1, (1,), cv2.FILLED))


def pieces(area: Raster) -> list[Raster]:
    """The connected parts of an area."""
    if not area.values.size:
        return []
    _, labels, stats, _ = cv2.connectedComponentsWithStats(area.values)
    found = []
    for label in range(1, len(stats)):  # 0 is the background
        x, y, width, height, _ = stats[label].tolist()
        is_piece = labels[y : y + height, x : x + width] == label
        found.append(Raster.of(is_piece, area.left + x, area.top + y))
    return found


def within_image(area: Raster, shape: Shape) -> Raster:
    left, top, width, height = Segmentation(base=area).box(shape)
    return Raster.of(area.window(left, top, width, height) > 0, left, top) if width and height else NOTHING


def mask_area(found: Segmentation, shape: Shape) -> Raster:
    box = found.box(shape)
    return Raster.of(found.mask_in(box), *box[:2])


def disc(boundary: Boundary, shape: Shape) -> Raster:
    return mask_area(Segmentation(limbus=boundary), shape)


def polygon_area(corners: Array, shape: Shape) -> Raster:
    """The pixels whose centres lie inside (n, 2) corners. OpenCV's fill would add half a pixel all round."""
    height, width = shape
    bounds = np.ceil([corners.min(0), corners.max(0)]).clip(0, (width, height))
    (left, top), (right, bottom) = bounds.astype(int).tolist()
    starts = corners
    ends = np.roll(corners, -1, axis=0)

    # Every row that each edge crosses.
    start_rows = np.ceil(starts[:, 1]).clip(top, bottom).astype(int)
    end_rows = np.roll(start_rows, -1)
    counts = np.abs(end_rows - start_rows)
    edges = np.repeat(np.arange(len(corners)), counts)
    earlier_crossings = counts.cumsum() - counts
    steps_down = np.arange(len(edges)) - earlier_crossings[edges]
    rows = np.minimum(start_rows, end_rows)[edges] + steps_down

    # The first pixel to the right of each crossing. From there on, inside and outside change places.
    x0, y0 = starts[edges].T
    x1, y1 = ends[edges].T
    crossing_x = x0 + (rows - y0) * (x1 - x0) / (y1 - y0)
    columns = np.ceil(crossing_x).clip(left, right).astype(int)
    crossings = np.zeros((bottom - top, right - left + 1), np.uint8)
    np.bitwise_xor.at(crossings, (rows - top, columns - left), 1)
    return Raster.of(np.bitwise_xor.accumulate(crossings, axis=1)[:, :-1], left, top)


def painted_areas(found: Segmentation, shape: Shape) -> dict[str, Raster]:
    """`lash`, `glint` and `occlusion`, where there is any. Paint counts only on the iris, as the window shows it."""
    if found.occlusion is None:
        return {}
    left, top, *_ = box = found.box(shape)
    paint = found.occlusion.window(*box) * replace(found, occlusion=None).mask_in(box)
    areas = {name: Raster.of(paint == kind, left, top) for name, kind in PAINTS.items()}
    return {name: area for name, area in areas.items() if area.values.size}


def built_in_areas(found: Segmentation, shape: Shape) -> dict[str, Raster]:
    """The visible `iris`, with its lashes and glints; the visible `pupil`; and the painted areas. None is empty."""
    areas = {"iris": mask_area(found, shape), "pupil": _pupil_area(found, shape), **painted_areas(found, shape)}
    return {name: area for name, area in areas.items() if area.values.size}


def region_areas(found: Segmentation, shape: Shape) -> dict[str, Raster]:
    """The areas of the project's own classes, by the `id` of each."""
    areas = {}
    for category in dict.fromkeys(region.category for region in found.regions):
        whole = union(region.pixels for region in found.regions if region.category == category)
        seen = within_image(whole, shape)
        if seen.values.size:
            areas[category] = seen
    return areas


def _pupil_area(found: Segmentation, shape: Shape) -> Raster:
    outlined = with_boundaries(found, shape)
    if isinstance(outlined, Failure) or outlined.pupil is None:
        return NOTHING
    pupil = outlined.pupil if found.base is None else outlined.pupil.resized(outlined.pupil.radius + FIT_ERROR)
    visible = mask_area(replace(found, pupil=None, limbus=pupil, base=None, occlusion=None), shape)
    if found.base is None or not found.base.values.size:
        return visible
    # An imported mask's own hole is the pupil, to the pixel. The boundary says which hole, or how much of a bay.
    holes = pieces(without(without_holes(found.base), found.base))
    pupil_holes = [hole for hole in holes if share_inside(hole, visible) > HOLE_IN_PUPIL]
    marked = union([found.base, *(region.pixels for region in found.regions)])
    gaps = without(hull(found.base), marked)
    return union([common(gaps, visible), *pupil_holes])
