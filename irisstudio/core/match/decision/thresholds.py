"""Which threshold a matcher has, given its settings and the models in use.

An entry of the thresholds model belongs to a matcher with particular settings and models. Others can change the scale
of the distance. A trained model may say how far it does, and an entry is stored as it would be without that shift.
Otherwise the threshold is carried over from the nearest entry, by the distances between synthetic eyes.
"""

import json
import logging
import math
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import ClassVar

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Matcher, Reason, Templates
from irisstudio.core.match.decision.calibration import Basis, Calibration, calibrations_in
from irisstudio.core.match.decision.condition import Condition
from irisstudio.core.match.decision.outlook import Outlook, closeness
from irisstudio.core.match.decision.shifts import Shift, shifts_in
from irisstudio.core.models import DEFAULT_MODELS, THRESHOLDS, Model, Models, shipped
from irisstudio.core.segmentation import Segmentation

UNRELATED = (THRESHOLDS, "segmenter", "off-angle")  # kinds of model that leave the scale of a distance alone
STAND_INS = 24  # synthetic eyes
CARRY_MARGIN = 1.15  # they give a change of scale only roughly
UNCALIBRATED_DEVIATIONS = 9.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Calibrated(Matcher):
    """The base of a matcher whose threshold comes from the thresholds model, even before that has an entry for it."""

    revision: ClassVar[int] = 1
    """Raise it when a change to the code moves the distances, so that users' stored thresholds are refitted."""
    models: Models = field(default=DEFAULT_MODELS, kw_only=True)

    @property
    def calibration(self) -> Calibration:
        return calibration_of(self, self.models[THRESHOLDS])

    @property
    def threshold(self) -> float:
        return self.calibration.threshold

    @property
    def threshold_note(self) -> str | None:
        return self.calibration.note

    def rarity(self, distance: float) -> str | None:
        strangers = self.calibration.strangers
        return strangers.rarity(distance) if strangers else None

    def why_inconclusive(self, a: Eye, b: Eye, distance: float, shared: float) -> Reason | None:
        outlook = Outlook.of(Condition.of(a), Condition.of(b), shared)
        return outlook.why_inconclusive(float(closeness(self.calibration, distance)))

    def uses(self, kind: str) -> bool:
        return kind == THRESHOLDS or super().uses(kind)


def entry_name(matcher: Matcher) -> str:
    """What a thresholds model calls the matcher: its name and the settings that differ from its defaults, as JSON."""
    return json.dumps([matcher.versioned_name, matcher.changed_settings], sort_keys=True)


def entries_of(model: Model) -> list[Matcher]:
    """Our matchers, with their settings, for which this model or the shipped one has an entry."""
    entries = (json.loads(key) for key in calibrations_in(shipped(THRESHOLDS)) | calibrations_in(model))
    return [MATCHERS.create(name, values) for name, values in entries if name in MATCHERS.built_in]


def entry_for(matcher: Calibrated, measured: Calibration) -> Calibration:
    """What to store of a new calibration: less any shift that a model carries, and with its basis."""
    bare, shift = _bare(matcher)
    basis = Basis(bare.revision, _digests(bare), *_synthetic_impostors(bare))
    return replace(measured.shifted(shift.inverse()) if shift else measured, basis=basis)


@lru_cache(maxsize=256)
def calibration_of(matcher: Calibrated, model: Model) -> Calibration:
    """The model's entry for a matcher, else the shipped one, else one carried over from the nearest settings."""
    matcher, shift = _bare(matcher)
    if shift:
        moved = calibration_of(matcher, model).shifted(shift)
        return replace(moved, strangers=None) if model is shipped(THRESHOLDS) else moved  # they were not measured so
    as_shipped = _entries(matcher.with_models(DEFAULT_MODELS), shipped(THRESHOLDS))
    stored = _entries(matcher, model)
    own = {each: entry for each, entry in stored.items() if entry != as_shipped.get(each.with_models(DEFAULT_MODELS))}
    relatives = as_shipped | own
    if not relatives:
        median, spread = _synthetic_impostors(matcher)
        return Calibration(median, median - UNCALIBRATED_DEVIATIONS * spread)

    def nearness(other: Calibrated) -> tuple[int, bool]:
        return sum(other.settings[name] == value for name, value in matcher.settings.items()), other in own

    nearest = max(relatives, key=nearness)
    known = _up_to_date(nearest, own[nearest], model) if nearest in own else as_shipped[nearest]
    return known if nearest == matcher else _carried(known, _synthetic_impostors(nearest), matcher)


