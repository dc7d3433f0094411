"""Choosing the segmenter, its settings and its model, and fine-tuning that model on the project."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.methods.base import settings_of
from irisstudio.core.models import Model
from irisstudio.core.segment import SEGMENTERS
from irisstudio.core.support.words import counted
from irisstudio.gui.model.session import Session
from irisstudio.gui.widgets.basic import Dialog, button, choice, column, form, label, panel, set_role
from irisstudio.gui.widgets.model_chooser import ModelChooser
from irisstudio.gui.widgets.settings_form import SettingsForm
from irisstudio.gui.widgets.table import TableView
from irisstudio.project.records import GROUND_TRUTH
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.segmenter import Recipe, check_installed, comparison, is_worse

LENGTHS = {
    "Normal: a few minutes": Recipe(),
    "Quick: about a minute": Recipe(steps=250, locator_steps=80, synthetic=150),
    "Thorough: five times as long": Recipe(steps=6000, locator_steps=2000, synthetic=1500),
}


class SegmenterPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._job: Job | None = None
        self._form_is_for: object = None
        self.segmenter = choice()
        self.model = ModelChooser(session, "segmenter")
        self.segmenter.setToolTip("Makes the proposals. Your accepted and edited images stay as they are.")
        self.settings = SettingsForm()
        self.train_button = button("Fine-tune…", self.fine_tune)
        self.train_button.setToolTip("Teach the network from the images that you have accepted or edited.")
        self.about = label(role="faint")
        self.scores = TableView({"": "", "Before": "s", "After": "s"})
        self._choices = form({"Method": self.segmenter, "Model": self.model})
        self._training = panel(column(self.about, self.scores, self.train_button))
        self.setLayout(column(self._choices, self.settings, self._training))
        self.settings.changed.connect(self._apply_settings)
        self.segmenter.activated.connect(self._choose_segmenter)
        session.model.reloaded.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _follow(self) -> None:
        if self.isVisible():
            self._show()

    @property
    def _chosen(self) -> str:
        return self._session.model.settings.segmenter or SEGMENTERS.default

    def _show(self) -> None:
        """Fill the panel with the project's segmenter, its settings and its model."""
        name = self._chosen
        self.segmenter.clear()
        for each in dict.fromkeys([*SEGMENTERS, name]):
            self.segmenter.addItem(each if each in SEGMENTERS else f"{each} (missing)", each)
        self.segmenter.setCurrentIndex(self.segmenter.findData(name))
        declared = settings_of(SEGMENTERS[name]) if name in SEGMENTERS else []
        values = self._session.model.settings.segmenter_settings
        if self._form_is_for != (declared, values):  # a new form would take the focus from a field in use
            self._form_is_for = declared, values
            in_use = self._session.model.segmenter
            # A stored value that is no longer valid is ignored, so the form shows what is in use.
            self.settings.fill(declared, in_use.settings if in_use and in_use.name == name else values)
        self.settings.setVisible(bool(self.settings.fields))
        self._choices.setRowVisible(self.model, name == "network")
        self._training.setVisible(name == "network")
        self._describe(self._session.model.models["segmenter"] if self.model.currentIndex() else None)

    def _describe(self, model: Model | None) -> None:
        """Show how a fine-tuned model scored, or say what fine-tuning is for."""
        rows = comparison(model) if model else []
        self.scores.set_rows(rows)
        self.scores.fit_height()
        self.scores.setVisible(bool(rows))
        set_role(self.about, "faint")
        if model is None:
            self.about.setText("Fine-tuning on a few dozen of your images adapts the network to this sensor.")
        elif rows:
            self.about.setText(
                f"Trained on {counted(model.info.get('annotated', 0), 'image')}, and scored on "
                f"{model.info.get('tested', 0):,} of other eyes:"
            )
        else:
            self.about.setText("No eye was kept aside to score this model on.")

    def _choose_segmenter(self) -> None:
        name = self.segmenter.currentData()
        if name != self._chosen:
            self._session.model.configure(segmenter_settings={}, segmenter=name)

    def _apply_settings(self) -> None:
        values = self.settings.values()
        self._form_is_for = settings_of(SEGMENTERS[self._chosen]), values
        self._session.model.configure(segmenter_settings=values)

    def fine_tune(self) -> None:
        """Ask what to learn from and start, or stop the training that is under way."""
        if self._job:
            self._job.cancel()
            return
        model = self._session.model
        annotated = [name for name, kind in model.layers.kinds().items() if kind in ("person", "import")]
        layer = choice(dict.fromkeys([model.layer, *annotated]))
        length = choice(LENGTHS)
        about = label(
            "The network learns from a layer's accepted and edited images. A fifth of the eyes is kept aside to "
            "score it before and after. You can go on annotating meanwhile.",
            "faint",
        )
        Dialog(
            self,
            "Fine-tune the segmenter",
            about,
            form({"Learn from": layer, "Length": length}),
            action="Fine-tune",
            run=lambda: self.start(layer.currentText(), LENGTHS[length.currentText()]),
        ).open()

    def start(self, layer: str, recipe: Recipe) -> None:
        """Start fine-tuning the segmenter on a layer's ground truth, as a job."""
        from irisstudio.workflows.training.background import fine_tune  # it brings every trainer

        check_installed()
        session = self._session
        statuses = session.model.layers.statuses(layer)
        if set(statuses.values()).isdisjoint((*GROUND_TRUTH, "draft")):  # a draft may stand over ground truth
            raise IrisError(f"The layer {layer} has no accepted or edited images to train on.")
        session.model.tell_drafts(layer)
        self.train_button.setText("Stop fine-tuning")
        self._job = session.model.rewrite(
            "Fine-tuning",
            lambda project, job: fine_tune(project, layer, recipe, job),
            self._trained,
            always=self._ended,
        )

    def _ended(self) -> None:
        self._job = None
        self.train_button.setText("Fine-tune…")

    def _trained(self, model: Model) -> None:
        if is_worse(model):
            self._describe(model)
            self.about.setText(f"'{model.name}' scored lower on the eyes kept aside, so it is stored but not in use.")
            set_role(self.about, "bad")
            self._session.said.emit(self.about.text())
        else:
            self._session.said.emit(f"Proposals now come from '{model.name}'.")
        if left_out := model.info["left_out"]:
            image, reason = next(iter(left_out.items()))
            self._session.failed.emit(
                f"Fine-tuning left out {counted(len(left_out), 'image')}, such as {image}: {reason}"
            )
