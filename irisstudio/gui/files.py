"""The File menu: opening things."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from irisstudio.gui.commands import Command
from irisstudio.workflows.projects import demo_project, project_for

if TYPE_CHECKING:
    from irisstudio.gui.window import Window


class Files:
    def __init__(self, window: "Window") -> None:
        self._window = window

    def commands(self) -> list[Command | None]:
        return [
            Command("Open a folder…", self.choose_folder, ("Ctrl+O",)),
            Command("Open a project or a list…", self.choose_file, ("Ctrl+Shift+O",)),
            Command("Open the demo", self.open_demo),
            None,
            Command("Quit", self._window.close, ("Ctrl+Q",)),
        ]

    def choose_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self._window, "Open a folder of eye images"):
            self.open(Path(chosen))

    def choose_file(self) -> None:
        kinds = "Projects and lists (*.iris *.csv *.tsv *.txt);;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self._window, "Open a project or a list", "", kinds)[0]:
            self.open(Path(chosen))

    def open(self, source: Path) -> None:
        self._window.jobs.start("Opening", lambda job: project_for(source), self._window.show_project)

    def open_demo(self) -> None:
        self._window.jobs.start("Opening the demo", demo_project, self._window.show_project)
