"""Drawing a `Chart` on matplotlib axes."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from irisstudio.core.errors import IrisError
from irisstudio.figures.chart import Chart, Series
from irisstudio.figures.style import FAINT, INK

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's set, which stays distinct under colour blindness.
SERIES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
HATCHES = "", "////"  # tell two histograms apart in grey print


def draw_chart(axes: "Axes", chart: Chart) -> tuple[list[Any], list[str]]:
    """Returns the legend's handles and names, for the caller to place."""
    if chart.image is not None:
        picture = axes.imshow(chart.image, extent=(*chart.x.limits, *chart.y.limits), aspect="auto")
        axes.figure.colorbar(picture, ax=axes)
    keys = [(_draw_series(axes, each), each.name) for each in chart.series]
    for rule in chart.rules:
        look: dict[str, Any] = {"color": FAINT, "linestyle": "--", "linewidth": 1} if rule.is_dashed else {"color": INK}
        draw_line = axes.axvline if rule.is_vertical else axes.axhline
        keys.append((draw_line(rule.at, label=rule.name, **look), rule.name))
    for axis, shown in ((axes.xaxis, chart.x), (axes.yaxis, chart.y)):
        if shown.ticks:
            axis.set_ticks([place for place, _ in shown.ticks], [text for _, text in shown.ticks])
    axes.set(title=chart.title, xlabel=chart.x.label, ylabel=chart.y.label, xlim=chart.x.limits, ylim=chart.y.limits)
    axes.grid(chart.image is None)
    return [handle for handle, name in keys if name], [name for _, name in keys if name]


def _draw_series(axes: "Axes", series: Series) -> Any:
    look: dict[str, Any] = {"color": SERIES[series.colour], "label": series.name}
    if series.is_histogram:
        hatch = HATCHES[series.number % len(HATCHES)]
        return axes.stairs(series.y, series.x, fill=not hatch, hatch=hatch, alpha=1 if hatch else 0.6, **look)
    if series.is_dots:
        return axes.plot(series.x, series.y, "o", markersize=3, **look)[0]
    return axes.plot(series.x, series.y, linestyle=(0, series.dashes or None), **look)[0]


def axes_to_draw_on(axes: "Axes | None") -> "Axes":
    """A caller's axes, or new ones from pyplot."""
    if axes is None:
        from matplotlib import pyplot

        return pyplot.subplots(layout="constrained")[1]
    if not callable(getattr(axes, "set_xlabel", None)):
        raise IrisError(f"A plot is drawn on matplotlib axes, not on {type(axes).__name__}.")
    return axes


def plot_chart(chart: Chart, axes: "Axes | None" = None) -> "Axes":
    """Draw on a caller's axes, or on new ones from pyplot, in the caller's own style.

    Lines that are already there stay in view, and the new ones take the next colours and dashes.
    """
    axes = axes_to_draw_on(axes)
    if earlier := len(axes.lines):
        across = chart.x.widened(axes.get_xlim())
        up = chart.y.widened(axes.get_ylim())
        later = [replace(each, number=each.number + earlier) for each in chart.series]
        chart = replace(chart, x=across, y=up, series=later)
    draw_chart(axes, chart)
    if axes.get_legend_handles_labels()[0]:
        for text in axes.legend().get_texts():
            text.set_parse_math(False)
    return axes
