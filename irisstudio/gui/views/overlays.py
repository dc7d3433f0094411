"""Painting a segmentation over a picture of the eye, in the picture's own coordinates."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPen
from shiboken6 import wrapInstance

from irisstudio.core.annotate.categories import Category
from irisstudio.core.annotate.strokes import visible_paint
from irisstudio.core.arrays import Array, Shape
from irisstudio.core.geometry import SIDES, Boundary, Lid, Side, turned
from irisstudio.core.reshape import curve_of, lid_curve
from irisstudio.core.segmentation import CURVES, Curve, Raster, Segmentation
from irisstudio.gui.theme import GREEN, GREY, SHAPE_COLOURS, pen, tint
from irisstudio.gui.views.picture import polygon
from irisstudio.gui.views.zooming import magnification

# No iris, skin or sclera has these hues, so they show on any eye.
LEFT_OUT = "#6a5cff"
LASH = "#ff2fd0"
GLINT = "#00c2ff"
COVERED = tint(LEFT_OUT, 70)
OCCLUSION_COLOURS = [0, tint(LASH, 105).rgba(), tint(GLINT, 170).rgba(), tint(LEFT_OUT, 120).rgba()]
"""By `Occlusion`."""
HALO = tint("black", 110)
LINE_WIDTH = 1.5
FINAL_MASK = tint("#1fe07a", 120)
REGION_ALPHA = 100
LANDMARK_ARM = 5  # screen pixels
PIECE = 8  # screen pixels; a curve is drawn in straight pieces this long, with one dash on each
DASH_SHARE = 0.7
FEWEST_PIECES, MOST_PIECES = 20, 2000
SMALL_RASTER = 250_000  # pixels
LID_LENGTH = 2.3  # iris radii, roughly


class _Line:
    """A curve as separate pieces, which Qt draws three times as fast as the same ones joined."""

    def __init__(self, points: Array) -> None:
        self.points = points

    def paint(self, painter: QPainter) -> None:
        """Qt would start its own dashes anew on each piece."""
        given = painter.pen()
        nib = QPen(given.brush(), given.widthF(), Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
        nib.setCosmetic(True)
        painter.setPen(nib)
        share = 1 if given.style() == Qt.PenStyle.SolidLine else DASH_SHARE
        starts = self.points[:-1]
        ends = starts + share * np.diff(self.points, axis=0)
        pieces = np.ascontiguousarray(np.hstack([starts, ends]), np.float64)
        # Qt reads the array as its own lines, since a `QLineF` for each would be slow.
        painter.drawLines(cast(QLineF, wrapInstance(pieces.ctypes.data, QLineF)), len(pieces))
        painter.setPen(given)


def _piece_count(painter: QPainter, length: float) -> int:
    on_screen = length * magnification(painter.transform())[0]
    return round(min(max(on_screen / PIECE, FEWEST_PIECES), MOST_PIECES))


def _rim(painter: QPainter, boundary: Boundary) -> _Line:
    return _rim_line(boundary, _piece_count(painter, 2 * np.pi * boundary.radius))


# A frame needs each curve several times, and a drag changes only one.
@lru_cache(16)
def _rim_line(boundary: Boundary, count: int) -> _Line:
    return _Line(boundary.points(np.linspace(0, 2 * np.pi, count + 1)))


@dataclass(frozen=True)
class _LidShapes:
    """An eyelid, ready to paint in the image's frame."""

    line: _Line
    covered: QPainterPath
    left_open: QPainterPath


@lru_cache(16)
def _lid_shapes(lid: Lid, side: Side, limbus: Boundary, roll: float, count: int) -> _LidShapes:
    """An eyelid's line and the areas on either side of it, in the image's frame."""
    limbus = limbus.turned(-roll) if roll else limbus  # into the eye's frame, where the eyelid is

    def in_image(points: Array) -> Array:
        return np.stack(turned(points[:, 0], points[:, 1], roll), 1) if roll else points

    curve = lid_curve(lid, side, limbus, count + 1)
    span = 2 * max(limbus.radii)
    near = np.clip(curve, (-np.inf, limbus.y - span), (np.inf, limbus.y + span))

    def closed_at(y: float) -> QPainterPath:
        path = QPainterPath()
        path.addPolygon(polygon(in_image(np.vstack([near, [(near[-1, 0], y), (near[0, 0], y)]]))))
        return path

    outward = -span if side == "upper" else span
    return _LidShapes(_Line(in_image(curve)), closed_at(limbus.y + outward), closed_at(limbus.y - outward))


