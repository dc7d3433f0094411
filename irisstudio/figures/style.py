"""The look that exported figures share, and how they are saved. Matplotlib loads on first use, without pyplot."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any

from irisstudio.core.errors import IrisError
from irisstudio.figures.chart import Chart
from irisstudio.formats.outputs import write_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")
# Okabe and Ito's set, which stays distinct under colour blindness.
SERIES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
INK, FAINT = "#1d2126", "#5b6470"

_LOOK: Any = {
    "text.parse_math": False,  # a file name with two dollar signs is not a formula
    "font.size": 9,
    "text.color": INK,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.linewidth": 1.4,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 160,
    "pdf.fonttype": 42,
    "svg.hashsalt": "irisstudio",
}
_settings_lock = RLock()  # matplotlib's settings are global


@contextmanager
def _styled() -> Iterator[None]:
    import matplotlib

    with _settings_lock, matplotlib.rc_context(_LOOK), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@contextmanager
def new_figure(width: float, height: float) -> "Iterator[Figure]":
    """A figure of that many inches; draw on it inside the block."""
    with _styled():
        from matplotlib.figure import Figure

        yield Figure((width, height))


def figure_format(path: Path) -> str:
    """The format that a file name asks for. Call it before the work starts, so that a refusal costs nothing."""
    if (kind := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise IrisError(f"A figure's name must end in .png, .svg or .pdf, and {path.name} does not.")
    return kind


def figure_bytes(figure: "Figure", kind: str) -> bytes:
    buffer = io.BytesIO()
    with _styled():
        figure.savefig(buffer, format=kind)
    return buffer.getvalue()


def save_figure(figure: "Figure", path: Path) -> None:
    """Write it whole or not at all, in the format of the name's ending."""
    write_bytes(path, figure_bytes(figure, figure_format(path)))


def draw_chart(axes: "Axes", chart: Chart) -> tuple[list[Any], list[str]]:
    """Returns the legend's handles and names, for the caller to place."""
    keys: list[tuple[Any, str]] = []
    for each in chart.series:
        colour = SERIES[each.colour]
        if each.is_histogram:
            keys.append((axes.stairs(each.y, each.x, fill=True, color=colour, alpha=0.6), each.name))
        else:
            line = "o" if each.is_dots else "--" if each.is_dashed else "-"
            keys.append((axes.plot(each.x, each.y, line, color=colour, markersize=3)[0], each.name))
    for rule in chart.rules:
        look: dict[str, Any] = {"color": FAINT, "linestyle": "--", "linewidth": 1} if rule.is_dashed else {"color": INK}
        keys.append(((axes.axvline if rule.is_vertical else axes.axhline)(rule.at, **look), rule.name))
    for axis, shown in ((axes.xaxis, chart.x), (axes.yaxis, chart.y)):
        if shown.ticks:
            axis.set_ticks([place for place, _ in shown.ticks], [text for _, text in shown.ticks])
    axes.set(title=chart.title, xlabel=chart.x.label, ylabel=chart.y.label, xlim=chart.x.limits, ylim=chart.y.limits)
    axes.grid(True)
    return [handle for handle, name in keys if name], [name for _, name in keys if name]
