"""The eye, with its boundaries, eyelids and mask."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPolygonF

from irisstudio.core.arrays import Array
from irisstudio.core.geometry import SIDES, Boundary, Lid, Side, angles
from irisstudio.core.normalize import wrap
from irisstudio.core.reshape import curve_of, lid_curve
from irisstudio.core.segmentation import CURVES, Curve, Raster, Segmentation
from irisstudio.gui.theme import GREEN, PURPLE, SHAPE_COLOURS, VERMILION, pen, tint
from irisstudio.gui.views.picture import PictureView, magnification, polygon

COVERED = tint(VERMILION, 60)
OCCLUSION_COLOURS = [0, tint(VERMILION, 130).rgba(), tint(PURPLE, 170).rgba(), tint(VERMILION, 90).rgba()]


class EyeView(PictureView):
    def __init__(self) -> None:
        super().__init__()
        self.plot.hideAxis("left")
        self.plot.hideAxis("bottom")
        self.box.setAspectLocked(True)
        self.overlays = {"mask": self._paint_mask, "outlines": self._paint_outlines}
        self._pixels: Array | None = None
        self._fitted_shape: tuple[int, ...] = ()

    def on_changed(self) -> None:
        assert self.document
        pixels = self.document.pixels
        self.message = self.document.problem if pixels is None else ""
        if pixels is not self._pixels:
            self._pixels = pixels
            self.show_pixels(pixels)
            self.heatmap.clear()
            if pixels is not None and pixels.shape[:2] != self._fitted_shape:
                self.fit()
        self.redraw()

    def on_analysed(self) -> None:
        if not self.tool_has_mouse:  # a drag has just been painted
            self.redraw()

    def fit(self) -> None:
        super().fit()
        if self._pixels is not None:
            self._fitted_shape = self._pixels.shape[:2]

    def fit_iris(self) -> None:
        """Never so close that a wrong, tiny limbus would hide where the iris is."""
        if self.document and self._pixels is not None and (limbus := self.document.segmentation.limbus):
            reach = max(1.25 * limbus.radius, min(self._pixels.shape[:2]) / 12)
            self.box.setRange(QRectF(limbus.x - reach, limbus.y - reach, 2 * reach, 2 * reach), padding=0)
        else:
            self.fit()

    def show_heatmap(self, values: Array | None, low: float = 0, high: float = 1, colours: str = "viridis") -> None:
        """Lay a 64 x 512 map over the iris; NaN is clear."""
        eye = self.document.eye if self.document else None
        if values is None or eye is None:
            self.heatmap.clear()
            return
        wrapped = wrap(values, eye.segmentation, eye.image.shape[:2])
        (height, width), step = wrapped.values.shape, wrapped.step
        area = QRectF(wrapped.left - step / 2, wrapped.top - step / 2, width * step, height * step)
        self.lay_heatmap(wrapped.values, area, low, high, colours)

    @property
    def shows_proposal(self) -> bool:
        """Whether what is on screen is not the person's ground truth."""
        return not (self.document and self.document.own and self.document.own.is_ground_truth)

    def _paint_mask(self, painter: QPainter) -> None:
        if self.document:
            paint_mask(painter, self.document.segmentation)

    def _paint_outlines(self, painter: QPainter) -> None:
        if self.document:
            paint_outlines(painter, self.document.segmentation, dashed=self.shows_proposal)


def _rim(painter: QPainter, boundary: Boundary) -> QPolygonF:
    """Enough points that the polygon stays within a fifth of a screen pixel of the rim, at any zoom."""
    on_screen = boundary.radius * magnification(painter.transform())[0]
    return _rim_polygon(boundary, 64 * (1 + int(np.sqrt(min(1e5, on_screen)) / 13)))


# A frame needs each curve several times, and a drag changes only one.
@lru_cache(16)
def _rim_polygon(boundary: Boundary, count: int) -> QPolygonF:
    return polygon(boundary.points(angles(count)))


_lid_curve = lru_cache(16)(lid_curve)


@lru_cache(16)
def _sides_of(lid: Lid, side: Side, limbus: Boundary) -> tuple[QPainterPath, QPainterPath]:
    """The region that an eyelid covers, and the one that it leaves open."""
    curve, span = _lid_curve(lid, side, limbus).copy(), 2 * limbus.radius
    curve[:, 1] = np.clip(curve[:, 1], limbus.y - span, limbus.y + span)
    outward = -span if side == "upper" else span
    return _closed_at(curve, limbus.y + outward), _closed_at(curve, limbus.y - outward)


def paint_curve(painter: QPainter, segmentation: Segmentation, curve: Curve) -> None:
    shape = curve_of(segmentation, curve)
    if isinstance(shape, Boundary):
        painter.drawPolygon(_rim(painter, shape))
    elif shape and segmentation.limbus and curve in SIDES:
        painter.drawPolyline(polygon(_lid_curve(shape, curve, segmentation.limbus)))


def paint_outlines(painter: QPainter, segmentation: Segmentation, *, dashed: bool = False, colour: str = "") -> None:
    """A proposal is dashed, so that it is never taken for ground truth."""
    for curve in CURVES:
        painter.setPen(pen(colour or SHAPE_COLOURS[curve], dashed=dashed))
        paint_curve(painter, segmentation, curve)


def paint_mask(painter: QPainter, segmentation: Segmentation) -> None:
    """Tint what the mask leaves out of the ring, and leave the texture itself clear. An imported mask is green."""
    if limbus := segmentation.limbus:
        reach = QPainterPath()
        if segmentation.base:
            reach.addRect(_area_of(segmentation.base))
        else:
            for boundary in filter(None, (limbus, segmentation.pupil)):
                reach.addPolygon(_rim(painter, boundary))
        painter.setClipPath(reach, Qt.ClipOperation.IntersectClip)
        for side in SIDES:
            if lid := segmentation.lid(side):
                covered, open_side = _sides_of(lid, side, limbus)
                if not segmentation.base:
                    painter.fillPath(covered, COVERED)
                painter.setClipPath(open_side, Qt.ClipOperation.IntersectClip)
    if segmentation.base:
        paint_raster(painter, segmentation.base, [0, tint(GREEN, 60).rgba()])
    if segmentation.occlusion:
        paint_raster(painter, segmentation.occlusion, OCCLUSION_COLOURS)


def _closed_at(curve: Array, y: float) -> QPainterPath:
    """The region between a curve and a level line."""
    path = QPainterPath()
    path.addPolygon(polygon(np.vstack([curve, [(curve[-1, 0], y), (curve[0, 0], y)]])))
    return path


def _area_of(raster: Raster) -> QRectF:
    return QRectF(raster.left - 0.5, raster.top - 0.5, raster.values.shape[1], raster.values.shape[0])


def paint_raster(painter: QPainter, raster: Raster, colours: list[int]) -> None:
    height, width = raster.values.shape
    if raster.values.size:
        image = QImage(raster.values.data, width, height, width, QImage.Format.Format_Indexed8)
        image.setColorTable(colours)
        painter.drawImage(_area_of(raster), image)
