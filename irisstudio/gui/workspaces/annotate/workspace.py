"""The Annotate workspace."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QHideEvent, QShowEvent
from PySide6.QtWidgets import QToolBar

from irisstudio.core.annotate.categories import CLASS_KEYS
from irisstudio.core.reshape import is_other_iris, set_by_hand
from irisstudio.core.segmentation import CURVES, Part, Segmentation
from irisstudio.gui.commands import Command, make_actions
from irisstudio.gui.dialogs.classes import ask_for_attributes, ask_for_classes
from irisstudio.gui.model.document import Document, rewire
from irisstudio.gui.model.session import Session
from irisstudio.gui.views.tools.editing import is_blank
from irisstudio.gui.widgets.basic import column, row
from irisstudio.gui.workspaces.annotate.canvas import AnnotateViews
from irisstudio.gui.workspaces.annotate.key_edits import KeyEdits
from irisstudio.gui.workspaces.annotate.panels.inspector import AnnotateInspector
from irisstudio.gui.workspaces.annotate.panels.numbers import with_number
from irisstudio.gui.workspaces.annotate.tools.eyes import remove_eye
from irisstudio.gui.workspaces.annotate.tools.hints import hints
from irisstudio.gui.workspaces.annotate.tools.toolbox import BUTTONS, Toolbox
from irisstudio.gui.workspaces.base import Workspace

SIDE_BAR_STYLE = "QToolBar { padding: 0 3px } QToolButton { padding: 2px 0; min-width: 62px; font-size: 8pt }"


class AnnotateWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._canvas = AnnotateViews(self)
        self.eye_view, self.strip_view = self._views = self._canvas.views
        self.tools = Toolbox(session, self.eye_view, self.strip_view, self._is_assisted)
        self.edits = KeyEdits(self, session, self.tools, self._is_assisted)
        self.inspector = self.panels = AnnotateInspector(session, self.eye_view, self.tools, self.edits)
        self._document: Document | None = None
        self._awaits_image = False
        self._framed: Segmentation | None = None
        """The current image's segmentation when it last changed."""
        self._has_segmenter = session.model.segmenter is not None
        self._class_actions: list[QAction] = []
        toolbar = self.set_commands(self._edit_commands())
        self._add_submenus()
        self._lay_out(toolbar)
        self.tools.changed.connect(self._show_tool)
        self.panels.numbers.typed.connect(self._set_number)
        session.model.settings_changed.connect(self._list_classes)
        session.model.look_changed.connect(self._show_tool)
        session.model.reloaded.connect(self._follow_blind_mode)
        self.setFocusProxy(self.eye_view)
        self._list_classes()
        self._show_tool()

    def _is_assisted(self) -> bool:
        return self.panels.distances.is_in_view

    # Commands

    def _edit_commands(self) -> list[Command | None]:
        edits = self.edits
        accept = "Keep this as ground truth, and go to the next image."
        unusable = "Leave the image out, and go to the next."
        remove = "The last point that you clicked, or else the selected curve."
        return [
            Command("Accept", edits.accept, ("Space",), "check", tip=accept, id="accept", repeats=False),
            Command("Unusable", edits.mark_unusable, ("X",), "cancel", tip=unusable, repeats=False),
            Command("Discard the draft", edits.discard_draft, ("Shift+X",), repeats=False),
            None,
            Command("Snap", edits.snap, ("S",), "magnet", tip="Move the selected curve, or both rims, onto the edge."),
            Command("Snap both rims", partial(edits.snap, both=True), ("Shift+S",)),
            Command(
                "Propose mask",
                edits.propose_mask,
                ("M",),
                "eye-refresh-outline",
                tip="Find eyelids, lashes and reflections for the rims as they are.",
                id="propose_mask",
            ),
            Command("Clear", edits.start_again, ("N",), "restart", tip="Clear the outline, to start again."),
            Command("Copy from the previous image", edits.copy_previous, ("P",), repeats=False),
            None,
            Command("Remove a point or a curve", edits.remove, ("Backspace", "Del"), tip=remove),
            Command("Make a circle", edits.make_circle, ("R",)),
            Command("Remove or add the pupil", edits.toggle_pupil, ("U",), repeats=False),
            Command("Fewer lashes", partial(self.panels.mask_panel.step_lashes, -1), (",",)),
            Command("More lashes", partial(self.panels.mask_panel.step_lashes, 1), (".",)),
            Command("Remove all lashes and reflections", edits.remove_paint),
            Command("Cancel", self._cancel, ("Esc",), tip="Abandon the drag, or go back to the Correct tool."),
            None,
            Command("Add another eye of this image", self._ask_for_eye, ("Shift+N",), id="add_eye"),
            Command("Remove this eye", partial(remove_eye, self.session), id="remove_eye"),
            Command("Fine-tune the segmenter…", self.panels.segmenter.fine_tune),
            None,
        ]

    def _add_submenus(self) -> None:
        self.add_submenu("Tool", [*self.tools.commands(), None, *self.tools.option_commands()])
        definitions = [
            Command("Edit classes…", partial(ask_for_classes, self, self.session), id="classes"),
            Command("Edit attributes…", partial(ask_for_attributes, self, self.session), id="attributes"),
        ]
        self._class_menu = self.add_submenu("Classes and attributes", [*definitions, None])
        for nudge in self.add_submenu("Nudge", self.edits.nudge_commands()).actions():
            nudge.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)  # any list, open or not, keeps its arrows
            for view in self._views:
                view.addAction(nudge)
        fold = self.panels.sections["distances"].header
        distances = Command(
            "Distance to the same eye", fold.setChecked, ("C",), checked=fold.isChecked(), id="distances"
        )
        self.add_submenu("Show", [distances, *self._canvas.commands()])
        self._canvas.connect_switches()
        fold.toggled.connect(self.action("distances").setChecked)

    def _list_classes(self) -> None:
        """Give the menu a command for each of the project's own classes, with its key."""
        for action in self._class_actions:
            self._class_menu.removeAction(action)
            action.deleteLater()
        commands = [
            Command(
                category.name.replace("&", "&&"),
                partial(self.tools.pick_category, category),
                (category.key,) if category.key in CLASS_KEYS else (),
            )
            for category in self.session.model.settings.categories
        ]
        self._class_actions = make_actions(self, commands)
        self._class_menu.addActions(self._class_actions)

    def _lay_out(self, toolbar: QToolBar) -> None:
        self._tool_group = QActionGroup(self, exclusionPolicy=QActionGroup.ExclusionPolicy.ExclusiveOptional)
        for name in BUTTONS:
            action = self._tool_group.addAction(self.action(name))
            action.setCheckable(True)
            action.setIconVisibleInMenu(False)
        side = QToolBar(orientation=Qt.Orientation.Vertical, iconSize=QSize(18, 18))
        side.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        side.setStyleSheet(SIDE_BAR_STYLE)
        side.addActions(self._tool_group.actions())
        side.addSeparator()
        side.addActions([self.action(name) for name in ("fit", "follow", "heatmap")])
        top = row(toolbar, self.tools.options)
        top.setContentsMargins(0, 0, 8, 0)
        top.addStrut(self.tools.brush_options.sizeHint().height() + 12)  # so that a change of tool moves nothing
        self.setLayout(column(top, row(side, self._canvas.widget, spacing=0), spacing=0))

    def _cancel(self) -> None:
        was_dragging = any(view.tool_has_mouse for view in self._views) or bool(self.tools.lasso.corners)
        for view in self._views:
            view.abandon_gesture()
        if not was_dragging:
            self.session.current.interrupt()
            self.tools.put_down()

    def _ask_for_eye(self) -> None:
        self.eye_view.fit()
        self.tools.pick("add_eye")

    def _set_number(self, part: Part, name: str, value: float) -> None:
        def change(found: Segmentation) -> Segmentation:
            boundary = found.boundary(part)
            return set_by_hand(found, part, boundary and with_number(boundary, name, value))

        if self._document is self.session.current:
            self.edits.apply(f"Set the {part}'s {name}", change)

    # Following the current image

    def activated(self) -> None:
        document = self.session.current
        if document is not self._document:
            self._leave()
            self.edits.last_visited = self._document.name if self._document else ""
            for view in self._views:
                view.bind(document)
            self._document = rewire(self._document, document, changed=self._on_changed, analysed=self._on_analysed)
            self._awaits_image = True
            self._framed = None
        self._on_changed()
        self._on_analysed()

    def showEvent(self, event: QShowEvent) -> None:
        self.activated()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._leave()

    def _leave(self) -> None:
        self.edits.settle()
        if self._document:
            self._document.interrupt()
            self._document.needs_quality = True

    def _follow_blind_mode(self) -> None:
        """The image gains or loses its proposal, and so needs another tool and another zoom."""
        has_segmenter = self.session.model.segmenter is not None
        self._awaits_image |= has_segmenter != self._has_segmenter
        self._has_segmenter = has_segmenter

    def _on_changed(self) -> None:
        document = self._document
        if document is not self.session.current or not self.isVisible():
            return
        if self._awaits_image and not document.is_loading:
            self._awaits_image = False
            self._prepare_for(document)
        self._follow_new_iris(document)
        self.panels.follow()
        self._show_tool()

    def _prepare_for(self, document: Document) -> None:
        """Hand over the tool that a new image most likely needs. A brush stays in hand while there is an outline."""
        needs_outline = is_blank(document.segmentation) and document.pixels is not None
        if needs_outline and self.session.model.segmenter is None:
            self.tools.pick("pupil")
        elif needs_outline or self.tools.name in (*CURVES, "correct", "add_eye"):
            self.tools.put_down()
        self._framed = None
        self._canvas.follow_iris()

    def _follow_new_iris(self, document: Document) -> None:
        """Zoom to an iris that a click has found, and out once the outline is cleared. Corrections move nothing."""
        before = self._framed
        now = self._framed = document.segmentation
        if before is None or self.tools.name != "correct" or self.eye_view.tool_has_mouse:
            return
        is_being_corrected = now.limbus is not None and bool(before.clicks or now.clicks or now.by_hand)
        if is_other_iris(before, now) and not is_being_corrected:
            self._canvas.follow_iris()

    def _on_analysed(self) -> None:
        if self._document is self.session.current and self.isVisible():
            self._canvas.show_heatmap()
            self.panels.distances.follow()

    def _show_tool(self) -> None:
        for action in self._tool_group.actions():
            action.setChecked(action.objectName() == self.tools.name)
        has_segmenter = self.session.model.segmenter is not None
        self.action("propose_mask").setVisible(has_segmenter)
        parts = hints(self.tools, has_segmenter=has_segmenter)
        if self.session.model.look.mask_only:
            parts = ["This is the final mask alone: O shows the curves again", *parts[:2]]
        if (hint := "  ·  ".join(parts)) != self.hint:
            self.set_hint(hint)
