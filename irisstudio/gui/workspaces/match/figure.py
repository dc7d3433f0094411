"""Exporting the pair as a figure, with a choice of its panels."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.figures.pair import PANELS, PairFigure
from irisstudio.figures.style import Provenance, save_figure
from irisstudio.gui.dialogs.destination import save_as
from irisstudio.gui.dialogs.paper import FIGURE_KINDS, paths_switch, width_choice
from irisstudio.gui.model.session import Session
from irisstudio.gui.widgets.basic import Dialog, form, label
from irisstudio.workflows.privacy import file_name
from irisstudio.workflows.runtime.jobs import Job


class FigureDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, figure: PairFigure, provenance: Callable[[], Provenance]
    ) -> None:
        self._parent, self._session = parent, session
        self._figure, self._provenance = figure, provenance
        self.panels = {name: QCheckBox(title) for name, title in PANELS.items()}
        self.width_choice, self.paths = width_choice(2), paths_switch()
        grid = QGridLayout()
        for place, switch in enumerate(self.panels.values()):
            switch.setChecked(True)
            grid.addWidget(switch, *divmod(place, 2))
        text = label("The strips show the map, masks and points that are on screen now.", "faint")
        items = grid, text, form({"Width": self.width_choice}), self.paths
        super().__init__(parent, "Export the pair as a figure", *items, action="Save…", run=self._save)

    def _save(self) -> None:
        panels = [name for name, switch in self.panels.items() if switch.isChecked()]
        if not panels:
            raise IrisError("Choose at least one panel.")
        figure, columns, provenance = self._figure, self.width_choice.currentData(), self._provenance
        if not self.paths.isChecked():
            figure = replace(figure, names=(file_name(figure.names[0]), file_name(figure.names[1])))

        def write(path: Path, job: Job) -> None:
            save_figure(figure.draw(panels, columns), path, provenance())

        save_as(self._parent, self._session, "Export a figure", "pair", FIGURE_KINDS, write)
