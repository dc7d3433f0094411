"""Pairs of eyes, kept in a form that the thesis's matchers can judge again quickly under any quality model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import Ellipse
from irisstudio.core.match.base import Matcher, Templates
from irisstudio.core.match.thesis.hybrid import Hybrid, on_hamming_scale
from irisstudio.core.match.thesis.krichen import Correlation, Krichen
from irisstudio.core.models import Models
from irisstudio.core.normalize import Strip
from irisstudio.core.quality.off_angle import is_off_angle
from irisstudio.core.segmentation import Segmentation

_BLANK = Eye(np.zeros((1, 1), np.uint8), Segmentation(Ellipse.circle(0, 0, 1), Ellipse.circle(0, 0, 2)))


def kept_of(eye: Eye) -> Templates:
    """All that the thesis's matchers read of an eye."""
    return Templates.single(**vars(eye.strip), off_angle=np.array([is_off_angle(eye)]))


@dataclass(frozen=True, eq=False)
class PairSample:
    """Correlating takes nearly all of `krichen`'s time, and a model only chooses the points and the rotation.

    So a pair is correlated once, at the rotation that the shipped model gives. Two models then also differ less by
    chance.
    """

    kept: Templates
    """Each eye, as `kept_of` gives it."""
    pairs: Array
    """(eyes, eyes): true for the pairs that the Hamming matchers compare."""
    correlated: Array
    """(eyes, eyes): true for the pairs that are correlated."""
    shifts: Array
    peaks: Array
    """Of each correlated pair, row by row."""

    @classmethod
    def of(cls, kept: Templates, pairs: Array, to_correlate: Array) -> Self:
        matcher = Krichen()
        templates = _encoded(matcher, _eyes(kept, matcher.models))
        exact = (each for row in _rows(templates, to_correlate) for each in matcher.correlations(*row))
        found = [each and replace(each, peaks=each.peaks.astype(np.float16)) for each in exact]
        correlated = to_correlate.copy()
        correlated[to_correlate] = [each is not None for each in found]
        shifts = np.array([each.shift for each in found if each])
        peaks = np.array([each.peaks for each in found if each], np.float16)
        return cls(kept, pairs, correlated, shifts, peaks)

    def distances(self, matchers: Sequence[Matcher], models: Models) -> list[Array]:
        """Each matcher's distances under these models. One that correlates must have its default settings."""
        eyes = _eyes(self.kept, models)
        by_krichen, by_hybrid = self._correlated_distances(eyes)
        slow = {Krichen.name: by_krichen, Hybrid.name: by_hybrid}
        return [
            slow[matcher.name] if matcher.name in slow else self._compared(matcher.with_models(models), eyes)
            for matcher in matchers
        ]

    def _compared(self, matcher: Matcher, eyes: Sequence[Eye]) -> Array:
        return _joined([matcher.compare(*row)[0] for row in _rows(_encoded(matcher, eyes), self.pairs)])

    def _correlated_distances(self, eyes: Sequence[Eye]) -> tuple[Array, Array]:
        """Those of `krichen`, and those of `cremer-hybrid`."""
        krichen = Krichen()
        templates = Templates({**_encoded(krichen, eyes).arrays, "off_angle": self.kept["off_angle"]})
        stored = map(Correlation, self.shifts.tolist(), (each.astype(np.float32) for each in self.peaks))
        by_krichen, by_hybrid = [], []
        for probe, gallery in _rows(templates, self.correlated):
            distance, _ = krichen.judge(probe, gallery, [next(stored) for _ in range(len(gallery))])
            hamming, _ = krichen.aligner.compare(probe, gallery)
            by_krichen.append(distance)
            by_hybrid.append(np.where(Hybrid().correlates(probe, gallery), on_hamming_scale(distance), hamming))
        return _joined(by_krichen), _joined(by_hybrid)


def _eyes(kept: Templates, models: Models) -> list[Eye]:
    """Eyes that have nothing but a strip."""
    blank = replace(_BLANK, models=models)
    strips = map(Strip, kept["pixels"], kept["mask"], kept["iris"], kept["in_frame"])
    return [blank.with_strip(strip) for strip in strips]


def _encoded(matcher: Matcher, eyes: Sequence[Eye]) -> Templates:
    return Templates.join([matcher.encode(eye) for eye in eyes])


def _rows(templates: Templates, pairs: Array) -> Iterator[tuple[Templates, Templates]]:
    """Each probe that is in a pair, with its gallery."""
    return ((probe, templates.take(row)) for probe, row in zip(templates, pairs, strict=True) if row.any())


def _joined(rows: Sequence[Array]) -> Array:
    return np.concatenate([np.zeros(0, np.float32), *rows])
