"""Decision thresholds: a stored model of where each matcher's impostor distances lie.

An entry belongs to a matcher with particular settings. Other settings, and other quality, noise or points models,
can change the scale of the distance. A trained model says how far it does, and an entry is stored as it would be
without that shift. Otherwise the threshold is carried over from the nearest entry, by the distances of synthetic eyes.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Matcher, Templates
from irisstudio.core.match.shifts import Shift, shifts_in
from irisstudio.core.methods import settings_of
from irisstudio.core.models import DEFAULT_MODELS, THRESHOLDS, Model, Models, shipped
from irisstudio.core.segmentation import Segmentation

KIND = THRESHOLDS
UNRELATED = (KIND, "segmenter", "off-angle")  # kinds of model that leave the scale of a distance alone
FEWEST_IMPOSTORS = 200
TAIL_PAIRS = 20  # a rate is read from the data only while this many pairs lie beyond it
STAND_INS = 24
CARRY_MARGIN = 1.15  # synthetic eyes give a change of scale only roughly
UNCALIBRATED_DEVIATIONS = 9.0


@dataclass(frozen=True)
class Scale:
    """Two points of a matcher's impostor distances."""

    median: float
    threshold: float

    def shifted(self, shift: Shift) -> "Scale":
        median = self.median + shift.offset
        return Scale(median, max(median - (self.median - self.threshold) * shift.stretch, 0.0))


@dataclass(frozen=True)
class Calibrated(Matcher):
    """The base of a matcher whose threshold comes from the thresholds model, even before that has an entry for it."""

    models: Models = field(default=DEFAULT_MODELS, kw_only=True)

    @property
    def threshold(self) -> float:
        return scale_of(self, self.models[KIND]).threshold

    def uses(self, kind: str) -> bool:
        return kind == KIND or super().uses(kind)


def entry_name(matcher: Matcher) -> str:
    """What a thresholds model calls the matcher: its name and the settings that differ from its defaults, as JSON."""
    return json.dumps([matcher.name, matcher.changed_settings], sort_keys=True)


@lru_cache(maxsize=256)
def scale_of(matcher: Any, model: Model) -> Scale:
    """The model's entry for a matcher, else the shipped one, else one carried over from the nearest settings."""
    related = tuple(each for each in matcher.models.chosen if each.kind not in UNRELATED and matcher.uses(each.kind))
    matcher = replace(matcher, models=Models(related))
    if carried := carried_shift(matcher):
        carrier, shift = carried
        others = Models(tuple(each for each in related if each is not carrier))
        return scale_of(replace(matcher, models=others), model).shifted(shift)
    relatives = _calibrated(matcher, model)
    if matcher in relatives:
        return relatives[matcher]
    median, spread = _synthetic_impostors(matcher)
    if not relatives:
        return Scale(median, median - UNCALIBRATED_DEVIATIONS * spread)
    names = [each.name for each in settings_of(matcher)]
    nearest = max(relatives, key=lambda other: sum(getattr(other, name) == getattr(matcher, name) for name in names))
    known, (known_median, known_spread) = relatives[nearest], _synthetic_impostors(nearest)
    if (median, spread) == (known_median, known_spread):
        return known
    stretch = median / known_median
    gap = (known.median - known.threshold) * max(stretch, spread / known_spread) * CARRY_MARGIN
    return Scale(known.median * stretch, max(known.median * stretch - gap, 0.0))


def carried_shift(matcher: Matcher) -> tuple[Model, Shift] | None:
    """The model in use that says how it shifts this matcher's impostor distances, if any does, and that shift."""
    for model in matcher.models.chosen:
        if matcher.uses(model.kind) and (shift := shifts_in(model).get(entry_name(matcher))):
            return model, shift
    return None


def entries_of(model: Model) -> list[Matcher]:
    """Our matchers, with their settings, for which this model or the shipped one has an entry."""
    entries = (json.loads(key) for key in scales_in(shipped(KIND)) | scales_in(model))
    return [MATCHERS.create(name, values) for name, values in entries if name in MATCHERS.built_in]


def _calibrated(matcher: Any, model: Model) -> dict[Any, Scale]:
    """The matchers of this one's name that have an entry. A shipped entry holds for the shipped models alone."""
    as_shipped, settings = scales_in(shipped(KIND)), settings_of(matcher)
    found = {}
    for key, scale in (as_shipped | scales_in(model)).items():
        name, values = json.loads(key)
        if name == matcher.name and values.keys() <= {each.name for each in settings}:
            models = DEFAULT_MODELS if scale == as_shipped.get(key) else matcher.models
            checked = {each.name: each.parse(values.get(each.name, each.default)) for each in settings}
            found[replace(matcher, models=models, **checked)] = scale
    return found


@cache
def _stand_ins() -> list[tuple[Array, Segmentation]]:
    from irisstudio.core.synthetic.eye import Capture, render

    made = (render(k, replace(Capture.typical(k, 240, 200), radius=80.0)) for k in range(STAND_INS))
    return [(each.image, each.truth) for each in made]


@lru_cache(maxsize=256)
def _synthetic_impostors(matcher: Any) -> tuple[float, float]:
    """The median distance between different synthetic eyes, and the deviation of those below it."""
    gallery = Templates.join([matcher.encode(Eye(*each, matcher.models)) for each in _stand_ins()])
    rows = [matcher.compare(probe, gallery.take(slice(k)))[0] for k, probe in enumerate(gallery) if k]
    distances = np.concatenate(rows)
    if np.isfinite(distances).sum() < STAND_INS:
        raise IrisError(f"With these settings and models {matcher.name} decides too few pairs to have a threshold.")
    median = float(np.nanmedian(distances))
    return median, float(np.sqrt(np.mean((distances[distances <= median] - median) ** 2)))


def fit_scale(impostor: Array, far: float) -> Scale:
    """The threshold that accepts the share `far` of impostor distances; NaN among them is no result.

    Below the rate that the pairs can show, the tail is continued as a normal one with the slope that it has there.
    """
    impostor = impostor[np.isfinite(impostor)]
    if len(impostor) < FEWEST_IMPOSTORS:
        raise IrisError(
            f"A threshold needs at least {FEWEST_IMPOSTORS} pairs of different eyes, and there are {len(impostor)}."
        )
    rates = [0.25, max(far, TAIL_PAIRS / len(impostor))]
    inner, outer = np.quantile(impostor, rates, method="lower").tolist()
    z_inner, z_outer, z_wanted = (NormalDist().inv_cdf(rate) for rate in (*rates, far))
    threshold = outer if z_wanted == z_outer else outer + (z_wanted - z_outer) * (inner - outer) / (z_inner - z_outer)
    return Scale(float(np.median(impostor)), max(threshold, 0.0))


def scales_in(model: Model) -> dict[str, Scale]:
    try:
        rows = zip(*(model.arrays[name].tolist() for name in ("keys", "medians", "thresholds")), strict=True)
        scales = {str(key): Scale(float(median), float(threshold)) for key, median, threshold in rows}
        for key, scale in scales.items():
            _, values = json.loads(key)
            if not isinstance(values, dict) or not -np.inf < scale.threshold <= scale.median < np.inf:
                raise ValueError(key)
        return scales
    except (KeyError, ValueError, TypeError):
        raise model.damaged() from None


def thresholds_model(name: str, scales: Mapping[str, Scale], info: Mapping[str, Any]) -> Model:
    arrays = {
        "keys": np.array(list(scales), str),
        "medians": np.array([scale.median for scale in scales.values()]),
        "thresholds": np.array([scale.threshold for scale in scales.values()]),
    }
    return Model(KIND, name, arrays, info)
