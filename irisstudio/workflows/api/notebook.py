"""Eyes and comparisons as pictures and tables. `core/support/display.py` sends their `plot` and `to_frame` here."""

import base64
from typing import TYPE_CHECKING, Any

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import SIDES, angles
from irisstudio.core.match.base import Comparison
from irisstudio.core.match.evidence import StripMap
from irisstudio.core.normalize import COLUMNS, DEGREES_PER_COLUMN, ROWS
from irisstudio.core.quality.measures import MEASURES, measure
from irisstudio.core.reshape import lid_outline
from irisstudio.figures.iris import draw_eye, frame_strip
from irisstudio.figures.plotting import axes_to_draw_on
from irisstudio.figures.style import figure_bytes, new_figure
from irisstudio.figures.table import Table, data_frame, table_html

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PUPIL = "#E69F00"
LIMBUS = "#56B4E9"
EYELID = "#F0E442"
MASKED = (0.84, 0.37, 0.0, 0.3)
COMPARISON_FIELDS = "matcher", "distance", "threshold", "decision", "rotation_deg", "shared_iris", "reason", "rarity"
GAP = 6  # rows between two strips
DPI = 96


def plot(shown: Eye | Comparison, axes: "Axes | None") -> "Axes":
    axes = axes_to_draw_on(axes)
    if isinstance(shown, Eye):
        _draw_outlined(axes, shown)
    else:
        _draw_pair(axes, shown)
    return axes


def to_frame(shown: Eye | Comparison) -> Any:
    if isinstance(shown, Eye):
        return data_frame([measure(shown)])
    return data_frame([{name: getattr(shown, name) for name in COMPARISON_FIELDS}])


def html(shown: Eye | Comparison) -> str:
    with new_figure(7.5, 2.4) as figure:
        if isinstance(shown, Eye):
            left, right = figure.subplots(1, 2, width_ratios=(1, 2.2))
            _draw_outlined(left, shown)
            _draw_strip(right, shown.strip.pixels, shown.strip.mask, top=0)
            frame_strip(right)
            right.set_aspect(1.5)
        else:
            _draw_pair(figure.subplots(), shown)
    picture = base64.b64encode(figure_bytes(figure, "png", dpi=DPI)).decode()
    return f'<img alt="{type(shown).__name__}" src="data:image/png;base64,{picture}">{table_html(_table(shown))}'


def _table(shown: Eye | Comparison) -> Table:
    if isinstance(shown, Eye):
        values = measure(shown)
        return Table("Quality", [], [(each.title, each.text(values[name])) for name, each in MEASURES.items()])
    rows = [
        ("Decision", shown.decision),
        ("Distance", "none" if shown.distance is None else f"{shown.distance:.3f}"),
        ("Threshold", f"{shown.threshold:.3f}"),
        ("Rotation", f"{shown.rotation_deg:+.1f}°"),
        ("Iris that both show", f"{shown.shared_iris:.0%}"),
    ]
    return Table(f"Compared by {shown.matcher}", [], rows, [each for each in (shown.reason, shown.rarity) if each])


def _draw_outlined(axes: "Axes", eye: Eye) -> None:
    draw_eye(axes, eye, None)
    found = eye.segmentation
    rim = np.append(angles(120), 0)
    for boundary, colour in zip(found.boundaries(), (PUPIL, LIMBUS), strict=True):
        axes.plot(*boundary.points(rim).T, color=colour, linewidth=1)
    for side in SIDES:
        axes.plot(*lid_outline(found, side).T, color=EYELID, linewidth=1)


def _draw_strip(axes: "Axes", pixels: Array, mask: Array, top: int) -> None:
    """Arrays of any resolution over the strip's rows and columns, with the usable iris's contrast stretched."""
    low, high = np.percentile(pixels[mask] if mask.any() else pixels, [0.5, 99.5])
    _lay(axes, pixels, top, cmap="gray", vmin=low, vmax=max(high, low + 1))
    _lay(axes, ~mask[..., None] * np.array(MASKED), top)


def _lay(axes: "Axes", values: Array, top: int, **look: Any) -> None:
    axes.imshow(values, extent=(-0.5, COLUMNS - 0.5, top + ROWS - 0.5, top - 0.5), **look)


def _draw_pair(axes: "Axes", comparison: Comparison) -> None:
    """A's strip over B's, which is turned to line up; under them the matcher's first map, if it was asked for."""
    distance = "" if comparison.distance is None else f", distance {comparison.distance:.3f}"
    axes.set_title(f"{comparison.decision}{distance}, threshold {comparison.threshold:.3f}")
    if not comparison.strips:
        axes.set_axis_off()
        return
    labels = ["A", "B"]
    for place, (pixels, mask) in enumerate(comparison.strips):
        shift = -place * round(comparison.rotation_deg / DEGREES_PER_COLUMN * pixels.shape[1] / COLUMNS)
        _draw_strip(axes, np.roll(pixels, shift, 1), np.roll(mask, shift, 1), place * (ROWS + GAP))
    maps = [each for each in comparison.evidence if isinstance(each, StripMap)]
    if maps:
        found = maps[0]
        _lay(axes, found.values, 2 * (ROWS + GAP), cmap="viridis", vmin=found.low, vmax=found.high)
        axes.set_xlabel(f"Map: {found.title}, from {found.low:.2g} (dark) to {found.high:.2g}", parse_math=False)
        labels.append("Map")
    frame_strip(axes)
    axes.set_yticks((ROWS + GAP) * np.arange(len(labels)) + ROWS / 2, labels)
    axes.set_ylim(len(labels) * (ROWS + GAP) - GAP - 0.5, -0.5)
