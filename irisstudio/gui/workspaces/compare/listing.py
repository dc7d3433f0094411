"""The list of the compared images, worst first."""

from collections.abc import Mapping, Sequence
from typing import Any

from irisstudio.gui.glossary import GLOSSARY
from irisstudio.gui.widgets.table import TableView
from irisstudio.gui.workspaces.compare.standing import Compared
from irisstudio.project.records import CONFIRMED, Status

SCORES = {"iou": "IoU", "pupil_hausdorff_px": "Pupil, px", "limbus_hausdorff_px": "Limbus, px"}
STATE_WORDS: dict[Status | None, str] = {None: "open", "proposed": "open", "draft": "draft", "unusable": "unusable"}


def state_word(status: Status | None) -> str:
    return STATE_WORDS.get(status, "settled")


class _Rows(Sequence[Sequence[object]]):
    """A row is made when it is painted, since there may be 100,000."""

    def __init__(self, compared: Compared, statuses: Mapping[str, Status]) -> None:
        self._compared = compared
        self._statuses = statuses

    def __len__(self) -> int:
        return len(self._compared.names)

    def __getitem__(self, row: Any) -> Any:
        name = self._compared.names[row]
        comparison = self._compared.comparison
        scores = comparison.scores.get(name, {})
        disputes = ", ".join(dispute.question.name for dispute in comparison.disputes(name))
        return name, disputes, state_word(self._statuses.get(name)), *map(scores.get, SCORES)


class AgreementTable(TableView):
    def __init__(self) -> None:
        formats = {title: ".1f" if score.endswith("_px") else ".3f" for score, title in SCORES.items()}
        tips = {title: GLOSSARY["hausdorff" if score.endswith("_px") else score] for score, title in SCORES.items()}
        super().__init__({"Image, worst first": "", "In dispute": "", "Consensus": "s"} | formats, tips)
        self.compared: Compared | None = None
        self.statuses: dict[str, Status] = {}
        """Of the consensus layer."""

    def show_compared(self, compared: Compared | None, statuses: dict[str, Status]) -> None:
        scrolled_to = self.verticalScrollBar().value()
        self.compared = compared
        self.statuses = statuses
        self.set_rows(_Rows(compared, statuses) if compared else [])
        self.verticalScrollBar().setValue(scrolled_to)

    def show_current(self, name: str) -> None:
        if self.compared and name in self.compared.rows:
            self.selectRow(self.compared.rows[name])
        else:
            self.selectionModel().clear()

    def step(self, rows: int) -> None:
        wanted = self.currentIndex().row() + rows
        last = len(self.cells.rows) - 1
        self.selectRow(min(max(wanted, 0), last))

    def open_count(self) -> int:
        return sum(self.statuses.get(name) not in CONFIRMED for name in self.compared.names) if self.compared else 0

    def go_to_open(self) -> bool:
        """Select the next image that has no confirmed consensus, going round; False if there is none."""
        names = self.compared.names if self.compared else []
        start = self.currentIndex().row() + 1
        rows = (row % len(names) for row in range(start, start + len(names)))
        row = next((row for row in rows if self.statuses.get(names[row]) not in CONFIRMED), None)
        if row is not None:
            self.selectRow(row)
            self.scrollTo(self.currentIndex(), TableView.ScrollHint.PositionAtCenter)
        return row is not None
