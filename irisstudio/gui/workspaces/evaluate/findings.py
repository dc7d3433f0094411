"""The audit's findings: their table, and a doubted annotation that lies in a layer that Annotate does not show."""

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from irisstudio.core.support.words import counted
from irisstudio.figures.table import Table
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.systems import SystemChoice
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.overlays import paint_mask, paint_outlines
from irisstudio.gui.widgets.basic import Dialog, label
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.workflows.audit.findings import TITLES, Finding
from irisstudio.workflows.audit.run import Audit
from irisstudio.workflows.privacy import file_name


def audit_table(found: Audit, *, paths: bool = True) -> Table:
    """The audit's findings as a table. Without `paths`, it names no folder."""
    rows = [_row(finding, paths) for finding in found.findings]
    notes = [f"{counted(len(rows), 'finding')}. Click one to look at it." if rows else "Nothing was found."]
    if found.failures:
        notes.append(f"{counted(len(found.failures), 'image')} could not be checked in full.")
    if not found.labels_checked:
        notes.append("There were no eye labels to check.")
    return Table("Audit", ("Finding", "Images", "Reason"), rows, notes, text_columns=3)


def _row(finding: Finding, paths: bool) -> tuple[str, str, str]:
    first, *others = finding.images
    images = f"{first} +{len(others)}" if others else first
    reason = finding.reason
    for name in () if paths else (*finding.images, *(finding.pair or ())):
        images, reason = (text.replace(name, file_name(name)) for text in (images, reason))
    return TITLES[finding.kind], images, reason


def open_finding(parent: QWidget, session: Session, finding: Finding) -> None:
    """Take the user to what an audit found: a pair in Match, or an annotation."""
    model = session.model
    name = finding.images[0]
    if not {name, *(finding.pair or ())} <= model.images.keys():
        session.said.emit("That image is no longer in the project.")
        return
    if finding.layer not in ("", model.layer) and (entry := model.layers.entry(name, finding.layer)):
        _show_annotation(parent, session, finding, entry)
        return
    if finding.pair:
        session.requests.open_pair(*finding.pair, SystemChoice())  # the audit uses the default matcher
    else:
        session.navigation.select(name)
        session.requests.open_workspace("annotate")
    session.said.emit(finding.reason)


def _show_annotation(parent: QWidget, session: Session, finding: Finding, entry: Entry) -> None:
    """Show another layer's doubtful annotation in a dialog, and offer to correct it in one's own."""
    session.navigation.select(name := finding.images[0])
    document = session.current
    view = EyeView()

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
