"""What is said of real failed pairs and of strangers: python benchmarks/verdicts.py DATA

Both kinds are presented as one eye. DATA holds the sets, each with a labels.csv.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from targets import Targets

import irisstudio

GOOD_SENSORS = ("interval-bench", "lamp-bench")
SETS = (*GOOD_SENSORS, "iitd-bench", "mmu1-bench", "ubiris1-bench", "ubiris2-bench")
FEWEST_TO_JUDGE = 10


def diagnosed(dataset, chosen, most):
    pairs = np.random.default_rng(0).permutation(np.argwhere(np.triu(chosen, 1)))[:most]
    return [irisstudio.diagnose(*(dataset.eye(dataset.images[k]) for k in pair), same_eye=True) for pair in pairs]


def measure(data, name, most, targets):
    dataset = irisstudio.open_dataset(data / name / "labels.csv")
    failed = irisstudio.evaluate(dataset).distance > irisstudio.make_matcher().threshold
    eyes = np.array([image.eye for image in dataset.images])
    for kind, chosen in (("genuine", eyes[:, None] == eyes), ("strangers", eyes[:, None] != eyes)):
        found = diagnosed(dataset, chosen & failed, most)
        first = Counter(each.causes[0].kind if each.causes else "none" for each in found)
        no_match = sum(each.comparison.decision == "no-match" for each in found)
        print(f"{name}, {kind}: {len(found)} pairs, {no_match} no-match; first causes {dict(first.most_common())}")
        if kind == "genuine" and len(found) >= FEWEST_TO_JUDGE:
            targets.at_most("  Share blamed on the label", first["label"] / len(found), 0.1)
            if name == "ubiris2-bench":
                targets.at_most("  Share called no-match", no_match / len(found), 0.05)
        elif kind == "strangers" and name in GOOD_SENSORS:
            targets.at_least("  Share called no-match", no_match / len(found), 0.95)
            targets.at_least("  Share blamed on the label", first["label"] / len(found), 0.85)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--pairs", type=int, default=60, help="of each kind")
    options, targets = parser.parse_args(), Targets()
    for each in options.sets:
        measure(options.data, each, options.pairs, targets)
    targets.finish()
