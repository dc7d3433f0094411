"""Whether a pair's agreement may rest on a pattern that is not iris."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.match.base import Templates
from irisstudio.core.match.cascade import chance, closer, patterns
from irisstudio.core.match.cascade.code import CODE_ROWS

CLEAR_CENTRE = 0.6  # in iris radii: printed lenses leave about this much clear
FEWEST_CLEAR_ROWS = 5
CLEAR_TURNS = (-5, 0, 5)  # the iris may be turned under the lens by so many code columns

# These limits part strangers under simulated patterns from the train sets' genuine pairs. They were read from the
# table that `recipes/shared_patterns.py` prints, which also counts the errors that they leave.
NEAR_A_MATCH = 30.0  # a lower score is no match in any case, and keeps its distance
# By the agreement in the ring, the score that each kind of pattern could explain.
WATERMARK_RING, WATERMARK_SCORE = (0.26, 0.31, 0.4, 0.5), (NEAR_A_MATCH, 42, 60, 72)
LENS_RING, LENS_SCORE = (0.3, 0.36, 0.5, 0.75), (NEAR_A_MATCH, 56, 78, 105)
# What strangers stay under: in the score of the clear centre, and in agreement on the eyelids, where their own lashes
# drown a pattern. A pair that passes either is one eye.
WATERMARK_CLEAR, WATERMARK_EYELIDS = 36.0, 0.45
LENS_CLEAR, LENS_EYELIDS = 25.0, 0.21
BESIDE_BY_CHANCE, LEAST_BESIDE = 0.15, 0.45  # the second is a share of the ring's agreement

RING_SECTORS = 6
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
                "agrees no better than by chance. A misplaced pupil can look the same."
            )
        return (
            "The images agree in a pattern that continues outside the iris, such as a watermark, and the irises agree "
            "no better than that could explain."
        )


def clear_rows(dilation: float) -> int:
    """How many of the code's rows lie within a lens's clear centre, given the pupil's radius over the iris's."""
    return int(np.clip(closer.ROWS * (CLEAR_CENTRE - dilation) / (1 - dilation), FEWEST_CLEAR_ROWS, CODE_ROWS))


@dataclass(frozen=True, eq=False)
class Bands:
    """How far each of some pairs agrees where a shared pattern would show, from about 0.15 at chance to 1."""

    ring: Array
    """In the best few of the sectors that a lens covers, since the eyelids hide the rest."""
    beside: Array
    """On the white of the eye."""
    eyelids: Array

    @classmethod
    def of(cls, probe: Templates, gallery: Templates, which: Array, turns: Array, leads: Array) -> Self:
        ring, outside = patterns.agreement(probe["bands"][0], gallery["bands"], which, turns, leads).transpose(1, 0, 2)
        roll = np.where(leads[which], probe["roll"], gallery["roll"][which])
        first = np.rint(roll * patterns.SECTORS / 360).astype(np.intp)[:, None]
        pairs = np.arange(len(which))[:, None]
        beside, eyelids = (outside[pairs, (first + each) % patterns.SECTORS].mean(1) for each in (_BESIDE, _ON_EYELIDS))
        return cls(np.sort(ring)[:, -RING_SECTORS:].mean(1), beside, eyelids)


def suspicions(probe: Templates, gallery: Templates, scores: Array, turns: Array, leads: Array) -> Array:
    """The `Suspicion` of each pair. The more that a band agrees, the more evidence is asked of the iris itself."""
    found = np.zeros(len(scores), np.int8)
    which = np.flatnonzero(scores > NEAR_A_MATCH)
    if not len(which):
        return found
    bands = Bands.of(probe, gallery, which, turns, leads)

    continues_outside = bands.beside > np.maximum(BESIDE_BY_CHANCE, LEAST_BESIDE * bands.ring)
    may_be_lens = scores[which] < np.interp(bands.ring, LENS_RING, LENS_SCORE)
    may_be_lens &= (bands.eyelids < LENS_EYELIDS) & ~continues_outside
    may_be_watermark = scores[which] < np.interp(bands.ring, WATERMARK_RING, WATERMARK_SCORE)
    may_be_watermark &= (bands.eyelids < WATERMARK_EYELIDS) & continues_outside
    doubted = may_be_lens | may_be_watermark
    if not doubted.any():
        return found

    clear = np.full(len(which), np.inf)
    clear[doubted] = clear_scores(probe, gallery, which[doubted], turns, leads)
    found[which[may_be_watermark & (clear < WATERMARK_CLEAR)]] = Suspicion.WATERMARK
    found[which[may_be_lens & (clear < LENS_CLEAR)]] = Suspicion.LENS
    return found


def clear_scores(probe: Templates, gallery: Templates, which: Array, turns: Array, leads: Array) -> Array:
    """The closer look's score on the rows that no lens covers, at the best of a few turns."""
    ours = closer.inner_rows(probe["code"], probe["clear_rows"])[0]
    theirs = closer.inner_rows(gallery["code"][which], gallery["clear_rows"][which])
    every = np.arange(len(which))
    scores = [closer.scores(ours, theirs, every, turns[which] + more, leads[which]) for more in CLEAR_TURNS]
    return np.asarray(np.max(scores, 0) * chance.pair_weight(probe["weight"], gallery["weight"][which]))
