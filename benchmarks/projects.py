"""The cost of comparing two large layers, and of editing an image with a long history.

    python benchmarks/projects.py [--images 5000] [--against OTHER/bin/irisstudio]

It fails if the edit takes over 20 ms, or if comparing is not three times as fast as with the other installation.
Times are processor time.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from targets import Targets

from irisstudio import new_project
from irisstudio.core.geometry import Ellipse
from irisstudio.core.segmentation import Segmentation
from irisstudio.project.records import Edit, Entry, EntryChange

VERSIONS = 5000
COLUMNS = "image,pupil_x,pupil_y,pupil_r,limbus_x,limbus_y,limbus_r,upper_a,upper_b,upper_c"


def write_inputs(folder: Path, count: int) -> None:
    """Blank images of 320 x 280, which cost the least to read, and two annotators' circles and upper eyelids."""
    (folder / "images").mkdir()
    Image.new("L", (320, 280)).save(folder / "blank.png")
    blank = (folder / "blank.png").read_bytes()
    for number in range(count):
        (folder / "images" / f"{number}.png").write_bytes(blank)
    random = np.random.default_rng(0)
    for layer in ("anna", "ben"):
        values = random.normal([160, 140, 40, 160, 140, 105, 0.002, -0.64, 120], [1] * 6 + [0, 0, 3], (count, 9))
        rows = (",".join([f"{number}.png", *map(str, row)]) for number, row in enumerate(values))
        (folder / f"{layer}.csv").write_text("\n".join([COLUMNS, *rows]))


def seconds_of(*command: object) -> float:
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return usage.ru_utime + usage.ru_stime


def compare_seconds(program: list[str], folder: Path, name: str) -> float:
    """Of the whole command, start-up included, on one core."""
    project = folder / f"{name}.iris"
    seconds_of(*program, "new", project, folder / "images")
    for layer in ("anna", "ben"):
        seconds_of(*program, "import", project, folder / f"{layer}.csv", "--format", "csv", "--layer", layer)
    return seconds_of(*program, "compare", project, "anna", "ben", "--jobs", 1)


def edit_milliseconds(folder: Path) -> float:
    """Writing one more version, and reading what the window then shows: the confirmed one and the newest fifty."""
    project = new_project(folder / "history.iris", folder / "blank.png")

    def edit(radius: float) -> None:
        entry = Entry("draft", Segmentation(Ellipse.circle(160, 140, 40), Ellipse.circle(160, 140, radius)))
        project.apply(Edit("Drag", (EntryChange("blank.png", "manual", project.entry("blank.png", "manual"), entry),)))

    with project.transaction():
        for step in range(VERSIONS):
            edit(100 + step / VERSIONS)
    times = []
    for step in range(21):
        started = time.process_time()
        edit(110 + step)
        project.entry("blank.png", "manual", confirmed=True)
        project.history("blank.png", "manual", newest=50)
        times.append(time.process_time() - started)
    project.close()
    return 1000 * statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--images", type=int, default=5000)
    parser.add_argument("--against", help="the irisstudio program of another installation")
    options = parser.parse_args()
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_inputs(folder, options.images)
        targets.at_most(f"An edit of an image with {VERSIONS:,} versions, ms", edit_milliseconds(folder), 20)
        ours = compare_seconds([sys.executable, "-m", "irisstudio"], folder, "ours")
        print(f"Comparing {options.images:,} images: {ours:.1f} s")
        if options.against:
            theirs = compare_seconds([options.against], folder, "theirs")
            targets.at_least("Times as fast as the other installation", theirs / ours, 3)
    targets.finish()


if __name__ == "__main__":
    main()
