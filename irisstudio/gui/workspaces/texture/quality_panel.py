"""The inspector's panel for the quality model: training it, how it does on held-out patches, and whether it helped."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer, Signal

from irisstudio.core.arrays import Array
from irisstudio.core.match.decision.shifts import shifts_in
from irisstudio.core.models import Model, shipped
from irisstudio.core.support.repeatable import LARGEST_SEED
from irisstudio.core.support.words import counted
from irisstudio.core.texture import gmm
from irisstudio.core.texture.classifier import Classifier, has_classifier
from irisstudio.core.texture.cleaning import remedy_of
from irisstudio.gui.glossary import GLOSSARY
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.worker import await_kernels
from irisstudio.gui.widgets.basic import button, choice, label, plain_tip, row
from irisstudio.gui.widgets.model_chooser import list_models
from irisstudio.gui.widgets.table import TableView
from irisstudio.gui.workspaces.texture.benefit_dialog import BenefitDialog
from irisstudio.gui.workspaces.texture.curve import CurveView
from irisstudio.gui.workspaces.texture.library import Library
from irisstudio.gui.workspaces.texture.model_panel import Fields, ModelPanel, whole
from irisstudio.gui.workspaces.texture.preview import Preview
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.quality.benefit_result import Benefit
from irisstudio.workflows.training.quality.fitting import KIND
from irisstudio.workflows.training.quality.held_out import (
    learning_curve,
    quality_by_class,
    separation,
    spans_folds,
    unseen_quality,
)
from irisstudio.workflows.training.quality.in_project import judge_and_keep, train_and_keep
from irisstudio.workflows.training.quality.refitting import rehearse_refitting
from irisstudio.workflows.training.quality.training import Fitting, left_out_notes

CURVE_AFTER_MS = 1200  # of no labelling, so that the curve never holds up the map
START = "Label clear iris, and whatever spoils it. The map follows at once."
NOT_TRAINED = "The table is of the model in use, which has not learned your newest labels."
FEW_EYES = "Label at least three eyes, so that the model can be judged on one that it has not seen."
REMEDY_NOTES = {
    "none": "",
    "mask": "The default matcher leaves out what this model calls spoiled.",
    "flatten": "The default matcher flattens the edges of what this model calls spoiled.",
}
COLUMN_TIPS = {
    "Q ± SD": f"{GLOSSARY['q']} This is its mean on patches that the model did not train on.",
    "Other": "The mean Q by the model that you compare with.",
}


class QualityPanel(ModelPanel):
    kind = KIND
    noun = "a quality model"
    source = "The classifier learns every class. The thesis's mixture, for its matchers, learns high texture alone."
    rival_changed = Signal()

    def __init__(self, session: Session, library: Library, preview: Preview) -> None:
        super().__init__(session)
        self._library = library
        self._preview = preview
        self.rival: Model | None = None
        self.rivals = choice()
        self.rivals.activated.connect(self._choose_rival)
        self.train_button = button("Train", self.train)
        self.train_button.setToolTip(plain_tip("Train on the labels (T). Shift+T first asks for a name and settings."))
        self.test_button = button("Did it help?", self.test, primary=True)
        self.test_button.setToolTip(plain_tip("Train on the labels, and test the model on eyes that it has not seen."))
        self.table = TableView({"Class": "", "n": ",d", "Q ± SD": "s", "Other": ".2f"}, COLUMN_TIPS)
        self.table.horizontalHeader().setMinimumSectionSize(0)  # or a fourth column would cut the classes' names short
        self.curve = CurveView()
        self.auc = label()
        self.auc.setToolTip(plain_tip(GLOSSARY["auc"]))
        self._note = label(role="faint")
        self._quiet = QTimer(self, singleShot=True, interval=CURVE_AFTER_MS)
        self._quiet.timeout.connect(self.find_curve)
        self._quiet.timeout.connect(self.get_ready)
        self._is_ready = False
        library.changed.connect(self._show_table)
        library.changed.connect(self._quiet.start)
        buttons = row(self.train_button, self.test_button)
        self.lay_out(buttons, self.curve, self.table, self.auc, self._note, fields={"Compare": self.rivals})

    def fields(self) -> Fields:
        return {
            "components": ("Gaussians in the mixture", whole(10, 1, gmm.MOST_COMPONENTS)),
            "seed": ("Seed", whole(0, 0, LARGEST_SEED)),
        }

    def check(self, model: Model) -> None:
        gmm.mixture_quality(model, [np.zeros((len(gmm.FEATURES), 1, 1))])
        shifts_in(model)
        if has_classifier(model) or remedy_of(model) != "none":
            Classifier.of(model)

    def start_training(self, name: str, always: Callable[[], object]) -> None:
        train = partial(
            train_and_keep,
            dataset=self.session.model.dataset(),
            patches=self._library.complete(),
            name=name,
            fitting=Fitting(**self.settings),
        )

        def run(project: Any, job: Job) -> Model:
            await_kernels(job)
            return train(project, job)

        self.session.model.rewrite("Training", run, self.trained, always=always)

    def get_ready(self) -> None:
        """Once there is enough to train on, do the part of training that no label changes."""
        if not self._is_ready and len(self._library.cutouts) >= gmm.FEWEST_PATCHES:
            self._is_ready = True
            self.session.workers.work_ahead(partial(rehearse_refitting, self.session.model.dataset()))

    def trained(self, model: Model) -> None:
        tested = model.info.get("test")
        after = tested["sentence"] if isinstance(tested, dict) else "Press Y to see whether it helped."
        self.session.said.emit(f"The project now uses the model '{model.name}'. {after}")

    def refresh(self) -> None:
        was_comparing = self.rivals.currentIndex() > 0
        list_models(self.rivals, self.session, self.kind, self.rivals.currentData())
        self.rivals.insertItem(0, "Nothing")
        if not was_comparing:
            self.rivals.setCurrentIndex(0)
        self._show_table()

    # Did it help?

    def test(self, matcher: str | None = None) -> None:
        """Labels that no model has learned yet are trained on first. The result's remedy is put to use."""
        if not self.test_button.isEnabled():
            return
        needs_training = self._preview.is_wanted or (self.model is shipped(KIND) and self.rival is None)
        judge = partial(
            judge_and_keep,
            dataset=self.session.model.dataset(),
            patches=self._library.complete(),
            fitting=Fitting(**self.settings) if needs_training else None,
            against=self.rival,
            matcher=matcher,
        )

        def run(project: Any, job: Job) -> Benefit:
            await_kernels(job)
            return judge(project, job)

        def show(benefit: Benefit) -> None:
            note = REMEDY_NOTES[remedy_of(benefit.model)]
            BenefitDialog(self, self.session, benefit, note, self.test).open()

        self.test_button.setEnabled(False)
        self.session.model.rewrite("Testing the model", run, show, always=lambda: self.test_button.setEnabled(True))

    # Comparing

    def _choose_rival(self) -> None:
        name = self.rivals.currentData()
        chosen = self.session.stored_models.read(self.kind, name) if name is not None else shipped(self.kind)
        self.rival = chosen if self.rivals.currentIndex() else None
        self._show_table()
        self.rival_changed.emit()

    def toggle_comparison(self) -> None:
        """Compare with the shipped model, or with the newest if the map shows the shipped one."""
        shows_shipped = self.chooser.currentIndex() == 0 and self._preview.model is None
        if shows_shipped and self.chooser.count() == 1 and not self.rival:
            self.session.said.emit("There is no second model yet: label some patches first.")
            return
        other = self.rivals.count() - 1 if shows_shipped else 1
        self.rivals.setCurrentIndex(0 if self.rival else other)
        self._choose_rival()

    # The figures

    def find_curve(self) -> None:
        cutouts = self._library.cutouts
        self.session.workers.background.run(lambda: learning_curve(cutouts), self.curve.show_curve, key=self.curve)

    def _show_table(self) -> None:
        """Show each class's Q, with notes on what limits it. The rival model's figures follow from a worker."""
        cutouts = self._library.cutouts
        rival = self.rival
        self._fill_table(None)
        notes = [REMEDY_NOTES[remedy_of(self.model)] if cutouts else START]
        notes += [NOT_TRAINED] if cutouts and self._preview.is_wanted else []
        notes += [FEW_EYES] if cutouts and not spans_folds(cutouts) else []
        if left_out := self._library.left_out:
            notes.append(f"The patches of {counted(len(left_out), 'image')} cannot be read; point here to see why.")
        self._note.setText(" ".join(notes).strip())
        self._note.setToolTip(plain_tip("\n".join(left_out_notes(left_out)[:20])) if left_out else "")
        self._note.setVisible(any(notes))
        self.session.workers.background.forget(self)
        if rival:
            self.session.workers.background.run(lambda: unseen_quality(rival, cutouts), self._fill_table, key=self)

    def _fill_table(self, others: Array | None) -> None:
        """Show each class's Q. `others` is each patch's Q by the compared model."""
        cutouts = self._library.cutouts
        qualities = self._library.qualities
        other = {} if others is None else quality_by_class(cutouts, others)
        rows = [
            (name.capitalize(), q.count, f"{q.mean:.2f} ± {q.spread:.2f}", other[name].mean if other else None)
            for name, q in quality_by_class(cutouts, qualities).items()
        ]
        auc = separation(cutouts, qualities)
        self.auc.setVisible(auc is not None)
        if auc is not None:
            of_other = "" if others is None else f" (other model: {separation(cutouts, others):.3f})"
            self.auc.setText(f"Clear against spoiled: AUC {auc:.3f}{of_other}")
        self.table.set_rows(rows)
        self.table.setColumnHidden(3, self.rival is None)
        self.table.fit_height()
        self.table.setVisible(bool(rows))
