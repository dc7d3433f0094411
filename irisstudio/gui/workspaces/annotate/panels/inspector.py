"""The right-hand panel of the Annotate workspace. It leads with what each image needs, and folds the rest."""

from PySide6.QtWidgets import QWidget

from irisstudio.gui.model.session import Session
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.widgets.basic import Section, column
from irisstudio.gui.widgets.measures_panel import MeasuresPanel
from irisstudio.gui.widgets.segmenter_panel import SegmenterPanel
from irisstudio.gui.workspaces.annotate.key_edits import KeyEdits
from irisstudio.gui.workspaces.annotate.panels.classes import ClassPanel
from irisstudio.gui.workspaces.annotate.panels.details import DetailsPanel
from irisstudio.gui.workspaces.annotate.panels.distances import DistancePanel
from irisstudio.gui.workspaces.annotate.panels.history import HistoryPanel
from irisstudio.gui.workspaces.annotate.panels.mask import MaskPanel
from irisstudio.gui.workspaces.annotate.panels.numbers import NumbersPanel
from irisstudio.gui.workspaces.annotate.panels.standing import StandingPanel
from irisstudio.gui.workspaces.annotate.tools.toolbox import Toolbox


class AnnotateInspector(QWidget):
    def __init__(self, session: Session, view: EyeView, tools: Toolbox, edits: KeyEdits) -> None:
        super().__init__()
        self._session = session
        self.standing = StandingPanel(edits.discard_draft)
        self.mask_panel = MaskPanel(session, edits, tools.correct.computed)
        self.details = DetailsPanel(session)
        self.classes = ClassPanel(session, tools)
        self.numbers = NumbersPanel()
        self.distances = DistancePanel(session)
        self.history = HistoryPanel(session, view)
        self.segmenter = SegmenterPanel(session)
        self.sections: dict[str, Section] = {}
        self._add("details", "About this eye", self.details, opened=True)
        self._add("classes", "Your own classes", self.classes, opened=bool(session.model.settings.categories))
        self._add("numbers", "Boundaries as numbers", self.numbers)
        self._add("distances", "Distance to the same eye", self.distances)
        self._add("measures", "Quality measures", MeasuresPanel(session))
        self._add("history", "History", self.history)
        self._add("segmenter", "Segmenter", self.segmenter)
        layout = column(self.standing, self.mask_panel, *self.sections.values(), None, spacing=6)
        layout.setContentsMargins(10, 8, 10, 10)
        self.setLayout(layout)
        for typed_in in (self.numbers, self.details):
            typed_in.entered.connect(view.setFocus)
        self.sections["numbers"].header.toggled.connect(self.follow)

    def _add(self, name: str, title: str, content: QWidget, *, opened: bool = False) -> None:
        self.sections[name] = Section(title, content, folded=not opened, id=f"annotate/{name}")

    def follow(self) -> None:
        """Show the current image as it is now."""
        document = self._session.current
        model = self._session.model
        self.standing.follow(document)
        if self.sections["numbers"].header.isChecked():
            self.numbers.show_boundaries(document.segmentation)
        self.sections["distances"].setVisible(model.gives_distances)
        self.sections["segmenter"].setVisible(model.segmenter is not None)
        for each in (self.mask_panel, self.details, self.classes, self.history):
            each.follow()
