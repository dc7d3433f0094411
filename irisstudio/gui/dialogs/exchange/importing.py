"""The dialog that imports annotations, and the question that may follow it."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.support.words import counted
from irisstudio.formats.annotations.catalogue import READABLE
from irisstudio.formats.annotations.finder import Found
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.gui.dialogs.exchange.parts import (
    WIDTH,
    format_choice,
    note_widgets,
    path_row,
    scrolling_lines,
    typed_path,
)
from irisstudio.gui.model.session import Session
from irisstudio.gui.widgets.basic import Dialog, form, label
from irisstudio.project.store import Project
from irisstudio.workflows.projects.exchange import Import, read_annotations
from irisstudio.workflows.runtime.jobs import Job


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
        self.format = format_choice(READABLE)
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
                "From": path_row(self.source, self._browse),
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
        source = typed_path(self.source.text())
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
    items += note_widgets(result.notes)
    if result.unpaired:
        unpaired = counted(len(result.unpaired), "name matches", "names match")
        items += [label(f"{unpaired} no single image, and will be left out:"), *scrolling_lines(result.unpaired)]
    action = "Replace and import" if result.replaced else "Import"
    dialog = Dialog(parent, "Import annotations", *items, action=action, run=commit)
    dialog.setMinimumWidth(WIDTH)
    dialog.open()
