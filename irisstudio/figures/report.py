"""The evaluation report: one HTML file that needs nothing else."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from irisstudio.figures.charts import Chart
from irisstudio.figures.style import FAINT, SERIES, figure_bytes, new_figure


@dataclass(frozen=True)
class Table:
    """Text, ready to show in the terminal, the window or the report."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    text_columns: int = 1
    """The columns after these hold numbers."""


@dataclass(frozen=True)
class Part:
    title: str
    tables: Sequence[Table] = ()
    charts: Sequence[Chart] = ()
    details: Sequence[Table] = ()
    """Long tables, which start folded."""
    pictures: Mapping[str, Sequence[bytes]] = field(default_factory=dict)
    """PNG files, by their caption."""


def chart_svg(chart: Chart) -> bytes:
    with new_figure(5.2, 3.9) as figure:
        axes = figure.subplots()
        drawn: list[Any] = []
        for each in chart.series:
            colour = SERIES[each.colour]
            if each.is_histogram:
                drawn.append(axes.stairs(each.y, each.x, fill=True, color=colour, alpha=0.6))
            else:
                drawn += axes.plot(each.x, each.y, "--" if each.is_dashed else "-", color=colour)
        if chart.threshold is not None:
            axes.axvline(chart.threshold, color=FAINT, linestyle=":", linewidth=1)
            at_top = axes.get_xaxis_transform()
            axes.text(chart.threshold, 1, "threshold", transform=at_top, color=FAINT, size=8, ha="center", va="bottom")
        for axis, shown in ((axes.xaxis, chart.x), (axes.yaxis, chart.y)):
            if shown.ticks:
                axis.set_ticks([place for place, _ in shown.ticks], [text for _, text in shown.ticks])
        axes.set(
            title=chart.title, xlabel=chart.x.label, ylabel=chart.y.label, xlim=chart.x.limits, ylim=chart.y.limits
        )
        axes.set_axisbelow(True)
        axes.grid(True)
        names = [each.name for each in chart.series]
        figure.legend(drawn, names, loc="outside lower center", ncols=max(1, 72 // (max(map(len, names)) + 4)))
    return figure_bytes(figure, "svg")


def _data_uri(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def render_report(title: str, subtitle: str, parts: Sequence[Part]) -> str:
    from jinja2 import Environment

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["chart"] = lambda chart: _data_uri(chart_svg(chart), "svg+xml")
    environment.filters["png"] = lambda data: _data_uri(data, "png")
    template = environment.from_string((files("irisstudio.resources") / "report.html").read_text("utf-8"))
    return template.render(title=title, subtitle=subtitle, parts=parts)
