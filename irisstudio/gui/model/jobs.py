"""Long jobs, which show their progress and can be cancelled."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from irisstudio.core.errors import IrisError
from irisstudio.gui.model.worker import Worker
from irisstudio.workflows.runtime.jobs import Cancelled, Job, available_cores

Result = TypeVar("Result")


class Jobs(QObject):
    """Long jobs, one after another, with progress and cancel in the status bar."""

    progressed = Signal(str, int, int)
    """Stage, done and total; a total of 0 means that the length is unknown."""
    ended = Signal()

    def __init__(self, parent: QObject, prepare: Callable[[], object] = lambda: None) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.cores = available_cores()
        """One, once a large image has been seen, since each core would hold another."""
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
        """Queue a long job.

        `done` gets the result, and `otherwise` runs after a cancel or an error; `always` runs before either.
        """
        job = Job(self._report, self.cores)

        def fail(error: Exception) -> None:
            otherwise()
            if isinstance(error, IrisError):
                self.worker.report(error)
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


class LatestJob:
    """A job of which only the newest counts: starting one cancels the one before, and drops its result."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._job: Job | None = None

    @property
    def is_running(self) -> bool:
        return self._job is not None

    def start(
        self, title: str, task: Callable[[Job], Result], done: Callable[[Result], object], stopped: Callable[[], object]
    ) -> None:
        """Start a job in place of the last one. `stopped` runs after an error, or the user's cancel."""

        def end(outcome: Callable[..., object], *result: Result) -> None:
            if self._job is job:
                self._job = None
                outcome(*result)

        self.drop()
        job = self._job = self._jobs.start(title, task, partial(end, done), otherwise=partial(end, stopped))

    def drop(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = None
