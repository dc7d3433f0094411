"""A plot with its legend, and a list to choose it from."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from irisstudio.figures.chart import Chart
from irisstudio.gui.glossary import terms_in
from irisstudio.gui.theme import icon
from irisstudio.gui.views.legend import Legend
from irisstudio.gui.views.plot import Plot
from irisstudio.gui.widgets.basic import choice, column, plain_tip, row


def export_button(tip: str) -> QToolButton:
    made = QToolButton()
    made.setIcon(icon("tray-arrow-up"))
    made.setToolTip(tip)
    made.setAccessibleName(tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def _explanation(chart: Chart | None) -> str:
    terms = terms_in(f"{chart.title} {chart.x.label} {chart.y.label}") if chart else ""
    return plain_tip(terms) if terms else ""


class ChartView(QWidget):
    def __init__(self, first: str | int = 0) -> None:
        """`first` is the key, or the place in the list, of what it shows until the person chooses."""
        super().__init__()
        self.chooser = choice()
        self.plot = Plot()
        self.legend = Legend()
        self.export = export_button("Export this plot as PDF, SVG or PNG, or its data as CSV")
        self._contents: Mapping[str, Chart | str] = {}
        self._first = first
        self._wanted = ""
        self.chooser.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.chooser.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.chooser.activated.connect(lambda: self.choose(self.key))
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.top_row = row(self.chooser, self.export, margin=3, spacing=3)
        self.top_row.setAlignment(self.export, Qt.AlignmentFlag.AlignRight)
        # The legend is below the plot, where a dozen names cover no line.
        self.setLayout(layout := column(self.top_row, self.plot, self.legend, spacing=0))
        layout.setStretch(1, 1)
        self.export.hide()
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)

    def offer_export(self, export: Callable[[Chart], object]) -> None:
        """Show a button that hands over the chart in view."""
        self.export.clicked.connect(lambda: self.chart and export(self.chart))
        self.export.show()

    @property
    def chart(self) -> Chart | None:
        return self.plot.content if isinstance(self.plot.content, Chart) else None

    @property
    def key(self) -> str:
        """The key of the chart that is in view."""
        return str(self.chooser.currentData())

    def set_contents(self, contents: Mapping[str, Chart | str]) -> None:
        """Charts, or messages in their place, by key. What the person chose is shown whenever it is among them.

        The list shows a chart's title, and a message's key.
        """
        keys = list(contents)
        if keys != list(self._contents):
            self.chooser.clear()
            for key in keys:
                self.chooser.addItem(key, key)
            first = self.chooser.findData(self._first) if isinstance(self._first, str) else self._first
            self.chooser.setCurrentIndex(min(max(first, 0), len(keys) - 1))
            self.chooser.setVisible(len(keys) > 1)
        for place, content in enumerate(contents.values()):
            if isinstance(content, Chart):
                self.chooser.setItemText(place, content.title)
        self._contents = contents
        self.choose(self._wanted)

    def choose(self, key: str) -> None:
        self._wanted = key
        if key in self._contents:
            self.chooser.setCurrentIndex(self.chooser.findData(key))
        self.plot.show_content(self._contents[self.key])
        self.legend.show_chart(self.chart)
        self.chooser.setToolTip(_explanation(self.chart))
        self.export.setEnabled(self.chart is not None)
