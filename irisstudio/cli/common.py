"""What the commands share when they run: inputs, progress and printing."""

import json
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from irisstudio.core.errors import IrisError
from irisstudio.core.support.words import counted

if TYPE_CHECKING:
    from irisstudio.core.match.base import Matcher
    from irisstudio.core.methods.base import Method
    from irisstudio.workflows.datasets.dataset import Dataset
    from irisstudio.workflows.runtime.jobs import Job


def key_and_value(text: str, option: str) -> tuple[str, str]:
    key, is_pair, value = text.partition("=")
    if not is_pair:
        raise IrisError(f"{option} takes KEY=VALUE, not '{text}'.")
    return key, value


def parse_settings(pairs: Sequence[str]) -> dict[str, str]:
    return dict(key_and_value(pair, "--set") for pair in pairs)


def open_methods(
    source: Path,
    segmenter: str | None,
    layer: str | None,
    models: Sequence[Path],
    settings: Sequence[str] = (),
    matchers: Sequence[str | None] = (),
    *,
    reads: Collection[str] = (),
) -> "tuple[Dataset, list[Matcher]]":
    """The dataset and the matchers that the common options describe. The command itself `reads` some kinds of model."""
    from irisstudio.workflows.configure import configured, matcher_of
    from irisstudio.workflows.datasets.dataset import open_dataset

    dataset = open_dataset(source, segmenter=segmenter, layer=layer, models=models)
    for note in dataset.notes:
        tell(note)
    methods = [dataset.segmenter, *(matcher_of(name, dataset.models) for name in matchers)]
    chosen, *created = configured(methods, parse_settings(settings))
    tell_unused(models, [chosen, *created], reads)
    return replace(dataset, segmenter=chosen), created


def tell_unused(files: Sequence[Path], methods: "Sequence[Method | None]", reads: Collection[str] = ()) -> None:
    """Name each model that changes nothing, lest the result be taken as its effect."""
    from irisstudio.formats.inputs import read_model

    for file in files:
        kind = read_model(file).kind
        if kind not in reads and not any(method.uses(kind) for method in methods if method):
            tell(f"{file} changes nothing here: none of the chosen methods uses a {kind} model.")


@contextmanager
def progress(jobs: int | None = None) -> "Iterator[Job]":
    """A job that shows its progress on standard error, if that is a terminal."""
    from irisstudio.workflows.runtime.jobs import Job, available_cores
    from irisstudio.workflows.runtime.progress import progress_bar

    if jobs is not None and jobs < 1:
        raise IrisError("--jobs must be 1 or more.")
    job = Job(workers=jobs or available_cores())
    with progress_bar() as bar:
        if sys.stderr.isatty():
            job.on_progress = bar
        yield job


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def failures_in(results: Mapping[str, object]) -> dict[str, str]:
    from irisstudio.core.segmentation import Failure

    return {name: each.reason for name, each in results.items() if isinstance(each, Failure)}


def tell_failures(failures: Mapping[str, str], total: int) -> None:
    for name, reason in failures.items():
        tell(f"{name}: {reason}")
    if failures:
        tell(f"{len(failures):,} of {counted(total, 'image')} failed.")


def tell_unpaired(names: Iterable[str]) -> None:
    for name in names:
        tell(f"{name} matches no single image, and was left out.")


def show(result: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        print(json.dumps(result, indent=2, allow_nan=False))
        return
    width = max(map(len, result))
    for key, value in result.items():
        print(f"{key:{width}}  {_shown(value)}")


def _shown(value: object) -> str:
    if value is None:
        return "none"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def print_or_save(text: str, path: Path | None) -> None:
    """Write the text to the file, or to standard output if there is none."""
    from irisstudio.formats.outputs import write_bytes

    if path:
        write_bytes(path, text.encode())
    else:
        sys.stdout.write(text)
