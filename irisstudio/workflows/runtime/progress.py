"""A job's progress as a bar on standard error, or in a notebook."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a job's `on_progress`. Nothing shows before its first call, or remains afterwards."""
    bar: Any = None

    def show(stage: str, done: int, total: int) -> None:
        nonlocal bar
        if bar is None:
            bar = _new_bar(stage, total)
        if (stage, total) != (bar.desc, bar.total):
            bar.desc = stage
            bar.reset(total)
        bar.update(done - bar.n)

    try:
        yield show
    finally:
        if bar is not None:
            bar.close()


def _new_bar(stage: str, total: int) -> Any:
    with warnings.catch_warnings(action="ignore"):  # a notebook without ipywidgets gets a bar of text
        from tqdm.auto import tqdm

    return tqdm(desc=stage, total=total, leave=False, unit="", miniters=1)
