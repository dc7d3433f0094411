"""The File menu's commands on the open project: in and out, keeping it with its images, and copies of it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from irisstudio.core.support.words import counted
from irisstudio.formats.inputs import PROJECT_SUFFIX
from irisstudio.formats.listings.listing import Listing
from irisstudio.formats.names import printable
from irisstudio.gui.commands import Command
from irisstudio.gui.dialogs.names import NamesDialog, census
from irisstudio.gui.model.session import Session
from irisstudio.gui.shell.messages.banners import Banner, Notices
from irisstudio.gui.shell.opening import IMAGE_FILES, Opened
from irisstudio.gui.widgets.basic import Dialog, label
from irisstudio.project.records import Edit
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.relink import OtherContent, holds_same_names, probe, relink
from irisstudio.workflows.projects.loose import adding_images
from irisstudio.workflows.runtime.jobs import Job

if TYPE_CHECKING:
    from irisstudio.formats.annotations.finder import Found


def _find_annotations(listing: Listing) -> list["Found"]:
    from irisstudio.formats.annotations.finder import find_annotations  # it loads every format

    return find_annotations(listing)


def short_path(path: Path) -> str:
    """The path as text, with ~ for the user's home folder."""
    if path.is_relative_to(Path.home()):
        path = "~" / path.relative_to(Path.home())
    return printable(str(path))


def show_folder(folder: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(folder))


