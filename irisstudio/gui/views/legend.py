"""The key to a plot. It wraps between its entries, and never inside one."""

from collections.abc import Iterator
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from irisstudio.figures.chart import Chart, Rule, Series
from irisstudio.gui.theme import tint
from irisstudio.gui.views.plot import SERIES, rule_pen, series_pen
from irisstudio.gui.widgets.basic import plain_tip

SAMPLE, AFTER_SAMPLE, BETWEEN, MARGIN = 24, 5, 14, 4  # pixels


@dataclass(frozen=True)
class _Entry:
    shown: Series | Rule
    left: float
    line: int
    text: str


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: list[Series | Rule] = []
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    @property
    def names(self) -> list[str]:
        return [each.name for each in self._shown]

    def show_chart(self, chart: Chart | None) -> None:
        parts: list[Series | Rule] = [*chart.series, *chart.rules] if chart else []
        self._shown = [each for each in parts if each.name]
        self.setToolTip(plain_tip("\n".join(self.names)))
        self.setVisible(bool(self._shown))
        self.updateGeometry()
        self.update()

    def _entries(self, width: int) -> Iterator[_Entry]:
        metrics = self.fontMetrics()
        room_for_text = width - 2 * MARGIN - SAMPLE - AFTER_SAMPLE
        left = MARGIN
        line = 0
        for each in self._shown:
            text = metrics.elidedText(each.name, Qt.TextElideMode.ElideMiddle, room_for_text)
            length = SAMPLE + AFTER_SAMPLE + metrics.horizontalAdvance(text)
            if left > MARGIN and left + length > width - MARGIN:
                left = MARGIN
                line = line + 1
            yield _Entry(each, left, line, text)
            left += length + BETWEEN

    def heightForWidth(self, width: int) -> int:
        lines = 1 + max((entry.line for entry in self._entries(width)), default=0)
        return lines * self.fontMetrics().height() + MARGIN

    def sizeHint(self) -> QSize:
        return QSize(0, self.heightForWidth(self.width()))

    def paintEvent(self, event: QPaintEvent) -> None:
        height = self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for entry in self._entries(self.width()):
                top = entry.line * height
                _paint_sample(painter, entry.shown, QRectF(entry.left, top, SAMPLE, height))
                painter.setPen(self.palette().text().color())
                painter.drawText(
                    QPointF(entry.left + SAMPLE + AFTER_SAMPLE, top + self.fontMetrics().ascent()), entry.text
                )


def _paint_sample(painter: QPainter, shown: Series | Rule, area: QRectF) -> None:
    middle = area.center()
    if isinstance(shown, Series) and shown.is_histogram:
        painter.fillRect(area.adjusted(6, 3, 0, -3), tint(SERIES[shown.colour], 170))
    elif isinstance(shown, Series) and shown.is_dots:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(SERIES[shown.colour]))
        painter.drawEllipse(middle, 3, 3)
    else:
        painter.setPen(series_pen(shown) if isinstance(shown, Series) else rule_pen(shown))
        painter.drawLine(QPointF(area.left(), middle.y()), QPointF(area.right(), middle.y()))
