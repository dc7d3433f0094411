import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.overlays import _Line
from irisstudio.gui.views.picture import Tool
from irisstudio.gui.views.strip import StripView
from irisstudio.gui.widgets.basic import column, panel

SPOT = 37, 21
AT = QPointF(210, 95)


class Recorder(Tool):
    def press(self, x, y, modifiers):
        self.pressed = x, y
        return True


@pytest.fixture
def view(qtbot):
    """A black picture with one white pixel."""
    view = EyeView()
    qtbot.addWidget(window := panel(column(view)))
    window.resize(400, 300)
    window.show()
    pixels = np.zeros((60, 80), np.uint8)
    pixels[SPOT[::-1]] = 255
    view.show_pixels(pixels)
    view.fit()
    QApplication.processEvents()
    yield view


def scroll(view, angle, pixels=(0, 0), phase=Qt.ScrollPhase.NoScrollPhase):
    plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    event = QWheelEvent(AT, view.mapToGlobal(AT), QPoint(*pixels), QPoint(0, angle), *plain, phase, False)
    QApplication.sendEvent(view, event)


def click(view, point):
    view.set_tool(tool := Recorder())
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=point)
    return tool.pressed


@pytest.mark.parametrize("factor", [0.5, 1, 3.7, 15])
def test_a_click_lands_on_the_sub_pixel_that_is_drawn_there(view, factor):
    view.zoom(factor, view.screen_point(*SPOT))
    drawn = view.grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    levels = np.frombuffer(drawn.constBits(), np.uint8).reshape(drawn.height(), -1)[:, : drawn.width()]
    rows, columns = np.nonzero(levels == 255)
    # On screen, a mouse position is the corner of a pixel.
    for x, y, offset in ((columns.min(), rows.min(), -0.5), (columns.max() + 1, rows.max() + 1, 0.5)):
        landed = click(view, QPoint(x, y))
        assert landed == pytest.approx(np.add(SPOT, offset), abs=0.51 * view.pixel_size)


def test_the_wheel_and_a_pinch_zoom_about_the_cursor(view):
    under, size = click(view, AT.toPoint()), view.pixel_size
    scroll(view, 240)
    pinch = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice(), 2
    QApplication.sendEvent(view, QNativeGestureEvent(*pinch, AT, AT, AT, 0.2, QPointF()))
    assert click(view, AT.toPoint()) == pytest.approx(under)
    assert size / view.pixel_size == pytest.approx(1.25**2 * 1.2)


def test_a_pinch_on_a_touchscreen_zooms(view):
    screen, size = QTest.createTouchDevice(), view.pixel_size
    window = view.window().windowHandle()
    QTest.touchEvent(window, screen).press(0, QPoint(180, 150)).press(1, QPoint(220, 150)).commit()
    for spread in range(22, 42, 2):
        QTest.touchEvent(window, screen).move(0, QPoint(200 - spread, 150)).move(1, QPoint(200 + spread, 150)).commit()
    QTest.touchEvent(window, screen).release(0, QPoint(160, 150)).release(1, QPoint(240, 150)).commit()
    assert size / view.pixel_size == pytest.approx(2, rel=0.12)


def test_two_fingers_and_the_right_button_pan(view):
    before = view.screen_point(*SPOT)
    scroll(view, 40, (12, 20), Qt.ScrollPhase.ScrollUpdate)
    QTest.mousePress(view, Qt.MouseButton.RightButton, pos=QPoint(100, 100))
    QTest.mouseMove(view, QPoint(130, 95))
    QTest.mouseRelease(view, Qt.MouseButton.RightButton, pos=QPoint(130, 95))
    assert (view.screen_point(*SPOT) - before).toTuple() == pytest.approx((42, 15))


def test_zoom_has_limits(view):
    for angle, size in ((12_000, 1 / 80), (-12_000, 80 / 60)):
        scroll(view, angle)
        assert view.pixel_size == pytest.approx(size)


def test_the_strip_labels_both_ends_of_the_turn(qtbot):
    qtbot.addWidget(view := StripView())
    view.resize(700, 150)
    view.show()
    QApplication.processEvents()
    assert list(view.degree_marks()) == [f"{degrees}°" for degrees in range(0, 361, 45)]


def test_the_strip_zooms_along_its_length_and_stays_within_its_ends(qtbot):
    qtbot.addWidget(view := StripView())
    view.resize(700, 150)
    view.show_pixels(np.zeros((64, 512), np.uint8))
    view.zoom(100)
    view.pan(QPointF(1e5, 50))
    assert view.area.getRect() == (-0.5, -0.5, 32, 64)
    view.zoom(0.001)
    assert view.area.getRect() == (-0.5, -0.5, 512, 64)


def test_a_heatmap_takes_the_colours_of_its_scale_and_is_clear_at_nan(qtbot):
    qtbot.addWidget(view := StripView())
    view.show_pixels(np.full((64, 512), 200, np.uint8))
    view.heatmap.opacity = 1
    view.show_heatmap(np.tile(np.repeat([1, 2, 9, np.nan], 128), (64, 1)), 2, 3)
    drawn = view.grab().toImage()
    colours = [drawn.pixelColor(view.screen_point(column, 30).toPoint()).name() for column in range(64, 512, 128)]
    assert colours == ["#440154", "#440154", "#fde725", "#c8c8c8"]


def test_a_line_is_drawn_alike_however_its_points_lie_in_memory(view):
    points = np.array([(5.0, 5), (60, 10), (70, 50), (10, 40)])
    drawn = []
    for laid_out in (points, np.asfortranarray(points)):
        view.overlays = {"line": _Line(laid_out).paint}
        drawn.append(view.grab().toImage())
    assert drawn[0] == drawn[1]
