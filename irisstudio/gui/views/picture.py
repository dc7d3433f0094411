"""A zoomable picture with a heatmap, painted overlays and a mouse tool: the base of the eye and strip views.

Positions here follow the project's rule: (0, 0) is the centre of the first pixel.
"""

import math
import sys
from collections.abc import Callable
from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QInputDevice,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPolygonF,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QGestureEvent, QPinchGesture

from irisstudio.core.arrays import Array, Shape
from irisstudio.gui.model.document import Document, rewire
from irisstudio.gui.model.look import Look
from irisstudio.gui.theme import theme
from irisstudio.gui.views.frame import Frame
from irisstudio.gui.views.tones import tones_of

Overlay = Callable[[QPainter], None]
"""Paints in the picture's own coordinates."""

ZOOM_PER_NOTCH = 1.25
NOTCH = 120  # a wheel's angle for one click
LARGEST_PIXEL = 80  # screen pixels
SMALLEST_PICTURE = 60  # screen pixels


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
    made: QPolygonF = pg.functions.create_qpolygonf(len(points))
    if len(points):
        pg.functions.ndarray_from_qpolygonf(made)[:] = points
    return made


def rectangle_of(shape: Shape) -> QRectF:
    return QRectF(-0.5, -0.5, shape[1], shape[0])


def magnification(transform: QTransform) -> tuple[float, float]:
    """Screen pixels to one of the picture, along its x and its y, however it is turned."""
    return math.hypot(transform.m11(), transform.m12()), math.hypot(transform.m21(), transform.m22())


@cache
def colour_table(name: str = "viridis") -> Array:
    return np.asarray(pg.colormap.get(name).getLookupTable(nPts=256))


