"""The menu bar: the window's own commands, with those of the open project and its tab in front coming and going."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from irisstudio.formats.names import printable
from irisstudio.gui.commands import Command, make_actions
from irisstudio.workflows.projects.finding import recent_projects

TITLES = {"file": "File", "edit": "Edit", "view": "View", "layers": "Layers", "tools": "Tools", "help": "Help"}

Commands = Iterable[Command | None]


class MenuBar(QMenuBar):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.menus = {menu_id: self.addMenu(f"&{title}") for menu_id, title in TITLES.items()}
        self.recent = QMenu("Open recent", self)
        self._project_goes_before: dict[str, QAction] = {}
        self._of_project: list[QAction] = []

    def fill(self, menu_id: str, commands: Commands, *, after_project: bool = True) -> None:
        """Add commands that need no project. They follow the project's in their menu, unless told otherwise."""
        actions = make_actions(self, commands)
        self.menus[menu_id].addActions(actions)
        if after_project:
            self._project_goes_before.setdefault(menu_id, actions[0])

    def add_recent(self, open_project: Callable[[Path], object]) -> None:
        self.menus["file"].addMenu(self.recent)
        self.list_recent = partial(self._list_recent, open_project)
        self.menus["file"].aboutToShow.connect(self.list_recent)
        self.list_recent()

    def _list_recent(self, open_project: Callable[[Path], object]) -> None:
        self.recent.clear()
        recent = []
        for path in recent_projects():
            text = printable(str(path)).replace("&", "&&")  # a single & would mark a key
            recent.append(Command(text, partial(open_project, path)))
        self.recent.addActions(make_actions(self.recent, recent))
        self.recent.setEnabled(bool(recent))

    def set_project(self, owner: QWidget, menus: Mapping[str, Commands]) -> None:
        """Add an open project's commands to the menus. Their actions are deleted with their `owner`."""
        self.clear_project()
        for menu_id, commands in menus.items():
            actions = make_actions(owner, commands)
            self._of_project += actions
            if before := self._project_goes_before.get(menu_id):
                self.menus[menu_id].insertActions(before, actions)
            else:
                self.menus[menu_id].addActions(actions)

    def clear_project(self) -> None:
        for menu in self.menus.values():
            for action in set(menu.actions()).intersection(self._of_project):
                menu.removeAction(action)
        self._of_project = []

    def set_tools(self, actions: list[QAction]) -> None:
        tools = self.menus["tools"]
        for action in tools.actions():
            tools.removeAction(action)
        tools.addActions(actions)
        for menu in self.menus.values():
            menu.menuAction().setEnabled(bool(menu.actions()))

    def project_action(self, command_id: str) -> QAction:
        return next(action for action in self._of_project if action.objectName() == command_id)

    def everywhere(self) -> dict[str, list[QAction]]:
        """By menu title, the actions that work whichever tab is in front."""
        return {TITLES[menu_id]: menu.actions() for menu_id, menu in self.menus.items() if menu_id != "tools"}
