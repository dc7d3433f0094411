"""The iris code on the N best of M points, with no mask (Cremer 2012, 5.2 and 5.4)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.match import gabor
from irisstudio.core.match.base import Templates
from irisstudio.core.match.decision.thresholds import Calibrated
from irisstudio.core.match.evidence import Curves, Evidence, Points
from irisstudio.core.match.overlap import share_too_little, usable, visible_bits
from irisstudio.core.match.rotation import best_shift, disagreement_map, lowest, rotation_curve, rotation_setting
from irisstudio.core.match.thesis.pair_quality import best_points, points_wanted
from irisstudio.core.match.thesis.selection import selected_hamming
from irisstudio.core.methods.base import setting

SWEPT_SHARES = np.linspace(0.05, 1, 20)


def share_curve(distances: Array) -> Curves:
    return Curves("Distance against N/M", "N/M", "Distance", {"distance": (SWEPT_SHARES, distances)}, kind="share")


@dataclass(frozen=True)
class Cremer(Calibrated):
    name: ClassVar[str] = "cremer"
    model_kinds: ClassVar[tuple[str, ...]] = ("quality",)
    selection: str = setting("adaptive", "N/M follows GlobQ1, or is fixed at share", choices=("adaptive", "fixed"))
    share: float = setting(1 / 3, "N/M when it is fixed", within=(0.02, 1))
    rows: int = setting(8, "Rows of the grid of M points", within=(2, 16))
    columns: int = setting(128, "Columns of the grid of M points", choices=(16, 32, 64, 128, 256))
    rotation: float = rotation_setting()

    def _ring(self, grid: Array) -> Array:
        """(256, rows) to the layout of `selected_hamming`."""
        phases = grid.reshape(self.columns, -1, self.rows).swapaxes(0, 1).reshape(-1, self.columns * self.rows)
        return np.tile(phases, 2)

    def encode(self, eye: Eye) -> Templates:
        rows = gabor.grid_rows(self.rows)
        return Templates.single(
            code=self._ring(gabor.iris_code(eye.strip.pixels, rows)),
            quality=self._ring(gabor.quality_bytes(gabor.on_grid(eye.thesis_quality.values, rows))),
            visible=visible_bits(usable(eye.strip)),
        )

    def compare(self, probe: Templates, gallery: Templates) -> tuple[Array, Array]:
        return lowest(self.by_shift(probe, gallery))

    def glob_q1(self, probe: Templates, gallery: Templates) -> Array:
        """Each pair's GlobQ1 before any rotation, which fixes N once. Rotation changes it by about 0.001."""
        size = self.rows * self.columns
        lower = np.minimum(probe["quality"][:, 0, :size], gallery["quality"][:, 0, :size])
        return np.asarray(lower.sum(1, np.uint32) / (255 * size))

    def _wanted(self, probe: Templates, gallery: Templates) -> Array:
        share = self.share if self.selection == "fixed" else None
        return points_wanted(self.glob_q1(probe, gallery), share, self.rows * self.columns)

    def by_shift(self, probe: Templates, gallery: Templates, wanted: Array | None = None) -> Array:
        """(n, shifts) distances; inf where the eyes share too little."""
        wanted = self._wanted(probe, gallery) if wanted is None else wanted
        arguments = probe["code"][0], probe["quality"][0], gallery["code"], gallery["quality"], wanted
        by_shift = selected_hamming(*arguments, self.rows, gabor.shifts_within(self.rotation))
        by_shift[share_too_little(probe, gallery)] = np.inf
        return by_shift

    def explain(self, a: Eye, b: Eye) -> list[Evidence]:
        first, second = self.encode(a), self.encode(b)
        wanted = self._wanted(first, second)
        rows = gabor.grid_rows(self.rows)
        by_shift = self.by_shift(first, second, wanted)[0]
        shift = best_shift(by_shift)
        # Each eye turns by half of the shift.
        grid = np.arange(self.columns) * (gabor.CODE_COLUMNS // self.columns)
        at_a = np.sort((grid + -shift // 2) % gabor.CODE_COLUMNS)
        at_b = (at_a + shift) % gabor.CODE_COLUMNS
        quality_a = gabor.on_grid(a.thesis_quality.values, rows)[at_a]
        quality_b = gabor.on_grid(b.thesis_quality.values, rows)[at_b]
        chosen = best_points(np.minimum(quality_a, quality_b), wanted[0])
        code_a = gabor.iris_code(a.strip.pixels, rows)[at_a]
        code_b = gabor.iris_code(b.strip.pixels, rows)[at_b]
        wrong = gabor.disagreement(code_a, code_b)

        counts = np.maximum(np.rint(SWEPT_SHARES * self.rows * self.columns), 1).astype(np.int64)
        copies = second.take([0] * len(counts))
        by_share, _ = lowest(self.by_shift(first, copies, counts))
        used_columns, used_rows = np.nonzero(chosen)
        return [
            Points(
                f"The {wanted[0]} best of {chosen.size} points", rows[used_rows], at_a[used_columns] * gabor.COLUMN_STEP
            ),
            disagreement_map(np.where(chosen, wrong, np.nan), rows),
            rotation_curve(by_shift),
            share_curve(by_share),
        ]
