"""open-iris beside us, on the same images and our segmentation: python benchmarks/peer.py DATA PYTHON

DATA holds the sets, each with a labels.csv. PYTHON is the interpreter of an environment that has open-iris.
Times are CPU times on one core.
"""

import argparse
import os
import subprocess
import tempfile
import time
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

import irisstudio
from irisstudio.core.geometry import angles
from irisstudio.core.metrics.rates import split_by_eye
from irisstudio.workflows.runtime.threads import single_threaded_libraries

STAGES = {"Normalise, ms": 1e3, "Encode, ms": 1e3, "Compare a pair, µs": 1e6}


def ours(eyes, name):
    """Seconds for each of `STAGES`, and the distances."""
    matcher = irisstudio.make_matcher(name)
    irisstudio.match(eyes[0], eyes[0], matcher)  # loads the kernels
    fresh, marks = [replace(eye) for eye in eyes], [time.process_time()]
    _ = [eye.strip for eye in fresh]
    marks.append(time.process_time())
    gallery = irisstudio.Templates.join([matcher.encode(eye) for eye in fresh])
    marks.append(time.process_time())
    distance = np.array([matcher.compare(probe, gallery)[0] for probe in gallery])
    marks.append(time.process_time())
    return np.diff(marks) / [len(eyes), len(eyes), distance.size], distance


def theirs(eyes, python):
    with tempfile.TemporaryDirectory() as folder:
        given, result = Path(folder, "eyes.npz"), Path(folder, "result.npz")
        np.savez(
            given,
            images=[eye.grey for eye in eyes],
            usable=[eye.segmentation.mask(eye.grey.shape, "usable") for eye in eyes],
            rims=[[rim.points(-angles(512)) for rim in eye.segmentation.boundaries()] for eye in eyes],
        )
        worker = Path(__file__).with_name("peer_open_iris.py")
        subprocess.run([python, worker, given, result], check=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
        with np.load(result) as stored:
            return stored["seconds"], stored["distance"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("python", type=Path)
    parser.add_argument("--set", default="lamp-bench")
    parser.add_argument("--per-eye", type=int, default=4, help="images of each eye, spread over its samples")
    options = parser.parse_args()
    single_threaded_libraries()
    dataset = irisstudio.open_dataset(options.data / options.set / "labels.csv")
    groups = (list(group) for _, group in groupby(dataset.images, lambda image: image.eye))
    chosen = [image for group in groups for image in group[:: max(len(group) // options.per_eye, 1)][: options.per_eye]]
    found = [(image.eye, eye) for image in chosen if isinstance(eye := dataset.eye(image), irisstudio.Eye)]
    labels, eyes = map(list, zip(*found, strict=True))
    results = {"open-iris": theirs(eyes, options.python), **{name: ours(eyes, name) for name in ("cascade", "daugman")}}
    print(f"| System | {' | '.join(STAGES)} | EER % | FRR % at FAR 1e-4 |\n" + "|---" * 6 + "|")
    for name, (seconds, distance) in results.items():
        ratios = results["open-iris"][0] / seconds
        cells = [
            f"{t * unit:,.1f} ({ratio:,.0f}x)" for t, unit, ratio in zip(seconds, STAGES.values(), ratios, strict=True)
        ]
        genuine, impostor = split_by_eye(distance, labels)
        curve = irisstudio.ErrorCurve.of(genuine, impostor)
        print(f"| {name} | {' | '.join(cells)} | {100 * curve.equal_error()[0]:.2f} | {100 * curve.frr_at(1e-4):.2f} |")
    print(f"{len(eyes)} images, {len(genuine):,} genuine and {len(impostor):,} impostor pairs")
