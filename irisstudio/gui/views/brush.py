"""The brush and the eraser, on the eye or on the strip."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QPointF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QSlider, QWidget

from irisstudio.core.eye import Eye
from irisstudio.core.segmentation import Raster
from irisstudio.core.strokes import Ink, painted, swept, swept_on_strip
from irisstudio.gui.theme import pen
from irisstudio.gui.views.editing import EditTool
from irisstudio.gui.views.picture import PictureView, magnification
from irisstudio.gui.views.strip import StripView
from irisstudio.gui.widgets.basic import label, row

SIZES = 2, 120
INKS = {"Lashes": Ink.LASH, "Glint": Ink.GLINT, "Not iris": Ink.NOT_IRIS, "Iris": Ink.IRIS}


class Brush(QObject):
    """The ink and the size, which the tools of several views share."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.ink = Ink.LASH
        self.size = 16
        """The width in screen pixels, so that one size suits any image, and zooming in paints finer."""

    def set_ink(self, ink: Ink) -> None:
        self.ink = ink
        self.changed.emit()

    def set_size(self, size: int) -> None:
        self.size = min(max(size, SIZES[0]), SIZES[1])
        self.changed.emit()

    def grow(self, factor: float) -> None:
        self.set_size(round(self.size * factor) if round(self.size * factor) != self.size else self.size + 1)


class BrushTool(EditTool):
    """Shift erases."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(
        self, view: PictureView, brush: Brush, is_assisted: Callable[[], bool] = lambda: False, erases: bool = False
    ) -> None:
        super().__init__(view, is_assisted)
        self._brush, self._erases = brush, erases
        self._ink = brush.ink
        self._eye: Eye | None = None
        brush.changed.connect(view.redraw)

    def _radii(self) -> tuple[float, float]:
        across, down = magnification(self.view.to_screen())
        return self._brush.size / 2 / across, self._brush.size / 2 / down

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        if self.segmentation is None or (self.segmentation.limbus is None and self.segmentation.base is None):
            return False
        self._ink = Ink.ERASE if self._erases or modifiers & Qt.KeyboardModifier.ShiftModifier else self._brush.ink
        gesture = self.begin("Erase" if self._ink is Ink.ERASE else f"Paint {self._ink.value}")
        # Boundaries that are fitted to an imported mask shift as it is painted; a stroke keeps to the first ones.
        self.cursor_at, self._eye = (x, y), gesture.document.eye
        self.drag(x, y)
        return True

    def drag(self, x: float, y: float) -> None:
        if self.gesture and (covered := self._swept(self.cursor_at or (x, y), (x, y))):
            self.gesture.show(painted(self.gesture.now, covered, self._ink))
        self.hover(x, y)

    def release(self, x: float, y: float) -> None:
        if self.cursor_at != (x, y):
            self.drag(x, y)
        self.finish()

    def leave(self) -> None:
        if not self.gesture:
            super().leave()

    def _swept(self, start: tuple[float, float], end: tuple[float, float]) -> Raster | None:
        document = self.view.document
        assert document and document.pixels is not None
        shape = document.pixels.shape[:2]
        if not isinstance(self.view, StripView):
            return swept(start, end, self._radii()[0], shape)
        if self._eye is None:
            return None
        start, end = ((column + self.view.shift, strip_row) for column, strip_row in (start, end))
        return swept_on_strip(self._eye.segmentation, start, end, self._radii(), shape)

    def paint(self, painter: QPainter) -> None:
        if self.cursor_at:
            for nib in (pen("black", 3), pen("white", 1, dashed=self._erases)):
                painter.setPen(nib)
                painter.drawEllipse(QPointF(*self.cursor_at), *self._radii())


class BrushOptions(QWidget):
    """A brush's ink and size, for a toolbar."""

    def __init__(self, brush: Brush) -> None:
        super().__init__()
        self._brush = brush
        self.ink = QComboBox()
        self.ink.addItems(list(INKS))
        self.ink.setToolTip(
            "Lashes and glints stay in the iris mask and leave the usable one.\n"
            "Not iris leaves both. Iris adds to an imported mask."
        )
        self.ink.textActivated.connect(lambda name: brush.set_ink(INKS[name]))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(*SIZES)
        for control in (self.ink, self.slider):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.slider.setFixedWidth(80)
        self.slider.setToolTip("The brush's width on the screen")
        self.slider.valueChanged.connect(brush.set_size)
        self.setLayout(row(self.ink, label("Size", "faint", wrap=False), self.slider))
        brush.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        self.slider.setValue(self._brush.size)
        self.ink.setCurrentText(next((name for name, ink in INKS.items() if ink is self._brush.ink), ""))
