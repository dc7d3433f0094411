"""The row of plots under the strips: the matcher's curves, a point's surface, and the pair among all pairs."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QWidget

from irisstudio.core.arrays import Array
from irisstudio.core.match.evidence import Arrows, Curves
from irisstudio.core.match.study import Distributions, Study
from irisstudio.gui.theme import GREEN
from irisstudio.gui.views.picture import colour_table
from irisstudio.gui.views.plot import GENUINE, IMPOSTOR, Plot
from irisstudio.gui.widgets import choice, column, label, panel, plain_tip, row

SURFACE = "Correlation surface of a point"
LEGEND_ROOM = 0.6  # of the curves' height


class EvidencePlot(QWidget):
    """Shows the curves that are chosen above it; until then, those at its own place in the matcher's list."""

    def __init__(self, place: int) -> None:
        super().__init__()
        self.title, self.plot = choice(), Plot()
        self.plot.legend.setColumnCount(2)
        self.plot.item.setMouseEnabled(x=True, y=False)
        self.title.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.title.activated.connect(lambda: self.choose(self.title.currentText()))
        self.setLayout(column(self.title, self.plot, spacing=0))
        self._place, self._wanted = place, ""
        self._study: Study | None = None
        self.surface: Array | None = None

    def show_study(self, study: Study | None) -> None:
        self._study, self.surface = study, None
        if study:
            titles = [each.title for each in study.evidence(Curves)]
            titles += [SURFACE] if any(each.surface for each in study.evidence(Arrows)) else []
            if titles != list(map(self.title.itemText, range(self.title.count()))):
                self.title.clear()
                self.title.addItems(titles)
                self.title.setCurrentIndex(min(self._place, len(titles) - 1))
        self.choose(self._wanted)

    def choose(self, title: str) -> None:
        self._wanted = title
        self.title.setCurrentText(title)
        if self._study is None:
            self.plot.show_message("")
        elif self.title.currentText() == SURFACE:
            self._draw_surface()
        else:
            self._draw_curves(self._study)

    def _draw_curves(self, study: Study) -> None:
        curves = study.evidence(Curves)[self.title.currentIndex()]
        self.plot.show_curves(replace(curves, y_label=curves.y_label.partition(",")[0]), titled=False)
        self.plot.setToolTip(plain_tip(f"{curves.y_label} against {curves.x_label}"))
        if self.plot.legend.items:
            self._leave_room_for_legend()
        if curves.y_label == "Distance":
            self.plot.add_rule(study.comparison.threshold, "threshold", vertical=False, place=0.15)

    def _leave_room_for_legend(self) -> None:
        if bounds := self.plot.item.getViewBox().childrenBounds()[1]:
            low, high = bounds
            self.plot.item.setYRange(low, high + LEGEND_ROOM * (high - low))

    def _draw_surface(self) -> None:
        if self.surface is None:
            self.plot.show_message("Click a point on a strip.")
            return
        low, high = float(np.nanmin(self.surface)), float(np.nanmax(self.surface))
        self.plot.start(f"{low:.2f} dark, {high:.2f} bright", "Steps along the angle", "Steps inwards")
        height, width = self.surface.shape
        image = pg.ImageItem(self.surface[::-1], axisOrder="row-major", levels=(low, high), lut=colour_table())
        image.setRect(QRectF(-width / 2, -height / 2, width, height))
        self.plot.item.addItem(image)


class PlotRow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.evidence = EvidencePlot(0), EvidencePlot(1)
        self.among = Plot()
        self._pair_rule: pg.InfiniteLine | None = None
        heading = label("Among the project's pairs", wrap=False)
        heading.setContentsMargins(8, 0, 0, 0)
        heading.setFixedHeight(self.evidence[0].title.sizeHint().height())
        self._others = self.evidence[1], panel(column(heading, self.among, spacing=0))
        layout = row(self.evidence[0], *self._others, spacing=1)
        for place in range(3):
            layout.setStretch(place, 1)
        self.setLayout(layout)

    def show_study(self, study: Study | None) -> None:
        for each in self.evidence:
            each.show_study(study)

    def widen(self, is_wide: bool) -> None:
        """Give the whole row to the first plot."""
        for other in self._others:
            other.setVisible(not is_wide)

    def show_surface(self, arrows: Arrows, index: int) -> None:
        assert arrows.surface
        surface = arrows.surface(index)
        for each in self.evidence:
            each.surface = surface
            if each is self.evidence[1] or each.title.currentText() == SURFACE:
                each.choose(SURFACE)

    def move_pair(self, distance: float | None) -> None:
        if self._pair_rule and distance is not None:
            self._pair_rule.setValue(distance)

    def show_distributions(self, distributions: Distributions | str, study: Study | None) -> None:
        """Or why there are none."""
        self.among.setToolTip("")
        self._pair_rule = None
        if isinstance(distributions, str):
            self.among.show_message(distributions)
            return
        self.among.start("", "Distance", "Pairs (%)")
        self.among.legend.setOffset((2, 1))
        edges, kinds = distributions.histograms()
        for kind, (caption, heights) in kinds.items():
            self.among.add_histogram(edges, heights, caption, GENUINE if kind == "genuine" else IMPOSTOR)
        self.among.item.setYRange(0, (1 + LEGEND_ROOM) * max(heights.max() for _, heights in kinds.values()))
        if study:
            self.among.add_rule(study.comparison.threshold, "threshold", place=0.27)
            if (distance := study.comparison.distance) is not None:
                self._pair_rule = self.among.add_rule(distance, "this pair", GREEN, place=0.42)
                self.among.setToolTip(distributions.place(distance))
