"""Every segmenter's accuracy and speed: python benchmarks/segmenters.py DATA

DATA holds the sets, each with labels.csv and, if it has ground truth, masks/. A failed image counts as IoU 0 and as
the worst distance. EER is that of the matcher daugman over all pairs. Times are CPU times on one core.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from truth import mask_kind, overlap, plane_of

import irisstudio
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Templates
from irisstudio.core.metrics.rates import ErrorCurve, split_by_eye
from irisstudio.core.segment import SEGMENTERS
from irisstudio.core.segmentation import Failure
from irisstudio.workflows.runtime.threads import single_threaded_libraries

SETS = ["interval-bench", "iitd-bench", "lamp-bench", "mmu1-bench"]


def equal_error_percent(matcher, templates, eyes):
    """`templates` are by the image's position in `eyes`."""
    good, gallery = list(templates), Templates.join(list(templates.values()))
    distance = np.full((len(eyes), len(eyes)), np.nan, np.float32)
    for k, position in enumerate(good):
        row = matcher.compare(templates[position], gallery.take(slice(k, None)))[0]
        distance[position, good[k:]] = distance[good[k:], position] = row
    return 100 * ErrorCurve.of(*split_by_eye(distance, eyes)).equal_error()[0]


def measure(segmenter, folder, most):
    dataset, matcher = irisstudio.open_dataset(folder / "labels.csv"), irisstudio.make_matcher("daugman")
    dataset = dataset.subset(dataset.images[:most])
    seconds, overlaps, templates = [], [], {}
    for position, image in enumerate(dataset.images):
        pixels = dataset.read(image)
        started = time.process_time()
        found = segmenter.segment(pixels)
        seconds.append(time.process_time() - started)
        if not isinstance(found, Failure) and not found.problem():
            templates[position] = matcher.encode(Eye(pixels, found))
        if (truth := plane_of(folder, "masks", image)) is not None:
            overlaps.append(overlap(found, truth > 127, mask_kind(folder)))
    return [
        *((f"{np.mean(overlaps):.3f}", f"{100 * np.mean(np.less(overlaps, 0.85)):.1f}") if overlaps else "––"),
        f"{len(dataset.images) - len(templates)}",
        f"{equal_error_percent(matcher, templates, [image.eye for image in dataset.images]):.2f}",
        f"{1000 * np.mean(seconds):.1f}",
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--segmenters", nargs="+", default=list(SEGMENTERS), help="names, or NAME:KEY=VALUE")
    parser.add_argument("--images", type=int, help="only so many of each set, from its start")
    arguments = parser.parse_args()
    single_threaded_libraries()
    print("| Set | Segmenter | Mean IoU | IoU under 0.85, % | Failed images | EER, % | Mean ms |\n" + "|---" * 7 + "|")
    for name in arguments.sets:
        for described in arguments.segmenters:
            method, *settings = described.split(":")
            segmenter = SEGMENTERS.create(method, dict(each.split("=") for each in settings))
            print(
                "|",
                " | ".join([name, f"`{described}`", *measure(segmenter, arguments.data / name, arguments.images)]),
                "|",
                flush=True,
            )
