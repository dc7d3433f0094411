"""One pair, laid out for display. The window and the exported figure both draw from this."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Comparison
from irisstudio.core.match.evidence import Evidence, StripMap
from irisstudio.core.match.thesis.pair_quality import COUNTED_LEVELS
from irisstudio.core.metrics.scale import DISTANCE, Scale
from irisstudio.core.normalize import COLUMNS, DEGREES_PER_COLUMN, ROWS
from irisstudio.core.support.lazy import lazy

AnyEvidence = TypeVar("AnyEvidence", bound=Evidence)
AGREEMENT, OWN_QUALITY, PAIR_QUALITY = "agreement", "own_quality", "pair_quality"
"""Keys of `Study.maps`. A matcher's other maps go by their titles."""
BINS = 60
AGREEMENT_OPACITY, MAP_OPACITY = 0.6, 0.4  # the texture must stay readable under a map


@dataclass(frozen=True, eq=False)
class PairMap:
    """A map to lay over both strips, with its colour scale."""

    title: str
    values: tuple[Array, Array]
    """64 x 512 on A's strip and on B's, each in its own columns; NaN where there is none."""
    low: float = 0.0
    high: float = 1.0
    colours: str = "viridis"
    fades: bool = False
    """Whether it is clear at its low end, so that only what stands out is coloured."""

    def opacity(self, values: Array) -> Array:
        """How opaque the map is drawn where it has these values, from 0 to 1."""
        if not self.fades:
            return np.full(values.shape, MAP_OPACITY)
        height = np.nan_to_num((values - self.low) / (self.high - self.low))
        return np.asarray(AGREEMENT_OPACITY * (2 * height).clip(0, 1))


@dataclass(frozen=True)
class Fact:
    """A measure as text; empty where it does not apply."""

    title: str
    of_a: str
    of_b: str
    of_pair: str

    @property
    def cells(self) -> tuple[str, str, str, str]:
        return self.title, self.of_a, self.of_b, self.of_pair


@dataclass(frozen=True, eq=False)
class Study:
    """A compared pair, with the maps and the measurements that are shown of it."""

    eyes: tuple[Eye, Eye]
    comparison: Comparison
    """With its evidence."""
    second_opinion: Comparison | None = None
    """That of another matcher, which lends its map of agreement to one that has none."""

    @property
    def shifts(self) -> tuple[int, int]:
        """The columns by which each strip is turned back to line up with A's."""
        return 0, _shift(self.comparison)

    def evidence(self, kind: type[AnyEvidence]) -> list[AnyEvidence]:
        return [each for each in self.comparison.evidence if isinstance(each, kind)]

    @lazy
    def pair_quality(self) -> Array:
        """The lower of the two eyes' Q at each point of A's strip, at the best rotation."""
        a, b = self.eyes
        return np.asarray(np.minimum(a.quality.values, np.roll(b.quality.values, -self.shifts[1], 1)))

    @lazy
    def maps(self) -> dict[str, PairMap]:
        """Every map, by key: the matcher's own with that of agreement first, then a lent one, and then quality."""
        own = _maps_of(self.comparison)
        maps = dict(sorted(own.items(), key=lambda item: item[0] != AGREEMENT))
        if self.second_opinion and (lent := _maps_of(self.second_opinion).get(AGREEMENT)):
            maps[AGREEMENT] = replace(lent, title=f"{lent.title}, by {self.second_opinion.matcher}")
        a, b = self.eyes
        return maps | {
            OWN_QUALITY: PairMap("Quality of each image", (a.quality.values, b.quality.values)),
            PAIR_QUALITY: PairMap("Quality of the pair", _on_both(self.pair_quality, self.comparison)),
        }

    @lazy
    def facts(self) -> list[Fact]:
        """The rows of the table of measurements."""

        def of_each(measure: Callable[[Eye], float], style: str) -> tuple[str, str]:
            a, b = (format(measure(eye), style) for eye in self.eyes)
            return a, b

        quality = self.pair_quality
        rotation = "" if self.comparison.distance is None else f"{self.comparison.rotation_deg:+.1f}°"
        return [
            Fact(
                "Usable iris", *of_each(lambda eye: eye.strip.mask.mean(), ".0%"), f"{self.comparison.shared_iris:.0%}"
            ),
            Fact("Iris radius, px", *of_each(lambda eye: eye.segmentation.boundaries()[1].radius, ".0f"), ""),
            Fact("Pupil over iris", *of_each(dilation, ".2f"), ""),
            Fact("Lined up at", "", "", rotation),
            Fact("Mean Q", *of_each(lambda eye: eye.quality.values.mean(), ".2f"), f"{quality.mean():.2f}"),
            *(
                Fact(f"Q above {level:g}", "", "", f"{(quality > level).mean():.0%}")
                for level in COUNTED_LEVELS.values()
            ),
        ]

    @lazy
    def is_one_picture(self) -> bool:
        """Whether A and B are the same eye of the same pixels, as with a copy of a file."""
        a, b = self.eyes
        first, second = (eye.segmentation.boundaries()[1] for eye in self.eyes)
        is_same_place = math.hypot(first.x - second.x, first.y - second.y) < first.radius
        if not is_same_place or a.image.shape != b.image.shape:
            return False
        return all(map(np.array_equal, a.image, b.image))  # a row at a time, which needs no array of their size


def _shift(comparison: Comparison) -> int:
    return round(comparison.rotation_deg / DEGREES_PER_COLUMN)


def _on_both(on_a: Array, comparison: Comparison) -> tuple[Array, Array]:
    return on_a, np.roll(on_a, _shift(comparison), 1)


def _maps_of(comparison: Comparison) -> dict[str, PairMap]:
    maps: dict[str, PairMap] = {}
    for each in comparison.evidence:
        if isinstance(each, StripMap):
            on_a = cv2.resize(each.values.astype(np.float32), (COLUMNS, ROWS), interpolation=cv2.INTER_NEAREST)
            shown = PairMap(each.title, _on_both(on_a, comparison), each.low, each.high)
            if each.kind == AGREEMENT:
                maps[AGREEMENT] = replace(shown, fades=True)
            else:
                maps[each.title] = replace(shown, colours="plasma")
    return maps


@dataclass(frozen=True, eq=False)
class Distributions:
    """Distances of genuine and of impostor pairs, to place a pair among."""

    genuine: Array
    impostor: Array
    scale: Scale = DISTANCE

    def histograms(self) -> tuple[Array, dict[str, tuple[str, Array]]]:
        """Bin edges, and for each kind of pair that there is, its caption and the percentage of it in each bin."""
        kinds = {"genuine": self.scale.scores(self.genuine), "impostor": self.scale.scores(self.impostor)}
        edges = np.histogram_bin_edges(np.concatenate(list(kinds.values())), BINS)
        histograms = {}
        for kind, values in kinds.items():
            if len(values):
                counts, _ = np.histogram(values, edges)
                histograms[kind] = f"{len(values):,} {kind}", 100 * counts / len(values)
        return edges, histograms


def dilation(eye: Eye) -> float:
    pupil, limbus = eye.segmentation.boundaries()
    return pupil.radius / limbus.radius
