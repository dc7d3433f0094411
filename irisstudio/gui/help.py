"""The Help menu: the shortcut sheet, what the program is, and its place in the desktop's menu."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from irisstudio.formats.outputs import write_bytes
from irisstudio.gui.widgets import Dialog, column, label, panel, row

RESOURCES = files("irisstudio.resources")


def shortcuts(actions: Iterable[QAction], style: QKeySequence.SequenceFormat) -> list[tuple[str, str]]:
    """The text and the keys of each action that has keys."""
    return [
        (action.text().rstrip("…"), ", ".join(key.toString(style) for key in action.shortcuts()))
        for action in actions
        if action.shortcuts()
    ]


def show_shortcuts(parent: QWidget, columns: Iterable[Mapping[str, Iterable[QAction]]]) -> None:
    sheet = row(margin=4, spacing=32)
    for groups in columns:
        grid = QGridLayout(verticalSpacing=3, horizontalSpacing=18)
        for title, actions in groups.items():
            if listed := shortcuts(actions, QKeySequence.SequenceFormat.NativeText):
                grid.addWidget(label(title, "heading", wrap=False), grid.rowCount(), 0, 1, 2)
            for text, keys in listed:
                grid.addWidget(label(text, wrap=False), line := grid.rowCount(), 0)
                grid.addWidget(label(keys, "faint", wrap=False), line, 1)
        sheet.addLayout(column(grid, None))
    scroller = QScrollArea(widgetResizable=True, frameShape=QScrollArea.Shape.NoFrame)
    scroller.setWidget(panel(sheet))
    dialog = Dialog(parent, "Keyboard shortcuts", scroller)
    dialog.resize(sheet.sizeHint().width() + 64, min(sheet.sizeHint().height() + 90, parent.height() - 40))
    dialog.open()


def show_about(parent: QWidget) -> None:
    from importlib.metadata import metadata

    about = metadata("irisstudio")
    lines = label("Iris Studio", "title"), label(f"Version {about['Version']}", "faint"), label(f"{about['Summary']}.")
    Dialog(parent, "About Iris Studio", *lines).open()


def install_desktop_entry() -> Path:
    """Put this installation in the user's applications menu, on Linux. Returns the entry's file."""
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    entry = (RESOURCES / "irisstudio.desktop").read_text().replace("Exec=irisstudio", f'Exec="{quoted}" -m irisstudio')
    path = user_data_path() / "applications" / "irisstudio.desktop"
    write_bytes(
        user_data_path() / "icons/hicolor/scalable/apps/irisstudio.svg", (RESOURCES / "irisstudio.svg").read_bytes()
    )
    write_bytes(path, os.fsencode(entry))
    return path
