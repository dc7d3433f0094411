"""What the workspace can write: plots, tables, the report, the scores, and a threshold for this project."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.models import THRESHOLDS, Model
from irisstudio.figures.chart import Chart
from irisstudio.figures.table import Table
from irisstudio.formats.scores.reading import ScoreFile
from irisstudio.gui.dialogs.destination import save_as
from irisstudio.gui.dialogs.paper import FIGURE_KINDS, export_chart, export_table, paths_switch, width_choice
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.systems import SystemChoice
from irisstudio.gui.model.worker import await_kernels
from irisstudio.gui.widgets.basic import Dialog, button, choice, form, label, panel, row
from irisstudio.gui.workspaces.evaluate.building import Builder
from irisstudio.workflows.evaluation.outcome import Evaluation
from irisstudio.workflows.evaluation.paper import PROVENANCE_FILE, write_all
from irisstudio.workflows.evaluation.report import write_report
from irisstudio.workflows.evaluation.run import evaluate_systems
from irisstudio.workflows.evaluation.scored import joint_provenance
from irisstudio.workflows.runtime.cache import Cache
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.thresholds import calibrate_thresholds

SCORE_KINDS = {"npz": "NumPy arrays", "csv": "bob.measure CSV"}
FARS = {"0.1% (1 in 1,000)": 1e-3, "0.01% (1 in 10,000)": 1e-4, "0.001% (1 in 100,000)": 1e-5}


class Outputs:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._parent = parent
        self._session = session

    def chart(self, chart: Chart, results: Sequence[Evaluation]) -> None:
        export_chart(self._parent, self._session, chart, partial(joint_provenance, results))

    def table(self, table: Table, without_folders: Table | None, results: Sequence[Evaluation]) -> None:
        """Export a table. If it names images, `without_folders` is written unless the user asks for the folders."""

        def save(chosen: Table) -> None:
            export_table(self._parent, self._session, chosen, partial(joint_provenance, results))

        if without_folders is None:
            save(table)
            return
        paths = paths_switch()
        text = label("Save it as LaTeX or as CSV.")

        def save_chosen() -> None:
            save(table if paths.isChecked() else without_folders)

        Dialog(self._parent, f"Export: {table.title}", text, paths, action="Save…", run=save_chosen).open()

    def everything(self, results: Sequence[Evaluation], measures: Sequence[str]) -> None:
        """Ask for a folder, and write every plot and table into it."""
        session = self._session
        ending = choice(FIGURE_KINDS.values())
        width = width_choice()
        paths = paths_switch()
        folder = QLineEdit(str(session.model.output_folder / f"{session.model.path.stem}-paper"))
        replaces = QCheckBox("Replace the files of an earlier export")

        def browse() -> None:
            folder.setText(QFileDialog.getExistingDirectory(folder, "Export into a folder") or folder.text())

        def start() -> None:
            target = session.model.output_folder / Path(folder.text()).expanduser()
            if (target / PROVENANCE_FILE).exists() and not replaces.isChecked():
                raise IrisError("That folder holds an earlier export. Choose another, or tick the box to replace it.")
            write = partial(
                write_all,
                target,
                results,
                ending=list(FIGURE_KINDS)[ending.currentIndex()],
                columns=width.currentData(),
                measures=measures,
                paths=paths.isChecked(),
                overwrite=replaces.isChecked(),
            )
            session.workers.jobs.start("Exporting", lambda _: write(), lambda _: session.said.emit(f"Wrote {target}"))

        text = label("Every plot with its data as CSV, and every table as LaTeX and CSV.")
        fields = form({"Folder": panel(row(folder, button("Browse…", browse))), "Plots as": ending, "Width": width})
        Dialog(self._parent, "Export for a paper", text, fields, paths, replaces, action="Export", run=start).open()

    def report(self, results: Sequence[Evaluation], measures: Sequence[str]) -> None:
        """Ask what the HTML report may show, and write it."""
        eyes = QCheckBox("Include the eye images of the worst pairs")
        paths = paths_switch()
        text = label("One HTML file with the rates, the plots, the settings and the models' versions.")

        def save() -> None:
            write = partial(write_report, images=eyes.isChecked(), paths=paths.isChecked(), measures=measures)
            save_as(
                self._parent,
                self._session,
                "Save the report",
                "report",
                {"html": "HTML"},
                lambda path, job: write(path, results, overwrite=True),
            )

        Dialog(self._parent, "Report", text, eyes, paths, action="Save…", run=save).open()

    def scores(self, result: Evaluation) -> None:
        """Save a system's scores. They are read again from the cache, since a large evaluation does not hold them."""
        systems = [result.system]
        plan = result.trials.plan
        save_as(
            self._parent,
            self._session,
            "Save the scores",
            "scores",
            SCORE_KINDS,
            lambda path, job: evaluate_systems(systems, plan, job, scores=[path], overwrite=True),
        )

    def recalibrate(self, chosen: SystemChoice, done: Callable[[], object]) -> None:
        """Ask for a FAR, and fit a system's threshold to it on this project's pairs of different eyes."""
        session = self._session
        far = choice(FARS)
        if chosen.scores:
            session.said.emit("Scores from a file have no threshold to set; choose a matcher in the list of systems.")
            return
        far.setCurrentIndex(1)
        text = label(
            f"Set the threshold of {chosen.title} from the pairs of different eyes in this project. Match then decides "
            "by it. Rates at that threshold will be optimistic here, since it was fitted on these images."
        )

        def finish(model: Model) -> None:
            session.said.emit(f"The project now decides by the thresholds in '{model.name}'.")
            done()

        def start() -> None:
            builder = Builder(session)
            rate = FARS[far.currentText()]

            def work(job: Job) -> Model:
                await_kernels(job)
                system = builder.build(chosen)
                assert not isinstance(system.method, ScoreFile)
                return calibrate_thresholds(
                    system.dataset, [system.method], rate, session.stored_models.unused_name(THRESHOLDS), job
                )

            session.stored_models.add("Calibrating", work, finish)

        Dialog(
            self._parent, "Recalibrate the threshold", text, form({"FAR": far}), action="Recalibrate", run=start
        ).open()

    def use_shipped_thresholds(self) -> None:
        self._session.stored_models.use(THRESHOLDS, None)
        self._session.said.emit("The project now decides by the shipped thresholds.")

    def clear_cache(self) -> None:
        said = self._session.said
        self._session.workers.jobs.start(
            "Clearing the cache",
            lambda job: Cache().clear(),
            lambda size: said.emit(f"Cleared {size / 1e6:,.0f} MB from the cache."),
        )
