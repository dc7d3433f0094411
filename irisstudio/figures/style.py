"""The look that exported figures share, and how they are saved. Matplotlib loads on first use, without pyplot."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any

from irisstudio.core.errors import IrisError
from irisstudio.core.match.evidence import Curves
from irisstudio.formats.outputs import write_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")
# Okabe and Ito's set, which stays distinct under colour blindness.
SERIES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
GENUINE, IMPOSTOR, INK, FAINT = SERIES[0], SERIES[1], "#1d2126", "#5b6470"

_LOOK: Any = {
    "text.parse_math": False,  # a file name with two dollar signs is not a formula
    "font.size": 9,
    "text.color": INK,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={list(SERIES)})",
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
    """A figure of that many inches; draw on it inside the block. Give a log axis plain tick labels of your own."""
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


def draw_curves(axes: "Axes", curves: Curves) -> None:
    """Lines and dots with labelled axes, and a legend if there is more than one of them."""
    drawn = [axes.plot(x, y)[0] for x, y in curves.lines.values()]
    drawn += [axes.plot(x, y, "o", markersize=3)[0] for x, y in (curves.marks or {}).values()]
    axes.set(title=curves.title, xlabel=curves.x_label, ylabel=curves.y_label)
    axes.grid(True)
    if len(drawn) > 1:
        axes.legend(drawn, [*curves.lines, *(curves.marks or {})])
