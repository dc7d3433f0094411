"""Running one function over many things: threads, progress and cancel."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context, parent_process
from threading import Event, Thread
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
ITEMS_A_PROCESS = 150  # fewer do not repay its start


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
    may_spawn: bool = False
    """Whether processes may be started. They import the main script again, which a user's own may not survive."""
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

        A long run of a `picklable` function goes to processes, since threads would queue for the GIL.
        """
        single_threaded_libraries()
        self.report(stage, 0, len(items))
        processes = min(self.workers, len(items) // ITEMS_A_PROCESS)
        if picklable and self.may_spawn and processes > 1:
            pool, function = _spawned(function, processes)
        else:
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


_function: Callable[[Any], Any]  # in a spawned process, the one that it runs


def _spawned(function: Callable[[Any], Any], processes: int) -> tuple[Executor, Callable[[Any], Any]]:
    """The pool, and what to submit in place of `function`, which is sent to each process once."""
    return ProcessPoolExecutor(processes, get_context("spawn"), _start, (function,)), _call


def _start(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C
    single_threaded_libraries()
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _call(item: Any) -> Any:
    return _function(item)
