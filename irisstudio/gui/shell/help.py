"""The Help menu: the shortcut sheet, what the program is, and its place in the desktop's menu."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QSize
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QGridLayout, QMenu, QWidget

from irisstudio.formats.outputs import write_bytes
from irisstudio.gui.theme import RESOURCES
from irisstudio.gui.widgets.basic import Dialog, column, label, panel, row, scrolling

LINES_A_COLUMN = 31


def submenu(action: QAction) -> QMenu | None:
    """The menu that an action opens. Not `QAction.menu`, which in PySide6 6.8 ties the menu's life to a temporary."""
    menus = (widget for widget in QApplication.topLevelWidgets() if isinstance(widget, QMenu))
    return next((menu for menu in menus if menu.menuAction() is action), None)


def shortcuts(
    menus: Mapping[str, Iterable[QAction]], style: QKeySequence.SequenceFormat
) -> dict[str, list[tuple[str, str]]]:
    """By menu and submenu, the text and the keys of each action that has keys."""
    found = {}
    for title, actions in menus.items():
        found[title] = [
            (
                (action.data() or action.text()).rstrip("…"),
                ", ".join(key.toString(style) for key in action.shortcuts()),
            )
            for action in actions
            if action.shortcuts()
        ]
        submenus = {f"{title}: {each.text()}": menu.actions() for each in actions if (menu := submenu(each))}
        found |= shortcuts(submenus, style)
    return {title: listed for title, listed in found.items() if listed}


def show_shortcuts(parent: QWidget, menus: Mapping[str, Iterable[QAction]]) -> None:
    sheet, grid = row(margin=4, spacing=32), None
    for title, listed in shortcuts(menus, QKeySequence.SequenceFormat.NativeText).items():
        if grid is None or grid.rowCount() + len(listed) > LINES_A_COLUMN:
            grid = QGridLayout()
            grid.setVerticalSpacing(3)
            grid.setHorizontalSpacing(18)
            sheet.addLayout(column(grid, None))
        grid.addWidget(label(title, "heading", wrap=False), grid.rowCount(), 0, 1, 2)
        for text, keys in listed:
            grid.addWidget(label(text, wrap=False), line := grid.rowCount(), 0)
            grid.addWidget(label(keys, "faint", wrap=False), line, 1)
    dialog = Dialog(parent, "Keyboard shortcuts", scrolling(panel(sheet), parent))
    dialog.resize((sheet.sizeHint() + QSize(56, 96)).boundedTo(parent.size()))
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
