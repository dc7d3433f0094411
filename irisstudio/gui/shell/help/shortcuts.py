"""The sheet of keyboard shortcuts, made from the menus."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QGridLayout, QMenu, QWidget

from irisstudio.gui.widgets.basic import Dialog, column, label, panel, row, scrolling

LINES_A_COLUMN = 31
MOST_KEYS = 2  # of one command; further ones stand in for keys that some keyboards lack


def submenu(action: QAction) -> QMenu | None:
    """The menu that an action opens. Not `QAction.menu`, which in PySide6 6.8 ties the menu's life to a temporary."""
    owner = action.parent()
    return owner if isinstance(owner, QMenu) and owner.menuAction() is action else None


def _text_and_keys(action: QAction, style: QKeySequence.SequenceFormat) -> tuple[str, str]:
    text = action.data() or action.text()
    return text.rstrip("…"), ", ".join(key.toString(style) for key in action.shortcuts())


def shortcuts(
    menus: Mapping[str, Iterable[QAction]], style: QKeySequence.SequenceFormat
) -> dict[str, list[tuple[str, str]]]:
    """By menu and submenu, the text and the keys of each action that has keys."""
    found = {}
    for title, actions in menus.items():
        found[title] = [_text_and_keys(action, style) for action in actions if action.shortcuts()]
        submenus = {f"{title}: {each.text()}": menu.actions() for each in actions if (menu := submenu(each))}
        found |= shortcuts(submenus, style)
    return {title: listed for title, listed in found.items() if listed}


def show_shortcuts(parent: QWidget, menus: Mapping[str, Iterable[QAction]]) -> None:
    """Open a sheet of these menus' keys, in columns."""
    sheet = row(margin=4, spacing=24)
    grid = None
    for title, listed in shortcuts(menus, QKeySequence.SequenceFormat.NativeText).items():
        if grid is None or grid.rowCount() + len(listed) > LINES_A_COLUMN:
            grid = QGridLayout()
            grid.setVerticalSpacing(3)
            grid.setHorizontalSpacing(12)
            sheet.addLayout(column(grid, None))
        grid.addWidget(label(title, "heading", wrap=False), grid.rowCount(), 0, 1, 2)
        for text, keys in listed:
            grid.addWidget(label(text, wrap=False), line := grid.rowCount(), 0)
            grid.addWidget(label(", ".join(keys.split(", ")[:MOST_KEYS]), "faint", wrap=False), line, 1)
    dialog = Dialog(parent, "Keyboard shortcuts", scrolling(panel(sheet), parent))
    dialog.resize((sheet.sizeHint() + QSize(56, 96)).boundedTo(parent.size()))
    dialog.open()
