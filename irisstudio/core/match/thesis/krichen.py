"""Krichen's local correlation of Gabor phase, on all points or the N best (Cremer 2012, 4.4.1, 6.1 and 6.2)."""

import zlib
from dataclasses import dataclass
from typing import ClassVar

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
from irisstudio.core.normalize import COLUMNS, ROWS

BANK = ((10.0, 1.5), (14.0, 2.0), (20.0, 2.0), (28.0, 2.5))
STEP = gabor.COLUMN_STEP  # strip pixels to a pixel of the phase images, both ways
FIRST_ROW, END_ROW = 2, 30  # of the phase images: windows keep clear of both boundaries
LEAST_VARIANCE = 1 / 6  # of whole-pixel peak positions; eq. 4.13 would divide by zero for identical images


@dataclass(frozen=True, eq=False)
class _Correlated:
    """A pair at its rotation. The points lie on A's strip, row by row."""

    rows: Array
    columns: Array
    quality: Array
    surfaces: Array
    """Of A's windows in B."""
    peaks: Array
    """(2, 3, points, filters): of A's windows in B, and of B's in A."""

    def distance(self, count: int) -> float:
        """One over the similarity of eq. 6.1 on the best `count` points, taken both ways."""
        ratio, down, along = self.peaks[:, :, best_points(self.quality, count)].transpose(1, 0, 3, 2).copy()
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

    @property
    def _windows(self) -> Windows:
        height, width = self.window_rows // STEP, self.window_columns // STEP
        tops = np.rint(np.linspace(FIRST_ROW, END_ROW - height, self.rows)).astype(np.int64)
        lefts = np.arange(0, gabor.CODE_COLUMNS, gabor.CODE_COLUMNS // self.columns) - width // 2
        return Windows(tops, lefts, height, width, self.search_rows // STEP, self.search_columns // STEP)

    def encode(self, eye: Eye) -> Templates:
        phase = phase_bytes(gabor.responses(eye.strip.pixels, np.arange(0, ROWS, STEP), BANK)[..., ::STEP])
        windows = self._windows
        own = Templates.single(
            phase=phase,
            point_quality=gabor.quality_bytes(
                eye.thesis_quality.values[STEP * (windows.tops + windows.height // 2), ::STEP]
            ),
            order=np.array([zlib.crc32(phase.tobytes())], np.uint32),
        )
        return Templates({**self.aligner.encode(eye).arrays, **own.arrays})

    def compare(self, probe: Templates, gallery: Templates) -> tuple[Array, Array]:
        distance = np.full(len(gallery), np.nan, np.float32)
        rotation = np.zeros(len(gallery), np.float32)
        wanted = self._wanted(probe, gallery)
        for k, other in enumerate(gallery):
            shift = self._shift(probe, other)
            if shift is not None:
                distance[k] = self._correlate(probe, other, shift).distance(wanted[k])
                rotation[k] = shift * gabor.DEGREES_PER_SHIFT
        return distance, rotation

    def _wanted(self, probe: Templates, gallery: Templates) -> Array:
        share = {"fixed": self.share, "all": 1.0}.get(self.selection)
        return points_wanted(self.aligner.glob_q1(probe, gallery), share, self.rows * self.columns)

    def _shift(self, a: Templates, b: Templates) -> int | None:
        """The shift that lines two eyes up; None if they share too little. Ties fall the same way whichever is A."""
        by_shift = self.aligner.by_shift(a, b)[0]
        if np.isinf(by_shift).all():
            return None
        return best_shift(by_shift) if _leads(a, b) else -best_shift(by_shift[::-1])

    def _correlate(self, a: Templates, b: Templates, shift: int) -> _Correlated:
        """Correlate each window with the other eye, both ways.

        The grid lies on the eye that leads, so A and B can swap.
        """
        windows = self._windows
        starts = (0, shift) if _leads(a, b) else (-shift, 0)
        centres = windows.lefts + windows.width // 2
        eyes = list(zip((a, b), starts, strict=True))
        first, second = (phasors(eye["phase"][0], start, windows) for eye, start in eyes)
        qualities = [eye["point_quality"][0].take(centres + start, 1, mode="wrap") for eye, start in eyes]
        quality = np.minimum(*qualities)
        forth = surfaces(first, second, windows, len(BANK))
        back = surfaces(second, first, windows, len(BANK))
        both = np.array([peaks(forth), peaks(back)])
        rows = np.repeat(STEP * (windows.tops + windows.height // 2), self.columns)
        columns = np.tile(STEP * (centres + starts[0]) % COLUMNS, self.rows)
        return _Correlated(rows, columns, quality.ravel(), forth, both)

    def explain(self, a: Eye, b: Eye) -> list[Evidence]:
        first, second = self.encode(a), self.encode(b)
        shift = self._shift(first, second)
        if shift is None:
            return [Note("No correlation", "The eyes share too little iris to be aligned.")]
        found = self._correlate(first, second, shift)
        count = int(self._wanted(first, second)[0])
        used = np.flatnonzero(best_points(found.quality, count))
        shown = found.surfaces.mean(-1).reshape(*found.surfaces.shape[:2], -1)[..., used]
        _, down, along = peaks(shown[..., None])[..., 0] * STEP
        rows, columns = found.rows[used], found.columns[used]
        ratio = found.peaks[:, 0, used].mean()
        spread = STEP * np.sqrt(found.peaks[:, 1:, used].var(2).sum(1)).mean()
        by_share = [found.distance(round(share * found.quality.size)) for share in SWEPT_SHARES]
        return [
            Points(f"The {count} best of {found.quality.size} points", rows, columns),
            Arrows("Displacement of each window", rows, columns, down, along, lambda k: shown[..., k]),
            Note(
                "Correlation peaks",
                f"The mean peak-to-sidelobe ratio is {ratio:.2f}, and the peaks spread by {spread:.1f} strip pixels. "
                "One eye gives sharp peaks that move together.",
            ),
            rotation_curve(self.aligner.by_shift(first, second)[0], label="Hamming distance, which aligns the pair"),
            share_curve(np.array(by_share)),
        ]


def _leads(a: Templates, b: Templates) -> bool:
    """An arbitrary but fixed order of any two eyes."""
    return bool(a["order"][0, 0] <= b["order"][0, 0])
