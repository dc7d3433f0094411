"""Which patches would teach the quality classifier most."""

import numpy as np

from irisstudio.core.arrays import Array, sigmoid
from irisstudio.core.texture.classifier import Classifier, log_odds_of_clear
from irisstudio.core.texture.features import GENERAL_FEATURES

# These were chosen on lamp-train, with `benchmarks/labelling.py`'s planted reflection and labeller.
LEAST_DOUBT = 1.0  # beside at most 1 from the classifier, which can be sure and wrong about what it was never shown
USABLE_POWER = 3  # even a partly masked patch teaches little
REACH = 0.5  # how far a label is taken to hold, as a share of the median squared distance between patches


def most_informative(
    classifier: Classifier, labelled: Array, candidates: Array, usable: Array, count: int
) -> list[int]:
    """Indices of `count` candidates, best first. Both sets of patches are (features, patches, cells).

    Each in turn is the one that resembles the most candidates which are in doubt, and which resemble no patch that is
    labelled or chosen already. So the choice is varied, and a freak that is like no other patch does not win.
    A candidate counts by its `usable` share, since what the mask leaves out already needs no teaching.
    One that is alike all over is preferred, since its label then holds for all of it.
    """
    interest = usable.astype(np.float32) ** USABLE_POWER + 0.01
    clear = sigmoid(log_odds_of_clear(classifier.chances(candidates)).mean(1))
    doubt = (4 * clear * (1 - clear) + LEAST_DOUBT) * interest
    alike, covered = _resemblances(candidates, labelled, interest)
    unevenness = candidates[len(GENERAL_FEATURES) :].std(2, dtype=np.float32).mean(0) + 1e-3

    chosen: list[int] = []
    for _ in range(min(count, len(doubt))):
        gains = np.maximum(alike - covered, 0) @ doubt / unevenness
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, alike[chosen[-1]])
    return chosen


def _resemblances(candidates: Array, labelled: Array, interest: Array) -> tuple[Array, Array]:
    """From 0 to 1: how alike each two candidates are, and how like the nearest labelled patch each one is."""
    offered = candidates.mean(2, dtype=np.float32)
    known = labelled.mean(2, dtype=np.float32)
    centre = np.average(offered, 1, interest)[:, None]
    spread = np.sqrt(np.average((offered - centre) ** 2, 1, interest))[:, None] + 0.1
    offered = (offered - centre) / spread
    known = (known - centre) / spread

    apart = _squared_distances(offered, offered)
    on_iris = np.flatnonzero(interest >= interest.max() / 2)[::3]
    usually_apart = float(np.median(apart[np.ix_(on_iris, on_iris)]))
    reach = REACH * usually_apart + 1e-3
    like_known = np.exp(-_squared_distances(known, offered) / reach)
    return np.exp(-apart / reach), like_known.max(0, initial=0)


def _squared_distances(first: Array, second: Array) -> Array:
    """Between the columns of two arrays."""
    squares = (first * first).sum(0)[:, None] + (second * second).sum(0)
    return np.asarray(np.maximum(squares - 2 * first.T @ second, 0))
