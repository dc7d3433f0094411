"""Work off the GUI thread. Callbacks always run on the GUI thread."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Lock
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from irisstudio.core.errors import IrisError
from irisstudio.workflows.jobs import Cancelled, Job

Result = TypeVar("Result")


class Worker(QObject):
    """One thread that runs tasks in order."""

    failed = Signal(str)
    """An `IrisError` from a task that has no `on_error`."""
    _finished = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._newest: dict[Hashable, object] = {}
        self._waiting: list[tuple[Hashable, Callable[[], None]]] = []
        self._lock = Lock()
        self._closed = False
        self._unfinished = 0
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self._unfinished

    def run(
        self,
        task: Callable[[], Result],
        done: Callable[[Result], object] = lambda result: None,
        *,
        key: Hashable = None,
        live: bool = False,
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        """A newer task with the same `key` replaces this one: it is skipped, or its late result dropped.

        A `live` result is shown even so, until the next arrives, so that a view keeps moving during a drag.
        """
        if self._closed:
            return
        ticket = object()
        if key is not None:
            self._newest[key] = ticket

        def is_current() -> bool:
            return key is None or self._newest.get(key) is ticket

        def finish(outcome: Callable[[], object] | None) -> None:
            wanted = is_current() or (live and key in self._newest)
            if is_current():
                self._newest.pop(key, None)
            if outcome and wanted:
                outcome()

        def work() -> None:
            outcome: Callable[[], object] | None = None
            try:
                outcome = partial(done, task()) if is_current() else None
            except IrisError as error:
                outcome = partial(on_error or self.failed.emit, str(error))
            except Exception as error:
                outcome = partial(_raise, error)
            self._finished.emit(partial(finish, outcome))

        self._unfinished += 1
        with self._lock:
            self._waiting.append((key, work))
        self._thread.submit(self._run_next)

    def _run_next(self) -> None:
        with self._lock:
            _, work = self._waiting.pop(0)
        work()

    def hurry(self, key: Hashable) -> None:
        """Let the task with this key go before the others that wait."""
        with self._lock:
            self._waiting.sort(key=lambda waiting: waiting[0] != key)

    def forget(self, key: Hashable) -> None:
        """Drop the task with this key, if there is one."""
        self._newest.pop(key, None)

    def _deliver(self, finish: Callable[[], None]) -> None:
        self._unfinished -= 1
        if not self._closed:
            finish()

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown(cancel_futures=True)


def _raise(error: Exception) -> None:
    raise error


class Jobs(QObject):
    """Long jobs, one after another, with progress and cancel in the status bar."""

    progressed = Signal(str, int, int)
    """Stage, done and total; a total of 0 means that the length is unknown."""
    ended = Signal()

    def __init__(self, parent: QObject, prepare: Callable[[], object] = lambda: None) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self._prepare = prepare
        self._jobs: list[Job] = []
        self._reported = 0.0

    def start(
        self,
        title: str,
        task: Callable[[Job], Result],
        done: Callable[[Result], object] = lambda result: None,
        *,
        always: Callable[[], object] = lambda: None,
        otherwise: Callable[[], object] = lambda: None,
    ) -> Job:
        """`done` gets the result, and `otherwise` runs after a cancel or an error; `always` runs before either."""
        job = Job(self._report)

        def fail(error: Exception) -> None:
            otherwise()
            if isinstance(error, IrisError):
                self.worker.failed.emit(str(error))
            elif not isinstance(error, Cancelled):
                raise error

        def work() -> Callable[[], object]:
            try:
                job.report(title, 0, 0)
                self._prepare()
                return partial(done, task(job))
            except Exception as error:
                return partial(fail, error)

        def finish(outcome: Callable[[], Any]) -> None:
            self._jobs = [other for other in self._jobs if other is not job]
            if not self._jobs:
                self.ended.emit()
            always()
            outcome()

        self._jobs.append(job)
        self.worker.run(work, finish)
        return job

    def _report(self, stage: str, done: int, total: int) -> None:
        if done in (0, total) or time.monotonic() > self._reported + 0.1:
            self._reported = time.monotonic()
            self.progressed.emit(stage, done, total)

    def cancel(self) -> None:
        for job in self._jobs:
            job.cancel()

    def close(self) -> None:
        self.cancel()
        self.worker.close()
