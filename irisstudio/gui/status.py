"""The running job in the status bar, and the banner for problems."""

import time

from PySide6.QtWidgets import QProgressBar, QWidget

from irisstudio.gui.widgets import button, label, row
from irisstudio.gui.workers import Jobs


class JobStatus(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._text = label(wrap=False)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedSize(120, 8)
        self.cancel = button("Cancel", jobs.cancel)
        self.cancel.setStyleSheet("padding: 1px 8px")
        self._started = 0.0
        self.setLayout(row(self._text, self._bar, self.cancel))
        self.hide()
        jobs.progressed.connect(self._show)
        jobs.ended.connect(self.hide)

    def _show(self, stage: str, done: int, total: int) -> None:
        if not done:
            self._started = time.monotonic()
        spent = time.monotonic() - self._started
        left = spent * (total - done) / done if done and spent > 1 else 0
        self._text.setText(
            stage + (f", {left / 60:.0f} min left" if left > 90 else f", {left:.0f} s left" if left else "")
        )
        self._bar.setRange(0, 1000 if total else 0)
        self._bar.setValue(1000 * done // max(total, 1))
        self.show()


class Banner(QWidget):
    """A problem, in view until it is dismissed, and never in the way of the work."""

    def __init__(self) -> None:
        super().__init__()
        self.text = label(role="bad")
        layout = row(self.text, button("Dismiss", self.hide), margin=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def tell(self, problem: str) -> None:
        self.text.setText(problem)
        self.show()
