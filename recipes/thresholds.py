"""Fit the shipped thresholds on the train sets: python recipes/thresholds.py DATA [MATCHER ...]

DATA holds the sets, each with a labels.csv. With no matcher named, all are fitted.
"""

import argparse
from pathlib import Path

from matching_sets import GOOD_SENSORS, RESOURCES

import irisstudio
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.decision.outlook import SHIPPED_FAR
from irisstudio.core.models import shipped
from irisstudio.workflows.training.thresholds import calibrate_thresholds

# In order: the hybrid's scale rests on its two branches' thresholds, so it comes after them.
ROUNDS = (
    (["cascade"], SHIPPED_FAR / 2),  # it runs on whole databases, where a million pairs are soon reached
    ([name for name in MATCHERS if name not in ("cascade", "cremer-hybrid")], SHIPPED_FAR),
    (["cremer-hybrid"], SHIPPED_FAR),
)
VARIANTS = {
    "daugman": [*({"variant": each} for each in ("mask", "no-mask", "weighted", "switched")), {"mask": "proenca"}],
    "cremer": [{"selection": "fixed"}],
    "krichen": [{"selection": "fixed"}, {"selection": "all"}],
    "rodrigues": [{"mask": True}, {"points": "uniform"}, {"points": "uniform", "mask": True}],
    "garza": [{"equalise": "tiles"}],
    # Real eyes share more coarse pattern than synthetic ones, so these thresholds cannot be carried over.
    "kim-cho": [{"coarse": 6}, {"coarse": 8}],
    "zero-crossing": [{"coarse": 6}, {"coarse": 8}],
}


def fit(data, names, far):
    matchers = [irisstudio.make_matcher(name, **values) for name in names for values in ({}, *VARIANTS.get(name, ()))]
    datasets = [irisstudio.open_dataset(data / name / "labels.csv") for name in GOOD_SENSORS]
    model = calibrate_thresholds(datasets, matchers, far, "shipped")
    (RESOURCES / "thresholds.npz").write_bytes(model.to_bytes())
    shipped.cache_clear()
    for key, threshold in zip(model.arrays["keys"], model.arrays["thresholds"], strict=True):
        print(f"{threshold:.4f}  {key}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("matchers", nargs="*", default=list(MATCHERS))
    arguments = parser.parse_args()
    for names, far in ROUNDS:
        if chosen := [name for name in names if name in arguments.matchers]:
            fit(arguments.data, chosen, far)
