"""The default segmenter and matcher together, as error counts: python benchmarks/defaults.py DATA

DATA holds the sets, each with a labels.csv.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

import irisstudio
from irisstudio.core.metrics.rates import split_by_eye
from irisstudio.core.synthetic.eye import Capture, render

SETS = "interval", "iitd", "lamp", "mmu1", "upol", "ubiris1", "ubiris2"
SYNTHETIC_EYES = 100


class KeepingLashes:
    """The network, with its lashes and glints left in the iris."""

    name = "network"

    def segment(self, image):
        found = irisstudio.segment(image)
        return found if isinstance(found, irisstudio.Failure) else replace(found, occlusion=None)


def row(title, dataset, matcher):
    distance = irisstudio.evaluate(dataset, matcher).distance
    genuine, impostor = split_by_eye(distance, [image.eye for image in dataset.images])
    curve = irisstudio.ErrorCurve.of(genuine, impostor)
    frr, rejected = curve.frr_at(1e-4), np.sum(~(genuine <= matcher.threshold))
    print(
        f"| {title} | {100 * curve.equal_error()[0]:.2f} | {100 * frr:.2f} ({frr * len(genuine):.0f}) "
        f"| {rejected} of {len(genuine):,} | {np.sum(impostor <= matcher.threshold)} of {len(impostor):,} |",
        flush=True,
    )


def occlusion_f1(capture):
    """Of lash and glint pixels within the true iris, pooled over eyes that no training saw."""
    both = either = 0
    for identity in range(SYNTHETIC_EYES):
        made = render(identity, capture(2**20 + identity))
        found, shape = irisstudio.segment(made.image), made.image.shape[:2]
        inside = made.truth.mask(shape)
        truth = made.truth.occlusion.full(shape)[inside] > 0
        ours = truth & False if isinstance(found, irisstudio.Failure) else found.occlusion.full(shape)[inside] > 0
        both, either = both + np.sum(ours & truth), either + ours.sum() + truth.sum()
    return 2 * both / either


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, cascade = parser.parse_args().data, irisstudio.make_matcher()
    print(f"Threshold {cascade.threshold:.4f}")
    print(
        "| Set | EER % | FRR % at FAR 1e-4 (pairs) | Rejected at the threshold | Accepted at it |\n" + "|---" * 5 + "|"
    )
    for labels in (data / f"{name}-bench" / "labels.csv" for name in SETS):
        row(labels.parent.name, irisstudio.open_dataset(labels), cascade)
    lamp = data / "lamp-bench" / "labels.csv"
    row("lamp-bench, quick look only", irisstudio.open_dataset(lamp), replace(cascade, gate=0.0))
    row("lamp-bench, lashes and glints left in", irisstudio.open_dataset(lamp, segmenter=KeepingLashes()), cascade)
    print(f"Lash and glint F1: {occlusion_f1(Capture.typical):.2f} typical, {occlusion_f1(Capture.wild):.2f} wild")
