"""Asking where to write something, and writing it in the background."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from irisstudio.figures.style import FORMATS, Provenance, save_figure
from irisstudio.formats.outputs import check_free
from irisstudio.gui.model.session import Session
from irisstudio.workflows.runtime.jobs import Job

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def save_as(
    parent: QWidget,
    session: Session,
    title: str,
    name: str,
    kinds: dict[str, str],
    write: Callable[[Path, Job], object],
) -> None:
    """`kinds` maps each ending to its description. The dialog adds the ending, and asks before it replaces a file."""
    filters = {f"{description} (*.{ending})": ending for ending, description in kinds.items()}
    dialog = QFileDialog(parent, title, str(session.model.output_folder), ";;".join(filters))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.selectFile(name)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    listing = session.model.dataset().listing

    def start(chosen: str) -> None:
        def work(job: Job) -> None:
            check_free([Path(chosen)], True, listing)  # the dialog has asked, but an eye image is never replaced
            write(Path(chosen), job)

        session.workers.jobs.start(f"Writing {Path(chosen).name}", work, lambda _: session.said.emit(f"Wrote {chosen}"))

    dialog.fileSelected.connect(start)
    dialog.open()


def export_figure(
    parent: QWidget, session: Session, name: str, draw: Callable[[], "Figure"], provenance: Callable[[], Provenance]
) -> None:
    """`draw` and `provenance` run on a worker."""
    kinds = {ending: ending.upper() for ending in FORMATS}
    save_as(parent, session, "Export a figure", name, kinds, lambda path, job: save_figure(draw(), path, provenance()))
