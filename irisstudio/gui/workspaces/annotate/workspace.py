"""The Annotate workspace."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QToolBar

from irisstudio.core.reshape import with_curve
from irisstudio.core.segmentation import CURVES, Part, Segmentation
from irisstudio.gui.commands import Command, make_actions
from irisstudio.gui.model.document import Document, rewire
from irisstudio.gui.model.session import Session
from irisstudio.gui.preferences import preferences
from irisstudio.gui.views.colour_bar import ColourBar
from irisstudio.gui.views.editing import BLANK
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.held import HeldKey
from irisstudio.gui.views.picture import ZOOM_PER_NOTCH
from irisstudio.gui.views.strip import StripView
from irisstudio.gui.widgets.basic import column, label, panel, row
from irisstudio.gui.workspaces.annotate.inspector import Inspector
from irisstudio.gui.workspaces.annotate.key_edits import KeyEdits
from irisstudio.gui.workspaces.annotate.numbers import with_number
from irisstudio.gui.workspaces.annotate.toolbox import TOOLS, Toolbox
from irisstudio.gui.workspaces.base import Workspace, stacked


class AnnotateWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.eye_view, self.strip_view = self._views = EyeView(), StripView()
        self.inspector = self.panels = Inspector(session, self.eye_view)
        self.tools = Toolbox(self.eye_view, self.strip_view, self._is_assisted)
        self.edits = KeyEdits(self, session, self.tools, self._is_assisted)
        self._document: Document | None = None
        self._awaits_image = False
        self._peek = HeldKey(self, lambda: self._hide_overlays(False))
        self._readout = label(role="faint", wrap=False)
        self._readout.setMinimumWidth(1)
        self._colour_bar = ColourBar("local quality Q")
        self._lay_out(self.set_commands(self._edit_commands()))
        self.tools.changed.connect(self._show_tool)
        self.panels.numbers.typed.connect(self._set_number)
        self.eye_view.hovered.connect(self._show_position)
        self.eye_view.left.connect(self._readout.clear)
        for view in self._views:
            self.panels.tone.changed.connect(view.set_tone)
        self.strip_view.is_stretched = True
        self.strip_view.heatmap.setOpacity(0.4)
        self.setFocusProxy(self.eye_view)
        self._show_tool()

    def _is_assisted(self) -> bool:
        return self.panels.distances.is_in_view

    # Commands

    def _edit_commands(self) -> list[Command | None]:
        edits = self.edits
        return [
            Command(
                "Accept",
                edits.accept,
                ("Space",),
                "check",
                tip="Keep this as ground truth and go to the next.",
                id="accept",
                repeats=False,
            ),
            Command(
                "Unusable",
                edits.mark_unusable,
                ("X",),
                "cancel",
                tip="Leave the image out and go to the next.",
                repeats=False,
            ),
            None,
            Command("Snap", edits.snap, ("S",), "magnet", tip="Move the selected boundary, or both, onto the edge."),
            Command("Snap both", partial(edits.snap, both=True), ("Shift+S",)),
            Command("Propose mask", edits.propose_mask, ("M",), "auto-fix", tip="Find eyelids, lashes and glints."),
            Command("Draw anew", edits.draw_anew, ("N",), "circle-double", tip="Start again from the bare image."),
            Command("Make a circle", edits.make_circle, ("R",)),
            Command("Remove the selected curve", edits.remove_selected, ("Del",)),
            Command("Remove all paint", partial(edits.apply, "Remove all paint", partial(replace, occlusion=None))),
            Command("Fine-tune the segmenter…", self.panels.segmenter.fine_tune),
            Command("Cancel", self._cancel, ("Esc",), tip="Abandon the drag, or go back to the Adjust tool."),
        ]

    def _view_commands(self) -> list[Command | None]:
        tone, distance = self.panels.tone, self.panels.distance_section.header
        return [
            Command("Fit", self._fit, ("F",), "fit-to-screen-outline", tip="Show the whole image."),
            self._switch("Follow iris", "Z", "image-filter-center-focus", "Zoom to the iris of each image.", True),
            self._switch("Heatmap", "Q", "gradient-horizontal", "Show local quality on the strip.", True),
            Command("Distance to the same eye", distance.setChecked, ("C",), checked=distance.isChecked()),
            Command("Hide overlays while held", self._start_peek, ("H",)),
            None,
            Command("Zoom in", partial(self.eye_view.zoom, ZOOM_PER_NOTCH), ("+", "=")),
            Command("Zoom out", partial(self.eye_view.zoom, 1 / ZOOM_PER_NOTCH), ("-",)),
            None,
            Command("More contrast", partial(tone.step, "Contrast", 2), ("K",)),
            Command("Less contrast", partial(tone.step, "Contrast", -2), ("Shift+K",)),
            Command("More gamma", partial(tone.step, "Gamma", 2), ("G",)),
            Command("Less gamma", partial(tone.step, "Gamma", -2), ("Shift+G",)),
            Command("Reset contrast", tone.reset, ("0",)),
        ]

    def _switch(self, text: str, key: str, icon: str, tip: str, default: bool) -> Command:
        """A switch that is remembered from one run to the next."""
        name = f"annotate/{text}"
        is_on = bool(preferences().value(name, default, bool))
        return Command(text, partial(preferences().setValue, name), (key,), icon, is_on, tip)

    def _submenu(self, title: str, commands: Sequence[Command | None]) -> dict[str, QAction]:
        menu = QMenu(title, self)
        menu.addActions(actions := make_actions(self, commands))
        self.menu_actions.append(menu.menuAction())
        return {action.text(): action for action in actions}

    def _lay_out(self, toolbar: QToolBar) -> None:
        self.menu_actions += make_actions(self, [None])
        tools = self._submenu("Tool", [*self.tools.commands(), None, *self.tools.option_commands()])
        for nudge in self._submenu("Nudge", self.edits.nudge_commands()).values():
            nudge.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)  # the list keeps its arrows
            self.addAction(nudge)
        shown = self._submenu("Show", self._view_commands())
        self._tool_actions = {name: tools[text] for name, (text, *_) in TOOLS.items()}
        group = QActionGroup(self)
        for action in self._tool_actions.values():
            group.addAction(action).setCheckable(True)
            action.setIconVisibleInMenu(False)
        self._follows_iris, self._heatmap = shown["Follow iris"], shown["Heatmap"]
        self._follows_iris.toggled.connect(lambda on: self.eye_view.fit_iris() if on else self._fit())
        self._heatmap.toggled.connect(self._show_heatmap)
        self.panels.distance_section.header.toggled.connect(shown["Distance to the same eye"].setChecked)

        side = QToolBar(orientation=Qt.Orientation.Vertical, iconSize=QSize(18, 18))
        side.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        side.setStyleSheet(
            "QToolBar { padding: 0 3px } QToolButton { padding: 2px 0; min-width: 62px; font-size: 8pt }"
        )
        side.addActions(group.actions())
        side.addSeparator()
        side.addActions([shown["Fit"], self._follows_iris, self._heatmap])
        top = row(toolbar, self.tools.options)
        top.setContentsMargins(0, 0, 8, 0)
        footer = row(self._readout, self._colour_bar)
        footer.setContentsMargins(10, 2, 20, 2)
        footer.setStretch(0, 1)
        self._colour_bar.setFixedWidth(220)
        strip = panel(column(self.strip_view, footer, spacing=0))
        self.setLayout(column(top, row(side, stacked((self.eye_view, 20), (strip, 7)), spacing=0), spacing=0))

    def _cancel(self) -> None:
        was_dragging = any(view.tool_has_mouse for view in self._views)
        for view in self._views:
            view.abandon_gesture()
        if not was_dragging:
            self.session.current.interrupt()
            self._put_tool_down()

    def _put_tool_down(self) -> None:
        self.tools.adjust.selected = None
        self.tools.pick("adjust")

    def _set_number(self, part: Part, name: str, value: float) -> None:
        def change(found: Segmentation) -> Segmentation:
            boundary = found.boundary(part)
            return with_curve(found, part, boundary and with_number(boundary, name, value))

        if self._document is self.session.current:
            self.edits.apply(f"Set the {part}'s {name}", change)

    # Following the current image

    def activated(self) -> None:
        document = self.session.current
        if document is not self._document:
            self._leave()
            for view in self._views:
                view.bind(document)
            self._document = rewire(self._document, document, changed=self._on_changed, analysed=self._on_analysed)
            self._awaits_image = True
        self._on_changed()
        self._on_analysed()

    def showEvent(self, event: QShowEvent) -> None:
        self.activated()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._leave()

    def _leave(self) -> None:
        self.edits.settle()
        if self._document and self._document.is_dragging:
            self._document.interrupt()

    def _on_changed(self) -> None:
        if self._document is not self.session.current or not self.isVisible():
            return
        if self._awaits_image and not self._document.is_loading:
            self._awaits_image = False
            self._prepare_for(self._document)
        self.panels.follow()
        self._show_tool()

    def _prepare_for(self, document: Document) -> None:
        """Hand over the tool that a new image most likely needs. A brush stays in hand."""
        if document.segmentation == BLANK and document.pixels is not None:
            self.tools.pick("pupil")
        elif self.tools.name in (*CURVES, "adjust"):
            self._put_tool_down()
        if self._follows_iris.isChecked():
            self.eye_view.fit_iris()

    def _on_analysed(self) -> None:
        if self._document is self.session.current and self.isVisible():
            self._show_heatmap()
            self.panels.distances.follow()

    # The view

    def _show_tool(self) -> None:
        self._tool_actions[self.tools.name].setChecked(True)
        if (hint := "  ·  ".join(self.tools.hints())) != self.hint:
            self.set_hint(hint)

    def _show_heatmap(self) -> None:
        eye = self.session.current.eye
        is_on = self._heatmap.isChecked()
        self.strip_view.show_heatmap(np.where(eye.strip.iris, eye.quality.values, np.nan) if eye and is_on else None)
        self._colour_bar.setVisible(is_on)

    def _show_position(self, x: float, y: float) -> None:
        pixels = self.session.current.pixels
        if pixels is not None and 0 <= round(x) < pixels.shape[1] and 0 <= round(y) < pixels.shape[0]:
            level = " ".join(map(str, pixels[round(y), round(x)].ravel()))
            zoom = 100 / self.eye_view.pixel_size
            self._readout.setText(f"x {x:.1f}   y {y:.1f}   level {level}   zoom {zoom:.0f}%")
        else:
            self._readout.clear()

    def _fit(self) -> None:
        for view in self._views:
            view.fit()

    def _start_peek(self) -> None:
        self._hide_overlays(True)
        self._peek.hold()

    def _hide_overlays(self, hidden: bool) -> None:
        for view in self._views:
            view.overlays_hidden = hidden
            view.heatmap.setVisible(not hidden)
            view.redraw()
