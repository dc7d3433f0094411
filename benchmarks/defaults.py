"""Error rates with the default segmenter, of cascade and of daugman: python benchmarks/defaults.py DATA

DATA holds the sets, each with a labels.csv.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from targets import Targets

import irisstudio
from irisstudio.core.metrics.rates import split_by_eye

SETS = "interval", "iitd", "lamp", "mmu1", "upol", "ubiris1", "ubiris2"
# In percent.
MOST_FRR = {"iitd": 0.2, "lamp": 0.08, "upol": 0, "ubiris1": 0.7}
MOST_REJECTED = {"lamp": 0.3}
MOST_EER = {"ubiris2": 22}


@dataclass(frozen=True)
class Rates:
    eer: float
    frr: float
    """At a false accept rate of 1e-4."""
    rejected: float
    """These three are in percent."""
    accepted: int
    pairs: str

    @classmethod
    def of(cls, distance, eyes, threshold):
        genuine, impostor = split_by_eye(distance, eyes)
        curve = irisstudio.ErrorCurve.of(genuine, impostor)
        return cls(
            eer=100 * curve.equal_error()[0],
            frr=100 * curve.frr_at(1e-4),
            rejected=100 * np.mean(~(genuine <= threshold)),
            accepted=np.sum(impostor <= threshold),
            pairs=f"{len(genuine):,} + {len(impostor):,}",
        )

    def __str__(self):
        return f"{self.eer:.2f} / {self.frr:.2f} / {self.rejected:.2f} ({self.accepted})"


def measure(labels):
    dataset = irisstudio.open_dataset(labels)
    matchers = [irisstudio.make_matcher(name) for name in ("cascade", "daugman")]
    eyes = [image.eye for image in dataset.images]
    return [Rates.of(irisstudio.evaluate(dataset, each).distance, eyes, each.threshold) for each in matchers]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    options, targets = parser.parse_args(), Targets()
    found = {name: measure(options.data / f"{name}-bench" / "labels.csv") for name in options.sets}
    print("EER % / FRR % at FAR 1e-4 / FRR % at the shipped threshold (false accepts there)")
    print("| Set | Genuine + impostor pairs | `cascade` | `daugman` |\n|---|---|---|---|")
    for name, (cascade, daugman) in found.items():
        print(f"| {name}-bench | {cascade.pairs} | {cascade} | {daugman} |")
    for name, (cascade, daugman) in found.items():
        targets.at_most(f"{name}: false accepts", cascade.accepted, 0)
        targets.at_most(f"{name}: EER %", cascade.eer, min(daugman.eer, MOST_EER.get(name, 100)))
        targets.at_most(f"{name}: FRR % at FAR 1e-4", cascade.frr, min(daugman.frr, MOST_FRR.get(name, 100)))
        targets.at_most(f"{name}: rejected %", cascade.rejected, min(daugman.rejected, MOST_REJECTED.get(name, 100)))
    targets.finish()
