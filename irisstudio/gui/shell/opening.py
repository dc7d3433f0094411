"""Opening a folder, a project, a pair of images or the demo, and what to ask on the way."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.formats.images import SUFFIXES
from irisstudio.formats.listings.listing import Listing
from irisstudio.formats.names import printable
from irisstudio.gui.commands import Command
from irisstudio.gui.model.jobs import Jobs
from irisstudio.gui.model.systems import SystemChoice
from irisstudio.gui.shell.workspaces import load_workspace
from irisstudio.gui.widgets.basic import Dialog, choice, label
from irisstudio.project.backups import newest_sound_backup, restore_backup
from irisstudio.project.database import Damaged
from irisstudio.project.store import Project
from irisstudio.workflows.projects.finding import Opening, prepare_opening
from irisstudio.workflows.projects.loose import scratch_project
from irisstudio.workflows.runtime.jobs import Job

IMAGE_FILES = f"Images ({' '.join(f'*{suffix}' for suffix in sorted(SUFFIXES))});;All files (*)"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Opened:
    """A project that is ready for the window, and how it came to be opened."""

    project: Project
    listing: Listing | None = None
    """The folder or the list that the user chose, as it is now."""
    is_new: bool = False
    is_scratch: bool = False
    """It stands in for having no project, and is deleted when the window closes."""
    pair_system: SystemChoice | None = None
    """If given, it starts in Match, on its first two files."""


@dataclass(frozen=True)
class _Rescue:
    damage: Damaged
    backup: Path


class Opener(QObject):
    opened = Signal(object)

    def __init__(self, window: QWidget, jobs: Jobs) -> None:
        super().__init__(window)
        self._window = window
        self._jobs = jobs
        self._scratch_folders = ExitStack()

    def commands(self) -> list[Command | None]:
        return [
            Command("Open a folder…", self.choose_folder, ("Ctrl+O",)),
            Command("Open a project or a list…", self.choose_file, ("Ctrl+Shift+O",)),
            Command("Match two images…", self.choose_pair, tip="See why a pair matches or fails, with no project."),
            Command("Open the demo", self.open_demo),
        ]

    def choose_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self._window, "Open a folder of eye images"):
            self.open(Path(chosen))

    def choose_file(self) -> None:
        kinds = "Projects and lists (*.iris *.csv *.tsv *.txt *.xlsx);;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self._window, "Open a project or a list", "", kinds)[0]:
            self.open(Path(chosen))

    def choose_pair(self) -> None:
        if first := QFileDialog.getOpenFileName(self._window, "The first image", "", IMAGE_FILES)[0]:
            beside = str(Path(first).parent)
            if second := QFileDialog.getOpenFileName(self._window, "The second image", beside, IMAGE_FILES)[0]:
                self.open_images([Path(first), Path(second)])

    def open(self, source: Path, project: Path | None = None) -> None:
        """Open a folder, an image, a list or a project. `project` names the file to keep the work in."""
        again = partial(self.open, source, project)
        self._start("Opening", lambda job: prepare_opening(source, project), self.finish_opening, again)

    def open_demo(self) -> None:
        def make(job: Job) -> Opened:
            from irisstudio.workflows.demo import demo_project  # it brings the code that draws eyes

            return Opened(demo_project(job))

        self._start_opening("Opening the demo", make, self.open_demo)

    def open_images(self, files: Sequence[Path], *, matcher: str | None = None, segmenter: str | None = None) -> None:
        """Open images with no project. Two open as a pair."""
        folder = Path(self._scratch_folders.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        pair_system = SystemChoice(matcher or MATCHERS.default) if len(files) == 2 else None

        def make(job: Job) -> Opened:
            if pair_system:
                load_workspace("match")
            project = scratch_project(folder, files)
            project.configure(segmenter=segmenter)
            return Opened(project, is_scratch=True, pair_system=pair_system)

        self._start_opening("Opening", make, partial(self.open_images, files))

    def finish_opening(self, opening: Opening) -> None:
        """Open it; but for images that another project has annotated, offer that project first."""
        if not opening.offers:
            self._open_as(opening)
            return
        offers = choice(printable(str(path)) for path in opening.offers)
        dialog = Dialog(
            self._window,
            "These images have a project",
            label("A project has these very images at another place. Was the folder moved or copied?"),
            offers,
            label("Relinking keeps all its annotations, and reads the images from here from now on.", "faint"),
            action="Relink and open",
            run=lambda: self._open_as(opening, opening.offers[offers.currentIndex()]),
        )
        dialog.add_alternative("Start an empty project", partial(self._open_as, opening))
        dialog.setMinimumWidth(560)
        dialog.open()

    def _open_as(self, opening: Opening, offered: Path | None = None) -> None:
        def make(job: Job) -> Opened:
            is_new = opening.is_new and not offered
            return Opened(opening.relink(offered) if offered else opening.open(), opening.listing, is_new)

        self._start_opening("Opening", make, partial(self._open_as, opening, offered))

    def _start_opening(self, title: str, make: Callable[[Job], Opened], again: Callable[[], object]) -> None:
        def work(job: Job) -> Opened:
            load_workspace("annotate")  # importing it would stall the window
            return make(job)

        self._start(title, work, self.opened.emit, again)

    # A damaged project

    def _start(
        self, title: str, task: Callable[[Job], Any], done: Callable[[Any], object], again: Callable[[], object]
    ) -> None:
        """If the task meets a damaged project, offer its newest backup, and then try `again`."""

        def work(job: Job) -> Any:
            try:
                return task(job)
            except Damaged as damage:
                return _rescue_for(damage)

        def finish(result: Any) -> None:
            if isinstance(result, _Rescue):
                self._offer_backup(result, again)
            else:
                done(result)

        self._jobs.start(title, work, finish)

    def _offer_backup(self, rescue: _Rescue, again: Callable[[], object]) -> None:
        """Offer to restore a damaged project from a backup, and then call `again` to open it."""

        def restore() -> None:
            self._jobs.start(
                "Restoring", lambda job: restore_backup(rescue.damage.path, rescue.backup), lambda _: again()
            )

        taken = time.strftime("%d %B %Y at %H:%M", time.localtime(rescue.backup.stat().st_mtime))
        dialog = Dialog(
            self._window,
            "The project is damaged",
            label(printable(str(rescue.damage)), "bad"),
            label(f"Its newest sound backup was taken on {taken}. What was done after that is not in it."),
            label("The damaged file is kept beside the project, with “replaced” in its name.", "faint"),
            action="Restore the backup",
            run=restore,
        )
        dialog.setMinimumWidth(560)
        dialog.open()

    def close(self) -> None:
        self._scratch_folders.close()


def _rescue_for(damage: Damaged) -> _Rescue:
    log.warning("%s", damage)
    if backup := newest_sound_backup(damage.path):
        return _Rescue(damage, backup)
    raise IrisError(str(damage)) from damage
