"""What the import and the export dialog share."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QWidget

from irisstudio.formats.annotations.shared.base import Format
from irisstudio.gui.widgets.basic import button, choice, label, panel, row

WIDTH = 600


def format_choice(formats: Mapping[str, Format]) -> QComboBox:
    made = choice()
    for name, each in formats.items():
        made.addItem(f"{each.about} ({name})", name)
    return made


def path_row(edit: QLineEdit, ask: Callable[[], str]) -> QWidget:
    browse = button("Browse…", lambda: edit.setText(ask() or edit.text()))
    browse.setAutoDefault(False)
    return panel(row(edit, browse))


def typed_path(typed: str) -> Path:
    """The path that the user typed. A relative one starts from home, since a window has no known working folder."""
    return Path.home() / typed.strip().removeprefix("~/")


def scrolling_lines(lines: Sequence[str]) -> list[QWidget]:
    return [QPlainTextEdit("\n".join(lines), readOnly=True, tabChangesFocus=True)] if lines else []


def note_widgets(sentences: Sequence[str]) -> list[QWidget]:
    """A few as text; more in a box that scrolls, so that the dialog stays on the screen."""
    return scrolling_lines(sentences) if len(sentences) > 4 else [label(sentence) for sentence in sentences]
