"""The right-hand panel of the Annotate workspace."""

from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from irisstudio.gui.model.document import Document
from irisstudio.gui.model.session import Session
from irisstudio.gui.preferences import preferences
from irisstudio.gui.views.editing import BLANK, why_unfinished
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.widgets.basic import Section, column, label, row, set_role
from irisstudio.gui.widgets.measures_panel import MeasuresPanel
from irisstudio.gui.widgets.segmenter_panel import SegmenterPanel
from irisstudio.gui.workspaces.annotate.details import DetailsPanel
from irisstudio.gui.workspaces.annotate.distances import DistancePanel
from irisstudio.gui.workspaces.annotate.history import HistoryPanel
from irisstudio.gui.workspaces.annotate.numbers import NumbersPanel
from irisstudio.gui.workspaces.annotate.tone import TonePanel


def standing(document: Document) -> tuple[str, str, str]:
    """An image's status in a word, the label role that suits it, and where its segmentation came from."""
    entry = document.entry
    if document.is_loading:
        return "Loading…", "faint", ""
    if entry is None or (document.is_dragging and document.segmentation == BLANK):
        return "Not marked", "faint", ""
    source = f"from {entry.origin}" if entry.origin else "drawn by hand" if entry.segmentation != BLANK else ""
    if entry.status == "unusable":
        return "Unusable", "bad", ""
    if document.own and entry.is_ground_truth:
        return entry.status.title(), "good", source + ", assisted" * entry.assisted
    if why_unfinished(entry.segmentation):
        return "Unfinished", "bad", "not ground truth yet"
    if document.own and entry.status == "draft":
        return "Draft", "", "Space makes it ground truth"
    confidence = entry.segmentation.confidence
    return "Proposed", "", source + ("" if confidence is None else f", confidence {confidence:.2f}")


class Inspector(QWidget):
    def __init__(self, session: Session, view: EyeView) -> None:
        super().__init__()
        self._session = session
        self.status, self.source = label(wrap=False), label(role="faint", wrap=False)
        self.source.setMinimumWidth(1)
        self.source.setToolTip("Assisted means edited or accepted with the distance in view.")
        self.numbers, self.distances, self.details = NumbersPanel(), DistancePanel(session), DetailsPanel(session)
        self.tone, self.history = TonePanel(), HistoryPanel(session, view)
        self.sections: dict[str, Section] = {}
        heading = row(self.status, self.source)
        heading.setStretch(1, 1)
        self._add("Segmentation", column(heading, self.numbers), opened=True)
        self._add("Distance to the same eye", self.distances, opened=True)
        self._add("Image", self.details, opened=True)
        self._add("Quality measures", MeasuresPanel(session))
        self._add("Contrast (view only)", self.tone)
        self._add("History", self.history)
        self.segmenter = SegmenterPanel(session)
        self._add("Segmenter", self.segmenter)
        self.distance_section = self.sections["Distance to the same eye"]
        layout = column(*self.sections.values(), None, spacing=4)
        layout.setContentsMargins(10, 2, 10, 10)
        self.setLayout(layout)
        for typed_in in (self.numbers, self.details):
            typed_in.entered.connect(view.setFocus)

    def _add(self, title: str, content: QWidget | QLayout, *, opened: bool = False) -> None:
        key = f"annotate/{title}"
        section = self.sections[title] = Section(title, content, folded=not preferences().value(key, opened, bool))
        section.header.toggled.connect(partial(preferences().setValue, key))

    def follow(self) -> None:
        """Show the current image as it is now."""
        document = self._session.current
        status, role, source = standing(document)
        self.status.setText(status)
        set_role(self.status, role)
        self.source.setText(source)
        self.numbers.show_boundaries(document.segmentation)
        self.distance_section.setVisible(self._session.model.gives_distances)
        self.sections["Segmenter"].setVisible(self._session.model.segmenter is not None)
        self.details.follow()
        self.history.follow()
