"""Could these images have matched? One fitted model answers that for `undecided`, the diagnosis and the audit.

It gives the closeness that nearly all genuine pairs reach in images like these: a start, less a cost for each
handicap. A pair that falls far short of that is two eyes. A pair that does not may be one eye in poor images.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.match.base import Reason
from irisstudio.core.match.decision.calibration import Calibration
from irisstudio.core.match.decision.condition import Condition
from irisstudio.core.match.decision.handicaps import OF_A_PAIR, OF_AN_IMAGE, HandicapKind, about_image, about_pair
from irisstudio.core.models import Model, shipped

KIND = "outlook"
NAMES = "A", "B"
SHIPPED_FAR = 1e-6  # a hundredfold margin, so that false accepts stay under 1e-4 on other sensors
AT_THRESHOLD = math.log(2)  # the closeness of a pair at the shipped threshold
NEAR_MISS = 0.85 * AT_THRESHOLD  # a few strangers in ten thousand come closer
MEASURES = 2 * len(OF_AN_IMAGE) + len(OF_A_PAIR)


def closeness(calibration: Calibration, distance: Array | float) -> Array:
    """A distance on one scale for all matchers: 0 for the usual stranger, and `AT_THRESHOLD` at a rate of 1e-6.

    It is a logarithm, because each handicap takes away a share of the evidence that is left.
    """
    gap = max(calibration.median - calibration.at_rate(SHIPPED_FAR), 1e-6)
    return np.asarray(np.log1p(np.maximum((calibration.median - distance) / gap, -0.3)))


def measures(a: Condition, b: Condition, shared: float) -> Array:
    """Each handicap of an image, for the worse image and then for the better; and then those of the pair."""
    by_image = np.array([[each.measure(image) for each in OF_AN_IMAGE] for image in (a, b)])
    return np.concatenate([by_image.max(0), by_image.min(0), [each.measure(a, b, shared) for each in OF_A_PAIR]])


def past_knots(values: Array, knots: Array) -> Array:
    """(..., measures, knots): how far each measure lies beyond each of the points at which its cost steepens."""
    return np.asarray(np.maximum(values[..., None] - knots, 0))


@dataclass(frozen=True)
class Margin:
    """When a pair counts as two eyes: it is no closer than strangers usually are, and far from what was expected."""

    closest: float
    shortfall: float

    def is_met(self, expected: Array | float, closeness: Array | float) -> Array:
        return np.asarray((closeness < self.closest) & (expected - closeness > self.shortfall))


@dataclass(frozen=True, eq=False)
class OutlookModel:
    start: float
    knots: Array
    slopes: Array
    """Both (measures, knots)."""
    no_match: Margin
    wrong_label: Margin

    @classmethod
    def of(cls, model: Model) -> Self:
        start, knots, slopes, margins = model.checked(
            start=(), knots=(MEASURES, "k"), slopes=(MEASURES, "k"), margins=(2, 2)
        )
        return cls(float(start), knots, slopes, Margin(*margins[0]), Margin(*margins[1]))

    def costs(self, values: Array) -> Array:
        return np.asarray((past_knots(values, self.knots) * self.slopes).sum(-1))


@cache
def _fitted() -> OutlookModel:
    return OutlookModel.of(shipped(KIND))


@dataclass(frozen=True)
class Handicap:
    kind: HandicapKind
    image: str | None
    """`A` or `B`, if it lies in one of them."""
    share: float
    """Its cost, as a share of what takes a flawless pair down to the threshold."""
    text: str


@dataclass(frozen=True)
class Outlook:
    """For one pair of images, if they show one eye."""

    expected: float
    """The closeness that nearly all such pairs reach."""
    handicaps: tuple[Handicap, ...]
    """The costliest first."""

    @classmethod
    def of(cls, a: Condition, b: Condition, shared: float) -> Self:
        model = _fitted()
        costs = model.costs(measures(a, b, shared))
        of_worse, of_better, of_pair = np.split(costs, [len(OF_AN_IMAGE), 2 * len(OF_AN_IMAGE)])
        totals: defaultdict[tuple[HandicapKind, int | None], float] = defaultdict(float)
        for each, worse_cost, better_cost in zip(OF_AN_IMAGE, of_worse, of_better, strict=True):
            worse = int(each.measure(b) > each.measure(a))
            totals[each.kind, worse] += worse_cost
            totals[each.kind, 1 - worse] += better_cost
        for shared_one, cost in zip(OF_A_PAIR, of_pair, strict=True):
            totals[shared_one.kind, None] += cost

        def handicap(kind: HandicapKind, side: int | None) -> Handicap:
            share = float(totals[kind, side]) / (model.start - AT_THRESHOLD)
            if side is None:
                return Handicap(kind, None, share, about_pair(kind, a, b, shared))
            return Handicap(kind, NAMES[side], share, about_image(kind, NAMES[side], (a, b)[side]))

        ranked = sorted((key for key in totals if totals[key] > 0), key=lambda key: -totals[key])
        handicaps = tuple(handicap(kind, side) for kind, side in ranked)
        return cls(model.start - float(costs.sum()), handicaps)

    def why_inconclusive(self, closeness: float) -> Reason | None:
        """For a pair over the threshold: None if one eye would hardly lie this far apart in these images."""
        if _fitted().no_match.is_met(self.expected, closeness):
            return None
        is_good_enough = self.expected > _fitted().no_match.shortfall
        if (is_good_enough and closeness > _fitted().no_match.closest) or not self.handicaps:
            text = "The pair is over the threshold, but too close to rule out that it is one eye."
            return Reason("threshold", text)
        worst = self.handicaps[0]
        return Reason(worst.kind, f"The images are too poor to rule out that this is one eye. {worst.text}")

    def blames_label(self, closeness: float) -> bool:
        """Whether the pair falls so far short that a label which calls it one eye is in doubt."""
        return bool(_fitted().wrong_label.is_met(self.expected, closeness))
