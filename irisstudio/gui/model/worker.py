"""One thread for work off the GUI thread. Callbacks always run on the GUI thread."""

from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from threading import Lock, Thread
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from irisstudio.core.errors import IrisError, MethodError
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.runtime.warmup import ensure_compiled

Result = TypeVar("Result")


@dataclass(eq=False)
class _Task:
    run: Callable[[], Any]
    done: Callable[[Any], object]
    on_error: Callable[[str], object]
    key: Hashable
    live: bool
    outcome: Callable[[], object] | None = None


class Worker(QObject):
    """One thread that runs tasks in order.

    A task may hold the last reference to a Qt object, so the thread lets go of it before the GUI thread does.
    """

    failed = Signal(str)
    """An `IrisError` from a task that has no `on_error`."""
    method_failed = Signal(object)
    """A `MethodError`, from any task. It follows `failed` or `on_error`, which are given only its sentence."""
    _finished = Signal()

    def __init__(self, parent: QObject, *, needs_kernels: bool = False) -> None:
        super().__init__(parent)
        self._needs_kernels = needs_kernels
        self._thread = ThreadPoolExecutor(1)
        self._newest: dict[Hashable, _Task] = {}
        self._waiting: list[_Task] = []
        self._started: deque[_Task] = deque()
        self._lock = Lock()
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        with self._lock:
            return not (self._waiting or self._started)

    def run(
        self,
        task: Callable[[], Result],
        done: Callable[[Result], object] = lambda result: None,
        *,
        key: Hashable = None,
        live: bool = False,
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        """Run a task on this worker's thread, and give its result to `done` on the GUI thread.

        A newer task with the same `key` replaces this one: it is skipped, or its late result dropped.

        A `live` result is shown even so, until the next arrives, so that a view keeps moving during a drag.
        """
        if self._closed:
            return
        queued = _Task(task, done, on_error or self.failed.emit, key, live)
        if key is not None:
            self.forget(key)
            self._newest[key] = queued
        with self._lock:
            self._waiting.append(queued)
        self._thread.submit(self._work)

    def hurry(self, key: Hashable) -> None:
        """Let the task with this key go before the others that wait."""
        with self._lock:
            self._waiting.sort(key=lambda task: task.key != key)

    def forget(self, key: Hashable) -> None:
        """Drop the task with this key, if there is one."""
        task = self._newest.pop(key, None)
        with self._lock:
            if task in self._waiting:
                self._waiting.remove(task)

    def _is_current(self, task: _Task) -> bool:
        return task.key is None or self._newest.get(task.key) is task

    def _work(self) -> None:
        if self._needs_kernels:
            self._needs_kernels = False
            _compile_unless(lambda: self._closed)
        if not self._closed and self._run_next():
            self._finished.emit()

    def _run_next(self) -> bool:
        """Run the next waiting task. False if there is none, because it has been dropped."""
        with self._lock:
            if not self._waiting:
                return False
            task = self._waiting.pop(0)
            self._started.append(task)
        try:
            task.outcome = partial(task.done, task.run())
        except IrisError as error:
            task.outcome = partial(self.report, error, task.on_error)
        except Exception as error:
            task.outcome = partial(_raise, error)
        return True

    def report(self, error: IrisError, on_error: Callable[[str], object] | None = None) -> None:
        (on_error or self.failed.emit)(str(error))
        if isinstance(error, MethodError):
            self.method_failed.emit(error)

    def _deliver(self) -> None:
        if self._closed:
            return
        task = self._started.popleft()
        is_wanted = self._is_current(task) or (task.live and task.key in self._newest)
        if self._is_current(task):
            self.forget(task.key)
        outcome = task.outcome
        task.outcome = None  # an error's traceback leads back to the task, and that cycle would keep both alive
        if outcome and is_wanted:
            outcome()

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown(cancel_futures=True)
        for task in self._started:
            task.outcome = None
        for tasks in (self._newest, self._waiting, self._started):
            tasks.clear()


def _compile_unless(is_unwanted: Callable[[], object]) -> None:
    """Wait until the kernels are compiled, or until `is_unwanted` says so.

    The first run's compiling cannot be stopped, but the wait for it can.
    """
    compiling = Thread(target=ensure_compiled, daemon=True)
    compiling.start()
    compiling.join(0.05)
    while compiling.is_alive() and not is_unwanted():
        compiling.join(0.05)


def await_kernels(job: Job) -> None:
    """Call this in a job before its first use of a matcher. Cancelling the job, or closing, ends the wait."""
    _compile_unless(partial(job.report, "Compiling the matchers, on the first run only", 0, 0))


def _raise(error: Exception) -> None:
    raise error
