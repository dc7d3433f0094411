"""Whether the work is saved, in the status bar and before a project closes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from irisstudio.gui.session import Session
from irisstudio.gui.widgets import button, label, row, set_role


class SaveStatus(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._saver = session.saver
        self.text = label(wrap=False)
        self._retry = button("Try again", self._saver.retry)
        self.setLayout(row(self.text, self._retry))
        self._saver.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        problem = self._saver.problem
        self.text.setText(f"Not saved. {problem}" if problem else "Saving…" if self._saver.pending else "Saved")
        set_role(self.text, "bad" if problem else "faint")
        self._retry.setVisible(bool(problem))

    def may_close(self) -> bool:
        """True once everything is written, or the user chooses to lose what is not."""
        self._saver.retry()
        self._saver.wait()
        if not self._saver.pending:
            return True
        choice = QMessageBox.StandardButton
        text = f"{len(self._saver.pending)} edits are not saved. {self._saver.problem}"
        box = QMessageBox(QMessageBox.Icon.Warning, "Not saved", text, choice.Discard | choice.Cancel, self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(choice.Cancel)
        return box.exec() == choice.Discard
