"""Both eyes and both strips, lined up at the best rotation, with the matcher's evidence and one cursor."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from irisstudio.core.arrays import Array
from irisstudio.core.diagnosis.study import Study
from irisstudio.core.match.evidence import Arrows, Points
from irisstudio.core.normalize import COLUMNS, ROWS, to_image, to_strip
from irisstudio.figures.iris import OPACITY
from irisstudio.figures.pair import shown_turn
from irisstudio.gui.model.document import Document
from irisstudio.gui.views.colour_bar import ColourBar
from irisstudio.gui.views.dots import dots
from irisstudio.gui.views.picture import Overlay, Tool
from irisstudio.gui.views.strip import StripView
from irisstudio.gui.widgets.basic import choice, column, label, panel, plain_tip, row, set_role
from irisstudio.gui.workspaces.match import marks
from irisstudio.gui.workspaces.match.search_layer import SearchDocument
from irisstudio.gui.workspaces.match.turned_eye import TurnedEyeView

NO_HEATMAP = "No map"
DENSE_POINTS = 600


class PointPicker(Tool):
    """A click on a strip picks the nearest of the matcher's arrows."""

    def __init__(self, pair: "PairView") -> None:
        self._pair = pair

    def press(self, x: float, y: float, modifiers: Qt.KeyboardModifier) -> bool:
        self._pair.pick(y, x)
        return False


