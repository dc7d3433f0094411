"""Whether the work is saved, in the status bar and before a project closes."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget

from irisstudio.core.support.words import counted
from irisstudio.formats.names import printable
from irisstudio.gui.model.session import Session
from irisstudio.gui.theme import icon_pixmap, theme
from irisstudio.gui.widgets.basic import button, label, plain_tip, row, set_role

RETRY_EVERY = 10_000  # ms
WIDEST = 520  # pixels; a long path must not widen the window


class SaveStatus(QWidget):
    def __init__(self, session: Session, save_elsewhere: Callable[[], object], *, is_scratch: bool) -> None:
        """A scratch project stands in for having none, so nothing in it is kept."""
        super().__init__()
        self._session = session
        self._saver = session.saver
        self._save_elsewhere = save_elsewhere
        self.is_scratch = is_scratch
        self._mark = QLabel()
        self._mark.setFixedSize(16, 16)
        self.text = label(wrap=False)
        self.text.setMinimumWidth(self.fontMetrics().horizontalAdvance("Saving… "))  # or each edit shakes the bar
        self.retry = button("Try again", self._saver.retry)
        self.keep_mine = button("Keep mine", self._saver.overrule)
        self.take_theirs = button("Take theirs", self._concede)
        self.elsewhere = button("Save as a project…" if is_scratch else "Save elsewhere…", save_elsewhere)
        buttons = self.retry, self.keep_mine, self.take_theirs, self.elsewhere
        for each in buttons:
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for each in (self.keep_mine, self.take_theirs):
            each.setToolTip("The segmentation that you do not choose stays in the image's history.")
        self.setLayout(row(self._mark, self.text, *buttons))
        self._timer = QTimer(self, interval=RETRY_EVERY)
        self._timer.timeout.connect(self._saver.retry)
        self._saver.changed.connect(self._refresh)
        theme.changed.connect(self._refresh)
        self._refresh()

    def _state(self) -> tuple[str, str, str]:
        """An icon's name, a few words, and a sentence for the tooltip."""
        path = printable(str(self._session.model.path))
        if problem := printable(self._saver.problem):
            return "alert", f"Not saved: {problem.replace(path, 'the project')}", problem
        if self.is_scratch:
            return "file-hidden", "No project", "Nothing is kept after you close these images, unless you save them."
        tip = f"Every edit is written to {path} as you make it."
        return ("check", "Saved", tip) if self._saver.is_saved else ("sync", "Saving…", tip)

    def _refresh(self) -> None:
        """Show whether the work is saved, with the buttons that suit any problem."""
        mark, text, tip = self._state()
        has_problem = bool(self._saver.problem)
        is_conflict = self._saver.conflict is not None
        self.text.setText(self.text.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, WIDEST))
        self.text.setToolTip(plain_tip(tip))
        set_role(self.text, "bad" if has_problem else "faint")
        self._mark.setPixmap(icon_pixmap(mark, theme.colours.bad if has_problem else theme.colours.faint, 16))
        self.retry.setVisible(has_problem and not is_conflict)
        self.keep_mine.setVisible(is_conflict)
        self.take_theirs.setVisible(is_conflict)
        self.elsewhere.setVisible(has_problem or self.is_scratch)
        if has_problem and not is_conflict:
            self._timer.start()
        else:
            self._timer.stop()

    def _concede(self) -> None:
        self._session.model.commit(self._saver.concession())
        self._saver.overrule()

    def may_close(self) -> bool:
        """True once everything is written, or the user chooses to lose what is not."""
        self._saver.retry()
        self._saver.wait()
        if self._saver.pending:
            loss = f"Your last {counted(len(self._saver.pending), 'edit')} could not be saved: {self._saver.problem}"
        elif self.is_scratch and (edits := self._session.history.done):
            loss = f"These images have no project, so your {counted(len(edits), 'edit')} would be lost."
        else:
            loss = ""
        if loss and not self._agrees_to(printable(loss)):
            return False
        self._timer.stop()
        return True

    def _agrees_to(self, loss: str) -> bool:
        choice = QMessageBox.StandardButton
        box = QMessageBox(QMessageBox.Icon.Warning, "Not saved", loss, choice.Discard | choice.Cancel, self)
        elsewhere = box.addButton(self.elsewhere.text(), QMessageBox.ButtonRole.ActionRole)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(choice.Cancel)
        agrees = box.exec() == choice.Discard
        if box.clickedButton() is elsewhere:
            self._save_elsewhere()
        box.deleteLater()
        return agrees
