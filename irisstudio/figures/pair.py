"""The Match view as a figure: both eyes and strips, the matcher's evidence, and why the pair fails."""

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from irisstudio.core.geometry import SIDES, angles
from irisstudio.core.match.diagnosis import Diagnosis
from irisstudio.core.match.evidence import Arrows, Curves, Note, Points
from irisstudio.core.match.study import DECISIONS, Distributions, Heatmap, Study
from irisstudio.core.normalize import COLUMNS, ROWS, to_image, wrap
from irisstudio.core.reshape import lid_curve
from irisstudio.figures.style import FAINT, GENUINE, IMPOSTOR, INK, draw_curves, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PUPIL, LIMBUS, MARKS, MASKED = "#E69F00", "#56B4E9", "#F0E442", "#D55E00"
STRIP_EXTENT = -0.5, COLUMNS - 0.5, ROWS - 0.5, -0.5
HEATMAP_OPACITY = 0.5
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
    result, curves = study.comparison, study.evidence(Curves)
    heatmap = next(iter(study.heatmaps)) if heatmap is None else heatmap
    shown = study.heatmaps.get(heatmap)
    lines = _text(study, diagnosis)
    plot_rows = -(-(len(curves) + bool(distributions)) // PLOTS_IN_A_ROW)
    heights = [3.7, 3.0, 2.3 * plot_rows + 0.01, LINE_INCHES * len(lines) + 0.15]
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
            laid = _draw_strip(strips[side], study, side, shown, marks)
        strips[1].set_xticks(np.linspace(*STRIP_EXTENT[:2], 9), [f"{45 * k}°" for k in range(9)])
        strips[1].set_xlabel("Angle in A, counter-clockwise from 3 o'clock")
        if laid:
            middle.colorbar(laid, ax=strips, pad=0.01, fraction=0.03).set_label(textwrap.fill(heatmap, 40))
        _draw_facts(table, study)
        places = [
            plots.add_subplot(plot_rows, min(len(curves) + bool(distributions), PLOTS_IN_A_ROW), k + 1)
            for k in range(len(curves) + bool(distributions))
        ]
        for axes, each in zip(places, curves, strict=False):
            draw_curves(axes, each)
        if distributions:
            _draw_distributions(places[-1], study, distributions)
        bottom.text(0.01, 0.95, "\n".join(lines), va="top", linespacing=1.35)
    return figure


def _text(study: Study, diagnosis: Diagnosis | None) -> list[str]:
    paragraphs = [f"{note.title}: {note.text}" for note in study.evidence(Note)]
    if diagnosis:
        paragraphs.append(f"Why did it fail? {diagnosis.summary}")
        paragraphs += [f"{rank}. {cause.title}. {cause.text}" for rank, cause in enumerate(diagnosis.causes, 1)]
    return [line for each in paragraphs for line in textwrap.wrap(each, LINE_LETTERS, subsequent_indent="    ")]


def _colouring(heatmap: Heatmap) -> dict[str, Any]:
    return {"cmap": heatmap.colours, "vmin": heatmap.low, "vmax": heatmap.high, "alpha": HEATMAP_OPACITY}


def _draw_eye(axes: "Axes", study: Study, side: int, heatmap: Heatmap | None, marks: bool) -> None:
    from matplotlib.transforms import Affine2D

    eye = study.eyes[side]
    found = eye.segmentation
    pupil, limbus = found.boundaries()
    turned = Affine2D().rotate_deg_around(limbus.x, limbus.y, side * study.comparison.rotation_deg) + axes.transData
    axes.imshow(eye.image, cmap="gray", vmin=0, vmax=255, transform=turned)
    if heatmap:
        laid = wrap(heatmap.values[side], found, eye.image.shape[:2], 384)
        (height, width), left, top = laid.values.shape, laid.left - laid.step / 2, laid.top - laid.step / 2
        extent = left, left + width * laid.step, top + height * laid.step, top
        axes.imshow(laid.values, extent=extent, transform=turned, **_colouring(heatmap))
    rim = np.append(angles(120), 0)
    outlines = [(pupil.points(rim), PUPIL), (limbus.points(rim), LIMBUS)]
    outlines += [(lid_curve(lid, which, limbus), MARKS) for which in SIDES if (lid := found.lid(which))]
    for points, colour in outlines:
        axes.plot(*points.T, color=colour, linewidth=1, transform=turned)
    for chosen in study.evidence(Points) if marks else ():
        places = to_image(found, chosen.rows, chosen.columns + study.shifts[side])
        axes.scatter(*places, s=_dot_area(chosen), color=MARKS, linewidths=0, transform=turned)
    reach = 1.25 * limbus.radius
    axes.set(xlim=(limbus.x - reach, limbus.x + reach), ylim=(limbus.y + reach, limbus.y - reach))
    axes.set_axis_off()


def _dot_area(points: Points) -> float:
    return float(np.clip(1200 / max(len(points.rows), 1), 0.8, 6))


def _draw_strip(axes: "Axes", study: Study, side: int, heatmap: Heatmap | None, marks: bool) -> Any:
    """Returns the heatmap's image, for the colour bar."""
    from matplotlib.colors import to_rgba

    strip, shift = study.eyes[side].strip, study.shifts[side]

    def lay(values: Any, **look: Any) -> Any:
        return axes.imshow(np.roll(values, -shift, 1), extent=STRIP_EXTENT, aspect="auto", **look)

    lay(strip.pixels, cmap="gray", vmin=0, vmax=255)
    lay(~strip.mask[..., None] * np.array(to_rgba(MASKED, 0.27)))
    laid = lay(heatmap.values[side], **_colouring(heatmap)) if heatmap else None
    for chosen in study.evidence(Points) if marks else ():
        axes.scatter(chosen.columns, chosen.rows, s=_dot_area(chosen), color=MARKS, linewidths=0)
    for arrows in study.evidence(Arrows) if marks and side == 0 else ():
        tails = arrows.columns, arrows.rows
        axes.quiver(
            *tails, arrows.along, arrows.down, color="white", angles="xy", scale_units="xy", scale=1, width=0.001
        )
    axes.set(xlim=STRIP_EXTENT[:2], ylim=STRIP_EXTENT[2:], ylabel="AB"[side])
    axes.set_yticks([4, ROWS - 5], ["pupil", "limbus"])
    return laid


def _draw_facts(axes: "Axes", study: Study) -> None:
    rows = {"": ("A", "B", "Pair"), **study.facts}
    for line, (name, values) in enumerate(rows.items()):
        height = 0.9 - 0.09 * line
        axes.text(0.02, height, name, color=FAINT)
        for place, value in zip((0.62, 0.8, 0.98), values, strict=True):
            axes.text(place, height, value, ha="right", color=INK if line else FAINT)
    axes.set_axis_off()


def _draw_distributions(axes: "Axes", study: Study, distributions: Distributions) -> None:
    edges, kinds = distributions.histograms()
    for kind, (caption, heights) in kinds.items():
        axes.stairs(
            heights, edges, fill=True, alpha=0.6, label=caption, color=GENUINE if kind == "genuine" else IMPOSTOR
        )
    axes.axvline(study.comparison.threshold, color=FAINT, linestyle="--", linewidth=1, label="threshold")
    if study.comparison.distance is not None:
        axes.axvline(study.comparison.distance, color=INK, label="this pair")
    axes.set(title="Among the project's pairs", xlabel="Distance", ylabel="Pairs (%)")
    axes.legend()
