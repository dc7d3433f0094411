"""The systems that are compared. The project keeps them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFileDialog, QToolButton, QWidget

from irisstudio.gui.glossary import GLOSSARY
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.systems import SystemChoice, choices_as_setting, choices_from_setting
from irisstudio.gui.theme import icon
from irisstudio.gui.widgets.basic import button, column, label, row
from irisstudio.gui.widgets.table import TableView
from irisstudio.gui.workspaces.evaluate.building import path_to_keep, why_missing
from irisstudio.gui.workspaces.evaluate.system_dialog import SystemDialog

EER_COLUMN = "EER (%)"


class _WrappingTable(TableView):
    """A long name takes more lines, and the table is as tall as its rows."""

    def __init__(self) -> None:
        super().__init__({"System": "", EER_COLUMN: "s"}, {EER_COLUMN: GLOSSARY["eer"]})
        self.setWordWrap(True)
        self.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def fit_height(self) -> None:
        for place in range(self.cells.rowCount()):
            self.setRowHeight(place, self.sizeHintForRow(place) + 6)
        super().fit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.fit_height()


class SystemList(QWidget):
    changed = Signal()
    picked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        model = self._model = session.model
        self.choices = choices_from_setting(model.settings.systems)
        self._rates: Mapping[int, str] = {}
        self._problems: Mapping[int, str] = {}
        self.table = _WrappingTable()
        self.problem = label(role="bad")
        self._up = _tool("arrow-up", "Move up. The first system is the baseline.", lambda: self.move_system(-1))
        self._down = _tool("arrow-down", "Move down", lambda: self.move_system(1))
        self._remove = _tool("delete-outline", "Remove the system", self.remove_system)
        tools = button("Add…", self.add_system), button("Edit…", self.edit_system), None
        self.setLayout(column(self.table, self.problem, row(*tools, self._up, self._down, self._remove, spacing=3)))
        self._show(0)
        self.table.doubleClicked.connect(self.edit_system)
        self.table.picked.connect(self._show_picked)
        self.table.picked.connect(self.picked)
        model.methods_changed.connect(lambda: self.show_results({}, {}))

    @property
    def current(self) -> int:
        return max(self.table.currentIndex().row(), 0)

    def show_results(self, rates: Mapping[int, str], problems: Mapping[int, str]) -> None:
        """Show each system's EER, or why it could not be evaluated. Both are given by its place in the list."""
        self._rates = rates
        self._problems = problems
        self._show(self.current)

    def _show(self, current: int) -> None:
        self.table.set_rows([(each.title, self._outcome(place)) for place, each in enumerate(self.choices)])
        self.table.fit_height()
        self.table.selectRow(min(current, len(self.choices) - 1))
        self._show_picked()

    def _outcome(self, place: int) -> str | None:
        if why_missing(self.choices[place]):
            return "missing"
        return "failed" if place in self._problems else self._rates.get(place)

    def _show_picked(self) -> None:
        place = self.current
        self.problem.setText(why_missing(self.choices[place]) or self._problems.get(place, ""))
        self.problem.setVisible(bool(self.problem.text()))
        self._up.setEnabled(place > 0)
        self._down.setEnabled(place < len(self.choices) - 1)
        self._remove.setEnabled(len(self.choices) > 1)

    def set_choices(self, choices: list[SystemChoice], current: int = 0) -> None:
        self.choices = choices
        self._model.configure(systems=choices_as_setting(choices))
        self._rates = {}
        self._problems = {}
        self._show(current)
        self.changed.emit()

    def append(self, choice: SystemChoice) -> None:
        self.set_choices([*self.choices, choice], len(self.choices))

    def add_system(self) -> None:
        """Ask for a new system, which starts as a copy of the nearest matcher above."""
        start = next((each for each in self.choices[self.current :: -1] if not each.scores), SystemChoice())
        SystemDialog(self, self._session, replace(start, name=""), "Add", self.append).open()

    def add_scores(self) -> None:
        kinds = "Scores (*.npz *.csv *.tsv *.txt *.xlsx);;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self, "Load the scores of your own algorithm", "", kinds)[0]:
            self.append(SystemChoice(scores=path_to_keep(Path(chosen), self._model.path)))

    def edit_system(self) -> None:
        place = self.current

        def change(choice: SystemChoice) -> None:
            self.set_choices([*self.choices[:place], choice, *self.choices[place + 1 :]], place)

        SystemDialog(self, self._session, self.choices[place], "Change", change).open()

    def move_system(self, step: int) -> None:
        place = self.current
        if 0 <= place + step < len(self.choices):
            choices = list(self.choices)
            choices.insert(place + step, choices.pop(place))
            self.set_choices(choices, place + step)

    def remove_system(self) -> None:
        place = self.current
        if len(self.choices) > 1:
            self.set_choices([*self.choices[:place], *self.choices[place + 1 :]], place)


def _tool(icon_name: str, tip: str, run: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    made.setIcon(icon(icon_name))
    made.setToolTip(tip)
    made.setAccessibleName(tip)
    made.clicked.connect(lambda: run())
    return made
