"""A plot with its legend, and a list to choose it from."""

from collections.abc import Mapping
from html import escape

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from irisstudio.figures.chart import Chart, Series
from irisstudio.gui.views.plot import SERIES, Plot
from irisstudio.gui.widgets.basic import choice, column, row


def _key(mark: str, colour: str, name: str) -> str:
    return f"<span style='color: {colour}'>{mark}</span>&nbsp;{escape(name).replace(' ', '&nbsp;')}"


def _mark(series: Series) -> str:
    return "■" if series.is_histogram else "●" if series.is_dots else "╍╍" if series.is_dashed else "━━"


def _legend(chart: Chart) -> str:
    if chart.image is not None:
        return f"Dark {np.nanmin(chart.image):.2f}, bright {np.nanmax(chart.image):.2f}"
    keys = [_key(_mark(each), SERIES[each.colour], each.name) for each in chart.series if each.name]
    return " &nbsp; ".join(keys + [_key("╌╌" if each.is_dashed else "━", "", each.name) for each in chart.rules])


class ChartView(QWidget):
    def __init__(self, first: str | int = 0) -> None:
        """`first` is the title, or the place in the list, of what it shows until the person chooses."""
        super().__init__()
        self.chooser, self.plot = choice(), Plot()
        self._contents: Mapping[str, Chart | str] = {}
        self._first, self._wanted = first, ""
        self.chooser.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.chooser.textActivated.connect(self.choose)
        # Below the plot, where a dozen names cover no line.
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True, margin=2)
        self.legend.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(layout := column(row(self.chooser, margin=3), self.plot, self.legend, spacing=0))
        layout.setStretch(1, 1)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)

    @property
    def chart(self) -> Chart | None:
        return self.plot.content if isinstance(self.plot.content, Chart) else None

    def set_contents(self, contents: Mapping[str, Chart | str]) -> None:
        """Charts, or messages in their place, by title. What the person chose is shown whenever it is among them."""
        if (titles := list(contents)) != list(self._contents):
            self.chooser.clear()
            self.chooser.addItems(titles)
            self.chooser.setCurrentText(self._first if isinstance(self._first, str) else titles[: self._first + 1][-1])
            self.chooser.setVisible(len(titles) > 1)
        self._contents = contents
        self.choose(self._wanted)

    def choose(self, title: str) -> None:
        self._wanted = title
        self.chooser.setCurrentText(title)
        self.plot.show_content(self._contents[self.chooser.currentText()])
        self.legend.setText(_legend(self.chart) if self.chart else "")
        self.legend.setVisible(bool(self.legend.text()))
