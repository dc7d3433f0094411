"""An eye and its strip under one map. Two of these compare two models."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QSizePolicy

from irisstudio.core.arrays import Array
from irisstudio.core.normalize import to_image
from irisstudio.core.quality.off_angle import OffAngle
from irisstudio.figures.heatmap import Heatmap
from irisstudio.gui.model.document import Document
from irisstudio.gui.theme import pen, tint
from irisstudio.gui.views.dots import dots
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.picture import PictureView
from irisstudio.gui.views.sheet import colour_table
from irisstudio.gui.views.strip import StripView
from irisstudio.gui.workspaces.texture.labelling import Labelling
from irisstudio.gui.workspaces.texture.patch_tool import EyePatchTool, PatchTool, Place

LUMA = np.array([0.299, 0.587, 0.114])


@cache
def tints(colours: str) -> Array:
    """A colour map with every colour as bright as mid-grey. Overlaid, it tints the texture and leaves its contrast."""
    table = colour_table(colours).astype(float)
    return np.asarray(np.clip(table - (table @ LUMA)[:, None] + 128, 0, 255), np.uint8)


class _GreyEyeView(EyeView):
    """A map's tint would be lost in an iris's own colour."""

    def show_picture(self) -> None:
        if self.look.channel == "all":
            self.look = replace(self.look, channel="grey")
        super().show_picture()


class Pane:
    def __init__(
        self, labelling: Labelling, redraw: Callable[[], object], hovered: Callable[[Place | None], object]
    ) -> None:
        self.eye, self.strip = self.views = _GreyEyeView(), StripView()
        self.heatmap = Heatmap("", None)
        self.reflection: OffAngle | None = None
        self._framed: Document | None = None
        for view, tool in zip(self.views, (EyePatchTool, PatchTool), strict=True):
            del view.overlays["mask"]
            view.heatmap.blending = QPainter.CompositionMode.CompositionMode_Overlay
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)  # two panes share evenly
            view.set_tool(made := tool(view, labelling, redraw))
            view.hovered.connect(lambda x, y, made=made: hovered(made.place(x, y)))
            view.left.connect(lambda: hovered(None))
        self.eye.overlays["reflection"] = self._paint_reflection

    def bind(self, document: Document) -> None:
        if document is not self.eye.document:
            self.reflection = None
            self.show(Heatmap("", None))
        for view in self.views:
            view.bind(document)
        if document.eye and self._framed is not document:
            self._framed = document
            self.eye.fit_iris()

    def show(self, heatmap: Heatmap, caption: str = "", *, on_strip: bool = True) -> None:
        """Lay a heatmap over both views. The caption covers some texture, so `on_strip` can keep it to the eye."""
        self.heatmap = heatmap
        eye = self.eye.document.eye if self.eye.document else None
        for view in self.views:
            view.show_heatmap(heatmap.values, colours=tints(heatmap.colours))
            for name in ("point rims", "points", "caption"):
                view.overlays.pop(name, None)
            if heatmap.points and eye:
                x, y = to_image(eye.segmentation, *heatmap.points) if view is self.eye else heatmap.points[::-1]
                view.overlays |= {"point rims": dots(x, y, "black", 4.5), "points": dots(x, y, "white", 2.8)}
            if caption and (on_strip or view is self.eye):
                view.overlays["caption"] = partial(_paint_caption, view, caption)
            view.redraw()

    def _paint_reflection(self, painter: QPainter) -> None:
        pupil = self.eye.document.segmentation.pupil if self.eye.document else None
        if (spot := self.reflection) and pupil:
            radius = spot.radius + 4 * self.eye.pixel_size
            for nib in (pen(tint("black", 150), 3), pen("white", 1.2)):
                painter.setPen(nib)
                painter.drawEllipse(QPointF(spot.x, spot.y), radius, radius)
                painter.drawLine(QPointF(spot.x, spot.y), QPointF(pupil.x, pupil.y))


def _paint_caption(view: PictureView, caption: str, painter: QPainter) -> None:
    painter.resetTransform()
    area = view.contentsRect()
    metrics = QFontMetrics(painter.font())
    text = metrics.elidedText(caption, Qt.TextElideMode.ElideRight, area.width() - 24)
    plate = metrics.boundingRect(text).adjusted(-6, -2, 6, 2)
    plate.moveTopLeft(area.topLeft())
    painter.fillRect(plate, tint("black", 170))
    painter.setPen(pen("white"))
    painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)
