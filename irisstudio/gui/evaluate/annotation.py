"""Showing an annotation that the audit doubts, when it lies in a layer that Annotate does not show."""

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from irisstudio.gui.session import Session
from irisstudio.gui.views.eye import EyeView, paint_mask, paint_outlines
from irisstudio.gui.widgets import Dialog, label
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.workflows.findings import Finding


def show_annotation(parent: QWidget, session: Session, finding: Finding, entry: Entry) -> None:
    session.select(name := finding.images[0])
    document, view = session.current, EyeView()

    def paint(painter: QPainter) -> None:
        paint_mask(painter, entry.segmentation)
        paint_outlines(painter, entry.segmentation)

    def correct() -> None:
        if document.own is None:
            start = Entry("proposed", entry.segmentation, finding.layer, entry.assisted)
            session.commit(Edit(f"Start from {finding.layer}", (EntryChange(name, session.layer, None, start),)))
        session.workspace_requested.emit("Annotate")

    view.overlays = {"annotation": paint}
    view.setMinimumSize(560, 420)
    view.bind(document)
    action = "Open your own version" if document.own else "Correct a copy in Annotate"
    Dialog(parent, name, view, label(finding.reason), action=action, run=correct).open()
