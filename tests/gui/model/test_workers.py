from threading import Event

from PySide6.QtCore import QObject

from irisstudio.gui.model.workers import Workers


def test_closing_ends_work_that_was_done_ahead(qapp):
    parent, started, steps = QObject(), Event(), []
    workers = Workers(parent, lambda: None)
    workers.jobs.cores = 2
    workers.matcher._needs_kernels = False

    def slow(job):
        started.set()
        for step in range(1000):
            job.report("Preparing", step, 1000)
            steps.append(Event().wait(0.01))

    workers.work_ahead(slow)
    assert started.wait(10)
    workers.close()
    assert len(steps) < 1000
