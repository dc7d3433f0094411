"""How well two annotators agree over many images: the spread of a score, and Cohen's kappa.

Images of one person are not independent, so the intervals take each group of images as one draw.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.metrics.rates import Interval

LEVEL = 0.95


@dataclass(frozen=True)
class Spread:
    """One score over the images that have it."""

    images: int
    mean: float
    interval: Interval | None
    """Of the mean, at 95%. None if all the images are of one group."""
    deviation: float | None
    """The sample standard deviation. None for one image."""
    median: float
    middle_90: Interval
    """The 5th and the 95th percentile."""


@dataclass(frozen=True)
class Kappa:
    """Two annotators' answers to one question."""

    images: int
    agreement: float
    """The share of the images on which they gave the same answer."""
    kappa: float | None
    """None if both always gave one and the same answer, which leaves nothing to agree on beyond chance."""
    interval: Interval | None
    """Of kappa, at 95%."""


def spread_of(scores: Sequence[float], groups: Sequence[str], highest: float = math.inf) -> Spread:
    """`groups` names the person of each score. Scores, and so the interval, lie between 0 and `highest`."""
    values = np.asarray(scores, float)
    mean = float(values.mean())
    low, median, high = np.percentile(values, [5, 50, 95]).tolist()
    deviation = float(values.std(ddof=1)) if len(values) > 1 else None
    margin = _margin(values - mean, groups)
    interval = None if margin is None else (max(mean - margin, 0.0), min(mean + margin, highest))
    return Spread(len(values), mean, interval, deviation, median, (low, high))


def kappa_of(answers: Sequence[tuple[str, str]], groups: Sequence[str]) -> Kappa:
    """Cohen's kappa of the first and the second annotator's answer for each image."""
    kinds, numbers = np.unique(np.array(answers), return_inverse=True)
    first, second = numbers.reshape(-1, 2).T
    agrees = first == second
    observed = float(agrees.mean())
    if len(kinds) == 1:
        return Kappa(len(answers), observed, None, None)
    shares_of_first = np.bincount(first, minlength=len(kinds)) / len(first)
    shares_of_second = np.bincount(second, minlength=len(kinds)) / len(second)
    by_chance = float(shares_of_first @ shares_of_second)
    kappa = (observed - by_chance) / (1 - by_chance)
    # The delta method: each image moves kappa through the observed agreement and through the chance agreement.
    on_chance = shares_of_second[first] + shares_of_first[second] - 2 * by_chance
    influences = (agrees - observed - (1 - kappa) * on_chance) / (1 - by_chance)
    margin = _margin(influences, groups)
    # With no disagreement, or with one annotator who never varied, the method would claim certainty.
    interval = (max(kappa - margin, -1.0), min(kappa + margin, 1.0)) if margin and margin > 1e-9 else None
    return Kappa(len(answers), observed, kappa, interval)


def _margin(influences: Array, groups: Sequence[str]) -> float | None:
    """Half the width of an interval: Student's t times the cluster-robust standard error."""
    from scipy.special import stdtrit

    numbers: dict[str, int] = {}
    totals = np.bincount([numbers.setdefault(group, len(numbers)) for group in groups], influences)
    count = len(totals)
    if count < 2:
        return None
    error = np.sqrt(count / (count - 1) * np.square(totals).sum()) / len(influences)
    return float(stdtrit(count - 1, (1 + LEVEL) / 2) * error)
