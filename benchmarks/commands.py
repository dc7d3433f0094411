"""Every job through the command line and the API, on small and large synthetic images: python benchmarks/commands.py

Times are wall-clock. A command's includes starting Python; the API's are those of a second call in one process.
"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
from targets import Targets

import irisstudio

SIZES = (200, 150), (640, 480), (4000, 3000)
EYES, SAMPLES = 5, 2
LONGEST_MATCH = 0.45  # seconds for the command on two 640 x 480 images, on the machine of docs/benchmarks.md


def seconds(run, repeats=1):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        run()
        times.append(time.perf_counter() - started)
    return min(times)


def command(*words, **environment):
    subprocess.run(
        [sys.executable, "-m", "irisstudio", *map(str, words)],
        check=True,
        capture_output=True,
        env=os.environ | environment,
    )


def resized(images, folder, size):
    for path in images.rglob("*.png"):
        target = folder / path.relative_to(images).with_suffix(".jpg")
        target.parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(
            str(target), cv2.resize(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), size, interpolation=cv2.INTER_AREA)
        )
    return folder


def jobs(images):
    """Each job's command, and the same through the API."""
    a, b = sorted(images.rglob("*.jpg"))[:2]
    return {
        "Match two images": (["match", a, b], lambda: irisstudio.match(a, b)),
        "Segment ten": (["segment", images], lambda: irisstudio.segment_dataset(images)),
        "Measure ten": (["quality", images], lambda: irisstudio.measure_dataset(images)),
        "Evaluate ten": (["evaluate", images], lambda: irisstudio.evaluate(images).summary()),
        "Audit ten": (["audit", images], lambda: irisstudio.audit(images)),
    }


def main(scratch):
    compileall.compile_dir(Path(irisstudio.__file__).parent, quiet=1)  # as installing does
    sample = irisstudio.write_sample(scratch / "sample", EYES, SAMPLES, seed=7)
    folders = [resized(sample, scratch / str(width), (width, height)) for width, height in SIZES]
    words = jobs(folders[1])["Match two images"][0]
    print(f"--help: {seconds(lambda: command('--help'), 3):.2f} s")
    print(
        f"The first match, compiling: {seconds(lambda: command(*words, NUMBA_CACHE_DIR=str(scratch / 'cold'))):.1f} s"
    )
    print(f"| Command / API, s | {' | '.join(f'{width} x {height}' for width, height in SIZES)} |\n" + "|---" * 4 + "|")
    for title in jobs(folders[0]):
        runs = [jobs(folder)[title] for folder in folders]
        cells = [f"{seconds(lambda w=words: command(*w), 2):.2f} / {seconds(call, 2):.3f}" for words, call in runs]
        print(f"| {title} | {' | '.join(cells)} |", flush=True)
    targets = Targets()
    targets.at_most("irisstudio match A B, s", seconds(lambda: command(*words), 5), LONGEST_MATCH)
    targets.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
