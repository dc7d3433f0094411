"""Memory and cost per pair as a database grows, on synthetic eyes.

    python benchmarks/scale.py SCRATCH [--sizes 2000 20000] [--matcher NAME] [--jobs N]

Up to 2,000 images are drawn, four of each eye. Further ones are those turned, moved and given new noise, so every
size has the same share of genuine pairs. Images are kept in SCRATCH for the next run.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np

from irisstudio import evaluate
from irisstudio.core.synthetic.eye import Capture, render
from irisstudio.workflows.runtime.jobs import Job, available_cores

DRAWN, SAMPLES, WIDTH, HEIGHT = 2000, 4, 400, 300


def write_images(folder: Path, count: int, drawn: int) -> None:
    def one(original: int) -> None:
        missing = [k for k in range(original, count, drawn) if not (folder / f"{k}.jpg").exists()]
        image = render(original // SAMPLES, Capture.typical(original, WIDTH, HEIGHT)).image if missing else None
        for k in missing:
            random = np.random.default_rng(k)
            move = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), random.uniform(-4, 4), 1)
            move[:, 2] += random.uniform(-8, 8, 2)
            moved = cv2.warpAffine(image, move, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
            cv2.imwrite(str(folder / f"{k}.jpg"), cv2.add(moved, random.integers(0, 5, moved.shape, np.uint8)))

    folder.mkdir(parents=True, exist_ok=True)
    list(Job().map("Drawing", one, range(drawn)))


def processor_seconds() -> float:
    """With those of the worker processes that have ended."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(listing: Path, matcher: str | None, jobs: int) -> tuple[float, float, float, float]:
    """Wall seconds in all, CPU microseconds a pair from the first comparison to the rates, peak GB, and the EER."""
    started, comparing = time.perf_counter(), []

    def note(stage: str, done: int, total: int) -> None:
        if stage.startswith("Comparing") and not comparing:
            comparing.extend([processor_seconds(), total])

    summary = evaluate(listing, matcher, Job(note, jobs)).summary()
    cost = 1e6 * (processor_seconds() - comparing[0]) / comparing[1]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return time.perf_counter() - started, cost, peak, summary["eer_percent"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 20000])
    parser.add_argument("--matcher")
    parser.add_argument("--jobs", type=int, default=available_cores())
    options = parser.parse_args()
    drawn = min(DRAWN, *options.sizes)
    folder = options.scratch / f"from-{drawn}"
    write_images(folder, max(options.sizes), drawn)
    print("| Images | Pairs | Seconds | CPU µs a pair | Against the first | Peak GB | EER % |\n" + "|---" * 7 + "|")
    costs = []
    for size in options.sizes:
        listing = folder / f"{size}.csv"
        listing.write_text("image,eye\n" + "".join(f"{k}.jpg,{k % drawn // SAMPLES}\n" for k in range(size)))
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # so that each size has a peak of its own
            seconds, cost, peak, eer = fresh.submit(measure, listing, options.matcher, options.jobs).result()
        costs.append(cost)
        cells = f"{size:,} | {size * (size - 1) // 2:,} | {seconds:.0f} | {cost:.2f} | {cost / costs[0]:.2f}"
        print(f"| {cells} | {peak:.2f} | {eer:.3f} |", flush=True)


if __name__ == "__main__":
    main()
