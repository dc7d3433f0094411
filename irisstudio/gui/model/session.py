"""Everything that belongs to one open project, put together. Each workspace is given one."""

from PySide6.QtCore import QObject, Signal

from irisstudio.gui.model.document import Document
from irisstudio.gui.model.documents import Documents
from irisstudio.gui.model.history import UndoHistory
from irisstudio.gui.model.navigation import Navigation
from irisstudio.gui.model.project_model import ProjectModel
from irisstudio.gui.model.requests import Requests
from irisstudio.gui.model.saver import Saver
from irisstudio.gui.model.stored_models import StoredModels
from irisstudio.gui.model.workers import Workers
from irisstudio.project.store import Project
from irisstudio.workflows.runtime.threads import single_threaded_libraries


class Session(QObject):
    said = Signal(str)
    """A passing message for the status line."""
    failed = Signal(str)
    """A problem that stays in view until it is dismissed."""

    def __init__(self, project: Project, parent: QObject, first: str = "") -> None:
        """`first` names the image to start on."""
        super().__init__(parent)
        single_threaded_libraries()
        self.saver = Saver(project, self)
        self.workers = Workers(self, before_each_job=self.saver.wait)
        # Each part follows those before it, and so hears their signals before any widget does.
        self.model = ProjectModel(project, self.saver, self.workers, self)
        self.stored_models = StoredModels(project, self.model, self.workers)
        self.documents = Documents(self.model, self.workers, self)
        self.navigation = Navigation(self.model, self.documents, first, self)
        self.history = UndoHistory(self.model, self.navigation, self)
        self.requests = Requests(self)
        self.workers.failed.connect(self.failed)
        self.model.said.connect(self.said)

    @property
    def current(self) -> Document:
        """The image in view."""
        return self.navigation.current

    @property
    def idle(self) -> bool:
        return self.workers.idle and self.navigation.idle and self.saver.idle

    def close(self) -> None:
        self.navigation.close()
        self.workers.close()
        self.documents.close()
        self.model.close()
