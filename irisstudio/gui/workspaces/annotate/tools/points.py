"""The tool that fits a boundary or an eyelid to clicked points."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import SIDES, Boundary, Lid, rim_distance
from irisstudio.core.reshape import (
    NO_POINTS,
    Form,
    boundary_through,
    curve_of,
    lid_through,
    rolled_for_lid,
    set_by_hand,
)
from irisstudio.core.segmentation import Curve, Segmentation
from irisstudio.gui.theme import SHAPE_COLOURS, pen, tint
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.overlays import paint_curve
from irisstudio.gui.views.tools.editing import CURVE_NAMES, EditTool, paint_handles

BEYOND_PUPIL = 0.35  # pupil radii; while there is no limbus, a click further out than this starts it


class PointsTool(EditTool):
    """A click adds a point, a drag moves one and a right click removes one. The curve follows each."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, view: EyeView, is_assisted: Callable[[], bool], start_limbus: Callable[[], object]) -> None:
        super().__init__(view, is_assisted)
        self._start_limbus = start_limbus
        self.form: Form = "ellipse"
        self.start("pupil")

    def start(self, curve: Curve) -> None:
        self.curve = curve
        # Kept by the shape that they gave, so that undo and redo bring back the points too.
        self._points_of: dict[Boundary | Lid | None, Array] = {}
        self._held: tuple[Array, int] | None = None

    @property
    def _shape(self) -> Boundary | Lid | None:
        return curve_of(self.segmentation, self.curve) if self.segmentation else None

    @property
    def points(self) -> Array:
        return self._held[0] if self._held else self._points_of.get(self._shape, NO_POINTS)

    def _fitted(self, start: Segmentation, points: Array) -> Segmentation | None:
        try:
            if self.curve in SIDES:
                rolled = rolled_for_lid(start, self.curve, points)
                return set_by_hand(rolled, self.curve, lid_through(rolled, points))
            return set_by_hand(start, self.curve, boundary_through(points, self.form))
        except IrisError:  # too few points so far, or all in a line
            return None

    def _is_on_limbus(self, x: float, y: float) -> bool:
        found = self.segmentation
        if not (found and found.pupil) or found.limbus or self.curve != "pupil" or len(self.points) < 3:
            return False
        return bool(rim_distance(found.pupil, np.array([[x, y]]))[0] > BEYOND_PUPIL * found.pupil.radius)

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        if not self.segmentation or (self.curve in SIDES and not self.segmentation.limbus):
            return False
        if self._is_on_limbus(x, y):
            self._start_limbus()
        index = self.handle_at(self.points, x, y)
        if index is None:
            self._hold(np.vstack([self.points, (x, y)]))
        else:
            self._hold(self.points.copy(), index)
        return True

    def _hold(self, points: Array, index: int = -1) -> None:
        """Begin an edit to these points, in which a drag moves the one at an index."""
        self._held = points, index
        self.begin(f"Mark the {CURVE_NAMES[self.curve]}")
        self._show()

    def _show(self) -> None:
        if self.gesture:
            self.gesture.show(self._fitted(self.gesture.start, self.points) or self.gesture.start)

    def drag(self, x: float, y: float) -> None:
        if self._held:
            points, index = self._held
            points[index] = x, y
            self._show()

    def finish(self) -> None:
        if self._held:
            self._points_of[self._shape] = self.points
            self._held = None
        super().finish()

    def cancel(self) -> None:
        self._held = None
        super().cancel()

    def remove(self, x: float, y: float) -> bool:
        if (index := self.handle_at(self.points, x, y)) is not None:
            self._refit(np.delete(self.points, index, 0))
        return index is not None

    def remove_last(self) -> None:
        self._refit(self.points[:-1])

    def set_form(self, form: Form) -> None:
        self.form = form
        self._refit(self.points)

    def _refit(self, points: Array) -> None:
        if self.segmentation and not self.gesture:
            self._hold(points)
            self.finish()
            self.view.redraw()

    def paint(self, painter: QPainter) -> None:
        colour = SHAPE_COLOURS[self.curve]
        cursor = None if self._held else self.cursor_at
        if self.segmentation and cursor and not self._is_on_limbus(*cursor):
            painter.setPen(pen(tint(colour, 200), 1.2))
            if coming := self._fitted(self.segmentation, np.vstack([self.points, cursor])):
                paint_curve(painter, coming, self.curve)
        paint_handles(painter, self.points, colour)
