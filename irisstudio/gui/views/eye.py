"""The eye, with its boundaries, eyelids and mask."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath

from irisstudio.core.arrays import Array
from irisstudio.core.geometry import SIDES, Boundary, Lid, Side, angles
from irisstudio.core.normalize import wrap
from irisstudio.core.segmentation import PARTS, Raster, Segmentation
from irisstudio.gui.theme import GREEN, PURPLE, SHAPE_COLOURS, VERMILION, pen, tint
from irisstudio.gui.views.picture import PictureView, polygon

RIM = angles(120)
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

    def fit(self) -> None:
        """Show the whole image."""
        if self._pixels is not None:
            height, width = self._fitted_shape = self._pixels.shape[:2]
            self.box.setRange(QRectF(-0.5, -0.5, width, height), padding=0.01)

    def fit_iris(self) -> None:
        if self.document and (limbus := self.document.segmentation.limbus):
            reach = 1.25 * max(limbus.radius, 4)
            self.box.setRange(QRectF(limbus.x - reach, limbus.y - reach, 2 * reach, 2 * reach), padding=0)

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

    def _paint_mask(self, painter: QPainter) -> None:
        if self.document:
            paint_mask(painter, self.document.segmentation)

    def _paint_outlines(self, painter: QPainter) -> None:
        if self.document:
            paint_outlines(painter, self.document.segmentation, dashed=self.document.own is None)


def lid_curve(lid: Lid, side: Side, limbus: Boundary) -> Array:
    """(n, 2) points of an eyelid, across the iris."""
    across = limbus.points(RIM)[:, 0]
    x = np.linspace(across.min() - 0.08 * limbus.radius, across.max() + 0.08 * limbus.radius, 48)
    return np.stack([x, lid.height(x, side)], 1)


def paint_outlines(painter: QPainter, segmentation: Segmentation, *, dashed: bool = False, colour: str = "") -> None:
    """A proposal is dashed, so that it is never taken for ground truth."""
    for part in PARTS:
        if boundary := segmentation.boundary(part):
            painter.setPen(pen(colour or SHAPE_COLOURS[part], dashed=dashed))
            painter.drawPolygon(polygon(boundary.points(RIM)))
    for side in SIDES:
        if (lid := segmentation.lid(side)) and segmentation.limbus:
            painter.setPen(pen(colour or SHAPE_COLOURS[side], dashed=dashed))
            painter.drawPolyline(polygon(lid_curve(lid, side, segmentation.limbus)))


def paint_mask(painter: QPainter, segmentation: Segmentation) -> None:
    """Tint what the mask leaves out of the ring, and leave the texture itself clear."""
    if segmentation.base:
        paint_raster(painter, segmentation.base, [0, tint(GREEN, 50).rgba()])
    if limbus := segmentation.limbus:
        ring = QPainterPath()
        for boundary in filter(None, (limbus, segmentation.pupil)):
            ring.addPolygon(polygon(boundary.points(RIM)))
        painter.setClipPath(ring, Qt.ClipOperation.IntersectClip)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(COVERED)
        for side, outward in zip(SIDES, (-2, 2), strict=True):
            if lid := segmentation.lid(side):
                curve, beyond = lid_curve(lid, side, limbus), limbus.y + outward * limbus.radius
                curve[:, 1] = np.clip(curve[:, 1], limbus.y - 2 * limbus.radius, limbus.y + 2 * limbus.radius)
                painter.drawPolygon(polygon(np.vstack([curve, [(curve[-1, 0], beyond), (curve[0, 0], beyond)]])))
    if segmentation.occlusion:
        paint_raster(painter, segmentation.occlusion, OCCLUSION_COLOURS)


def paint_raster(painter: QPainter, raster: Raster, colours: list[int]) -> None:
    height, width = raster.values.shape
    if raster.values.size:
        image = QImage(raster.values.data, width, height, width, QImage.Format.Format_Indexed8)
        image.setColorTable(colours)
        painter.drawImage(QPointF(raster.left - 0.5, raster.top - 0.5), image)
