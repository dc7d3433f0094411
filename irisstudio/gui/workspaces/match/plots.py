"""The plots beside the eyes: the matcher's curves, a point's surface, and the pair among all pairs."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from irisstudio.core.diagnosis.study import Distributions, Study
from irisstudio.core.match.base import Comparison
from irisstudio.core.match.evidence import Arrows
from irisstudio.figures.chart import Axis, Chart
from irisstudio.figures.pair_charts import AMONG, THIS_PAIR, distributions_chart, evidence_charts
from irisstudio.gui.views.chart_view import ChartView
from irisstudio.gui.widgets.basic import column

SURFACE = "Correlation surface of a point"


class Plots(QWidget):
    """Each of the two views can show any of the plots."""

    def __init__(self, export: Callable[[Chart], object]) -> None:
        super().__init__()
        self.views = ChartView(0), ChartView(AMONG)
        self._evidence: dict[str, Chart | str] = {}
        self._among: Chart | str = ""
        self.setLayout(layout := column(*self.views, spacing=0))
        for view in self.views:
            view.plot.box.setMouseEnabled(x=True, y=False)
            view.offer_export(export)
            layout.setStretchFactor(view, 1)
        self.setMinimumWidth(250)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        if self.isHidden():
            return
        self.views[0].setVisible(bool(self._evidence))
        for view in self.views:
            view.set_contents(self._evidence | {AMONG: self._among})

    def show_study(self, study: Study | None) -> None:
        if study is None:
            self._evidence = dict.fromkeys(self._evidence, "")
        else:
            self._evidence = {each.title: each for each in evidence_charts(study)}
            if any(each.surface for each in study.evidence(Arrows)):
                self._evidence[SURFACE] = "Show the points and arrows (O), and click one on a strip."
        self._show()

    def show_surface(self, arrows: Arrows, index: int) -> None:
        assert arrows.surface
        surface = arrows.surface(index)
        down, along = surface.shape
        across = Axis("Steps along the angle", (-along / 2, along / 2))
        up = Axis("Steps inwards", (-down / 2, down / 2))
        self._evidence[SURFACE] = Chart(SURFACE, across, up, image=surface)
        self._show()
        if all(view.key != SURFACE for view in self.views):
            self.views[0].choose(SURFACE)

    def show_distributions(self, distributions: Distributions | str, comparison: Comparison | None) -> None:
        """Or why there are none."""
        if comparison is None:
            self._among = ""
        elif isinstance(distributions, str):
            self._among = distributions
        else:
            self._among = distributions_chart(distributions, comparison)
        self._show()

    def move_pair(self, score: float | None) -> None:
        for view in self.views:
            if THIS_PAIR in view.plot.rules and score is not None:
                view.plot.rules[THIS_PAIR].setValue(score)
