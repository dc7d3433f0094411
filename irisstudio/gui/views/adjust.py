"""The tool that drags boundaries: a rim resizes, the inside moves, and the nearest rim wins."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt

from irisstudio.core.geometry import Boundary, Ellipse, rim_distance
from irisstudio.core.segmentation import PARTS, Part, Segmentation
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.picture import Tool

GRAB = 8  # screen pixels
SMALLEST_RADIUS = 1.0


def with_boundary(segmentation: Segmentation, part: Part, boundary: Boundary) -> Segmentation:
    return replace(segmentation, pupil=boundary) if part == "pupil" else replace(segmentation, limbus=boundary)


class AdjustTool(Tool):
    """While a boundary is missing, a drag from its centre to its rim draws it."""

    def __init__(self, view: EyeView, is_assisted: Callable[[], bool] = lambda: False) -> None:
        self._view, self._is_assisted = view, is_assisted
        self._gesture: tuple[str, Callable[[float, float], Segmentation]] | None = None

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        self._gesture = self._gesture_at(x, y)
        return self._gesture is not None

    def _gesture_at(self, x: float, y: float) -> tuple[str, Callable[[float, float], Segmentation]] | None:
        document = self._view.document
        if document is None or document.pixels is None:
            return None
        start = document.segmentation
        shapes = {part: shape for part in PARTS if (shape := start.boundary(part))}
        if missing := [part for part in PARTS if part not in shapes]:
            return f"Draw the {missing[0]}", lambda u, v: with_boundary(
                start, missing[0], Ellipse.circle(x, y, max(math.hypot(u - x, v - y), SMALLEST_RADIUS))
            )
        gaps = {part: float(rim_distance(shape, np.array([[x, y]]))[0]) for part, shape in shapes.items()}
        part = min(gaps, key=lambda part: abs(gaps[part]))
        if abs(gaps[part]) <= min(GRAB * self._view.pixel_size, shapes[part].radius / 2):
            shape = shapes[part]

            def resized(u: float, v: float) -> Segmentation:
                growth = math.hypot(u - shape.x, v - shape.y) - math.hypot(x - shape.x, y - shape.y)
                return with_boundary(start, part, shape.resized(max(shape.radius + growth, SMALLEST_RADIUS)))

            return f"Resize the {part}", resized
        if inside := next((part for part in PARTS if gaps[part] < 0), None):
            return f"Move the {inside}", lambda u, v: with_boundary(start, inside, shapes[inside].moved(u - x, v - y))
        return None

    def drag(self, x: float, y: float) -> None:
        if self._gesture and self._view.document:
            self._view.document.preview(self._gesture[1](x, y))

    def release(self, x: float, y: float) -> None:
        document = self._view.document
        if self._gesture and document and document.is_dragging:
            document.commit(self._gesture[1](x, y), self._gesture[0], assisted=self._is_assisted())
        self._gesture = None

    def cancel(self) -> None:
        if self._gesture and self._view.document:
            self._view.document.preview(None)
        self._gesture = None
