"""Charts and tables as files for a paper. The name's ending chooses the format."""

import json
import math
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from irisstudio.core.errors import IrisError
from irisstudio.figures.chart import Chart
from irisstudio.figures.plotting import draw_chart
from irisstudio.figures.style import FORMATS, LETTERS_PER_INCH, Provenance, figure_bytes, format_of, new_figure
from irisstudio.figures.table import Table, table_csv, table_latex
from irisstudio.formats.outputs import write_bytes
from irisstudio.formats.tables import format_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHART_FORMATS = (*FORMATS, "csv")
TABLE_FORMATS = ("tex", "csv")
SIZES = {1: (3.4, 2.55), 2: (7.0, 3.3)}
"""Inches without the legend, by the number of columns. They fit the IEEE's, ACM's and CVPR's pages unscaled."""
PAPER_POINTS = 8
LEGEND_KEY_LETTERS = 8
LEGEND_ROW_INCHES = 0.165


def size_for(columns: int) -> tuple[float, float]:
    if columns not in SIZES:
        raise IrisError(f"A figure is 1 or 2 columns wide, not {columns}.")
    return SIZES[columns]


def chart_figure(chart: Chart, size: tuple[float, float], *, with_title: bool = False) -> "Figure":
    """A chart as a figure. The legend goes under the plot, where it hides no line, and the figure grows for it."""
    width, height = size
    with new_figure(width, height, points=PAPER_POINTS) as figure:
        axes = figure.subplots()
        handles, names = draw_chart(axes, chart)
        if not with_title:
            axes.set_title("")
        if names:
            room = int(width * LETTERS_PER_INCH)
            names = [textwrap.fill(name, room - LEGEND_KEY_LETTERS) for name in names]
            per_row = max(1, room // (max(map(len, names)) + LEGEND_KEY_LETTERS))
            lines = sum(name.count("\n") + 1 for name in names)
            figure.set_figheight(height + LEGEND_ROW_INCHES * math.ceil(lines / per_row))
            figure.legend(handles, names, loc="outside lower center", ncols=per_row)
    return figure


def chart_csv(chart: Chart) -> str:
    """A row for each point of each curve, in the units of the axes' labels."""
    records = chart.records()
    columns = dict.fromkeys(column for record in records for column in record)
    return format_table(list(columns), records)


def write_chart(chart: Chart, path: Path, columns: int = 1, provenance: Provenance | None = None) -> None:
    """Write a chart as PDF, SVG or PNG for one or two `columns` of a page, or its data as CSV."""
    size = size_for(columns)
    ending = format_of(path, CHART_FORMATS)
    if ending == "csv":
        write_bytes(path, chart_csv(chart).encode())
    else:
        write_bytes(path, figure_bytes(chart_figure(chart, size), ending, provenance))


def write_table_file(table: Table, path: Path, provenance: Provenance | None = None) -> None:
    """Write a table as CSV with exact numbers, or as LaTeX with the provenance in a comment."""
    comments = [json.dumps(provenance)] if provenance else []
    text = table_csv(table) if format_of(path, TABLE_FORMATS) == "csv" else table_latex(table, comments)
    write_bytes(path, text.encode(errors="replace"))
