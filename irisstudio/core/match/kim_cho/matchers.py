"""Band-pass signals along circles: Kim and Cho's correlation of their nodes, and its zero-crossing baseline."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.match import gabor
from irisstudio.core.match.base import Templates
from irisstudio.core.match.decision.thresholds import Calibrated
from irisstudio.core.match.evidence import Curves, Evidence
from irisstudio.core.match.hamming import weigh_bits
from irisstudio.core.match.kim_cho.nodes import extrema, nodes_of, through_nodes
from irisstudio.core.match.kim_cho.signals import SAMPLES, bands, outside_top, shown_circles
from irisstudio.core.match.overlap import share_too_little, usable, visible_bits
from irisstudio.core.match.rotation import best_shift, disagreement_map, lowest, rotation_curve, rotation_setting
from irisstudio.core.methods.base import setting
from irisstudio.core.support.jit import kernel

DEGREES = np.arange(SAMPLES) * gabor.DEGREES_PER_SHIFT


@dataclass(frozen=True)
class _OnCircles(Calibrated):
    """What the two methods share, so that they differ only in how they compare a band."""

    circles: int = setting(16, "Circles along which signals are taken", choices=(8, 16, 24, 32))
    coarse: float = setting(3.0, "Sigma of the low-pass signal f0, in strip pixels", choices=(2.0, 3.0, 4.0, 6.0, 8.0))
    fine: float = setting(0.5, "Sigma of f1, as a share of f0's", within=(0.1, 0.9))
    left_out: float = setting(90.0, "The sector above the pupil that is ignored, in degrees", within=(0, 150))
    rotation: float = rotation_setting()

    @property
    def _kept(self) -> Array:
        return outside_top(self.left_out)[:: gabor.COLUMN_STEP]

    def _bands(self, eye: Eye) -> tuple[Array, Array]:
        return bands(eye.strip.pixels, self.circles, self.coarse, self.coarse * self.fine)

    def _visible(self, eye: Eye) -> Array:
        return visible_bits(usable(eye.strip) & outside_top(self.left_out))

    def _line(self, signal: Array, shift: int) -> tuple[Array, Array]:
        """A signal over A's angles, with a gap where it is ignored."""
        return DEGREES, np.roll(np.where(self._kept, signal, np.nan), -shift)

    def _dots(self, x: Array, y: Array, shift: int) -> tuple[Array, Array]:
        kept = self._kept[x.astype(int) % SAMPLES]
        return (x[kept] - shift) % SAMPLES * gabor.DEGREES_PER_SHIFT, y[kept]


@dataclass(frozen=True)
class KimCho(_OnCircles):
    """Kim and Cho's matcher, which correlates the nodes of the signals."""

    name: ClassVar[str] = "kim-cho"
    model_kinds: ClassVar[tuple[str, ...]] = ()
    cost: ClassVar[int] = 10
    keep: float = setting(0.8, "The share of the extrema that remain as nodes", within=(0.2, 1))

    def encode(self, eye: Eye) -> Templates:
        low, band = self._bands(eye)
        simplified = np.array([through_nodes(*nodes_of(signal, self.keep), SAMPLES) for signal in band])
        return Templates.single(low=self._bytes(low), band=self._bytes(simplified), visible=self._visible(eye))

    def _bytes(self, signals: Array) -> Array:
        """A ring of int8, column by column, and zero where it is ignored."""
        signals = signals * self._kept
        scale = 127 / (np.abs(signals).max() or 1)
        return np.asarray(np.rint(signals.T * scale), np.int8).ravel()

    def _by_shift(self, name: str, probe: Templates, gallery: Templates) -> Array:
        kept = np.repeat(self._kept, self.circles).astype(np.int8)
        reach = gabor.shifts_within(self.rotation)
        return np.asarray((1 - correlations(probe[name][0], gallery[name], kept, reach, self.circles)) / 2)

    def compare(self, probe: Templates, gallery: Templates) -> tuple[Array, Array]:
        low, band = (self._by_shift(name, probe, gallery) for name in ("low", "band"))
        is_best = (low == low.min(1, keepdims=True)) & ~share_too_little(probe, gallery)[:, None]
        return lowest(np.where(is_best, band, np.inf))

    def explain(self, a: Eye, b: Eye) -> list[Evidence]:
        first, second = self.encode(a), self.encode(b)
        low, band = (self._by_shift(name, first, second)[0] for name in ("low", "band"))
        eyes = {"A": (self._bands(a), 0), "B": (self._bands(b), best_shift(low))}
        evidence: list[Evidence] = []
        for circle in shown_circles(self.circles):
            lines, marks = {}, {}
            for name, ((_, signals), shift) in eyes.items():
                lines[name] = self._line(signals[circle], shift)
                marks[f"Nodes of {name}"] = self._dots(*nodes_of(signals[circle], self.keep), shift)
            evidence.append(Curves(f"Signals and nodes on circle {circle + 1}", "Angle (°)", "f1 − f0", lines, marks))
        curve = rotation_curve(band)
        both = {
            "f1 − f0": curve.lines["distance"],
            "f0, which gives the rotation": rotation_curve(low).lines["distance"],
        }
        return [*evidence, Curves(curve.title, curve.x_label, curve.y_label, both, kind="rotation")]


