"""The plots of evaluations, by name: the same ones in the window, the report and exported figures."""

from collections.abc import Callable, Sequence

from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.discard import DiscardCurve
from irisstudio.core.metrics.performance import Performance
from irisstudio.figures import evaluation_charts
from irisstudio.figures.chart import Chart
from irisstudio.workflows.evaluation.measures import check_measures, measure_titles
from irisstudio.workflows.evaluation.scored import ScoredSystem
from irisstudio.workflows.evaluation.tables import percent

SHARED_PLOTS = "det", "roc", "cmc", "discard"
"""These have a line for each system."""
USUAL_MEASURES = "quality", "usable_area", "sharpness"
"""What one system's plot of error against discard shows unless asked. Several systems show the first alone."""


def _histogram(result: ScoredSystem) -> Chart | None:
    return evaluation_charts.histogram_chart(result.performance) if result.performance else None


def _thresholds(result: ScoredSystem) -> Chart | None:
    return evaluation_charts.threshold_chart(result.performance) if result.performance else None


def _rejection(result: ScoredSystem) -> Chart | None:
    return evaluation_charts.rejection_chart(result.rejection) if result.rejection else None


def _det_by_split(result: ScoredSystem) -> Chart | None:
    parts = {name: part for name, part in result.splits.items() if part}
    return evaluation_charts.det_chart(parts, f"DET by {result.trials.plan.split}") if parts else None


OWN_PLOTS: dict[str, Callable[[ScoredSystem], Chart | None]] = {
    "histogram": _histogram,
    "thresholds": _thresholds,
    "rejection": _rejection,
    "det-split": _det_by_split,
}
_NEEDS = {"discard": "quality=True", "rejection": "quality=True", "det-split": "a split"}


def usual_measures(system_count: int) -> Sequence[str]:
    return USUAL_MEASURES if system_count == 1 else USUAL_MEASURES[:1]


def discard_plot(results: Sequence[ScoredSystem], measures: Sequence[str] = ()) -> Chart | None:
    """A curve for each measure of each system, named with its partial area."""
    measured = [result for result in results if result.discard]
    if not measured:
        return None
    chosen = check_measures(measures) or usual_measures(len(measured))
    titles = measure_titles()
    curves: dict[str, DiscardCurve] = {}
    for result in measured:
        prefix = f"{result.name}: " if len(measured) > 1 else ""
        curves |= {prefix + titles[measure]: result.discard[measure] for measure in chosen}
    first = measured[0]
    if len(measured) == 1:
        curves["Best possible"] = first.best_discard
    assert first.performance
    named = {f"{name} (pAUC {percent(curve.partial_area)}%)": curve for name, curve in curves.items()}
    return evaluation_charts.discard_chart(named, first.performance.statistics.discard_far)


def _shared_chart(results: Sequence[ScoredSystem], kind: str, measures: Sequence[str]) -> Chart | None:
    if kind == "discard":
        return discard_plot(results, measures)
    draw: dict[str, Callable[[dict[str, Performance]], Chart]]
    draw = {"det": evaluation_charts.det_chart, "roc": evaluation_charts.roc_chart, "cmc": evaluation_charts.cmc_chart}
    performances = {result.name: result.performance for result in results if result.performance}
    return draw[kind](performances) if performances else None


def shared_charts(results: Sequence[ScoredSystem], measures: Sequence[str] = ()) -> dict[str, Chart]:
    return {kind: chart for kind in SHARED_PLOTS if (chart := _shared_chart(results, kind, measures))}


def own_charts(result: ScoredSystem) -> dict[str, Chart]:
    return {kind: chart for kind, draw in OWN_PLOTS.items() if (chart := draw(result))}


def chart_named(results: Sequence[ScoredSystem], kind: str, measures: Sequence[str] = ()) -> Chart:
    """A plot of all the systems, or one of the first system's own."""
    if kind not in (*SHARED_PLOTS, *OWN_PLOTS):
        raise IrisError(f"There is no plot named '{kind}'; there are {', '.join([*SHARED_PLOTS, *OWN_PLOTS])}.")
    if not results[0].performance:
        raise IrisError(results[0].why_no_rates)
    chart = OWN_PLOTS[kind](results[0]) if kind in OWN_PLOTS else _shared_chart(results, kind, measures)
    if chart is None:
        raise IrisError(f"The plot '{kind}' needs an evaluation made with {_NEEDS[kind]}.")
    return chart
