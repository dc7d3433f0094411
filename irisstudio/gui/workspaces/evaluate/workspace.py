"""The Evaluate workspace: error rates for the whole project, and the errors in the database itself."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from irisstudio.figures.chart import Chart
from irisstudio.figures.report import Table
from irisstudio.gui.commands import Command
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.workers import LatestJob, await_kernels
from irisstudio.gui.widgets.basic import button, column, label, panel, row
from irisstudio.gui.workspaces.base import Workspace, stacked
from irisstudio.gui.workspaces.evaluate.findings import audit_table, show_annotation
from irisstudio.gui.workspaces.evaluate.headline import Headline
from irisstudio.gui.workspaces.evaluate.outputs import Outputs
from irisstudio.gui.workspaces.evaluate.pair_chart import PairChart
from irisstudio.gui.workspaces.evaluate.setup import Setup
from irisstudio.gui.workspaces.evaluate.systems import build
from irisstudio.gui.workspaces.evaluate.tables import Opener, Pages
from irisstudio.project.records import Edit, PatchChange
from irisstudio.workflows.audit.findings import Finding
from irisstudio.workflows.audit.run import Audit, audit
from irisstudio.workflows.evaluation import plots
from irisstudio.workflows.evaluation import tables as results
from irisstudio.workflows.evaluation.outcome import Evaluation
from irisstudio.workflows.evaluation.plan import Plan, Trials
from irisstudio.workflows.evaluation.run import evaluate_systems
from irisstudio.workflows.runtime.jobs import Job

QUICK_PAIRS = 5_000_000  # up to here, an edit brings the results up to date unasked
HINT = "F5 evaluates  ·  Click a plot or a row to open that pair in Match"
RECALIBRATE = "Recalibrate the threshold on this project…"
WELCOME = (
    "Compare the images with one another for the error rates, the plots and the worst pairs. "
    "The audit looks for wrong labels, duplicates and bad annotations, and changes nothing."
)
NO_LABELS = (
    "Error rates need eye labels, with two images of some eye and at least two eyes. Type them in Annotate, "
    "or open a folder that has a folder for each eye, or a CSV list with the columns image and eye."
)


@dataclass(frozen=True)
class View:
    """One system's results, worked out on the worker so that showing them takes no time."""

    result: Evaluation
    charts: list[Chart]
    figures: list[Table]
    details: list[Table]


def views_of(evaluations: list[Evaluation], job: Job) -> list[View]:
    job.report("Working out the rates", 0, 0)
    if not all(each.performance for each in evaluations):
        return [View(each, [], [], []) for each in evaluations]
    shared = list(plots.shared_charts(evaluations).values())
    side_by_side = [results.differences_table(evaluations)] if len(evaluations) > 1 else []
    return [
        View(
            each,
            shared + list(plots.own_charts(each).values()),
            list(results.own_tables(each).values())[1:] + side_by_side,
            list(results.image_tables(each, paths=True).values()),
        )
        for each in evaluations
    ]


class EvaluateWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.views: list[View] = []
        self.audit: Audit | None = None
        self._evaluation, self._has_run = LatestJob(session.workers.jobs), False
        self._shown_version = self._version = 0
        """Counts the changes that could alter the results."""
        self._follows_edits = False
        self.setup, self.headline, self.pages = Setup(session), Headline(), Pages()
        self.outputs = Outputs(self, session)
        self.charts = PairChart("DET"), PairChart("Distances")
        self.notice, self.message = label(role="bad", wrap=False), label(role="faint")
        toolbar = self.set_commands(self._commands())
        self.notice.setContentsMargins(12, 0, 0, 0)
        toolbar.addWidget(self.notice)
        self._start = button("Evaluate", self.run, primary=True)
        self._top = QStackedWidget()
        self._top.addWidget(self._empty_state())
        self._top.addWidget(panel(row(*self.charts, spacing=1)))
        self.setLayout(column(toolbar, stacked((self._top, 6), (self.pages, 5)), spacing=0))
        recalibrate = button("Recalibrate the threshold…", self.action("recalibrate").trigger)
        self.inspector = panel(column(self.headline, self.setup, recalibrate, None, margin=10, spacing=10))
        for chart in self.charts:
            chart.pair_clicked.connect(self._open)
            chart.pair_hovered.connect(lambda a, b: self.set_hint(f"Click to open {a} and {b} in Match"))
            chart.left.connect(lambda: self.set_hint(HINT))
        self.setup.changed.connect(self._setup_changed)
        self.setup.systems.picked.connect(self._show)
        session.model.edited.connect(self._edited)
        session.model.reloaded.connect(self._reloaded)
        self._show()

    def _commands(self) -> list[Command | None]:
        outputs, setup = self.outputs, self.setup
        return [
            Command("Evaluate", self.run, ("F5",), "play-outline", tip="Only what changed is computed again."),
            Command(
                "Audit", self.run_audit, ("F6",), "clipboard-search-outline", tip="Look for errors in the database."
            ),
            None,
            Command(
                "Load scores…",
                setup.add_scores,
                (),
                "tray-arrow-down",
                tip="Scores of your own algorithm.",
                id="load_scores",
            ),
            Command(
                "Save scores…",
                lambda: outputs.scores(self.views[setup.current].result),
                (),
                "tray-arrow-up",
                id="save_scores",
            ),
            Command(
                "Report…",
                lambda: outputs.report([view.result for view in self.views]),
                (),
                "file-chart-outline",
                id="report",
            ),
            None,
            Command("Add a system…", setup.add_system, tip="Another matcher, segmenter or layer, side by side."),
            Command("Change the system…", setup.edit_system),
            Command("Remove the system", setup.remove_system),
            Command(RECALIBRATE, lambda: outputs.recalibrate(setup.recipes[setup.current], self.run), id="recalibrate"),
            Command("Use the shipped thresholds", outputs.use_shipped_thresholds, id="shipped_thresholds"),
            Command("Clear the cache", outputs.clear_cache, tip="Templates and distances are then computed anew."),
        ]

    def _empty_state(self) -> QWidget:
        title = label("How well does it match?", "title")
        for text in (title, self.message):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setFixedWidth(480)
        buttons = row(None, self._start, button("Audit the database", self.run_audit), None)
        return panel(column(None, title, row(None, self.message, None), buttons, None, spacing=12))

    # Running

    @property
    def _is_labelled(self) -> bool:
        return Trials(list(self.session.model.images.values()), Plan()).is_labelled

    def run(self) -> None:
        if not self._is_labelled:
            self.views = []
            self._show()
            self.session.said.emit("Error rates need eye labels.")
            return
        dataset, recipes, version = self.session.model.dataset(), list(self.setup.recipes), self._version
        planner, statistics = self.setup.planner(), self.setup.statistics()
        self._has_run, self._follows_edits = True, False

        def work(job: Job) -> list[View]:
            await_kernels(job)
            systems, plan = build(recipes, dataset), planner(dataset.images)
            return views_of(evaluate_systems(systems, plan, job, quality=True, statistics=statistics), job)

        def done(views: list[View]) -> None:
            if recipes == self.setup.recipes:
                is_first_rival = len(views) > 1 >= len(self.views)
                self.views, self._follows_edits = views, views[0].result.trials.total <= QUICK_PAIRS
                self._shown_version = version
                rates = [each.result.performance and each.result.performance.rates["eer_percent"] for each in views]
                # This picks a system again, which shows its results.
                self.setup.show_systems([results.percent(rate.value if rate else None) for rate in rates])
                if is_first_rival:
                    self.pages.bring_up("Side by side")
                self.session.said.emit(
                    f"Evaluated; {sum(view.result.compared for view in views):,} comparisons were new."
                )

        self._evaluation.start("Evaluating", work, done, self._show_state)

    def run_audit(self) -> None:
        dataset = self.session.model.dataset()

        def work(job: Job) -> Audit:
            await_kernels(job)
            return audit(dataset, None, job)

        def done(found: Audit) -> None:
            self.audit = found
            self._show()
            self.pages.bring_up("Audit")

        self.session.workers.jobs.start("Auditing", work, done)

    # Keeping up with the project

    def activated(self) -> None:
        self.set_hint(HINT)
        if self._follows_edits and self._is_stale:
            self.run()
        elif not self.views:
            self._show_message()

    @property
    def _is_stale(self) -> bool:
        return self._shown_version != self._version

    def _changed(self) -> None:
        self._version += 1
        self._show_state()

    def _edited(self, edit: Edit) -> None:
        if not all(isinstance(change, PatchChange) for change in edit.changes):
            self._changed()
            if self.isVisible():
                self.activated()

    def _reloaded(self) -> None:
        self._follows_edits = False
        self.setup.offer_columns()
        self._changed()

    def _setup_changed(self) -> None:
        self._changed()
        if self._has_run or any(recipe.scores for recipe in self.setup.recipes):
            self.run()

    # Showing

    def _show_state(self) -> None:
        self.notice.setText("Out of date: F5 evaluates again" if self.views and self._is_stale else "")
        for command_id in ("save_scores", "report"):
            self.action(command_id).setEnabled(bool(self.views and self.views[0].charts) and not self._is_stale)

    def _show_message(self) -> None:
        is_labelled = self._is_labelled
        text = self.views[0].result.trials.why_no_rates() if self.views else WELCOME
        self.message.setText(text if is_labelled else NO_LABELS)
        self._start.setEnabled(is_labelled)

    def _show(self) -> None:
        view = self.views[min(self.setup.current, len(self.views) - 1)] if self.views else None
        self._top.setCurrentIndex(bool(view and view.charts))
        self.headline.show_result(view.result if view else None)
        pages: list[tuple[Table, Opener | None]] = []
        if view and view.charts:
            for chart in self.charts:
                chart.set_charts(view.charts, [image.name for image in view.result.images])
            pages += [(table, None) for table in view.figures]
            pages += [(table, partial(self._open_row, table)) for table in view.details if table.rows]
        else:
            self._show_message()
        if found := self.audit:
            pages.append((audit_table(found), lambda k: self._open_finding(found.findings[k])))
        self.pages.set_pages(pages)
        self._show_state()

    def _open_row(self, table: Table, index: int) -> None:
        names = [cell for title, cell in zip(table.header, table.rows[index], strict=True) if title.startswith("Image")]
        self._open(*names)

    def _open_finding(self, finding: Finding) -> None:
        session = self.session
        if finding.layer not in ("", session.model.layer) and (
            entry := session.model.entry(finding.images[0], finding.layer)
        ):
            show_annotation(self, session, finding, entry)
        else:
            if finding.pair and set(finding.pair) <= session.model.images.keys():
                session.requests.open_pair(*finding.pair)  # the audit uses the default matcher
            else:
                self._open(*(finding.pair or finding.images[:1]))
            session.said.emit(finding.reason)

    def _open(self, a: str, b: str | None = None) -> None:
        if not {a, b or a} <= self.session.model.images.keys():
            self.session.said.emit("That image is no longer in the project.")
        elif b is None:
            self.session.navigation.select(a)
            self.session.requests.open_workspace("annotate")
        else:
            self.session.requests.open_pair(a, b, self.setup.recipes[self.setup.current])
