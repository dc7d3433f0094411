"""One pair, laid out for display. The window and the exported figure both draw from this."""

from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.lazy import lazy
from irisstudio.core.match.base import Comparison
from irisstudio.core.match.evidence import Evidence, StripMap
from irisstudio.core.match.thesis.pair_quality import global_quality
from irisstudio.core.normalize import COLUMNS, DEGREES_PER_COLUMN, ROWS

Kind = TypeVar("Kind", bound=Evidence)
DECISIONS = {"match": "Match", "no-match": "No match", "undecided": "Undecided"}
OWN_QUALITY, PAIR_QUALITY = "Quality of each image", "Quality of the pair"
BINS = 60


@dataclass(frozen=True, eq=False)
class Heatmap:
    values: tuple[Array, Array]
    """64 x 512 on A's strip and on B's, each in its own columns; NaN where there is none."""
    low: float = 0.0
    high: float = 1.0
    colours: str = "viridis"


@dataclass(frozen=True, eq=False)
class Study:
    eyes: tuple[Eye, Eye]
    comparison: Comparison
    """With its evidence."""

    @property
    def shifts(self) -> tuple[int, int]:
        """The columns by which each strip is turned back to line up with A's."""
        return 0, round(self.comparison.rotation_deg / DEGREES_PER_COLUMN)

    def evidence(self, kind: type[Kind]) -> list[Kind]:
        return [each for each in self.comparison.evidence if isinstance(each, kind)]

    def _on_both(self, values: Array) -> tuple[Array, Array]:
        return values, np.roll(values, self.shifts[1], 1)

    @lazy
    def pair_quality(self) -> Array:
        """The lower of the two eyes' Q at each point of A's strip, at the best rotation."""
        a, b = self.eyes
        return np.asarray(np.minimum(a.quality.values, np.roll(b.quality.values, -self.shifts[1], 1)))

    @lazy
    def heatmaps(self) -> dict[str, Heatmap]:
        """The matcher's own maps, then quality."""
        maps = {}
        for each in self.evidence(StripMap):
            values = cv2.resize(each.values.astype(np.float32), (COLUMNS, ROWS), interpolation=cv2.INTER_NEAREST)
            maps[each.title] = Heatmap(self._on_both(values), each.low, each.high, "plasma")
        a, b = self.eyes
        return maps | {
            OWN_QUALITY: Heatmap((a.quality.values, b.quality.values)),
            PAIR_QUALITY: Heatmap(self._on_both(self.pair_quality)),
        }

    @lazy
    def facts(self) -> dict[str, tuple[str, str, str]]:
        """Each measure of A, of B and of the pair, as text; empty where it does not apply."""
        a, b = self.eyes
        shared = self.comparison.shared_iris
        overall = global_quality(self.pair_quality)
        return {
            "Usable iris": (f"{a.strip.mask.mean():.0%}", f"{b.strip.mask.mean():.0%}", f"{shared:.0%}"),
            "Pupil / iris": (f"{dilation(a):.2f}", f"{dilation(b):.2f}", ""),
            "Mean Q, GlobQ1": (
                f"{a.quality.values.mean():.2f}",
                f"{b.quality.values.mean():.2f}",
                f"{overall.pop('GlobQ1'):.2f}",
            ),
            **{name: ("", "", f"{share:.0%}") for name, share in overall.items()},
        }


@dataclass(frozen=True, eq=False)
class Distributions:
    """Distances of genuine and of impostor pairs, to place a pair among."""

    genuine: Array
    impostor: Array

    def histograms(self) -> tuple[Array, dict[str, tuple[str, Array]]]:
        """Bin edges, and for each kind of pair that there is, its caption and the percentage of it in each bin."""
        edges = np.histogram_bin_edges(np.concatenate([self.genuine, self.impostor]), BINS)
        return edges, {
            kind: (f"{len(values):,} {kind}", 100 * np.histogram(values, edges)[0] / len(values))
            for kind, values in (("genuine", self.genuine), ("impostor", self.impostor))
            if len(values)
        }

    def place(self, distance: float) -> str:
        parts = [
            f"{100 * np.mean(beyond):.3g}% of {words}"
            for beyond, words in (
                (self.genuine >= distance, "genuine pairs are as far apart"),
                (self.impostor <= distance, "impostor pairs are as close"),
            )
            if len(beyond)
        ]
        return ", and ".join(parts) + "." if parts else ""


def dilation(eye: Eye) -> float:
    pupil, limbus = eye.segmentation.boundaries()
    return pupil.radius / limbus.radius
