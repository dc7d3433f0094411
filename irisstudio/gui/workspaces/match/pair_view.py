"""Both eyes and both strips, lined up at the best rotation, with the matcher's evidence and one cursor."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from irisstudio.core.arrays import Array
from irisstudio.core.diagnosis.study import PairMap, Study
from irisstudio.core.match.evidence import Arrows, Points
from irisstudio.core.normalize import COLUMNS, ROWS, to_image, to_strip
from irisstudio.figures.pair import shown_turn
from irisstudio.gui.model.document import Document
from irisstudio.gui.views.colour_bar import ColourBar
from irisstudio.gui.views.dots import dots
from irisstudio.gui.views.picture import Overlay, Tool
from irisstudio.gui.views.sheet import colour_table
from irisstudio.gui.views.strip import StripView
from irisstudio.gui.views.tools.brush import Brush, BrushTool
from irisstudio.gui.views.tools.correct import CorrectTool
from irisstudio.gui.widgets.basic import choice, column, label, panel, plain_tip, row, set_role
from irisstudio.gui.workspaces.match import marks
from irisstudio.gui.workspaces.match.fixed_document import FixedDocument, is_outside
from irisstudio.gui.workspaces.match.search_layer import SearchDocument
from irisstudio.gui.workspaces.match.turned_eye import TurnedEyeView
from irisstudio.workflows.privacy import file_name

DENSE_POINTS = 600
CAPTION_NAME_WIDTH = 170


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

    def __init__(self, brush: Brush) -> None:
        super().__init__()
        self.documents: list[Document] = []
        self.study: Study | None = None
        self.shows_masks = True
        self.shows_marks = False
        self._shows_map = True
        self._covers_eyes = False
        self._always_turns = False
        self._wanted_map = ""
        self._order = 0, 1
        """The side of the pair that each place shows; a blink exchanges them."""
        self._brush = brush
        self._paints = False
        self._tools_edit: list[bool | None] = [None, None]
        """For each place, whether its tools are those that edit."""
        self.eye_views = TurnedEyeView(), TurnedEyeView()
        self.strip_views = StripView(), StripView()
        self.captions = _caption(), _caption()
        self._own_overlays = {view: dict(view.overlays) for view in (*self.eye_views, *self.strip_views)}
        self._sides = [panel(column(*each, spacing=0)) for each in zip(self.captions, self.eye_views, strict=True)]
        self.eyes = panel(row(*self._sides, spacing=4))
        self.strips = panel(column(*self.strip_views, spacing=0))
        for view in self._own_overlays:  # so that a map colours the texture and leaves its contrast
            view.heatmap.blending = QPainter.CompositionMode.CompositionMode_Multiply
            view.heatmap.opacity = 1
        self._build_key()
        self._link_views()

    def _build_key(self) -> None:
        self.maps = choice()
        self.maps.setFixedWidth(290)
        self.maps.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.maps.activated.connect(self._choose_map)
        self.colour_bar = ColourBar()
        self.colour_bar.setFixedWidth(120)
        self.readout = _caption()
        set_role(self.readout, "faint")
        self._key = row(self.maps, self.colour_bar, self.readout, spacing=12)
        self._key.setStretchFactor(self.readout, 1)
        self.setLayout(self._key)
        self.setContentsMargins(8, 2, 8, 2)
        self.setMinimumHeight(self.colour_bar.height() + 4)

    def _link_views(self) -> None:
        for place, (eye_view, strip_view) in enumerate(zip(self.eye_views, self.strip_views, strict=True)):
            eye_view.framed.connect(self.eye_views[1 - place].show_frame)
            strip_view.moved.connect(partial(self._follow_strip, strip_view))
            eye_view.hovered.connect(partial(self._hover_eye, place))
            strip_view.hovered.connect(lambda x, y: self.point_at((y, x)))
            strip_view.setMinimumHeight(50)
            strip_view.set_margins(top=3)
            for view in (eye_view, strip_view):
                view.left.connect(partial(self.point_at, None))

    def _follow_strip(self, moved: StripView) -> None:
        for view in self.strip_views:
            view.show_area(moved.area)

    def add_to_key(self, widget: QWidget) -> None:
        self._key.addWidget(widget)

    def fit(self) -> None:
        for eye_view, strip_view in zip(self.eye_views, self.strip_views, strict=True):
            eye_view.fit_iris()
            strip_view.fit()

    def bind(self, documents: list[Document]) -> None:
        """Show these documents: A and B, or A alone."""
        self.documents = documents
        self._order = 0, 1
        for widget in (self._sides[1], self.strip_views[1]):
            widget.setVisible(len(documents) != 1)
        self.show_study(None)

    # What is shown

    def blink(self, exchanged: bool) -> None:
        order = (1, 0) if exchanged else (0, 1)
        if order != self._order and len(self.documents) == 2:
            self._order = order
            self.redraw()

    def show_masks(self, shown: bool) -> None:
        self.shows_masks = shown
        self.redraw()

    def show_map(self, shown: bool) -> None:
        self._shows_map = shown
        self.redraw()

    def show_marks(self, shown: bool) -> None:
        self.shows_marks = shown
        self.redraw()

    def cover_eyes(self, covered: bool) -> None:
        """Lay the map and the points on the eyes too, or take them off so that the edges can be judged."""
        self._covers_eyes = covered
        self.redraw()

    def always_turn(self, always: bool) -> None:
        self._always_turns = always
        self.redraw()

    @property
    def map_key(self) -> str:
        """The key of the study's map that is in view; empty if none is."""
        return (self.maps.currentData() or "") if self._shows_map else ""

    @property
    def _map(self) -> PairMap | None:
        return self.study.maps.get(self.map_key) if self.study else None

    def next_map(self) -> None:
        if self.maps.count():
            self.maps.setCurrentIndex((self.maps.currentIndex() + 1) % self.maps.count())
            self._choose_map()

    def _choose_map(self) -> None:
        self._wanted_map = self.maps.currentData()
        self.redraw()

    def show_study(self, study: Study | None) -> None:
        self.study = study
        if study and not self._is_dragging:
            self._list_maps(study)
        self.redraw()

    def _list_maps(self, study: Study) -> None:
        listed = [self.maps.itemText(place) for place in range(self.maps.count())]
        if listed != [each.title for each in study.maps.values()]:
            self.maps.clear()
            for key, each in study.maps.items():
                self.maps.addItem(each.title, key)
            self.maps.setCurrentIndex(max(self.maps.findData(self._wanted_map), 0))

    @property
    def _is_dragging(self) -> bool:
        return any(each.is_dragging for each in self.documents)

    # Tools

    def is_editable(self, side: int) -> bool:
        return not isinstance(self.documents[side], FixedDocument)

    def use_brush(self, paints: bool) -> None:
        self._paints = paints
        self._tools_edit = [None, None]
        self.redraw()

    def _give_tools(self, place: int, edits: bool) -> None:
        if edits == self._tools_edit[place]:
            return
        self._tools_edit[place] = edits
        eye_view, strip_view = self.eye_views[place], self.strip_views[place]
        if edits and self._paints:
            eye_view.set_tool(BrushTool(eye_view, self._brush, _is_assisted))
            strip_view.set_tool(BrushTool(strip_view, self._brush, _is_assisted))
        else:
            eye_view.set_tool(CorrectTool(eye_view, _is_assisted) if edits else Tool())
            strip_view.set_tool(PointPicker(self))

    # Drawing

    def redraw(self) -> None:
        shown = self._map
        self.maps.setVisible(self._shows_map and self.maps.count() > 0)
        self.maps.setEnabled(self.study is not None)
        self.colour_bar.setVisible(shown is not None)
        if shown:
            self.maps.setToolTip(plain_tip(shown.title))
            self.colour_bar.set_scale("", shown.low, shown.high, shown.colours)
        for place, side in enumerate(self._order[: len(self.documents)]):
            self._draw_place(place, side)

    def _draw_place(self, place: int, side: int) -> None:
        """Draw A (side 0) or B in the first or the second place on screen: its caption, eye and strip."""
        study = self.study
        document = self.documents[side]
        letter = "AB"[side]
        eye_view, strip_view = self.eye_views[place], self.strip_views[place]
        self._write_caption(self.captions[place], letter, document)
        strip_view.shift = study.shifts[side] if study else 0
        strip_view.letter = letter
        turn = 0 if study is None else study.comparison.rotation_deg if self._always_turns else shown_turn(study)
        eye_view.turn(side * turn)
        for view in (eye_view, strip_view):
            view.bind(document)
            view.on_analysed()
            cursor = {name: overlay for name, overlay in view.overlays.items() if name == "cursor"}
            view.overlays = (self._own_overlays[view] if self.shows_masks else {}) | cursor
            _lay_map(view, self._map if view is strip_view or self._covers_eyes else None, side)
            view.redraw()
        self._give_tools(place, self.is_editable(side))
        if study and self.shows_marks and not self._is_dragging:
            self._lay_marks(study, place)

    def _write_caption(self, caption: QLabel, letter: str, document: Document) -> None:
        note = document.image.eye or "no eye label"
        if isinstance(document, SearchDocument) and document.own is not None:
            note = "trial"
        elif is_outside(document):
            note = f"{document.image.eye}, not in the project" if document.image.eye else "not in the project"
        name = self.fontMetrics().elidedText(file_name(document.name), Qt.TextElideMode.ElideMiddle, CAPTION_NAME_WIDTH)
        caption.setText(f"{letter}   {name}  ·  {note}")
        caption.setToolTip(plain_tip(document.name))

    def _on_eye(self, place: int, rows: Array, columns: Array) -> Array:
        assert self.study
        side = self._order[place]
        return np.stack(to_image(self.study.eyes[side].segmentation, rows, columns + self.study.shifts[side]), -1)

    def _lay_marks(self, study: Study, place: int) -> None:
        """Lay the matcher's points and arrows over the strip and the eye in one place."""
        on_strip = self.strip_views[place].overlays
        on_eye = self.eye_views[place].overlays if self._covers_eyes else {}
        if points := study.evidence(Points):
            rows = np.concatenate([each.rows for each in points])
            columns = np.concatenate([each.columns for each in points])
            size = 1.3 if len(rows) > DENSE_POINTS else 2.2
            on_strip["points"] = dots(columns, rows, size=size)
            x, y = self._on_eye(place, rows, columns).T
            on_eye["points"] = dots(x, y, size=size)
        shows_a = self._order[place] == 0
        for each in study.evidence(Arrows)[:1] if shows_a else ():
            ends = (each.rows, each.columns), (each.rows + each.down, each.columns + each.along)
            on_strip["arrows"] = marks.arrow_overlay(*(np.stack([columns, rows], 1) for rows, columns in ends))
            on_eye["arrows"] = marks.arrow_overlay(*(self._on_eye(place, *end) for end in ends))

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
        if at and self.study:
            self.readout.setText(self._values_at(self.study, round(at[0]), round(at[1])))
        else:
            self.readout.setText("")

    def _values_at(self, study: Study, row: int, column: int) -> str:
        places = [(row, (column + shift) % COLUMNS) for shift in study.shifts]
        first, second = (eye.quality.values[at] for eye, at in zip(study.eyes, places, strict=True))
        text = f"{column % COLUMNS * 360 / COLUMNS:.0f}°, row {row}   ·   Q {first:.2f} in A, {second:.2f} in B"
        if self._map and np.isfinite(value := self._map.values[0][places[0]]):
            text += f"   ·   map {value:.2f}"
        return text

    def pick(self, row: float, column: float) -> None:
        for each in self.study.evidence(Arrows)[:1] if self.study and self.shows_marks else ():
            if each.surface and len(each.rows):
                along = (each.columns - column + COLUMNS / 2) % COLUMNS - COLUMNS / 2
                nearest = int(np.hypot(each.rows - row, along).argmin())
                self._mark("picked", marks.ring, (float(each.rows[nearest]), float(each.columns[nearest])))
                self.picked.emit(each, nearest)


def _lay_map(view: TurnedEyeView | StripView, shown: PairMap | None, side: int) -> None:
    if shown is None:
        view.show_heatmap(None)
        return
    opacity = shown.opacity(np.linspace(shown.low, shown.high, 256))
    view.show_heatmap(shown.values[side], shown.low, shown.high, np.c_[colour_table(shown.colours), 255 * opacity])


def _is_assisted() -> bool:
    """Every edit here is made with a distance in view."""
    return True


def _caption() -> QLabel:
    made = label(wrap=False)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    made.setContentsMargins(8, 3, 4, 3)
    return made
