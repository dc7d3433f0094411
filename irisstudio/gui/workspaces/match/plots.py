"""The plots beside the eyes: the matcher's curves, a point's surface, and the pair among all pairs."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from irisstudio.core.diagnosis.study import Distributions, Study
from irisstudio.core.match.evidence import Arrows
from irisstudio.figures.chart import Axis, Chart
from irisstudio.figures.pair_charts import AMONG, THIS_PAIR, distributions_chart, evidence_charts
from irisstudio.gui.views.chart_view import ChartView
from irisstudio.gui.widgets.basic import column

SURFACE = "Correlation surface of a point"


class Plots(QWidget):
    """Each of the three views can show any of the plots."""

    def __init__(self) -> None:
        super().__init__()
        self.views = ChartView(0), ChartView(1), ChartView(AMONG)
        self._evidence: dict[str, Chart | str] = {}
        self._among: Chart | str = ""
        self.setLayout(layout := column(*self.views, spacing=0))
        for view in self.views:
            view.plot.item.setMouseEnabled(x=True, y=False)
            layout.setStretchFactor(view, 1)
        self.setMinimumWidth(250)

    def _show(self) -> None:
        for view in self.views:
            view.set_contents(self._evidence | {AMONG: self._among})

    def show_study(self, study: Study | None) -> None:
        if study is None:
            self._evidence = dict.fromkeys(self._evidence, "")
        else:
            self._evidence = {each.title: _with_short_label(each) for each in evidence_charts(study)}
            if any(each.surface for each in study.evidence(Arrows)):
                self._evidence[SURFACE] = "Click a point on a strip."
        self._show()

    def show_surface(self, arrows: Arrows, index: int) -> None:
        assert arrows.surface
        down, along = (surface := arrows.surface(index)).shape
        across, up = (
            Axis("Steps along the angle", (-along / 2, along / 2)),
            Axis("Steps inwards", (-down / 2, down / 2)),
        )
        self._evidence[SURFACE] = Chart(SURFACE, across, up, image=surface)
        self._show()
        if all(view.chooser.currentText() != SURFACE for view in self.views):
            self.views[1].choose(SURFACE)

    def show_distributions(self, distributions: Distributions | str, study: Study | None) -> None:
        """Or why there are none."""
        self.views[-1].setToolTip("")
        if isinstance(distributions, str) or study is None:
            self._among = distributions if isinstance(distributions, str) else ""
        else:
            self._among = distributions_chart(distributions, study.comparison)
            if (distance := study.comparison.distance) is not None:
                self.views[-1].setToolTip(distributions.place(distance))
        self._show()

    def move_pair(self, distance: float | None) -> None:
        for view in self.views:
            if THIS_PAIR in view.plot.rules and distance is not None:
                view.plot.rules[THIS_PAIR].setValue(distance)


def _with_short_label(chart: Chart) -> Chart:
    """These plots are too low for what follows the comma."""
    return replace(chart, y=replace(chart.y, label=chart.y.label.partition(",")[0]))
