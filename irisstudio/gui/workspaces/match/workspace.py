"""The Match workspace."""

from functools import partial

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSplitter

from irisstudio.core.diagnosis.fixes import NAMES, Fix
from irisstudio.core.match.base import Comparison
from irisstudio.core.methods import settings_of
from irisstudio.figures.pair import pair_figure
from irisstudio.gui.commands import Command
from irisstudio.gui.dialogs.destination import export_figure
from irisstudio.gui.model.document import Document
from irisstudio.gui.model.requests import PairRequest
from irisstudio.gui.model.session import Session
from irisstudio.gui.views.adjust import AdjustTool
from irisstudio.gui.views.brush import Brush, BrushOptions, BrushTool
from irisstudio.gui.views.held import HeldKey
from irisstudio.gui.widgets.basic import button, column
from irisstudio.gui.workspaces.base import Workspace, stacked
from irisstudio.gui.workspaces.match.analysis import Analysis
from irisstudio.gui.workspaces.match.inspector import Inspector
from irisstudio.gui.workspaces.match.pair_view import PairView, PointPicker
from irisstudio.gui.workspaces.match.plots import Plots
from irisstudio.gui.workspaces.match.population import Population
from irisstudio.gui.workspaces.match.search_layer import SearchDocument
from irisstudio.project.records import Edit

LABELS = {True: "Labelled as the same eye", False: "Labelled as different eyes", None: "Not labelled by eye"}
HINTS = {
    False: "The list picks B  ·  P makes it A  ·  X swaps  ·  M mates  ·  I impostors  ·  Space blinks  ·  Drag a rim",
    True: "Paint on an eye or a strip, and the distance follows  ·  Shift erases  ·  [ ] size  ·  B ends",
}
ON_EYES = "Map and points on the eyes too"
BUTTON_TEXTS = {
    "next_mate": "Mate",
    "next_impostor": "Impostor",
    "on_eyes": "On eyes",
    "figure": "Figure",
}


