"""A comparison in words. The window and the exported figure lead with these."""

import math
from dataclasses import dataclass

from irisstudio.core.match.base import Comparison
from irisstudio.core.metrics.scale import DISTANCE, Scale

DECISIONS = {"match": "Match", "no-match": "No match", "undecided": "Undecided"}


@dataclass(frozen=True)
class Verdict:
    comparison: Comparison
    scale: Scale = DISTANCE
    """Scores from a file are given in their own terms."""

    @property
    def title(self) -> str:
        return DECISIONS[self.comparison.decision]

    @property
    def score(self) -> float | None:
        return self.scale.score(self.comparison.distance)

    @property
    def measurement(self) -> str:
        """The score against the threshold, as a sentence; empty if there is no score."""
        if self.score is None:
            return ""
        threshold = self.scale.scores(self.comparison.threshold)
        score_text, threshold_text = _told_apart(self.score, threshold)
        side = "at" if self.score == threshold else "over" if self.score > threshold else "under"
        return f"{self.scale.title} {score_text}, {side} the threshold of {threshold_text}."

    @property
    def sentences(self) -> list[str]:
        """Why it is undecided, if it is; then the measurement, and how rare that is among strangers."""
        return [text for text in (self.comparison.reason, self.measurement, self.comparison.rarity) if text]


def _told_apart(one: float, other: float) -> tuple[str, str]:
    """Both to the decimals that give the larger three digits, as tables do, or to more if they would look the same."""
    larger = max((abs(each) for each in (one, other) if math.isfinite(each)), default=0) or 1
    fewest = max(0, 2 - math.floor(math.log10(larger)))
    for decimals in range(fewest, fewest + 5):
        first, second = f"{one:.{decimals}f}", f"{other:.{decimals}f}"
        if first != second or one == other:
            break
    return first, second
