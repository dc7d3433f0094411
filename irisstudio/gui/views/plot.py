"""A `Chart` in the window's theme, or a message in its place."""

from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from irisstudio.figures.chart import Axis, Chart, Rule, Series
from irisstudio.gui import steps
from irisstudio.gui.theme import BLUE, GREEN, ORANGE, PURPLE, SKY, VERMILION, pen, theme, tint
from irisstudio.gui.views.frame import AxisSide, Frame
from irisstudio.gui.views.sheet import colour_table

SERIES = SKY, ORANGE, GREEN, PURPLE, VERMILION, BLUE
GRID_ALPHA = 90


class Plot(pg.GraphicsView):
    """All text is shown as it is, never as markup."""

    clicked = Signal(float, float)

    def __init__(self) -> None:
        super().__init__()
        self.frame = Frame()
        self.setCentralItem(self.frame)
        self.frame.grid.setContentsMargins(4, 6, 12, 2)
        self.box = self.frame.box
        self.box.setMouseEnabled(x=False, y=False)
        self.box.disableAutoRange()
        self._items: list[pg.GraphicsObject] = []
        self.setMinimumSize(160, 100)
        self.content: Chart | str = ""
        self.rules: dict[str, pg.InfiniteLine] = {}
        theme.changed.connect(self._draw_soon)
        self._draw()

    def show_content(self, content: Chart | str) -> None:
        """Show a chart, or a message that says why there is none."""
        if content is not self.content:
            self.content = content
            self._draw_soon()

    def _draw_soon(self) -> None:
        """In a step of its own, since drawing is slow, and several plots may change several times at once."""
        steps.drop(self)
        steps.add(self, self._draw)

    def _draw(self) -> None:
        chart = self.content
        self.setBackground(theme.colours.panel)
        while self._items:
            self.box.removeItem(self._items.pop())
        self.rules = {}
        self.frame.setVisible(isinstance(chart, Chart))
        self.viewport().update()
        if isinstance(chart, Chart):
            self._draw_data(chart)
            self._draw_axis("bottom", chart.x)
            self._draw_axis("left", chart.y)
            self.box.setLimits(xMin=chart.x.limits[0], xMax=chart.x.limits[1])
            self.box.setRange(xRange=chart.x.limits, yRange=chart.y.limits, padding=0)

    def _draw_data(self, chart: Chart) -> None:
        left, right = chart.x.limits
        bottom, top = chart.y.limits
        if chart.image is not None:
            image = pg.ImageItem(chart.image[::-1], axisOrder="row-major", lut=colour_table())
            image.setRect(QRectF(left, bottom, right - left, top - bottom))
            self._items.append(image)
        for each in chart.series:
            x, y = np.asarray(each.x, float), np.asarray(each.y, float)
            self._items.append(pg.PlotDataItem(x, y, antialias=True, **_look(each)))
        for rule in chart.rules:
            self.rules[rule.name] = pg.InfiniteLine(rule.at, 90 if rule.is_vertical else 0, rule_pen(rule))
            self._items.append(self.rules[rule.name])
        for item in self._items:
            self.box.addItem(item)

    def _draw_axis(self, side: AxisSide, shown: Axis) -> None:
        colours = theme.colours
        axis = self.frame.axis(side)
        axis.setStyle(maxTickLevel=0, tickLength=0)
        axis.setGrid(GRID_ALPHA)
        axis.setZValue(self.box.zValue() - 1)  # its grid lies behind the data
        axis.setLabel(escape(shown.label), color=colours.faint)
        axis.resizeEvent()  # or the new label stays where the old one was centred
        axis.setPen(colours.line)
        axis.setTextPen(colours.faint)
        axis.setTicks([list(shown.ticks)] if shown.ticks else None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and isinstance(self.content, Chart):
            at = self.box.mapSceneToView(self.mapToScene(event.position().toPoint()))
            self.clicked.emit(at.x(), at.y())

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        if isinstance(self.content, str):
            area = self.mapToScene(self.viewport().rect().adjusted(16, 0, -16, 0)).boundingRect()
            painter.setPen(QColor(theme.colours.faint))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.content)


def series_pen(series: Series) -> QPen:
    """A pen with the series' colour, and the dashes that it has in an exported figure."""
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
