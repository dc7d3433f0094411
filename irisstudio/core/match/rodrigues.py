"""A short iris code on the points that a data set occludes least, which needs no mask (Rodrigues et al.)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.match import gabor
from irisstudio.core.match.base import Templates
from irisstudio.core.match.decision.thresholds import Calibrated
from irisstudio.core.match.evidence import Evidence, Points, StripMap
from irisstudio.core.match.overlap import share_too_little, usable, visible_bits
from irisstudio.core.match.rotation import best_shift, lowest, rotation_curve, rotation_setting
from irisstudio.core.methods.base import setting
from irisstudio.core.normalize import COLUMNS, ROWS
from irisstudio.core.quality.points import stored_points

BANK = gabor.BANK[:3]
BITS_PER_POINT = 2 * len(BANK)
UNIFORM_ROWS, UNIFORM_COLUMNS = 6, 33  # the paper's 198 points
LEAST_CLEAR = 0.25  # of the points: the least occluded ones cluster, and so can all lie under one eyelid


@dataclass(frozen=True)
class Rodrigues(Calibrated):
    name: ClassVar[str] = "rodrigues"
    points: str = setting(
        "least-occluded", "The points model's, or an even grid", choices=("least-occluded", "uniform")
    )
    mask: bool = setting(False, "Leave out the points that either eye's mask hides")
    rotation: float = rotation_setting()

    @property
    def model_kinds(self) -> tuple[str, ...]:
        return () if self.points == "uniform" else ("points",)

    def _points(self) -> tuple[Array, Array]:
        if self.points == "uniform":
            columns = np.arange(UNIFORM_COLUMNS) * COLUMNS // UNIFORM_COLUMNS
            return np.repeat(gabor.grid_rows(UNIFORM_ROWS), UNIFORM_COLUMNS), np.tile(columns, UNIFORM_ROWS)
        return stored_points(self.models["points"])[:2]

    def encode(self, eye: Eye) -> Templates:
        """The points sampled again for each rotation. Each eye of a pair turns by half, so A and B can swap."""
        rows, columns = self._points()
        reach = gabor.shifts_within(self.rotation)
        turned = (columns + np.arange(-reach, reach + 1)[:, None]) % COLUMNS
        filtered, at = np.unique(rows, return_inverse=True)
        mask = usable(eye.strip)
        return Templates.single(
            code=_words(gabor.quantise(gabor.responses(eye.strip.pixels, filtered, BANK)[:, at, turned])),
            clear=_words(gabor.clear_around(mask)[rows, turned] * np.uint8(2**BITS_PER_POINT - 1)),
            visible=visible_bits(mask),
        )

    def compare(self, probe: Templates, gallery: Templates) -> tuple[Array, Array]:
        return lowest(self._by_shift(probe, gallery))

    def _by_shift(self, probe: Templates, gallery: Templates) -> Array:
        bits = BITS_PER_POINT * len(self._points()[0])
        wrong = probe["code"][:, ::-1] ^ gallery["code"]
        clear = probe["clear"][:, ::-1] & gallery["clear"]
        shared = _bits_set(clear)
        distance = _bits_set(wrong & clear) / np.maximum(shared, 1) if self.mask else _bits_set(wrong) / bits
        is_undecided = (shared < LEAST_CLEAR * bits) | share_too_little(probe, gallery)[:, None]
        return np.where(is_undecided, np.inf, distance)

    def explain(self, a: Eye, b: Eye) -> list[Evidence]:
        first, second = self.encode(a), self.encode(b)
        by_shift = self._by_shift(first, second)[0]
        rows, columns = self._points()
        shift = best_shift(by_shift)

        def by_point(templates: Templates, name: str, turn: int) -> Array:
            """A byte for each point, from the copy that was encoded at this turn."""
            words = templates[name][0, len(by_shift) // 2 + turn]
            return np.asarray(words.view(np.uint8)[: len(rows)])

        wrong = by_point(first, "code", -shift) ^ by_point(second, "code", shift)
        clear = by_point(first, "clear", -shift) & by_point(second, "clear", shift)
        used = (clear > 0) | (not self.mask)
        rows = rows[used]
        columns = (columns[used] - shift) % COLUMNS
        disagreement = np.full((ROWS, COLUMNS), np.nan, np.float32)
        for down, along in np.ndindex(5, 5):  # a square around each point, so that it can be seen
            at = np.clip(rows + down - 2, 0, ROWS - 1), (columns + along - 2) % COLUMNS
            disagreement[at] = np.bitwise_count(wrong)[used] / BITS_PER_POINT
        return [
            Points(f"{len(rows)} {self.points} points", rows, columns),
            StripMap("Share of bits that disagree", disagreement, 0.0, 1.0),
            StripMap("Share of training images occluded", stored_points(self.models["points"])[2], 0.0, 1.0),
            rotation_curve(by_shift),
        ]


def _words(points: Array) -> Array:
    """Rows of one byte a point as uint64, filled up with zeros."""
    return np.ascontiguousarray(np.pad(points, ((0, 0), (0, -points.shape[1] % 8)))).view(np.uint64)


def _bits_set(words: Array) -> Array:
    return np.asarray(np.bitwise_count(words).sum(-1, np.int32))
