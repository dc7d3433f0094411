"""Keeping shortcuts away from the keys that are meant for a field or a list."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QWidget,
)

Key = Qt.Key
MOVING_KEYS = {Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_Home, Key.Key_End}
PRESSING_KEYS = {Key.Key_Space, Key.Key_Return, Key.Key_Enter}
CAME_BY_TAB = "came_by_tab"  # a property that is set on the widget
COMMAND_MODIFIERS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class KeyGuard(QObject):
    """Qt offers a key to the shortcuts first, so Down in an open list would nudge the pupil. This claims it back."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._is_tabbing = False
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if old is not None:
            old.removeEventFilter(self)
        if new is not None:
            new.installEventFilter(self)
            if old is not None and old.window() is new.window():  # else it only gets the keys back
                new.setProperty(CAME_BY_TAB, self._is_tabbing)
        self._is_tabbing = False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and isinstance(watched, QWidget):
            if event.type() == QEvent.Type.KeyPress:
                self._is_tabbing = event.key() in (Key.Key_Tab, Key.Key_Backtab)
            elif event.type() == QEvent.Type.ShortcutOverride and self._is_for(watched, event):
                event.accept()
        return False  # an open list chooses its item on the very event that is accepted here

    def _is_for(self, widget: QWidget, event: QKeyEvent) -> bool:
        key = event.key()
        if _is_in_popup(widget):
            return True
        if isinstance(widget, QLineEdit | QAbstractSpinBox) or (isinstance(widget, QComboBox) and widget.isEditable()):
            is_command = bool(event.modifiers() & COMMAND_MODIFIERS) or Key.Key_F1 <= key <= Key.Key_F35
            return key in MOVING_KEYS or not is_command
        if isinstance(widget, QAbstractItemView | QAbstractSlider | QComboBox) and key in MOVING_KEYS:
            return True
        # Someone who has just clicked a box means Space for the image. Someone who tabbed to it means the box.
        came_by_tab = bool(widget.property(CAME_BY_TAB))
        return isinstance(widget, QAbstractButton | QComboBox) and came_by_tab and key in PRESSING_KEYS


def _is_in_popup(widget: QWidget) -> bool:
    return widget.window().windowType() == Qt.WindowType.Popup and not isinstance(widget, QMenu)
