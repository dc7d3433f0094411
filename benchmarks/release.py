"""From a set's files to all its scores on one core, beside another installation. It takes about a minute.

python benchmarks/release.py DATA PYTHON [--set lamp-bench]

PYTHON is the interpreter of an environment that has version 0.1.0. Times are CPU times of the whole command.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from targets import Targets

LEAST_GAIN = 1.25


def processor_seconds(python: Path | str, words: list[object], folder: str) -> float:
    command = [python, "-m", "irisstudio", *map(str, words)]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    before = os.times()
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def to_all_scores(python: Path | str, labels: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        # A small run first compiles the kernels and the bytecode.
        processor_seconds(python, ["sample", "few", "--eyes", 2, "--samples", 2], folder)
        processor_seconds(python, ["evaluate", "few/labels.csv"], folder)
        return processor_seconds(python, ["evaluate", labels, "--scores", "scores.npz", "--jobs", 1], folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("python", type=Path)
    parser.add_argument("--set", default="lamp-bench")
    options = parser.parse_args()
    labels = (options.data / options.set / "labels.csv").resolve()
    theirs = to_all_scores(options.python.absolute(), labels)
    ours = to_all_scores(sys.executable, labels)
    print(f"{ours:.1f} s against {theirs:.1f} s")
    targets = Targets()
    targets.at_least("Times as fast", theirs / ours, LEAST_GAIN)
    targets.finish()
