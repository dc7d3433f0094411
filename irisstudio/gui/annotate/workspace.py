"""The Annotate workspace."""

from dataclasses import replace

from irisstudio.core.segmentation import PARTS
from irisstudio.gui.commands import Command
from irisstudio.gui.session import Session
from irisstudio.gui.views.adjust import AdjustTool
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.strip import StripView
from irisstudio.gui.widgets import column, form, label, panel
from irisstudio.gui.workspace import Workspace, stacked


class AnnotateWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.eye_view, self.strip_view = EyeView(), StripView()
        self.eye_view.set_tool(AdjustTool(self.eye_view))
        toolbar = self.set_commands(
            [
                Command("Accept", self.accept, ("Space", "Return"), "check"),
                Command("Unusable", self.mark_unusable, ("X",), "cancel"),
                Command("Draw anew", self.clear_boundaries, ("N",), "circle-double"),
                None,
                Command("Fit", self.eye_view.fit, ("F",), "fit-to-screen-outline"),
            ]
        )
        self.setLayout(column(toolbar, stacked((self.eye_view, 7), (self.strip_view, 2)), spacing=0))
        self._fields = {name: label() for name in ("Status", "Pupil", "Limbus")}
        self.inspector = panel(column(label("Segmentation", "heading"), form(dict(self._fields)), None, margin=10))
        self.set_hint("Drag a rim to resize, inside to move  ·  Space accepts  ·  X unusable  ·  N draws anew")

    def activated(self) -> None:
        if self.eye_view.document:
            self.eye_view.document.changed.disconnect(self._show_numbers)
        self.eye_view.bind(self.session.current)
        self.strip_view.bind(self.session.current)
        self.session.current.changed.connect(self._show_numbers)
        self._show_numbers()

    def _show_numbers(self) -> None:
        document = self.session.current
        self._fields["Status"].setText(document.entry.status if document.entry else "none")
        for part in PARTS:
            shape = document.segmentation.boundary(part)
            self._fields[part.title()].setText(
                f"{shape.x:.1f}, {shape.y:.1f}, r {shape.radius:.1f}" if shape else "none"
            )

    def accept(self) -> None:
        document = self.session.current
        if problem := document.segmentation.problem():
            self.session.said.emit(problem)
            return
        if not (document.own and document.own.is_ground_truth):
            document.commit(document.segmentation, "Accept", "accepted")
        self.session.select(self.session.neighbour(1))

    def mark_unusable(self) -> None:
        self.session.current.commit(self.session.current.segmentation, "Mark unusable", "unusable")
        self.session.select(self.session.neighbour(1))

    def clear_boundaries(self) -> None:
        document = self.session.current
        document.commit(replace(document.segmentation, pupil=None, limbus=None), "Clear the boundaries")
