"""The CPU time that `export` takes for each annotation, beside another installation's.

    python benchmarks/export.py [--count 5000] [--repeats 3] [--formats csv masks] [--against PYTHON]

The images are synthetic JPEGs of 320 x 280, and each annotation is two ellipses and two eyelids. With `--against`, the
Python of version 0.1.0, it fails unless each export is three times as fast as there.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import irisstudio

TARGET = 3.0


def write_database(folder: Path, count: int) -> None:
    import cv2

    irisstudio.write_sample(folder / "drawn", eyes=1, samples=1, size=(320, 280))
    with (folder / "drawn/circles.csv").open() as table:
        (row,) = csv.DictReader(table)
    jpeg = cv2.imencode(".jpg", cv2.imread(str(folder / "drawn" / row["image"]), 0), [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
    with (folder / "circles.csv").open("w", newline="") as table:
        writer = csv.DictWriter(table, list(row))
        writer.writeheader()
        for number in range(count):
            path = folder / "images" / f"{number // 20}-L" / f"{number}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(jpeg.tobytes())
            writer.writerow(row | {"image": path.relative_to(folder / "images").as_posix()})


def cpu_seconds() -> float:
    """Of this process and of the workers that have ended, since a long export uses other processes too."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def measure(folder: Path, formats: list[str], repeats: int) -> dict[str, float]:
    """The least CPU seconds of so many exports in each format. It uses only what both versions have."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        project = Path(scratch, "work.iris")
        irisstudio.new_project(project, folder / "images").close()
        irisstudio.import_annotations(project, folder / "circles.csv", "csv", "truth")
        seconds: dict[str, float] = {}
        for format in formats * repeats:
            started = cpu_seconds()
            irisstudio.export_annotations(project, Path(scratch, "out", format), format, "truth")
            seconds[format] = min(cpu_seconds() - started, seconds.get(format, float("inf")))
            shutil.rmtree(Path(scratch, "out"))
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--formats", nargs="+", default=["csv", "masks"])
    parser.add_argument("--against", metavar="PYTHON")
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(measure(options.measure, options.formats, options.repeats)))
        return 0

    with tempfile.TemporaryDirectory() as folder:
        write_database(Path(folder), options.count)
        words = [__file__, "--measure", folder, "--repeats", str(options.repeats), "--formats", *options.formats]
        pythons = filter(None, [sys.executable, options.against])
        ours, *theirs = (json.loads(subprocess.check_output([python, *words])) for python in pythons)
    for format, seconds in ours.items():
        ratio = f", {theirs[0][format] / seconds:.1f} times as fast" if theirs else ""
        print(f"{format}: {1e6 * seconds / options.count:.0f} µs an annotation{ratio}")
    return int(any(other[format] / ours[format] < TARGET for other in theirs for format in ours))


if __name__ == "__main__":
    sys.exit(main())
