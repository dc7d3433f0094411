"""The Evaluate workspace: error rates for the whole project, and the errors in the database itself."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from irisstudio.figures.chart import Chart
from irisstudio.figures.table import Table
from irisstudio.gui.commands import Command
from irisstudio.gui.model.session import Session
from irisstudio.gui.widgets.basic import Section, button, column, label, panel, row
from irisstudio.gui.workspaces.base import Workspace, stacked
from irisstudio.gui.workspaces.evaluate.failures import FailuresPage, failures_table
from irisstudio.gui.workspaces.evaluate.findings import audit_table, open_finding
from irisstudio.gui.workspaces.evaluate.headline import Counts, Headline
from irisstudio.gui.workspaces.evaluate.options import OptionsForm
from irisstudio.gui.workspaces.evaluate.outputs import Outputs
from irisstudio.gui.workspaces.evaluate.pages import Page, Pages, TablePage
from irisstudio.gui.workspaces.evaluate.pair_chart import PairChart
from irisstudio.gui.workspaces.evaluate.results import SystemResults
from irisstudio.gui.workspaces.evaluate.running import Runner
from irisstudio.gui.workspaces.evaluate.system_list import SystemList
from irisstudio.workflows.evaluation import plots, tables

HINT = "F5 evaluates  ·  Click a plot or a row to open that pair in Match"
WELCOME = (
    "Compare the images with one another for the error rates, the plots and the worst pairs. "
    "The audit looks for wrong labels, duplicates and bad annotations, and changes nothing."
)
RUNNING = "The images are being compared. You can work in the other tabs meanwhile."
NO_LABELS = (
    "Error rates need eye labels, with two images of some eye and at least two eyes. Type them in Annotate, "
    "or open a folder that has a folder for each eye, or a CSV list with the columns image and eye."
)


class EvaluateWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.systems = SystemList(session)
        self.options = OptionsForm(session.model)
        self.runner = Runner(session, self.systems, self.options, self)
        self.outputs = Outputs(self, session)
        self.measures: list[str] = []
        """Those in the plot of error against discard; empty for the usual ones."""
        self.headline = Headline()
        self.counts = Counts()
        self.charts = PairChart("det"), PairChart("histogram")
        self.pages = Pages(self._export_table)
        self.failures = FailuresPage(session, self._open_pair)
        self.failures.setParent(self)
        self.failures.hide()
        self.notice = label(role="bad", wrap=False)
        self.message = label(role="faint")
        self._lay_out()
        self._connect()
        self._show()

    def _lay_out(self) -> None:
        toolbar = self.set_commands(self._commands())
        self.action("export_all").setIconText("Export all…")
        self.notice.setContentsMargins(12, 0, 0, 0)
        toolbar.addWidget(self.notice)
        self._start = button("Evaluate", self.runner.evaluate, primary=True)
        self._top = QStackedWidget()
        self._top.addWidget(self._empty_state())
        self._top.addWidget(panel(row(*self.charts, spacing=1)))
        self.setLayout(column(toolbar, stacked((self._top, 1), (self.pages, 1)), spacing=0))
        self._counts_section = Section("Counts", self.counts, id="evaluate/counts")
        sections = (
            Section("Systems", self.systems),
            self._counts_section,
            Section("Pairs and figures", self.options, folded=True, id="evaluate/options"),
        )
        recalibrate = button("Recalibrate the threshold…", self.action("recalibrate").trigger)
        self.inspector = panel(column(self.headline, *sections, recalibrate, None, margin=10, spacing=8))

    def _commands(self) -> list[Command | None]:
        runner = self.runner
        outputs = self.outputs
        systems = self.systems
        paper_tip = "Every plot with its data, and every table as LaTeX and CSV."
        return [
            Command("Evaluate", runner.evaluate, ("F5",), "play-outline", tip="Only what changed is computed again."),
            Command(
                "Audit", runner.run_audit, ("F6",), "clipboard-search-outline", tip="Look for errors in the database."
            ),
            None,
            Command(
                "Load scores…",
                systems.add_scores,
                (),
                "tray-arrow-down",
                tip="Of your own algorithm.",
                id="load_scores",
            ),
            Command("Save scores…", self._save_scores, id="save_scores"),
            Command("Report…", self._report, (), "file-chart-outline", tip="One HTML file.", id="report"),
            Command("Export all for a paper…", self._export_all, (), "tray-arrow-up", tip=paper_tip, id="export_all"),
            None,
            Command(
                "Add a system…", systems.add_system, tip="Another matcher, segmenter, layer or model, side by side."
            ),
            Command("Edit or rename the system…", systems.edit_system),
            Command("Move the system up", partial(systems.move_system, -1), id="move_up"),
            Command("Move the system down", partial(systems.move_system, 1)),
            Command("Remove the system", systems.remove_system),
            None,
            Command("Recalibrate the threshold on this project…", self._recalibrate, id="recalibrate"),
            Command("Use the shipped thresholds", outputs.use_shipped_thresholds, id="shipped_thresholds"),
            Command("Clear the cache", outputs.clear_cache, tip="Templates and distances are then computed anew."),
        ]

    def _empty_state(self) -> QWidget:
        title = label("How well does it match?", "title")
        for text in (title, self.message):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setFixedWidth(480)
        buttons = row(None, self._start, button("Audit the database", self.runner.run_audit), None)
        return panel(column(None, title, row(None, self.message, None), buttons, None, spacing=12))

    def _connect(self) -> None:
        for chart in self.charts:
            chart.pair_clicked.connect(self._open_pair)
            chart.pair_hovered.connect(lambda a, b: self.set_hint(f"Click to open {a} and {b} in Match"))
            chart.left.connect(lambda: self.set_hint(HINT))
            chart.measures.chosen.connect(self._choose_measures)
            chart.offer_export(self._export_chart)
        self.systems.picked.connect(self._show)
        self.runner.evaluated.connect(self._show_new_results)
        self.runner.audited.connect(self._show_audit)
        for signal in (self.runner.outdated, self.runner.started, self.runner.stopped):
            signal.connect(self._show_state)

    def activated(self) -> None:
        self.set_hint(HINT)
        self.options.offer_columns()
        self.runner.catch_up()
        self._show_state()

    # Showing

    @property
    def shown(self) -> SystemResults | None:
        """The results of the system that is picked in the list."""
        results = self.runner.results
        place = self.systems.current
        if results is None:
            return None
        if results.choices is self.systems.choices:
            return results.systems.get(place)
        picked = self.systems.choices[place]  # the list has changed, and new results are on their way
        return next((each for each in results.systems.values() if each.system.choice.gives_the_same_as(picked)), None)

    def _show_new_results(self) -> None:
        had_rivals = "systems" in self.pages.pages
        results = self.runner.results
        rates = {place: each.eer_text for place, each in results.systems.items()} if results else {}
        self.systems.show_results(rates, results.problems if results else {})  # it picks a system again, to be shown
        if not had_rivals:
            self.pages.bring_up("systems")

    def _show_audit(self) -> None:
        self._show()
        self.pages.bring_up("audit")

    def _show(self) -> None:
        shown = self.shown
        results = self.runner.results
        has_charts = bool(results and results.charts)
        self._top.setCurrentIndex(has_charts)
        self.headline.show_results(shown)
        self._counts_section.setVisible(shown is not None)
        if shown:
            self.counts.show_results(shown)
        if has_charts:
            self._show_charts()
        self.pages.set_pages(self._pages())
        self._show_state()

    def _show_charts(self) -> None:
        results = self.runner.results
        shown = self.shown
        assert results
        charts = results.charts | (shown.charts if shown else {})
        if self.measures and (chart := plots.discard_plot(results.evaluations, self.measures)):
            charts["discard"] = chart
        for view in self.charts:
            view.measures.tick(self.measures or plots.usual_measures(len(results.systems)))
            view.set_charts(charts, [image.name for image in results.evaluations[0].images])

    def _choose_measures(self, measures: list[str]) -> None:
        self.measures = measures
        self._show_charts()

    def _pages(self) -> dict[str, Page]:
        """The pages under the plots, by id, for the results that there are."""
        results = self.runner.results
        shown = self.shown
        pages: dict[str, Page] = {}
        if results and len(results.systems) > 1:
            pages |= {
                key: TablePage(results.tables[key]) for key in ("systems", "differences") if key in results.tables
            }
        if shown and shown.evaluation.performance:
            pages |= {key: TablePage(table) for key, table in shown.tables.items() if key != "counts"}
            self.failures.show_results(shown)
            pages["failures"] = self.failures
            for key, table in shown.image_tables.items():
                opener = self._open_failed_image if key == "failed-images" else self._open_listed_pair
                if table.rows:
                    pages[key] = TablePage(table, partial(opener, table))
        if results and "discard" in results.tables:
            pages["discard"] = TablePage(results.tables["discard"])
        if audit := self.runner.audit:
            pages["audit"] = TablePage(
                audit_table(audit), lambda k: open_finding(self, self.session, audit.findings[k])
            )
        return pages

    def _show_state(self) -> None:
        results = self.runner.results
        staleness = "Out of date: evaluating…" if self.runner.is_running else "Out of date: F5 evaluates again"
        self.notice.setText(staleness if results and self.runner.is_stale else "")
        if self.isVisible() and not (results and results.charts):  # it reads every image's label
            self._show_message()
        is_ready = bool(results and results.charts) and not self.runner.is_stale
        for command_id in ("report", "export_all"):
            self.action(command_id).setEnabled(is_ready)
        self.action("save_scores").setEnabled(is_ready and self.shown is not None)

    def _show_message(self) -> None:
        is_labelled = self.runner.is_labelled
        shown = self.shown
        if not is_labelled:
            self.message.setText(f"{NO_LABELS}\n\n{self.session.model.settings.labelling}".strip())
        elif self.runner.is_running:
            self.message.setText(RUNNING)
        else:
            self.message.setText(shown.evaluation.why_no_rates if shown else WELCOME)
        self._start.setEnabled(is_labelled and not self.runner.is_running)

    # Going to an image or a pair

    def _are_in_project(self, *names: str) -> bool:
        are_there = set(names) <= self.session.model.images.keys()
        if not are_there:
            self.session.said.emit("That image is no longer in the project.")
        return are_there

    def _open_pair(self, a: str, b: str) -> None:
        if self._are_in_project(a, b):
            system = self.shown.system if self.shown else None
            self.session.requests.open_pair(a, b, system.choice if system else None, system)

    def _open_listed_pair(self, table: Table, place: int) -> None:
        self._open_pair(*table.rows[place][:2])

    def _open_failed_image(self, table: Table, place: int) -> None:
        """Open it in Annotate; or in Match if a user's matcher may have failed, whose traceback shows there."""
        name = table.rows[place][0]
        mates = self.session.model.mates(name)
        if self.shown and self.shown.system.choice.has_own_matcher and mates:
            self._open_pair(mates[0], name)
        elif self._are_in_project(name):
            self.session.navigation.select(name)
            self.session.requests.open_workspace("annotate")

    # Writing

    def _save_scores(self) -> None:
        if self.shown:
            self.outputs.scores(self.shown.evaluation)

    def _report(self) -> None:
        if results := self.runner.results:
            self.outputs.report(results.evaluations, self.measures)

    def _export_all(self) -> None:
        if results := self.runner.results:
            self.outputs.everything(results.evaluations, self.measures)

    def _export_chart(self, chart: Chart) -> None:
        if results := self.runner.results:
            self.outputs.chart(chart, results.evaluations)

    def _export_table(self, key: str) -> None:
        results = self.runner.results
        shown = self.shown
        page = self.pages.pages[key]
        without_folders = None
        if key == "audit" and self.runner.audit:
            without_folders = audit_table(self.runner.audit, paths=False)
        elif key == "failures" and shown:
            names = tables.shown_names(shown.evaluation, paths=False)
            without_folders = failures_table(self.failures.groups, self.failures.note.text(), names)
        elif shown and key in shown.image_tables:
            without_folders = tables.image_tables(shown.evaluation)[key]
        self.outputs.table(page.content, without_folders, results.evaluations if results else [])

    def _recalibrate(self) -> None:
        self.outputs.recalibrate(self.systems.choices[self.systems.current], self.runner.evaluate)
