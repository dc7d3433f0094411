"""A view box with only the axes that are asked for."""

from typing import Literal

import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsGridLayout

from irisstudio.gui.theme import theme

AxisSide = Literal["left", "bottom"]
CELLS = {"left": (0, 0), "bottom": (1, 1)}


class Frame(pg.GraphicsWidget):
    """pyqtgraph's `PlotItem` builds four axes and a hidden form of options, which made a tab slow to open."""

    def __init__(self) -> None:
        super().__init__()
        self.box = pg.ViewBox(parent=self, enableMenu=False)
        self._axes: dict[AxisSide, pg.AxisItem] = {}
        self.grid = QGraphicsGridLayout()
        self.grid.setContentsMargins(1, 1, 1, 1)
        self.grid.setSpacing(0)
        self.grid.addItem(self.box, 0, 1)
        self.grid.setRowStretchFactor(0, 100)
        self.grid.setColumnStretchFactor(1, 100)
        self.setLayout(self.grid)

    def axis(self, side: AxisSide) -> pg.AxisItem:
        """The axis on one side, which is added when it is first asked for."""
        if side not in self._axes:
            colour = theme.colours.faint
            self._axes[side] = pg.AxisItem(side, pen=colour, textPen=colour, linkView=self.box, parent=self)
            self._axes[side].enableAutoSIPrefix(False)  # once only: with a label in place, this call would rescale it
            self.grid.addItem(self._axes[side], *CELLS[side])
        return self._axes[side]

    def restyle(self) -> None:
        for axis in self._axes.values():
            axis.setPen(theme.colours.faint)
            axis.setTextPen(theme.colours.faint)
