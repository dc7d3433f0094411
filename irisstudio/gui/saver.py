"""Writing edits to the project in the background, in order, and knowing which are not written yet."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QObject, Signal

from irisstudio.core.errors import IrisError
from irisstudio.project.records import Edit
from irisstudio.project.store import Project


class Saver(QObject):
    changed = Signal()
    """`pending` or `problem` changed."""

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self._thread = ThreadPoolExecutor(1)
        self.pending: deque[Edit] = deque()
        """Edits not yet committed, oldest first. One that fails stays, and holds back those after it."""
        self.problem = ""

    def save(self, edit: Edit) -> None:
        self.pending.append(edit)
        self.retry()

    def retry(self) -> None:
        self.changed.emit()
        self._thread.submit(self._write)

    def _write(self) -> None:
        try:
            while self.pending:
                self._project.apply(self.pending[0])
                self.pending.popleft()
            self.problem = ""
        except IrisError as error:
            self.problem = str(error)
        self.changed.emit()

    def wait(self) -> None:
        """Block until every edit so far is written or has failed."""
        self._thread.submit(lambda: None).result()

    def close(self) -> None:
        self._thread.shutdown()
