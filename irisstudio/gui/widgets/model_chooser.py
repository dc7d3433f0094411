"""Choosing among the shipped model of a kind and those that the project keeps."""

from PySide6.QtWidgets import QComboBox

from irisstudio.gui.model.session import Session


def list_models(box: QComboBox, session: Session, kind: str, current: str | None) -> None:
    """Fill a list with the project's models of a kind. An item's data is the name, or None for the shipped one."""
    box.clear()
    box.addItem("Shipped")
    for name in session.stored_models.names(kind):
        box.addItem(name, name)
    box.setCurrentIndex(max(box.findData(current), 0))


class ModelChooser(QComboBox):
    """Shows and sets the model that the project uses."""

    def __init__(self, session: Session, kind: str) -> None:
        super().__init__(minimumContentsLength=6)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._session = session
        self._kind = kind
        self.activated.connect(lambda: self.use(self.currentData()))
        session.model.settings_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        list_models(self, self._session, self._kind, self._session.model.settings.models.get(self._kind))

    def use(self, name: str | None) -> None:
        self._session.stored_models.use(self._kind, name)
