"""The quality model that the labels would give, fitted again after each label, so that the map follows them."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from irisstudio.core.models import Model
from irisstudio.gui.model.session import Session
from irisstudio.gui.workspaces.texture.library import Library
from irisstudio.project.records import Edit, PatchChange
from irisstudio.workflows.training.quality.fitting import KIND, fit_classifier

NAME = "preview"


class Preview(QObject):
    """It starts with the first label, and ends when another model is put to use. Only the map shows it."""

    changed = Signal()

    def __init__(self, session: Session, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._library = library
        self.model: Model | None = None
        self.is_wanted = False
        """Whether patches were edited since the model in use was chosen."""
        self._chosen = session.model.settings.models.get(KIND)
        session.model.edited.connect(self._edited)
        session.model.reloaded.connect(self._reloaded)
        library.changed.connect(self._fit)

    def _edited(self, edit: Edit) -> None:
        self.is_wanted |= any(isinstance(change, PatchChange) for change in edit.changes)

    def _reloaded(self) -> None:
        chosen = self._session.model.settings.models.get(KIND)
        if chosen != self._chosen:
            self._chosen = chosen
            self.end()

    def end(self) -> None:
        self.is_wanted = False
        self._session.workers.background.forget(self)
        self._show(None)

    def _fit(self) -> None:
        cutouts = self._library.cutouts
        in_use = self._session.model.models[KIND]
        if not self.is_wanted or not cutouts:
            self.end()
            return

        def fit() -> Model:
            return replace(in_use, name=NAME, arrays={**in_use.arrays, **vars(fit_classifier(cutouts))})

        self._session.workers.background.run(fit, self._show, key=self)
        self._session.workers.background.hurry(self)

    def _show(self, model: Model | None) -> None:
        if model is not self.model:
            self.model = model
            self.changed.emit()
