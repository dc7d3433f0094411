"""A line under the menus that tells something about the project, with one thing to do about it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMainWindow, QToolBar

from irisstudio.gui.theme import SKY, icon
from irisstudio.gui.widgets import button, label, panel, row


class Notice(QToolBar):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(movable=False)
        mark = QLabel()
        mark.setPixmap(icon("information-outline", SKY).pixmap(18, 18))
        self.text = label()
        self._run: Callable[[], object] = self.hide
        self.action = button("", lambda: self._run())
        dismiss = button("Dismiss", self.hide)
        for each in (self.action, dismiss):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = row(mark, self.text, self.action, dismiss, margin=2, spacing=8)
        layout.setStretch(1, 1)
        self.addWidget(panel(layout))
        self.toggleViewAction().setVisible(False)
        window.addToolBar(self)
        self.hide()

    def tell(self, text: str, action: str, run: Callable[[], object]) -> None:
        self.text.setText(text)
        self.action.setText(action)
        self._run = run
        self.show()
