"""The tools that lay, select and move patches, on the strip and on the eye."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from irisstudio.core.arrays import Array
from irisstudio.core.normalize import COLUMNS, ROWS, to_image, to_strip
from irisstudio.core.segmentation import Segmentation
from irisstudio.core.texture.gmm import PATCH_COLUMNS, PATCH_ROWS, patch_window
from irisstudio.core.texture.patches import Patch, positions
from irisstudio.gui.theme import pen
from irisstudio.gui.views.picture import PictureView, Tool, polygon
from irisstudio.gui.workspaces.texture.labelling import COLOURS, Labelling

Place = tuple[float, float]
"""A strip's row and column."""
LEAST_DRAG = 3  # screen pixels; less is a click that selects
PATH_STEP = 4  # screen pixels
PALER = 135  # percent

_ALONG = np.linspace(0, PATCH_COLUMNS, 13)
_RIM_ROWS = np.repeat([0, PATCH_ROWS], len(_ALONG)) - 0.5
_RIM_COLUMNS = np.r_[_ALONG, _ALONG[::-1]] - 0.5


def _are_close(one: Place, other: Place) -> bool:
    """Whether patches at these places would overlap."""
    rows, columns = patch_window(*one)
    other_rows, other_columns = patch_window(*other)
    along = abs(columns[0] - other_columns[0])
    down = abs(rows[0, 0] - other_rows[0, 0])
    return bool(down < PATCH_ROWS and min(along, COLUMNS - along) < PATCH_COLUMNS)


class PatchTool(Tool):
    """On the strip."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, view: PictureView, labelling: Labelling, redraw: Callable[[], object]) -> None:
        self._view = view
        self._labelling = labelling
        self._redraw = redraw
        self._held: Patch | None = None
        self._moved: Patch | None = None
        self._pressed = self._grip = (0.0, 0.0)
        self._ghost: Place | None = None
        self._run: list[Place] = []
        """The patches that this drag has laid so far."""
        self._last = (0.0, 0.0)

    def _on_strip(self, segmentation: Segmentation, x: float, y: float) -> Place:
        return y, x

    def _outlines(self, segmentation: Segmentation, rows: Array, columns: Array) -> list[Array]:
        return [np.column_stack([columns - turn, rows]) for turn in (0, COLUMNS)]

    @property
    def _segmentation(self) -> Segmentation | None:
        eye = self._labelling.session.current.eye
        return eye.segmentation if eye else None

    def place(self, x: float, y: float) -> Place | None:
        """Where a point of the view is on the strip; None off the ring."""
        if self._segmentation is None:
            return None
        row, column = self._on_strip(self._segmentation, x, y)
        return (row, column) if -0.5 <= row <= ROWS - 0.5 and -0.5 <= column <= COLUMNS else None

    def _placed(self) -> list[tuple[Patch, Place]]:
        session = self._labelling.session
        segmentation = self._segmentation
        patches = session.model.patches.get(session.current.name, [])
        if segmentation is None:
            return []
        return [(patch, at) for patch, at in zip(patches, positions(patches, segmentation), strict=True) if at]

    def _under(self, place: Place) -> tuple[Patch, Place] | None:
        for patch, at in reversed(self._placed()):
            rows, columns = patch_window(*at)
            if round(place[0]) in rows and round(place[1]) % COLUMNS in columns:
                return patch, at
        return None

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        """Take hold of the patch under the pointer, or else begin a run of new ones."""
        place = self.place(x, y)
        self._ghost = None
        if place is None or self._segmentation is None:
            self._labelling.select(())
            return False
        if not modifiers & Qt.KeyboardModifier.ShiftModifier and (found := self._under(place)):
            self._held, at = found
            self._pressed = (x, y)
            self._grip = (at[0] - place[0], at[1] - place[1])
            self._labelling.select([self._held.key])
        else:
            self._run = [place]
            self._last = x, y
        return True

    def drag(self, x: float, y: float) -> None:
        if self._run:
            self._extend_run(x, y)
            return
        is_far = np.hypot(x - self._pressed[0], y - self._pressed[1]) > LEAST_DRAG * self._view.pixel_size
        if self._held and (segmentation := self._segmentation) and (self._moved or is_far):
            row, column = np.add(self._on_strip(segmentation, x, y), self._grip)
            self._moved = Patch.on_strip(segmentation, row, column)
            self._redraw()

    def _extend_run(self, x: float, y: float) -> None:
        """Add a patch wherever the path to this point comes clear of the others, even after a quick move."""
        steps = min(round(np.hypot(x - self._last[0], y - self._last[1]) / (PATH_STEP * self._view.pixel_size)), 200)
        before = [at for _, at in self._placed()]
        for point in np.linspace(self._last, (x, y), steps + 2)[1:].tolist():
            place = self.place(*point)
            if place and not any(_are_close(place, other) for other in (*self._run, *before)):
                self._run.append(place)
        self._last = x, y
        self._redraw()

    def release(self, x: float, y: float) -> None:
        if self._held and self._moved:
            self._labelling.move(self._held, self._moved)
        if self._run and (segmentation := self._segmentation):
            self._labelling.add(Patch.on_strip(segmentation, *place, self._labelling.label) for place in self._run)
        self.cancel()

    def remove(self, x: float, y: float) -> bool:
        found = (place := self.place(x, y)) and self._under(place)
        if found:
            self._labelling.select([found[0].key])
            self._labelling.delete()
        return bool(found)

    def hover(self, x: float, y: float) -> None:
        place = self.place(x, y)
        on_patch = place and self._under(place)
        self._view.setCursor(Qt.CursorShape.SizeAllCursor if on_patch else self.cursor)
        self._ghost = None if on_patch else place
        self._view.redraw()

    def leave(self) -> None:
        self._ghost = None
        self._view.redraw()

    def cancel(self) -> None:
        self._held = self._moved = self._ghost = None
        self._run = []

    def paint(self, painter: QPainter) -> None:
        labelling = self._labelling
        segmentation = self._segmentation
        if segmentation is None:
            return

        def draw(at: Place | None, label: str, *, selected: bool = False, dashed: bool = False) -> None:
            if at is None:
                return
            rows, columns = patch_window(*at)
            # The map soon takes a patch's own hue, so the patch needs a casing and a paler line to stand out.
            casing = pen("white", 5) if selected else pen("black", 4)
            colour = QColor(COLOURS.get(label, "white"))
            line = pen(colour if selected else colour.lighter(PALER), 2, dashed)
            for outline in self._outlines(segmentation, rows[0, 0] + _RIM_ROWS, columns[0] + _RIM_COLUMNS):
                for nib in (casing, line):
                    painter.setPen(nib)
                    painter.drawPolygon(polygon(outline))

        for patch, at in self._placed():
            shown = self._moved.position(segmentation) if self._moved and patch == self._held else at
            draw(shown, patch.label, selected=patch.key in labelling.selected)
        for each in labelling.selected_suggestions():
            if each.image.name == labelling.session.current.name:
                draw(each.patch.position(segmentation), each.patch.label, selected=True, dashed=True)
        for place in self._run:
            draw(place, labelling.label)
        draw(self._ghost, labelling.label, dashed=True)


class EyePatchTool(PatchTool):
    """On the eye, where a patch is a piece of the ring."""

    def _on_strip(self, segmentation: Segmentation, x: float, y: float) -> Place:
        row, column = to_strip(segmentation, np.array(x), np.array(y))
        return float(row), float(column)

    def _outlines(self, segmentation: Segmentation, rows: Array, columns: Array) -> list[Array]:
        return [np.column_stack(to_image(segmentation, rows, columns))]
