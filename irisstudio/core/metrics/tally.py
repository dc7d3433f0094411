"""Reducing distances as they come, so that memory follows the number of images and not of pairs."""

from dataclasses import dataclass

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.metrics.pairs import Pairs

KEPT_IMPOSTORS = 2_000_000
KEPT_GENUINE = 500_000
DEEPEST_RANK = 20
SLACK = 1.5  # times as many pairs as are kept may gather before the rest are dropped
SPARE_RIVALS = 200_000  # and so many rivals, beside those that the ranks need
UNLABELLED = -1


class Tally:
    """Keeps the worst pairs of each kind exactly, and a random sample of as many again for the rest.

    The worst are the nearest impostor pairs and the furthest genuine pairs, on which the low error rates rest.
    """

    def __init__(self, eyes: Array, expected: int, kept: int = KEPT_IMPOSTORS) -> None:
        """`eyes` numbers each image's eye; about `expected` pairs will be added."""
        images_per_eye = np.bincount(eyes[eyes != UNLABELLED])
        possible_genuine = int((images_per_eye * (images_per_eye - 1) // 2).sum())
        self._eyes = eyes
        self._impostor = _LowTail(expected, kept)
        self._negated_genuine = _LowTail(min(expected, possible_genuine), min(kept, KEPT_GENUINE))

    def add(self, pairs: Pairs) -> None:
        same = self._eyes[pairs.first] == self._eyes[pairs.second]
        self._impostor.add(pairs, ~same)
        if same.any():
            self._negated_genuine.add(pairs.negated(), same)

    def genuine(self) -> Pairs:
        return self._negated_genuine.pairs().negated().ordered()

    def impostor(self) -> Pairs:
        return self._impostor.pairs()


class _LowTail:
    """The `kept` lowest distances of a stream of pairs, and a weighted sample that stands for the others."""

    def __init__(self, expected: int, kept: int) -> None:
        self._kept = kept
        self._sampling = min(1, kept / max(expected, 1))
        self._random = np.random.default_rng(0)
        self._lowest: list[Pairs] = []
        self._sample: list[Pairs] = []
        self._cutoff = np.inf
        """Every pair below this distance is in `_lowest`."""
        self._held = 0
        self._decided = 0
        self._undecided = 0

    def add(self, pairs: Pairs, chosen: Array) -> None:
        """Add the pairs that the mask `chosen` picks."""
        missing = np.isnan(pairs.distance) & chosen
        low = (pairs.distance < self._cutoff) & chosen
        sampled = (self._random.random(len(pairs), np.float32) < self._sampling) & chosen
        if missing.any() and not self._undecided:
            sampled[missing.argmax()] = True  # however few they are, one must stand for them
        self._undecided += int(np.count_nonzero(missing))
        self._decided += int(np.count_nonzero(chosen & ~missing))
        for parts, wanted in ((self._lowest, low), (self._sample, sampled)):
            if wanted.any():
                parts.append(pairs.take(np.flatnonzero(wanted)))
        self._held += int(np.count_nonzero(low))
        if self._held > SLACK * self._kept:
            self._lower_cutoff()

    def _lower_cutoff(self) -> None:
        held = np.concatenate([part.distance for part in self._lowest])
        self._cutoff = np.partition(held, self._kept)[self._kept]
        self._lowest = [part.take(part.distance < self._cutoff) for part in self._lowest]
        self._held = sum(map(len, self._lowest))

    def pairs(self) -> Pairs:
        """Ordered, and weighted so that they count for all that were added."""
        lowest = Pairs.join(self._lowest).ordered()
        sample = Pairs.join(self._sample)
        rest = sample.take(sample.distance >= self._cutoff).ordered()
        missing = sample.undecided()
        sampled = rest.standing_for(self._decided - self._held), missing.standing_for(self._undecided)
        return Pairs.join([lowest, *sampled])


@dataclass(frozen=True, eq=False)
class Ranking:
    """The probes that have a mate to find."""

    mates: Pairs
    """Each probe with its nearest mate."""
    rank: Array
    """Where its eye comes among the eyes searched; over `DEEPEST_RANK` if further down, or if there is no result."""


class Ranker:
    """Identification ranks. An eye's distance is that of its nearest image, and a tie counts against the probe."""

    def __init__(self, eyes: Array, *, both_ways: bool) -> None:
        """`eyes` has each image's label. `both_ways` makes every image a probe for all the others."""
        self._eyes = eyes
        self._both_ways = both_ways
        self._mate = np.full(len(eyes), -1)
        self._nearest = np.full(len(eyes), np.nan, np.float32)
        self._reach = np.full(len(eyes), np.inf, np.float32)
        """No rival further than this can change the probe's rank."""
        self._rivals: list[Pairs] = []
        self._held = 0

    def add(self, pairs: Pairs) -> None:
        same = self._eyes[pairs.first] == self._eyes[pairs.second]
        turned = Pairs(pairs.second, pairs.first, pairs.distance, pairs.weight)
        for probed in (pairs, turned) if self._both_ways else (pairs,):
            is_further = pairs.distance > self._nearest[probed.first]
            self._note_mates(probed.take(np.flatnonzero(same & ~is_further)))
            self._rivals.append(probed.take(np.flatnonzero(~same & (pairs.distance <= self._reach[probed.first]))))
            self._held += len(self._rivals[-1])
        if self._held > SPARE_RIVALS + 2 * DEEPEST_RANK * len(self._eyes):
            self._prune()

    def _note_mates(self, mates: Pairs) -> None:
        np.fmin.at(self._nearest, mates.first, mates.distance)
        nearest = self._nearest[mates.first]
        best = mates.take((mates.distance == nearest) | np.isnan(nearest))
        self._mate[best.first] = best.second
        self._reach[mates.first] = np.fmin(self._reach[mates.first], nearest)

    def _prune(self) -> Pairs:
        """Keep, for each probe, the nearest image of each of its nearest rival eyes."""
        rivals = Pairs.join(self._rivals)
        rivals = rivals.take(rivals.distance <= self._reach[rivals.first]).ordered()
        probe_and_eye = rivals.first.astype(np.int64) * len(self._eyes) + self._eyes[rivals.second]
        _, nearest_of_each_eye = np.unique(probe_and_eye, return_index=True)
        rivals = rivals.take(np.sort(nearest_of_each_eye))

        # Grouped by probe and still nearest first, each rival's place is how many come before it in its group.
        rivals = rivals.take(np.argsort(rivals.first, kind="stable"))
        group_starts = rivals.first.searchsorted(rivals.first)
        place = np.arange(len(rivals)) - group_starts
        last = rivals.take(place == DEEPEST_RANK - 1)
        self._reach[last.first] = last.distance
        self._rivals = [rivals.take(place < DEEPEST_RANK)]
        self._held = len(self._rivals[0])
        return self._rivals[0]

    def ranking(self) -> Ranking:
        rank = 1 + np.bincount(self._prune().first, minlength=len(self._eyes))
        rank[np.isnan(self._nearest)] = DEEPEST_RANK + 1
        probes = np.flatnonzero(self._mate >= 0)
        return Ranking(Pairs.of(probes, self._mate[probes], self._nearest[probes]), rank[probes])
