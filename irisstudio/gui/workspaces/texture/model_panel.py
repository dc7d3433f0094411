"""What every kind of trained model offers: choosing, training, importing and exporting one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDoubleSpinBox, QFileDialog, QLayout, QLineEdit, QSpinBox, QToolButton, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model
from irisstudio.formats.inputs import read_model
from irisstudio.formats.outputs import write_bytes
from irisstudio.gui.dialogs.destination import save_as
from irisstudio.gui.model.session import Session
from irisstudio.gui.theme import icon
from irisstudio.gui.widgets.basic import Dialog, button, column, form, label, panel, row
from irisstudio.gui.widgets.model_chooser import ModelChooser
from irisstudio.workflows.provenance import provenance
from irisstudio.workflows.runtime.jobs import Job

Fields = dict[str, tuple[str, Any]]
"""Each training setting's title and spin box, by its keyword."""


def _tool(name: str, tip: str, run: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    made.setToolTip(tip)
    made.setAccessibleName(tip)
    made.setIcon(icon(name))
    made.clicked.connect(lambda: run())
    return made


def whole(value: int, low: int, high: int) -> QSpinBox:
    return QSpinBox(minimum=low, maximum=high, value=value)


def fraction(value: float, low: float, high: float, step: float) -> QDoubleSpinBox:
    return QDoubleSpinBox(decimals=3, minimum=low, maximum=high, singleStep=step, value=value)


class ModelPanel(QWidget):
    """A subclass names its kind, gives its training settings, and shows what a model learned."""

    kind = ""
    noun = ""
    source = ""
    """What training reads, in a sentence."""
    fit: Callable[..., Model]
    """The workflow, which takes a dataset, a name, a job and the settings."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.chooser = ModelChooser(session, self.kind)
        self.train_button = button("Train…", self.ask_to_train)
        self.settings: dict[str, Any] = {}
        """The training settings, as they were last used."""

    def lay_out(self, *items: QWidget | QLayout, fields: dict[str, QWidget] | None = None) -> None:
        files = _tool("import", "Import a model", self.import_model), _tool("export", "Export this model", self.export)
        chooser = form({"Model": panel(row(self.chooser, *files, spacing=0)), **(fields or {})})
        chooser.setContentsMargins(0, 0, 0, 0)
        self.setLayout(column(chooser, *items))
        self.session.model.reloaded.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        """Show what the model in use learned."""
        raise NotImplementedError

    @property
    def model(self) -> Model:
        return self.session.model.models[self.kind]

    def provenance(self) -> Callable[[], dict[str, Any]]:
        """A function that gives an export its provenance, on a worker."""
        return partial(provenance, dataset=self.session.model.sources())

    def fields(self) -> Fields:
        raise NotImplementedError

    def check(self, model: Model) -> None:
        """Raise `IrisError` if an imported model is damaged."""
        raise NotImplementedError

    def ask_to_train(self) -> None:
        name = QLineEdit(placeholderText=self.session.stored_models.unused_name(self.kind))
        fields = self.fields()
        for key, value in self.settings.items():
            fields[key][1].setValue(value)

        def run() -> None:
            if name.text().strip() in self.session.stored_models.names(self.kind):
                raise IrisError("The project already has a model of that name.")
            self.settings = {key: editor.value() for key, (_, editor) in fields.items()}
            self.train(name.text().strip())

        editors = form({"Name": name, **dict(fields.values())})
        Dialog(self, f"Train {self.noun}", label(self.source), editors, action="Train", run=run).open()

    def train(self, name: str = "") -> None:
        """Start training with the settings that were last used."""
        if not self.train_button.isEnabled():
            return
        self.session.model.tell_drafts(self.session.model.layer)
        self.train_button.setEnabled(False)
        name = name or self.session.stored_models.unused_name(self.kind)
        self.start_training(name, always=lambda: self.train_button.setEnabled(True))

    def start_training(self, name: str, always: Callable[[], object]) -> None:
        fit = partial(self.fit, self.session.model.dataset(), name, **self.settings)
        self.session.stored_models.add("Training", lambda job: fit(job=job), self.trained, always=always)

    def trained(self, model: Model) -> None:
        self.session.said.emit(f"The project now uses the model '{model.name}'.")

    def export(self) -> None:
        data = self.model.to_bytes()
        kinds = {"npz": "Iris Studio models"}
        save_as(self, self.session, "Export a model", self.kind, kinds, lambda path, job: write_bytes(path, data))

    def import_model(self) -> None:
        chosen = QFileDialog.getOpenFileName(self, "Import a model", "", "Iris Studio models (*.npz)")[0]
        stored = self.session.stored_models

        def read(job: Job) -> Model:
            model = read_model(Path(chosen))
            if model.kind != self.kind:
                raise IrisError(f"{chosen} holds a {model.kind} model, not a {self.kind} model.")
            self.check(model)
            is_taken = model.name in stored.names(self.kind)
            return replace(model, name=stored.unused_name(self.kind)) if is_taken else model

        if chosen:
            self.session.stored_models.add("Importing", read, self.trained)
