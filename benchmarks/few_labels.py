"""What the rates cost when few labels make most pairs genuine, beside the usual ten images an eye.

    python benchmarks/few_labels.py [--images 6000]

The distances are random, so only their reduction and the intervals are timed.
"""

import argparse
import time
import tracemalloc

import numpy as np
from targets import Targets

from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.metrics.performance import Performance
from irisstudio.core.metrics.tally import Ranker, Tally

ROWS_A_BATCH = 8
GENUINE_MEAN = -3  # impostors have a mean of 0, and both a deviation of 1


def cost(images: int, per_eye: int) -> tuple[float, float]:
    """Processor seconds, and the peak of allocated megabytes."""
    eyes = np.arange(images) // per_eye
    random = np.random.default_rng(0)
    tracemalloc.start()
    started = time.process_time()
    tally, ranker = Tally(eyes, images * (images - 1) // 2), Ranker(eyes, both_ways=True)
    for top in range(0, images, ROWS_A_BATCH):
        rows, second = np.nonzero(np.arange(top, top + ROWS_A_BATCH)[:, None] < np.arange(images))
        first = top + rows
        pairs = Pairs.of(first, second, random.normal(GENUINE_MEAN * (eyes[first] == eyes[second])))
        tally.add(pairs)
        ranker.add(pairs)
    _ = Performance(tally.genuine(), tally.impostor(), eyes, ranker.ranking()).rates
    seconds, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--images", type=int, default=6000)
    images = parser.parse_args().images
    usual_seconds, usual_memory = cost(images, 10)
    targets = Targets()
    for labels in (2, 5):
        seconds, memory = cost(images, -(-images // labels))
        targets.at_most(f"Time with {labels} labels, against ten images an eye", seconds / usual_seconds, 2)
        targets.at_most(f"Memory with {labels} labels, against the same", memory / usual_memory, 1.5)
    targets.finish()


if __name__ == "__main__":
    main()