def _bare(matcher: Calibrated) -> tuple[Calibrated, Shift | None]:
    """With only the models that can change the scale of its distances, less one that says how; and that shift."""
    related = [each for each in matcher.models.chosen if each.kind not in UNRELATED and matcher.uses(each.kind)]
    for carrier in related:
        if shift := shifts_in(carrier).get(entry_name(matcher)):
            return matcher.with_models(Models(tuple(each for each in related if each is not carrier))), shift
    return matcher.with_models(Models(tuple(related))), None


def _digests(matcher: Calibrated) -> str:
    kinds = sorted(set(matcher.model_kinds or ()) - set(UNRELATED))
    return " ".join(matcher.models[kind].digest for kind in kinds)


def _entries(matcher: Calibrated, model: Model) -> dict[Calibrated, Calibration]:
    """The matcher with each of the settings that the model has an entry for."""
    defaults = {each.name: each.default for each in matcher.declared_settings()}
    found = {}
    for key, entry in calibrations_in(model).items():
        name, values = json.loads(key)
        if name == matcher.name and values.keys() <= defaults.keys():
            found[matcher.with_settings(**defaults | values)] = entry
    return found


def _up_to_date(matcher: Calibrated, entry: Calibration, model: Model) -> Calibration:
    """A user's entry, refitted if the method or its models have changed since."""
    basis = entry.basis
    if matcher.revision != (basis.revision if basis else 1):
        usual = calibration_of(matcher, shipped(THRESHOLDS))
        refitted, change = replace(usual, threshold=usual.at_rate(entry.far), far=entry.far), "an earlier version"
    elif basis and basis.models != _digests(matcher):
        refitted, change = _carried(entry, (basis.synthetic_median, basis.synthetic_spread), matcher), "other models"
    else:
        return entry
    if refitted is entry:
        return entry
    note = (
        f"The threshold of {entry.threshold:.3f} in '{model.name}' was fitted to {matcher.name} with {change}, and no "
        f"longer fits. It was refitted to {refitted.threshold:.3f} for the same false accept rate, without your "
        "images. To fit it to them again, choose Recalibrate in Evaluate, or run irisstudio train thresholds on them "
        f"with --matcher {matcher.name} --far {entry.far:g}."
    )
    log.warning(note)
    return replace(refitted, note=note)


def _carried(known: Calibration, synthetic: tuple[float, float], matcher: Calibrated) -> Calibration:
    """`known` belongs to a matcher whose synthetic impostors have this median and spread."""
    (known_median, known_spread), (median, spread) = synthetic, _synthetic_impostors(matcher)
    if math.isclose(median, known_median, rel_tol=1e-5) and math.isclose(spread, known_spread, rel_tol=1e-3):
        return known
    stretch = median / known_median
    gap = (known.median - known.threshold) * max(stretch, spread / known_spread) * CARRY_MARGIN
    return Calibration(known.median * stretch, max(known.median * stretch - gap, 0.0), known.far, note=known.note)


@cache
def _stand_ins() -> list[tuple[Array, Segmentation]]:
    from irisstudio.core.synthetic.eye import Capture, render

    made = (render(k, replace(Capture.typical(k, 240, 200), radius=80.0)) for k in range(STAND_INS))
    return [(each.image, each.truth) for each in made]


@lru_cache(maxsize=256)
def _synthetic_impostors(matcher: Calibrated) -> tuple[float, float]:
    """The median distance between different synthetic eyes, and the deviation of those below it."""
    gallery = Templates.join([matcher.encode(Eye(*each, matcher.models)) for each in _stand_ins()])
    rows = [matcher.compare(probe, gallery.take(slice(k)))[0] for k, probe in enumerate(gallery) if k]
    distances = np.concatenate(rows)
    if np.isfinite(distances).sum() < STAND_INS:
        raise IrisError(f"With these settings and models {matcher.name} decides too few pairs to have a threshold.")
    median = float(np.nanmedian(distances))
    return median, float(np.sqrt(np.mean((distances[distances <= median] - median) ** 2)))
