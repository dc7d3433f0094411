"""The brush and the eraser, on the eye or on the strip."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject, QPointF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QSlider, QWidget

from irisstudio.core.annotate import strokes
from irisstudio.core.annotate.categories import Category
from irisstudio.core.annotate.selection import Takes, taken
from irisstudio.core.annotate.strokes import Ink
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import Point
from irisstudio.core.segmentation import Raster, Segmentation
from irisstudio.gui.theme import GREEN, pen, swatch
from irisstudio.gui.views.overlays import GLINT, LASH, LEFT_OUT
from irisstudio.gui.views.picture import PictureView
from irisstudio.gui.views.strip import StripView
from irisstudio.gui.views.tools.editing import EditTool
from irisstudio.gui.views.zooming import magnification
from irisstudio.gui.widgets.basic import label, panel, row

SMALLEST_SIZE = 2
LARGEST_SIZE = 120
INK_NAMES = {Ink.LASH: "Lashes", Ink.GLINT: "Reflection", Ink.NOT_IRIS: "Not iris", Ink.IRIS: "Iris"}
INK_COLOURS = {Ink.LASH: LASH, Ink.GLINT: GLINT, Ink.NOT_IRIS: LEFT_OUT, Ink.IRIS: GREEN}
TAKES_NAMES: dict[Takes, str] = {
    "all": "All pixels",
    "dark": "Dark only",
    "bright": "Bright only",
    "outside": "Spare the iris",
}
OFF_THE_IRIS = "That is not on the visible iris, where lashes and reflections are marked."


def ink_name(ink: Ink | Category) -> str:
    return ink.name if isinstance(ink, Category) else INK_NAMES[ink]


def ink_colour(ink: Ink | Category) -> str:
    return ink.colour if isinstance(ink, Category) else INK_COLOURS[ink]


class Brush(QObject):
    """The ink, the size and the pixels taken, which the tools of several views share."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.inks: list[Ink | Category] = list(INK_NAMES)
        self.ink: Ink | Category = Ink.LASH
        self.is_ink_chosen = False
        """Until the user chooses an ink, the wand suits it to each patch."""
        self.size = 16
        """The width in screen pixels, so that one size suits any image, and zooming in paints finer."""
        self.is_being_sized = False
        self._takes: dict[Ink | Category, Takes] = {}

    def offer(self, categories: Iterable[Category]) -> None:
        """Make a project's own region classes inks too."""
        regions = {category.id: category for category in categories if category.kind == "region"}
        self.inks = [*INK_NAMES, *regions.values()]
        if isinstance(self.ink, Category):
            self.ink = regions.get(self.ink.id, Ink.LASH)
        self.changed.emit()

    def set_ink(self, ink: Ink | Category, *, is_chosen: bool = True) -> None:
        self.ink = ink
        self.is_ink_chosen = is_chosen
        self.changed.emit()

    def next_ink(self) -> None:
        self.set_ink(self.inks[(self.inks.index(self.ink) + 1) % len(self.inks)])

    @property
    def takes(self) -> Takes:
        """Which pixels the brush paints.

        Each ink keeps its own choice, since lashes are dark and reflections bright.
        """
        is_sclera = isinstance(self.ink, Category) and self.ink.name.casefold() == "sclera"
        return self._takes.get(self.ink, "outside" if is_sclera else "all")

    @property
    def possible_takes(self) -> list[Takes]:
        return [takes for takes in TAKES_NAMES if takes != "outside" or isinstance(self.ink, Category)]

    def set_takes(self, takes: Takes) -> None:
        self._takes[self.ink] = takes
        self.changed.emit()

    def next_takes(self) -> None:
        possible = self.possible_takes
        self.set_takes(possible[(possible.index(self.takes) + 1) % len(possible)])

    def set_size(self, size: int) -> None:
        self.size = min(max(size, SMALLEST_SIZE), LARGEST_SIZE)
        self.changed.emit()

    def show_size(self, is_being_sized: bool) -> None:
        self.is_being_sized = is_being_sized
        self.changed.emit()

    def grow(self, factor: float) -> None:
        """Change the brush's size by a factor, and by at least one pixel."""
        change = round(self.size * factor) - self.size
        self.set_size(self.size + (change or (1 if factor > 1 else -1)))


