"""Two cores against one, for each job that is bound by the processor. It needs Linux and a quiet machine.

python benchmarks/cores.py DATA [--only WORD ...] [--routes api project window] [--scale 1]

Each job takes about ten seconds on one core, in a Python that is already running, with an empty cache. Unless routes
are named, each job runs by one route, and the whole takes under two minutes. In the window it runs on the session's job
thread, with its progress shown. The last two columns also mean something on a busy machine.
"""

import argparse
import compileall
import os
import resource
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, cycle, islice
from pathlib import Path

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication
from targets import Targets

import irisstudio
from irisstudio.formats.tables import format_table
from irisstudio.gui.shell.window import Window
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.workflows.runtime.cache import Cache
from irisstudio.workflows.runtime.warmup import ensure_compiled

LEAST_GAIN = 1.8
ROUTES = ("api", "project", "window")
ANNOTATED_IMAGES = 20  # which an annotated project repeats
SERIAL = count()


@dataclass(frozen=True)
class Case:
    run: Callable
    """Takes a list or a project, and a job."""
    images: int
    route: str | None
    """The usual one. With None it runs only if routes are named."""
    needs_project: bool = False
    is_annotated: bool = False


def search(source, job):
    dataset = irisstudio.open_dataset(source)
    return irisstudio.search(dataset.path(dataset.images[0]), dataset, job=job)


def export(project, job):
    return irisstudio.export_annotations(project, f"masks-{next(SERIAL)}", "masks", job=job)


def compare(project, job):
    return irisstudio.compare_layers(project, project.own_layer, "other", job=job)


CASES = {
    "Segmenting": Case(lambda project, job: irisstudio.propose(project, job=job), 750, "window", True),
    "Quality": Case(lambda source, job: irisstudio.measure_dataset(source, job=job), 450, "api"),
    "Encoding, for a search": Case(search, 500, "project"),
    "Evaluating": Case(lambda source, job: irisstudio.evaluate(source, job=job), 500, "window"),
    "Evaluating by krichen": Case(lambda source, job: irisstudio.evaluate(source, "krichen", job), 130, None),
    "Exporting masks": Case(export, 8000, "project", True, True),
    "Comparing layers": Case(compare, 8000, "project", True, True),
}


def listed(labels: Path, images: int) -> Path:
    """A list of a set's first images."""
    dataset = irisstudio.open_dataset(labels)
    rows = [{"image": str(dataset.path(image)), "eye": image.eye} for image in dataset.images[:images]]
    path = Path(f"list-{images}.csv")
    path.write_text(format_table(["image", "eye"], rows))
    return path


@cache
def annotated(labels: Path, images: int) -> Path:
    """A project of copies of a few images, with two layers that differ a little."""
    dataset = irisstudio.open_dataset(labels)
    originals = [(dataset.path(each), dataset.eye(each).segmentation) for each in dataset.images[:ANNOTATED_IMAGES]]
    folder = Path(f"copies-{images}")
    folder.mkdir()
    outlines = {}
    for number, (path, outline) in enumerate(islice(cycle(originals), images)):
        outlines[shutil.copyfile(path, folder / f"{number}{path.suffix}").name] = outline
    project = irisstudio.new_project(folder.with_suffix(".iris"), folder)
    changes = []
    for name, outline in outlines.items():
        other = replace(outline, limbus=outline.limbus.moved(1, 1))
        changes.append(EntryChange(name, project.own_layer, None, Entry("accepted", outline)))
        changes.append(EntryChange(name, "other", None, Entry("accepted", other)))
    project.apply(Edit("Annotate", tuple(changes)))
    project.close()
    return project.path


def hold_to(cores: list[int]) -> None:
    """Every thread, and so every process that one starts."""
    for thread in Path("/proc/self/task").iterdir():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), cores)


def timed(run: Callable) -> tuple[float, float, float]:
    """The seconds, and the processor's seconds in this process and in the others."""

    def clocks():
        return time.perf_counter(), time.process_time(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = clocks()
    run()
    return tuple(end - start for start, end in zip(before, clocks(), strict=True))


def timed_in_window(case: Case, project) -> tuple[float, float, float]:
    window = Window()
    window.show_project(project)
    window.show()
    session = window.view.session
    while not session.idle:
        QApplication.processEvents()
        time.sleep(0.01)
    loop, results = QEventLoop(), []

    def run():
        session.workers.jobs.start("Timing", lambda job: case.run(project, job), results.append, always=loop.quit)
        loop.exec()

    seconds = timed(run)
    window.close()
    assert results, "The job failed."
    return seconds


def measure(case: Case, route: str, labels: Path, cores: list[int]) -> tuple[float, float, float]:
    hold_to(cores)
    Cache().clear()
    source = annotated(labels, case.images) if case.is_annotated else listed(labels, case.images)
    if route == "api" and not case.needs_project:
        return timed(lambda: case.run(source, irisstudio.Job()))
    if case.is_annotated:
        project = irisstudio.Project(source)
    else:
        project = irisstudio.new_project(f"{next(SERIAL)}.iris", source)
    if route == "window":
        return timed_in_window(case, project)
    seconds = timed(lambda: case.run(project, irisstudio.Job()))
    project.close()
    return seconds


def main(options: argparse.Namespace, labels: Path) -> None:
    cores = sorted(os.sched_getaffinity(0))
    compileall.compile_dir(Path(irisstudio.__file__).parent, quiet=1)  # as installing does; each process imports it
    ensure_compiled()
    for matcher in ("cascade", "krichen"):  # so that no first run pays for loading them
        irisstudio.evaluate(listed(labels, 4), matcher)
    gains = {}
    print("| Job | Route | One core, s | Two, s | Gain | Processor time, two against one | In other processes |")
    print("|---" * 7 + "|")
    for title, case in CASES.items():
        if not any(word.lower() in title.lower() for word in options.only):
            continue
        sized = replace(case, images=round(options.scale * case.images))
        for route in options.routes or filter(None, [case.route]):
            one, two = (measure(sized, route, labels, cores[:number]) for number in (1, 2))
            gain = gains[f"{title}, {route}"] = one[0] / two[0]
            spent = f"{sum(two[1:]) / sum(one[1:]):.2f} | {two[2] / sum(two[1:]):.0%}"
            print(f"| {title} | {route} | {one[0]:.1f} | {two[0]:.1f} | {gain:.2f} | {spent} |", flush=True)
    targets = Targets()
    for title, gain in gains.items():
        targets.at_least(title, gain, LEAST_GAIN)
    targets.finish()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", default="lamp-bench")
    parser.add_argument("--only", nargs="+", default=[""], help="words of the jobs' titles")
    parser.add_argument("--routes", nargs="+", choices=ROUTES)
    parser.add_argument("--scale", type=float, default=1.0, help="times as many images")
    options = parser.parse_args()
    labels = (options.data / options.set / "labels.csv").resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["XDG_CACHE_HOME"] = os.environ["XDG_CONFIG_HOME"] = scratch
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        application = QApplication([])
        main(options, labels)
