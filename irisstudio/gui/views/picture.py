"""A zoomable picture with a heatmap, painted overlays and a mouse tool: the base of the eye and strip views."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QPinchGesture
from shiboken6 import VoidPtr

from irisstudio.core.arrays import Array
from irisstudio.core.geometry import Point
from irisstudio.gui.model.document import Document, rewire
from irisstudio.gui.model.look import Look
from irisstudio.gui.theme import theme
from irisstudio.gui.views.sheet import Sheet, colour_table
from irisstudio.gui.views.tones import tones_of
from irisstudio.gui.views.zooming import ZoomingView, rectangle_of

Overlay = Callable[[QPainter], None]
"""Paints in the picture's own coordinates."""


class Tool:
    """What the left button does in a view. Return False from `press` to let the drag pan instead."""

    cursor = Qt.CursorShape.ArrowCursor
    asks_for_redraws = False
    """If not, the view is painted anew after every press and release."""

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        return False

    def drag(self, x: float, y: float) -> None: ...

    def release(self, x: float, y: float) -> None: ...

    def hover(self, x: float, y: float) -> None: ...

    def leave(self) -> None: ...

    def remove(self, x: float, y: float) -> bool:
        """A right click. Return False to let the drag pan instead."""
        return False

    def cancel(self) -> None:
        """Abandon a gesture, because the image or the tool is changing."""

    def paint(self, painter: QPainter) -> None: ...


def polygon(points: Array) -> QPolygonF:
    """(n, 2) points, written straight into Qt's memory, since a `QPointF` for each would be slow."""
    made = QPolygonF()
    made.resize(len(points))
    if len(points):
        memory: Any = VoidPtr(made.data(), 16 * len(points), True)  # type: ignore[call-arg, arg-type]
        np.frombuffer(memory, np.float64).reshape(-1, 2)[:] = points
    return made


class PictureView(ZoomingView):
    hovered = Signal(float, float)
    left = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.picture = Sheet()
        self.heatmap = Sheet(opacity=0.55)
        self.document: Document | None = None
        self.overlays: dict[str, Overlay] = {}
        self.overlays_hidden = False
        self.tool = Tool()
        self.message = ""
        self.tool_has_mouse = False
        self._panning_from: QPointF | None = None
        self.look = Look()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def bind(self, document: Document) -> None:
        """Follow a document from now on."""
        if document is self.document:
            return
        self.abandon_gesture()
        if self.document is None:  # a view stays with one project
            document.model.look_changed.connect(self._follow_look)
            document.model.settings_changed.connect(self.redraw)
            self.look = document.model.look
        self.document = rewire(
            self.document,
            document,
            interrupted=self.abandon_gesture,
            changed=self.on_changed,
            analysed=self.on_analysed,
        )
        self.on_changed()
        self.on_analysed()

    def _follow_look(self) -> None:
        assert self.document
        before = self.look
        self.look = self.document.model.look
        if tones_of(before) != tones_of(self.look):
            self.show_picture()
        self.redraw()

    def show_picture(self) -> None:
        """Make the picture anew from the document, in the look's tones."""

    def on_changed(self) -> None:
        self.redraw()

    def on_analysed(self) -> None:
        self.redraw()

    def set_tool(self, tool: Tool) -> None:
        self.tool.cancel()
        self.tool = tool
        self.tool_has_mouse = False
        self.setCursor(tool.cursor)
        self.redraw()

    def abandon_gesture(self) -> None:
        self.set_tool(self.tool)

    def redraw(self) -> None:
        self.update()

    def show_pixels(self, pixels: Array | None) -> None:
        self.shape = None if pixels is None else pixels.shape[:2]
        self.picture.show(pixels, rectangle_of(self.shape or (0, 0)))
        self.redraw()

    def show_heatmap(self, values: Array | None, low: float = 0, high: float = 1, colours: Array | None = None) -> None:
        """Lay a 64 x 512 map over the iris; NaN is clear. `colours` are 256 of RGB or RGBA, or else viridis."""
        if values is not None and (laid := self.lay_out(values)):
            self.heatmap.show(*laid, (low, high, colour_table() if colours is None else colours))
        else:
            self.heatmap.clear()
        self.redraw()

    def lay_out(self, values: Array) -> tuple[Array, QRectF] | None:
        """A map of the strip as it lies on this picture, and its area there."""
        raise NotImplementedError

    def position(self, event: QMouseEvent) -> Point:
        return self.picture_point(event.position())

    # The mouse: what the tool does not take pans the view

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tool_has_mouse:
            return
        self.setFocus()
        if event.button() == Qt.MouseButton.LeftButton and self.tool.press(*self.position(event), event.modifiers()):
            self.tool_has_mouse = True
        elif event.button() != Qt.MouseButton.RightButton or not self.tool.remove(*self.position(event)):
            self._panning_from = event.position()
        if not self.tool.asks_for_redraws:
            self.redraw()

    def pan_instead(self, x: float, y: float) -> None:
        """Give a drag that began at this point back to the view, once the tool sees that it is not a click."""
        self.tool_has_mouse = False
        self._panning_from = self.screen_point(x, y)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, y = self.position(event)
        if self.tool_has_mouse:
            self.tool.drag(x, y)
        if self._panning_from is not None and event.buttons():
            self.pan(event.position() - self._panning_from)
            self._panning_from = event.position()
        elif not self.tool_has_mouse:
            self.tool.hover(x, y)
        self.hovered.emit(x, y)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._panning_from = None
        if self.tool_has_mouse and event.button() == Qt.MouseButton.LeftButton:
            self.tool_has_mouse = False
            self.tool.release(*self.position(event))
            if not self.tool.asks_for_redraws:
                self.redraw()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.tool.leave()
        self.left.emit()

    def _follow_pinch(self, pinch: QPinchGesture) -> None:
        """The first of the two fingers came as a mouse press, which is taken back."""
        self._panning_from = None
        if self.tool_has_mouse:
            self.abandon_gesture()
        super()._follow_pinch(pinch)

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.canvas))
            painter.setPen(QColor(theme.colours.faint))
            self.paint_margins(painter)
            if self.picture.image is not None:
                painter.save()
                painter.setClipRect(self.contentsRect())
                painter.setTransform(self.to_screen())
                self._paint_picture(painter)
                painter.restore()
            if self.message:
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.on_screen.adjusted(16, 0, -16, 0), centred, self.message)

    def paint_margins(self, painter: QPainter) -> None:
        """Paint what lies around the picture, in the widget's coordinates."""

    def _paint_picture(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)  # without it, Qt places enlarged pixels only roughly
        self.picture.paint(painter)
        self.heatmap.paint(painter)
        if self.overlays_hidden:
            return
        layers = [(overlay, self.look.opacity) for overlay in self.overlays.values()]
        for overlay, opacity in (*layers, (self.tool.paint, 1.0)):
            painter.save()
            painter.setOpacity(opacity)
            try:
                overlay(painter)
            except Exception as error:  # PySide would crash the program on an error that leaves a paint
                sys.excepthook(type(error), error, error.__traceback__)
            painter.restore()
