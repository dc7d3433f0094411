"""Fit the model of whether two images could have matched: python recipes/outlook.py DATA

DATA holds the train sets, each with a labels.csv. Fit the thresholds first. The model is a low quantile of the genuine
pairs' closeness, so the failures and near failures decide it. A third of the images go through a poor camera first.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from matching_sets import GOOD_SENSORS, RESOURCES, TEXTURED, eyes_of
from scipy.optimize import minimize
from scipy.special import expit

import irisstudio
from irisstudio.core.match.base import Templates
from irisstudio.core.match.cascade.spoiling import Camera
from irisstudio.core.match.decision.condition import Condition
from irisstudio.core.match.decision.outlook import AT_THRESHOLD, KIND, Margin, closeness, measures, past_knots
from irisstudio.core.models import Model
from irisstudio.core.normalize import DEGREES_PER_COLUMN

QUANTILE = 0.04
KNOTS = (0.35, 0.7, 0.92)  # quantiles of each measure
SMOOTHING = 0.02  # in closeness
SHRINKAGE = 0.02  # shares a cost among measures that go together
SPOILED_EVERY = 3
OUT_OF_FOCUS, FAR_DEFOCUS = (
    0.2,
    (3, 10),
)  # a share of the spoiled images is blurred past what the filters were trained on
STRANGERS_AN_IMAGE = 3
# The shares of the good sensors' strangers that are far enough, and that fall short enough, for each verdict.
NO_MATCH, WRONG_LABEL = (0.997, 0.998), (0.99, 0.993)


@dataclass
class Pairs:
    measures: np.ndarray
    closeness: np.ndarray
    is_genuine: np.ndarray
    is_real: np.ndarray
    """Neither image was spoiled."""


def measure_pairs(labels):
    """Every genuine pair that has a distance, and a few strangers."""
    rng, matcher = np.random.default_rng(0), irisstudio.make_matcher()

    def spoil(position, eye):
        if position % SPOILED_EVERY:
            return None
        camera = Camera.random(rng)
        if rng.random() < OUT_OF_FOCUS:
            camera = replace(camera, defocus=rng.uniform(*FAR_DEFOCUS))
        return camera.take(eye.grey.astype(np.float32), eye.segmentation.limbus.radius, rng)[0]

    found = [
        (label, is_real, Condition.of(eye), eye.strip.mask[::2, ::2], matcher.encode(eye))
        for label, eye, is_real in eyes_of(labels, spoil)
    ]
    names, is_real, conditions, masks, templates = zip(*found, strict=True)
    names, gallery, rows = np.array(names), Templates.join(templates), []
    for a in range(1, len(names)):
        mates, strangers = (np.flatnonzero((names[:a] == names[a]) == same) for same in (True, False))
        others = np.concatenate([mates, rng.permutation(strangers)[:STRANGERS_AN_IMAGE]])
        for b, distance, rotation in zip(others, *matcher.compare(templates[a], gallery.take(others)), strict=True):
            if np.isfinite(distance):
                shared = (masks[a] & np.roll(masks[b], -round(rotation / DEGREES_PER_COLUMN / 2), 1)).mean()
                measured = measures(conditions[a], conditions[b], shared)
                rows.append((measured, closeness(matcher.calibration, distance), b in mates, is_real[a] and is_real[b]))
    return Pairs(*map(np.array, zip(*rows, strict=True)))


def fit_quantile(features, target, weights):
    """The start and the slopes, none of them negative, by a smoothed pinball loss."""
    spread = features.std(0) + 1e-9
    scaled = np.column_stack([np.ones(len(features)), -features / spread])

    def loss(values):
        over = (scaled @ values - target) / SMOOTHING
        pinball = SMOOTHING * (np.logaddexp(0, over) - QUANTILE * over)
        gradient = (weights * (expit(over) - QUANTILE)) @ scaled
        slopes = np.r_[0, values[1:]]
        return weights @ pinball + SHRINKAGE * slopes @ slopes, gradient + 2 * SHRINKAGE * slopes

    first = np.r_[1.0, np.zeros(len(spread))]
    values = minimize(loss, first, jac=True, bounds=[(0, None)] * len(first), options={"ftol": 1e-12}).x
    return values[0], values[1:] / spread


def fit(sets):
    genuine = [(each.measures[each.is_genuine], each.closeness[each.is_genuine]) for each in sets.values()]
    values, target = map(np.concatenate, zip(*genuine, strict=True))
    weights = np.concatenate([np.full(len(each), len(each) ** -0.5) for each, _ in genuine])
    knots = np.quantile(values, KNOTS, axis=0).T
    start, slopes = fit_quantile(past_knots(values, knots).reshape(len(values), -1), target, weights / weights.sum())
    slopes = slopes.reshape(knots.shape)

    def expected(pairs):
        return start - (past_knots(pairs.measures, knots) * slopes).sum((1, 2))

    good = [sets[name] for name in GOOD_SENSORS]
    strangers = [np.stack([expected(each), each.closeness])[:, ~each.is_genuine & each.is_real] for each in good]
    hoped, reached = np.concatenate(strangers, 1)
    margins = [
        (np.quantile(reached, far), np.quantile(hoped - reached, 1 - short)) for far, short in (NO_MATCH, WRONG_LABEL)
    ]
    print(f"{'':16}{'pairs':>7}{'no-match':>10}{'label':>10}")
    for name, pairs in sets.items():
        print(name)
        report(pairs, [Margin(*each).is_met(expected(pairs), pairs.closeness) for each in margins])
    fitted = {"start": start, "knots": knots, "slopes": slopes, "margins": margins}
    return Model(KIND, "shipped", {key: np.asarray(each) for key, each in fitted.items()}, {"pairs": len(target)})


def report(pairs, verdicts):
    failed = pairs.is_genuine & (pairs.closeness < AT_THRESHOLD)
    kinds = {
        "real failures": failed & pairs.is_real,
        "spoiled ones": failed & ~pairs.is_real,
        "strangers": ~pairs.is_genuine & pairs.is_real,
    }
    for kind, chosen in kinds.items():
        if chosen.any():
            print(f"  {kind:14}{chosen.sum():7}" + "".join(f"{each[chosen].mean():10.1%}" for each in verdicts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    model = fit({name: measure_pairs(data / name / "labels.csv") for name in TEXTURED})
    (RESOURCES / f"{KIND}.npz").write_bytes(model.to_bytes())
