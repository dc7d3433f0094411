"""Undo and redo."""

from PySide6.QtCore import QObject

from irisstudio.gui.model.navigation import Navigation
from irisstudio.gui.model.project_model import ProjectModel
from irisstudio.project.records import DetailsChange, Edit, EntryChange


class UndoHistory(QObject):
    def __init__(self, model: ProjectModel, navigation: Navigation, parent: QObject) -> None:
        super().__init__(parent)
        self._model = model
        self._navigation = navigation
        self.done: list[Edit] = []
        self.undone: list[Edit] = []
        model.committed.connect(self._add)
        model.layers_replaced.connect(self._forget)

    def _add(self, edit: Edit) -> None:
        self.done.append(edit)
        self.undone.clear()

    def _forget(self) -> None:
        self.done.clear()
        self.undone.clear()

    def undo(self) -> None:
        """During a gesture, this abandons the gesture and no more."""
        if self._navigation.current.is_dragging:
            self._navigation.current.interrupt()
        elif self.done:
            edit = self.done.pop()
            self.undone.append(edit)
            self._replay(edit.inverse(), f"Undid: {edit.label}")

    def redo(self) -> None:
        self._navigation.current.interrupt()
        if self.undone:
            edit = self.undone.pop()
            self.done.append(edit)
            self._replay(edit, f"Redid: {edit.label}")

    def _replay(self, edit: Edit, message: str) -> None:
        """Apply an undo or a redo, after going to its image, so that nothing changes out of sight."""
        edited_layers = self._model.layer, self._model.settings.consensus
        seen = []
        for change in edit.changes:
            is_elsewhere = isinstance(change, EntryChange | DetailsChange) and change.layer not in edited_layers
            if change.image in self._model.images and not is_elsewhere:
                seen.append(change.image)
        if seen and self._navigation.current.name not in seen:
            self._navigation.select(seen[0])
        self._model.apply(edit)
        self._model.said.emit(message)
