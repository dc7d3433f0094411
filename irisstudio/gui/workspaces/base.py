"""What the window expects of a workspace."""

from collections.abc import Iterable
from itertools import zip_longest

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSplitter, QToolBar, QWidget

from irisstudio.gui.commands import Command, make_actions
from irisstudio.gui.model.requests import PairRequest
from irisstudio.gui.model.session import Session


class Workspace(QWidget):
    """A tab of the window. It is built when first shown, and its keys work only while it is in front."""

    hint_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.inspector = QWidget()
        """Shown in the right-hand panel."""
        self.menu_actions: list[QAction] = []
        self.hint = ""

    def set_hint(self, text: str) -> None:
        """Say in the status line what the keys do now."""
        self.hint = text
        self.hint_changed.emit()

    def set_commands(self, commands: Iterable[Command | None]) -> QToolBar:
        """Fill the workspace's menu, and return a toolbar of the commands that have icons."""
        self.menu_actions = make_actions(self, commands)
        toolbar = QToolBar(iconSize=QSize(18, 18), toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        shown = [each for each in self.menu_actions if each.isSeparator() or not each.icon().isNull()]
        for action, following in zip_longest(shown, shown[1:]):
            divides_nothing = action.isSeparator() and (following is None or following.isSeparator())
            if not divides_nothing:
                toolbar.addAction(action)
        return toolbar

    def add_submenu(self, title: str, commands: Iterable[Command | None]) -> QMenu:
        """Add a submenu at the end of the workspace's menu. Call it after `set_commands`."""
        menu = QMenu(title, self)
        menu.addActions(make_actions(self, commands))
        self.menu_actions.append(menu.menuAction())
        return menu

    def action(self, command_id: str) -> QAction:
        """The action of the command with this id, in the menu or any submenu."""
        action = self.findChild(QAction, command_id)
        assert action, command_id
        return action

    def open_pair(self, request: PairRequest) -> None:
        """Show the pair that another workspace asks for. Only Match is asked."""
        raise NotImplementedError

    def activated(self) -> None:
        """This is called when the workspace comes to the front, and when the image changes while it is there."""


def stacked(*parts: tuple[QWidget, int]) -> QSplitter:
    """Widgets one above the other, with their first shares of the height."""
    splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
    for widget, _ in parts:
        splitter.addWidget(widget)
    splitter.setSizes([1000 * share for _, share in parts])
    return splitter
