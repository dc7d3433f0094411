"""Exporting the pair as a figure with a choice of its panels, and the inspector's tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from irisstudio.core.diagnosis.study import Study
from irisstudio.core.diagnosis.verdict import DECISIONS
from irisstudio.core.errors import IrisError
from irisstudio.core.match.base import Comparison
from irisstudio.figures.pair import PANELS, PairFigure
from irisstudio.figures.style import Provenance, save_figure
from irisstudio.figures.table import Table
from irisstudio.gui.dialogs.destination import save_as
from irisstudio.gui.dialogs.paper import FIGURE_KINDS, export_table, paths_switch, width_choice
from irisstudio.gui.model.session import Session
from irisstudio.gui.widgets.basic import Dialog, choice, form, label
from irisstudio.workflows.evaluation.tables import score_text
from irisstudio.workflows.pairs.search import Candidate
from irisstudio.workflows.privacy import file_name, names_without_folders
from irisstudio.workflows.runtime.jobs import Job


class FigureDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, figure: PairFigure, provenance: Callable[[], Provenance]
    ) -> None:
        self._parent = parent
        self._session = session
        self._figure = figure
        self._provenance = provenance
        self.panels = {name: QCheckBox(title) for name, title in PANELS.items()}
        self.width_choice = width_choice(2)
        self.paths = paths_switch()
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
        figure = self._figure
        columns = self.width_choice.currentData()
        provenance = self._provenance
        if not self.paths.isChecked():
            figure = replace(figure, names=(file_name(figure.names[0]), file_name(figure.names[1])))

        def write(path: Path, job: Job) -> None:
            save_figure(figure.draw(panels, columns), path, provenance())

        save_as(self._parent, self._session, "Export a figure", "pair", FIGURE_KINDS, write)


def pair_tables(
    study: Study | None, candidates: Sequence[Candidate], verdicts: Mapping[str, Comparison | None], paths: bool
) -> list[Table]:
    """The tables that can be exported for a pair, less those that have no rows."""
    names = [each.image for each in candidates]
    named_candidates = zip(names if paths else names_without_folders(names), candidates, strict=True)
    candidate_rows = [(name, score_text(each.distance), DECISIONS[each.decision]) for name, each in named_candidates]
    verdict_rows = [
        (name, score_text(each.distance), score_text(each.threshold), DECISIONS[each.decision])
        for name, each in verdicts.items()
        if each
    ]
    tables = [
        Table("Measurements", ("Measure", "A", "B", "Pair"), [fact.cells for fact in study.facts] if study else []),
        Table("Most like A", ("Image", "Distance", "Verdict"), candidate_rows),
        Table("Every matcher", ("Matcher", "Distance", "Threshold", "Verdict"), verdict_rows),
    ]
    return [table for table in tables if table.rows]


def ask_for_table(
    parent: QWidget, session: Session, tables: Callable[[bool], list[Table]], provenance: Callable[[], Provenance]
) -> None:
    """Ask which of the pair's tables to export. `tables` makes them, with or without folders' names."""
    offered = {paths: tables(paths) for paths in (False, True)}
    if not offered[False]:
        session.said.emit("There is no table to export yet.")
        return
    which = choice(table.title for table in offered[False])
    paths = paths_switch()

    def save() -> None:
        export_table(parent, session, offered[paths.isChecked()][which.currentIndex()], provenance)

    Dialog(parent, "Export a table", form({"Table": which}), paths, action="Save…", run=save).open()