@dataclass(frozen=True)
class ZeroCrossing(_OnCircles):
    """The baseline of their paper, which compares the signals' signs."""

    name: ClassVar[str] = "zero-crossing"
    model_kinds: ClassVar[tuple[str, ...]] = ()

    def encode(self, eye: Eye) -> Templates:
        return Templates.single(signs=np.packbits(self._bands(eye)[1].T > 0), visible=self._visible(eye))

    def compare(self, probe: Templates, gallery: Templates) -> tuple[Array, Array]:
        return lowest(self._by_shift(probe, gallery))

    def _by_shift(self, probe: Templates, gallery: Templates) -> Array:
        step = self.circles // 8
        reach = gabor.shifts_within(self.rotation)
        kept = np.tile(np.repeat(self._kept, step).astype(np.uint8), (max(len(gallery), 1), 1))
        differing, shared = weigh_bits(probe["signs"][0], kept[0], gallery["signs"], kept, reach, step)
        return np.where(share_too_little(probe, gallery)[:, None], np.inf, differing / shared)

    def explain(self, a: Eye, b: Eye) -> list[Evidence]:
        by_shift = self._by_shift(self.encode(a), self.encode(b))[0]
        shift = best_shift(by_shift)
        first = self._bands(a)[1]
        second = self._bands(b)[1]
        differ = (first > 0) != np.roll(second > 0, -shift, 1)
        used = self._kept & np.roll(self._kept, -shift)
        evidence: list[Evidence] = [disagreement_map(np.where(used, differ, np.nan).T, gabor.grid_rows(self.circles))]
        for circle in shown_circles(self.circles):
            lines, marks = {}, {}
            for name, signal, turn in (("A", first[circle], 0), ("B", second[circle], shift)):
                crossings = extrema(signal.cumsum()) + 0.5
                lines[name] = self._line(signal, turn)
                marks[f"Crossings of {name}"] = self._dots(crossings, np.zeros(len(crossings)), turn)
            evidence.append(Curves(f"Signals on circle {circle + 1}", "Angle (°)", "f1 − f0", lines, marks))
        return [*evidence, rotation_curve(by_shift)]


@kernel
def _dot(first: Array, second: Array) -> int:
    total = np.int32(0)
    for k in range(len(first)):
        total = np.int32(total + np.int32(first[k]) * np.int32(second[k]))
    return int(total)


@kernel
def correlations(ring: Array, rings: Array, kept: Array, reach: int, step: int) -> Array:
    """(n, shifts) normalised correlations (eq. 4) of int8 rings, `step` values to a shift, where both are `kept`.

    The rings are zero where they are not kept. Whole-number sums make the result exactly symmetric.
    """
    size = len(ring)
    twice = np.concatenate((ring, ring))
    kept_twice = np.concatenate((kept, kept))
    result = np.empty((len(rings), 2 * reach + 1), np.float32)
    for shift in range(-reach, reach + 1):
        start = -shift * step % size
        turned = twice[start : start + size]
        turned_kept = kept_twice[start : start + size]
        count = _dot(turned_kept, kept)
        sum_a = _dot(turned, kept)
        squares_a = 0
        for k in range(size):
            squares_a += np.int32(turned[k]) ** 2 * kept[k]
        for n in range(len(rings)):
            other = rings[n]
            sum_b = squares_b = np.int32(0)
            for k in range(size):
                value = np.int16(other[k] * turned_kept[k])
                sum_b = np.int32(sum_b + value)
                squares_b = np.int32(squares_b + np.int32(value) * np.int32(value))
            spreads = float(count * squares_a - sum_a**2) * float(count * squares_b - np.int64(sum_b) ** 2)
            result[n, shift + reach] = (count * _dot(turned, other) - sum_a * sum_b) / np.sqrt(max(spreads, 1.0))
    return result
