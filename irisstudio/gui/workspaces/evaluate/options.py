"""Which pairs are compared, and which figures are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QSpinBox, QWidget

from irisstudio.core.metrics.performance import Statistics, percent_text
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.listings.pairs import read_pairs
from irisstudio.gui.model.project_model import ProjectModel
from irisstudio.gui.widgets.basic import choice, form
from irisstudio.workflows.evaluation.columns import column_values, columns_of
from irisstudio.workflows.evaluation.plan import MOST_SPLIT_VALUES, Plan, choose_gallery

DISCARD_FMRS = 1e-2, 1e-3, 1e-4, 1e-5
BY_COLUMN = "By a column of the image list or an attribute, such as session or sensor"


@dataclass(frozen=True)
class Options:
    pairs: Path | str | None
    """A list's file, a rule that picks the gallery, or None for all pairs."""
    exclude: str | None
    split: str | None
    statistics: Statistics

    def plan(self, images: Sequence[ImageRef]) -> Plan:
        """The pairs that these options choose. It may read a file, so it runs on a worker."""
        return Plan(
            read_pairs(self.pairs) if isinstance(self.pairs, Path) else None,
            choose_gallery(images, self.pairs) if isinstance(self.pairs, str) else None,
            (self.exclude,) if self.exclude else (),
            self.split,
        )


class OptionsForm(QWidget):
    changed = Signal()

    def __init__(self, model: ProjectModel) -> None:
        super().__init__()
        self._model = model
        self.pairs = choice()
        self.exclude = choice()
        self.split = choice()
        self.intervals = choice()
        self.discard_fmr = choice()
        _offer(self.intervals, {"Bootstrap over eyes": "bootstrap", "Parametric": "parametric"})
        _offer(self.discard_fmr, {f"FMR {percent_text(fmr)}": fmr for fmr in DISCARD_FMRS})
        self.discard_fmr.setCurrentIndex(DISCARD_FMRS.index(Statistics.discard_far))
        self.discard_fmr.setToolTip("Where the threshold is fixed in the plot of error against discard")
        self.search = QSpinBox(minimum=1, maximum=2_000_000_000, value=Statistics.search)
        self.search.setGroupSeparatorShown(True)
        self.search.setKeyboardTracking(False)
        self.search.setToolTip("The size of the search for which a FAR is given")
        fields: dict[str, QWidget] = {"Compare": self.pairs, "Leave out": self.exclude, "Split by": self.split}
        fields |= {"Intervals": self.intervals, "Search of": self.search, "Discard at": self.discard_fmr}
        self.setLayout(layout := form(fields))
        layout.setContentsMargins(0, 0, 0, 0)
        self.offer_columns()
        self.pairs.activated.connect(self._choose_pairs)
        for box in (self.exclude, self.split, self.intervals, self.discard_fmr):
            box.activated.connect(self.changed)
        self.search.valueChanged.connect(self.changed)

    def options(self) -> Options:
        statistics = Statistics(
            self.intervals.currentData(), search=self.search.value(), discard_far=self.discard_fmr.currentData()
        )
        return Options(self.pairs.currentData(), self.exclude.currentData(), self.split.currentData(), statistics)

    def offer_columns(self) -> None:
        """Fill the lists with what the images' columns allow."""
        images = list(self._model.images.values())
        values = {name: sorted(set(column_values(images, name)) - {""}) for name in columns_of(images)}
        few = {name: found for name, found in values.items() if 1 < len(found) <= MOST_SPLIT_VALUES}
        pairs: dict[str, object] = {"All pairs": None, "Each eye's first with the rest": "first"}
        pairs |= {f"{name} {value} with the rest": f"{name}={value}" for name, found in few.items() for value in found}
        if isinstance(path := self.pairs.currentData(), Path):
            pairs[path.name] = path
        _offer(self.pairs, pairs | {"A pair list…": None})
        rules = {f"{how.capitalize()} {name}": f"{how}:{name}" for name in values for how in ("same", "different")}
        _offer(self.exclude, {"No pairs": None, **rules})
        _offer(self.split, {"Nothing": None, **{name: name for name in few}})
        for box in (self.exclude, self.split):
            box.setEnabled(box.count() > 1)
            box.setToolTip(BY_COLUMN)

    def _choose_pairs(self, place: int) -> None:
        asks_for_a_list = place == self.pairs.count() - 1
        if asks_for_a_list:
            kinds = "Lists (*.csv *.tsv *.txt *.xlsx);;All files (*)"
            chosen = QFileDialog.getOpenFileName(self, "Choose a list with the columns image1 and image2", "", kinds)[0]
            if chosen:
                self.pairs.insertItem(place, Path(chosen).name, Path(chosen))
            self.pairs.setCurrentIndex(place if chosen else 0)
        self.changed.emit()


def _offer(box: QComboBox, items: dict[str, object]) -> None:
    """What was chosen stays so, if it is still among the items."""
    chosen = box.currentData()
    values = list(items.values())
    box.clear()
    for text, value in items.items():
        box.addItem(text, value)
    box.setCurrentIndex(values.index(chosen) if chosen in values else 0)
