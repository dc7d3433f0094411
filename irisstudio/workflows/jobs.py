"""Running one function over many things: threads, progress and cancel."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Cancelled(Exception):
    """The user stopped the job."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def single_threaded_libraries() -> None:
    """Our own threads fill the cores; a library's threads beside them only contend."""
    import cv2
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(1)
    threadpool_limits(1)


@dataclass
class Job:
    """How a workflow reports progress, learns that it was cancelled, and spreads over cores."""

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

    def map(self, stage: str, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Results in order. Only a few are computed ahead, so memory does not grow with the input."""
        single_threaded_libraries()
        self.report(stage, 0, len(items))
        pool = ThreadPoolExecutor(self.workers)
        ahead = 4 * self.workers
        pending: deque[Future[Result]] = deque(pool.submit(function, item) for item in items[:ahead])
        try:
            for done in range(len(items)):
                if done + ahead < len(items):
                    pending.append(pool.submit(function, items[done + ahead]))
                yield pending.popleft().result()
                self.report(stage, done + 1, len(items))
        finally:
            pool.shutdown(cancel_futures=True)
