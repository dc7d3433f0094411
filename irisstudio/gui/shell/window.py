"""The main window: menus, the status bar, and the start screen or an open project."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.gui import steps
from irisstudio.gui.commands import Command, finish_typing, show_switch
from irisstudio.gui.dialogs.own_methods import OwnMethods, OwnMethodsDialog
from irisstudio.gui.model.jobs import Jobs
from irisstudio.gui.model.session import Session
from irisstudio.gui.preferences import last_image_key, preferences, stored_state
from irisstudio.gui.shell.collector import Collector, delete_and_empty, give_memory_back
from irisstudio.gui.shell.drops import dropped_paths, open_dropped
from irisstudio.gui.shell.help import about
from irisstudio.gui.shell.help.palette import Offer, Palette, offers_of
from irisstudio.gui.shell.help.shortcuts import show_shortcuts
from irisstudio.gui.shell.keys import KeyGuard
from irisstudio.gui.shell.menus import project_menus
from irisstudio.gui.shell.menus.files import ProjectFiles, short_path
from irisstudio.gui.shell.menus.menu_bar import MenuBar
from irisstudio.gui.shell.messages.banners import Banner, Notices
from irisstudio.gui.shell.messages.save_status import SaveStatus
from irisstudio.gui.shell.messages.status import JobStatus, StatusBar
from irisstudio.gui.shell.opening import Opened, Opener
from irisstudio.gui.shell.project_view import ProjectView
from irisstudio.gui.shell.start_screen import StartScreen
from irisstudio.gui.shell.workspaces import WORKSPACES
from irisstudio.gui.theme import RESOURCES, STYLE_SHEET, THEMES, restyle, theme
from irisstudio.gui.widgets.basic import column, panel
from irisstudio.project.store import Project
from irisstudio.workflows.projects.finding import remember

START_HINT = "Drop a folder, a list or a project here to open it, or two images to match them"


class Window(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.collector = Collector(self)
        self._key_guard = KeyGuard(self)
        self.setAcceptDrops(True)
        self._restore_looks()
        self.jobs = Jobs(self)
        """For what needs no open project, such as opening one."""
        self.opener = Opener(self, self.jobs)
        self.own_methods = OwnMethods(self.jobs, self)
        self.banner = Banner()
        self.notices = Notices()
        self.start = StartScreen(self.opener)
        self.status = StatusBar()
        self.menu_bar = MenuBar(self)
        # These are of the open project.
        self.view: ProjectView | None = None
        self.files: ProjectFiles | None = None
        self.save_status: SaveStatus | None = None
        self._project_widgets: list[QWidget] = []
        self._builds_ahead = False
        self._lay_out()
        self._fill_menus()
        self.jobs.worker.failed.connect(self.banner.tell)
        self.opener.opened.connect(self.show_opened)
        self.own_methods.changed.connect(self._follow_own_methods)
        self.own_methods.failed.connect(self.banner.tell_exception)
        self.own_methods.said.connect(self.status.say)
        self._show_workspace()

    def _restore_looks(self) -> None:
        chosen = str(preferences().value("theme"))
        theme.apply(chosen if chosen in THEMES else "dark")
        self.setStyleSheet(STYLE_SHEET)
        theme.changed.connect(self._restyle)
        self.setWindowIcon(QIcon(str(RESOURCES / "irisstudio.svg")))
        if not self.restoreGeometry(stored_state("geometry")):
            self.resize(1366, 740)

    def _lay_out(self) -> None:
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start)
        layout = column(self.banner, self.notices, self._pages, spacing=0)
        layout.setStretch(2, 1)
        self.setCentralWidget(panel(layout))
        self.setMenuBar(self.menu_bar)
        self.setStatusBar(self.status)
        self.status.addPermanentWidget(JobStatus(self.jobs))

    def _fill_menus(self) -> None:
        bar = self.menu_bar
        bar.fill("file", self.opener.commands(), after_project=False)
        bar.add_recent(self.opener.open)
        bar.fill("file", [None, Command("Quit", self.close, ("Ctrl+Q",), id="quit")])
        bar.fill(
            "edit",
            [
                Command(
                    "Your own methods…",
                    lambda: OwnMethodsDialog(self, self.own_methods).open(),
                    tip="Add a matcher or a segmenter from a Python file.",
                ),
                Command("Reload your own methods", self.own_methods.reload, ("Ctrl+Shift+R",)),
            ],
        )
        bar.fill(
            "view",
            [
                Command("Dark theme", self.set_dark, ("Ctrl+T",), checked=theme.name == "dark"),
                Command("Full screen", self._switch_full_screen, ("F11",)),
            ],
        )
        bar.fill(
            "help",
            [
                Command("Manual", self.show_manual, ("Shift+F1",), tip="At the page for the tab in front."),
                Command("Find a command…", self.show_palette, ("Ctrl+K", "Ctrl+Shift+P"), id="palette"),
                Command("Keyboard shortcuts", self.show_shortcuts, ("F1",)),
                None,
                Command("Show the log", partial(about.show_log, self), tip="Problems that were met or worked around."),
                *([Command("Add to the applications menu", self._add_to_desktop)] if sys.platform == "linux" else []),
                Command("About Iris Studio", partial(about.show_about, self)),
            ],
        )

    @property
    def idle(self) -> bool:
        """Whether nothing is left to compute, write or draw."""
        return self.jobs.worker.idle and steps.are_done() and (self.view is None or self.view.session.idle)

    # Opening and closing a project

    def show_project(self, project: Project) -> None:
        self.show_opened(Opened(project))

    def show_opened(self, opened: Opened) -> None:
        """Put a newly opened project in the place of the present one."""
        finish_typing()
        path = opened.project.path
        try:
            if self.view:
                self.view.session.saver.wait()  # it may be the same file
            session = Session(opened.project, self, str(preferences().value(last_image_key(path))))
        except IrisError as error:
            self.banner.tell(str(error))
            return
        if not self.close_project():
            session.close()
            session.deleteLater()
            return
        self._clear_banner()
        if opened.is_scratch:
            session.model.output_folder = Path.home()  # the project's own folder is about to be deleted
        self._show_session(session, opened)
        if not opened.is_scratch:
            remember(path)
            self.menu_bar.list_recent()
            session.saver.keep_backups()
        if opened.pair_system:
            files = [image.name for image in session.model.images.values() if image.number == 1]
            session.requests.open_pair(files[0], files[-1], opened.pair_system)
        session.navigation.select(session.current.name)  # which starts reading ahead

    def _show_session(self, session: Session, opened: Opened) -> None:
        """Build the views and the menus of a session, and connect them to the window."""
        view = self.view = ProjectView(session, self._pages)
        files = self.files = ProjectFiles(self, session, self.banner, self.notices, self._go_on_in)
        self.save_status = SaveStatus(session, files.choose_copy, is_scratch=opened.is_scratch)
        job_status = JobStatus(session.workers.jobs)
        self._project_widgets = [view, job_status, self.save_status]
        self._pages.setCurrentIndex(self._pages.addWidget(view))
        view.images.table.setFocus()  # until the first tab is built, or letters would go to the search field
        self.status.addPermanentWidget(job_status)
        self.status.addPermanentWidget(self.save_status)
        self.menu_bar.set_project(
            view,
            {
                "file": files.commands(is_scratch=opened.is_scratch),
                "edit": project_menus.edit_menu(view),
                "view": project_menus.view_menu(view),
                "layers": project_menus.layers_menu(view),
            },
        )
        view.layer_button.clicked.connect(self.menu_bar.project_action("choose_layers").trigger)
        view.workspace_changed.connect(self._show_workspace)
        view.hint_changed.connect(self._show_hint)
        session.failed.connect(self.banner.tell)
        session.workers.method_failed.connect(self.banner.tell_exception)
        session.workers.jobs.ended.connect(lambda: session.workers.background.run(give_memory_back))
        session.said.connect(self.status.say)
        session.navigation.current_changed.connect(self._show_image)
        session.navigation.current_changed.connect(self.notices.move_on)
        session.model.edited.connect(self._show_state)
        session.model.reloaded.connect(self._show_state)
        self._show_workspace()
        self._show_state()
        files.greet(opened)
        if self._builds_ahead:
            view.build_ahead()

    def build_ahead(self) -> None:
        """From now on, build each project's tabs before they are asked for. Call it once they are imported."""
        self._builds_ahead = True
        if self.view:
            self.view.build_ahead()

    def _go_on_in(self, path: Path) -> None:
        """Copy the project with every edit, written or not, and open the copy."""
        assert self.view
        session = self.view.session

        def switch(project: Project) -> None:
            preferences().setValue(last_image_key(project.path), session.current.name)
            if self.save_status:
                self.save_status.is_scratch = False  # its edits are kept now
            self.show_project(project)

        self.jobs.start("Saving a copy", lambda job: session.saver.save_copy(path), switch)

    def close_project(self) -> bool:
        """Close the project. False if the user keeps it open, because some edits are not saved."""
        if not (self.view and self.save_status):
            return True
        self.view.session.navigation.leaving.emit()  # what is being typed is stored now
        if not self.save_status.may_close():
            return False
        session = self.view.session
        if not self.save_status.is_scratch:
            preferences().setValue(last_image_key(session.model.path), session.current.name)
        tabs = self.view.shut()
        self.menu_bar.clear_project()
        self.notices.clear()
        self._clear_banner()
        for each in self._project_widgets:
            each.hide()
        for parts in (*tabs, (*self._project_widgets, session)):
            steps.add(self, partial(delete_and_empty, *parts))
        self.view = None
        self.files = None
        self.save_status = None
        self._project_widgets = []
        self._pages.setCurrentWidget(self.start)
        self._show_workspace()
        return True

    def _clear_banner(self) -> None:
        """A fault in the user's own methods outlasts any project."""
        if not self.own_methods.problems:
            self.banner.clear()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.close_project())
        if event.isAccepted():
            preferences().setValue("geometry", self.saveGeometry())
            self.jobs.close()
            self.opener.close()
            self.collector.close()
            self.closed.emit()

    # Following the project

    def _show_state(self) -> None:
        assert self.view
        session = self.view.session
        action = self.menu_bar.project_action
        for each, edits in ((action("undo"), session.history.done), (action("redo"), session.history.undone)):
            verb = each.data()
            each.setText(f"{verb}: {edits[-1].label}".replace("&", "&&") if edits else verb)
        show_switch(action("blind"), session.model.blind)
        action("run_segmenter").setEnabled(session.model.segmenter is not None)

    def _show_workspace(self) -> None:
        self.menu_bar.set_tools(self.view.tools if self.view else [])
        self._show_hint()
        self._show_image()

    def _show_hint(self) -> None:
        self.status.set_hint(self.view.hint if self.view else START_HINT)

    def _show_image(self) -> None:
        self.status.move_on()
        parts = []
        if self.view and self.save_status:
            session = self.view.session
            parts = [
                session.current.name,
                "no project" if self.save_status.is_scratch else short_path(session.model.path),
            ]
        self.setWindowTitle(" - ".join([*parts, "Iris Studio"]))

    def _follow_own_methods(self) -> None:
        self.banner.hide()  # it may tell of a fault that is mended now
        if self.view:
            self.view.session.model.take_up_methods()

    # Commands

    def _restyle(self) -> None:
        restyle(self)

    def set_dark(self, dark: bool) -> None:
        theme.apply("dark" if dark else "light")
        preferences().setValue("theme", theme.name)

    def _switch_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _add_to_desktop(self) -> None:
        self.status.say(f"Wrote {about.install_desktop_entry()}.")

    def show_shortcuts(self) -> None:
        """Show the keys of the workspace in front, beside those that work everywhere."""
        in_front = {self.view.title: self.view.tools} if self.view else {}
        show_shortcuts(self, in_front | self.menu_bar.everywhere())

    def show_manual(self) -> None:
        from irisstudio.gui.shell.help.manual import Manual  # it brings a Markdown parser

        page = WORKSPACES[self.view.workspace_id].manual_page if self.view else "window.md"
        (self.findChild(Manual) or Manual(self)).show_page(page)

    def show_palette(self) -> None:
        offers = list(offers_of(self.view.title, self.view.tools)) if self.view else []
        for title, actions in self.menu_bar.everywhere().items():
            offers += offers_of(title, [each for each in actions if each.objectName() != "palette"])
        Palette(self, offers, _offers_of_other_tabs(self.view) if self.view else iter(())).open()

    # Dropped files

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a file manager would take a move as leave to delete
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        try:
            open_dropped(self, dropped_paths(event.mimeData()), self.opener, self.files)
        except IrisError as error:
            self.banner.tell(str(error))


def _offers_of_other_tabs(view: ProjectView) -> Iterator[list[Offer]]:
    for workspace_id, workspace in view.other_workspaces():
        bring_up = partial(view.open_workspace, workspace_id)
        yield list(offers_of(WORKSPACES[workspace_id].title, workspace.menu_actions, bring_up))
