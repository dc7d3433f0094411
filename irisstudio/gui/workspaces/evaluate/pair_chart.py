"""One of an evaluation's charts. Its points open their pairs."""

from collections.abc import Mapping, Sequence

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal

from irisstudio.figures.chart import Chart
from irisstudio.gui.theme import pen, theme
from irisstudio.gui.views.chart_view import ChartView
from irisstudio.gui.workspaces.evaluate.measure_menu import MeasureButton


class PairChart(ChartView):
    pair_clicked = Signal(str, str)
    pair_hovered = Signal(str, str)
    left = Signal()

    def __init__(self, first: str) -> None:
        super().__init__(first)
        self.measures = MeasureButton()
        self.top_row.insertWidget(1, self.measures)
        self.measures.hide()
        self._names: Sequence[str] = ()
        self._ring = pg.ScatterPlotItem(size=11, brush=None)
        self._ring.setZValue(1)
        self.plot.box.addItem(self._ring, ignoreBounds=True)
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self.plot.clicked.connect(self._click)
        self.plot.scene().sigMouseMoved.connect(self._hover)

    def set_charts(self, charts: Mapping[str, Chart], names: Sequence[str]) -> None:
        """Offer these charts. `names` are the images' names by position."""
        self._names = names
        self.set_contents(charts)

    def choose(self, key: str) -> None:
        self._ring.clear()
        super().choose(key)
        self.measures.setVisible(self.key == "discard")

    def _pair_near(self, x: float, y: float) -> tuple[str, str] | None:
        """Rings the nearest point, and gives its pair."""
        found = self.chart.point_near(x, y) if self.chart else None
        if found is None:
            return None
        self._ring.setData([found[0]], [found[1]], pen=pen(theme.colours.text))
        return self._names[found[2][0]], self._names[found[2][1]]

    def _hover(self, position: QPointF) -> None:
        at = self.plot.box.mapSceneToView(position)
        if pair := self._pair_near(at.x(), at.y()):
            self.pair_hovered.emit(*pair)

    def leaveEvent(self, event: QEvent) -> None:
        self._ring.clear()
        self.left.emit()

    def _click(self, x: float, y: float) -> None:
        if pair := self._pair_near(x, y):
            self.pair_clicked.emit(*pair)
