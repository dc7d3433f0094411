"""The Match view as a figure: the verdict, both eyes and strips, the matcher's evidence, and why the pair fails."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from irisstudio.core.diagnosis.reasoning import Diagnosis
from irisstudio.core.diagnosis.study import Distributions, PairMap, Study
from irisstudio.core.diagnosis.verdict import Verdict
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import SIDES, angles
from irisstudio.core.match.evidence import Arrows, Note, Points
from irisstudio.core.reshape import lid_outline
from irisstudio.figures.chart import Chart
from irisstudio.figures.export import PAPER_POINTS, size_for
from irisstudio.figures.iris import colour_key, contrast_table, draw_eye, frame_strip, lay_map
from irisstudio.figures.pair_charts import distributions_chart, evidence_charts
from irisstudio.figures.plotting import draw_chart
from irisstudio.figures.style import FAINT, INK, LETTERS_PER_INCH, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, SubFigure

PANELS = {
    "verdict": "The verdict",
    "eyes": "The eyes",
    "strips": "The strips",
    "measures": "Measurements",
    "plots": "Plots",
    "causes": "Causes and notes",
}
PUPIL = "#E69F00"
LIMBUS = "#56B4E9"
MARKS = "#F0E442"
MASKED = "#D55E00"
LINE_INCHES = 0.15
PLOT_INCHES = 3.3, 2.1
STRIP_ASPECT = 0.14  # height over width


def check_panels(names: Sequence[str]) -> list[str]:
    """The named panels in the figure's order; all of them if none is named."""
    wanted = [names] if isinstance(names, str) else list(names)
    if unknown := [name for name in wanted if name not in PANELS]:
        raise IrisError(f"There is no panel named '{unknown[0]}'; there are {', '.join(PANELS)}.")
    return [name for name in PANELS if name in wanted or not wanted]


def shown_turn(study: Study) -> float:
    """The degrees by which B's eye is turned. A failed pair's best rotation is mostly chance, and would mislead."""
    return study.comparison.rotation_deg if study.comparison.decision == "match" else 0


@dataclass(frozen=True)
class _Row:
    inches: float
    draw: Callable[["SubFigure"], object]


