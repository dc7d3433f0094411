"""One of an evaluation's charts, with a list to choose it from. Its points open their pairs."""

from collections.abc import Mapping, Sequence
from html import escape

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtWidgets import QLabel, QWidget

from irisstudio.figures.charts import Chart, Series
from irisstudio.gui.theme import pen, theme
from irisstudio.gui.views.plot import SERIES, Plot
from irisstudio.gui.widgets import choice, column, row


def _key(series: Series) -> str:
    mark = "■" if series.is_histogram else "╍╍" if series.is_dashed else "━━"
    return (
        f"<span style='color: {SERIES[series.colour]}'>{mark}</span>&nbsp;{escape(series.name).replace(' ', '&nbsp;')}"
    )


class ChartView(QWidget):
    pair_clicked = Signal(str, str)
    pair_hovered = Signal(str, str)
    left = Signal()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.chooser, self.plot = choice([title]), Plot()
        self._charts: Mapping[str, Chart] = {}
        self._names: Sequence[str] = ()
        self._ring = pg.ScatterPlotItem(size=11, brush=None)
        self.chooser.setMinimumContentsLength(22)
        self.chooser.currentIndexChanged.connect(self._draw)
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self.plot.clicked.connect(self._click)
        self.plot.scene().sigMouseMoved.connect(self._hover)
        # Below the plot, where a dozen names cover no line.
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True, margin=3)
        self.legend.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(layout := column(row(self.chooser, None, margin=4), self.plot, self.legend, spacing=0))
        layout.setStretch(1, 1)

    @property
    def chart(self) -> Chart | None:
        return self._charts.get(self.chooser.currentText())

    def set_charts(self, charts: Sequence[Chart], names: Sequence[str]) -> None:
        """`names` are the images' names by position. The chart that was shown stays, if there still is one."""
        self._charts, self._names, shown = {chart.title: chart for chart in charts}, names, self.chooser.currentText()
        self.chooser.blockSignals(True)
        self.chooser.clear()
        self.chooser.addItems(list(self._charts))
        self.chooser.setCurrentText(shown)
        self.chooser.blockSignals(False)
        self._draw()

    def _draw(self) -> None:
        plot, chart = self.plot, self.chart
        if chart is None:
            return
        plot.start("", chart.x.label, chart.y.label)
        for each in chart.series:
            if each.is_histogram:
                plot.add_histogram(each.x, each.y, "", SERIES[each.colour])
            else:
                plot.add_line(each.x, each.y, "", SERIES[each.colour], dashed=each.is_dashed)
        if chart.threshold is not None:
            plot.add_rule(chart.threshold, "threshold", place=0.96)
        for side, axis in (("bottom", chart.x), ("left", chart.y)):
            plot.item.getAxis(side).setTicks([list(axis.ticks)] if axis.ticks else None)
        plot.item.setRange(xRange=chart.x.limits, yRange=chart.y.limits, padding=0)
        plot.item.showGrid(x=True, y=True, alpha=0.35)
        self.legend.setText(" &nbsp; ".join(map(_key, chart.series)))
        self._ring.clear()
        plot.item.addItem(self._ring, ignoreBounds=True)

    def _pair_near(self, x: float, y: float) -> tuple[str, str] | None:
        """Rings the nearest point, and gives its pair."""
        found = self.chart.point_near(x, y) if self.chart else None
        if found is None:
            return None
        self._ring.setData([found[0]], [found[1]], pen=pen(theme.colours.text))
        return self._names[found[2][0]], self._names[found[2][1]]

    def _hover(self, position: QPointF) -> None:
        at = self.plot.item.getViewBox().mapSceneToView(position)
        if pair := self._pair_near(at.x(), at.y()):
            self.pair_hovered.emit(*pair)

    def leaveEvent(self, event: QEvent) -> None:
        self._ring.clear()
        self.left.emit()

    def _click(self, x: float, y: float) -> None:
        if pair := self._pair_near(x, y):
            self.pair_clicked.emit(*pair)
