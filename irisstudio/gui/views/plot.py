"""A `Chart` in the window's theme, or a message in its place."""

from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from irisstudio.figures.chart import Chart, Rule, Series
from irisstudio.gui.theme import BLUE, GREEN, ORANGE, PURPLE, SKY, VERMILION, pen, theme, tint
from irisstudio.gui.views.picture import colour_table

SERIES = SKY, ORANGE, GREEN, PURPLE, VERMILION, BLUE


class Plot(pg.PlotWidget):
    """All text is shown as it is, never as markup."""

    clicked = Signal(float, float)

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.item: pg.PlotItem = self.getPlotItem()
        self.item.hideButtons()
        self.item.setMouseEnabled(x=False, y=False)
        self.item.layout.setContentsMargins(4, 6, 12, 2)
        self.item.showGrid(x=True, y=True, alpha=0.35)
        for side in ("bottom", "left"):
            self.item.getAxis(side).enableAutoSIPrefix(False)
            self.item.getAxis(side).setStyle(maxTickLevel=0, tickLength=0)
        self.setMinimumSize(160, 100)
        self.content: Chart | str = ""
        self.rules: dict[str, pg.InfiniteLine] = {}
        theme.changed.connect(self._draw)
        self._draw()

    def show_content(self, content: Chart | str) -> None:
        """A message says why there is nothing to plot, or what to do next."""
        if content is not self.content:
            self.content = content
            self._draw()

    def _draw(self) -> None:
        chart, colours = self.content, theme.colours
        self.setBackground(colours.panel)
        self.item.clear()
        self.rules = {}
        self.item.setVisible(isinstance(chart, Chart))
        self.viewport().update()
        if isinstance(chart, str):
            return
        (left, right), (bottom, top) = chart.x.limits, chart.y.limits
        if chart.image is not None:
            image = pg.ImageItem(chart.image[::-1], axisOrder="row-major", lut=colour_table())
            image.setRect(QRectF(left, bottom, right - left, top - bottom))
            self.item.addItem(image)
        for each in chart.series:
            self.item.plot(np.asarray(each.x, float), np.asarray(each.y, float), antialias=True, **_look(each))
        for rule in chart.rules:
            self.rules[rule.name] = pg.InfiniteLine(rule.at, 90 if rule.is_vertical else 0, rule_pen(rule))
            self.item.addItem(self.rules[rule.name])
        for side, shown in (("bottom", chart.x), ("left", chart.y)):
            axis = self.item.getAxis(side)
            axis.setLabel(escape(shown.label), color=colours.faint)
            axis.resizeEvent()  # or the new label stays where the old one was centred
            axis.setPen(colours.line)
            axis.setTextPen(colours.faint)
            axis.setTicks([list(shown.ticks)] if shown.ticks else None)
        self.item.setLimits(xMin=left, xMax=right)
        self.item.setRange(xRange=chart.x.limits, yRange=chart.y.limits, padding=0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and isinstance(self.content, Chart):
            at = self.item.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint()))
            self.clicked.emit(at.x(), at.y())

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        if isinstance(self.content, str):
            area = self.mapToScene(self.viewport().rect().adjusted(16, 0, -16, 0)).boundingRect()
            painter.setPen(QColor(theme.colours.faint))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.content)


def series_pen(series: Series) -> QPen:
    """With the dashes of the exported figure."""
    nib = pen(SERIES[series.colour], 1.8)
    if series.dashes:
        nib.setCapStyle(Qt.PenCapStyle.FlatCap)
        nib.setDashPattern(list(series.dashes))
    return nib


def rule_pen(rule: Rule) -> QPen:
    return pen(theme.colours.faint, 1, dashed=True) if rule.is_dashed else pen(theme.colours.text)


def _look(series: Series) -> dict[str, object]:
    colour = SERIES[series.colour]
    if series.is_histogram:
        return {"pen": pen(colour, 1), "stepMode": "center", "fillLevel": 0, "brush": tint(colour, 90)}
    if series.is_dots:
        size = 8 if len(series.x) == 1 else 3.5
        return {"pen": None, "symbol": "o", "symbolSize": size, "symbolPen": None, "symbolBrush": QColor(colour)}
    return {"pen": series_pen(series), "connect": "finite"}
