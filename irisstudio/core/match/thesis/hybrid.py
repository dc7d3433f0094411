"""The thesis's final strategy: Hamming distance for good pairs, correlation for the rest (Cremer 2012, 7.3)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Templates
from irisstudio.core.match.decision.thresholds import Calibrated
from irisstudio.core.match.evidence import Evidence, Note
from irisstudio.core.match.rotation import rotation_setting
from irisstudio.core.match.thesis.cremer import Cremer
from irisstudio.core.match.thesis.krichen import Krichen
from irisstudio.core.methods.base import setting
from irisstudio.core.quality.off_angle import is_off_angle
from irisstudio.core.support.lazy import lazy


def on_hamming_scale(distance: Array) -> Array:
    """Distances of `krichen` as the Hamming distances that impostors reach as rarely.

    The two agree at zero, at the shipped thresholds and at the impostors' medians, and are linear between. The shipped
    model serves even after a recalibration, which therefore changes no distance.
    """
    source = Krichen().calibration
    target = Cremer().calibration
    knots = [
        [0, each.threshold, each.median, each.median + 5 * (each.median - each.threshold)] for each in (source, target)
    ]
    return np.asarray(np.interp(distance, knots[0], knots[1]), np.float32)


@dataclass(frozen=True)
class Hybrid(Calibrated):
    name: ClassVar[str] = "cremer-hybrid"
    cost: ClassVar[int] = Krichen.cost
    good_quality: float = setting(0.4, "Pairs with a higher GlobQ1 take the Hamming distance", within=(0, 1))
    off_angle: bool = setting(True, "A pair with an off-angle image takes the correlation")
    rotation: float = rotation_setting()

    @property
    def model_kinds(self) -> tuple[str, ...]:
        return ("quality", "off-angle") if self.off_angle else ("quality",)

    @lazy
    def _krichen(self) -> Krichen:
        return Krichen(rotation=self.rotation, models=self.models)

    def encode(self, eye: Eye) -> Templates:
        is_off = np.array([[self.off_angle and is_off_angle(eye)]])
        return Templates({**self._krichen.encode(eye).arrays, "off_angle": is_off})

    def correlates(self, probe: Templates, gallery: Templates) -> Array:
        """True for the pairs that go to `krichen`."""
        is_poor = self._krichen.aligner.glob_q1(probe, gallery) <= self.good_quality
        return np.asarray(is_poor | probe["off_angle"][:, 0] | gallery["off_angle"][:, 0])

    def compare(self, probe: Templates, gallery: Templates) -> tuple[Array, Array]:
        distance, rotation = self._krichen.aligner.compare(probe, gallery)
        chosen = np.flatnonzero(self.correlates(probe, gallery))
        correlated, rotation[chosen] = self._krichen.compare(probe, gallery.take(chosen))
        distance[chosen] = on_hamming_scale(correlated)
        return distance, rotation

    def explain(self, a: Eye, b: Eye) -> list[Evidence]:
        first, second = self.encode(a), self.encode(b)
        quality = float(self._krichen.aligner.glob_q1(first, second)[0])
        reasons = [
            f"GlobQ1 is {quality:.3f}, {'' if quality > self.good_quality else 'not '}above {self.good_quality:g}"
        ]
        off = [f"{name} is off-angle" for name, each in (("A", first), ("B", second)) if each["off_angle"][0, 0]]
        if self.off_angle:
            reasons += off or ["neither image is off-angle"]
        why = "; ".join(reasons)
        if not self.correlates(first, second)[0]:
            return [Note("Branch taken", f"Hamming distance: {why}."), *self._krichen.aligner.explain(a, b)]
        own = self._krichen.compare(first, second)[0]
        scaled = f" Its distance of {own[0]:.3f} is {on_hamming_scale(own)[0]:.3f} on the Hamming scale."
        note = Note("Branch taken", f"Krichen's correlation: {why}.{scaled if np.isfinite(own[0]) else ''}")
        return [note, *self._krichen.explain(a, b)]
