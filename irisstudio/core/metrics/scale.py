"""Which way a system's scores run. All rates are worked out on distances, and shown in the system's own terms."""

from dataclasses import dataclass
from typing import TypeVar

from irisstudio.core.arrays import Array

Values = TypeVar("Values", float, Array)


@dataclass(frozen=True)
class Scale:
    name: str
    sign: int
    rule: str
    """How to read a score, as a sentence."""

    @property
    def title(self) -> str:
        return self.name.capitalize()

    def scores(self, distances: Values) -> Values:
        scores: Values = self.sign * distances + 0.0  # adding 0 turns -0.0 into 0.0
        return scores

    def score(self, distance: float | None) -> float | None:
        return None if distance is None else self.scores(distance)


DISTANCE = Scale("distance", 1, "A lower distance is more alike, and a pair is accepted at or below the threshold.")
SIMILARITY = Scale("similarity", -1, "A higher score is more alike, and a pair is accepted at or above the threshold.")
