"""Two cores against one, for each long job, through the command line, the API and a project. Needs a quiet machine.

python benchmarks/cores.py DATA [--set lamp-bench] [--only WORD ...] [--repeats 1]

Each run is a new process that is held to its cores, with an empty cache. The window runs a project's jobs by the same
calls. The last column is the share of the processor time that went to other processes.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from targets import Targets

import irisstudio

LEAST_GAIN = 1.8


def command(*words):
    from irisstudio.cli import main

    assert main([str(word) for word in words]) == 0


def first(labels, count):
    dataset = irisstudio.open_dataset(labels)
    return dataset.subset(dataset.images[:count])


JOBS = {
    "command: evaluate, to the report": lambda labels, project: command("evaluate", labels, "--report", "report.html"),
    "command: segment, with masks": lambda labels, project: command("segment", labels, "--masks", "masks"),
    "API: measure_dataset": lambda labels, project: irisstudio.measure_dataset(labels),
    "API: audit": lambda labels, project: irisstudio.audit(labels),
    "API: evaluate krichen, 160 images": lambda labels, project: irisstudio.evaluate(first(labels, 160), "krichen"),
    "API: write_sample": lambda labels, project: irisstudio.write_sample("sample", eyes=80),
    "project: propose": lambda labels, project: irisstudio.propose(project),
    "project: evaluate": lambda labels, project: irisstudio.evaluate(project).summary(),
}


def run_here(title, labels, cores):
    """Prints the seconds, and the processor's seconds in this process and in the others, as its last line."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    project = irisstudio.new_project("project.iris", labels) if title.startswith("project") else None
    started, used = time.perf_counter(), time.process_time()
    JOBS[title](labels, project)
    print(
        time.perf_counter() - started, time.process_time() - used, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    )


def run_apart(title, labels, cores):
    with tempfile.TemporaryDirectory() as folder:
        words = [sys.executable, Path(__file__).resolve(), "run", title, labels, str(cores)]
        environment = os.environ | {"XDG_CACHE_HOME": folder, "MPLCONFIGDIR": font_cache()}
        done = subprocess.run(words, cwd=folder, env=environment, check=True, capture_output=True, text=True)
    return [float(word) for word in done.stdout.splitlines()[-1].split()]


def font_cache():
    import matplotlib.font_manager

    return matplotlib.get_cachedir()


def main():
    from irisstudio.workflows.runtime.warmup import ensure_compiled

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", default="lamp-bench")
    parser.add_argument("--only", nargs="+", default=[""], help="words of the jobs' titles")
    parser.add_argument("--repeats", type=int, default=1, help="the quickest run counts")
    options = parser.parse_args()
    labels = (options.data / options.set / "labels.csv").resolve()
    ensure_compiled()
    gains = {}
    print("| Job | One core, s | Two cores, s | Gain | Processor time, two against one | In other processes |")
    print("|---" * 6 + "|")
    for title in (title for title in JOBS if any(word in title for word in options.only)):
        one, two = (min(run_apart(title, labels, cores) for _ in range(options.repeats)) for cores in (1, 2))
        gains[title] = one[0] / two[0]
        spent = f"{sum(two[1:]) / sum(one[1:]):.2f} | {two[2] / sum(two[1:]):.0%}"
        print(f"| {title} | {one[0]:.1f} | {two[0]:.1f} | {gains[title]:.2f} | {spent} |", flush=True)
    targets = Targets()
    for title, gain in gains.items():
        targets.at_least(title, gain, LEAST_GAIN)
    targets.finish()


if __name__ == "__main__":
    if sys.argv[1:2] == ["run"]:
        run_here(sys.argv[2], Path(sys.argv[3]), int(sys.argv[4]))
    else:
        main()
