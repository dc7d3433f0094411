"""Work for the GUI thread that is cut into steps, so that the window answers in between.

There is one queue, so that no two steps share a turn of the event loop.
"""

from collections import deque
from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QCoreApplication, QObject, QTimer
from shiboken6 import isValid

_waiting: deque[tuple[QObject, Callable[[], object]]] = deque()


@cache
def _timer() -> QTimer:
    timer = QTimer(QCoreApplication.instance(), interval=0)
    timer.timeout.connect(_take_one)
    return timer


def add(owner: QObject, *steps: Callable[[], object]) -> None:
    """Queue steps, which are dropped if their owner is deleted first."""
    for step in steps:
        _waiting.extend([(owner, _rest), (owner, step)])
    _timer().start()


def drop(owner: QObject) -> None:
    for queued in [each for each in _waiting if each[0] is owner]:
        _waiting.remove(queued)


def are_done() -> bool:
    return not _waiting


def _take_one() -> None:
    if not _waiting:
        _timer().stop()
        return
    owner, step = _waiting.popleft()
    if isValid(owner):
        step()


def _rest() -> None:
    """Leave a turn to what came before, such as the paint that the last step called for."""
