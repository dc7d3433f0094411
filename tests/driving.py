"""Driving the window with real mouse and key events."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT, NO_BUTTON, PLAIN = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    @property
    def session(self):
        return self.window.view.session

    @property
    def project(self):
        """What the file holds, to check the window against."""
        return self.session.model._project

    @property
    def workspace(self):
        return self.window.view.workspace

    def settle(self):
        """Wait until every worker has finished and every edit is written."""
        for _ in range(2):
            self.qtbot.wait(1)
            self.qtbot.waitUntil(lambda: self.window.idle, timeout=180_000)

    def keys(self, *sequences):
        for sequence in sequences:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(sequence))
            self.settle()

    def _mouse(self, view, kind, point, button, buttons, modifiers):
        at = view.screen_point(*point)
        QApplication.sendEvent(view, QMouseEvent(kind, at, view.mapToGlobal(at), button, buttons, modifiers))

    def press(self, view, point, modifiers=PLAIN):
        """`point` is in the picture's own coordinates, as in `move` and `release`."""
        self._mouse(view, QEvent.Type.MouseButtonPress, point, LEFT, LEFT, modifiers)

    def move(self, view, point, buttons=LEFT, modifiers=PLAIN):
        self._mouse(view, QEvent.Type.MouseMove, point, NO_BUTTON, buttons, modifiers)

    def release(self, view, point, modifiers=PLAIN):
        self._mouse(view, QEvent.Type.MouseButtonRelease, point, LEFT, NO_BUTTON, modifiers)
        self.settle()

    def click(self, view, point, modifiers=PLAIN):
        self.press(view, point, modifiers)
        self.release(view, point, modifiers)

    def drag(self, view, *path, modifiers=PLAIN):
        self.press(view, path[0], modifiers)
        for point in path[1:]:
            self.move(view, point, modifiers=modifiers)
        self.release(view, path[-1], modifiers)
