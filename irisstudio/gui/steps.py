"""Work for the GUI thread that is cut into steps, so that the window answers in between."""

from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


class Steps(QObject):
    """Each step has a turn of the event loop to itself."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: deque[Callable[[], object]] = deque()
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._take_one)

    @property
    def idle(self) -> bool:
        return not self._waiting

    def add(self, *steps: Callable[[], object]) -> None:
        for step in steps:
            self._waiting += _rest, step
        self._timer.start()

    def clear(self) -> None:
        self._waiting.clear()

    def _take_one(self) -> None:
        if self._waiting:
            self._waiting.popleft()()
        else:
            self._timer.stop()


def _rest() -> None:
    """Leave a turn to what came before, such as the paint that the last step called for."""
