"""What `evaluate` returns: scored systems that can show themselves in a notebook."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from irisstudio.core.support.words import counted
from irisstudio.figures.plotting import plot_chart
from irisstudio.figures.report import chart_uri
from irisstudio.figures.table import data_frame, table_html
from irisstudio.workflows.evaluation.plots import chart_named
from irisstudio.workflows.evaluation.scored import ScoredSystem
from irisstudio.workflows.evaluation.tables import percent, table_named

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _Shown:
    """The ways to look at one evaluation or at several."""

    @property
    def _results(self) -> Sequence[ScoredSystem]:
        raise NotImplementedError

    @property
    def _main_table(self) -> str:
        return "rates" if len(self._results) == 1 else "systems"

    def plot(self, ax: "Axes | None" = None, kind: str = "det", *, measures: Sequence[str] = ()) -> "Axes":
        """Draw a plot on matplotlib axes, or on new ones, and return the axes.

        `kind` is `det`, `roc`, `cmc` or `discard`, with a line for each system; or `histogram`, `thresholds`,
        `rejection` or `det-split`, of the first system. `measures` are the quality measures of `discard`.
        Raises `IrisError` if this evaluation has no such plot.
        """
        return plot_chart(chart_named(self._results, kind, measures), ax)

    def to_frame(self, kind: str | None = None) -> Any:
        """A table as a pandas `DataFrame` with exact numbers: the rates, or for several systems a row for each.

        `kind` names another table: `systems`, `differences`, `discard`, `counts`, `rates`, `split`,
        `worst-genuine`, `worst-impostor` or `failed-images`.
        """
        table = table_named(self._results, kind or self._main_table, paths=True)
        return data_frame(table.records())

    def _repr_html_(self) -> str:
        title = f"<p><b>{escape(repr(self).strip('<>'))}</b></p>"
        if not (self._results and all(result.performance for result in self._results)):
            return title
        picture = chart_uri(chart_named(self._results, "det"))
        return f'{title}{table_html(table_named(self._results, self._main_table))}<img alt="DET" src="{picture}">'


class Evaluation(ScoredSystem, _Shown):
    """The error rates of one system: `summary()`, `distance`, the worst pairs, `plot()` and `to_frame()`."""

    @property
    def _results(self) -> Sequence[ScoredSystem]:
        return [self]

    def __repr__(self) -> str:
        failed = f", {len(self.failures):,} failed" if self.failures else ""
        return f"<Evaluation of {_name_and_eer(self)} on {counted(len(self.images), 'image')}{failed}>"


class Evaluations(list[Evaluation], _Shown):
    """Several systems on the same pairs: a list that plots and tabulates them side by side."""

    @property
    def _results(self) -> Sequence[ScoredSystem]:
        return self

    def __repr__(self) -> str:
        return f"<Evaluations of {', '.join(map(_name_and_eer, self)) or 'nothing'}>"


def _name_and_eer(result: ScoredSystem) -> str:
    rate = f"EER {percent(result.performance.curve.equal_error()[0])}%" if result.performance else "no rates"
    return f"{result.name} ({rate})"
