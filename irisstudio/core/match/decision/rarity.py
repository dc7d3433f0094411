"""How rarely strangers come as close as a distance, as far as that was measured."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array

RANKS_PER_DECADE = 4
FEWEST_FOR_A_RATE = 5  # pairs; fewer give only a bound


@dataclass(frozen=True)
class Strangers:
    """The distances of many pairs of different eyes, kept at a few ranks: finely among the closest."""

    ranks: tuple[int, ...]
    """From 1, the closest pair, to the number of pairs."""
    distances: tuple[float, ...]

    @classmethod
    def of(cls, distances: Array) -> Self:
        ordered = np.sort(distances[np.isfinite(distances)])
        count = round(RANKS_PER_DECADE * np.log10(len(ordered))) + 1
        ranks = np.unique(np.rint(np.geomspace(1, len(ordered), count)).astype(int))
        return cls(tuple(ranks.tolist()), tuple(ordered[ranks - 1].tolist()))

    @property
    def pairs(self) -> int:
        return self.ranks[-1]

    def as_close(self, distance: float) -> float:
        """About how many of the pairs are at this distance or under it."""
        if distance < self.distances[0]:
            return 0.0
        return float(np.exp(np.interp(distance, self.distances, np.log(self.ranks))))

    def distance_at(self, rate: float) -> float:
        """The distance within which this share of the pairs lies, or that of the closest pair."""
        return float(np.interp(np.log(rate * self.pairs), np.log(self.ranks), self.distances))

    def rarity(self, distance: float) -> str:
        """A sentence, with no more figures than the pairs bear out."""
        count = self.as_close(distance)
        if not count:
            return f"None of the {_in_words(self.pairs, 2)} pairs of strangers that were measured came this close."
        if count < FEWEST_FOR_A_RATE:
            return f"Fewer than 1 in {_in_words(self.pairs / FEWEST_FOR_A_RATE, 1)} pairs of strangers come this close."
        if count > 2 / 3 * self.pairs:
            return "Most pairs of strangers come this close."
        return f"About 1 in {_in_words(self.pairs / count, 1)} pairs of strangers comes this close."


def _in_words(number: float, figures: int) -> str:
    rounded = float(f"{number:.{figures}g}")
    return f"{rounded / 1e6:g} million" if rounded >= 1e6 else f"{rounded:,.0f}"
