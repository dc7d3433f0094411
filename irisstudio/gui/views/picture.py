"""A zoomable picture with a heatmap, painted overlays and a mouse tool: the base of the eye and strip views.

Positions here follow the project's rule: (0, 0) is the centre of the first pixel.
"""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPolygonF, QTransform

from irisstudio.core.arrays import Array
from irisstudio.gui.document import Document
from irisstudio.gui.theme import theme

Overlay = Callable[[QPainter], None]
"""Paints in the picture's own coordinates."""


class Tool:
    """What the left button does in a view. Return False from `press` to let the drag pan instead."""

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        return False

    def drag(self, x: float, y: float) -> None: ...

    def release(self, x: float, y: float) -> None: ...

    def hover(self, x: float, y: float) -> None: ...

    def cancel(self) -> None:
        """Abandon a gesture, because the image or the tool is changing."""

    def paint(self, painter: QPainter) -> None: ...


def polygon(points: Array) -> QPolygonF:
    made: QPolygonF = pg.functions.create_qpolygonf(len(points))
    pg.functions.ndarray_from_qpolygonf(made)[:] = points
    return made


def colour_table(name: str = "viridis") -> Array:
    return np.asarray(pg.colormap.get(name).getLookupTable(nPts=256))


class PictureView(pg.GraphicsView):
    hovered = Signal(float, float)
    left = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.plot = pg.PlotItem(enableMenu=False)
        self.plot.hideButtons()
        self.setCentralItem(self.plot)
        self.box = self.plot.getViewBox()
        self.box.invertY(True)
        self.box.disableAutoRange()
        self.picture, self.heatmap = (pg.ImageItem(axisOrder="row-major") for _ in range(2))
        self.box.addItem(self.picture)
        self.box.addItem(self.heatmap)
        self.heatmap.setOpacity(0.55)
        self.document: Document | None = None
        self.overlays: dict[str, Overlay] = {}
        self.overlays_hidden = False
        self.tool = Tool()
        self.message = ""
        self._tool_has_mouse = False
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setMinimumSize(160, 90)
        theme.changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        self.setBackground(theme.colours.canvas)
        for side in ("left", "bottom"):
            self.plot.getAxis(side).setPen(theme.colours.faint)
            self.plot.getAxis(side).setTextPen(theme.colours.faint)

    def bind(self, document: Document) -> None:
        """Follow a document from now on."""
        if document is self.document:
            return
        self.set_tool(self.tool)
        if self.document:
            self.document.changed.disconnect(self.on_changed)
            self.document.analysed.disconnect(self.on_analysed)
        self.document = document
        document.changed.connect(self.on_changed)
        document.analysed.connect(self.on_analysed)
        self.on_changed()
        self.on_analysed()

    def on_changed(self) -> None:
        self.redraw()

    def on_analysed(self) -> None:
        self.redraw()

    def set_tool(self, tool: Tool) -> None:
        self.tool.cancel()
        self.tool, self._tool_has_mouse = tool, False
        self.redraw()

    def redraw(self) -> None:
        self.viewport().update()

    def show_pixels(self, pixels: Array | None) -> None:
        if pixels is None:
            self.picture.clear()
        else:
            self.picture.setImage(pixels, levels=(0, 255))
            self.picture.setRect(QRectF(-0.5, -0.5, pixels.shape[1], pixels.shape[0]))

    def lay_heatmap(self, values: Array, area: QRectF, low: float, high: float, colours: str) -> None:
        self.heatmap.setImage(values, levels=(low, high), lut=colour_table(colours))
        self.heatmap.setRect(area)

    # Between the screen and the picture

    def to_screen(self) -> QTransform:
        transform: QTransform = self.box.childGroup.sceneTransform() * self.viewportTransform()
        return transform

    def position(self, event: QMouseEvent) -> tuple[float, float]:
        self.box.updateMatrix()
        point = self.to_screen().inverted()[0].map(event.position())
        return point.x(), point.y()

    def screen_point(self, x: float, y: float) -> QPointF:
        self.box.updateMatrix()
        return self.to_screen().map(QPointF(x, y))

    @property
    def pixel_size(self) -> float:
        """Picture pixels to one on the screen."""
        return 1 / abs(self.to_screen().m11())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._tool_has_mouse:
            return
        self.setFocus()
        if event.button() == Qt.MouseButton.LeftButton and self.tool.press(*self.position(event), event.modifiers()):
            self._tool_has_mouse = True
            self.redraw()
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, y = self.position(event)
        if self._tool_has_mouse:
            self.tool.drag(x, y)
        else:
            self.tool.hover(x, y)
            super().mouseMoveEvent(event)
        self.hovered.emit(x, y)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._tool_has_mouse:
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._tool_has_mouse = False
            self.tool.release(*self.position(event))
            self.redraw()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.left.emit()

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        area = self.box.sceneBoundingRect()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.picture.image is not None and not self.overlays_hidden:
            for overlay in (*self.overlays.values(), self.tool.paint):
                painter.save()
                painter.setClipRect(area)
                painter.setTransform(self.box.childGroup.sceneTransform(), combine=True)
                overlay(painter)
                painter.restore()
        if self.message:
            painter.setPen(QColor(theme.colours.faint))
            painter.drawText(
                area.adjusted(16, 0, -16, 0), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message
            )
