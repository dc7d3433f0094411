"""The live distance to other images of the same eye, which shows a wrong circle at once."""

import math

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from irisstudio.gui.model.session import Session
from irisstudio.gui.widgets.basic import column
from irisstudio.gui.workspaces.annotate.panels.distance_scale import DistanceScale, MateDistance
from irisstudio.project.records import Edit, ImageChange
from irisstudio.workflows.pairs.mates import MateTemplates

MOST_MATES = 8
PAUSE_MS = 150  # on a new image, so that paging through the list starts no comparisons
DRAG_PAUSE_MS = 80  # between comparisons during a drag, whose frames come first
SMALLEST_CHANGE = 5e-4  # less would show as 0.000


class DistancePanel(QWidget):
    """Does no work while hidden. The other images are encoded one a task, so that a drag never waits long."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._gallery: MateTemplates | None = None  # touched on the matcher's thread only
        self._has_compared = False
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
        self._image = self._session.current.name
        self._first_median = None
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

        if self._has_compared:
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
            self.scale.reading = None
            self.scale.message = message
            self.scale.update()

    def _compare(self) -> None:
        """Start measuring the current eye's distances to its mates, on the matcher's thread."""
        session = self._session
        names = [image.name for image in self._mates.images]
        document = session.current
        eye = document.eye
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
        self._has_compared = True

        def work() -> MateDistance:
            gallery = self._gallery = self._gallery or MateTemplates(mates.models)
            missing = [image for image in mates.images if image.name not in gallery]
            if missing:
                session.model.wait_until_saved()
                gallery.add(mates, missing[0])
            matcher = gallery.matcher
            return MateDistance(
                document.name, gallery.distances(eye, names), matcher.name, matcher.threshold, not missing[1:]
            )

        session.workers.matcher.run(work, self._show, key=self, live=True, on_error=self._tell)

    def _show(self, reading: MateDistance) -> None:
        """Show the distances if they are still of the current image, and go on if some mates are missing."""
        document = self._session.current
        if reading.image != document.name or document.eye is None or self.pause.isActive():
            return
        if reading.distances:
            if reading.is_complete and self._first_median is None:
                self._first_median = reading.median
            has_moved = self._first_median is not None and abs(reading.median - self._first_median) >= SMALLEST_CHANGE
            self.scale.reading = reading
            self.scale.before = self._first_median if has_moved else None
            self.scale.update()
        elif reading.is_complete:
            self._tell("Too little iris is shared with the other images to tell.")
        if not reading.is_complete:
            self._compare()
