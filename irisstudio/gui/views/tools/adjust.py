"""Dragging boundaries and eyelids: a rim resizes, the inside moves, and the nearest curve wins."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from irisstudio.core import reshape
from irisstudio.core.arrays import Array
from irisstudio.core.geometry import SIDES, Boundary, Contour, Ellipse, Lid, Point, Side, angles, rim_distance
from irisstudio.core.segmentation import PARTS, Curve, Part, Segmentation
from irisstudio.gui.theme import SHAPE_COLOURS, pen
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.overlays import paint_curve
from irisstudio.gui.views.tools.editing import CURVE_NAMES, GRAB, EditTool, paint_handles

SHIFT = Qt.KeyboardModifier.ShiftModifier
CONTROL = Qt.KeyboardModifier.ControlModifier
CURVE_GRAB = 5  # screen pixels; narrower than a handle's reach, to leave room for a click beside the curve
SLOP_ON_CURVE = 2  # screen pixels that a press may slip and still be a click
SLOP_OFF_CURVE = 5
CONTOUR_HANDLES = 16
RESIZE_CURSORS = (
    Qt.CursorShape.SizeHorCursor,
    Qt.CursorShape.SizeBDiagCursor,
    Qt.CursorShape.SizeVerCursor,
    Qt.CursorShape.SizeFDiagCursor,
)


@dataclass(frozen=True)
class Grip:
    """What a drag from some point would do."""

    curve: Curve
    verb: str
    shape_at: Callable[[float, float], Boundary | Lid | None]
    cursor: Qt.CursorShape = Qt.CursorShape.PointingHandCursor
    is_on_curve: bool = True


def handles_of(segmentation: Segmentation, curve: Curve) -> Array:
    """(n, 2) points by which a curve is reshaped; a circle has none."""
    if curve in SIDES:
        return reshape.lid_handles(segmentation, curve)
    shape = reshape.curve_of(segmentation, curve)
    if isinstance(shape, Contour):
        return shape.points(angles(CONTOUR_HANDLES))
    if isinstance(shape, Ellipse) and not shape.is_circle:
        return reshape.axis_ends(shape)
    return reshape.NO_POINTS


class AdjustTool(EditTool):
    """A click on a curve selects it, and a drag changes it and marks it as set by hand.

    Shift on a rim stretches it into an ellipse. Ctrl bends a rim into a contour, and adds a handle to an eyelid.
    While there is no limbus, a drag from a centre to a rim draws the pupil, and then the limbus.
    """

    view: EyeView
    asks_for_redraws = True  # a needless paint would hold up the answer to a click

    def __init__(self, view: EyeView, is_assisted: Callable[[], bool] = lambda: False) -> None:
        super().__init__(view, is_assisted)
        self.selected: Curve | None = None
        self.on_selected: Callable[[], object] = lambda: None
        self._grip: Grip | None = None
        self._pressed_at: Point | None = None
        """Where the button went down, until the press turns out to be a drag."""
        self._modifiers = Qt.KeyboardModifier.NoModifier

    def select(self, curve: Curve | None) -> None:
        if curve != self.selected:
            self.selected = curve
            self.on_selected()
            self.view.redraw()

    def clicked_beside(self, x: float, y: float) -> None:
        """Answer a click that is not on a curve, by selecting nothing."""
        self.select(None)

    # The mouse

    def hover(self, x: float, y: float) -> None:
        self._show_grip(self._grip_at(x, y, Qt.KeyboardModifier.NoModifier))

    def leave(self) -> None:
        if not self.view.tool_has_mouse:
            self._show_grip(None)

    @property
    def _pointed_at(self) -> Curve | None:
        return self._grip.curve if self._grip and self._grip.is_on_curve else None

    def _show_grip(self, grip: Grip | None) -> None:
        before = self._pointed_at
        self._grip = grip
        if self._pointed_at != before:
            self.view.redraw()
        self.view.setCursor(grip.cursor if grip and grip.is_on_curve else self.cursor)

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        if self.segmentation is None:
            return False
        self._show_grip(self._grip_at(x, y, modifiers))
        self._pressed_at = x, y
        self._modifiers = modifiers
        if self._pointed_at:
            self.select(self._pointed_at)
        if modifiers & CONTROL and self._pointed_at in SIDES:  # the new handle needs no drag
            self._start_drag()
            self.drag(x, y)
        return True

    def drag(self, x: float, y: float) -> None:
        if self._pressed_at:
            slop = SLOP_ON_CURVE if self._pointed_at else SLOP_OFF_CURVE
            if math.dist(self._pressed_at, (x, y)) <= slop * self.view.pixel_size:
                return
            self._start_drag()
        if self.gesture and self._grip:
            self.gesture.show(reshape.set_by_hand(self.gesture.start, self._grip.curve, self._grip.shape_at(x, y)))

    def _start_drag(self) -> None:
        assert self._pressed_at
        if self._grip:
            self.select(self._grip.curve)
            self.begin(f"{self._grip.verb} the {CURVE_NAMES[self._grip.curve]}")
        else:
            self.view.pan_instead(*self._pressed_at)
        self._pressed_at = None

    def release(self, x: float, y: float) -> None:
        clicked_at = self._pressed_at
        self._pressed_at = None
        if clicked_at and (self._modifiers & SHIFT or not self._pointed_at):
            self.clicked_beside(*clicked_at)
        self.finish()

    def cancel(self) -> None:
        self._pressed_at = None
        self._grip = None
        super().cancel()

    def remove(self, x: float, y: float) -> bool:
        """Take a handle off an eyelid, or the eyelid away with its last but one."""
        if not (segmentation := self.segmentation):
            return False
        for side in SIDES:
            handles = handles_of(segmentation, side)
            if (index := self.handle_at(handles, x, y)) is not None:
                rest = np.delete(handles, index, 0)
                lid = reshape.lid_through(segmentation, rest) if len(rest) >= 2 else None
                self.apply(reshape.set_by_hand(segmentation, side, lid), "Remove a handle")
                return True
        return False

    # What is under the mouse

    def _grip_at(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> Grip | None:
        """What a press at this point would drag: the nearest curve, or a boundary around it, or a new one."""
        if not (segmentation := self.segmentation):
            return None
        if segmentation.limbus is None:
            if segmentation.pupil:
                return _draw("limbus", x, y)
            return None if segmentation.base else _draw("pupil", x, y)  # an imported mask is complete as it is
        reach = CURVE_GRAB * self.view.pixel_size
        near: list[tuple[float, Grip]] = []
        around: list[Part] = []
        for part in PARTS:
            if shape := segmentation.boundary(part):
                outside = float(rim_distance(shape, np.array([[x, y]]))[0])
                if -min(reach, shape.radius / 2) <= outside <= reach:
                    near.append((abs(outside), self._rim_grip(segmentation, part, shape, (x, y), modifiers)))
                if outside < 0:
                    around.append(part)
        for side in SIDES:
            near += self._lid_grips(segmentation, side, (x, y), modifiers)
        if near:
            return min(near, key=lambda each: each[0])[1]
        return replace(_move(segmentation, around[0], x, y), is_on_curve=False) if around else None

    def _rim_grip(
        self, segmentation: Segmentation, part: Part, shape: Boundary, at: Point, modifiers: Qt.KeyboardModifier
    ) -> Grip:
        """What a drag of a boundary's rim does: it reshapes the boundary, or resizes it."""
        reach, direction = reshape.polar(shape, *at)

        def growth(x: float, y: float) -> float:
            return reshape.polar(shape, x, y)[0] - reach

        # Handles act only once they are selected, so that the first drag of a rim always resizes.
        on_handle = part == self.selected and self.handle_at(handles_of(segmentation, part), *at) is not None
        if modifiers & CONTROL or (on_handle and isinstance(shape, Contour)):
            return Grip(part, "Bend", lambda x, y: reshape.bent(shape, direction, growth(x, y)))
        if isinstance(shape, Ellipse) and (on_handle or modifiers & SHIFT):
            ellipse = replace(shape, angle=math.degrees(direction)) if shape.is_circle else shape
            offsets = reshape.axis_ends(ellipse) - at
            end = int(np.hypot(*offsets.T).argmin())
            dx, dy = offsets[end].tolist()
            return Grip(part, "Stretch", lambda x, y: reshape.with_axis_end(ellipse, end, x + dx, y + dy))
        cursor = RESIZE_CURSORS[round(4 * direction / math.pi) % 4]
        return Grip(part, "Resize", lambda x, y: reshape.grown(shape, growth(x, y)), cursor)

    def _lid_grips(
        self, segmentation: Segmentation, side: Side, at: Point, modifiers: Qt.KeyboardModifier
    ) -> list[tuple[float, Grip]]:
        """One grip or none, with its distance from the point. A handle lies on top of any curve, so it is nearer."""
        gap = reshape.distance_to(segmentation, side, *at)
        reach = GRAB if side == self.selected else CURVE_GRAB
        if gap > reach * self.view.pixel_size:
            return []
        handles = reshape.lid_handles(segmentation, side)
        if (index := self.handle_at(handles, *at)) is not None:
            dx, dy = (handles[index] - at).tolist()
            grip = Grip(side, "Reshape", lambda x, y: reshape.with_handle(segmentation, handles, index, x + dx, y + dy))
            return [(math.hypot(dx, dy) - GRAB / 2 * self.view.pixel_size, grip)]
        if not modifiers & CONTROL:
            return [(gap, _move(segmentation, side, *at))]
        more, added = reshape.inserted_handle(segmentation, handles, *at)
        return [(gap, Grip(side, "Reshape", lambda x, y: reshape.with_handle(segmentation, more, added, x, y)))]

    def paint(self, painter: QPainter) -> None:
        if not (segmentation := self.segmentation):
            return
        for curve in {self.selected, self._pointed_at}:
            if curve is None:
                continue
            painter.setPen(pen(SHAPE_COLOURS[curve], 2.5, dashed=self.view.shows_proposal))
            paint_curve(painter, segmentation, curve)
            shape = reshape.curve_of(segmentation, curve)
            if isinstance(shape, Boundary):
                centre = QPointF(shape.x, shape.y)
                arm = 5 * self.view.pixel_size
                for offset in (QPointF(arm, 0), QPointF(0, arm)):
                    painter.drawLine(centre - offset, centre + offset)
            if curve == self.selected or curve in SIDES:
                paint_handles(painter, handles_of(segmentation, curve), SHAPE_COLOURS[curve])


def _move(segmentation: Segmentation, curve: Curve, start_x: float, start_y: float) -> Grip:
    def moved(x: float, y: float) -> Boundary | Lid | None:
        return reshape.moved_curve(segmentation, curve, x - start_x, y - start_y)

    return Grip(curve, "Move", moved, Qt.CursorShape.SizeAllCursor)


def _draw(part: Part, centre_x: float, centre_y: float) -> Grip:
    def circle(x: float, y: float) -> Ellipse:
        radius = math.hypot(x - centre_x, y - centre_y)
        return Ellipse.circle(centre_x, centre_y, max(radius, reshape.SMALLEST_RADIUS))

    return Grip(part, "Draw", circle, is_on_curve=False)
