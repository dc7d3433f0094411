"""A comparison in words. The window and the exported figure lead with these."""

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


def _significant(value: float, digits: int) -> str:
    """The value to so many significant digits, or to more if its whole part has more."""
    whole_digits = len(str(int(abs(value))))
    return f"{value:#.{max(digits, whole_digits)}g}".rstrip(".")


def _told_apart(one: float, other: float) -> tuple[str, str]:
    """Three significant digits, or more where the two numbers would look the same."""
    for digits in range(3, 8):
        first, second = _significant(one, digits), _significant(other, digits)
        if first != second or one == other:
            break
    return first, second
