"""What the commands share when they run: inputs, progress and printing."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from irisstudio.core.errors import IrisError

if TYPE_CHECKING:
    from irisstudio.core.match.base import Matcher
    from irisstudio.core.models import Model
    from irisstudio.workflows.dataset import Dataset
    from irisstudio.workflows.jobs import Job


def parse_settings(pairs: Sequence[str]) -> dict[str, str]:
    if bad := [pair for pair in pairs if "=" not in pair]:
        raise IrisError(f"--set takes KEY=VALUE, not '{bad[0]}'.")
    return dict(pair.split("=", 1) for pair in pairs)


def open_methods(
    source: Path,
    segmenter: str | None,
    layer: str | None,
    models: Sequence[Path],
    settings: Sequence[str] = (),
    matchers: Sequence[str] = (),
) -> "tuple[Dataset, list[Matcher]]":
    """The dataset and the matchers that the common options describe."""
    from irisstudio.core.match import MATCHERS
    from irisstudio.workflows.configure import configured
    from irisstudio.workflows.dataset import open_dataset

    dataset = open_dataset(source, segmenter=segmenter, layer=layer, models=models)
    methods = [dataset.segmenter, *(MATCHERS.create(name, {}, dataset.models) for name in matchers)]
    chosen, *created = configured(methods, parse_settings(settings))
    return replace(dataset, segmenter=chosen), created


@contextmanager
def progress(jobs: int | None = None) -> "Iterator[Job]":
    """A job that shows its progress on standard error, if that is a terminal."""
    from irisstudio.workflows.jobs import Job

    if jobs is not None and jobs < 1:
        raise IrisError("--jobs must be 1 or more.")
    job = Job(workers=jobs) if jobs else Job()
    if not sys.stderr.isatty():
        yield job
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("")
        job.on_progress = lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)
        yield job


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def tell_failures(failures: Mapping[str, str], total: int) -> None:
    for name, reason in failures.items():
        tell(f"{name}: {reason}")
    if failures:
        tell(f"{len(failures)} of {total} images failed.")


def show(result: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        print(json.dumps(result, indent=2, allow_nan=False))
        return
    width = max(map(len, result))
    for key, value in result.items():
        print(f"{key:{width}}  {f'{value:.4g}' if isinstance(value, float) else 'none' if value is None else value}")


def write_table(text: str, path: Path | None) -> None:
    """To the file, or to standard output if there is none."""
    from irisstudio.formats.outputs import write_bytes

    if path:
        write_bytes(path, text.encode())
    else:
        sys.stdout.write(text)


def train_and_keep(
    dataset: "Dataset",
    kind: str,
    name: str | None,
    out: Path | None,
    overwrite: bool,
    fit: "Callable[[str, Job], Model]",
) -> "Model":
    """Run `fit` with a name and a job. The model goes to `out`, and into the project, if any, which then uses it."""
    from irisstudio.formats.outputs import check_free, write_bytes

    project = dataset.project
    if not project and not out:
        raise IrisError("Only a project can keep a model; give --out FILE.")
    if project and name in project.model_names(kind):
        raise IrisError(f"The project already has a {kind} model named '{name}'.")
    check_free([out], overwrite, dataset.listing)
    with progress() as job:
        model = fit(name or (project.unused_model_name(kind) if project else Path(out or kind).stem), job)
    if out:
        write_bytes(out, model.to_bytes())
    if project:
        project.add_model(model)
        project.use_model(kind, model.name)
    return model
