"""The tool that drags boundaries and eyelids: a rim resizes, the inside moves, and the nearest curve wins."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from irisstudio.core import reshape
from irisstudio.core.arrays import Array
from irisstudio.core.geometry import SIDES, Boundary, Contour, Ellipse, Lid, Side, SplineLid, angles, rim_distance
from irisstudio.core.segmentation import PARTS, Curve, Part, Segmentation
from irisstudio.gui.theme import SHAPE_COLOURS, pen
from irisstudio.gui.views.editing import CURVE_NAMES, GRAB, EditTool, paint_handles
from irisstudio.gui.views.eye import EyeView, paint_curve

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
SLOP = 2  # screen pixels that a click may slip and still only select
CONTOUR_HANDLES = 16


@dataclass(frozen=True)
class Grip:
    """What a drag from some point would do."""

    curve: Curve
    verb: str
    shape_at: Callable[[float, float], Boundary | Lid]
    cursor: Qt.CursorShape = Qt.CursorShape.PointingHandCursor


def handles_of(segmentation: Segmentation, curve: Curve) -> Array:
    """(n, 2) points by which a curve is reshaped; a circle has none."""
    shape = reshape.curve_of(segmentation, curve)
    if isinstance(shape, Contour):
        return shape.points(angles(CONTOUR_HANDLES))
    if isinstance(shape, Ellipse):
        return np.zeros((0, 2)) if shape.is_circle else reshape.axis_ends(shape)
    if shape and segmentation.limbus and curve in SIDES:
        return reshape.lid_handles(segmentation, curve)
    return np.zeros((0, 2))


class AdjustTool(EditTool):
    """While a boundary is missing, a drag from its centre to its rim draws it.

    Shift on a rim stretches it into an ellipse. Ctrl bends a rim into a contour, and adds a handle to an eyelid.
    """

    view: EyeView

    def __init__(self, view: EyeView, is_assisted: Callable[[], bool] = lambda: False) -> None:
        super().__init__(view, is_assisted)
        self.selected: Curve | None = None
        self.on_selected: Callable[[], object] = lambda: None
        self._grip: Grip | None = None
        self._pressed_at: tuple[float, float] | None = None

    def select(self, curve: Curve | None) -> None:
        self.selected = curve
        self.on_selected()
        self.view.redraw()

    def hover(self, x: float, y: float) -> None:
        self._show_grip(self._grip_at(x, y, Qt.KeyboardModifier.NoModifier))

    def leave(self) -> None:
        if not self.gesture:
            self._show_grip(None)

    def _show_grip(self, grip: Grip | None) -> None:
        if (grip and grip.curve) != (self._grip and self._grip.curve):
            self.view.redraw()
        self._grip = grip
        self.view.viewport().setCursor(grip.cursor if grip else self.cursor)

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        self._show_grip(grip := self._grip_at(x, y, modifiers))
        self.select(grip.curve if grip else None)
        if grip:
            self._pressed_at = x, y
            self.begin(f"{grip.verb} the {CURVE_NAMES[grip.curve]}")
            if modifiers & CONTROL and grip.curve in SIDES:
                self._follow(x, y)
        return grip is not None

    def drag(self, x: float, y: float) -> None:
        if not self._pressed_at or math.dist(self._pressed_at, (x, y)) > SLOP * self.view.pixel_size:
            self._follow(x, y)

    def _follow(self, x: float, y: float) -> None:
        self._pressed_at = None
        if self.gesture and self._grip:
            self.gesture.show(reshape.with_curve(self.gesture.start, self._grip.curve, self._grip.shape_at(x, y)))

    def remove(self, x: float, y: float) -> bool:
        """Take a handle off an eyelid, or the eyelid away with its last but one."""
        if not (segmentation := self.segmentation):
            return False
        for side in SIDES:
            handles = handles_of(segmentation, side)
            if (index := self.handle_at(handles, x, y)) is not None:
                lid = SplineLid.through(np.delete(handles, index, 0)) if len(handles) > 2 else None
                self.apply(reshape.with_curve(segmentation, side, lid), "Remove a handle")
                return True
        return False

    def _grip_at(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> Grip | None:
        if not (segmentation := self.segmentation):
            return None
        shapes = {part: shape for part in PARTS if (shape := segmentation.boundary(part))}
        if missing := [part for part in PARTS if part not in shapes]:
            is_bare_mask = segmentation.base is not None and not shapes  # complete as it is
            return None if is_bare_mask else _draw(missing[0], x, y)
        reach = GRAB * self.view.pixel_size
        outside = {part: float(rim_distance(shape, np.array([[x, y]]))[0]) for part, shape in shapes.items()}
        near = [
            (abs(outside[part]), self._rim_grip(segmentation, part, shape, x, y, modifiers))
            for part, shape in shapes.items()
            if -min(reach, shape.radius / 2) <= outside[part] <= reach
        ]
        for side in SIDES:
            if lid := segmentation.lid(side):
                near += self._lid_grips(side, lid, shapes["limbus"], x, y, modifiers)
        if near:
            return min(near, key=lambda each: each[0])[1]
        inside = next((part for part in PARTS if outside[part] < 0), None)
        return _move(inside, shapes[inside], x, y) if inside else None

    def _rim_grip(
        self, segmentation: Segmentation, part: Part, shape: Boundary, x: float, y: float, keys: Qt.KeyboardModifier
    ) -> Grip:
        reach, direction = reshape.polar(shape, x, y)

        def growth(u: float, v: float) -> float:
            return reshape.polar(shape, u, v)[0] - reach

        # Handles act only once they are selected, so that the first drag of a rim always resizes.
        on_handle = part == self.selected and self.handle_at(handles_of(segmentation, part), x, y) is not None
        if keys & CONTROL or (on_handle and isinstance(shape, Contour)):
            return Grip(part, "Bend", lambda u, v: reshape.bent(shape, direction, growth(u, v)))
        if isinstance(shape, Ellipse) and (on_handle or keys & SHIFT):
            ellipse = replace(shape, angle=math.degrees(direction)) if shape.is_circle else shape
            offsets = reshape.axis_ends(ellipse) - (x, y)
            end = int(np.hypot(*offsets.T).argmin())
            dx, dy = offsets[end].tolist()
            return Grip(part, "Stretch", lambda u, v: reshape.with_axis_end(ellipse, end, u + dx, v + dy))
        cursors = Qt.CursorShape
        arrows = cursors.SizeHorCursor, cursors.SizeBDiagCursor, cursors.SizeVerCursor, cursors.SizeFDiagCursor
        arrow = arrows[round(4 * direction / math.pi) % 4]
        return Grip(part, "Resize", lambda u, v: reshape.grown(shape, growth(u, v)), arrow)

    def _lid_grips(
        self, side: Side, lid: Lid, limbus: Boundary, x: float, y: float, keys: Qt.KeyboardModifier
    ) -> list[tuple[float, Grip]]:
        """With its distance from the point. A handle lies on top of any curve, so it counts as nearer."""
        found = self.segmentation or Segmentation()
        handles = reshape.lid_handles(found, side)
        if (index := self.handle_at(handles, x, y)) is not None:
            dx, dy = (handles[index] - (x, y)).tolist()
            grip = Grip(side, "Reshape", lambda u, v: reshape.with_handle(found, handles, index, u + dx, v + dy))
            return [(math.hypot(dx, dy) - GRAB / 2 * self.view.pixel_size, grip)]
        (left, _), (right, _) = reshape.lid_curve(lid, side, limbus, 2)
        here, beside = lid.height(np.array([x, x + 0.01]), side).tolist()
        gap = abs(y - here) / math.hypot(1, (beside - here) / 0.01)
        if gap > GRAB * self.view.pixel_size or not left <= x <= right:
            return []
        if not keys & CONTROL:
            return [(gap, _move(side, lid, x, y))]
        added = int(np.searchsorted(handles[:, 0], x))
        more = np.insert(handles, added, (x, y), 0)
        return [(gap, Grip(side, "Reshape", lambda u, v: reshape.with_handle(found, more, added, u, v)))]

    def paint(self, painter: QPainter) -> None:
        if not (segmentation := self.segmentation):
            return
        for curve in {self.selected, self._grip.curve if self._grip else None}:
            if curve is None:
                continue
            painter.setPen(pen(SHAPE_COLOURS[curve], 2.5, dashed=self.view.shows_proposal))
            paint_curve(painter, segmentation, curve)
            shape = reshape.curve_of(segmentation, curve)
            if isinstance(shape, Boundary):
                centre, arm = QPointF(shape.x, shape.y), 5 * self.view.pixel_size
                for offset in (QPointF(arm, 0), QPointF(0, arm)):
                    painter.drawLine(centre - offset, centre + offset)
            if curve == self.selected or curve in SIDES:
                paint_handles(painter, handles_of(segmentation, curve), SHAPE_COLOURS[curve])


def _move(curve: Curve, shape: Boundary | Lid, x: float, y: float) -> Grip:
    return Grip(curve, "Move", lambda u, v: reshape.moved(shape, u - x, v - y), Qt.CursorShape.SizeAllCursor)


def _draw(part: Part, x: float, y: float) -> Grip:
    def circle(u: float, v: float) -> Ellipse:
        return Ellipse.circle(x, y, max(math.hypot(u - x, v - y), reshape.SMALLEST_RADIUS))

    return Grip(part, "Draw", circle, Qt.CursorShape.CrossCursor)
