"""Threads that run tasks, and hand them on to other processes once a job proves long.

Threads start at once but queue for the GIL. A process takes half a second to start and then has a core to itself.
So work begins on threads, and each thread but one takes on a process of its own when that is ready.
"""

import logging
import statistics
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any, Self

from irisstudio.core.errors import IrisError
from irisstudio.workflows.runtime.process import CannotTravel, Process, Shared
from irisstudio.workflows.runtime.threads import libraries_held_to_one_thread, switching_quickly

SECONDS_A_WORKER = 1.5  # of processor time; less work than this does not repay a process's start
TIMED_TASKS = 15

log = logging.getLogger(__name__)


class TaskPool:
    """Use it in a `with`, which ends its threads and processes."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._threads = ThreadPoolExecutor(count)
        self._processes: list[Process] = []
        self._idle: SimpleQueue[Process] = SimpleQueue()
        self._may_start = True
        self._lock = Lock()
        self._seconds: deque[float] = deque(maxlen=TIMED_TASKS)
        self._exit = ExitStack()

    def __enter__(self) -> Self:
        self._exit.enter_context(libraries_held_to_one_thread())
        return self

    def __exit__(self, *exception: object) -> None:
        with self._exit:
            self._may_start = False
            self._threads.shutdown(cancel_futures=True)  # a task that is under way may be writing a file
            self.end_processes()

    def end_processes(self) -> None:
        """Stop the other processes at once. A task that one of them is running fails."""
        self._may_start = False
        for process in self._processes:
            process.close()

    def submit(self, function: Callable[..., Any], /, *arguments: Any, size: int = 1) -> Future[Any]:
        """A task of `size` items. An argument that is `Shared` stands for its value."""
        return self._threads.submit(self._run, function, arguments, size)

    @property
    def seconds_an_item(self) -> float | None:
        """Processor time. It is a median, and unknown at first, since the first tasks also load models and kernels."""
        with self._lock:
            seconds = list(self._seconds)
        return statistics.median_low(seconds) if len(seconds) > min(self.count, TIMED_TASKS - 1) else None

    def expect(self, items: int, first: Shared, most_processes: int | None = None) -> None:
        """Start the processes that so many more items would repay. Each is ready once it has been sent `first`."""
        wanted = min(int(items * (self.seconds_an_item or 0) / SECONDS_A_WORKER), self.count) - 1
        if most_processes is not None:
            wanted = min(wanted, most_processes)
        while self._may_start and len(self._processes) < wanted:
            try:
                self._processes.append(Process())
            except OSError as error:
                self._give_up(error)
            else:
                self._exit.enter_context(switching_quickly())  # a process idles while its thread waits for the GIL
                Thread(target=self._prepare, args=(self._processes[-1], first), daemon=True).start()

    def _prepare(self, process: Process, first: Shared) -> None:
        try:
            process.run(id, first)
        except (CannotTravel, IrisError) as error:
            self._give_up(error)
        else:
            self._idle.put(process)

    def _give_up(self, error: Exception) -> None:
        if self._may_start:
            log.info("A job goes on in threads, since it cannot use other processes: %s", error)
        self._may_start = False

    def _run(self, function: Callable[..., Any], arguments: tuple[Any, ...], size: int) -> Any:
        try:
            process = self._idle.get_nowait()
        except Empty:
            return self._run_here(function, arguments, size)
        try:
            result = process.run(function, *arguments)
        except CannotTravel as error:
            self._give_up(error)
            return self._run_here(function, arguments, size)
        self._idle.put(process)
        return result

    def _run_here(self, function: Callable[..., Any], arguments: tuple[Any, ...], size: int) -> Any:
        started = time.thread_time()
        values = [each.value if isinstance(each, Shared) else each for each in arguments]
        result = function(*values)
        with self._lock:
            self._seconds.append((time.thread_time() - started) / size)
        return result
