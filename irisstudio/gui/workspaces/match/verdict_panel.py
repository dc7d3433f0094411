"""The top of the inspector: the verdict with its reason, or why there is none."""

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from irisstudio.core.diagnosis.verdict import Verdict
from irisstudio.gui.glossary import GLOSSARY
from irisstudio.gui.widgets.basic import column, label, set_role
from irisstudio.gui.workspaces.match.analysis import Problem

ROLES = {"match": "good", "no-match": "bad", "undecided": ""}
TITLE_POINTS = 20
TRACEBACK_HEIGHT = 240


class VerdictPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = label()
        self.title.setStyleSheet(f"font-size: {TITLE_POINTS}pt; font-weight: 600")
        self.reason = label(tip=GLOSSARY["distance"])
        self.context = label(role="faint")
        self.traceback = QPlainTextEdit(readOnly=True)
        self.traceback.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.traceback.setFixedHeight(TRACEBACK_HEIGHT)
        self.setLayout(column(self.title, self.reason, self.context, self.traceback, spacing=4))
        self._show("", "", "", "")

    def show_verdict(self, verdict: Verdict, context: list[str]) -> None:
        """Show a verdict. `context` are further sentences, such as what the labels say."""
        role = ROLES[verdict.comparison.decision]
        self._show(verdict.title, role, "\n".join(verdict.sentences), " ".join(context))

    def show_problem(self, problem: Problem) -> None:
        self._show(problem.title, "", problem.text, "", problem.traceback)

    def _show(self, title: str, role: str, reason: str, context: str, traceback: str = "") -> None:
        self.title.setText(title)
        set_role(self.title, role)
        self.reason.setText(reason)
        self.context.setText(context)
        self.context.setVisible(bool(context))
        self.traceback.setVisible(bool(traceback))
        if traceback != self.traceback.toPlainText():
            self.traceback.setPlainText(traceback)
            self.traceback.moveCursor(self.traceback.textCursor().MoveOperation.End)
