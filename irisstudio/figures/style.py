"""The look that exported figures share, and how they are saved. Matplotlib loads on first use, without pyplot."""

import io
import json
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any

from irisstudio.core.errors import IrisError
from irisstudio.formats.outputs import write_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("pdf", "svg", "png")
INK = "#1d2126"
FAINT = "#5b6470"
LETTERS_PER_INCH = 16  # of text at 8 points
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


def format_of(path: Path, formats: tuple[str, ...] = FORMATS) -> str:
    """The format that a file name asks for. Call it before the work starts, so that a refusal costs nothing."""
    if (ending := path.suffix.lower().removeprefix(".")) not in formats:
        choices = ", ".join(f".{each}" for each in formats)
        raise IrisError(f"The name must end in one of {choices}, and {path.name} does not.")
    return ending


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
    write_bytes(path, figure_bytes(figure, format_of(path), provenance))
