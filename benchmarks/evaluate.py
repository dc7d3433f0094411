"""The time from image files to the HTML report, on one core and on two.

python benchmarks/evaluate.py DATA [--set lamp-bench] [--jobs 1 2]
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", default="lamp-bench")
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()
    print("| Cores | Seconds | CPU seconds | Speed against the first |\n" + "|---" * 4 + "|")
    times, spent = [], 0.0
    for jobs in options.jobs:
        with tempfile.TemporaryDirectory() as folder:
            words = [options.data / options.set / "labels.csv", "--report", Path(folder, "report.html"), "--jobs", jobs]
            started = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "irisstudio", "evaluate", *map(str, words)], check=True, capture_output=True
            )
            times.append(time.perf_counter() - started)
        before, spent = spent, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        print(f"| {jobs} | {times[-1]:.1f} | {spent - before:.1f} | {times[0] / times[-1]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
