"""The Match workspace: two eyes, the verdict on them, and why."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSplitter

from irisstudio.core.diagnosis.fixes import Fix
from irisstudio.core.diagnosis.reasoning import Diagnosis
from irisstudio.core.diagnosis.study import Distributions
from irisstudio.core.diagnosis.verdict import Verdict
from irisstudio.core.match.base import Comparison
from irisstudio.core.match.decision.outlook import NAMES
from irisstudio.figures.chart import Chart
from irisstudio.figures.pair import PairFigure
from irisstudio.figures.style import Provenance
from irisstudio.gui.commands import Command, show_switch
from irisstudio.gui.dialogs.paper import export_chart
from irisstudio.gui.model.requests import PairRequest
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.systems import EvaluatedSystem
from irisstudio.gui.views.tools.brush import Brush, BrushOptions
from irisstudio.gui.views.tools.held import HeldKey
from irisstudio.gui.widgets.basic import column
from irisstudio.gui.workspaces.base import Workspace, stacked
from irisstudio.gui.workspaces.match import commands, wording
from irisstudio.gui.workspaces.match.analysis import Analysis
from irisstudio.gui.workspaces.match.choosing import ChosenPair
from irisstudio.gui.workspaces.match.exporting import FigureDialog, ask_for_table, pair_tables
from irisstudio.gui.workspaces.match.fixed_document import is_outside
from irisstudio.gui.workspaces.match.inspector import MatchInspector
from irisstudio.gui.workspaces.match.matcher_controls import MatcherControls
from irisstudio.gui.workspaces.match.pair_view import PairView
from irisstudio.gui.workspaces.match.plots import Plots
from irisstudio.gui.workspaces.match.searching import Searching
from irisstudio.workflows.pairs.search import Candidate
from irisstudio.workflows.provenance import provenance

HINTS = {
    False: "Pick B in the list  ·  P makes it A  ·  M shows the next image of A's eye  ·  "
    "Hold Space to exchange A and B  ·  Click where an edge should be",
    True: "Paint on an eye or a strip, and the distance follows  ·  Shift erases  ·  [ ] size  ·  B ends",
}


class MatchWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pair = ChosenPair(session, self)
        self.analysis = Analysis(session, self)
        self.searching = Searching(session, self.pair, self)
        self.brush = Brush()
        self.view = PairView(self.brush)
        self.plots = Plots(self._export_chart)
        self.inspector = self.panel = MatchInspector(lambda command_id: self.action(command_id).trigger())
        self._blinking = HeldKey(self, partial(self.view.blink, False))
        self._matcher = MatcherControls(self.analysis, self.panel)
        toolbar = self.set_commands(self._commands())
        self.add_submenu("Search", commands.searching_commands(self.searching))
        wide_plots = Command("Wide plots", self._widen_plots, ("W",), checked=False)
        self.add_submenu("Show", [*commands.detail_commands(self.view), wide_plots])
        for command_id, short in commands.BUTTON_TEXTS.items():
            self.action(command_id).setIconText(short)
        self._brush_options = BrushOptions(self.brush)
        self.view.add_to_key(self._brush_options)
        self._sides = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._sides.addWidget(stacked((self.view.eyes, 8), (self.view.strips, 5)))
        self._sides.addWidget(self.plots)
        self._widen_plots(False)
        self.plots.hide()
        self.setLayout(whole := column(toolbar, self._sides, self.view, spacing=0))
        whole.setStretch(1, 1)
        self._use_brush(False)
        self._connect()
        self._use_system(None)

    def _commands(self) -> list[Command | None]:
        trial_tip = "Try out boundaries apart from your own work, to keep or to discard."
        return [
            Command("Use as A", self._pin, ("P",), "pin-outline", tip="Make the list's current image A."),
            Command("Swap A and B", self._swap, ("X",)),
            *commands.choosing_commands(self.searching),
            None,
            Command("Blink", self._blink, ("Space",), "eye-refresh-outline", tip="Hold to exchange A and B in place."),
            *commands.viewing_commands(self.view),
            Command("Show the plots", self._show_plots, ("G",), "chart-bell-curve", checked=False, id="plots"),
            None,
            *commands.brush_commands(self.brush, self._use_brush),
            Command("Trial", self.pair.set_trial, ("S",), "flask-outline", False, trial_tip, id="search_layer"),
            Command("Try the first suggestion", self._try_first, ("T",)),
            Command("Keep the trial as mine", self.pair.keep_trial, id="keep_trial"),
            Command("Discard the trial", self.pair.discard_trial, id="discard_trial"),
            None,
            Command("Leave Evaluate's system", partial(self._use_system, None), id="leave_system"),
            Command("Export a figure…", self.export_figure, ("Ctrl+Shift+E",), "image-outline", id="figure"),
            Command("Export a table…", self._export_table, tip="As LaTeX or CSV.", id="table"),
            None,
        ]

    def _connect(self) -> None:
        analysis = self.analysis
        panel = self.panel
        model = self.session.model
        self.pair.changed.connect(self._show_documents)
        analysis.restarted.connect(panel.forget_findings)
        analysis.studied.connect(self._show_study)
        analysis.rested.connect(self._look_further)
        analysis.diagnosed.connect(self._show_diagnosis)
        analysis.judged.connect(panel.show_other_verdict)
        self.searching.changed.connect(self._show_gallery)
        self.searching.probe_needed.connect(self._follow_probe)
        self.searching.searched_for.connect(partial(panel.unfold, "search"))
        panel.fix_chosen.connect(self._try)
        panel.candidate_chosen.connect(self.searching.open_candidate)
        panel.sections["matchers"].header.toggled.connect(self._ask_every_matcher)
        self.view.picked.connect(lambda: self.action("plots").setChecked(True))
        self.view.picked.connect(self.plots.show_surface)
        model.items_changed.connect(self._follow_images)
        model.reloaded.connect(self._reloaded)
        model.methods_changed.connect(self._follow_methods)

    @property
    def comparison(self) -> Comparison | None:
        return self.analysis.study.comparison if self.analysis.study else None

    @property
    def candidates(self) -> list[Candidate]:
        """The images most like A. B's row gives the pair as it is on screen, which may be a trial or a drag."""
        found = self.comparison
        b = self.searching.shown_candidate
        return [
            Candidate.of(b, each.eye, found) if found and each.image == b else each
            for each in self.searching.searched.candidates
        ]

    # Which pair

    def activated(self) -> None:
        self.pair.follow_list(keeps_a=bool(self.analysis.documents))
        if not self.analysis.documents:
            self._show_documents()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.searching.stop()
            self.analysis.bind([])
            self.view.bind([])
            self.session.documents.keep_in_view(self, [])

    def _reloaded(self) -> None:
        self._use_system(None)
        self._follow_images()
        self.analysis.restart()

    def _follow_images(self) -> None:
        self.pair.drop_if_gone()
        if self.isVisible():
            self.activated()

    def open_pair(self, request: PairRequest) -> None:
        choice = request.choice
        system = request.system
        if choice and not choice.scores:
            self._matcher.take_over(choice.matcher, choice.settings)
        self._use_system(None if system is None or system.is_only_a_matcher else system)
        self.show_pair(request.a, request.b)
        self.analysis.restart()

    def show_pair(self, a: str, b: str) -> None:
        self.pair.show(self.session.documents.open(a), self.session.documents.open(b))

    def _use_system(self, system: EvaluatedSystem | None) -> None:
        """Show pairs with the segmentations, models or scores of one of Evaluate's systems, or no longer."""
        has_changed = system is not self.analysis.system
        self.analysis.system = system
        self.panel.show_system(wording.about_system(system) if system else "", is_loaded=bool(system and system.loaded))
        self.action("leave_system").setEnabled(bool(system))
        source = system.dataset if system and system.choice.source else None
        self.action("search_layer").setEnabled(source is None)
        self.searching.project.use(system.dataset if system else None)
        self.pair.use_segmentations(source)
        if has_changed:
            self.analysis.restart()

    def _show_documents(self) -> None:
        show_switch(self.action("search_layer"), self.pair.is_trial)
        self.panel.trial.setVisible(self.pair.is_trial)
        is_behind = self.window().isVisible() and not self.isVisible()  # another tab is in front
        shown = [] if is_behind else list(self.pair.shown)
        self.session.documents.keep_in_view(self, [each.name for each in shown if not is_outside(each)])
        self.view.bind(shown)
        self.analysis.bind(shown)
        self._show_gallery()

    def _pin(self) -> None:
        """Make the list's current image A. The image that was A stays on as B, until another is picked."""
        a = self.pair.chosen[0]
        if self.session.current is not a:
            self.pair.choose(self.session.current, a)

    def _swap(self) -> None:
        self.pair.show(self.pair.chosen[-1], self.pair.chosen[0])

    def _follow_methods(self) -> None:
        self.searching.project.forget()
        self.searching.outside.forget()
        self._matcher.follow_methods()

    # Results

    @property
    def _verdict(self) -> Verdict | None:
        return self.analysis.loaded_verdict or (Verdict(self.comparison) if self.comparison else None)

    def _show_study(self) -> None:
        """Show the latest comparison in the view, the plots and the inspector."""
        analysis = self.analysis
        verdict = self._verdict
        if analysis.documents:
            self.view.show_study(analysis.study)
        if verdict and analysis.is_dragging:  # drawing the plots anew would make the drag lag
            self.plots.move_pair(verdict.score)
        else:
            self.plots.show_study(analysis.study)
            self._show_distributions()
        if verdict:
            self.panel.verdict.show_verdict(verdict, wording.context(analysis))
        else:
            self.panel.verdict.show_problem(analysis.problem)
        self.panel.show_study(analysis.study, wording.causes_title(analysis))
        self._show_candidates()

    def _show_diagnosis(self, diagnosis: Diagnosis) -> None:
        lead = wording.second_opinion(diagnosis.comparison) if self.analysis.loaded_verdict else ""
        self.panel.show_diagnosis(diagnosis, self._can_try, lead)

    def _look_further(self) -> None:
        self._follow_probe()
        self._ask_every_matcher()

    def _ask_every_matcher(self) -> None:
        if self.panel.is_unfolded("matchers"):
            self.analysis.ask_every_matcher()

    def _follow_probe(self) -> None:
        if self.analysis.matcher and self.analysis.probe:
            self.searching.follow(self.analysis.matcher, self.analysis.probe)

    def _distributions(self) -> Distributions | str:
        system = self.analysis.system
        if system and system.loaded:
            return system.loaded.distributions
        return self.searching.project.distributions_of(self.analysis.matcher)

    def _show_distributions(self) -> None:
        verdict = self._verdict
        self.plots.show_distributions(self._distributions(), verdict.comparison if verdict else None)

    def _show_gallery(self) -> None:
        self._show_distributions()
        self._show_candidates()

    def _show_candidates(self) -> None:
        self.panel.show_candidates(self.candidates, self.searching.searched.scope, self.searching.shown_candidate)

    def _show_plots(self, is_shown: bool) -> None:
        self.plots.setVisible(is_shown)

    def _widen_plots(self, is_wide: bool) -> None:
        if is_wide:
            self.action("plots").setChecked(True)
        self._sides.setSizes([1, 9000] if is_wide else [6600, 3400])

    # Editing

    def _blink(self) -> None:
        self.view.blink(True)
        self._blinking.hold()

    def _use_brush(self, paints: bool) -> None:
        self.view.use_brush(paints)
        self._brush_options.setVisible(paints)
        self.set_hint(HINTS[paints])

    def _try_first(self) -> None:
        if self.panel.try_buttons:
            self.panel.try_buttons[0].click()
        elif self.analysis.study and self.analysis.diagnosis is None:
            self.session.said.emit("The causes are still being looked for.")
        else:
            self.session.said.emit("There is no suggestion to try.")

    def _can_try(self, fix: Fix) -> bool:
        return fix.segmentation is None or self.view.is_editable(NAMES.index(fix.image))

    def _try(self, fix: Fix) -> None:
        """Apply a suggested fix: new settings for the matcher, or new boundaries as a trial."""
        if fix.segmentation is None:
            self._matcher.try_settings(dict(fix.settings))
        else:
            self.pair.try_out(NAMES.index(fix.image), fix.segmentation)

    # For a paper

    def _provenance(self) -> Callable[[], Provenance]:
        return partial(provenance, self.analysis.matcher, dataset=self.analysis.dataset())

    def _export_chart(self, chart: Chart) -> None:
        export_chart(self, self.session, chart, self._provenance())

    def _export_table(self) -> None:
        tables = partial(pair_tables, self.analysis.study, self.candidates, self.panel.other_verdicts)
        ask_for_table(self, self.session, tables, self._provenance())

    def export_figure(self) -> None:
        if (study := self.analysis.study) is None:
            self.session.failed.emit("There is no comparison to draw; choose two images that each show an iris.")
            return
        distributions = self._distributions()
        a, b = self.pair.chosen
        figure = PairFigure(
            study,
            (a.name, b.name),
            self.analysis.diagnosis,
            None if isinstance(distributions, str) else distributions,
            self.view.map_key,
            self.view.shows_marks,
            self.view.shows_masks,
            self.analysis.loaded_verdict,
        )
        FigureDialog(self, self.session, figure, self._provenance()).open()
