"""Whether the work is saved, in the status bar and before a project closes."""

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget

from irisstudio.formats.names import printable
from irisstudio.gui.model.session import Session
from irisstudio.gui.theme import icon_pixmap, theme
from irisstudio.gui.widgets.basic import button, label, plain_tip, row, set_role

if TYPE_CHECKING:
    from irisstudio.gui.shell.window import Window

RETRY_EVERY = 10_000  # ms
WIDEST = 520  # pixels; a long path must not widen the window


class SaveStatus(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._saver = session, session.saver
        self._mark, self.text = QLabel(), label(wrap=False)
        self._mark.setFixedSize(16, 16)
        self.text.setMinimumWidth(self.fontMetrics().horizontalAdvance("Saving… "))  # or each edit shakes the bar
        self.retry = button("Try again", self._saver.retry)
        self.keep_mine = button("Keep mine", self._saver.overrule)
        self.take_theirs = button("Take theirs", self._concede)
        self.elsewhere = button("Save elsewhere…", self._save_elsewhere)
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

    def _refresh(self) -> None:
        path, is_conflict = printable(str(self._session.model.path)), self._saver.conflict is not None
        problem = printable(self._saver.problem)
        brief = f"Not saved: {problem.replace(path, 'the project')}" if problem else ""
        text = brief or ("Saved" if self._saver.is_saved else "Saving…")
        self.text.setText(self.text.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, WIDEST))
        self.text.setToolTip(plain_tip(problem or f"Every edit is written to {path} as you make it."))
        set_role(self.text, "bad" if problem else "faint")
        name = "alert" if problem else "check" if self._saver.is_saved else "sync"
        self._mark.setPixmap(icon_pixmap(name, theme.colours.bad if problem else theme.colours.faint, 16))
        self.retry.setVisible(bool(problem) and not is_conflict)
        self.keep_mine.setVisible(is_conflict)
        self.take_theirs.setVisible(is_conflict)
        self.elsewhere.setVisible(bool(problem))
        if problem and not is_conflict:
            self._timer.start()
        else:
            self._timer.stop()

    def _concede(self) -> None:
        self._session.model.commit(self._saver.concession())
        self._saver.overrule()

    def _save_elsewhere(self) -> None:
        cast("Window", self.window()).files.choose_copy()

    def may_close(self) -> bool:
        """True once everything is written, or the user chooses to lose what is not."""
        self._saver.retry()
        self._saver.wait()
        if self._saver.pending:
            choice = QMessageBox.StandardButton
            text = f"Your last {len(self._saver.pending)} edit(s) could not be saved: {printable(self._saver.problem)}"
            box = QMessageBox(QMessageBox.Icon.Warning, "Not saved", text, choice.Discard | choice.Cancel, self)
            elsewhere = box.addButton("Save elsewhere…", QMessageBox.ButtonRole.ActionRole)
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.setDefaultButton(choice.Cancel)
            if box.exec() != choice.Discard:
                if box.clickedButton() is elsewhere:
                    self._save_elsewhere()
                return False
        self._timer.stop()
        return True
