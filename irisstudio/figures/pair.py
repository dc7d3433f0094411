"""The Match view as a figure: both eyes and strips, the matcher's evidence, and why the pair fails."""

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from irisstudio.core.diagnosis.causes import Diagnosis
from irisstudio.core.diagnosis.study import DECISIONS, Distributions, Heatmap, Study
from irisstudio.core.geometry import SIDES, angles
from irisstudio.core.match.evidence import Arrows, Note, Points
from irisstudio.core.normalize import to_image
from irisstudio.core.reshape import lid_outline
from irisstudio.figures.iris import OPACITY, colour_key, draw_eye, frame_strip
from irisstudio.figures.pair_charts import distributions_chart, evidence_charts
from irisstudio.figures.style import FAINT, INK, draw_chart, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PUPIL, LIMBUS, MARKS, MASKED = "#E69F00", "#56B4E9", "#F0E442", "#D55E00"
PLOTS_IN_A_ROW = 3
LINE_LETTERS, LINE_INCHES = 150, 0.17


def pair_figure(
    study: Study,
    names: tuple[str, str],
    diagnosis: Diagnosis | None = None,
    distributions: Distributions | None = None,
    heatmap: str | None = None,
    marks: bool = True,
) -> "Figure":
    """`heatmap` names one of the study's maps, the first unless given; `marks` are its points and arrows."""
    result, charts = study.comparison, evidence_charts(study)
    charts += [distributions_chart(distributions, result)] if distributions else []
    heatmap = next(iter(study.heatmaps)) if heatmap is None else heatmap
    shown = study.heatmaps.get(heatmap)
    lines = _text(study, diagnosis)
    plot_rows = -(-len(charts) // PLOTS_IN_A_ROW)
    heights = [3.7, 3.0, 2.7 * plot_rows + 0.01, LINE_INCHES * len(lines) + 0.15]
    with new_figure(10.5, sum(heights) + 0.4) as figure:
        distance = "too little shared iris" if result.distance is None else f"distance {result.distance:.3f}"
        figure.suptitle(
            f"{DECISIONS[result.decision]} by {result.matcher}: {distance}, threshold {result.threshold:.3f}, "
            f"rotation {result.rotation_deg:+.1f}°",
            fontweight="bold",
        )
        top, middle, plots, bottom = figure.subfigures(4, 1, squeeze=False, height_ratios=heights)[:, 0]
        *eyes, table = top.subplots(1, 3, width_ratios=(1, 1, 0.85))
        strips = middle.subplots(2, 1, sharex=True)
        for side in (0, 1):
            _draw_eye(eyes[side], study, side, shown, marks)
            eyes[side].set_title(f"{'AB'[side]}  {names[side] if len(names[side]) < 46 else '…' + names[side][-44:]}")
            _draw_strip(strips[side], study, side, shown, marks)
        strips[1].set_xlabel("Angle in A, counter-clockwise from 3 o'clock")
        if shown:
            key = colour_key(shown.colours, shown.low, shown.high)
            middle.colorbar(key, ax=strips, pad=0.01, fraction=0.03).set_label(textwrap.fill(heatmap, 40))
        _draw_facts(table, study)
        for place, chart in enumerate(charts, 1):
            axes = plots.add_subplot(plot_rows, min(len(charts), PLOTS_IN_A_ROW), place)
            drawn, keys = draw_chart(axes, chart)
            if drawn:
                axes.legend(drawn, keys, loc="upper center", bbox_to_anchor=(0.5, -0.3), ncols=2)
        bottom.text(0.01, 0.95, "\n".join(lines), va="top", linespacing=1.35)
    return figure


def shown_turn(study: Study) -> float:
    """The degrees by which B's eye is turned. A failed pair's best rotation is mostly chance, and would mislead."""
    return study.comparison.rotation_deg if study.comparison.decision == "match" else 0


def _text(study: Study, diagnosis: Diagnosis | None) -> list[str]:
    paragraphs = [f"{note.title}: {note.text}" for note in study.evidence(Note)]
    if diagnosis:
        paragraphs.append(f"Why did it fail? {diagnosis.summary}")
        paragraphs += [f"{rank}. {cause.title}. {cause.text}" for rank, cause in enumerate(diagnosis.causes, 1)]
    return [line for each in paragraphs for line in textwrap.wrap(each, LINE_LETTERS, subsequent_indent="    ")]


def _colouring(heatmap: Heatmap) -> dict[str, Any]:
    return {"cmap": heatmap.colours, "vmin": heatmap.low, "vmax": heatmap.high, "alpha": OPACITY}


def _draw_eye(axes: "Axes", study: Study, side: int, heatmap: Heatmap | None, marks: bool) -> None:
    eye = study.eyes[side]
    found = eye.segmentation
    pupil, limbus = found.boundaries()
    degrees = side * shown_turn(study)
    values, colouring = (heatmap.values[side], _colouring(heatmap)) if heatmap else (None, {})
    turned = draw_eye(axes, eye, values, degrees, **colouring)
    rim = np.append(angles(120), 0)
    outlines = [(pupil.points(rim), PUPIL), (limbus.points(rim), LIMBUS)]
    outlines += [(lid_outline(found, which), MARKS) for which in SIDES]
    for points, colour in outlines:
        axes.plot(*points.T, color=colour, linewidth=1, transform=turned)
    for chosen in study.evidence(Points) if marks else ():
        places = to_image(found, chosen.rows, chosen.columns + study.shifts[side])
        axes.scatter(*places, s=_dot_area(chosen), color=MARKS, linewidths=0, transform=turned)


def _dot_area(points: Points) -> float:
    return float(np.clip(1200 / max(len(points.rows), 1), 0.8, 6))


def _draw_strip(axes: "Axes", study: Study, side: int, heatmap: Heatmap | None, marks: bool) -> None:
    from matplotlib.colors import to_rgba

    strip, shift = study.eyes[side].strip, study.shifts[side]

    def lay(values: Any, **look: Any) -> None:
        axes.imshow(np.roll(values, -shift, 1), aspect="auto", **look)

    lay(strip.pixels, cmap="gray", vmin=0, vmax=255)
    lay(~strip.mask[..., None] * np.array(to_rgba(MASKED, 0.27)))
    if heatmap:
        lay(heatmap.values[side], **_colouring(heatmap))
    for chosen in study.evidence(Points) if marks else ():
        axes.scatter(chosen.columns, chosen.rows, s=_dot_area(chosen), color=MARKS, linewidths=0)
    for arrows in study.evidence(Arrows) if marks and side == 0 else ():
        tails = arrows.columns, arrows.rows
        axes.quiver(
            *tails, arrows.along, arrows.down, color="white", angles="xy", scale_units="xy", scale=1, width=0.001
        )
    frame_strip(axes)
    axes.set_ylabel("AB"[side])


def _draw_facts(axes: "Axes", study: Study) -> None:
    rows = {"": ("A", "B", "Pair"), **study.facts}
    for line, (name, values) in enumerate(rows.items()):
        height = 0.9 - 0.09 * line
        axes.text(0.02, height, name, color=FAINT)
        for place, value in zip((0.62, 0.8, 0.98), values, strict=True):
            axes.text(place, height, value, ha="right", color=INK if line else FAINT)
    axes.set_axis_off()
