"""Which image is current, and the order that next and previous follow."""

from PySide6.QtCore import QObject, QTimer, Signal

from irisstudio.gui.model.documents import SPARE_PIXELS, Documents
from irisstudio.gui.model.project_model import ProjectModel

READ_AHEAD = 3
READ_AHEAD_AFTER = 25  # ms; until the new image is painted, a worker would only compete for the interpreter


class Navigation(QObject):
    leaving = Signal()
    """The current image is about to give way to another, or the project to close. Store what is being typed."""
    current_changed = Signal()
    order_changed = Signal()
    """The user filtered or sorted the list."""

    def __init__(self, model: ProjectModel, documents: Documents, first: str, parent: QObject) -> None:
        super().__init__(parent)
        self._model = model
        self._documents = documents
        self.order = list(model.images)
        """The images as the list shows them."""
        self.current = documents.open(first if first in model.images else self.order[0])
        documents.keep_in_view(self, [self.current.name])
        self._awaits_size = False
        self._ahead = QTimer(self, singleShot=True, interval=READ_AHEAD_AFTER)
        self._ahead.timeout.connect(self._read_ahead)
        documents.loaded.connect(self._resume_reading_ahead)
        model.items_changed.connect(self._drop_missing)
        model.reloaded.connect(self._drop_missing)

    @property
    def idle(self) -> bool:
        return not self._ahead.isActive()

    def select(self, name: str) -> None:
        if name != self.current.name:
            self.leaving.emit()
            self.current = self._documents.open(name)
            self._documents.keep_in_view(self, [name])
            self.current.hurry()
            self.current_changed.emit()
        if not self._ahead.isActive():
            self._ahead.start()

    def neighbour(self, steps: int) -> str:
        """The image that many places down the list, stopping at its ends."""
        if self.current.name not in self.order:
            return self.order[0] if self.order else self.current.name
        place = self.order.index(self.current.name) + steps
        return self.order[min(max(place, 0), len(self.order) - 1)]

    def step(self, steps: int) -> None:
        self.select(self.neighbour(steps))

    def _read_ahead(self) -> None:
        """Start reading the next images: as many as there is room for, if they are as large as this one."""
        self._awaits_size = self.current.is_loading
        if self._awaits_size:
            return
        picture = self.current.picture
        room = SPARE_PIXELS // picture.bytes_read if picture else READ_AHEAD
        coming = [self.neighbour(steps) for steps in range(1, min(READ_AHEAD, room) + 1)]
        if self._model.is_writing and any(name in self._model.statuses for name in coming):
            self._ahead.start()  # reading their entries now would hold the window up until the disk has synced
            return
        for name in coming:
            self._documents.open(name)

    def _resume_reading_ahead(self) -> None:
        if self._awaits_size and not self.current.is_loading:
            self._ahead.start()

    def _drop_missing(self) -> None:
        """If the current image has left the project, another item of its file takes its place."""
        images = self._model.images
        self.order = [name for name in self.order if name in images]
        if self.current.name not in images:
            path = self.current.image.path
            same_file = [name for name, image in images.items() if image.path == path]
            self.select(next(iter(same_file or images)))
        self.current.hurry()

    def close(self) -> None:
        self._ahead.stop()
