"""Single pairs in scores that were read from a file."""

import math
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.diagnosis.study import Distributions
from irisstudio.core.diagnosis.verdict import Verdict
from irisstudio.core.match.base import Comparison
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.formats.scores.reading import ScoreFile
from irisstudio.workflows.evaluation.scored import ScoredSystem

SAMPLED_PAIRS = 10_000  # of each kind


class LoadedScores:
    """A file has no threshold of its own, so its pairs are decided at that of its EER."""

    def __init__(self, name: str, file: ScoreFile, threshold: float, distributions: Distributions) -> None:
        self.name = name
        self.distributions = distributions
        self._file = file
        self._threshold = threshold
        self._places = {image.name: place for place, image in enumerate(file.images)}

    @classmethod
    def of(cls, result: ScoredSystem) -> Self | None:
        """The scores behind a result that was loaded from a file; None for a matcher's, or one with no rates."""
        file = result.system.method
        performance = result.performance
        if not isinstance(file, ScoreFile) or performance is None:
            return None
        threshold = performance.operating_threshold
        if threshold is None:  # the EER is reached by accepting nothing
            nearest = np.nanmin([performance.genuine.distance[0], performance.impostor.distance[0], math.inf])
            threshold = float(np.nextafter(np.float32(nearest), np.float32(-math.inf)))
        distributions = Distributions(_sample(performance.genuine), _sample(performance.impostor), file.scale)
        return cls(result.name, file, threshold, distributions)

    def verdict(self, a: str, b: str) -> Verdict:
        distance = math.nan
        if a in self._places and b in self._places:
            distance = float(self._file.lookup(np.array([self._places[a]]), np.array([self._places[b]]))[0])
        if math.isnan(distance):
            reason = f"{self._file.name} has no score for this pair."
            return Verdict(Comparison(self.name, None, self._threshold, 0.0, reason=reason), self._file.scale)
        return Verdict(Comparison(self.name, distance, self._threshold, 0.0), self._file.scale)


def _sample(pairs: Pairs) -> Array:
    """Distances at even steps through the ordered pairs."""
    decided = pairs.decided()
    steps = np.linspace(0, decided.count, min(decided.count, SAMPLED_PAIRS), endpoint=False)
    return np.asarray(decided.distance[np.cumsum(decided.weight).searchsorted(steps + 0.5).clip(0, len(decided) - 1)])
