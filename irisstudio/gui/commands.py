"""Actions, declared once as data: menus, toolbars and the shortcut sheet all read them."""

import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

from irisstudio.gui.theme import icon

MAC_DELETE = "Ctrl+Backspace"
"""Every command on Del has this too, since a Mac's laptop keyboard has no Del. Qt reads Ctrl as the Cmd key there."""


@dataclass(frozen=True)
class Command:
    text: str
    run: Callable[..., object]
    """Takes the new state if the command is a switch, and nothing otherwise."""
    keys: tuple[str, ...] = ()
    icon: str = ""
    """A command with an icon also appears on its workspace's toolbar."""
    checked: bool | None = None
    """A switch's first state; None for a plain command."""
    tip: str = ""
    """What it does, in a sentence, for its tooltip and the status line."""
    id: str = ""
    """For code that needs the command's action, as in `Workspace.action`. The text is free to change."""
    repeats: bool = True
    """Whether it runs again and again while its key is held."""


def make_actions(parent: QWidget, commands: Iterable[Command | None]) -> list[QAction]:
    """An action for each command, and a separator for each None."""
    return [_action(parent, command) for command in commands]


def _action(parent: QWidget, command: Command | None) -> QAction:
    """The Qt action that runs a command; a separator for None."""
    action = QAction(parent)
    if command is None:
        action.setSeparator(True)
        return action
    action.setText(command.text)
    action.setObjectName(command.id)
    action.setData(command.text)  # for the shortcut sheet, since the text may change, as Undo's does
    action.setAutoRepeat(command.repeats)
    keys = (*command.keys, MAC_DELETE) if "Del" in command.keys else command.keys
    action.setShortcuts([QKeySequence(key) for key in dict.fromkeys(keys)])
    title = f"{command.text} ({in_native_keys(command.keys[0])})" if command.keys else command.text
    action.setToolTip(f"{title}\n{command.tip}".strip())
    action.setStatusTip(command.tip)
    if command.icon:
        action.setIcon(icon(command.icon))
    if command.checked is None:
        action.triggered.connect(lambda: _run(command))
    else:
        action.setCheckable(True)
        action.setChecked(command.checked)
        action.setIconVisibleInMenu(False)  # it would stand in place of the tick
        action.toggled.connect(command.run)
    return action


def _run(command: Command) -> None:
    finish_typing()
    command.run()


def finish_typing() -> None:
    """Make the field that has the keys hand in what was typed, as it does when it loses them."""
    field = QApplication.focusWidget()
    if isinstance(field, QAbstractSpinBox):
        field.interpretText()
    elif isinstance(field, QLineEdit) and field.isModified():
        field.editingFinished.emit()


def in_native_keys(text: str) -> str:
    """The text with its keys named as this system names them.

    On macOS, what Qt calls Ctrl is the Cmd key, and a click with the key marked ctrl is a right click.
    """
    if sys.platform != "darwin":
        return text
    return re.sub(r"\bDel\b", "Cmd+Delete", text).replace("Ctrl+", "Cmd+")


def show_switch(action: QAction, checked: bool) -> None:
    """Make a switch show a state that was set elsewhere, without running its command."""
    action.blockSignals(True)
    action.setChecked(checked)
    action.blockSignals(False)
