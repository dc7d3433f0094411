"""The inspector's controls: the systems, the pairs and the figures."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QSpinBox, QWidget

from irisstudio.core.metrics.performance import Statistics
from irisstudio.formats.listing import ImageRef
from irisstudio.formats.pairs import read_pairs
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.systems import SystemChoice
from irisstudio.gui.widgets.basic import Section, button, choice, column, form, row
from irisstudio.gui.widgets.table import Table
from irisstudio.gui.workspaces.evaluate.systems import SystemDialog
from irisstudio.workflows.evaluation.plan import MOST_SPLIT_VALUES, Plan, choose_gallery, columns_of

LIST = "A pair list…"


class Setup(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.recipes = [SystemChoice()]
        self.systems = Table({"System": "", "EER (%)": "s"})
        self.systems.doubleClicked.connect(lambda: self.edit_system())
        self.pairs, self.exclude, self.split = choice(), choice(), choice()
        self.intervals = choice(["Bootstrap over eyes", "Parametric"])
        self.search = QSpinBox(minimum=1, maximum=2_000_000_000, value=Statistics.search)
        self.search.setGroupSeparatorShown(True)
        self.search.setKeyboardTracking(False)
        self.search.setToolTip("The size of the search for which a FAR is given")
        self._edit, self._remove = button("Edit…", self.edit_system), button("Remove", self.remove_system)
        buttons = row(button("Add…", self.add_system), self._edit, self._remove, spacing=4)
        fields = {"Compare": self.pairs, "Leave out": self.exclude, "Split by": self.split}
        fields |= {"Intervals": self.intervals}
        sections = (
            Section("Systems", column(self.systems, buttons)),
            Section("Pairs and figures", form({**fields, "Search of": self.search})),
        )
        self.setLayout(column(*sections))
        self.offer_columns()
        self.show_systems()
        self.systems.picked.connect(self._enable)
        self.pairs.activated.connect(self._choose_pairs)
        for each in (self.exclude, self.split, self.intervals):
            each.activated.connect(self.changed)
        self.search.valueChanged.connect(self.changed)

    # Systems

    @property
    def current(self) -> int:
        return max(self.systems.currentIndex().row(), 0)

    def show_systems(self, rates: Sequence[str] = (), current: int | None = None) -> None:
        current = min(self.current if current is None else current, len(self.recipes) - 1)
        self.systems.set_rows([(each.title, rates[k] if rates else None) for k, each in enumerate(self.recipes)])
        self.systems.fit_height()
        self.systems.selectRow(current)
        self._enable()

    def _enable(self) -> None:
        self._edit.setEnabled(not self.recipes[self.current].scores)
        self._remove.setEnabled(len(self.recipes) > 1)

    def _put(self, where: slice, *recipes: SystemChoice) -> None:
        self.recipes[where] = recipes
        self.show_systems(current=where.start)
        self.changed.emit()

    def append(self, recipe: SystemChoice) -> None:
        self._put(slice(len(self.recipes), None), recipe)

    def add_system(self) -> None:
        start = next((each for each in self.recipes[self.current :: -1] if not each.scores), SystemChoice())
        SystemDialog(self, self._session.model.layers(), start, "Add", self.append).open()

    def edit_system(self) -> None:
        start, where = self.recipes[self.current], slice(self.current, self.current + 1)
        if not start.scores:
            SystemDialog(self, self._session.model.layers(), start, "Change", lambda new: self._put(where, new)).open()

    def remove_system(self) -> None:
        if len(self.recipes) > 1:
            self._put(slice(self.current, self.current + 1))

    def add_scores(self) -> None:
        kinds = "Scores (*.npz *.csv *.tsv *.txt);;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self, "Load the scores of your own algorithm", "", kinds)[0]:
            self.append(SystemChoice(scores=Path(chosen)))

    # Pairs

    def offer_columns(self) -> None:
        """Fill the lists with what the images' columns allow."""
        images = list(self._session.model.images.values())
        values = {name: sorted({image.columns.get(name, "") for image in images} - {""}) for name in columns_of(images)}
        few = {name: found for name, found in values.items() if 1 < len(found) <= MOST_SPLIT_VALUES}
        pairs: dict[str, object] = {"All pairs": None, "Each eye's first with the rest": "first"}
        pairs |= {f"{name} {value} with the rest": f"{name}={value}" for name, found in few.items() for value in found}
        if isinstance(path := self.pairs.currentData(), Path):
            pairs[self.pairs.currentText()] = path
        _offer(self.pairs, pairs | {LIST: None})
        rules = {f"{how.capitalize()} {name}": f"{how}:{name}" for name in values for how in ("same", "different")}
        _offer(self.exclude, {"No pairs": None, **rules})
        _offer(self.split, {"Nothing": None, **{name: name for name in few}})
        for each in (self.exclude, self.split):
            each.setEnabled(each.count() > 1)
            each.setToolTip("By a column of the image list, such as session or sensor")

    def _choose_pairs(self) -> None:
        if self.pairs.currentText() == LIST:
            kinds = "Lists (*.csv *.tsv *.txt);;All files (*)"
            chosen = QFileDialog.getOpenFileName(self, "Choose a list with the columns image1 and image2", "", kinds)[0]
            if chosen:
                self.pairs.insertItem(self.pairs.count() - 1, Path(chosen).name, Path(chosen))
            self.pairs.setCurrentIndex(self.pairs.count() - 2 if chosen else 0)
        self.changed.emit()

    def planner(self) -> Callable[[Sequence[ImageRef]], Plan]:
        """What the controls say now, as a function for a worker, since it may read a file."""
        chosen, rule, split = (each.currentData() for each in (self.pairs, self.exclude, self.split))
        return lambda images: Plan(
            read_pairs(chosen) if isinstance(chosen, Path) else None,
            choose_gallery(images, chosen) if isinstance(chosen, str) else None,
            (rule,) if rule else (),
            split,
        )

    def statistics(self) -> Statistics:
        return Statistics("parametric" if self.intervals.currentIndex() else "bootstrap", search=self.search.value())


def _offer(box: QComboBox, items: dict[str, object]) -> None:
    shown = box.currentText()
    box.clear()
    for text, value in items.items():
        box.addItem(text, value)
    box.setCurrentText(shown)
