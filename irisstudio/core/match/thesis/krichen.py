"""Krichen's local correlation of Gabor phase, on all points or the N best (Cremer 2012, 4.4.1, 6.1 and 6.2)."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.match import gabor
from irisstudio.core.match.base import Templates
from irisstudio.core.match.decision.thresholds import Calibrated
from irisstudio.core.match.evidence import Arrows, Evidence, Note, Points
from irisstudio.core.match.rotation import best_shift, rotation_curve, rotation_setting
from irisstudio.core.match.thesis.cremer import SWEPT_SHARES, Cremer, share_curve
from irisstudio.core.match.thesis.pair_quality import best_points, points_wanted
from irisstudio.core.match.thesis.phase_correlation import Windows, peaks, phase_bytes, phasors, surfaces
from irisstudio.core.methods.base import setting
from irisstudio.core.normalize import ROWS
from irisstudio.core.support.lazy import lazy

BANK = ((10.0, 1.5), (14.0, 2.0), (20.0, 2.0), (28.0, 2.5))
STEP = gabor.COLUMN_STEP  # strip pixels to a pixel of the phase images, both ways
FIRST_ROW, END_ROW = 2, 30  # of the phase images: windows keep clear of both boundaries
LEAST_VARIANCE = 1 / 6  # of whole-pixel peak positions; eq. 4.13 would divide by zero for identical images


@dataclass(frozen=True, eq=False)
class Correlation:
    """A pair at its rotation. The points lie on A's strip, row by row."""

    shift: int
    peaks: Array
    """(2, 3, points, filters): of A's windows in B, and of B's in A."""

    @classmethod
    def of(cls, shift: int, forth: Array, back: Array) -> Self:
        return cls(shift, np.array([peaks(forth), peaks(back)]))

    def distance(self, quality: Array, count: int) -> float:
        """One over the similarity of eq. 6.1 on the `count` points of best quality, taken both ways."""
        ratio, down, along = self.peaks[:, :, best_points(quality, count)].transpose(1, 0, 3, 2).copy()
        spread = np.sqrt(down.var(-1) + along.var(-1) + LEAST_VARIANCE)
        each_way = (ratio.mean(-1) / spread).mean(-1)
        similarity = each_way.sum() / 2
        return float(1 / max(similarity, 0.1))


