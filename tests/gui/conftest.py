import threading

import pytest
from driving import Driver
from PySide6.QtCore import QSettings

from irisstudio.gui.shell.window import Window
from irisstudio.workflows.runtime import warmup


@pytest.fixture
def open_window(qtbot, private_home, monkeypatch):
    """Opens a window on a project, or on the start screen, and gives its `Driver`."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(private_home))
    monkeypatch.setattr(warmup, "_warm", True)  # compiling in this process is fine in a test
    threads = set(threading.enumerate())

    def opened(project=None):
        window = Window()
        qtbot.addWidget(window)
        if project:
            window.show_project(project)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        driver = Driver(qtbot, window)
        driver.settle()
        return driver

    yield opened
    assert not {thread for thread in threading.enumerate() if not thread.daemon} - threads, "a thread was left running"


@pytest.fixture
def ui(open_window, project):
    """A window on the sample project."""
    return open_window(project)
