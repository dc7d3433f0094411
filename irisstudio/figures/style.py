"""The look that exported figures share, and how they are saved. Matplotlib loads on first use, without pyplot."""

import io
import json
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any

from irisstudio.core.errors import IrisError
from irisstudio.figures.chart import Chart, Series
from irisstudio.formats.outputs import write_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("pdf", "svg", "png")
# Okabe and Ito's set, which stays distinct under colour blindness.
SERIES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
INK = "#1d2126"
FAINT = "#5b6470"
HATCHES = "", "////"  # tell two histograms apart in grey print
WIDER_FONTS = "Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS"
"""Where installed, they draw the letters that matplotlib's own font lacks."""

Provenance = Mapping[str, Any]

_LOOK: Any = {
    "text.parse_math": False,  # a file name with two dollar signs is not a formula
    "text.color": INK,
    "axes.titlesize": "medium",
    "axes.titlelocation": "left",
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.handlelength": 3,
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.35,
    "hatch.linewidth": 0.5,
    "lines.linewidth": 1.4,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # text stays text, in fonts that publishers accept
    "svg.fonttype": "none",
    "svg.hashsalt": "irisstudio",
}
_settings_lock = RLock()  # matplotlib's settings are global


@cache
def _fonts() -> list[str]:
    from matplotlib.font_manager import get_font_names

    installed = get_font_names()
    return ["sans-serif", *(name for name in WIDER_FONTS if name in installed)]


@contextmanager
def _styled(points: float = 9) -> Iterator[None]:
    import matplotlib

    look = _LOOK | {"font.size": points, "font.family": _fonts()}
    with _settings_lock, matplotlib.rc_context(look), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@contextmanager
def new_figure(width: float, height: float, points: float = 9) -> "Iterator[Figure]":
    """A figure of that many inches, with text of that many points; draw on it inside the block."""
    with _styled(points):
        from matplotlib.figure import Figure

        yield Figure((width, height))


def figure_format(path: Path) -> str:
    """The format that a file name asks for. Call it before the work starts, so that a refusal costs nothing."""
    if (kind := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise IrisError(f"A figure's name must end in .png, .svg or .pdf, and {path.name} does not.")
    return kind


def figure_bytes(figure: "Figure", kind: str, provenance: Provenance | None = None, dpi: int | None = None) -> bytes:
    """A figure as the bytes of a PDF, SVG or PNG file.

    The provenance goes into the file's description. The date is left out, so equal figures give equal files.
    """
    metadata: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind, {})
    if provenance:
        metadata["Subject" if kind == "pdf" else "Description"] = json.dumps(provenance)
    buffer = io.BytesIO()
    with _styled():
        figure.savefig(buffer, format=kind, metadata=metadata, dpi=dpi)
    return buffer.getvalue()


def save_figure(figure: "Figure", path: Path, provenance: Provenance | None = None) -> None:
    """Write it whole or not at all, in the format of the name's ending."""
    write_bytes(path, figure_bytes(figure, figure_format(path), provenance))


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