class MatchWorkspace(Workspace):
    """B follows the image list; A stays until it is replaced."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pair: list[Document] = []
        """The images as the person's layer has them; `analysis.documents` are those on screen."""
        self.analysis, self.population = Analysis(session, self), Population(session, self)
        self.view, self.plots, self.brush = PairView(), Plots(), Brush()
        self.eye_views, self.strip_views = self.view.eye_views, self.view.strip_views
        self.panel = Inspector(button("Keep as mine", self._keep), button("Discard", self._discard))
        self.inspector, self.matcher = self.panel, self.panel.matcher
        self._trials: list[SearchDocument] = []
        self._is_searching = False
        self._blinking = HeldKey(self, partial(self.view.blink, False))
        self._form_is_for = ""
        toolbar = self.set_commands(self._commands())
        for command_id, short in BUTTON_TEXTS.items():
            self.action(command_id).setIconText(short)
        self._brush_options = BrushOptions(self.brush)
        self.view.add_to_key(self._brush_options)
        self._sides = sides = QSplitter(childrenCollapsible=False, handleWidth=1)
        sides.addWidget(stacked((self.view.eyes, 8), (self.view.strips, 5)))
        sides.addWidget(self.plots)
        self._widen_plots(False)
        self.setLayout(whole := column(toolbar, sides, self.view, spacing=0))
        whole.setStretch(1, 1)
        self._use_brush(False)
        self._connect()

    def _commands(self) -> list[Command | None]:
        return [
            Command("Use as A", self._pin, ("P",), "pin-outline", tip="Make the list's current image A."),
            Command("Swap A and B", self._swap, ("X",)),
            None,
            Command("Previous mate", partial(self._step_mates, -1), ("Shift+M",)),
            Command(
                "Next mate",
                partial(self._step_mates, 1),
                ("M",),
                "chevron-right",
                tip="Of the same eye as A.",
                id="next_mate",
            ),
            Command("Previous impostor", partial(self._step_impostors, -1), ("Shift+I",)),
            Command(
                "Next impostor",
                partial(self._step_impostors, 1),
                ("I",),
                "chevron-right",
                tip="Nearest to A first.",
                id="next_impostor",
            ),
            Command("Search all images for impostors", self.population.search_all, ("Shift+F",)),
            None,
            Command("Blink", self._blink, ("Space",), "eye-refresh-outline", tip="Hold to exchange A and B in place."),
            Command(ON_EYES, self.view.cover_eyes, ("E",), "blur-radial", checked=False, id="on_eyes"),
            Command("Points and arrows", self.view.show_marks, ("O",), checked=True),
            Command("Turn B's eye even if the pair fails", self.view.always_turn, ("U",), checked=False),
            Command("Next map", self.view.next_heatmap, ("H",)),
            Command("Show the plots", self.plots.setVisible, ("G",), checked=True),
            Command("Wide plots", self._widen_plots, ("W",), checked=False),
            Command("Fit the irises", self.view.fit, ("F",)),
            None,
            Command("Brush", self._use_brush, ("B",), "brush", checked=False, tip="Paint either image's mask."),
            Command("Smaller brush", partial(self.brush.grow, 0.8), ("[",)),
            Command("Larger brush", partial(self.brush.grow, 1.25), ("]",)),
            Command(
                "Search layer",
                self._use_search,
                ("S",),
                "flask-outline",
                False,
                "Edit apart from ground truth.",
                id="search_layer",
            ),
            Command("Try the first suggestion", self._try_first, ("T",)),
            Command("Keep the trial as mine", self._keep, id="keep_trial"),
            Command("Discard the trial", self._discard),
            None,
            Command("Export a figure…", self.export_figure, ("Ctrl+Shift+E",), "image-outline", id="figure"),
        ]

    def _connect(self) -> None:
        self.analysis.restarted.connect(self.panel.forget_findings)
        self.analysis.studied.connect(self._show_study)
        self.analysis.rested.connect(self._place_pair)
        self.analysis.diagnosed.connect(self.panel.show_diagnosis)
        self.analysis.judged.connect(self.panel.show_verdict)
        self.population.changed.connect(self._show_population)
        self.matcher.currentTextChanged.connect(self._choose_matcher)
        self.panel.form.changed.connect(lambda: self._configure(self.panel.form.values()))
        self.panel.fix_chosen.connect(self._try)
        self.panel.image_chosen.connect(self._show_b)
        self.view.picked.connect(self.plots.show_surface)
        self.session.model.items_changed.connect(self._reloaded)
        self.session.model.reloaded.connect(self._reloaded)

    @property
    def comparison(self) -> Comparison | None:
        return self.analysis.study.comparison if self.analysis.study else None

    # Which pair

    def activated(self) -> None:
        session, current = self.session, self.session.current
        if current in self.pair:
            self._bind(*self.pair)
        elif self.analysis.documents:
            self._bind(self.pair[0], current)
        else:
            other = next(iter(session.model.mates(current.name)), None) or session.navigation.neighbour(1)
            self._bind(
                current, session.documents.open(session.navigation.neighbour(-1) if other == current.name else other)
            )

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.population.stop()
            self.analysis.bind([])

    def _reloaded(self) -> None:
        if any(document.name not in self.session.model.images for document in self.pair):
            self.pair = []
            self._release_trials()
            self.analysis.bind([])
            if self.isVisible():
                self.activated()

    def open_pair(self, request: PairRequest) -> None:
        if (system := request.system) and not system.scores:
            self.analysis.settings[system.matcher] = dict(system.settings)
            self._form_is_for = ""
            self.matcher.setCurrentText(system.matcher)
            self.analysis.restart()
        self.show_pair(request.a, request.b)

    def show_pair(self, a: str, b: str) -> None:
        self._bind(self.session.documents.open(a), self.session.documents.open(b))
        self.session.navigation.select(b)

    def _bind(self, a: Document, b: Document) -> None:
        if [a, b] != self.pair:
            self.pair = [a, b]
            self.action("search_layer").setChecked(False)
            self._show_documents()
        elif not self.analysis.documents:
            self._show_documents()

    def _release_trials(self) -> None:
        for trial in set(self._trials):
            trial.release()
        self._trials = []

    def _show_documents(self) -> None:
        self._release_trials()
        if self._is_searching:
            trials = {document: SearchDocument(document) for document in set(self.pair)}
            self._trials = [trials[document] for document in self.pair]
        shown: list[Document] = [*(self._trials or self.pair)]
        self.panel.trial.setVisible(bool(self._trials))
        self.view.bind(shown)
        self.analysis.bind(shown)

    def _show_b(self, name: str) -> None:
        self.show_pair(self.pair[0].name, name)

    def _pin(self) -> None:
        """The image that was A stays on as B, until another is picked."""
        if self.session.current is not self.pair[0]:
            self._bind(self.session.current, self.pair[0])

    def _swap(self) -> None:
        self.show_pair(self.pair[1].name, self.pair[0].name)

    def _step(self, names: list[str], step: int, kind: str, otherwise: str) -> None:
        if not names:
            self.session.said.emit(otherwise)
            return
        now = self.pair[1].name
        place = (names.index(now) + step) % len(names) if now in names else min(step, 0) % len(names)
        self._show_b(names[place])
        self.session.said.emit(f"{kind} {place + 1} of {len(names)}")

    def _step_mates(self, step: int) -> None:
        self._step(self.session.model.mates(self.pair[0].name), step, "Mate", "No other image is labelled as A's eye.")

    def _step_impostors(self, step: int) -> None:
        names = [name for name, _ in self.population.nearest]
        self._step(names, step, "Nearest impostor", f"No impostor of A has been found. {self.population.scope}")

    # Results

    def _choose_matcher(self, name: str) -> None:
        self.analysis.matcher_name = name
        self.analysis.restart()

    def _configure(self, values: dict[str, object]) -> None:
        self.analysis.settings[self._form_is_for].update(values)
        self.analysis.restart()

    def _show_study(self) -> None:
        study, name = self.analysis.study, self.analysis.matcher_name
        if self.analysis.documents:
            self.view.show_study(study)
        if study and self.analysis.is_dragging:  # drawing the plots anew would make the drag lag
            self.plots.move_pair(study.comparison.distance)
        else:
            self.plots.show_study(study)
            self._show_distributions()
        if study is None:
            self.panel.show_problem(self.analysis.problem)
            return
        self.panel.show_study(study, LABELS[self.analysis.same_eye])
        if self._form_is_for != name:
            self._show_settings()

    def _show_settings(self) -> None:
        self._form_is_for = name = self.analysis.matcher_name
        self.panel.show_settings(settings_of(self.analysis.matcher), self.analysis.settings[name])

    def _place_pair(self) -> None:
        assert self.analysis.matcher and self.analysis.study
        self.population.follow(self.analysis.matcher, self.pair[0].image, self.analysis.study.eyes[0])

    def _show_distributions(self) -> None:
        study = self.analysis.study
        self.plots.show_distributions(self.population.distributions_of(self.analysis.matcher) if study else "", study)

    def _show_population(self) -> None:
        self._show_distributions()
        self.panel.show_neighbours(self.population.nearest, self.population.scope)

    def _widen_plots(self, is_wide: bool) -> None:
        self._sides.setSizes([1, 9000] if is_wide else [7000, 3000])

    # Editing

    def _blink(self) -> None:
        self.view.blink(True)
        self._blinking.hold()

    def _use_brush(self, paints: bool) -> None:
        for eye_view, strip_view in zip(self.eye_views, self.strip_views, strict=True):
            eye_view.set_tool(BrushTool(eye_view, self.brush, _yes) if paints else AdjustTool(eye_view, _yes))
            strip_view.set_tool(BrushTool(strip_view, self.brush, _yes) if paints else PointPicker(self.view))
        self._brush_options.setVisible(paints)
        self.set_hint(HINTS[paints])

    def _use_search(self, is_searching: bool) -> None:
        self._is_searching = is_searching
        self._show_documents()

    def _try_first(self) -> None:
        if self.panel.try_buttons:
            self.panel.try_buttons[0].click()
        else:
            self.session.said.emit("There is no suggestion to try.")

    def _try(self, fix: Fix) -> None:
        if fix.segmentation is None:
            self._configure(dict(fix.settings))
            self._show_settings()
            self.panel.sections["Settings"].header.setChecked(True)
            return
        seen = [document.segmentation for document in self.analysis.documents]
        self.action("search_layer").setChecked(True)
        side = NAMES.index(fix.image)
        changed, other = self._trials[side], self._trials[1 - side]
        stale = other.discarded() if other.segmentation != seen[1 - side] else ()  # the fix was measured without it
        self.session.model.commit(Edit("Try a suggestion", (changed.change(fix.segmentation, "proposed"), *stale)))

    def _keep(self) -> None:
        self._end_trial(Edit("Keep the trial", tuple(change for each in set(self._trials) for change in each.kept())))

    def _discard(self) -> None:
        changes = tuple(change for each in set(self._trials) for change in each.discarded())
        self._end_trial(Edit("Discard the trial", changes))

    def _end_trial(self, edit: Edit) -> None:
        self.action("search_layer").setChecked(False)
        self.session.model.commit(edit)

    # The figure

    def export_figure(self) -> None:
        if (study := self.analysis.study) is None:
            self.session.failed.emit("There is no comparison to draw; choose two images that each show an iris.")
            return
        found = self.population.distributions_of(self.analysis.matcher)
        draw = partial(
            pair_figure,
            study,
            (self.pair[0].name, self.pair[1].name),
            self.analysis.diagnosis,
            None if isinstance(found, str) else found,
            self.view.heatmap.currentText(),
            self.view.shows_marks,
        )
        export_figure(self, self.session, "match", draw)


def _yes() -> bool:
    """Every edit here is made with a distance in view."""
    return True
