"""A line of distances, with a dot for each other image of the eye."""

from dataclasses import dataclass
from itertools import cycle
from operator import itemgetter
from statistics import median

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from irisstudio.gui.theme import pen, theme
from irisstudio.gui.widgets.basic import plain_tip

DOT = 4.0  # its radius in screen pixels
LANES = 0, -8, 8
SCALE_END = 1.4  # thresholds


@dataclass(frozen=True)
class MateDistance:
    image: str
    distances: dict[str, float]
    matcher: str
    threshold: float
    is_complete: bool

    @property
    def median(self) -> float:
        return median(self.distances.values())


class DistanceScale(QWidget):
    """A dot for each image on a line of distances: filled for a match, hollow beyond the threshold."""

    opened = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.reading: MateDistance | None = None
        self.before: float | None = None
        self.message = ""
        self.setMouseTracking(True)
        self.setFixedHeight(2 * self.fontMetrics().height() + 30)

    def _place(self, distance: float) -> QPointF:
        assert self.reading
        distances = self.reading.distances.values()
        low = min(0, *distances)
        high = max(SCALE_END * self.reading.threshold, *distances)
        share = (distance - low) / (high - low or 1)
        margin = DOT + 1
        return QPointF(margin + share * (self.width() - 2 * margin), self.height() / 2)

    def dots(self) -> dict[str, QPointF]:
        """Each image's place on the scale. Neighbours stand at different heights, so that they can be told apart."""
        ranked = sorted(self.reading.distances.items(), key=itemgetter(1)) if self.reading else []
        dots = {}
        for (name, distance), lane in zip(ranked, cycle(LANES)):
            dots[name] = self._place(distance) + QPointF(0, lane)
        return dots

    def image_at(self, point: QPointF) -> str | None:
        gaps = {name: (dot - point).manhattanLength() for name, dot in self.dots().items()}
        return min((name for name in gaps if gaps[name] < 3 * DOT), key=gaps.__getitem__, default=None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        tip = "Lower is more alike. Click a dot to open that pair in Match."
        if self.reading and (name := self.image_at(event.position())):
            tip = f"{name}\n{self.reading.matcher} distance {self.reading.distances[name]:.3f}"
        self.setToolTip(plain_tip(tip))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if name := self.image_at(event.position()):
            self.opened.emit(name)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.colours.faint))
            if self.reading:
                self._paint_reading(painter, self.reading)
            else:
                painter.drawText(self.rect(), Qt.TextFlag.TextWordWrap, self.message)

    def _paint_reading(self, painter: QPainter, reading: MateDistance) -> None:
        colours = theme.colours
        side = Qt.AlignmentFlag
        area = QRectF(self.rect())
        limit = self._place(reading.threshold)
        painter.drawText(area, side.AlignBottom, reading.matcher)
        under_limit = area.adjusted(2 * limit.x() - area.width(), 0, 0, 0)
        painter.drawText(under_limit, side.AlignBottom | side.AlignHCenter, f"threshold {reading.threshold:.3f}")
        painter.drawLine(limit - QPointF(0, 9), limit + QPointF(0, 9))
        painter.drawLine(QPointF(0, limit.y()), QPointF(area.width(), limit.y()))
        painter.setPen(QColor(colours.text))
        change = "" if self.before is None else f"  ({reading.median - self.before:+.3f})"
        painter.drawText(area, side.AlignTop, f"Median {reading.median:.3f}{change}")
        matches = sum(each <= reading.threshold for each in reading.distances.values())
        painter.setPen(QColor(colours.good if matches == len(reading.distances) else colours.bad))
        painter.drawText(area, side.AlignTop | side.AlignRight, f"{matches} of {len(reading.distances)} match")
        for name, dot in self.dots().items():
            is_match = reading.distances[name] <= reading.threshold
            painter.setPen(pen(colours.window if is_match else colours.bad, 1 if is_match else 2))
            painter.setBrush(QColor(colours.good if is_match else colours.window))
            painter.drawEllipse(dot, DOT, DOT)
