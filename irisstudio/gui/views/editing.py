"""What the tools that change a segmentation share: previews, storing, and handles."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from irisstudio.core.arrays import Array
from irisstudio.core.segmentation import Segmentation
from irisstudio.gui.model.document import Document
from irisstudio.gui.theme import pen
from irisstudio.gui.views.picture import PictureView, Tool, polygon
from irisstudio.project.records import Edit

GRAB = 8  # screen pixels
CURVE_NAMES = {"pupil": "pupil", "limbus": "limbus", "upper": "upper eyelid", "lower": "lower eyelid"}
BLANK = Segmentation()


def why_unfinished(segmentation: Segmentation) -> str | None:
    """Why a segmentation cannot be ground truth yet. An imported mask can, without boundaries."""
    if segmentation.base is not None and not (segmentation.pupil and segmentation.limbus):
        return None if segmentation.base.values.size else "The mask is empty."
    return segmentation.problem()


def store(document: Document, before: Segmentation, after: Segmentation, label: str, *, assisted: bool) -> None:
    """One step of undo. It makes a draft, which is not ground truth until it is confirmed."""
    change = document.change(after, assisted=assisted)
    if before == BLANK and change.after:
        change = replace(change, after=replace(change.after, origin=""))
    document.model.commit(Edit(label, (change,)))


class Gesture:
    """An edit under way: shown at every step, and stored once."""

    def __init__(self, document: Document, label: str, is_assisted: Callable[[], bool]) -> None:
        self.document, self.label, self._is_assisted = document, label, is_assisted
        self.start = self.now = document.segmentation
        self._draft = self.start if document.is_dragging else None

    @property
    def is_overtaken(self) -> bool:
        """Whether something else, such as an undo, has changed the image since the last step."""
        return self.document.segmentation != self.now

    def show(self, segmentation: Segmentation) -> None:
        if not self.is_overtaken:
            self.now = segmentation
            self.document.preview(segmentation)

    def finish(self) -> None:
        if self.now == self.start:
            self.cancel()
        elif not self.is_overtaken:
            store(self.document, self.start, self.now, self.label, assisted=self._is_assisted())

    def cancel(self) -> None:
        if self.now is not self.start and not self.is_overtaken:
            self.document.preview(self._draft)


class EditTool(Tool):
    """A tool whose every drag is one `Gesture` on its view's document."""

    def __init__(self, view: PictureView, is_assisted: Callable[[], bool] = lambda: False) -> None:
        self.view, self.is_assisted = view, is_assisted
        self.gesture: Gesture | None = None
        self.cursor_at: tuple[float, float] | None = None

    @property
    def segmentation(self) -> Segmentation | None:
        """None until there is an image to edit."""
        document = self.view.document
        return document.segmentation if document and document.pixels is not None else None

    def begin(self, label: str) -> Gesture:
        assert self.view.document
        self.gesture = Gesture(self.view.document, label, self.is_assisted)
        return self.gesture

    def apply(self, segmentation: Segmentation, label: str) -> None:
        """A whole edit at once."""
        self.begin(label).show(segmentation)
        self.finish()

    def finish(self) -> None:
        gesture, self.gesture = self.gesture, None
        if gesture:
            gesture.finish()

    def release(self, x: float, y: float) -> None:
        self.finish()

    def cancel(self) -> None:
        gesture, self.gesture = self.gesture, None
        if gesture:
            gesture.cancel()

    def hover(self, x: float, y: float) -> None:
        self.cursor_at = x, y
        self.view.redraw()

    def leave(self) -> None:
        self.cursor_at = None
        self.view.redraw()

    def handle_at(self, handles: Array, x: float, y: float) -> int | None:
        """The nearest of (n, 2) handles, if it is within reach of a click."""
        gaps = np.hypot(*(np.reshape(handles, (-1, 2)) - (x, y)).T)
        return int(gaps.argmin()) if gaps.size and gaps.min() <= GRAB * self.view.pixel_size else None


def paint_handles(painter: QPainter, handles: Array, colour: str) -> None:
    """Dots with a dark edge, which shows on bright skin."""
    for nib in (pen("black", 9), pen(colour, 7)):
        nib.setCapStyle(Qt.PenCapStyle.RoundCap)
        painter.setPen(nib)
        painter.drawPoints(polygon(np.reshape(handles, (-1, 2))))
