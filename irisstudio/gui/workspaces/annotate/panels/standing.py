"""The head of the inspector: where the current image stands, and what to do next."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from irisstudio.gui.model.document import Document
from irisstudio.gui.theme import theme
from irisstudio.gui.views.tools.editing import is_blank
from irisstudio.gui.widgets.basic import button, column, label, plain_tip, row, set_role
from irisstudio.project.records import Entry

ADVICE_LINES = 2


@dataclass(frozen=True)
class StatusText:
    word: str
    role: str = ""
    """Of the label that shows the word."""
    source: str = ""
    advice: str = ""


def standing(document: Document) -> StatusText:
    """What the inspector says of an image: whether it is a proposal, a draft or ground truth, and what to do."""
    entry = document.entry
    shown = document.segmentation
    if document.is_loading:
        return StatusText("Loading…", "faint")
    if entry and entry.status == "unusable" and not document.is_dragging:
        return StatusText(
            "Unusable", "bad", advice="It is left out of exports and error rates. Space takes it back in."
        )
    if document.pixels is None:
        return StatusText("Unreadable", "bad", advice="Press X to mark it unusable.")
    if entry is None or is_blank(shown):
        if document.model.segmenter is None:
            return StatusText("Not marked", advice="Click 3 points on the pupil, then 3 on the outer rim of the iris.")
        word = "No eye found" if entry is None else "Not marked"
        return StatusText(word, advice="Click on the iris to get an outline, or press X if there is no open eye.")
    if problem := shown.why_unfinished():
        return StatusText("Unfinished", "bad", _source(entry), problem)
    if document.own and entry.is_ground_truth:
        word = "Accepted" if entry.status == "accepted" else "Edited"
        return StatusText(word, "good", _source(entry), "This is ground truth. A change to it starts a draft.")
    if document.own:
        return StatusText("Draft", "", _source(entry), "It is saved, but is not ground truth until you press Space.")
    return _proposal(entry)


def _proposal(entry: Entry) -> StatusText:
    confidence = entry.segmentation.confidence
    source = _source(entry) if confidence is None else f"confidence {confidence:.2f}"
    if entry.segmentation.base is not None:
        return StatusText("Imported mask", "", source, "Press Space if it is right. If not, paint on it (B).")
    if entry.segmentation.is_doubtful:
        return StatusText("Doubtful proposal", "bad", source, "Look closely, and click wherever the edge should be.")
    return StatusText("Proposal", "", source, "Press Space if it is right. If not, click where the edge should be.")


def _source(entry: Entry) -> str:
    source = f"from {entry.origin}" if entry.origin else "drawn by hand"
    return f"{source}, assisted" if entry.assisted else source


class _ElidedText(QWidget):
    """Faint text that ends in an ellipsis where there is no room for it. Unlike a label's, it moves nothing."""

    text = ""

    def show_text(self, text: str) -> None:
        self.text = text
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.colours.faint))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class StandingPanel(QWidget):
    """It keeps one height, so that the controls below it stay where they are."""

    def __init__(self, discard_draft: Callable[[], object]) -> None:
        super().__init__()
        self.word = label(wrap=False)
        self.word.setStyleSheet("font-weight: 600")
        self.source = _ElidedText()
        self.advice = label(role="faint")
        self.advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.advice.setMinimumHeight(ADVICE_LINES * self.fontMetrics().lineSpacing() + 2)
        self.discard_button = button("Discard", discard_draft)
        self.discard_button.setToolTip(
            "Throw the draft away, and go back to the last confirmed version or the proposal."
        )
        self.discard_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.discard_button.setStyleSheet("padding: 1px 8px")
        heading = row(self.word, self.source, self.discard_button)
        heading.setStretch(1, 1)
        heading.addStrut(self.fontMetrics().height() + 6)
        self.setLayout(column(heading, self.advice, spacing=2))
        self._shown: StatusText | None = None

    def follow(self, document: Document) -> None:
        self.discard_button.setVisible(document.own is not None and document.own.status == "draft")
        now = standing(document)
        if now == self._shown:
            return
        self._shown = now
        self.word.setText(now.word)
        set_role(self.word, now.role)
        self.source.show_text(now.source)
        terms = "Confidence runs from 0 to 1. Assisted means edited or accepted with a match distance in view."
        self.source.setToolTip(plain_tip(f"{now.source}\n{terms}"))
        self.advice.setText(now.advice)
