"""Running one function over many things: cores, progress and cancel."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Event
from typing import TypeVar

from irisstudio.workflows.runtime.pool import TaskPool
from irisstudio.workflows.runtime.process import Shared

Item = TypeVar("Item")
Result = TypeVar("Result")
SECONDS_A_BATCH = 0.1  # long enough to outweigh its handing over, and short enough for progress and cancel
LARGEST_BATCH = 16  # items, whose results wait in memory
BATCHES_AHEAD = 3  # for each worker


class Cancelled(Exception):
    """A workflow raises this once its `Job` is cancelled, from any thread.

    Examples
    --------
    >>> job = irisstudio.Job()
    >>> job.cancel()
    >>> try:
    ...     irisstudio.evaluate("eyes/labels.csv", job=job)
    ... except irisstudio.Cancelled:
    ...     print("Stopped.")
    Stopped.
    """


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class Job:
    """How a workflow reports progress, learns that it was cancelled, and spreads over cores.

    Attributes
    ----------
    on_progress
        A function that is called with the stage's title, the number done and the total.
    workers
        How many cores to use; all unless given.

    Examples
    --------
    >>> job = irisstudio.Job(lambda stage, done, total: print(stage, done, total), workers=1)
    >>> _ = irisstudio.segment_dataset("eyes/images/001-L/001-L-01.png", job=job)
    Segmenting 0 1
    Segmenting 1 1
    """

    on_progress: Callable[[str, int, int], None] = lambda stage, done, total: None
    workers: int = field(default_factory=available_cores)
    _cancelled: Event = field(default_factory=Event)

    def cancel(self) -> None:
        self._cancelled.set()

    def report(self, stage: str, done: int, total: int) -> None:
        """Tell the progress; raises `Cancelled` once the job is cancelled."""
        if self._cancelled.is_set():
            raise Cancelled
        self.on_progress(stage, done, total)

    def map(
        self, stage: str, function: Callable[[Item], Result], items: Sequence[Item], *, picklable: bool = False
    ) -> Iterator[Result]:
        """Results in order. Only a few are computed ahead, so memory does not grow with the input.

        Say `picklable` if the function does all by its result or by writing files, and changes nothing in memory.
        A long run of it then also uses other processes, since threads would queue for the GIL.
        """
        self.report(stage, 0, len(items))
        with TaskPool(self.workers) as pool:
            results = map(function, items) if self.workers == 1 else _in_pool(pool, function, items, picklable)
            for done, result in enumerate(results, 1):
                yield result
                self.report(stage, done, len(items))


def _in_pool(
    pool: TaskPool, function: Callable[[Item], Result], items: Sequence[Item], picklable: bool
) -> Iterator[Result]:
    shared = Shared(function)
    pending: deque[Future[tuple[list[Result], Exception | None]]] = deque()
    submitted = 0
    while pending or submitted < len(items):
        while submitted < len(items) and len(pending) < BATCHES_AHEAD * pool.count:
            batch = items[submitted : submitted + _batch_size(pool, len(items) - submitted)]
            pending.append(pool.submit(_each_of, shared, batch, size=len(batch)))
            submitted += len(batch)
        results, error = pending.popleft().result()
        if picklable:
            pool.expect(len(items) - submitted, shared)
        yield from results
        if error:
            raise error


def _batch_size(pool: TaskPool, left: int) -> int:
    """Smaller towards the end, so that the workers finish together."""
    seconds = pool.seconds_an_item
    if seconds is None:
        return 1
    in_time = int(SECONDS_A_BATCH / seconds) if seconds else LARGEST_BATCH
    return max(1, min(in_time, LARGEST_BATCH, left // (BATCHES_AHEAD * pool.count)))


def _each_of(function: Callable[[Item], Result], items: Sequence[Item]) -> tuple[list[Result], Exception | None]:
    """The results up to the first error, which the caller raises in its turn."""
    results: list[Result] = []
    try:
        results.extend(map(function, items))
    except Exception as error:
        return results, error
    return results, None
