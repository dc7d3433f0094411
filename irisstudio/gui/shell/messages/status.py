"""The status bar: what the keys do, passing messages, and the running job."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QWidget

from irisstudio.gui.commands import in_native_keys
from irisstudio.gui.model.jobs import Jobs
from irisstudio.gui.widgets.basic import button, label, plain_tip, row, set_progress

SHORTEST_MESSAGE = 5000  # ms
READING_TIME = 70  # ms a letter


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__()
        self.hint = label(role="faint", wrap=False)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.hint.setIndent(6)
        self.addWidget(self.hint, 1)
        self._just_said = QTimer(self, singleShot=True, interval=0)

    def set_hint(self, text: str) -> None:
        self.hint.setText(in_native_keys(text))
        self.hint.setToolTip(plain_tip(self.hint.text().replace("  ·  ", "\n")))  # a narrow window cuts the line short

    def say(self, text: str) -> None:
        self.showMessage(in_native_keys(text), max(SHORTEST_MESSAGE, READING_TIME * len(text)))
        self._just_said.start()

    def move_on(self) -> None:
        """Clear the message when the image or the tab changes, unless that very command has just said it."""
        if not self._just_said.isActive():
            self.clearMessage()


class JobStatus(QWidget):
    """The running job's title and progress, with a button to cancel it."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._text = label(wrap=False)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedSize(120, 8)
        self.cancel = button("Cancel", jobs.cancel)
        self._started = 0.0
        self.setLayout(row(self._text, self._bar, self.cancel))
        self.hide()
        jobs.progressed.connect(self._show)
        jobs.ended.connect(self.hide)

    def _show(self, stage: str, done: int, total: int) -> None:
        if not done:
            self._started = time.monotonic()
        self._text.setText(stage + _time_left(time.monotonic() - self._started, done, total))
        set_progress(self._bar, 1000 * done // max(total, 1), 1000 if total else 0)
        self.show()


def _time_left(spent: float, done: int, total: int) -> str:
    """Nothing until a second has passed, since an earlier guess would be wild."""
    if spent < 1 or not 0 < done < total:
        return ""
    left = spent * (total - done) / done
    return f", {left / 60:.0f} min left" if left > 90 else f", {left:.0f} s left"
