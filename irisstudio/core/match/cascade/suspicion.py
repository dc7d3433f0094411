"""Whether a pair's agreement may rest on a pattern that is not iris.

For each kind of pattern, a logistic model weighs where and how far the pair agrees. `recipes/shared_patterns.py` fits
it. It is kept this simple so that it holds on sensors that it has not seen.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.match.base import Templates
from irisstudio.core.match.cascade import chance, closer, patterns
from irisstudio.core.match.cascade.code import CODE_ROWS
from irisstudio.core.models import shipped

KIND = "patterns"
CLEAR_CENTRE = 0.6  # in iris radii: printed lenses leave about this much clear
FEWEST_CLEAR_ROWS = 5
CLEAR_TURNS = (-5, 0, 5)  # the iris may be turned under the lens by so many code columns

NEAR_A_MATCH = 30.0  # a lower score is no match in any case, and keeps its distance
BEYOND_ANY_PATTERN = 150.0  # a score that no simulated pattern gave to strangers
CLEAR_BY_CHANCE = 12.0  # a low score for the clear centres of strangers
RING_BY_CHANCE, BESIDE_BY_CHANCE = 0.25, 0.17  # without a pattern, strangers seldom agree by more in these bands
LEAST_BESIDE = 0.45  # of the ring's agreement; a watermark is about as strong outside the iris as on it
MEASURES = "score", "clear", "centre", "ring", "beside", "eyelids", "contrast", "turn"

BEST_SECTORS = 6
_BESIDE, _ON_EYELIDS = np.array([-1, 0, 7, 8]), np.array([2, 3, 4, 5, 10, 11, 12, 13])  # sectors of an upright eye


class Suspicion(IntEnum):
    NONE = 0
    WATERMARK = 1
    LENS = 2

    @property
    def reason(self) -> str:
        if self is Suspicion.LENS:
            return (
                "The images agree in a ring that looks like a printed contact lens, while the clear iris inside it "
                "agrees no better than by chance."
            )
        return (
            "The images agree in a pattern that continues outside the iris, such as a watermark, and the irises agree "
            "no better than that could explain."
        )


PATTERNS = Suspicion.LENS, Suspicion.WATERMARK  # where both fit, the later is named


@dataclass(frozen=True, eq=False)
class Bands:
    """How far each of some pairs agrees where a shared pattern would show, from about 0.15 at chance to 1."""

    centre: Array
    ring: Array
    """Where a lens is clear, and where it is printed. Only the best few sectors count, since eyelids hide the rest."""
    beside: Array
    """On the white of the eye."""
    eyelids: Array

    @classmethod
    def of(cls, probe: Templates, gallery: Templates, which: Array, turns: Array, leads: Array) -> Self:
        by_band = patterns.agreement(probe["bands"][0], gallery["bands"], which, turns, leads)
        centre, ring = np.sort(by_band[:, :2])[..., -BEST_SECTORS:].mean(2).T
        outside = by_band[:, 2]
        roll = np.where(leads[which], probe["roll"], gallery["roll"][which])
        first = np.rint(roll * patterns.SECTORS / 360).astype(np.intp)[:, None]
        pairs = np.arange(len(which))[:, None]
        beside, eyelids = (outside[pairs, (first + each) % patterns.SECTORS].mean(1) for each in (_BESIDE, _ON_EYELIDS))
        return cls(centre, ring, beside, eyelids)


@dataclass(frozen=True, eq=False)
class Clues:
    """What is weighed of each of some pairs: an array for each of the `MEASURES`."""

    score: Array
    clear: Array
    """The score of the centre that a lens leaves clear."""
    centre: Array
    ring: Array
    beside: Array
    eyelids: Array
    """These four are the `Bands`."""
    contrast: Array
    """In the ring of the image that has less."""
    turn: Array
    """A watermark keeps its place in the frame, so it agrees best when neither eye is turned."""

    @classmethod
    def of(cls, probe: Templates, gallery: Templates, which: Array, scores: Array, turns: Array, leads: Array) -> Self:
        """For the pairs `which`. Their clear centres, which are slow to score, are taken to be at chance."""
        return cls(
            score=scores[which],
            clear=np.full(len(which), CLEAR_BY_CHANCE),
            contrast=np.minimum(probe["ring_contrast"], gallery["ring_contrast"][which]),
            turn=np.abs(turns[which]),
            **vars(Bands.of(probe, gallery, which, turns, leads)),
        )

    def table(self) -> Array:
        """(pairs, measures), on the scales that the model reads."""
        scaled = vars(self) | {
            "score": np.log(self.score),
            "clear": np.log(np.maximum(self.clear, CLEAR_BY_CHANCE)),
            "contrast": np.log(self.contrast),
            "turn": np.log1p(self.turn),
        }
        return np.column_stack([scaled[name] for name in MEASURES])

    def allow(self, kind: Suspicion) -> Array:
        """Whether each pair agrees at all where this kind of pattern would lie."""
        in_the_ring = self.ring > RING_BY_CHANCE
        continues_outside = self.beside > np.maximum(BESIDE_BY_CHANCE, LEAST_BESIDE * self.ring)
        return np.asarray(in_the_ring & continues_outside if kind is Suspicion.WATERMARK else in_the_ring)

    def suspicions(self) -> Array:
        found, table = np.zeros(len(self.score), np.int8), self.table()
        for kind, weights, bias in zip(PATTERNS, *_fitted(), strict=True):
            found[self.allow(kind) & (table @ weights + bias > 0)] = kind
        return found


@cache
def _fitted() -> list[Array]:
    return shipped(KIND).checked(weights=(len(PATTERNS), len(MEASURES)), biases=(len(PATTERNS),))


def suspicions(probe: Templates, gallery: Templates, scores: Array, turns: Array, leads: Array) -> Array:
    """The `Suspicion` of each pair."""
    found, which = np.zeros(len(scores), np.int8), open_to_doubt(scores)
    if not len(which):
        return found
    clues = Clues.of(probe, gallery, which, scores, turns, leads)
    # A clear centre can only speak for a pair, so it is scored only for those that need it.
    if (doubted := clues.suspicions() != Suspicion.NONE).any():
        clues.clear[doubted] = clear_scores(probe, gallery, which[doubted], turns, leads)
        found[which] = clues.suspicions()
    return found


def open_to_doubt(scores: Array) -> Array:
    """The places of the scores that would be a match, or nearly, and that a pattern could have given."""
    return np.flatnonzero((scores > NEAR_A_MATCH) & (scores < BEYOND_ANY_PATTERN))


def _clear_rows(dilation: Array) -> Array:
    """How many of the code's rows lie within a lens's clear centre, given the pupil's radius over the iris's."""
    rows = closer.ROWS * (CLEAR_CENTRE - dilation) / (1 - dilation)
    return np.asarray(rows.clip(FEWEST_CLEAR_ROWS, CODE_ROWS), np.intp)


def clear_scores(probe: Templates, gallery: Templates, which: Array, turns: Array, leads: Array) -> Array:
    """The closer look's score on the rows that no lens covers, at the best of a few turns."""
    ours = closer.inner_rows(probe["code"], _clear_rows(probe["dilation"]))[0]
    theirs = closer.inner_rows(gallery["code"][which], _clear_rows(gallery["dilation"][which]))
    every = np.arange(len(which))
    scores = [closer.scores(ours, theirs, every, turns[which] + more, leads[which]) for more in CLEAR_TURNS]
    return np.asarray(np.max(scores, 0) * chance.pair_weight(probe["weight"], gallery["weight"][which]))
