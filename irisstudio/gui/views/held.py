"""Commands that last while their key is down."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

PATIENCE_MS = 1000  # longer than a held key takes to repeat; it ends a command that was chosen from a menu


class HeldKey(QObject):
    """Call `hold` from a command. `on_release` runs once, when its key comes up."""

    def __init__(self, parent: QWidget, on_release: Callable[[], object]) -> None:
        super().__init__(parent)
        self._window, self._on_release = parent.window, on_release
        self._watched: QWidget | None = None
        self._timer = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._timer.timeout.connect(self.release)

    def hold(self) -> None:
        self._timer.start()
        if self._watched is None:
            self._watched = QApplication.focusWidget() or self._window()
            self._watched.installEventFilter(self)

    def release(self) -> None:
        watched, self._watched = self._watched, None
        if watched is not None:
            self._timer.stop()
            watched.removeEventFilter(self)
            self._on_release()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        came_up = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyRelease and not event.isAutoRepeat()
        if came_up or event.type() == QEvent.Type.FocusOut:
            self.release()
        return False
