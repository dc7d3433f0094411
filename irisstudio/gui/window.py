"""The main window: menus, the status bar, and the start screen or an open project."""

from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QStackedWidget, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.gui.commands import Command, make_actions
from irisstudio.gui.files import Files
from irisstudio.gui.project_view import WORKSPACES, ProjectView
from irisstudio.gui.save_status import SaveStatus
from irisstudio.gui.session import Session
from irisstudio.gui.start import StartScreen
from irisstudio.gui.status import Banner, JobStatus
from irisstudio.gui.theme import SKY, icon, theme
from irisstudio.gui.widgets import column, label, panel
from irisstudio.gui.workers import Jobs
from irisstudio.project.store import Project


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "irisstudio", "window")


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        theme.apply(str(preferences().value("theme", "dark")))
        self.setWindowTitle("Iris Studio")
        self.setWindowIcon(icon("eye-outline", SKY))
        self.resize(1366, 740)
        self.view: ProjectView | None = None
        self.save_status: SaveStatus | None = None
        self.jobs = Jobs(self)
        self.files = Files(self)
        self.banner = Banner()
        self.jobs.worker.failed.connect(self.banner.tell)
        self.start = StartScreen(self.files)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start)
        layout = column(self.banner, self._pages, spacing=0)
        layout.setStretch(1, 1)
        self.setCentralWidget(panel(layout))
        self.hint = label(role="faint", wrap=False)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.statusBar().addWidget(self.hint, 1)
        self.statusBar().addPermanentWidget(JobStatus(self.jobs))
        self._project_widgets: list[QWidget] = []
        self._menus = {title: self.menuBar().addMenu(f"&{title}") for title in ("File", "Edit", "View", "Tools")}
        self._menus["File"].addActions(make_actions(self._menus["File"], self.files.commands()))

    def show_project(self, project: Project) -> None:
        try:
            session = Session(project, self)
        except IrisError as error:
            self.banner.tell(str(error))
            return
        if not self.close_project():
            session.close()
            return
        session.failed.connect(self.banner.tell)
        session.said.connect(lambda text: self.statusBar().showMessage(text, 5000))
        self.view, self.save_status = ProjectView(session), SaveStatus(session)
        job_status = JobStatus(session.jobs)
        self._project_widgets = [self.view, job_status, self.save_status]
        self._pages.setCurrentIndex(self._pages.addWidget(self.view))
        self.statusBar().addPermanentWidget(job_status)
        self.statusBar().addPermanentWidget(self.save_status)
        self.view.workspace_changed.connect(self._show_workspace)
        self.view.hint_changed.connect(self._show_hint)
        for title, commands in self._project_commands(self.view).items():
            self._menus[title].addActions(make_actions(self.view, commands))
        self._show_workspace()
        self.banner.hide()
        self.setWindowTitle(f"{project.path.stem} - Iris Studio")
        session.select(session.order[0])

    def _project_commands(self, view: ProjectView) -> dict[str, list[Command | None]]:
        session = view.session
        return {
            "Edit": [
                Command("Undo", session.undo, ("Ctrl+Z",)),
                Command("Redo", session.redo, ("Ctrl+Shift+Z", "Ctrl+Y")),
            ],
            "View": [
                *(
                    Command(name, partial(view.open_workspace, name), (f"Ctrl+{k}",))
                    for k, name in enumerate(WORKSPACES, 1)
                ),
                None,
                Command("Next image", lambda: session.select(session.neighbour(1)), ("PgDown", "D")),
                Command("Previous image", lambda: session.select(session.neighbour(-1)), ("PgUp", "A")),
                None,
                Command("Dark theme", self._set_dark, ("Ctrl+T",), checked=theme.name == "dark"),
            ],
        }

    def _set_dark(self, dark: bool) -> None:
        theme.apply("dark" if dark else "light")
        preferences().setValue("theme", theme.name)

    def _show_workspace(self) -> None:
        assert self.view
        tools = self._menus["Tools"]
        for action in tools.actions():
            tools.removeAction(action)
        tools.addActions(self.view.workspace.menu_actions)
        self._show_hint()

    def _show_hint(self) -> None:
        self.hint.setText(self.view.workspace.hint if self.view else "")

    def close_project(self) -> bool:
        """False if the user keeps it open, because some edits are not saved."""
        if self.view and self.save_status:
            if not self.save_status.may_close():
                return False
            self.view.session.close()
            for menu in list(self._menus.values())[1:]:
                for action in menu.actions():
                    menu.removeAction(action)
            for each in self._project_widgets:
                each.hide()
                each.deleteLater()
            self.view.session.deleteLater()
            self.view = self.save_status = None
            self._pages.setCurrentWidget(self.start)
            self._show_hint()
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.close_project())
        if event.isAccepted():
            self.jobs.close()
