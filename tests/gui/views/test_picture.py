import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QNativeGestureEvent, QPainter, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.picture import Tool
from irisstudio.gui.views.strip import StripView

SPOT = 37, 21
AT = QPointF(210, 95)


class Recorder(Tool):
    def press(self, x, y, modifiers):
        self.pressed = x, y
        return True


@pytest.fixture
def view(qtbot):
    """A black picture with one white pixel."""
    qtbot.addWidget(view := EyeView())
    view.resize(400, 300)
    view.show()
    pixels = np.zeros((60, 80), np.uint8)
    pixels[SPOT[::-1]] = 255
    view.show_pixels(pixels)
    view.fit()
    QApplication.processEvents()
    return view


def scroll(view, angle, pixels=(0, 0), phase=Qt.ScrollPhase.NoScrollPhase):
    plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    event = QWheelEvent(AT, view.mapToGlobal(AT), QPoint(*pixels), QPoint(0, angle), *plain, phase, False)
    QApplication.sendEvent(view.viewport(), event)


def click(view, point):
    view.set_tool(tool := Recorder())
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=point)
    return tool.pressed


@pytest.mark.parametrize("factor", [0.5, 1, 3.7, 15])
def test_a_click_lands_on_the_sub_pixel_that_is_drawn_there(view, factor):
    view.zoom(factor, view.screen_point(*SPOT))
    drawn = view.viewport().grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    levels = np.frombuffer(drawn.constBits(), np.uint8).reshape(drawn.height(), -1)[:, : drawn.width()]
    rows, columns = np.nonzero(levels == 255)
    # On screen, a mouse position is the corner of a pixel.
    for column, row, offset in ((columns.min(), rows.min(), -0.5), (columns.max() + 1, rows.max() + 1, 0.5)):
        landed = click(view, QPoint(column, row))
        assert landed == pytest.approx(np.add(SPOT, offset), abs=0.51 * view.pixel_size)


def test_the_wheel_and_a_pinch_zoom_about_the_cursor(view):
    under, size = click(view, AT.toPoint()), view.pixel_size
    scroll(view, 240)
    pinch = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice(), 2
    QApplication.sendEvent(view.viewport(), QNativeGestureEvent(*pinch, AT, AT, AT, 0.2, QPointF()))
    assert click(view, AT.toPoint()) == pytest.approx(under)
    assert size / view.pixel_size == pytest.approx(1.25**2 * 1.2)


def test_a_pinch_on_a_touchscreen_zooms(view):
    screen, size = QTest.createTouchDevice(), view.pixel_size
    window = view.windowHandle()
    QTest.touchEvent(window, screen).press(0, QPoint(180, 150)).press(1, QPoint(220, 150)).commit()
    for spread in range(22, 42, 2):
        QTest.touchEvent(window, screen).move(0, QPoint(200 - spread, 150)).move(1, QPoint(200 + spread, 150)).commit()
    QTest.touchEvent(window, screen).release(0, QPoint(160, 150)).release(1, QPoint(240, 150)).commit()
    view.box.updateMatrix()
    assert size / view.pixel_size == pytest.approx(2, rel=0.12)


def test_two_fingers_and_the_right_button_pan(view):
    before = view.screen_point(*SPOT)
    scroll(view, 40, (12, 20), Qt.ScrollPhase.ScrollUpdate)
    QTest.mousePress(view.viewport(), Qt.MouseButton.RightButton, pos=QPoint(100, 100))
    QTest.mouseMove(view.viewport(), QPoint(130, 95))
    QTest.mouseRelease(view.viewport(), Qt.MouseButton.RightButton, pos=QPoint(130, 95))
    assert (view.screen_point(*SPOT) - before).toTuple() == pytest.approx((42, 15))


def test_zoom_has_limits(view):
    for angle, size in ((12_000, 1 / 80), (-12_000, 80 / 60)):
        scroll(view, angle)
        view.box.updateMatrix()
        assert view.pixel_size == pytest.approx(size)


def test_the_strip_labels_both_ends_of_the_turn(qtbot):
    qtbot.addWidget(view := StripView())
    view.resize(700, 150)
    view.show()
    QApplication.processEvents()
    canvas = QImage(1, 1, QImage.Format.Format_RGB32)
    with QPainter(canvas) as painter:
        _, _, texts = view.frame.axis("bottom").generateDrawSpecs(painter)
    assert [text for *_, text in texts] == [f"{degrees}°" for degrees in range(0, 361, 45)]
