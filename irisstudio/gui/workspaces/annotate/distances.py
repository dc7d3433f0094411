"""The live distance to other images of the same eye, which shows a wrong circle at once."""

import math
from dataclasses import dataclass
from operator import itemgetter
from statistics import median

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from irisstudio.gui.model.session import Session
from irisstudio.gui.theme import pen, theme
from irisstudio.gui.widgets.basic import column, plain_tip
from irisstudio.project.records import Edit, ImageChange
from irisstudio.workflows.pairs.mates import Gallery

MOST_MATES = 8
PAUSE_MS = 150  # on a new image, so that paging through the list starts no comparisons
DRAG_PAUSE_MS = 80  # between comparisons during a drag, whose frames come first
DOT = 4.0
LANES = 0, -8, 8


@dataclass(frozen=True)
class Reading:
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
        self.reading: Reading | None = None
        self.before: float | None = None
        self.message = ""
        self.setMouseTracking(True)
        self.setFixedHeight(2 * self.fontMetrics().height() + 30)

    def _place(self, distance: float) -> QPointF:
        assert self.reading
        distances = self.reading.distances.values()
        low, high = min(0, *distances), max(1.4 * self.reading.threshold, *distances)
        return QPointF(DOT + 1 + (distance - low) / (high - low or 1) * (self.width() - 2 * DOT - 2), self.height() / 2)

    def dots(self) -> dict[str, QPointF]:
        """By image. Neighbours stand at different heights, so that equal distances can be told apart."""
        ranked = sorted(self.reading.distances.items(), key=itemgetter(1)) if self.reading else []
        return {name: self._place(each) + QPointF(0, LANES[k % len(LANES)]) for k, (name, each) in enumerate(ranked)}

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

    def _paint_reading(self, painter: QPainter, reading: Reading) -> None:
        colours, side, area = theme.colours, Qt.AlignmentFlag, QRectF(self.rect())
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


class DistancePanel(QWidget):
    """Does no work while hidden. The other images are encoded one a task, so that a drag never waits long."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._gallery: Gallery | None = None  # touched on the matcher's thread only
        self._image = ""
        self._mates = session.model.dataset().subset([])
        self._first_median: float | None = None
        self.scale = DistanceScale()
        self.scale.opened.connect(lambda other: session.requests.open_pair(other, session.current.name))
        self.setLayout(column(self.scale))
        self.pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self.pause.timeout.connect(self._start)
        self._throttle = QTimer(self, singleShot=True, interval=DRAG_PAUSE_MS)
        self._throttle.timeout.connect(self._compare)
        session.model.edited.connect(self._forget_edited)
        session.model.reloaded.connect(self._forget_all)

    @property
    def is_in_view(self) -> bool:
        return self.isVisible() and self.scale.reading is not None

    def showEvent(self, event: QShowEvent) -> None:
        self._restart()

    def follow(self) -> None:
        """Call when the current image or its eye has changed."""
        if self._image != self._session.current.name:
            self._restart()
        elif self.pause.isActive():
            return
        elif not self._session.current.is_dragging:
            self._compare()
        elif not self._throttle.isActive():
            self._throttle.start()

    def _restart(self) -> None:
        self._image, self._first_median = self._session.current.name, None
        self._session.workers.matcher.forget(self)
        self._throttle.stop()
        self._tell("")
        if self.isVisible():
            self.pause.start()

    def _start(self) -> None:
        mates = self._session.model.mates(self._session.current.name)
        usable = [name for name in mates if self._session.model.statuses.get(name) != "unusable"]
        spread = usable[:: math.ceil(len(usable) / MOST_MATES) or 1]
        self._mates = self._session.model.dataset().subset(self._session.model.images[name] for name in spread)
        self._compare()

    def _forget_edited(self, edit: Edit) -> None:
        def forget() -> None:
            for change in edit.changes:
                if self._gallery:
                    self._gallery.forget(change.image)

        self._session.workers.matcher.run(forget)
        if any(isinstance(change, ImageChange) or change.image != self._image for change in edit.changes):
            self._restart()

    def _forget_all(self) -> None:
        def forget() -> None:
            self._gallery = None

        self._session.workers.matcher.run(forget)
        self._restart()

    def _tell(self, message: str) -> None:
        if self.scale.reading or message != self.scale.message:
            self.scale.reading, self.scale.message = None, message
            self.scale.update()

    def _compare(self) -> None:
        session, names = self._session, [image.name for image in self._mates.images]
        document, eye = session.current, session.current.eye
        if not self.isVisible() or document.is_loading:
            return
        if eye is None or not names:
            session.workers.matcher.forget(self)
            alone = "No other image has this eye label." if document.image.eye else "Give the image an eye label."
            self._tell("This needs a pupil and a limbus." if names else alone)
            return
        if self.scale.reading is None:
            self._tell("Comparing…")
        mates = self._mates

        def work() -> Reading:
            gallery = self._gallery = self._gallery or Gallery(mates.models)
            missing = [image for image in mates.images if image.name not in gallery]
            if missing:
                session.model.wait_until_saved()
                gallery.add(mates, missing[0])
            matcher = gallery.matcher
            return Reading(
                document.name, gallery.distances(eye, names), matcher.name, matcher.threshold, not missing[1:]
            )

        session.workers.matcher.run(work, self._show, key=self, live=True, on_error=self._tell)

    def _show(self, reading: Reading) -> None:
        document = self._session.current
        if reading.image != document.name or document.eye is None or self.pause.isActive():
            return
        if reading.distances:
            if reading.is_complete and self._first_median is None:
                self._first_median = reading.median
            has_moved = self._first_median is not None and abs(reading.median - self._first_median) >= 5e-4
            self.scale.reading, self.scale.before = reading, self._first_median if has_moved else None
            self.scale.update()
        elif reading.is_complete:
            self._tell("Too little iris is shared with the other images to tell.")
        if not reading.is_complete:
            self._compare()
