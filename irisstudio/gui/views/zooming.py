"""A widget that shows part of a picture, and zooms and pans by wheel, trackpad and touchscreen.

Positions here follow the project's rule: (0, 0) is the centre of the first pixel.
"""

import math
import sys

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QInputDevice, QNativeGestureEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QGestureEvent, QPinchGesture, QSizePolicy, QWidget

from irisstudio.core.arrays import Shape
from irisstudio.core.geometry import Point

ZOOM_PER_NOTCH = 1.25
NOTCH = 120  # a wheel's angle for one click
LARGEST_PIXEL = 80  # screen pixels
SMALLEST_PICTURE = 60  # screen pixels

FIT_MARGIN = 0.01  # of the picture's size


def rectangle_of(shape: Shape) -> QRectF:
    return QRectF(-0.5, -0.5, shape[1], shape[0])


def magnification(transform: QTransform) -> tuple[float, float]:
    """Screen pixels to one of the picture, along its x and its y, however it is turned."""
    return math.hypot(transform.m11(), transform.m12()), math.hypot(transform.m21(), transform.m22())


class ZoomingView(QWidget):
    """The picture fills the `contentsRect`."""

    moved = Signal()
    """The user has zoomed or panned."""

    def __init__(self) -> None:
        super().__init__()
        self.shape: Shape | None = None
        """The height and the width of the whole picture, if there is one."""
        self.turning = QTransform()
        """Applied to the picture first. Areas are in the coordinates that result."""
        self._wanted = QRectF(0, 0, 1, 1)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 90)
        if sys.platform != "darwin":  # it has no touchscreens, and would send the trackpad's touches
            self.grabGesture(Qt.GestureType.PinchGesture)

    # Between the screen and the picture

    @property
    def on_screen(self) -> QRectF:
        """The part of the widget that the picture may cover. It is never empty."""
        room = QRectF(self.contentsRect())
        return QRectF(room.left(), room.top(), max(room.width(), 1), max(room.height(), 1))

    @property
    def area(self) -> QRectF:
        """What is in view."""
        return self._area_for(self._wanted)

    def _area_for(self, wanted: QRectF) -> QRectF:
        """The area that shows all of a wanted one, with square pixels."""
        size = self.on_screen.size().scaled(wanted.size(), Qt.AspectRatioMode.KeepAspectRatioByExpanding)
        area = QRectF(QPointF(), size)
        area.moveCenter(wanted.center())
        return area

    def _area_to_screen(self) -> QTransform:
        area = self.area
        room = self.on_screen
        across = room.width() / area.width()
        down = room.height() / area.height()
        return QTransform(across, 0, 0, down, room.left() - across * area.left(), room.top() - down * area.top())

    def to_screen(self) -> QTransform:
        return self.turning * self._area_to_screen()

    def screen_point(self, x: float, y: float) -> QPointF:
        return self.to_screen().map(QPointF(x, y))

    def picture_point(self, on_screen: QPointF) -> Point:
        point = self.to_screen().inverted()[0].map(on_screen)
        return point.x(), point.y()

    @property
    def pixel_size(self) -> float:
        """Picture pixels to one on the screen."""
        return self.area.width() / self.on_screen.width()

    # Zooming and panning

    def show_area(self, wanted: QRectF) -> None:
        """Show all of an area, also after the widget is resized."""
        if wanted.isValid():
            self._wanted = wanted
            self.update()

    def fit(self) -> None:
        """Show the whole picture."""
        if self.shape:
            margin = FIT_MARGIN * min(self.shape)
            self.show_area(rectangle_of(self.shape).adjusted(-margin, -margin, margin, margin))

    def zoom(self, factor: float, on_screen: QPointF | None = None) -> None:
        """Magnify about a point of the screen, or about the middle."""
        if self.shape is None:
            return
        centre = self.area.center() if on_screen is None else self._area_to_screen().inverted()[0].map(on_screen)
        scale = 1 / self._allowed_zoom(factor, self.shape)
        area = self.area
        self._move_to(QRectF(centre + (area.topLeft() - centre) * scale, area.size() * scale))

    def _allowed_zoom(self, factor: float, shape: Shape) -> float:
        least = min(SMALLEST_PICTURE / max(shape) * self.pixel_size, 1)
        most = max(LARGEST_PIXEL * self.pixel_size, 1)
        return min(max(factor, least), most)

    def pan(self, on_screen: QPointF) -> None:
        self._move_to(self.area.translated(on_screen * -self.pixel_size))

    def _move_to(self, area: QRectF) -> None:
        self.show_area(area)
        self.moved.emit()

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

    def event(self, event: QEvent) -> bool:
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
        return super().event(event)

    def _follow_pinch(self, pinch: QPinchGesture) -> None:
        """Two fingers on a touchscreen zoom and pan."""
        if pinch.state() == Qt.GestureState.GestureUpdated:
            self.pan(pinch.centerPoint() - pinch.lastCenterPoint())
            self.zoom(pinch.scaleFactor(), self.mapFromGlobal(pinch.centerPoint()))
