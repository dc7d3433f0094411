"""The running job in the status bar, and the banner for problems."""

import sys
import textwrap
import threading
import time
import traceback
from collections.abc import Callable
from types import TracebackType

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QProgressBar, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.gui.model.workers import Jobs
from irisstudio.gui.widgets.basic import button, label, row, set_progress


class JobStatus(QWidget):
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
        spent = time.monotonic() - self._started
        left = spent * (total - done) / done if done and spent > 1 else 0
        self._text.setText(
            stage + (f", {left / 60:.0f} min left" if left > 90 else f", {left:.0f} s left" if left else "")
        )
        set_progress(self._bar, 1000 * done // max(total, 1), 1000 if total else 0)
        self.show()


class Banner(QWidget):
    """A problem or a piece of news, in view until it is dismissed, and never in the way of the work."""

    raised = Signal(object)
    """An exception that nothing caught, from any thread."""

    def __init__(self, *, is_problem: bool = True) -> None:
        super().__init__()
        self.setProperty("role", "banner" if is_problem else "notice")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.text = label(role="bad" if is_problem else "")
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._remedy: Callable[[], object] = self.hide
        self.remedy = button("", lambda: self._remedy())
        dismiss = button("Dismiss", self.hide)
        for each in (self.remedy, dismiss):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = row(self.text, self.remedy, dismiss)
        layout.setContentsMargins(14, 6, 8, 6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()
        self.raised.connect(self._tell_exception, Qt.ConnectionType.QueuedConnection)

    def tell(self, problem: str) -> None:
        self.offer(problem, "", self.hide)

    def offer(self, problem: str, remedy: str, run: Callable[[], object]) -> None:
        """With a button that does something about it."""
        self.text.setText(problem)
        self._remedy = run
        self.remedy.setText(remedy)
        self.remedy.setVisible(bool(remedy))
        self.show()

    def _tell_exception(self, error: BaseException) -> None:
        """An `IrisError` speaks for itself; anything else is a fault of ours."""
        if isinstance(error, IrisError):
            self.tell(str(error))
            return
        details = "".join(traceback.format_exception(error))
        summary = textwrap.shorten(f"{type(error).__name__}: {error}", 200)
        self.offer(
            f"Something unexpected went wrong ({summary}).",
            "Copy the details",
            lambda: QApplication.clipboard().setText(details),
        )


def show_exceptions(banner: Banner) -> None:
    """A window that was started from the desktop has no terminal for a traceback to go to."""

    def show(kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            QApplication.closeAllWindows()
        elif error:
            if not isinstance(error, IrisError):
                sys.__excepthook__(kind, error, trace)
            banner.raised.emit(error)

    sys.excepthook = show
    threading.excepthook = lambda caught: show(caught.exc_type, caught.exc_value, caught.exc_traceback)
