"""The evaluation report: one HTML file that needs nothing else."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files

from irisstudio.figures.chart import Chart
from irisstudio.figures.export import chart_figure
from irisstudio.figures.style import Provenance, figure_bytes
from irisstudio.figures.table import Table, table_html

CHART_INCHES = 4.6, 3.2


@dataclass(frozen=True)
class ReportPart:
    """One section of the report."""

    title: str
    tables: Sequence[Table] = ()
    charts: Sequence[Chart] = ()
    details: Sequence[Table] = ()
    """Long tables, which start folded."""
    pictures: Mapping[str, Sequence[bytes]] = field(default_factory=dict)
    """PNG files, by their caption."""


def _data_uri(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def chart_uri(chart: Chart) -> str:
    """The chart as the source of an HTML image."""
    return _data_uri(figure_bytes(chart_figure(chart, CHART_INCHES, with_title=True), "svg"), "svg+xml")


def render_report(title: str, subtitle: str, parts: Sequence[ReportPart], provenance: Provenance) -> str:
    from jinja2 import Environment

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"chart": chart_uri, "table": table_html, "png": lambda data: _data_uri(data, "png")}
    template = environment.from_string((files("irisstudio.resources") / "report.html").read_text("utf-8"))
    return template.render(title=title, subtitle=subtitle, parts=parts, provenance=provenance)
