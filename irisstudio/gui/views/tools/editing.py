"""What the tools that change a segmentation share: previews, storing, and handles."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from irisstudio.core.arrays import Array
from irisstudio.core.geometry import Point
from irisstudio.core.segmentation import Segmentation
from irisstudio.gui.model.document import Document
from irisstudio.gui.theme import pen
from irisstudio.gui.views.picture import PictureView, Tool, polygon
from irisstudio.project.records import Edit

GRAB = 8  # screen pixels
CURVE_NAMES = {"pupil": "pupil", "limbus": "limbus", "upper": "upper eyelid", "lower": "lower eyelid"}


def is_blank(segmentation: Segmentation) -> bool:
    """Whether nothing of the iris is marked. The project's own classes do not count."""
    return not (segmentation.pupil or segmentation.limbus or segmentation.base)


class Gesture:
    """An edit under way: shown at every step, and stored once, as a draft and as one step of undo."""

    def __init__(self, document: Document, label: str, is_assisted: Callable[[], bool]) -> None:
        self.document = document
        self.label = label
        self.start = self.now = document.segmentation
        self.origin = document.entry.origin if document.entry and not is_blank(self.start) else ""
        """What the record will say that the work started from. Empty means that it was drawn by hand."""
        self._is_assisted = is_assisted
        self._preview_before = self.start if document.is_dragging else None
        self._epoch = document.model.epoch
        self._is_shown = False
        self._is_over = False

    def helped_by(self, method: str) -> None:
        """Note that a machine has a part in this edit, so that the result does not count as drawn by hand."""
        self.origin = self.origin or method

    @property
    def is_overtaken(self) -> bool:
        """Whether something else, such as an undo, has changed the image since the last step."""
        model = self.document.model
        return self.document.segmentation != self.now or model.epoch != self._epoch

    def show(self, segmentation: Segmentation) -> None:
        if not (self._is_over or self.is_overtaken):
            self.now = segmentation
            self._is_shown = True
            self.document.preview(segmentation)

    def finish(self, result: Segmentation | None = None) -> None:
        """Store a result, or else the last step that was shown."""
        result = result or self.now
        if self._is_over or self.is_overtaken or result == self.start:
            self.cancel()
            return
        self._is_over = True
        change = self.document.change(result, assisted=self._is_assisted())
        assert change.after
        change = replace(change, after=replace(change.after, origin=self.origin))
        self.document.model.commit(Edit(self.label, (change,)))

    def cancel(self) -> None:
        is_on_screen = self._is_shown and self.document.segmentation is self.now
        if is_on_screen and not self._is_over:
            self.document.preview(self._preview_before)
        self._is_over = True


class EditTool(Tool):
    """A tool whose every drag is one `Gesture` on its view's document."""

    def __init__(self, view: PictureView, is_assisted: Callable[[], bool] = lambda: False) -> None:
        self.view = view
        self.is_assisted = is_assisted
        self.gesture: Gesture | None = None
        self.cursor_at: Point | None = None

    @property
    def segmentation(self) -> Segmentation | None:
        """The segmentation on screen; None until there is an image to edit."""
        document = self.view.document
        return document.segmentation if document and document.pixels is not None else None

    @property
    def pixels(self) -> Array:
        """The image on screen. Ask for it only while there is a `segmentation`."""
        assert self.view.document and self.view.document.pixels is not None
        return self.view.document.pixels

    def within_image(self, x: float, y: float) -> Point:
        """The nearest point of the image."""
        height, width = self.pixels.shape[:2]
        return min(max(x, -0.5), width - 0.5), min(max(y, -0.5), height - 0.5)

    def begin(self, label: str) -> Gesture:
        assert self.view.document
        self.gesture = Gesture(self.view.document, label, self.is_assisted)
        return self.gesture

    def apply(self, segmentation: Segmentation, label: str) -> None:
        """Make a whole edit at once, with no preview."""
        assert self.view.document
        Gesture(self.view.document, label, self.is_assisted).finish(segmentation)

    def finish(self) -> None:
        gesture = self.gesture
        self.gesture = None
        if gesture:
            gesture.finish()

    def release(self, x: float, y: float) -> None:
        self.finish()

    def cancel(self) -> None:
        gesture = self.gesture
        self.gesture = None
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
