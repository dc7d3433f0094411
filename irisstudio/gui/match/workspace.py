"""The Match workspace."""

from PySide6.QtWidgets import QComboBox

from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Comparison, compare
from irisstudio.core.match.evidence import Points
from irisstudio.core.normalize import COLUMNS, DEGREES_PER_COLUMN, to_image
from irisstudio.gui.commands import Command
from irisstudio.gui.document import Document
from irisstudio.gui.session import Session
from irisstudio.gui.views.adjust import AdjustTool
from irisstudio.gui.views.dots import dots
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.strip import StripView
from irisstudio.gui.widgets import column, form, label, panel, row
from irisstudio.gui.workspace import Workspace, stacked
from irisstudio.workflows.warmup import ensure_compiled


class MatchWorkspace(Workspace):
    """B follows the image list; A stays until it is replaced."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.eye_views, self.strip_views = (EyeView(), EyeView()), (StripView(), StripView())
        self.pair: list[Document] = []
        self.comparison: Comparison | None = None
        for view in self.eye_views:
            view.set_tool(AdjustTool(view, lambda: True))
        toolbar = self.set_commands([Command("Use as A", self._pin, ("P",), "pin-outline")])
        eyes = panel(row(*self.eye_views, spacing=1))
        self.setLayout(column(toolbar, stacked((eyes, 5), *((view, 2) for view in self.strip_views)), spacing=0))
        self.matcher = QComboBox()
        self.matcher.addItems(list(MATCHERS))
        self.matcher.currentIndexChanged.connect(self._compare)
        self.fields = {name: label() for name in ("A", "B", "Distance", "Threshold", "Decision", "Rotation")}
        facts = form({"Matcher": self.matcher, **self.fields})
        self.inspector = panel(column(label("Comparison", "heading"), facts, None, margin=10))
        self.set_hint("Pick B in the list  ·  P makes it A  ·  Drag a circle and the distance follows")

    def activated(self) -> None:
        self._bind(self.pair[0] if self.pair else self.session.current, self.session.current)

    def show_pair(self, a: str, b: str) -> None:
        self.session.select(b)
        self._bind(self.session.document(a), self.session.current)

    def _pin(self) -> None:
        self._bind(self.session.current, self.session.current)

    def _bind(self, a: Document, b: Document) -> None:
        for document in set(self.pair):
            document.analysed.disconnect(self._compare)
        self.pair = [a, b]
        for document in set(self.pair):
            document.analysed.connect(self._compare)
        for document, eye_view, strip_view, name in zip(self.pair, self.eye_views, self.strip_views, "AB", strict=True):
            eye_view.bind(document)
            strip_view.bind(document)
            self.fields[name].setText(document.name)
        self._compare()

    def _compare(self) -> None:
        a, b = (document.eye for document in self.pair)
        name, models = self.matcher.currentText(), self.session.models

        def work() -> Comparison | None:
            ensure_compiled()
            return compare(MATCHERS.create(name, {}, models), a, b, explain=True) if a and b else None

        self.session.matcher.run(work, self._show, key=self)

    def _show(self, result: Comparison | None) -> None:
        self.comparison = result
        self.fields["Distance"].setText(f"{result.distance:.3f}" if result and result.distance is not None else "none")
        self.fields["Threshold"].setText(f"{result.threshold:.3f}" if result else "")
        self.fields["Decision"].setText(result.decision if result else "undecided")
        self.fields["Rotation"].setText(f"{result.rotation_deg:+.1f}°" if result else "")
        points = next((each for each in result.evidence if isinstance(each, Points)), None) if result else None
        shifts = 0, round(result.rotation_deg / DEGREES_PER_COLUMN) if result else 0
        for document, eye_view, strip_view, shift in zip(
            self.pair, self.eye_views, self.strip_views, shifts, strict=True
        ):
            strip_view.shift = shift
            for view in (eye_view, strip_view):
                view.overlays.pop("points", None)
            if points and document.eye:
                strip_view.overlays["points"] = dots(points.columns, points.rows, size=2)
                on_eye = to_image(document.eye.segmentation, points.rows, (points.columns + shift) % COLUMNS)
                eye_view.overlays["points"] = dots(*on_eye, size=2)
            strip_view.on_analysed()
            eye_view.redraw()
