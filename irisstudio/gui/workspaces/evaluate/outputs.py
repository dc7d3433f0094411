"""What the workspace can write: the report, the scores, and a threshold for this project."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QCheckBox, QWidget

from irisstudio.core.match.thresholds import KIND
from irisstudio.core.models import Model
from irisstudio.formats.scores.reading import ScoreFile
from irisstudio.gui.dialogs.destination import save_as
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.systems import SystemChoice
from irisstudio.gui.model.workers import await_kernels
from irisstudio.gui.widgets.basic import Dialog, choice, form, label
from irisstudio.gui.workspaces.evaluate.systems import build
from irisstudio.workflows.evaluation.outcome import Evaluation
from irisstudio.workflows.evaluation.report import write_report
from irisstudio.workflows.evaluation.run import evaluate_systems
from irisstudio.workflows.runtime.cache import Cache
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.thresholds import calibrate

SCORE_KINDS = {"npz": "NumPy arrays", "csv": "bob.measure CSV"}
FARS = {"0.1% (1 in 1,000)": 1e-3, "0.01% (1 in 10,000)": 1e-4, "0.001% (1 in 100,000)": 1e-5}


class Outputs:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._parent, self._session = parent, session

    def report(self, results: Sequence[Evaluation]) -> None:
        eyes = QCheckBox("Include the eye images of the worst pairs")
        text = label("One HTML file with the rates, the plots, the settings and the models' versions.")

        def save() -> None:
            images = eyes.isChecked()
            save_as(
                self._parent,
                self._session,
                "Save the report",
                "report",
                {"html": "HTML"},
                lambda path, job: write_report(path, results, images=images, overwrite=True),
            )

        Dialog(self._parent, "Report", text, eyes, action="Save…", run=save).open()

    def scores(self, result: Evaluation) -> None:
        """They are read again from the cache, since a large evaluation does not hold them."""
        systems, plan = [result.system], result.trials.plan
        save_as(
            self._parent,
            self._session,
            "Save the scores",
            "scores",
            SCORE_KINDS,
            lambda path, job: evaluate_systems(systems, plan, job, scores=[path], overwrite=True),
        )

    def recalibrate(self, recipe: SystemChoice, done: Callable[[], object]) -> None:
        session, far = self._session, choice(FARS)
        if recipe.scores:
            session.said.emit("Scores from a file have no threshold to set; choose a matcher in the list of systems.")
            return
        far.setCurrentIndex(1)
        text = label(
            f"Set the threshold of {recipe.title} from the pairs of different eyes in this project. Match then decides "
            "by it. Rates at that threshold will be optimistic here, since it was fitted on these images."
        )

        def finish(model: Model) -> None:
            session.said.emit(f"The project now decides by the thresholds in '{model.name}'.")
            done()

        def start() -> None:
            dataset, rate = session.model.dataset(), FARS[far.currentText()]

            def work(job: Job) -> Model:
                await_kernels(job)
                (system,) = build([recipe], dataset)
                assert not isinstance(system.method, ScoreFile)
                return calibrate(system.dataset, [system.method], rate, session.model.unused_model_name(KIND), job)

            session.model.add_model("Calibrating", work, finish)

        Dialog(
            self._parent, "Recalibrate the threshold", text, form({"FAR": far}), action="Recalibrate", run=start
        ).open()

    def use_shipped_thresholds(self) -> None:
        self._session.model.use_model(KIND, None)
        self._session.said.emit("The project now decides by the shipped thresholds.")

    def clear_cache(self) -> None:
        said = self._session.said
        self._session.workers.jobs.start(
            "Clearing the cache",
            lambda job: Cache().clear(),
            lambda size: said.emit(f"Cleared {size / 1e6:,.0f} MB from the cache."),
        )
