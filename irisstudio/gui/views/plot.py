"""A plot in the window's theme, with labelled axes, a legend and an empty state."""

from collections.abc import Callable
from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from irisstudio.core.arrays import Array
from irisstudio.core.match.evidence import Curves
from irisstudio.gui.theme import BLUE, GREEN, ORANGE, PURPLE, SKY, VERMILION, pen, theme, tint

SERIES = (SKY, ORANGE, GREEN, PURPLE, VERMILION, BLUE, "#999999", "#B8A900")
GENUINE, IMPOSTOR = SKY, ORANGE


class _Swatch(pg.ItemSample):
    """A legend's key, no taller than its text."""

    def __init__(self, item: pg.PlotDataItem) -> None:
        super().__init__(item)
        self.setFixedHeight(16)

    def paint(self, painter: QPainter, *_: object) -> None:
        look = self.item.opts
        if look["symbol"]:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(pg.mkBrush(look["symbolBrush"]))
            painter.drawEllipse(7, 5, 6, 6)
            return
        painter.setPen(pg.mkPen(look["pen"]))
        if look["fillLevel"] is None:
            painter.drawLine(2, 8, 18, 8)
        else:
            painter.setBrush(pg.mkBrush(look["fillBrush"]))
            painter.drawRect(4, 4, 13, 8)


class Plot(pg.PlotWidget):
    """Call `start`, then add lines, dots, histograms and rules. All text is shown as it is, never as markup."""

    clicked = Signal(float, float)

    def __init__(self, message: str = "") -> None:
        super().__init__(enableMenu=False)
        self.item: pg.PlotItem = self.getPlotItem()
        self.item.hideButtons()
        for side in ("bottom", "left"):
            self.item.getAxis(side).enableAutoSIPrefix(False)
        self.item.setMouseEnabled(x=False, y=False)
        self.item.layout.setContentsMargins(4, 6, 12, 4)
        self.legend = self.item.addLegend(offset=(-2, 1), verSpacing=-4, labelTextSize="8pt", sampleType=_Swatch)
        self.setMinimumSize(160, 120)
        self._texts = "", "", ""
        self._series = 0
        self._recolour: list[Callable[[], object]] = []
        self.message = ""
        theme.changed.connect(self._restyle)
        self.show_message(message)

    def start(self, title: str = "", x_label: str = "", y_label: str = "") -> None:
        """Empty the plot and name it and its axes."""
        self.item.clear()
        self.item.enableAutoRange()
        self._texts, self._series, self._recolour, self.message = (title, x_label, y_label), 0, [], ""
        self.item.setVisible(True)
        self._restyle()

    def show_message(self, message: str) -> None:
        """Say why there is nothing to plot, or what to do next."""
        self.start()
        self.message = message
        self.item.setVisible(False)
        self.viewport().update()

    def show_curves(self, curves: Curves, *, titled: bool = True) -> None:
        self.start(curves.title if titled else "", curves.x_label, curves.y_label)
        marks = curves.marks or {}
        is_named = len(curves.lines) + len(marks) > 1
        for name, (x, y) in curves.lines.items():
            self.add_line(x, y, name if is_named else "")
        for name, (x, y) in marks.items():
            self.add_dots(x, y, name if is_named else "", size=3.5)

    def add_line(self, x: Array, y: Array, name: str = "", colour: str = "", *, dashed: bool = False) -> None:
        """NaN leaves a gap. A line with a name is in the legend; one with no colour takes the next."""
        self._add(x, y, name, pen=pen(colour or self._next_colour(), dashed=dashed), connect="finite")

    def add_dots(self, x: Array, y: Array, name: str = "", colour: str = "", size: float = 5) -> None:
        brush = QColor(colour or self._next_colour())
        self._add(x, y, name, pen=None, symbol="o", symbolSize=size, symbolPen=None, symbolBrush=brush)

    def add_histogram(self, edges: Array, heights: Array, name: str = "", colour: str = "") -> None:
        """`edges` has one more value than `heights`."""
        colour = colour or self._next_colour()
        self._add(edges, heights, name, pen=pen(colour, 1), stepMode="center", fillLevel=0, brush=tint(colour, 90))

    def add_rule(
        self, at: float, text: str = "", colour: str = "", *, vertical: bool = True, place: float = 0.9
    ) -> pg.InfiniteLine:
        """A line across the plot, dashed grey unless it has a colour, with its text `place` of the way along."""
        rule = pg.InfiniteLine(at, 90 if vertical else 0)
        caption = rule.label = pg.InfLineLabel(rule, text.replace("{", "{{").replace("}", "}}"), position=place)
        caption.anchors = [(0, 0.5), (1, 0.5)] if vertical else [(0.5, 0), (0.5, 1)]

        def recolour() -> None:
            rule.setPen(pen(colour or theme.colours.faint, 1.5 if colour else 1, dashed=not colour))
            caption.setColor(colour or theme.colours.faint)

        recolour()
        self._recolour.append(recolour)
        self.item.addItem(rule)
        return rule

    def _add(self, x: Array, y: Array, name: str, **look: object) -> None:
        self.item.plot(np.asarray(x, float), np.asarray(y, float), name=escape(name) or None, antialias=True, **look)

    def _next_colour(self) -> str:
        self._series += 1
        return SERIES[(self._series - 1) % len(SERIES)]

    def _restyle(self) -> None:
        colours = theme.colours
        title, x_label, y_label = map(escape, self._texts)
        self.setBackground(colours.panel)
        self.item.setTitle(title or None, color=colours.text, size="9pt")
        self.legend.setLabelTextColor(colours.text)
        self.legend.setBrush(tint(colours.panel, 190))
        for _, name in self.legend.items:
            name.setText(name.text, color=colours.text)
        for side, text in (("bottom", x_label), ("left", y_label)):
            axis = self.item.getAxis(side)
            axis.setStyle(maxTickLevel=1)
            axis.setLabel(text, color=colours.faint)
            axis.setPen(colours.line)
            axis.setTextPen(colours.faint)
        for recolour in self._recolour:
            recolour()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self.message:
            at = self.item.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint()))
            self.clicked.emit(at.x(), at.y())

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        if self.message:
            area = self.mapToScene(self.viewport().rect().adjusted(16, 0, -16, 0)).boundingRect()
            painter.setPen(QColor(theme.colours.faint))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message)
