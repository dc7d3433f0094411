"""The default matcher: a quick look at every pair, and a closer one, which allows deformation, where it is in doubt."""

import zlib
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Templates
from irisstudio.core.match.cascade import code as cascade_code
from irisstudio.core.match.cascade.code import CODE_ROWS, FILTERS, STEP
from irisstudio.core.match.cascade.kernels import (
    ALONG,
    COLUMNS,
    DOWN,
    RING_ROWS,
    RINGS,
    WIDTH,
    agreement,
    closer_scores,
    quick_scores,
    slides,
)
from irisstudio.core.match.evidence import Arrows, Evidence, Note, StripMap
from irisstudio.core.match.gabor import DEGREES_PER_SHIFT, shifts_within
from irisstudio.core.match.overlap import share_too_little, usable, visible_bits
from irisstudio.core.match.rotation import rotation_curve
from irisstudio.core.match.thresholds import Calibrated
from irisstudio.core.methods import setting
from irisstudio.core.quality.cleaning import remedy_in

QUICK_GAIN = 1.35  # the quick look reads half of the rows; this puts its score just under the closer look's
BEST_SCORE = 100.0  # about what an image scores against itself


def _distance(score: Array) -> Array:
    """0.5 at chance, like a Hamming distance, and never below 0."""
    return np.asarray(0.5 - 0.5 * np.minimum(score / BEST_SCORE, 1), np.float32)


def _words(bits: Array) -> tuple[Array, Array]:
    """(8, 30, 256) bits packed for the quick look (every second row, column by column) and for the closer one."""
    points = np.zeros((COLUMNS, RINGS * RING_ROWS), np.uint8)
    in_place = bits.view(np.uint8) << np.arange(FILTERS, dtype=np.uint8)[:, None, None]
    points[:, :CODE_ROWS] = in_place.sum(0, np.uint8).T
    return np.ascontiguousarray(points[:, ::2]).view("<u8").ravel(), points.view("<u8").T


@dataclass(frozen=True)
class Cascade(Calibrated):
    name: ClassVar[str] = "cascade"
    rotation: float = setting(40.0, "Largest rotation searched, in degrees", within=(0, 180), compare_only=True)
    gate: float = setting(
        0.469, "Pairs under this quick distance get the closer look", within=(0, 0.5), compare_only=True
    )

    @property
    def model_kinds(self) -> tuple[str, ...]:
        return ("code",) if remedy_in(self.models) == "none" else ("code", "quality")

    def encode(self, eye: Eye) -> Templates:
        mask = usable(eye.cleaned_strip)
        code = cascade_code.signs(eye.cleaned_strip.pixels, mask, self.models["code"])
        (quick_code, close_code), (quick_mask, close_mask) = _words(code > 0), _words(code != 0)
        return Templates.single(
            quick_code=quick_code,
            quick_mask=quick_mask,
            code=close_code,
            mask=close_mask,
            weight=np.array(cascade_code.redundancy(code) ** -0.25),
            order=np.array(zlib.crc32(code.tobytes())),
            visible=visible_bits(mask),
        )

    def _quick(self, probe: Templates, gallery: Templates) -> Array:
        """(n, shifts) scores."""
        codes = probe["quick_code"][0], probe["quick_mask"][0], gallery["quick_code"], gallery["quick_mask"]
        return quick_scores(*codes, shifts_within(self.rotation), QUICK_GAIN * (probe["weight"] * gallery["weight"]))

    def compare(self, probe: Templates, gallery: Templates) -> tuple[Array, Array]:
        by_shift = self._quick(probe, gallery)
        # The closer look is directional, so each pair has a fixed first eye; ties in rotation go its way too.
        leads, reach = probe["order"] <= gallery["order"], by_shift.shape[1] // 2
        turns = np.where(leads, by_shift.argmax(1) - reach, reach - by_shift[:, ::-1].argmax(1))
        distance = _distance(by_shift[np.arange(len(turns)), turns + reach])
        doubtful = np.flatnonzero(distance < self.gate)
        codes = probe["code"][0], probe["mask"][0], gallery["code"], gallery["mask"]
        scores = closer_scores(*codes, doubtful, turns, leads)
        distance[doubtful] = _distance(scores * (probe["weight"] * gallery["weight"][doubtful]))
        distance[share_too_little(probe, gallery)] = np.nan
        return distance, np.where(np.isnan(distance), 0, turns * DEGREES_PER_SHIFT).astype(np.float32)

    def explain(self, a: Eye, b: Eye) -> list[Evidence]:
        first, second = self.encode(a), self.encode(b)
        by_shift = _distance(self._quick(first, second)[0])
        turn, passed = int(by_shift.argmin()) - len(by_shift) // 2, by_shift.min() < self.gate
        net, shared = agreement(first["code"][0], first["mask"][0], second["code"][0], second["mask"][0], turn)
        down, along = (slides(net, shared) - (DOWN, ALONG)).transpose(2, 0, 1) * passed
        strips = a.cleaned_strip, b.cleaned_strip
        codes = (cascade_code.signs(strip.pixels, usable(strip), self.models["code"]) for strip in strips)
        route = "could not rule the pair out, so each piece of iris was let slide" if passed else "ruled the pair out"
        evidence: list[Evidence] = [
            StripMap("Share of bits that disagree", _disagreement(next(codes), next(codes), down, along + turn), 0, 1),
            rotation_curve(by_shift),
            Note("Route", f"The quick look gave {by_shift.min():.3f} against a gate of {self.gate:g}, and {route}."),
        ]
        if passed:
            ring, sector = np.nonzero(net.any((2, 3)))
            centres = STEP * RING_ROWS * (ring + 0.5), STEP * WIDTH * (sector + 0.5)
            moves, surfaces = (STEP * down[ring, sector], STEP * along[ring, sector]), net[ring, sector]
            evidence.append(Arrows("How each piece slid", *centres, *moves, lambda k: np.asarray(surfaces[k])))
        return evidence


def _disagreement(code_a: Array, code_b: Array, down: Array, along: Array) -> Array:
    """The share of bits that differ near each point, once each piece of B has slid; NaN where none is shared."""
    rows, columns = np.indices((RINGS * RING_ROWS, COLUMNS))
    piece = rows // RING_ROWS, columns // WIDTH
    below = RINGS * RING_ROWS - CODE_ROWS
    code_a, code_b = (
        np.pad(code, ((0, 0), (0, below + extra), (0, 0))) for code, extra in ((code_a, 0), (code_b, DOWN))
    )
    product = code_a * code_b[:, rows + down[piece], (columns + along[piece]) % COLUMNS]
    wrong, shared = (cv2.blur(bits.sum(0, np.float32), (5, 3)) for bits in (product < 0, product != 0))
    return np.asarray(np.divide(wrong, shared, out=np.full(shared.shape, np.nan), where=shared > 0.5))
