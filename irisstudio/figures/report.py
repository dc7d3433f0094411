"""The evaluation report: one HTML file that needs nothing else."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files

from irisstudio.figures.chart import Chart
from irisstudio.figures.style import draw_chart, figure_bytes, new_figure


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
        drawn, names = draw_chart(figure.subplots(), chart)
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
