"""The dialogs that import annotations and export ground truth."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.core.segmentation import MaskKind
from irisstudio.core.support.words import counted
from irisstudio.formats.annotations.catalogue import READABLE, WRITABLE
from irisstudio.formats.annotations.finder import Found
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.outputs import AlreadyThere
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.workers import await_kernels
from irisstudio.gui.widgets.basic import Dialog, button, choice, form, label, panel, row
from irisstudio.project.store import Project
from irisstudio.workflows.projects.exchange import Export, Import, export_annotations, read_annotations
from irisstudio.workflows.projects.exchange.subsets import parse_shares
from irisstudio.workflows.runtime.jobs import Job

MASK_KINDS: dict[MaskKind, str] = {
    "iris": "All iris between the eyelids",
    "usable": "Usable iris, without lashes and glints",
}
WIDTH = 600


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
    """The path that the user typed. A relative one starts from home, since a window has no known working folder."""
    return Path.home() / typed.strip().removeprefix("~/")


def _details(lines: Sequence[str]) -> list[QWidget]:
    return [QPlainTextEdit("\n".join(lines), readOnly=True, tabChangesFocus=True)] if lines else []


def _notes(sentences: Sequence[str]) -> list[QWidget]:
    """A few as text; more in a box that scrolls, so that the dialog stays on the screen."""
    return _details(sentences) if len(sentences) > 4 else [label(sentence) for sentence in sentences]


# Import


@dataclass(frozen=True)
class _Request:
    """What the import dialog was asked to do."""

    source: Path
    format: str
    layer: str
    iris_value: str
    classes: str
    start_from: bool


class ImportDialog(Dialog):
    """With `found`, it opens filled in for annotations that lie beside the images."""

    def __init__(self, parent: QWidget, session: Session, found: Found | None = None) -> None:
        self._window = parent
        self._session = session
        self.format = _format_choice(READABLE)
        self.source = QLineEdit()
        self.layer = QLineEdit()
        self.classes = QLineEdit(placeholderText="Only if the files have no legend: 1=sclera, 2=iris, 3=pupil")
        self.iris_value = QLineEdit(placeholderText="Only for masks with more than two levels: 2, or #ff0000")
        self.start_from = QCheckBox("Start from it, in place of the proposals, on the images still to do")
        # Once the person has begun, an import is more likely a reference, which must not leak into their work.
        model = session.model
        self.start_from.setChecked(not (model.blind or model.statuses or model.settings.start_from))
        self._form = form(
            {
                "Format": self.format,
                "From": _path_row(self.source, self._browse),
                "Into the layer": self.layer,
                "Classes": self.classes,
                "Iris value": self.iris_value,
            }
        )
        hint = label("Nothing changes until all of it has been read, and Ctrl+Z takes it back.", "faint")
        items = self._form, self.start_from, hint, None
        super().__init__(parent, "Import annotations", *items, action="Import", run=self._start)
        self.setMinimumWidth(WIDTH)
        self.format.currentIndexChanged.connect(self._fit)
        self.source.textChanged.connect(self._fit)
        if found:
            self.format.setCurrentIndex(self.format.findData(found.format))
            self.source.setText(str(found.source))
        self._fit()

    @property
    def _chosen(self) -> Format:
        return READABLE[self.format.currentData()]

    def _fit(self) -> None:
        takes_classes = "classes" in self._chosen.options
        self._form.setRowVisible(self.classes, takes_classes)
        self._form.setRowVisible(self.iris_value, "iris_value" in self._chosen.options and not takes_classes)
        places = {"folder": "A folder", "file": "A file", "either": "A file, or a folder of them"}
        self.source.setPlaceholderText(places[self._chosen.stored_in])
        self.layer.setPlaceholderText(Path(self.source.text().strip()).stem)

    def _browse(self) -> str:
        if self._chosen.stored_in == "folder":
            return QFileDialog.getExistingDirectory(self, "Import")
        kinds = f"{self._chosen.about} (*{self._chosen.endings[0]});;All files (*)"
        return QFileDialog.getOpenFileName(self, "Import", "", kinds)[0]

    def _value(self, field: QLineEdit) -> str:
        return field.text().strip() if self._form.isRowVisible(field) else ""

    def _start(self) -> None:
        """Read what the dialog names, as a job. The user confirms the result before it is stored."""
        if not self.source.text().strip():
            raise IrisError("Choose what to import.")
        source = _path(self.source.text())
        if not source.exists():
            raise IrisError(f"{source} does not exist.")
        request = _Request(
            source,
            self.format.currentData(),
            self.layer.text().strip() or self.layer.placeholderText(),
            self._value(self.iris_value),
            self._value(self.classes),
            self.start_from.isChecked(),
        )
        task = self._session.model.reading(partial(_read, request))
        self._session.workers.jobs.start("Importing", task, partial(_confirm, self._window, self._session, request))

    def open_again(self, request: _Request, problem: str) -> None:
        """Open the dialog as it was filled in, with what went wrong."""
        self.layer.setText(request.layer)
        self.iris_value.setText(request.iris_value)
        self.classes.setText(request.classes)
        self.start_from.setChecked(request.start_from)
        self.problem.setText(problem)
        self.problem.show()
        self.open()


def _read(request: _Request, project: Project, job: Job) -> Import | IrisError:
    options = {"iris_value": request.iris_value or None, "classes": request.classes or None}
    try:
        return read_annotations(project, request.source, request.format, request.layer, **options, job=job)
    except IrisError as problem:
        return problem


def _confirm(parent: QWidget, session: Session, request: _Request, result: Import | IrisError) -> None:
    """Ask first if anything would be replaced or left out."""
    if isinstance(result, IrisError):
        ImportDialog(parent, session, Found(request.source, request.format)).open_again(request, str(result))
        return

    def commit() -> None:
        session.model.commit(result.edit)
        session.said.emit(result.summary)
        if request.start_from and result.layer != session.model.layer:
            session.model.configure(start_from=result.layer)

    if not (result.replaced or result.unpaired or result.notes):
        commit()
        return
    ready = counted(len(result.images), "image is", "images are")
    items: list[QWidget] = [label(f"{ready} ready for the layer {result.layer}.")]
    if result.replaced:
        replaced = counted(len(result.replaced), "image has", "images have")
        items.append(label(f"{replaced} work there already, such as {result.replaced[0]}.", "bad"))
    items += _notes(result.notes)
    if result.unpaired:
        unpaired = counted(len(result.unpaired), "name matches", "names match")
        items += [label(f"{unpaired} no single image, and will be left out:"), *_details(result.unpaired)]
    action = "Replace and import" if result.replaced else "Import"
    dialog = Dialog(parent, "Import annotations", *items, action=action, run=commit)
    dialog.setMinimumWidth(WIDTH)
    dialog.open()


# Export


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._window = parent
        self._session = session
        self.format = _format_choice(WRITABLE)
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
                "To": _path_row(self.destination, self._browse),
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
        destination = _path(self.destination.text().strip() or self.destination.placeholderText())
        takes_matcher = "matcher" in self._chosen.options
        export = partial(
            export_annotations,
            destination=destination if destination.suffix else destination.parent / (destination.name + self._ending),
            format=self.format.currentData(),
            layer=self.layer.currentText(),
            mask_kind=self.mask_kind.currentData(),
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
        items: list[QWidget] = [label(result.summary), *_notes(result.notes)]
        if result.failures:
            items.append(label(f"{counted(len(result.failures), 'image')} could not be written:", "bad"))
            items += _details([f"{name}: {reason}" for name, reason in result.failures.items()])
        dialog = Dialog(parent, "Exported", *items)
        dialog.setMinimumWidth(WIDTH)
        dialog.open()

    session.workers.jobs.start("Exporting", session.model.reading(attempt), finish)
