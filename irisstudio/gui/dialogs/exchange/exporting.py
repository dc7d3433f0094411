"""The dialog that exports ground truth, and its report."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QSpinBox, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.core.segmentation import MaskKind
from irisstudio.core.support.words import counted
from irisstudio.formats.annotations.catalogue import WRITABLE
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.outputs import AlreadyThere
from irisstudio.gui.dialogs.exchange.parts import (
    WIDTH,
    format_choice,
    note_widgets,
    path_row,
    scrolling_lines,
    typed_path,
)
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.worker import await_kernels
from irisstudio.gui.preferences import preferences
from irisstudio.gui.widgets.basic import Dialog, choice, form, label, panel, row
from irisstudio.project.store import Project
from irisstudio.workflows.projects.exchange import Export, export_annotations
from irisstudio.workflows.projects.exchange.subsets import parse_shares
from irisstudio.workflows.runtime.jobs import Job

LAST_FORMAT = "export/format"  # a preference
MASK_KINDS: dict[MaskKind, str] = {
    "iris": "All iris between the eyelids",
    "usable": "Usable iris, without lashes and glints",
}


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._window = parent
        self._session = session
        self.format = format_choice(WRITABLE)
        self.format.setCurrentIndex(max(self.format.findData(preferences().value(LAST_FORMAT, "masks")), 0))
        self.destination = QLineEdit()
        self.layer = choice(session.model.layers.kinds())
        self.layer.setCurrentText(session.model.layer)
        self.layer.setCurrentText(session.model.settings.consensus)  # if there is one, it is the finished work
        self.matcher = choice(MATCHERS)
        self.mask_kind = choice()
        for kind, text in MASK_KINDS.items():
            self.mask_kind.addItem(text, kind)
        self.is_split = QCheckBox("Split into training, validation and test sets, with no person in two")
        self.shares = QLineEdit("70/15/15")
        self.seed = QSpinBox(maximum=2**31 - 1)
        self._split = panel(row(self.shares, label("Seed", "faint", wrap=False), self.seed))
        self._form = form(
            {
                "Format": self.format,
                "Layer": self.layer,
                "To": path_row(self.destination, self._browse),
                "Mask": self.mask_kind,
                "Matcher": self.matcher,
                "": self.is_split,
                "Percentages": self._split,
            }
        )
        hint = label("Only confirmed work is written, with a manifest. Proposals and drafts are left out.", "faint")
        super().__init__(parent, "Export ground truth", self._form, hint, None, action="Export", run=self._start)
        self.setMinimumWidth(WIDTH)
        self.format.currentIndexChanged.connect(self._fit)
        self.layer.currentIndexChanged.connect(self._fit)
        self.is_split.toggled.connect(self._fit)
        self._fit()

    @property
    def _chosen(self) -> Format:
        return WRITABLE[self.format.currentData()]

    @property
    def _ending(self) -> str:
        """The ending of the chosen format's file; empty for a format that can fill a folder."""
        return self._chosen.endings[0] if self._chosen.stored_in == "file" else ""

    def _fit(self) -> None:
        self._form.setRowVisible(self.mask_kind, "mask_kind" in self._chosen.options)
        self._form.setRowVisible(self.matcher, "matcher" in self._chosen.options)
        self._split.setEnabled(self.is_split.isChecked())
        stem = re.sub(r"[^\w-]+", "-", f"{self._session.model.path.stem}-{self.layer.currentText()}").strip("-")
        name = stem + (self._ending or f"-{self.format.currentData()}")
        self.destination.setPlaceholderText(str(Path.home() / name))

    def _browse(self) -> str:
        if not self._ending:
            return QFileDialog.getExistingDirectory(self, "Export to")
        start = self.destination.placeholderText()
        asks_later = QFileDialog.Option.DontConfirmOverwrite
        return QFileDialog.getSaveFileName(self, "Export to", start, f"*{self._ending}", "", asks_later)[0]

    def _start(self) -> None:
        """Check the dialog's fields, and export as they say."""
        if not self.layer.count():
            raise IrisError("There is no ground truth yet: confirm an image with Space first.")
        if self.is_split.isChecked():
            parse_shares(self.shares.text())  # so that a mistake is shown here
        destination = typed_path(self.destination.text().strip() or self.destination.placeholderText())
        preferences().setValue(LAST_FORMAT, self.format.currentData())
        takes_matcher = "matcher" in self._chosen.options
        export = partial(
            export_annotations,
            destination=destination if destination.suffix else destination.parent / (destination.name + self._ending),
            format=self.format.currentData(),
            layer=self.layer.currentText(),
            mask_kind=self.mask_kind.currentData() if "mask_kind" in self._chosen.options else "iris",
            matcher=self.matcher.currentText() if takes_matcher else None,
            split=self.shares.text() if self.is_split.isChecked() else None,
            seed=self.seed.value(),
        )
        _export(self._window, self._session, export, compiles=takes_matcher, overwrite=False)


def _export(
    parent: QWidget, session: Session, export: Callable[..., Export], *, compiles: bool, overwrite: bool
) -> None:
    """Run an export as a job. Then report on it, or ask whether to replace what is in its way."""

    def attempt(project: Project, job: Job) -> Export | AlreadyThere:
        session.model.check_saved("the export")
        if compiles:
            await_kernels(job)
        try:
            return export(project, overwrite=overwrite, job=job)
        except AlreadyThere as refusal:
            return refusal

    def finish(result: Export | AlreadyThere) -> None:
        if isinstance(result, AlreadyThere):
            question = "Replace it? Files that an earlier export wrote there, and that this one lacks, are removed."
            again = partial(_export, parent, session, export, compiles=compiles, overwrite=True)
            text = label(f"{str(result).rpartition(';')[0]}. {question}")
            Dialog(parent, "Export ground truth", text, action="Replace", run=again).open()
            return
        items: list[QWidget] = [label(result.summary), *note_widgets(result.notes)]
        if result.failures:
            items.append(label(f"{counted(len(result.failures), 'image')} could not be written:", "bad"))
            items += scrolling_lines([f"{name}: {reason}" for name, reason in result.failures.items()])
        dialog = Dialog(parent, "Exported", *items)
        dialog.setMinimumWidth(WIDTH)
        dialog.open()

    session.workers.jobs.start("Exporting", session.model.reading(attempt), finish)
