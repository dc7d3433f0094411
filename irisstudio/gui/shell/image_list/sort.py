"""The order of the image list. The numbers that it sorts by are worked out in the background."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from irisstudio.core.quality.measures import MEASURES
from irisstudio.core.segmentation import Failure
from irisstudio.formats.listings.folders import natural_key
from irisstudio.gui.model.jobs import LatestJob
from irisstudio.gui.model.session import Session
from irisstudio.project.records import Edit

BY_EYE = "eye"
BY_NAME = "name"
BY_CONFIDENCE = "confidence"
TITLES = {BY_EYE: "By eye", BY_NAME: "By name", BY_CONFIDENCE: "Least confident first"}


class SortChoice(QComboBox):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(minimumContentsLength=6, maxVisibleItems=20)
        self.setToolTip("The order of the images")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._session = session
        self.names: list[str] | None = None
        """Every image, in order; None while the list is grouped by eye."""
        self.value_text: Callable[[str], str] | None = None
        self.is_reversed = False
        self.is_awaited = False
        """Whether the user has done nothing since choosing the order, and so expects to land on its first image."""
        self._measured: dict[str, dict[str, float] | Failure] = {}
        self._job = LatestJob(session.workers.jobs)
        self._basis = self._current_basis()
        for order, title in TITLES.items():
            self.addItem(title, order)
        self.insertSeparator(self.count())
        for key, measure in MEASURES.items():
            self.addItem(f"By {measure.title[0].lower()}{measure.title[1:]}", key)
        self.currentIndexChanged.connect(self._sort)
        self.activated.connect(self._renew)
        session.navigation.current_changed.connect(self._move_on)
        session.model.edited.connect(self._forget_edited)
        session.model.reloaded.connect(self._reloaded)

    def set_reversed(self, is_reversed: bool) -> None:
        self.is_reversed = is_reversed
        self._sort()

    def _current_basis(self) -> object:
        sources = self._session.model.sources()
        return sources.layers, repr(sources.segmenter), repr(sources.models)

    def _reloaded(self) -> None:
        """Numbers from another layer, segmenter or model would mislead, and in blind mode would give the game away."""
        self._measured = {}
        if self._basis != (basis := self._current_basis()):
            self._basis = basis
            self._give_up()

    def _give_up(self) -> None:
        self.setCurrentIndex(self.findData(BY_EYE))

    def _renew(self) -> None:
        """Choosing the same order again takes the edits since into account."""
        if not self._job.is_running:
            self._sort()

    def _move_on(self) -> None:
        self.is_awaited = False

    def _forget_edited(self, edit: Edit) -> None:
        """Forget the measures of the images that an edit changed."""
        self._move_on()
        for change in edit.changes:
            self._measured.pop(change.image, None)

    def _sort(self) -> None:
        """Put the images in the chosen order, first computing any values that it needs."""
        self._job.drop()
        self.is_awaited = True
        self._session.workers.background.forget(self)
        names = list(self._session.model.images)
        chosen = self.currentData()
        if chosen == BY_EYE:
            self._show(None, None)
        elif chosen == BY_NAME:
            in_order = partial(sorted, names, key=natural_key, reverse=self.is_reversed)
            self._session.workers.background.run(in_order, lambda found: self._show(found, lambda name: ""), key=self)
        elif chosen != BY_CONFIDENCE:
            self._sort_by_measure(chosen)
        elif self._session.model.segmenter is None:
            self._session.said.emit("Blind mode hides the proposals, and their confidence too.")
            self._give_up()
        else:
            from irisstudio.workflows.projects.layers import proposal_confidences

            task = partial(proposal_confidences, self._session.model.dataset())
            self._job.start("Segmenting", task, self._show_confidences, self._give_up)

    def _show_confidences(self, confidences: dict[str, float | None]) -> None:
        self._session.model.take_up_proposals()
        values = {name: value for name, value in confidences.items() if value is not None}
        failed = {name: -1.0 for name in self._session.model.images if name not in confidences}
        self._show_values(values | failed, lambda value: "failed" if value < 0 else f"{value:.2f}")

    def _sort_by_measure(self, key: str) -> None:
        from irisstudio.workflows.quality import measure_dataset

        def show(measured: dict[str, dict[str, float] | Failure]) -> None:
            self._measured |= measured
            values = {name: each[key] for name, each in self._measured.items() if not isinstance(each, Failure)}
            self._show_values(
                {name: value for name, value in values.items() if math.isfinite(value)}, MEASURES[key].text
            )

        dataset = self._session.model.dataset()
        missing = dataset.subset(image for image in dataset.images if image.name not in self._measured)
        self._job.start("Measuring", partial(measure_dataset, missing), show, self._give_up)

    def _show_values(self, values: dict[str, float], text: Callable[[float], str]) -> None:
        """Images without a value come last, whichever way the rest runs."""
        names = sorted(values, key=values.__getitem__, reverse=self.is_reversed)
        names += [name for name in self._session.model.images if name not in values]
        self._show(names, lambda name: text(values[name]) if name in values else "–")

    def _show(self, names: list[str] | None, value_text: Callable[[str], str] | None) -> None:
        self.names = names
        self.value_text = value_text
        self.changed.emit()
