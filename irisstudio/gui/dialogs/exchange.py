"""The dialogs that import annotations and export ground truth."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLineEdit, QPlainTextEdit, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.core.segmentation import MaskKind
from irisstudio.formats.annotations.catalogue import READABLE, WRITABLE, Format
from irisstudio.formats.outputs import AlreadyThere
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.workers import await_kernels
from irisstudio.gui.widgets.basic import Dialog, button, choice, form, label, panel, row
from irisstudio.project.store import Project
from irisstudio.workflows.projects.exchange import Export, Import, export_annotations, read_annotations
from irisstudio.workflows.runtime.jobs import Job

MASK_KINDS: dict[str, MaskKind] = {
    "All iris between the eyelids": "iris",
    "Usable iris, without lashes and glints": "usable",
}


def _format_choice(formats: Mapping[str, Format]) -> QComboBox:
    made = choice()
    for name, each in formats.items():
        made.addItem(f"{each.about} ({name})", name)
    return made


def _path_row(edit: QLineEdit, ask: Callable[[], str]) -> QWidget:
    browse = button("Browse…", lambda: edit.setText(ask() or edit.text()))
    browse.setAutoDefault(False)
    return panel(row(edit, browse))


def _path(typed: str) -> Path:
    """A window has no working folder that its user knows of, so a relative path starts from home."""
    return Path.home() / typed.strip().removeprefix("~/")


def _details(lines: Sequence[str]) -> list[QWidget]:
    return [QPlainTextEdit("\n".join(lines), readOnly=True, tabChangesFocus=True)] if lines else []


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._window, self._session = parent, session
        self.format, self.source = _format_choice(READABLE), QLineEdit()
        self.layer = QLineEdit()
        self.iris_value = QLineEdit(placeholderText="Only for masks with more than two classes: 2, or #ff0000")
        self.start_from = QCheckBox("Start from it, in place of the proposals, on the images still to do")
        # Once the person has begun, an import is more likely a reference, which must not leak into their work.
        self.start_from.setChecked(
            not (session.model.blind or session.model.statuses or session.model.settings.start_from)
        )
        fields = {"Format": self.format, "From": _path_row(self.source, self._browse), "Into the layer": self.layer}
        self._form = form(fields | {"Iris value": self.iris_value})
        hint = label("Nothing changes until all of it has been read, and Ctrl+Z takes it back.", "faint")
        items = self._form, self.start_from, hint, None
        super().__init__(parent, "Import annotations", *items, action="Import", run=self._start)
        self.setMinimumWidth(580)
        self.format.currentIndexChanged.connect(self._fit)
        self.source.textChanged.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        self._form.setRowVisible(self.iris_value, self.format.currentData() == "masks")
        self.source.setPlaceholderText("A table" if READABLE[self.format.currentData()].join else "A folder")
        self.layer.setPlaceholderText(Path(self.source.text().strip()).stem)

    def _browse(self) -> str:
        if READABLE[self.format.currentData()].join:
            return QFileDialog.getOpenFileName(self, "Import", "", "Tables (*.csv *.tsv *.txt);;All files (*)")[0]
        return QFileDialog.getExistingDirectory(self, "Import")

    def _start(self) -> None:
        session, format, source = self._session, self.format.currentData(), _path(self.source.text())
        if not self.source.text().strip():
            raise IrisError("Choose what to import.")
        if not source.exists():
            raise IrisError(f"{source} does not exist.")
        value = self.iris_value.text().strip() if format == "masks" else ""
        layer = self.layer.text().strip() or self.layer.placeholderText()
        task = session.model.reading(
            lambda project, job: read_annotations(project, source, format, layer, value or None, job)
        )
        session.workers.jobs.start(
            "Importing", task, partial(_confirm, self._window, session, self.start_from.isChecked())
        )


def _confirm(parent: QWidget, session: Session, start_from: bool, result: Import) -> None:
    """Ask first if anything would be replaced or left out."""

    def commit() -> None:
        session.model.commit(result.edit)
        session.said.emit(result.summary)
        if start_from and result.layer != session.model.layer:
            session.model.configure(start_from=result.layer)

    if not (result.replaced or result.unpaired or result.notes):
        commit()
        return
    items: list[QWidget] = [label(f"{len(result.edit.changes):,} images are ready for the layer {result.layer}.")]
    if result.replaced:
        text = f"{len(result.replaced):,} have an entry there already, such as {result.replaced[0]}."
        items.append(label(text, "bad"))
    items += [label(note) for note in result.notes]
    if result.unpaired:
        items += [label(f"{len(result.unpaired):,} match no single image, and will be left out:")]
    action = "Replace and import" if result.replaced else "Import"
    dialog = Dialog(parent, "Import annotations", *items, *_details(result.unpaired), action=action, run=commit)
    dialog.setMinimumWidth(520)
    dialog.open()


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._window, self._session = parent, session
        self.format, self.destination = _format_choice(WRITABLE), QLineEdit()
        self.layer, self.mask_kind, self.matcher = choice(session.model.layers()), choice(MASK_KINDS), choice(MATCHERS)
        self.layer.setCurrentText(session.model.layer)
        fields = {"Format": self.format, "Layer": self.layer, "To": _path_row(self.destination, self._browse)}
        self._form = form(fields | {"Mask": self.mask_kind, "Matcher": self.matcher})
        hint = label("Only accepted and edited entries are written; proposals are left out.", "faint")
        super().__init__(parent, "Export ground truth", self._form, hint, None, action="Export", run=self._start)
        self.setMinimumWidth(580)
        self.format.currentIndexChanged.connect(self._fit)
        self.layer.currentIndexChanged.connect(self._fit)
        self._fit()

    @property
    def _ending(self) -> str:
        """Empty for a format that fills a folder."""
        chosen = WRITABLE[self.format.currentData()]
        return chosen.endings[0] if chosen.join else ""

    def _fit(self) -> None:
        name = self.format.currentData()
        self._form.setRowVisible(self.mask_kind, name in ("masks", "osiris"))
        self._form.setRowVisible(self.matcher, name == "templates")
        stem = re.sub(r"[^\w.-]+", "-", f"{self._session.model.path.stem}-{self.layer.currentText()}").strip("-")
        self.destination.setPlaceholderText(str(Path.home() / (stem + (self._ending or f"-{name}"))))

    def _browse(self) -> str:
        if not self._ending:
            return QFileDialog.getExistingDirectory(self, "Export to")
        start, asks_later = self.destination.placeholderText(), QFileDialog.Option.DontConfirmOverwrite
        return QFileDialog.getSaveFileName(self, "Export to", start, f"*{self._ending}", "", asks_later)[0]

    def _start(self) -> None:
        if not self.layer.count():
            raise IrisError("There is no ground truth yet: accept or edit an image first.")
        destination = _path(self.destination.text().strip() or self.destination.placeholderText())
        is_templates = self.format.currentData() == "templates"
        export = partial(
            export_annotations,
            destination=destination if destination.suffix else destination.parent / (destination.name + self._ending),
            format=self.format.currentData(),
            layer=self.layer.currentText(),
            mask_kind=MASK_KINDS[self.mask_kind.currentText()],
            matcher=self.matcher.currentText() if is_templates else None,
        )
        _export(self._window, self._session, export, is_templates, False)


def _export(parent: QWidget, session: Session, export: Callable[..., Export], compiles: bool, overwrite: bool) -> None:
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
            text = label(f"{str(result).rpartition(';')[0]}. Replace the files of the same names?")
            again = partial(_export, parent, session, export, compiles, True)
            Dialog(parent, "Export ground truth", text, action="Replace", run=again).open()
            return
        failures = [f"{name}: {reason}" for name, reason in result.failures.items()]
        failed = [label(f"{len(failures):,} images could not be written.", "bad")] if failures else []
        Dialog(parent, "Exported", label(result.summary), *failed, *_details(failures + result.notes)).open()

    session.workers.jobs.start("Exporting", session.model.reading(attempt), finish)