class PictureView(pg.GraphicsView):
    hovered = Signal(float, float)
    left = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.frame = Frame()
        self.setCentralItem(self.frame)
        self.box = self.frame.box
        self.box.invertY(True)
        self.box.disableAutoRange()
        self.box.sigStateChanged.connect(self.box.updateMatrix)  # left until the paint, it would cause a second one
        self.picture, self.heatmap = (pg.ImageItem(axisOrder="row-major") for _ in range(2))
        self.box.addItem(self.picture)
        self.box.addItem(self.heatmap)
        self.heatmap.setOpacity(0.55)
        self.document: Document | None = None
        self.overlays: dict[str, Overlay] = {}
        self.overlays_hidden = False
        self.tool = Tool()
        self.message = ""
        self.tool_has_mouse = False
        self._panning_from: QPointF | None = None
        self.look = Look()
        self.shape: Shape | None = None
        """The height and the width of the whole picture, if there is one."""
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setMinimumSize(160, 90)
        if sys.platform != "darwin":  # it has no touchscreens, and would send the trackpad's touches
            self.viewport().grabGesture(Qt.GestureType.PinchGesture)
        theme.changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        if self.closed:  # its axes are gone
            return
        self.setBackground(theme.colours.canvas)
        self.frame.restyle()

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
        self.viewport().setCursor(tool.cursor)
        self.redraw()

    def abandon_gesture(self) -> None:
        self.set_tool(self.tool)

    def redraw(self) -> None:
        """Through the scene, which merges this with its items' changes; the viewport would paint a second time."""
        self.frame.update()

    def show_pixels(self, pixels: Array | None) -> None:
        if pixels is None:
            self.shape = None
            self.picture.clear()
        else:
            self.shape = pixels.shape[:2]
            self.show_part(pixels, rectangle_of(self.shape))

    def show_part(self, pixels: Array, area: QRectF) -> None:
        """Show pixels that cover only an area of the picture, perhaps reduced."""
        self.picture.setImage(pixels, autoLevels=False)
        self.picture.setRect(area)

    def lay_heatmap(self, values: Array, area: QRectF, low: float, high: float, colours: str) -> None:
        self.heatmap.setImage(values, levels=(low, high), lut=colour_table(colours))
        self.heatmap.setRect(area)

    # Between the screen and the picture

    def to_screen(self) -> QTransform:
        transform: QTransform = self.box.childGroup.sceneTransform() * self.viewportTransform()
        return transform

    def _to_range(self, on_screen: QPointF) -> QPointF:
        """A point of the screen in the view's coordinates, which are the picture's unless that is turned."""
        point: QPointF = self.box.mapSceneToView(self.viewportTransform().inverted()[0].map(on_screen))
        return point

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
        return 1 / magnification(self.to_screen())[0]

    # Zooming and panning

    def fit(self) -> None:
        """Show the whole picture."""
        if self.shape:
            self.box.setRange(rectangle_of(self.shape), padding=0.01)

    def zoom(self, factor: float, on_screen: QPointF | None = None) -> None:
        """Magnify about a point of the screen, or about the middle."""
        if self.shape is None:
            return
        if on_screen is None:
            on_screen = QPointF(self.viewport().rect().center())
        centre = self._to_range(on_screen)
        least = min(SMALLEST_PICTURE / max(self.shape) * self.pixel_size, 1)
        most = max(LARGEST_PIXEL * self.pixel_size, 1)
        scale = 1 / min(max(factor, least), most)
        _, zooms_down = self.box.mouseEnabled()
        self.box.scaleBy(x=scale, y=scale if zooms_down else None, center=centre)

    def pan(self, on_screen: QPointF) -> None:
        shift = self._to_range(QPointF()) - self._to_range(on_screen)
        self.box.translateBy(x=shift.x(), y=shift.y())

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a trackpad pan, or zoom with Ctrl, which is how some systems send a pinch."""
        on_trackpad = event.deviceType() == QInputDevice.DeviceType.TouchPad
        on_trackpad |= event.phase() != Qt.ScrollPhase.NoScrollPhase
        if on_trackpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            pixels = QPointF(event.pixelDelta())
            self.pan(QPointF(event.angleDelta()) / 2 if pixels.isNull() else pixels)
        else:
            self.zoom(ZOOM_PER_NOTCH ** (event.angleDelta().y() / NOTCH), event.position())
        event.accept()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoom(1 + event.value(), event.position())
            elif event.gestureType() == Qt.NativeGestureType.PanNativeGesture:
                self.pan(event.delta())
            elif event.gestureType() == Qt.NativeGestureType.SmartZoomNativeGesture:
                self.fit()
            return True
        if isinstance(event, QGestureEvent):
            pinch = event.gesture(Qt.GestureType.PinchGesture)
            if isinstance(pinch, QPinchGesture):
                self._follow_pinch(pinch)
                return True
        return bool(super().viewportEvent(event))

    def _follow_pinch(self, pinch: QPinchGesture) -> None:
        """Two fingers on a touchscreen zoom and pan. The first of them came as a mouse press, which is taken back."""
        self._panning_from = None
        if self.tool_has_mouse:
            self.abandon_gesture()
        if pinch.state() == Qt.GestureState.GestureUpdated:
            self.pan(pinch.centerPoint() - pinch.lastCenterPoint())
            self.zoom(pinch.scaleFactor(), self.viewport().mapFromGlobal(pinch.centerPoint()))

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

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        """Qt calls this to paint what lies over the picture: the overlays, and any message."""
        area = self.box.sceneBoundingRect()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.picture.image is not None and not self.overlays_hidden:
            layers = [(overlay, self.look.opacity) for overlay in self.overlays.values()]
            for overlay, opacity in (*layers, (self.tool.paint, 1.0)):
                painter.save()
                painter.setOpacity(opacity)
                painter.setClipRect(area)
                painter.setTransform(self.box.childGroup.sceneTransform(), combine=True)
                try:
                    overlay(painter)
                except Exception as error:  # PySide would crash the program on an error that leaves this method
                    sys.excepthook(type(error), error, error.__traceback__)
                painter.restore()
        if self.message:
            painter.setPen(QColor(theme.colours.faint))
            painter.drawText(
                area.adjusted(16, 0, -16, 0), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message
            )
