"""Commands that last while their key is down."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

PATIENCE_MS = 1000  # longer than a held key takes to repeat; it ends a command that was chosen from a menu
GRACE_MS = 30  # on a busy or remote X11 display, a repeat arrives as a plain release with a press right behind it


class HeldKey(QObject):
    """Call `hold` from a command. `on_release` runs once, when its key comes up."""

    def __init__(self, parent: QWidget, on_release: Callable[[], object] = lambda: None) -> None:
        super().__init__(parent)
        self._window = parent.window
        self._on_release = on_release
        self._watched: QWidget | None = None
        self.is_repeating = False
        """Whether a command that runs now does so only because its key is still down."""
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.release)

    def hold(self) -> None:
        self._timer.start(PATIENCE_MS)
        if self._watched is None:
            self._watched = QApplication.focusWidget() or self._window()
            self._watched.installEventFilter(self)

    def release(self) -> None:
        watched = self._watched
        self._watched = None
        if watched is not None:
            self.is_repeating = False
            self._timer.stop()
            watched.removeEventFilter(self)
            self._on_release()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.release()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyRelease:
            if event.isAutoRepeat():
                self._timer.start(PATIENCE_MS)
            elif event.timestamp():  # from a keyboard, and so perhaps a repeat that is not marked as one
                self.is_repeating = True
                self._timer.start(GRACE_MS)
            else:
                self.release()
        return False
