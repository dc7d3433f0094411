"""The audit's findings: their table, and a doubted annotation that lies in a layer that Annotate does not show."""

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from irisstudio.figures.report import Table
from irisstudio.gui.model.session import Session
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.overlays import paint_mask, paint_outlines
from irisstudio.gui.widgets.basic import Dialog, label
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.workflows.audit.findings import TITLES, Finding
from irisstudio.workflows.audit.run import Audit


def audit_table(found: Audit) -> Table:
    rows = [
        (TITLES[each.kind], each.images[0] + (f" +{len(each.images) - 1}" if each.images[1:] else ""), each.reason)
        for each in found.findings
    ]
    notes = [f"Findings: {len(rows)}. Click one to look at it; nothing was changed." if rows else "Nothing was found."]
    if found.failures:
        notes.append(f"Images that could not be checked in full: {len(found.failures)}.")
    if not found.labels_checked:
        notes.append("There were no eye labels to check.")
    return Table("Audit", ("Finding", "Images", "Reason"), rows, notes, 3)


def show_annotation(parent: QWidget, session: Session, finding: Finding, entry: Entry) -> None:
    session.navigation.select(name := finding.images[0])
    document, view = session.current, EyeView()

    def paint(painter: QPainter) -> None:
        paint_mask(painter, entry.segmentation)
        paint_outlines(painter, entry.segmentation)

    def correct() -> None:
        if document.own is None:
            start = Entry("draft", entry.segmentation, finding.layer, entry.assisted)
            session.model.commit(
                Edit(f"Start from {finding.layer}", (EntryChange(name, session.model.layer, None, start),))
            )
        session.requests.open_workspace("annotate")

    view.overlays = {"annotation": paint}
    view.setMinimumSize(560, 420)
    view.bind(document)
    action = "Open your own version" if document.own else "Correct a copy in Annotate"
    Dialog(parent, name, view, label(finding.reason), action=action, run=correct).open()