class InkTool(EditTool):
    """A tool that puts the brush's ink on some pixels, or with Shift takes that ink away."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, view: PictureView, brush: Brush, is_assisted: Callable[[], bool] = lambda: False) -> None:
        super().__init__(view, is_assisted)
        self.brush = brush
        self.erases = False
        self._has_met_iris = False

    def begin_inking(self, modifiers: Qt.KeyboardModifier) -> None:
        self.erases = bool(modifiers & Qt.KeyboardModifier.ShiftModifier)
        self._has_met_iris = False
        self.begin("Erase" if self.erases else f"Paint {ink_name(self.brush.ink).lower()}")

    def inked(self, segmentation: Segmentation, covered: Raster, takes: Takes) -> Segmentation:
        assert self.view.document and self.view.document.pixels is not None
        if self.erases:
            return strokes.erased(segmentation, covered, self.brush.ink)
        if not self._has_met_iris:
            self._has_met_iris = strokes.meets_iris(segmentation, covered)
        chosen = taken(self.view.document.pixels, segmentation, covered, takes)
        return strokes.painted(segmentation, chosen, self.brush.ink)

    def finish(self) -> None:
        gesture = self.gesture
        is_for_iris = isinstance(self.brush.ink, Ink) and not self.erases
        if gesture and is_for_iris and gesture.now == gesture.start and not self._has_met_iris:
            gesture.document.model.said.emit(OFF_THE_IRIS)
        super().finish()


class BrushTool(InkTool):
    def __init__(self, view: PictureView, brush: Brush, is_assisted: Callable[[], bool] = lambda: False) -> None:
        super().__init__(view, brush, is_assisted)
        self._eye: Eye | None = None
        brush.changed.connect(view.redraw)

    def _radii(self) -> tuple[float, float]:
        across, down = magnification(self.view.to_screen())
        return self.brush.size / 2 / across, self.brush.size / 2 / down

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        if self.segmentation is None or self.view.document is None:
            return False
        self.begin_inking(modifiers)
        # Boundaries that are fitted to an imported mask shift as it is painted; a stroke keeps to the first ones.
        self._eye = self.view.document.eye
        self.cursor_at = x, y
        self.drag(x, y)
        return True

    def drag(self, x: float, y: float) -> None:
        if self.gesture:
            covered = self._swept(self.cursor_at or (x, y), (x, y))
            self.gesture.show(self.inked(self.gesture.now, covered, self.brush.takes))
        self.hover(x, y)

    def release(self, x: float, y: float) -> None:
        if self.cursor_at != (x, y):
            self.drag(x, y)
        self.finish()

    def leave(self) -> None:
        if not self.gesture:
            super().leave()

    def _swept(self, start: Point, end: Point) -> Raster:
        document = self.view.document
        assert document and document.pixels is not None
        shape = document.pixels.shape[:2]
        if not isinstance(self.view, StripView):
            return strokes.swept(start, end, self._radii()[0], shape)
        if self._eye is None:
            return strokes.NOTHING
        start, end = ((column + self.view.shift, strip_row) for column, strip_row in (start, end))
        return strokes.swept_on_strip(self._eye.segmentation, start, end, self._radii(), shape)

    def paint(self, painter: QPainter) -> None:
        """Draw a ring as wide as the brush: under the mouse, or in the middle while its slider is held."""
        centre = self.cursor_at
        if centre is None and self.brush.is_being_sized:
            middle = self.view.area.center()
            centre = middle.x(), middle.y()
        if centre:
            for nib in (pen("black", 3), pen("white", 1)):
                painter.setPen(nib)
                painter.drawEllipse(QPointF(*centre), *self._radii())


class EraserTool(BrushTool):
    """Takes away paint of every ink."""

    def begin_inking(self, modifiers: Qt.KeyboardModifier) -> None:
        self.erases = True
        self.begin("Erase")

    def inked(self, segmentation: Segmentation, covered: Raster, takes: Takes) -> Segmentation:
        return strokes.painted(segmentation, covered, Ink.ERASE)


class BrushOptions(QWidget):
    """A brush's ink, the pixels that it takes, and its size, for a toolbar."""

    def __init__(self, brush: Brush) -> None:
        super().__init__()
        self._brush = brush
        self.ink = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.ink.setMaximumWidth(130)
        self.ink.setToolTip(
            "Lashes and reflections stay in the iris mask, and leave the usable one.\n"
            "Not iris leaves both. Iris adds to an imported mask."
        )
        self.ink.activated.connect(lambda index: brush.set_ink(brush.inks[index]))
        self.takes = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.takes.setToolTip("Which pixels take the ink. With dark only, one wide stroke finds the lashes under it.")
        self.takes.activated.connect(lambda index: brush.set_takes(brush.possible_takes[index]))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(SMALLEST_SIZE, LARGEST_SIZE)
        self.slider.setFixedWidth(70)
        self.slider.setToolTip("The brush's width on the screen. Zoom in to paint finer.")
        self.slider.valueChanged.connect(brush.set_size)
        self.slider.sliderPressed.connect(lambda: brush.show_size(True))
        self.slider.sliderReleased.connect(lambda: brush.show_size(False))
        self.width_text = label(role="faint", wrap=False)
        self.width_text.setMinimumWidth(self.fontMetrics().horizontalAdvance(f"{LARGEST_SIZE} px"))
        self.sizing = panel(row(self.slider, self.width_text, spacing=4))
        for control in (self.ink, self.takes, self.slider):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(row(self.ink, self.takes, self.sizing))
        brush.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        brush = self._brush
        self.slider.setValue(brush.size)
        self.width_text.setText(f"{brush.size} px")
        self.ink.clear()
        for ink in brush.inks:
            self.ink.addItem(swatch(ink_colour(ink)), ink_name(ink))
        self.ink.setCurrentIndex(brush.inks.index(brush.ink))
        self.takes.clear()
        self.takes.addItems([TAKES_NAMES[takes] for takes in brush.possible_takes])
        self.takes.setCurrentIndex(brush.possible_takes.index(brush.takes))
