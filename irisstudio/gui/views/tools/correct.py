"""The default tool of Annotate and Match: click where the edge should be."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from irisstudio.core.arrays import Array
from irisstudio.core.geometry import Point, rim_distance
from irisstudio.core.reshape import clicks_with
from irisstudio.core.segment import Segmenter
from irisstudio.core.segment.proposals import ELSEWHERE, propose_near, with_clicks
from irisstudio.core.segmentation import Segmentation
from irisstudio.gui.model.document import Document
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.tools.adjust import SLOP_ON_CURVE, AdjustTool
from irisstudio.gui.views.tools.computed import Compute, ComputedEdits
from irisstudio.gui.views.tools.editing import Gesture, paint_handles

LONGEST_TRAIL = 300
CLICK_COLOUR = "#4dff88"
IMPORTED_MASK = "A click would not change an imported mask. Paint on it, or press M to put a proposed one in its place."
NOTHING_TO_CORRECT = "There is no outline to correct yet: draw the pupil and the limbus first."
MOVED_FAR = "The outline moved to your click. For a second eye, undo that and press Shift+N in Annotate."
TOO_FAR = "That is far from the iris. To start again on another one, press N in Annotate."


class _Trail:
    """What each recent click started from, so that one that is moved or removed leaves no trace. For one thread."""

    def __init__(self) -> None:
        self._came_from: dict[Segmentation, Segmentation] = {}

    def refitted(
        self, segmenter: Segmenter | None, clicks: tuple[Point, ...], pixels: Array, current: Segmentation
    ) -> Segmentation:
        start = current
        while start.clicks != clicks[: len(start.clicks)] and start in self._came_from:
            start = self._came_from[start]
        if start.clicks == clicks:
            return start
        result = with_clicks(segmenter, pixels, start, clicks)
        if len(start.clicks) < len(result.clicks):
            self._came_from[result] = start
        if len(self._came_from) > LONGEST_TRAIL:
            del self._came_from[next(iter(self._came_from))]
        return result


class CorrectTool(AdjustTool):
    """A click beside the curves says that the true edge passes there, and the segmenter is asked again.

    A click far from the iris, or on an image without one, asks for the eye at that point. A click stays as a dot,
    which can be dragged or removed. On the curves, this is the `AdjustTool`.
    """

    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, view: EyeView, is_assisted: Callable[[], bool] = lambda: False) -> None:
        super().__init__(view, is_assisted)
        self.computed = ComputedEdits()
        self._held: int | None = None
        """The index of the click that the mouse holds."""
        self._held_at: Point = (0.0, 0.0)
        self._trail = _Trail()

    # A new click

    def clicked_beside(self, x: float, y: float) -> None:
        self.select(None)
        document = self.view.document
        if document and self.within_image(x, y) == (x, y):
            self.computed.add(partial(self._plan_click, document, (x, y)))

    def _plan_click(self, document: Document, point: Point) -> tuple[Gesture, Compute] | None:
        """Begin the edit that a click calls for. If there is none, tell the user why and give None."""
        current = document.segmentation
        segmenter = document.segmenter
        if current.base is not None:
            problem = IMPORTED_MASK
        elif _is_near_iris(current, point) or _is_wild_guess(document):
            gesture = self._gesture(document, "Correct by a click")
            return gesture, partial(self._trail.refitted, segmenter, clicks_with(current, point))
        elif other := _other_item_at(document, point):
            problem = f"That eye has its own place in the list: {other}."
        elif segmenter and not (current.limbus and (current.clicks or "limbus" in current.by_hand)):
            gesture = self._gesture(document, "Find the eye at a click")
            gesture.origin = segmenter.name
            if current.limbus:
                document.model.said.emit(MOVED_FAR)
            return gesture, partial(_found_at, segmenter, point)
        else:
            problem = TOO_FAR if current.limbus else NOTHING_TO_CORRECT
        document.model.said.emit(problem)
        return None

    def _gesture(self, document: Document, label: str) -> Gesture:
        gesture = Gesture(document, label, self.is_assisted)
        if segmenter := document.segmenter:
            gesture.helped_by(segmenter.name)
        return gesture

    # The clicks so far

    def _with_click(self, gesture: Gesture, index: int, point: Point | None) -> Compute:
        """How to compute the segmentation with one click moved, or removed by None."""
        clicks = list(gesture.start.clicks)
        clicks[index : index + 1] = [point] if point else []
        return partial(self._trail.refitted, gesture.document.segmenter, tuple(clicks))

    def _click_at(self, x: float, y: float) -> int | None:
        segmentation = self.segmentation
        return self.handle_at(np.array(segmentation.clicks), x, y) if segmentation else None

    def remove_click(self, index: int) -> None:
        assert self.view.document
        gesture = self._gesture(self.view.document, "Remove a click")
        self.computed.conclude(gesture, self._with_click(gesture, index, None))

    # The mouse: a dot lies on top of its curve

    def hover(self, x: float, y: float) -> None:
        if self._click_at(x, y) is None:
            super().hover(x, y)
        else:
            self.leave()
            self.view.setCursor(Qt.CursorShape.OpenHandCursor)

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        self._held = self._click_at(x, y)
        self._held_at = x, y
        return self._held is not None or super().press(x, y, modifiers)

    def drag(self, x: float, y: float) -> None:
        if self._held is None:
            super().drag(x, y)
            return
        has_left = math.dist(self._held_at, (x, y)) > SLOP_ON_CURVE * self.view.pixel_size
        if self.gesture is None and has_left and self.view.document:
            self.gesture = self._gesture(self.view.document, "Move a click")
        if self.gesture:
            self._held_at = self.within_image(x, y)
            self.computed.preview(self.gesture, self._with_click(self.gesture, self._held, self._held_at))
            self.view.redraw()

    def release(self, x: float, y: float) -> None:
        if self._held is None:
            super().release(x, y)
            return
        if self.gesture:
            self.computed.conclude(self.gesture, self._with_click(self.gesture, self._held, self.within_image(x, y)))
        self.gesture = None
        self._held = None
        self.view.redraw()

    def cancel(self) -> None:
        self._held = None
        super().cancel()

    def remove(self, x: float, y: float) -> bool:
        index = self._click_at(x, y)
        if index is None:
            return super().remove(x, y)
        self.remove_click(index)
        return True

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if (segmentation := self.segmentation) and segmentation.clicks:
            dots = np.array(segmentation.clicks)
            if self.gesture and self._held is not None and self._held < len(dots):
                dots[self._held] = self._held_at  # ahead of the curves, which follow a moment later
            paint_handles(painter, dots, CLICK_COLOUR)


def _is_near_iris(segmentation: Segmentation, point: Point) -> bool:
    limbus = segmentation.limbus
    if limbus is None:
        return False
    (outside,) = rim_distance(limbus, np.array([point]))
    return bool(outside <= (ELSEWHERE - 1) * limbus.radius)


def _is_wild_guess(document: Document) -> bool:
    """Whether the person has begun on an outline that the segmenter doubts. Its size then says nothing about theirs."""
    has_begun = document.own is not None and document.own.status == "draft"
    return has_begun and document.segmentation.limbus is not None and document.segmentation.is_doubtful


def _other_item_at(document: Document, point: Point) -> str | None:
    """On a page with several eyes, the name of the one that is nearest to a point, unless that is this one."""
    own = document.image
    if own.place is None:
        return None
    images = document.model.images.values()
    places = {each.name: each.place for each in images if each.place and (each.path, each.page) == (own.path, own.page)}
    nearest = min(places, key=lambda name: math.dist(places[name], point), default=own.name)
    return None if nearest == own.name else nearest


def _found_at(segmenter: Segmenter, point: Point, pixels: Array, current: Segmentation) -> Segmentation:
    found = propose_near(segmenter, pixels, point)
    return replace(found, regions=current.regions, landmarks=current.landmarks)
