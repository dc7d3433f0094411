"""The eye, with its boundaries, eyelids and mask."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPen, QPolygonF

from irisstudio.core.arrays import Array
from irisstudio.core.geometry import SIDES, Boundary, Lid, Side, angles, turned
from irisstudio.core.normalize import wrap
from irisstudio.core.reshape import curve_of, lid_curve, upright_limbus
from irisstudio.core.segmentation import CURVES, Curve, Raster, Segmentation
from irisstudio.gui.theme import GREEN, SHAPE_COLOURS, pen, tint
from irisstudio.gui.views.picture import PictureView, magnification, polygon

# No iris, skin or sclera has these hues, so they show on any eye.
LEFT_OUT, LASH, GLINT = "#6a5cff", "#ff2fd0", "#00c2ff"
COVERED = tint(LEFT_OUT, 70)
OCCLUSION_COLOURS = [0, tint(LASH, 130).rgba(), tint(GLINT, 170).rgba(), tint(LEFT_OUT, 120).rgba()]
"""By `Occlusion`."""
HALO = tint("black", 110)
LINE_WIDTH = 1.5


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


@dataclass(frozen=True)
class _LidShapes:
    """An eyelid, ready to paint in the image's frame."""

    line: QPolygonF
    covered: QPainterPath
    left_open: QPainterPath


@lru_cache(16)
def _lid_shapes(lid: Lid, side: Side, limbus: Boundary, roll: float) -> _LidShapes:
    """`limbus` is in the eye's frame, as the eyelid is."""

    def in_image(points: Array) -> QPolygonF:
        return polygon(np.stack(turned(points[:, 0], points[:, 1], roll), 1))

    curve = lid_curve(lid, side, limbus)
    span = 2 * max(limbus.radii)
    near = np.clip(curve, (-np.inf, limbus.y - span), (np.inf, limbus.y + span))

    def closed_at(y: float) -> QPainterPath:
        path = QPainterPath()
        path.addPolygon(in_image(np.vstack([near, [(near[-1, 0], y), (near[0, 0], y)]])))
        return path

    outward = -span if side == "upper" else span
    return _LidShapes(in_image(curve), closed_at(limbus.y + outward), closed_at(limbus.y - outward))


def _eyelid(segmentation: Segmentation, side: Side) -> _LidShapes | None:
    lid = segmentation.lid(side)
    limbus = upright_limbus(segmentation)
    return _lid_shapes(lid, side, limbus, segmentation.roll) if lid and limbus else None


def paint_curve(painter: QPainter, segmentation: Segmentation, curve: Curve) -> None:
    """With the painter's own pen."""
    shape = curve_of(segmentation, curve)
    if isinstance(shape, Boundary):
        painter.drawPolygon(_rim(painter, shape))
    elif curve in SIDES and (eyelid := _eyelid(segmentation, curve)):
        painter.drawPolyline(eyelid.line)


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
                reach.addPolygon(_rim(painter, boundary))
        painter.setClipPath(reach, Qt.ClipOperation.IntersectClip)
        for side in SIDES:
            if eyelid := _eyelid(segmentation, side):
                if not segmentation.base:
                    painter.fillPath(eyelid.covered, COVERED)
                painter.setClipPath(eyelid.left_open, Qt.ClipOperation.IntersectClip)
    if segmentation.base:
        paint_raster(painter, segmentation.base, [0, tint(GREEN, 60).rgba()])
    if segmentation.occlusion:
        paint_raster(painter, segmentation.occlusion, OCCLUSION_COLOURS)
    painter.restore()


def _area_of(raster: Raster) -> QRectF:
    return QRectF(raster.left - 0.5, raster.top - 0.5, raster.values.shape[1], raster.values.shape[0])


def paint_raster(painter: QPainter, raster: Raster, colours: list[int]) -> None:
    height, width = raster.values.shape
    if raster.values.size:
        image = QImage(raster.values.data, width, height, width, QImage.Format.Format_Indexed8)
        image.setColorTable(colours)
        painter.drawImage(_area_of(raster), image)
