"""The threads of an open project."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, Signal

from irisstudio.gui.model.jobs import Jobs
from irisstudio.gui.model.worker import Worker
from irisstudio.workflows.runtime.jobs import Cancelled, Job


class Workers(QObject):
    failed = Signal(str)
    method_failed = Signal(object)

    def __init__(self, parent: QObject, before_each_job: Callable[[], object]) -> None:
        super().__init__(parent)
        self.loader = Worker(self)
        """Reads images and proposes segmentations."""
        self.editor = Worker(self)
        """Follows a drag; its tasks take a few milliseconds at most."""
        self.matcher = Worker(self, needs_kernels=True)
        """Compares the images on screen. It waits for the kernels to be compiled."""
        self.background = Worker(self)
        """Small chores that must not delay the next image: thumbnails, sorting, checking files."""
        self.jobs = Jobs(self, before_each_job)
        self._unasked = Job(workers=1)
        self._all = self.loader, self.editor, self.matcher, self.background, self.jobs.worker
        for worker in self._all:
            worker.failed.connect(self.failed)
            worker.method_failed.connect(self.method_failed)

    @property
    def idle(self) -> bool:
        return all(worker.idle for worker in self._all)

    def work_ahead(self, task: Callable[[Job], object]) -> None:
        """Do unasked what a later job would need, if there is a core and memory to spare. Closing cancels it."""

        def run() -> None:
            with suppress(Cancelled):
                task(self._unasked)

        if self.jobs.cores > 1:
            self.matcher.run(run)

    def close(self) -> None:
        self._unasked.cancel()
        self.jobs.cancel()
        for worker in self._all:
            worker.close()
