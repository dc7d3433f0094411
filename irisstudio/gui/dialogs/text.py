"""Showing a long text, such as a log or a traceback, to read and to copy."""

from PySide6.QtGui import QFontDatabase, QTextCursor
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from irisstudio.gui.widgets.basic import Dialog, label


def code_box(text: str = "") -> QPlainTextEdit:
    """Read-only text in a fixed-width font, scrolled to its end."""
    box = QPlainTextEdit(text, readOnly=True, tabChangesFocus=True)
    box.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    box.moveCursor(QTextCursor.MoveOperation.End)
    return box


def show_text(parent: QWidget, title: str, about: str, text: str) -> None:
    def copy() -> None:
        QApplication.clipboard().setText(text)

    dialog = Dialog(parent, title, label(about), code_box(text))
    dialog.add_alternative("Copy", copy)
    dialog.resize(820, 520)
    dialog.open()