class ProjectFiles:
    def __init__(
        self, window: QWidget, session: Session, banner: Banner, notices: Notices, go_on_in: Callable[[Path], object]
    ) -> None:
        """`go_on_in` saves a copy of the project under that name, and opens it."""
        self._window = window
        self._session = session
        self._model = session.model
        self._banner = banner
        self._notices = notices
        self._go_on_in = go_on_in

    def commands(self, *, is_scratch: bool) -> list[Command | None]:
        copies = [
            Command("Back up", self.back_up, tip="Put a safe copy in the folder of backups beside the project."),
            Command("Save elsewhere…", self.choose_copy, tip="Go on working in a copy of the project."),
            Command("Show the project's folder", partial(show_folder, self._model.path.parent)),
        ]
        if is_scratch:
            copies = [Command("Save as a project…", self.choose_copy)]
        return [
            None,
            Command("Add images…", self.choose_images, tip="They stay where they are. Dropping them works too."),
            Command("Add a folder of images…", self.choose_image_folder),
            Command("Eye labels…", self.review_names, tip="See how the names were read, or give a pattern or a list."),
            Command("Relink the images…", self.choose_new_place, tip="Tell the project where its images have moved."),
            None,
            Command("Import annotations…", self.choose_import, ("Ctrl+I",)),
            Command("Undo the last import", self.undo_import, tip="Images that were edited since keep their edits."),
            Command("Export ground truth…", self.choose_export, ("Ctrl+E",)),
            None,
            *copies,
        ]

    # What there is to say about a project that has just been opened

    def greet(self, opened: Opened) -> None:
        dataset = self._model.sources()
        probed = [image.path for image in probe(dataset.images)]
        if not holds_same_names(probed, dataset.listing.root):
            text = f"The images are no longer in {printable(str(dataset.listing.root))}. Their annotations are safe."
            self._banner.offer(text, "Find the images…", self.choose_new_place)
        if listing := opened.listing:
            if opened.is_new:
                self._introduce(listing)
            elif listing.is_list:
                self._point_out_new_labels(listing)
        for note in dataset.notes:
            self._notices.add(note)

    def _introduce(self, listing: Listing) -> None:
        where = f"Your work is saved in {short_path(self._model.path)}."
        text = " ".join([census(listing.images), listing.labelling, *listing.notes, where])
        tell = self._notices.add if listing.notes else self._notices.add_passing  # notes tell of files left out
        tell(text, "Review the eye labels…", self.review_names)
        self._session.workers.background.run(partial(_find_annotations, listing), self._offer_imports)

    def _offer_imports(self, finds: list["Found"]) -> None:
        for found in finds:
            self._notices.add(found.sentence, "Import them…", partial(self.choose_import, found))

    def _point_out_new_labels(self, listing: Listing) -> None:
        images = self._model.images
        if any(each.eye not in ("", images.get(each.name, each).eye) for each in listing.images):
            text = f"Some of the project's eye labels differ from those in {printable(listing.source)}."
            review = partial(self.review_names, listing.root / listing.source)
            self._notices.add(text, "Review the list's labels…", review)

    # Images

    def choose_images(self) -> None:
        if chosen := QFileDialog.getOpenFileNames(self._window, "Add images", "", IMAGE_FILES)[0]:
            self.add_images([Path(each) for each in chosen])

    def choose_image_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self._window, "Add a folder of images"):
            self.add_images([Path(chosen)])

    def add_images(self, sources: Sequence[Path]) -> None:
        def commit(edit: Edit) -> None:
            self._model.commit(edit)
            self._session.navigation.select(edit.changes[0].image)
            unlabelled = sum(not self._model.images[change.image].eye for change in edit.changes)
            labels = f" {counted(unlabelled, 'has', 'have')} no eye label; F2 sets one." if unlabelled else ""
            self._session.said.emit(f"Added {counted(len(edit.changes), 'image')}.{labels}")

        plan = self._model.reading(lambda project, job: adding_images(project, sources))
        self._session.workers.jobs.start("Adding images", plan, commit)

    def review_names(self, from_list: Path | None = None) -> None:
        dialog = NamesDialog(self._window, self._session)
        if from_list:
            dialog.try_list(from_list)
        dialog.open()

    def choose_new_place(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self._window, "Where are the images now?"):
            self.relink(Path(chosen))

    def relink(self, folder: Path, force: bool = False) -> None:
        """Point the project at a folder. Unless `force`, ask first if its images differ from those annotated."""

        def attempt(project: Project, job: Job) -> Path | None:
            try:
                return relink(project, folder, force=force)
            except OtherContent:
                return None

        def finish(root: Path | None) -> None:
            if root:
                self._banner.hide()
                self._session.said.emit(f"The images are now read from {printable(str(root))}")
                return
            text = "These files have the project's names but other content, so its annotations may not fit them."
            again = partial(self.relink, folder, True)
            Dialog(self._window, "Other images", label(text), action="Use them anyway", run=again).open()

        self._model.rewrite("Relinking", attempt, finish)

    # Annotations

    def choose_import(self, found: "Found | None" = None) -> None:
        from irisstudio.gui.dialogs.exchange.importing import ImportDialog  # it loads every format

        ImportDialog(self._window, self._session, found).open()

    def choose_export(self) -> None:
        from irisstudio.gui.dialogs.exchange.exporting import ExportDialog

        ExportDialog(self._window, self._session).open()

    def undo_import(self) -> None:
        from irisstudio.workflows.projects.exchange import undoing_import

        def commit(edit: Edit) -> None:
            self._model.commit(edit)
            images = {change.image for change in edit.changes if change.image}
            self._session.said.emit(f"{edit.label}, for {counted(len(images), 'image')}")

        undoing = self._model.reading(lambda project, job: undoing_import(project))
        self._session.workers.jobs.start("Undoing the import", undoing, commit)

    # Copies

    def back_up(self) -> None:
        def take(project: Project, job: Job) -> Path:
            self._model.check_saved("the backup")
            return project.back_up()

        def tell(backup: Path) -> None:
            text = f"The project is backed up in {short_path(backup)}."
            self._notices.add(text, "Show the folder", partial(show_folder, backup.parent), first=True)

        self._session.workers.jobs.start("Backing up", self._model.reading(take), tell)

    def choose_copy(self) -> None:
        suggested = Path.home() / f"{self._model.path.stem} copy{PROJECT_SUFFIX}"
        never_replaces = QFileDialog.Option.DontConfirmOverwrite
        kind = f"Projects (*{PROJECT_SUFFIX})"
        if chosen := QFileDialog.getSaveFileName(self._window, "Save as", str(suggested), kind, "", never_replaces)[0]:
            self._go_on_in(Path(chosen.removesuffix(PROJECT_SUFFIX) + PROJECT_SUFFIX))
