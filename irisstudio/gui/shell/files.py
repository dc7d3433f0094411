"""The File menu: opening projects, keeping them with their images, and saving them elsewhere."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialogButtonBox, QFileDialog, QMenu

from irisstudio.formats.inputs import PROJECT_SUFFIX
from irisstudio.formats.names import printable
from irisstudio.gui.commands import Command, make_actions
from irisstudio.gui.dialogs.names import NamesDialog, census
from irisstudio.gui.model.session import Session
from irisstudio.gui.shell.status import Banner
from irisstudio.gui.shell.workspaces import load_workspace
from irisstudio.gui.widgets.basic import Dialog, button, choice, label
from irisstudio.project.records import Edit
from irisstudio.project.store import Project
from irisstudio.workflows.projects.making import Opening, demo_project, prepare_opening, recent_projects, remember
from irisstudio.workflows.projects.relink import OtherContent, holds_same_names, relink
from irisstudio.workflows.runtime.jobs import Job

if TYPE_CHECKING:
    from irisstudio.gui.shell.window import Window


class Files:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._project_actions: list[QAction] = []
        self.notice = Banner(is_problem=False)

    @property
    def _session(self) -> Session:
        assert self._window.view
        return self._window.view.session

    def _opening(self) -> list[Command | None]:
        return [
            Command("Open a folder…", self.choose_folder, ("Ctrl+O",)),
            Command("Open a project or a list…", self.choose_file, ("Ctrl+Shift+O",)),
            Command("Open the demo", self.open_demo),
        ]

    def _on_project(self) -> list[Command | None]:
        return [
            Command("Import annotations…", self.choose_import, ("Ctrl+I",)),
            Command("Undo the last import", self.undo_import, tip="Images that were edited since keep their edits."),
            Command("Export ground truth…", self.choose_export, ("Ctrl+E",)),
            None,
            Command("Eye labels…", self.review_names, tip="See how the names were read, or give a pattern or a list."),
            Command("Relink the images…", self.choose_new_place, tip="Tell the project where its images have moved."),
            Command("Save elsewhere…", self.choose_copy, tip="Go on working in a copy of the project."),
        ]

    def fill(self, menu: QMenu) -> None:
        menu.addActions(make_actions(menu, self._opening()))
        self.recent = menu.addMenu("Open recent")
        self._project_actions = make_actions(menu, [None, *self._on_project()])
        menu.addActions(
            [*self._project_actions, *make_actions(menu, [None, Command("Quit", self._window.close, ("Ctrl+Q",))])]
        )
        menu.aboutToShow.connect(self._refresh_menu)
        self._refresh_menu()

    def _refresh_menu(self) -> None:
        for action in self._project_actions:
            action.setEnabled(self._window.view is not None)
        self.recent.clear()
        recent = [
            Command(printable(str(path)).replace("&", "&&"), partial(self.open, path)) for path in recent_projects()
        ]
        self.recent.addActions(make_actions(self.recent, recent))
        self.recent.setEnabled(bool(recent))

    # Opening

    def choose_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self._window, "Open a folder of eye images"):
            self.open(Path(chosen))

    def choose_file(self) -> None:
        kinds = "Projects and lists (*.iris *.csv *.tsv *.txt);;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self._window, "Open a project or a list", "", kinds)[0]:
            self.open(Path(chosen))

    def open(self, source: Path) -> None:
        self._window.jobs.start("Opening", lambda job: prepare_opening(source), self.finish_opening)

    def open_demo(self) -> None:
        self._start_opening("Opening the demo", demo_project, self._window.show_project)

    def _start_opening(self, title: str, task: Callable[[Job], Project], show: Callable[[Project], None]) -> None:
        def work(job: Job) -> Project:
            load_workspace("annotate")  # importing it would stall the window
            return task(job)

        self._window.jobs.start(title, work, show)

    def finish_opening(self, opening: Opening) -> None:
        """Open it; but for images that another project has annotated, offer that project first."""
        if not opening.offers:
            self._show(opening)
            return

        def start_new() -> None:
            dialog.reject()
            self._show(opening)

        offers = choice(printable(str(path)) for path in opening.offers)
        dialog = Dialog(
            self._window,
            "These images have a project",
            label("A project has these very images at another place. Was the folder moved or copied?"),
            offers,
            label("Relinking keeps all its annotations, and reads the images from here from now on.", "faint"),
            action="Relink and open",
            run=lambda: self._show(opening, opening.offers[offers.currentIndex()]),
        )
        dialog.setMinimumWidth(560)
        if buttons := dialog.findChild(QDialogButtonBox):
            buttons.addButton(button("Start an empty project", start_new), QDialogButtonBox.ButtonRole.ResetRole)
        dialog.open()

    def _show(self, opening: Opening, offered: Path | None = None) -> None:
        is_new = opening.is_new and not offered

        def show(project: Project) -> None:
            self._window.show_project(project)
            if not self._window.view or self._session.model.path != project.path or not opening.listing:
                return
            images, listing = self._session.model.images, opening.listing
            if is_new:
                text = f"{census(listing.images)} {listing.labelling}"
                self.notice.offer(text, "Review the eye labels…", self.review_names)
            elif listing.is_list and any(
                each.eye not in ("", images.get(each.name, each).eye) for each in listing.images
            ):
                text = f"Some of the project's eye labels differ from those in {printable(listing.source)}."
                self.notice.offer(
                    text, "Review the list's labels…", partial(self.review_names, listing.root / listing.source)
                )

        self._start_opening("Opening", lambda job: opening.relink(offered) if offered else opening.open(), show)

    def opened(self, project: Project) -> None:
        """The window calls this once it shows a project."""
        remember(project.path)
        self._refresh_menu()
        self.notice.hide()
        if not holds_same_names(list(self._session.model.images.values()), project.root):
            text = f"The images are no longer in {printable(str(project.root))}. Their annotations are safe."
            self._window.banner.offer(text, "Find the images…", self.choose_new_place)

    # The open project

    def choose_import(self) -> None:
        from irisstudio.gui.dialogs.exchange import ImportDialog  # it loads every format, so not at the start

        ImportDialog(self._window, self._session).open()

    def choose_export(self) -> None:
        from irisstudio.gui.dialogs.exchange import ExportDialog

        ExportDialog(self._window, self._session).open()

    def undo_import(self) -> None:
        from irisstudio.workflows.projects.exchange import undoing_import

        def commit(edit: Edit) -> None:
            session.model.commit(edit)
            session.said.emit(f"{edit.label}, for {len(edit.changes)} images")

        session = self._session
        undoing = session.model.reading(lambda project, job: undoing_import(project))
        session.workers.jobs.start("Undoing the import", undoing, commit)

    def review_names(self, from_list: Path | None = None) -> None:
        self.notice.hide()
        dialog = NamesDialog(self._window, self._session)
        if from_list:
            dialog.try_list(from_list)
        dialog.open()

    def choose_new_place(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self._window, "Where are the images now?"):
            self.relink(Path(chosen))

    def relink(self, folder: Path, force: bool = False) -> None:
        session = self._session

        def attempt(project: Project, job: Job) -> Path | None:
            try:
                return relink(project, folder, force=force)
            except OtherContent:
                return None

        def finish(root: Path | None) -> None:
            if root:
                self._window.banner.hide()
                session.said.emit(f"The images are now read from {printable(str(root))}")
                return
            text = "These files have the project's names but other content, so its annotations may not fit them."
            again = partial(self.relink, folder, True)
            Dialog(self._window, "Other images", label(text), action="Use them anyway", run=again).open()

        session.model.rewrite("Relinking", attempt, finish)

    def choose_copy(self) -> None:
        suggested = Path.home() / f"{self._session.model.path.stem} copy{PROJECT_SUFFIX}"
        never_replaces = QFileDialog.Option.DontConfirmOverwrite
        kind = f"Projects (*{PROJECT_SUFFIX})"
        if chosen := QFileDialog.getSaveFileName(self._window, "Save as", str(suggested), kind, "", never_replaces)[0]:
            self.save_elsewhere(Path(chosen.removesuffix(PROJECT_SUFFIX) + PROJECT_SUFFIX))

    def save_elsewhere(self, path: Path) -> None:
        """Copy the project with every edit, written or not, and go on in the copy."""
        saver, name = self._session.saver, self._session.current.name

        def switch(project: Project) -> None:
            self._window.show_project(project)
            if self._window.view and name in self._session.model.images:
                self._session.navigation.select(name)

        self._window.jobs.start("Saving a copy", lambda job: saver.save_copy(path), switch)