class PairView(QWidget):
    """Rows and columns here are those of A's strip. Place `eyes` and `strips` in a layout; this widget is the key."""

    picked = Signal(object, int)
    """An `Arrows` and the index of the one that was clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.eye_views, self.strip_views = (TurnedEyeView(), TurnedEyeView()), (StripView(), StripView())
        self.captions = _caption(), _caption()
        self.heatmap = choice([NO_HEATMAP])
        self.heatmap.setFixedWidth(230)
        self.heatmap.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.heatmap.activated.connect(self._choose_heatmap)
        self.colour_bar, self.readout = ColourBar(), _caption()
        self.colour_bar.setFixedWidth(180)
        set_role(self.readout, "faint")
        self._key = row(self.heatmap, self.colour_bar, self.readout, spacing=12)
        self._key.setStretchFactor(self.readout, 1)
        self.setLayout(self._key)
        self.setContentsMargins(8, 2, 8, 2)
        sides = (column(*each, spacing=0) for each in zip(self.captions, self.eye_views, strict=True))
        self.eyes = panel(row(*sides, spacing=1))
        self.strips = panel(column(*self.strip_views, spacing=0))
        self._line_up_strips()
        for side in (0, 1):
            self.eye_views[side].hovered.connect(partial(self._hover_eye, side))
            self.strip_views[side].hovered.connect(lambda x, y: self.point_at((y, x)))
            for view in (self.eye_views[side], self.strip_views[side]):
                view.heatmap.setOpacity(OPACITY)
                view.left.connect(partial(self.point_at, None))
        self.documents: list[Document] = []
        self.study: Study | None = None
        self.shows_marks = True
        self._covers_eyes = self._always_turns = False
        self._order = 0, 1
        """The side of the pair that each place shows; a blink exchanges them."""
        self._wanted_heatmap = ""

    def _line_up_strips(self) -> None:
        first, second = self.strip_views
        second.box.setXLink(first.box)
        for view in self.strip_views:
            view.setMinimumHeight(50)
            view.plot.layout.setContentsMargins(4, 3, 20, 0)

    def add_to_key(self, widget: QWidget) -> None:
        self._key.addWidget(widget)

    def fit(self) -> None:
        for eye_view, strip_view in zip(self.eye_views, self.strip_views, strict=True):
            eye_view.fit_iris()
            strip_view.fit()

    def bind(self, documents: list[Document]) -> None:
        self.documents = documents
        self.show_study(None)

    def blink(self, exchanged: bool) -> None:
        if (order := (1, 0) if exchanged else (0, 1)) != self._order:
            self._order = order
            self.redraw()

    def show_marks(self, shown: bool) -> None:
        self.shows_marks = shown
        self.redraw()

    def cover_eyes(self, covered: bool) -> None:
        """The strips always show the map and the points. The eyes start bare, so that their edges can be judged."""
        self._covers_eyes = covered
        self.redraw()

    def always_turn(self, always: bool) -> None:
        self._always_turns = always
        self.redraw()

    def next_heatmap(self) -> None:
        self.heatmap.setCurrentIndex((self.heatmap.currentIndex() + 1) % self.heatmap.count())
        self._choose_heatmap()

    def _choose_heatmap(self) -> None:
        self._wanted_heatmap = self.heatmap.currentText()
        self.redraw()

    def show_study(self, study: Study | None) -> None:
        self.study = study
        listed = list(map(self.heatmap.itemText, range(self.heatmap.count())))
        if study and (titles := [*study.heatmaps, NO_HEATMAP]) != listed:
            self.heatmap.clear()
            self.heatmap.addItems(titles)
            self.heatmap.setCurrentText(self._wanted_heatmap)
        self.redraw()

    def redraw(self) -> None:
        study = self.study
        heatmap = study.heatmaps.get(self.heatmap.currentText()) if study else None
        self.colour_bar.setVisible(heatmap is not None)
        if heatmap:
            self.colour_bar.set_scale("", heatmap.low, heatmap.high, heatmap.colours)
        turn = 0 if study is None else study.comparison.rotation_deg if self._always_turns else shown_turn(study)
        for place, side in enumerate(self._order if self.documents else ()):
            document, eye_view, strip_view = self.documents[side], self.eye_views[place], self.strip_views[place]
            self._write_caption(self.captions[place], "AB"[side], document)
            strip_view.shift = study.shifts[side] if study else 0
            strip_view.plot.getAxis("left").setTicks([[(7, "pupil"), (ROWS / 2, "AB"[side]), (ROWS - 8, "limbus")]])
            eye_view.turn(side * turn)
            for view in (eye_view, strip_view):
                view.bind(document)
                view.on_analysed()
                for name in ("points", "arrows", "picked"):
                    view.overlays.pop(name, None)
                if heatmap and (view is strip_view or self._covers_eyes):
                    view.show_heatmap(heatmap.values[side], heatmap.low, heatmap.high, heatmap.colours)
                else:
                    view.show_heatmap(None)
            if study and self.shows_marks and not any(each.is_dragging for each in self.documents):
                self._lay_marks(study, place)

    def _write_caption(self, caption: QLabel, letter: str, document: Document) -> None:
        is_trial = isinstance(document, SearchDocument) and document.own is not None
        note = "search layer" if is_trial else document.image.eye or "no eye label"
        name = self.fontMetrics().elidedText(PurePosixPath(document.name).name, Qt.TextElideMode.ElideMiddle, 160)
        caption.setText(f"{letter}   {name}  ·  {note}")
        caption.setToolTip(plain_tip(document.name))

    def _on_eye(self, place: int, rows: Array, columns: Array) -> Array:
        assert self.study
        side = self._order[place]
        return np.stack(to_image(self.study.eyes[side].segmentation, rows, columns + self.study.shifts[side]), -1)

    def _lay_marks(self, study: Study, place: int) -> None:
        on_strip = self.strip_views[place].overlays
        on_eye = self.eye_views[place].overlays if self._covers_eyes else {}
        if points := study.evidence(Points):
            rows, columns = (np.concatenate([getattr(each, name) for each in points]) for name in ("rows", "columns"))
            size = 1.3 if len(rows) > DENSE_POINTS else 2.2
            on_strip["points"] = dots(columns, rows, size=size)
            x, y = self._on_eye(place, rows, columns).T
            on_eye["points"] = dots(x, y, size=size)
        for each in study.evidence(Arrows)[: 1 - self._order[place]]:
            ends = (each.rows, each.columns), (each.rows + each.down, each.columns + each.along)
            on_strip["arrows"] = marks.arrows(*(np.stack([columns, rows], 1) for rows, columns in ends))
            on_eye["arrows"] = marks.arrows(*(self._on_eye(place, *end) for end in ends))

    def _mark(self, name: str, shape: Callable[[float, float], Overlay], at: tuple[float, float] | None) -> None:
        """Put a mark at one (row, column) in all four views, or take it away."""
        for place, views in enumerate(zip(self.strip_views, self.eye_views, strict=True)):
            for view in views:
                view.overlays.pop(name, None)
                view.redraw()
            if at and self.study:
                views[0].overlays[name] = shape(at[1], at[0])
                views[1].overlays[name] = shape(*self._on_eye(place, *np.array(at)))

    def _hover_eye(self, place: int, x: float, y: float) -> None:
        if study := self.study:
            side = self._order[place]
            row, column = to_strip(study.eyes[side].segmentation, np.array(x), np.array(y))
            self.point_at((float(row), float(column - study.shifts[side]) % COLUMNS))

    def point_at(self, at: tuple[float, float] | None) -> None:
        """Move the linked cursor to a (row, column)."""
        at = at if at and -0.5 < at[0] < ROWS - 0.5 else None
        self._mark("cursor", marks.crosshair, at)
        self.readout.setText(self._values_at(self.study, round(at[0]), round(at[1])) if at and self.study else "")

    def _values_at(self, study: Study, row: int, column: int) -> str:
        places = [(row, (column + shift) % COLUMNS) for shift in study.shifts]
        first, second = (eye.quality.values[at] for eye, at in zip(study.eyes, places, strict=True))
        text = f"{column % COLUMNS * 360 / COLUMNS:.0f}°, row {row}   ·   Q {first:.2f} in A, {second:.2f} in B"
        heatmap = study.heatmaps.get(self.heatmap.currentText())
        if heatmap and np.isfinite(value := heatmap.values[0][places[0]]):
            text += f"   ·   map {value:.2f}"
        return text

    def pick(self, row: float, column: float) -> None:
        for each in self.study.evidence(Arrows)[:1] if self.study else ():
            if each.surface and len(each.rows):
                along = (each.columns - column + COLUMNS / 2) % COLUMNS - COLUMNS / 2
                nearest = int(np.hypot(each.rows - row, along).argmin())
                self._mark("picked", marks.ring, (float(each.rows[nearest]), float(each.columns[nearest])))
                self.picked.emit(each, nearest)


def _caption() -> QLabel:
    made = label(wrap=False)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    made.setContentsMargins(8, 3, 4, 3)
    return made
