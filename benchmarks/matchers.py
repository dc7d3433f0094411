"""Every matcher's speed on one core: python benchmarks/matchers.py DATA

DATA holds the sets, each with a labels.csv. Times are CPU times.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from targets import Targets

import irisstudio
from irisstudio.core.match import MATCHERS
from irisstudio.workflows.runtime.threads import single_threaded_libraries

TIMED_FILES = 40
GALLERY = 500
SECONDS = 1.0
SEARCHED = 20_000


def milliseconds_a_file(matcher, dataset):
    """From the file to the template, segmentation included."""
    started = time.process_time()
    for image in dataset.images[:TIMED_FILES]:
        if isinstance(eye := dataset.eye(image), irisstudio.Eye):
            matcher.encode(eye)
    return 1000 * (time.process_time() - started) / len(dataset.images[:TIMED_FILES])


def pairs_a_second(matcher, gallery):
    """Probes spread over the gallery against all of it, for about `SECONDS`."""
    started, pairs = time.process_time(), 0
    while (elapsed := time.process_time() - started) < SECONDS:
        probe = pairs // len(gallery) * 37 % len(gallery)
        pairs += len(matcher.compare(gallery.take([probe]), gallery)[0])
    return pairs / elapsed


def seconds_a_search(matcher, gallery):
    """The gallery is repeated, so that the templates come from memory and not from the processor's caches."""
    large = gallery.take(np.arange(SEARCHED) % len(gallery))
    started = time.process_time()
    for probe in range(10):
        matcher.compare(gallery.take([probe * 37 % len(gallery)]), large)
    return (time.process_time() - started) / 10


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", default="lamp-bench", help="the set to time; lamp-bench is 640 x 480")
    arguments = parser.parse_args()
    single_threaded_libraries()
    dataset = irisstudio.open_dataset(arguments.data / arguments.set / "labels.csv")
    spread = dataset.images[:: max(len(dataset.images) // GALLERY, 1)][:GALLERY]
    eyes = [eye for eye in map(dataset.eye, spread) if isinstance(eye, irisstudio.Eye)]
    print("| Matcher | Pairs/s | File to template, ms | Template, KB |\n|---|---|---|---|")
    measured = {}
    for matcher in map(irisstudio.make_matcher, MATCHERS):
        gallery = irisstudio.Templates.join([matcher.encode(eye) for eye in eyes])
        matcher.compare(gallery.take([0]), gallery.take([0]))
        size = sum(array.nbytes for array in gallery.arrays.values()) / len(gallery) / 1024
        speed, latency = pairs_a_second(matcher, gallery), milliseconds_a_file(matcher, dataset)
        print(f"| `{matcher.name}` | {speed:,.0f} | {latency:.1f} | {size:.1f} |", flush=True)
        measured[matcher.name] = matcher, gallery, speed
    cascade, gallery, speed = measured["cascade"]
    targets = Targets()
    targets.at_least("cascade's pairs a second, over daugman's", speed / measured["daugman"][2], 0.4)
    targets.at_most(f"Seconds to search {SEARCHED:,} templates", seconds_a_search(cascade, gallery), 0.1)
    targets.finish()
