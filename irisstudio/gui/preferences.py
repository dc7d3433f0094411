"""What the window remembers between runs. It belongs to the user, not to a project."""

import hashlib
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QSplitter


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "irisstudio", "window")


def stored_state(key: str) -> QByteArray:
    """What Qt's `saveState` or `saveGeometry` gave; empty if the file holds nothing or something else."""
    state = preferences().value(key)
    return state if isinstance(state, QByteArray) else QByteArray()


def remember_sizes(splitter: QSplitter, name: str) -> None:
    """Give a splitter the sizes that the user last dragged it to."""
    key = f"layout/{name}"
    splitter.restoreState(stored_state(key))
    splitter.splitterMoved.connect(lambda: preferences().setValue(key, splitter.saveState()))


def last_image_key(project: Path) -> str:
    return f"last_image/{hashlib.sha256(bytes(project)).hexdigest()[:16]}"
