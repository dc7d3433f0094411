"""The key to a heatmap."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from irisstudio.core.arrays import Array
from irisstudio.gui.views.sheet import as_qimage, colour_table


class ColourBar(QWidget):
    def __init__(self, title: str = "", low: float = 0, high: float = 1, colours: str = "viridis") -> None:
        super().__init__()
        self.setFixedHeight(self.fontMetrics().height() + 16)
        self.setMinimumWidth(180)
        self.set_scale(title, low, high, colours)

    def set_scale(self, title: str, low: float, high: float, colours: str | Array = "viridis") -> None:
        """Show a scale from `low` to `high`. `colours` is the name of a colour map, or its 256 RGB bytes."""
        self._colours = colours
        self._texts = f"{low:.3g}", title, f"{high:.3g}"
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        table = colour_table(self._colours) if isinstance(self._colours, str) else self._colours
        ramp = as_qimage(table[None])
        with QPainter(self) as painter:
            painter.drawImage(QRect(0, 2, self.width(), 10), ramp)
            painter.setPen(self.palette().placeholderText().color())
            sides = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight
            for text, side in zip(self._texts, sides, strict=True):
                painter.drawText(self.rect(), side | Qt.AlignmentFlag.AlignBottom, text)
