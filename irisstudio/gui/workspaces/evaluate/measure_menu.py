"""Choosing the quality measures in the plot of error against discard."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton

from irisstudio.workflows.evaluation.measures import measure_titles


class MeasureButton(QPushButton):
    chosen = Signal(list)
    """The ids of the ticked measures."""

    def __init__(self) -> None:
        super().__init__("Measures")
        self.setStyleSheet("padding: 3px 20px 3px 8px")
        menu = QMenu(self)
        self.switches = {name: menu.addAction(title) for name, title in measure_titles().items()}
        for switch in self.switches.values():
            switch.setCheckable(True)
        menu.triggered.connect(self._tell)
        self.setMenu(menu)

    def tick(self, measures: Sequence[str]) -> None:
        for name, switch in self.switches.items():
            switch.setChecked(name in measures)

    def _tell(self) -> None:
        self.chosen.emit([name for name, switch in self.switches.items() if switch.isChecked()])