@dataclass(frozen=True)
class Krichen(Calibrated):
    name: ClassVar[str] = "krichen"
    model_kinds: ClassVar[tuple[str, ...]] = ("quality",)
    cost: ClassVar[int] = 200
    selection: str = setting(
        "adaptive", "N/M follows GlobQ1, is fixed at share, or all points count", choices=("adaptive", "fixed", "all")
    )
    share: float = setting(1 / 3, "N/M when it is fixed", within=(0.1, 1))
    rows: int = setting(8, "Rows of the grid of M points", within=(2, 16))
    columns: int = setting(64, "Columns of the grid of M points", choices=(16, 32, 64, 128))
    window_rows: int = setting(12, "Height of a correlated window, in strip pixels", within=(4, 32))
    window_columns: int = setting(48, "Width of a correlated window, in strip pixels", within=(8, 128))
    search_rows: int = setting(4, "How far a window is moved up and down, in strip pixels", within=(2, 12))
    search_columns: int = setting(8, "How far a window is moved to each side, in strip pixels", within=(4, 32))
    rotation: float = rotation_setting()

    @property
    def aligner(self) -> Cremer:
        """The code that gives a pair's rotation and GlobQ1. The local search only has to cover deformation."""
        return Cremer(rotation=self.rotation, models=self.models)

    @lazy
    def _windows(self) -> Windows:
        height, width = self.window_rows // STEP, self.window_columns // STEP
        tops = np.rint(np.linspace(FIRST_ROW, END_ROW - height, self.rows)).astype(np.int64)
        lefts = range(-(width // 2), gabor.CODE_COLUMNS - width // 2, gabor.CODE_COLUMNS // self.columns)
        return Windows(tops, lefts, height, width, self.search_rows // STEP, self.search_columns // STEP)

    @property
    def _point_rows(self) -> Array:
        """The strip's rows of the grid of points."""
        return np.asarray(STEP * (self._windows.tops + self._windows.height // 2))

    def encode(self, eye: Eye) -> Templates:
        phase = phase_bytes(gabor.responses(eye.strip.pixels, np.arange(0, ROWS, STEP), BANK, STEP))
        own = Templates.single(
            phase=phase,
            point_quality=gabor.quality_bytes(eye.thesis_quality.values[self._point_rows, ::STEP]),
            order=np.array([zlib.crc32(phase.tobytes())], np.uint32),
        )
        return Templates({**self.aligner.encode(eye).arrays, **own.arrays})

    def compare(self, probe: Templates, gallery: Templates) -> tuple[Array, Array]:
        return self.judge(probe, gallery, self.correlations(probe, gallery))

    def correlations(self, probe: Templates, gallery: Templates) -> Iterator[Correlation | None]:
        """The slow part of `compare`. It gives None for a pair that shares too little iris."""
        for other, by_shift in zip(gallery, self.aligner.by_shift(probe, gallery), strict=True):
            shift = _shift(probe, other, by_shift)
            yield None if shift is None else Correlation.of(shift, *self._surfaces(probe, other, shift))

    def judge(self, probe: Templates, gallery: Templates, found: Iterable[Correlation | None]) -> tuple[Array, Array]:
        """The rest of `compare`: each pair's distance and rotation, from its correlation."""
        distance = np.full(len(gallery), np.nan, np.float32)
        rotation = np.zeros(len(gallery), np.float32)
        wanted = self._wanted(probe, gallery)
        for k, (other, each) in enumerate(zip(gallery, found, strict=True)):
            if each:
                distance[k] = each.distance(self._pair_quality(probe, other, each.shift), wanted[k])
                rotation[k] = each.shift * gabor.DEGREES_PER_SHIFT
        return distance, rotation

    def _wanted(self, probe: Templates, gallery: Templates) -> Array:
        share = {"fixed": self.share, "all": 1.0}.get(self.selection)
        return points_wanted(self.aligner.glob_q1(probe, gallery), share, self.rows * self.columns)

    def _surfaces(self, a: Templates, b: Templates, shift: int) -> Array:
        """Each window correlated with the other eye: A's windows, and then B's."""
        windows = self._windows
        start_a, start_b = _starts(a, b, shift)
        first, second = phasors(a["phase"][0], start_a, windows), phasors(b["phase"][0], start_b, windows)
        if _leads(a, b):  # rounding then falls the same way whichever is A
            return surfaces(first, second, windows, len(BANK))
        return surfaces(second, first, windows, len(BANK))[::-1]

    def _centres(self, start: int) -> Array:
        """The phase images' columns of the grid of points."""
        return np.arange(start, start + gabor.CODE_COLUMNS, self._windows.lefts.step) % gabor.CODE_COLUMNS

    def _pair_quality(self, a: Templates, b: Templates, shift: int) -> Array:
        at_a, at_b = map(self._centres, _starts(a, b, shift))
        return np.asarray(np.minimum(a["point_quality"][0][:, at_a], b["point_quality"][0][:, at_b]).ravel())

    def explain(self, a: Eye, b: Eye) -> list[Evidence]:
        first, second = self.encode(a), self.encode(b)
        by_shift = self.aligner.by_shift(first, second)[0]
        shift = _shift(first, second, by_shift)
        if shift is None:
            return [Note("No correlation", "The eyes share too little iris to be aligned.")]
        forth, back = self._surfaces(first, second, shift)
        found = Correlation.of(shift, forth, back)
        quality = self._pair_quality(first, second, shift)
        count = int(self._wanted(first, second)[0])
        used = np.flatnonzero(best_points(quality, count))
        shown = forth.mean(-1).reshape(*forth.shape[:2], -1)[..., used]
        _, down, along = peaks(shown[..., None])[..., 0] * STEP
        rows = self._point_rows[used // self.columns]
        columns = STEP * self._centres(_starts(first, second, shift)[0])[used % self.columns]
        ratio = found.peaks[:, 0, used].mean()
        spread = STEP * np.sqrt(found.peaks[:, 1:, used].var(2).sum(1)).mean()
        by_share = [found.distance(quality, round(share * quality.size)) for share in SWEPT_SHARES]
        return [
            Points(f"The {count} best of {quality.size} points", rows, columns),
            Arrows("Displacement of each window", rows, columns, down, along, lambda k: shown[..., k]),
            Note(
                "Correlation peaks",
                f"The mean peak-to-sidelobe ratio is {ratio:.2f}, and the peaks spread by {spread:.1f} strip pixels. "
                "One eye gives sharp peaks that move together.",
            ),
            rotation_curve(by_shift, label="Hamming distance, which aligns the pair"),
            share_curve(np.array(by_share)),
        ]


def _shift(a: Templates, b: Templates, by_shift: Array) -> int | None:
    """The shift that lines two eyes up; None if they share too little. Ties fall the same way whichever is A."""
    if np.isinf(by_shift).all():
        return None
    return best_shift(by_shift) if _leads(a, b) else -best_shift(by_shift[::-1])


def _starts(a: Templates, b: Templates, shift: int) -> tuple[int, int]:
    """The column of each eye at which the grid starts. It lies on the eye that leads, so A and B can swap."""
    return (0, shift) if _leads(a, b) else (-shift, 0)


def _leads(a: Templates, b: Templates) -> bool:
    """An arbitrary but fixed order of any two eyes."""
    return bool(a["order"][0, 0] <= b["order"][0, 0])
