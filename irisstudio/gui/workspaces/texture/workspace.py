"""The Texture workspace."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QActionGroup, QShowEvent
from PySide6.QtWidgets import QFileDialog, QSizePolicy, QSplitter

from irisstudio.core.arrays import Array
from irisstudio.core.normalize import COLUMNS, ROWS
from irisstudio.core.quality.off_angle import OffAngle, off_angle
from irisstudio.core.support.words import counted
from irisstudio.core.texture import gmm
from irisstudio.core.texture.patches import TITLES
from irisstudio.figures.heatmap import Heatmap, heatmap_figure
from irisstudio.gui.commands import Command
from irisstudio.gui.dialogs.destination import export_figure
from irisstudio.gui.model.document import rewire
from irisstudio.gui.model.session import Session
from irisstudio.gui.theme import icon
from irisstudio.gui.views.colour_bar import ColourBar
from irisstudio.gui.widgets.basic import Section, column, label, panel, row
from irisstudio.gui.widgets.measures_panel import MeasuresPanel
from irisstudio.gui.workspaces.base import Workspace, stacked
from irisstudio.gui.workspaces.texture import maps
from irisstudio.gui.workspaces.texture.gallery import SUGGESTED, PatchGallery
from irisstudio.gui.workspaces.texture.labelling import COLOURS, Labelling
from irisstudio.gui.workspaces.texture.library import Library
from irisstudio.gui.workspaces.texture.pane import Pane, tints
from irisstudio.gui.workspaces.texture.panels import NoisePanel, OffAnglePanel, PointsPanel
from irisstudio.gui.workspaces.texture.patch_tool import Place
from irisstudio.gui.workspaces.texture.preview import Preview
from irisstudio.gui.workspaces.texture.quality_panel import QualityPanel
from irisstudio.workflows.privacy import file_name
from irisstudio.workflows.training.patches import export_patches

HINT = "Click or drag to label  ·  1–5 class  ·  S suggests  ·  Y: did it help?  ·  H hides the map"
SELECTED_HINT = "Drag moves  ·  1–5 relabels  ·  Del removes  ·  Esc deselects"
SUGGESTION_HINT = "1–5 says what the dashed patch is  ·  Return agrees with the guess  ·  Del skips it"
DRAFT_HINT = "This outline is a draft, which training does not use. Confirm it in Annotate."
READOUT = "Point at the iris to read its value."
PREVIEW_CAPTION = "Following your labels. T keeps this model."
CLASS_TIPS = {
    "high": "Label clear iris with a rich pattern",
    "low": "Label clear iris that is plain or blurred",
    "eyelid": "Label skin over the iris",
    "eyelash": "Label lashes over the iris",
    "reflection": "Label a reflection, or any other artefact, such as a lens's print or dust",
}
SHORT_TITLES = {"high": "High", "low": "Low"}  # so that the toolbar fits a small window


class Computed(NamedTuple):
    heatmaps: list[Heatmap]
    features: Array
    reflection: OffAngle | None


class TextureWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.library = Library(session, self)
        self.preview = Preview(session, self.library, self)
        self.labelling = Labelling(session, self.library, self)
        self.gallery = PatchGallery(self.labelling, self.library)
        self.controls = maps.MapControls()
        self.quality = QualityPanel(session, self.library, self.preview)
        self.noise = NoisePanel(session)
        self.points = PointsPanel(session)
        self.off_angle = OffAnglePanel(session)
        self.panes = [Pane(self.labelling, self._redraw, self._read_out) for _ in range(2)]
        self._views = [view for pane in self.panes for view in pane.views]
        self.eye_view, self.strip_view = self.panes[0].views
        self.readout = label(READOUT, "faint", wrap=False)
        self._bar = ColourBar()
        self._features: Array | None = None
        self._lay_out()
        self.controls.changed.connect(self._refresh)
        self.controls.opacity.valueChanged.connect(self._fade)
        self.quality.rival_changed.connect(self._compare)
        self.preview.changed.connect(self._refresh)
        self.labelling.changed.connect(self._redraw)
        session.model.edited.connect(self._redraw)
        session.model.reloaded.connect(self._reloaded)
        session.model.look_changed.connect(self._fade)
        self._fade()

    def _lay_out(self) -> None:
        toolbar = self.set_commands(self._commands())
        classes = QActionGroup(self)
        for name, title in TITLES.items():
            action = classes.addAction(self.action(name))
            action.setIconText(SHORT_TITLES.get(name, title))
            action.setIcon(icon("square-rounded", COLOURS[name]))
            action.setCheckable(True)
            action.setChecked(name == self.labelling.label)
        upper = QSplitter(childrenCollapsible=False, handleWidth=1)
        upper.addWidget(panel(row(*(pane.eye for pane in self.panes), spacing=1)))
        upper.addWidget(self.gallery)
        upper.setStretchFactor(0, 1)
        upper.setSizes([1000, 1])
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._bar.setFixedWidth(280)
        key = row(self.readout, self._bar, spacing=12)
        key.setContentsMargins(12, 4, 20, 2)
        strips = panel(column(*(pane.strip for pane in self.panes), spacing=0))
        whole = column(toolbar, stacked((upper, 5), (strips, 2)), key, spacing=0)
        whole.setStretch(1, 1)
        self.setLayout(whole)
        for view in self.panes[1].views:
            view.hide()
        sections = (
            Section("Quality model", self.quality, id="texture/quality"),
            Section("Show", self.controls, id="texture/show"),
            Section("This image", MeasuresPanel(self.session), folded=True, id="texture/measures"),
            Section("Noise classifier", self.noise, folded=True, id="texture/noise"),
            Section("Least occluded points", self.points, folded=True, id="texture/points"),
            Section("Off-angle threshold", self.off_angle, folded=True, id="texture/off-angle"),
        )
        sections[-1].header.toggled.connect(self._refresh)  # the reflection is ringed while its section is open
        self.inspector = panel(column(*sections, None, margin=10, spacing=2))

    def _commands(self) -> list[Command | None]:
        labelling = self.labelling
        classes = (
            Command(title, partial(labelling.choose, name), (str(key),), "square-rounded", None, CLASS_TIPS[name], name)
            for key, (name, title) in enumerate(TITLES.items(), 1)
        )
        return [
            *classes,
            None,
            Command("Suggest", self._suggest, ("S",), "auto-fix", tip="Ask about the patches that would teach most"),
            Command("Train", self.quality.train, ("T",), tip="Train a quality model on the patches"),
            Command("Did it help?", self.quality.test, ("Y",), tip="Test the model on eyes that it has not seen"),
            Command("Suggest plain examples", self._suggest_typical, ("Shift+S",), tip="Of each class, by the masks"),
            Command("Accept the suggestions", self.gallery.accept, ("Return", "Enter")),
            Command("Delete or reject the selection", labelling.delete, ("Del", "Backspace")),
            Command("Deselect", lambda: labelling.select(()), ("Esc",)),
            Command("Train a quality model…", self.quality.ask_to_train, ("Shift+T",)),
            Command("Train the noise classifier…", self.noise.ask_to_train),
            Command("Train the least occluded points…", self.points.ask_to_train),
            Command("Calibrate the off-angle threshold…", self.off_angle.ask_to_train),
            Command("Add the classifier's noise to the mask", self._add_noise, ("N",)),
            Command("Flag as off-angle", self.off_angle.toggle_flag, ("O",)),
            Command("Show the map", self._show_map, ("H",), checked=True, tip="Hide it to see the bare texture"),
            Command("Next map", partial(maps.step, self.controls.map), ("M",)),
            Command("Next set of points", partial(maps.step, self.controls.points), ("P",)),
            Command("Compare two models", self.quality.toggle_comparison, ("C",)),
            Command("Show the gallery", self.gallery.setVisible, ("G",), checked=True, id="gallery"),
            Command("Fit the iris", self._fit, ("F",)),
            None,
            Command("Export the figure…", self.export_figure, ("Ctrl+Shift+E",), tip="Export as PNG, SVG or PDF"),
            Command("Export the patches…", self.export_patches),
            Command("Export the quality model…", self.quality.export),
            Command("Export the points for OSIRIS…", self.points.export_points),
        ]

    def activated(self) -> None:
        document = self.session.current
        before = self.eye_view.document
        if document is not before:
            rewire(before, document, analysed=self._refresh)
            self.labelling.select(())
        self._refresh()
        self._redraw()

    def showEvent(self, event: QShowEvent) -> None:
        self.library.catch_up()

    def _reloaded(self) -> None:
        if self.session.model.segmenter is None:  # the suggestions were cut along its proposals
            self.labelling.offer([])

    # The maps

    def _refresh(self) -> None:
        session = self.session
        document = self.session.current
        if self.isHidden():
            return
        for pane in self.panes:
            pane.bind(document)
        for worker in (session.workers.editor, session.workers.background):
            worker.forget(self)
        eye = document.eye
        if eye is None:
            self._show_problem("")
            return
        display = self.controls.display(self.quality.rival, self.preview.model)
        is_slow = display.map == maps.STABILITY
        dataset = session.model.sources()
        mates = [session.model.images[name] for name in session.model.mates(document.name)] if is_slow else []

        def compute() -> Computed:
            return Computed(display.heatmaps(eye, dataset, mates), gmm.features(eye.strip), off_angle(eye))

        worker = session.workers.background if is_slow else session.workers.editor
        worker.run(compute, self._show, key=self, on_error=self._show_problem)

    def _show(self, computed: Computed) -> None:
        heatmaps, self._features, reflection = computed
        is_pair = len(heatmaps) > 1
        for view in self.panes[1].views:
            view.setVisible(is_pair)
        captions = [heatmap.model if is_pair else "" for heatmap in heatmaps]
        if self.preview.model and self.controls.map.currentData() == maps.QUALITY:
            captions[0] = PREVIEW_CAPTION
        for pane, heatmap, caption in zip(self.panes, heatmaps, captions, strict=False):
            pane.reflection = reflection if self.off_angle.isVisible() else None
            pane.show(heatmap, caption, on_strip=is_pair)
        self._bar.set_scale(heatmaps[0].title, 0, 1, tints(heatmaps[0].colours))
        self._bar.setVisible(heatmaps[0].values is not None)
        self._read_out(None)

    def _show_problem(self, problem: str) -> None:
        self._features = None
        for pane in self.panes:
            pane.reflection = None
            pane.show(Heatmap("", None))
        self.readout.setText(problem)

    def _read_out(self, place: Place | None) -> None:
        """Show the values under the pointer, at a (row, column) of the strip."""
        if self._features is None:
            return
        if place is None:
            self.readout.setText(READOUT)
            return
        at = min(max(round(place[0]), 0), ROWS - 1), round(place[1]) % COLUMNS
        values = [each.values[at] for each in self._heatmaps() if each.values is not None]
        shown = " and ".join(f"{value:.2f}" for value in values if np.isfinite(value))
        key = self.controls.map.currentData()
        parts = [f"{'Q' if key in (maps.QUALITY, maps.THESIS) else 'Value'} {shown}"] if shown else []
        features = dict(zip(gmm.FEATURES, self._features[:, *at], strict=True))
        for name in gmm.FEATURES if key == maps.THESIS else ():
            parts.append(f"{name.removeprefix('local ')} {features[name]:.0f}")
        self.readout.setText("  ·  ".join(parts))

    def _heatmaps(self) -> list[Heatmap]:
        return [pane.heatmap for pane in self.panes if not pane.eye.isHidden()]

    def _redraw(self) -> None:
        selection_hint = SUGGESTION_HINT if self.gallery.tabs.currentIndex() == SUGGESTED else SELECTED_HINT
        own = self.session.current.own
        hint = DRAFT_HINT if own and own.status == "draft" else HINT
        self.set_hint(selection_hint if self.labelling.selected else hint)
        for view in self._views:
            view.redraw()

    def _fade(self) -> None:
        for view in self._views:
            view.heatmap.opacity = self.controls.opacity.value() / 100 * self.session.model.look.opacity
            view.redraw()

    def _show_map(self, shown: bool) -> None:
        for view in self._views:
            view.heatmap.is_visible = shown
            view.redraw()

    def _fit(self) -> None:
        for pane in self.panes:
            pane.eye.fit_iris()
            pane.strip.fit()

    # Commands

    def _compare(self) -> None:
        self.action("gallery").setChecked(self.quality.rival is None)
        if self.controls.map.currentData() != maps.THESIS:
            self.controls.show_map(maps.QUALITY)
        self._refresh()

    def _suggest(self) -> None:
        self._show_suggestions()
        self.labelling.suggest()

    def _suggest_typical(self) -> None:
        self._show_suggestions()
        self.labelling.suggest_typical()

    def _show_suggestions(self) -> None:
        self.action("gallery").setChecked(True)
        self.gallery.tabs.setCurrentIndex(SUGGESTED)

    def _add_noise(self) -> None:
        """Show the noise that the classifier proposes; if that is showing already, add it to the mask."""
        if self.controls.map.currentData() == maps.PROPOSAL:
            self.noise.add_to_mask()
        else:
            self.controls.show_map(maps.PROPOSAL)
            self.session.said.emit("This is the proposal; N adds it to the mask.")

    def export_figure(self) -> None:
        document = self.session.current
        eye = document.eye
        if eye is None:
            self.session.said.emit("This image has no strip to draw.")
            return
        draw = partial(heatmap_figure, eye, file_name(document.name), self._heatmaps())
        export_figure(self, self.session, "heatmap", draw, self.quality.provenance())

    def export_patches(self) -> None:
        dataset = self.session.model.dataset()
        if folder := QFileDialog.getExistingDirectory(self, "Choose an empty folder for the patches"):
            self.session.workers.jobs.start(
                "Exporting patches",
                lambda job: export_patches(dataset, folder, job=job),
                lambda count: self.session.said.emit(f"Wrote {counted(count, 'patch', 'patches')} to {folder}"),
            )