@dataclass(frozen=True, eq=False)
class PairFigure:
    study: Study
    names: tuple[str, str]
    diagnosis: Diagnosis | None = None
    distributions: Distributions | None = None
    map_key: str | None = None
    """One of the study's maps, or an empty text for none; the first unless given."""
    shows_marks: bool = False
    """The matcher's points and arrows."""
    shows_masks: bool = True
    loaded: Verdict | None = None
    """That of scores from a file, which then leads in place of the matcher's."""

    @property
    def _verdict(self) -> Verdict:
        return self.loaded or Verdict(self.study.comparison)

    @property
    def _map(self) -> PairMap | None:
        return self.study.maps.get(next(iter(self.study.maps)) if self.map_key is None else self.map_key)

    def draw(self, panels: Sequence[str] = (), columns: int = 2) -> "Figure":
        width = size_for(columns)[0]
        rows = self._rows(check_panels(panels), width)
        if not rows:
            raise IrisError("This pair has nothing to show in the chosen panels.")
        heights = [row.inches for row in rows]
        with new_figure(width, sum(heights), PAPER_POINTS) as figure:
            parts = figure.subfigures(len(rows), 1, squeeze=False, height_ratios=heights)[:, 0]
            for row, part in zip(rows, parts, strict=True):
                row.draw(part)
        return figure

    def _rows(self, panels: list[str], width: float) -> list[_Row]:
        """The rows that draw these panels, top to bottom, on a figure so many inches wide."""
        charts = self._charts()
        plots_across = max(1, min(int(width / PLOT_INCHES[0]), len(charts)))
        plot_rows = [charts[start : start + plots_across] for start in range(0, len(charts), plots_across)]
        verdict = self._verdict
        rows = {
            "verdict": [
                *_text_row([f"{verdict.title} by {verdict.comparison.matcher}"], width, fontweight="bold"),
                *_text_row([" ".join(verdict.sentences)], width),
            ],
            "eyes": [_Row(width / 2 + 0.2, partial(self._draw_eyes, width, beside_facts=False))],
            "strips": [_Row(2 * STRIP_ASPECT * width + (0.9 if self._map else 0.4), self._draw_strips)],
            "measures": [
                _Row(LINE_INCHES * (len(self.study.facts) + 2), lambda part: self._draw_facts(part.subplots()))
            ],
            "plots": [_Row(PLOT_INCHES[1], partial(_draw_plots, each, plots_across)) for each in plot_rows],
            "causes": _text_row(self._paragraphs(), width),
        }
        has_room_beside_eyes = width > 2 * PLOT_INCHES[0]
        if has_room_beside_eyes and {"eyes", "measures"} <= set(panels):
            rows |= {
                "eyes": [_Row(width / 3 + 0.2, partial(self._draw_eyes, width, beside_facts=True))],
                "measures": [],
            }
        return [row for panel in panels for row in rows[panel]]

    def _charts(self) -> list[Chart]:
        among = [distributions_chart(self.distributions, self._verdict.comparison)] if self.distributions else []
        return evidence_charts(self.study) + among

    def _paragraphs(self) -> list[str]:
        paragraphs = []
        if self.loaded:
            paragraphs.append(f"The maps, curves and causes are those of {self.study.comparison.matcher}.")
        if self.diagnosis:
            paragraphs.append(self.diagnosis.summary)
            paragraphs += [f"{rank}. {each.title}. {each.text}" for rank, each in enumerate(self.diagnosis.causes, 1)]
        return paragraphs + [f"{note.title}: {note.text}" for note in self.study.evidence(Note)]

    def _draw_eyes(self, width: float, part: "SubFigure", *, beside_facts: bool) -> None:
        places = part.subplots(1, 3 if beside_facts else 2)
        letters = int(LETTERS_PER_INCH * width / len(places)) - 6
        for side, name in enumerate(self.names):
            self._draw_eye(places[side], side)
            shortened = name if len(name) <= letters else "…" + name[1 - letters :]
            places[side].set_title(f"{'AB'[side]}  {shortened}")
        if beside_facts:
            self._draw_facts(places[2])

    def _draw_eye(self, axes: "Axes", side: int) -> None:
        """Draw A (side 0) or B with its curves. It gets no map, so that its texture and edges can be judged."""
        eye = self.study.eyes[side]
        found = eye.segmentation
        pupil, limbus = found.boundaries()
        turned = draw_eye(axes, eye, None, side * shown_turn(self.study))
        rim = np.append(angles(120), 0)
        outlines = [(pupil.points(rim), PUPIL), (limbus.points(rim), LIMBUS)]
        outlines += [(lid_outline(found, which), MARKS) for which in SIDES]
        for points, colour in outlines:
            axes.plot(*points.T, color=colour, linewidth=0.8, transform=turned)

    def _draw_strips(self, part: "SubFigure") -> None:
        strips = part.subplots(2, 1, sharex=True)
        for side, axes in enumerate(strips):
            self._draw_strip(axes, side)
        if shown := self._map:
            key = colour_key(shown.colours, shown.low, shown.high)
            part.colorbar(
                key, ax=strips, location="bottom", shrink=0.6, aspect=40, label=textwrap.fill(shown.title, 45)
            )

    def _draw_strip(self, axes: "Axes", side: int) -> None:
        """Draw A's strip (side 0) or B's, lined up with A's, under its mask, the map and the marks."""
        from matplotlib.colors import to_rgba

        eye = self.study.eyes[side]
        lined_up = partial(np.roll, shift=-self.study.shifts[side], axis=1)
        shades = contrast_table(eye)[eye.strip.pixels.clip(0, 255).astype(np.uint8)]
        axes.imshow(lined_up(shades), cmap="gray", vmin=0, vmax=255, aspect="auto")
        if self.shows_masks:
            axes.imshow(lined_up(~eye.strip.mask)[..., None] * np.array(to_rgba(MASKED, 0.27)), aspect="auto")
        if shown := self._map:
            look: dict[str, Any] = {"cmap": shown.colours, "vmin": shown.low, "vmax": shown.high, "aspect": "auto"}
            lay_map(axes, lined_up(shown.values[side]), shown.opacity, **look)
        if self.shows_marks:
            self._draw_marks(axes, side)
        frame_strip(axes)
        axes.set_ylabel("AB"[side], rotation=0)

    def _draw_marks(self, axes: "Axes", side: int) -> None:
        for points in self.study.evidence(Points):
            area = float(np.clip(600 / max(len(points.rows), 1), 0.5, 4))
            axes.scatter(points.columns, points.rows, s=area, color=MARKS, linewidths=0)
        for arrows in self.study.evidence(Arrows) if side == 0 else ():
            look: dict[str, Any] = {"color": "white", "angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.001}
            axes.quiver(arrows.columns, arrows.rows, arrows.along, arrows.down, **look)

    def _draw_facts(self, axes: "Axes") -> None:
        rows = [("", "A", "B", "Pair"), *(fact.cells for fact in self.study.facts)]
        for line, (title, *values) in enumerate(rows):
            height = 1 - (line + 1) / (len(rows) + 0.5)
            axes.text(0.02, height, title, color=FAINT)
            for place, value in zip((0.58, 0.76, 0.98), values, strict=True):
                axes.text(place, height, value, ha="right", color=INK if line else FAINT)
        axes.set_axis_off()


def _text_row(paragraphs: Sequence[str], width: float, **look: Any) -> list[_Row]:
    """No row if there is no text."""
    letters = int(width * LETTERS_PER_INCH)
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, letters)]
    if not lines:
        return []
    text = "\n".join(lines)
    return [_Row(LINE_INCHES * len(lines) + 0.06, lambda part: part.text(0.008, 0.5, text, va="center", **look))]


def _draw_plots(charts: Sequence[Chart], across: int, part: "SubFigure") -> None:
    for place, chart in enumerate(charts, 1):
        axes = part.add_subplot(1, across, place)
        handles, names = draw_chart(axes, chart)
        if handles:
            axes.legend(handles, names, loc="upper center", bbox_to_anchor=(0.5, -0.38), ncols=2)
