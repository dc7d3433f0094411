"""The main window: menus, the status bar, and the start screen or an open project."""

from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QMainWindow, QSizePolicy, QStackedWidget, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.gui.commands import finish_typing, make_actions, show_switch
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.workers import Jobs
from irisstudio.gui.preferences import last_image_key, preferences, stored_state
from irisstudio.gui.shell import help, menus
from irisstudio.gui.shell.collector import Collector
from irisstudio.gui.shell.files import Files
from irisstudio.gui.shell.project_view import ProjectView
from irisstudio.gui.shell.save_status import SaveStatus
from irisstudio.gui.shell.start import StartScreen
from irisstudio.gui.shell.status import Banner, JobStatus
from irisstudio.gui.theme import RESOURCES, THEMES, theme
from irisstudio.gui.widgets.basic import column, label, panel
from irisstudio.project.store import Project

FIELD_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape, Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Tab)


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self._collector = Collector(self)
        self.setAcceptDrops(True)
        theme.apply(name if (name := str(preferences().value("theme"))) in THEMES else "dark")
        self._restyle()
        theme.changed.connect(self._restyle)
        self.setWindowIcon(QIcon(str(RESOURCES / "irisstudio.svg")))
        if not self.restoreGeometry(stored_state("geometry")):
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
        layout = column(self.banner, self.files.notice, self._pages, spacing=0)
        layout.setStretch(2, 1)
        self.setCentralWidget(panel(layout))
        self.hint = label(role="faint", wrap=False)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.hint.setIndent(6)
        self.statusBar().addWidget(self.hint, 1)
        self.statusBar().addPermanentWidget(JobStatus(self.jobs))
        self._project_widgets: list[QWidget] = []
        self._actions: dict[str, QAction] = {}
        """The project's, by their first text."""
        titles = "File", "Edit", "View", "Layers", "Tools", "Help"
        self.menus = {title: self.menuBar().addMenu(f"&{title}") for title in titles}
        self.files.fill(self.menus["File"])
        for title, commands in menus.window_menus(self).items():
            self.menus[title].addActions(make_actions(self, commands))
        self._show_workspace()

    def show_project(self, project: Project) -> None:
        finish_typing()
        try:
            if self.view:
                self.view.session.saver.wait()  # it may be the same file
            session = Session(project, self, str(preferences().value(last_image_key(project.path))))
        except IrisError as error:
            self.banner.tell(str(error))
            return
        if not self.close_project():
            session.close()
            session.deleteLater()
            return
        self.banner.hide()
        session.failed.connect(self.banner.tell)
        session.said.connect(lambda text: self.statusBar().showMessage(text, 5000))
        self.view, self.save_status = ProjectView(session, self._pages), SaveStatus(session)
        job_status = JobStatus(session.workers.jobs)
        self._project_widgets = [self.view, job_status, self.save_status]
        self._pages.setCurrentIndex(self._pages.addWidget(self.view))
        self.statusBar().addPermanentWidget(job_status)
        self.statusBar().addPermanentWidget(self.save_status)
        self._add_menus(self.view)
        self.view.workspace_changed.connect(self._show_workspace)
        self.view.hint_changed.connect(self._show_hint)
        session.navigation.current_changed.connect(self._show_title)
        session.model.edited.connect(self._show_state)
        session.model.reloaded.connect(self._show_state)
        self._show_workspace()
        self._show_state()
        session.navigation.select(session.current.name)
        self.files.opened(project)

    def _add_menus(self, view: ProjectView) -> None:
        for title, commands in menus.project_menus(view).items():
            actions, menu = make_actions(view, commands), self.menus[title]
            menu.insertActions(menu.actions()[0], actions) if menu.actions() else menu.addActions(actions)
            self._actions |= {action.text(): action for action in actions}
        self._actions[menus.BLIND].triggered.connect(self._show_state)  # also if the project refused the change
        view.layer_button.clicked.connect(self._actions[menus.CHOOSE_LAYERS].trigger)

    def _show_state(self) -> None:
        assert self.view
        session = self.view.session
        for text, edits in ((menus.UNDO, session.history.done), (menus.REDO, session.history.undone)):
            self._actions[text].setText(f"{text}: {edits[-1].label}".replace("&", "&&") if edits else text)
        show_switch(self._actions[menus.BLIND], session.model.blind)
        self._actions[menus.RUN_SEGMENTER].setEnabled(not session.model.blind)

    def _show_workspace(self) -> None:
        tools = self.menus["Tools"]
        for action in tools.actions():
            tools.removeAction(action)
        tools.addActions(self.view.tools if self.view else [])
        for menu in self.menus.values():
            menu.menuAction().setEnabled(bool(menu.actions()))
        self._show_hint()
        self._show_title()

    def _show_hint(self) -> None:
        self.hint.setText(
            self.view.hint if self.view else "Drop a folder, an image, a list or a project here to open it"
        )

    def _show_title(self) -> None:
        session = self.view.session if self.view else None
        self.setWindowTitle(
            f"{session.current.name} - {session.model.path.stem} - Iris Studio" if session else "Iris Studio"
        )

    def _restyle(self) -> None:
        self.setStyleSheet(theme.style_sheet)

    def set_dark(self, dark: bool) -> None:
        theme.apply("dark" if dark else "light")
        preferences().setValue("theme", theme.name)

    def show_shortcuts(self) -> None:
        """Those of the workspace in front, beside those that work everywhere."""
        everywhere = {title: menu.actions() for title, menu in self.menus.items() if title != "Tools"}
        help.show_shortcuts(self, ({self.view.title: self.view.tools} if self.view else {}) | everywhere)

    def event(self, event: QEvent) -> bool:
        """Return in a field ends the typing; as a shortcut it would accept the image."""
        is_field_key = (
            isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and event.key() in FIELD_KEYS
        )
        if is_field_key and isinstance(self.focusWidget(), QLineEdit | QAbstractSpinBox):
            event.accept()
            return True
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_paths(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a file manager would take a move as leave to delete
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = _dropped_paths(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if len(paths) == 1:
            self.files.open(paths[0])
        elif paths:
            self.banner.tell(
                "Drop one folder, image, list or project at a time; for several images, drop their folder."
            )

    def close_project(self) -> bool:
        """False if the user keeps it open, because some edits are not saved."""
        if self.view and self.save_status:
            finish_typing()
            if not self.save_status.may_close():
                return False
            session = self.view.session
            preferences().setValue(last_image_key(session.model.path), session.current.name)
            self.view.shut()
            for menu in self.menus.values():
                for action in menu.actions():
                    if action.parent() is self.view:
                        menu.removeAction(action)
            for each in self._project_widgets:
                each.hide()
                each.deleteLater()
            session.deleteLater()
            self.view = self.save_status = None
            self._project_widgets, self._actions = [], {}
            self._pages.setCurrentWidget(self.start)
            self._show_workspace()
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.close_project())
        if event.isAccepted():
            preferences().setValue("geometry", self.saveGeometry())
            self.jobs.close()
            self._collector.close()


def _dropped_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
