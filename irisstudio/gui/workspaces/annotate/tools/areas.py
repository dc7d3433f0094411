"""The wand and the lasso, which ink a whole patch at once."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from irisstudio.core.annotate.selection import flooded, is_brighter_than_around, wand_tolerance
from irisstudio.core.annotate.strokes import Ink, enclosed
from irisstudio.core.geometry import Point
from irisstudio.gui.views.overlays import haloed
from irisstudio.gui.views.picture import PictureView, polygon
from irisstudio.gui.views.tools.brush import Brush, InkTool, ink_colour
from irisstudio.gui.views.tools.editing import GRAB, paint_handles

DOUBLING_DRAG = 60  # screen pixels to the right that double the wand's tolerance
LASSO_STEP = 3  # screen pixels between the corners of a freehand outline


class WandTool(InkTool):
    """A click inks the patch of like colour around it. Dragging to the right takes more, and to the left less."""

    _seed: Point = (0.0, 0.0)
    _tolerance = 0.0

    @property
    def _is_on_iris(self) -> bool:
        return self.brush.ink in (Ink.LASH, Ink.GLINT, Ink.NOT_IRIS)

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        if self.segmentation is None:
            return False
        self._seed = x, y
        if not self.brush.is_ink_chosen:
            is_glint = is_brighter_than_around(self.pixels, self.segmentation, self._seed)
            self.brush.set_ink(Ink.GLINT if is_glint else Ink.LASH, is_chosen=False)
        self._tolerance = wand_tolerance(self.pixels, self.segmentation, self._seed, on_iris=self._is_on_iris)
        self.begin_inking(modifiers)
        self.drag(x, y)
        return True

    def drag(self, x: float, y: float) -> None:
        if gesture := self.gesture:
            dragged = (x - self._seed[0]) / self.view.pixel_size
            tolerance = min(self._tolerance * 2 ** (dragged / DOUBLING_DRAG), 255)
            patch = flooded(self.pixels, gesture.start, self._seed, tolerance, on_iris=self._is_on_iris)
            gesture.show(self.inked(gesture.start, patch, self.brush.takes))


class LassoTool(InkTool):
    """Drag around a patch, or click its corners and then the first or the last one again."""

    def __init__(self, view: PictureView, brush: Brush, is_assisted: Callable[[], bool]) -> None:
        super().__init__(view, brush, is_assisted)
        self.corners: list[Point] = []
        self._is_one_drag = False
        self._modifiers = Qt.KeyboardModifier.NoModifier

    def _screen_gap(self, first: Point, second: Point) -> float:
        return math.dist(first, second) / self.view.pixel_size

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        if self.segmentation is None:
            return False
        self._modifiers = modifiers
        self._is_one_drag = not self.corners
        ends = self.corners[:1] + self.corners[-1:]
        if len(self.corners) >= 3 and any(self._screen_gap(end, (x, y)) <= GRAB for end in ends):
            self.close()
        else:
            self.corners.append((x, y))
        return True

    def drag(self, x: float, y: float) -> None:
        if self.corners and self._screen_gap(self.corners[-1], (x, y)) > LASSO_STEP:
            self.corners.append((x, y))
        self.hover(x, y)

    def release(self, x: float, y: float) -> None:
        if self._is_one_drag and len(self.corners) >= 3:
            self.close()

    def close(self) -> None:
        """Ink what the corners so far enclose."""
        corners = np.array(self.corners)
        self.corners = []
        if len(corners) >= 3 and self.segmentation:
            self.begin_inking(self._modifiers)
            assert self.gesture
            patch = enclosed([corners], self.pixels.shape[:2])
            self.gesture.show(self.inked(self.gesture.start, patch, self.brush.takes))
            self.finish()
        self.view.redraw()

    def remove_last(self) -> None:
        del self.corners[-1:]
        self.view.redraw()

    def cancel(self) -> None:
        self.corners = []
        super().cancel()

    def paint(self, painter: QPainter) -> None:
        if not self.corners:
            return
        colour = ink_colour(self.brush.ink)
        outline = polygon(np.array([*self.corners, self.cursor_at or self.corners[-1]]))
        for nib in haloed(colour, dashed=True):
            painter.setPen(nib)
            painter.drawPolygon(outline)
        paint_handles(painter, np.array(self.corners[:1]), colour)
