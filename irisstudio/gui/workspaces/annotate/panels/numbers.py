"""The boundaries as numbers that can be typed."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QSizePolicy, QWidget

from irisstudio.core.geometry import Boundary
from irisstudio.core.reshape import SMALLEST_RADIUS, form_of, grown
from irisstudio.core.segmentation import PARTS, Segmentation
from irisstudio.gui.theme import SHAPE_COLOURS
from irisstudio.gui.widgets.basic import label

FARTHEST = 99_999
FIELDS = {
    "x": ("x ", "Centre, in pixels from the middle of the first column", -FARTHEST, FARTHEST),
    "y": ("y ", "Centre, in pixels from the middle of the first row", -FARTHEST, FARTHEST),
    "radius": ("r ", "Radius in pixels, of the circle with the same area", SMALLEST_RADIUS, FARTHEST),
    "a": ("a ", "The semi-axis that lies at the angle, in pixels", SMALLEST_RADIUS, FARTHEST),
    "b": ("b ", "The semi-axis across it, in pixels", SMALLEST_RADIUS, FARTHEST),
    "angle": ("θ ", "The angle of a, in degrees counter-clockwise from 3 o'clock", -360, 360),
}


def with_number(boundary: Boundary, name: str, value: float) -> Boundary:
    change: dict[str, Any] = {name: value}
    return grown(boundary, value - boundary.radius) if name == "radius" else replace(boundary, **change)


class _Number(QDoubleSpinBox):
    entered = Signal()

    def __init__(self, prefix: str, tip: str, low: float, high: float) -> None:
        super().__init__(decimals=1, prefix=prefix, minimum=low, maximum=high)
        self.setToolTip(tip)
        self.setKeyboardTracking(False)
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_value(self, value: float | None) -> None:
        """Show a number without signalling a change; a dash for None."""
        self.blockSignals(True)
        if self.isEnabled() != (value is not None):  # a special text lays the whole inspector out again
            self.setEnabled(value is not None)
            self.setSpecialValueText("–" if value is None else "")
        self.setValue(self.minimum() if value is None else value)
        self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the inspector must not move a circle

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()


class NumbersPanel(QWidget):
    typed = Signal(str, str, float)
    """A part, a name in `FIELDS`, and its new value."""
    entered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fields = {(part, name): _Number(*about) for part in PARTS for name, about in FIELDS.items()}
        self._forms = {part: label(role="faint", wrap=False) for part in PARTS}
        self._shown: dict[str, Boundary | None] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        grid.setColumnMinimumWidth(0, self.fontMetrics().horizontalAdvance("contour") + 10)
        for k, part in enumerate(PARTS):
            title = label(part.title(), wrap=False)
            title.setStyleSheet(f"border: 0; border-left: 3px solid {SHAPE_COLOURS[part]}; padding-left: 1px")
            self._forms[part].setIndent(7)
            grid.addWidget(title, 2 * k, 0)
            grid.addWidget(self._forms[part], 2 * k + 1, 0)
            for place, name in enumerate(FIELDS):
                field = self.fields[part, name]
                field.valueChanged.connect(partial(self.typed.emit, part, name))
                field.entered.connect(self.entered)
                grid.addWidget(field, 2 * k + place // 3, 1 + place % 3)
                grid.setColumnStretch(1 + place % 3, 1)

    def show_boundaries(self, segmentation: Segmentation) -> None:
        for part in PARTS:
            boundary = segmentation.boundary(part)
            if part in self._shown and self._shown[part] is boundary:
                continue
            self._shown[part] = boundary
            self._forms[part].setText(form_of(boundary) if boundary else "none")
            for name in FIELDS:
                self.fields[part, name].show_value(getattr(boundary, name, None))