def _eyelid(painter: QPainter, segmentation: Segmentation, side: Side) -> _LidShapes | None:
    lid = segmentation.lid(side)
    limbus = segmentation.limbus
    if not (lid and limbus):
        return None
    return _lid_shapes(lid, side, limbus, segmentation.roll, _piece_count(painter, LID_LENGTH * limbus.radius))


def paint_curve(painter: QPainter, segmentation: Segmentation, curve: Curve) -> None:
    """Draw one boundary or eyelid with the painter's own pen."""
    shape = curve_of(segmentation, curve)
    if isinstance(shape, Boundary):
        _rim(painter, shape).paint(painter)
    elif curve in SIDES and (eyelid := _eyelid(painter, segmentation, curve)):
        eyelid.line.paint(painter)


def haloed(colour: str, width: float = LINE_WIDTH, *, dashed: bool = False) -> tuple[QPen, QPen]:
    """Two pens to draw with in turn. The first leaves a dark edge, which keeps a light line visible on the sclera."""
    return pen(HALO, width + 1.5), pen(colour, width, dashed)


def paint_outlines(painter: QPainter, segmentation: Segmentation, *, dashed: bool = False, colour: str = "") -> None:
    """A proposal or a draft is dashed, so that it is never taken for ground truth."""
    for curve in CURVES:
        for nib in haloed(colour or SHAPE_COLOURS[curve], dashed=dashed):
            painter.setPen(nib)
            paint_curve(painter, segmentation, curve)


def paint_mask(painter: QPainter, segmentation: Segmentation) -> None:
    """Tint what the mask leaves out of the ring, and leave the texture itself clear. An imported mask is green."""
    painter.save()
    if limbus := segmentation.limbus:
        reach = QPainterPath()
        if segmentation.base:
            reach.addRect(_area_of(segmentation.base))
        else:
            for boundary in filter(None, (limbus, segmentation.pupil)):
                reach.addPolygon(polygon(_rim(painter, boundary).points))
        painter.setClipPath(reach, Qt.ClipOperation.IntersectClip)
        for side in SIDES:
            if eyelid := _eyelid(painter, segmentation, side):
                if not segmentation.base:
                    painter.fillPath(eyelid.covered, COVERED)
                painter.setClipPath(eyelid.left_open, Qt.ClipOperation.IntersectClip)
    if segmentation.base:
        paint_raster(painter, segmentation.base, [0, tint(GREEN, 60).rgba()])
    # No outline can clip the paint to an imported mask.
    if paint := visible_paint(segmentation) if segmentation.base else segmentation.occlusion:
        paint_raster(painter, paint, OCCLUSION_COLOURS)
    painter.restore()


@lru_cache(64)
def _final_mask(segmentation: Segmentation, shape: Shape) -> Raster:
    left, top, _, _ = box = segmentation.box(shape)
    return Raster.of(segmentation.mask_in(box, "usable"), left, top)


def paint_final_mask(painter: QPainter, segmentation: Segmentation, shape: Shape) -> None:
    """The very pixels that count as usable iris in an image of this shape."""
    paint_raster(painter, _final_mask(segmentation, shape), [0, FINAL_MASK.rgba()])


def paint_classes(painter: QPainter, segmentation: Segmentation, categories: Iterable[Category]) -> None:
    """The regions and the points of a project's own classes. One that the project no longer lists is grey."""
    colours = {category.id: category.colour for category in categories}
    for region in segmentation.regions:
        paint_raster(painter, region.pixels, [0, tint(colours.get(region.category, GREY), REGION_ALPHA).rgba()])
    arm = LANDMARK_ARM / magnification(painter.transform())[0]
    for point in segmentation.landmarks:
        for nib in haloed(colours.get(point.category, GREY), 2):
            painter.setPen(nib)
            painter.drawLine(QPointF(point.x - arm, point.y - arm), QPointF(point.x + arm, point.y + arm))
            painter.drawLine(QPointF(point.x - arm, point.y + arm), QPointF(point.x + arm, point.y - arm))


def _area_of(raster: Raster) -> QRectF:
    return QRectF(raster.left - 0.5, raster.top - 0.5, raster.values.shape[1], raster.values.shape[0])


def paint_raster(painter: QPainter, raster: Raster, colours: list[int]) -> None:
    height, width = raster.values.shape
    if not raster.values.size:
        return
    image = QImage(raster.values.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(colours)
    if raster.values.size < SMALL_RASTER:  # it is quicker to look its colours up before it is enlarged
        image = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
    painter.drawImage(_area_of(raster), image)
