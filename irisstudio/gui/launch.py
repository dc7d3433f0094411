"""Starting the window, or saying what stops it."""

import gc
import os
import sys
from pathlib import Path

from irisstudio.core.errors import IrisError

NO_DISPLAY = "There is no display for the window: run it on a desktop or with ssh -X, or see irisstudio --help."
MISSING_LIBRARIES = (
    "Qt could not start, because the display cannot be reached or its system libraries are missing; on Debian or "
    "Ubuntu run: sudo apt install libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
PRELOAD_AFTER = 500  # ms; the first image goes first
SWITCH_INTERVAL = 0.0005  # s; the GUI thread waits this long for a busy worker after every call into Qt


def launch(source: Path | None, project: Path | None, demo: bool) -> None:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise IrisError(NO_DISPLAY)
    gc.disable()  # nearly all that starting makes is kept, so collecting meanwhile only costs time
    from irisstudio.workflows.projects import project_for

    opened = project_for(source, project) if source else project_for(project) if project else None
    try:
        from PySide6.QtCore import QTimer, QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise IrisError(f"{MISSING_LIBRARIES} ({error}).") from error

    def stop_plainly(kind: QtMsgType, context: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort as soon as this returns
            print(MISSING_LIBRARIES, file=sys.stderr, flush=True)
            os._exit(2)

    qInstallMessageHandler(stop_plainly)
    application = QApplication(["irisstudio"])
    qInstallMessageHandler(None)

    application.setDesktopFileName("irisstudio")

    from irisstudio.gui.preload import Preload
    from irisstudio.gui.status import show_exceptions
    from irisstudio.gui.window import Window

    window, preload = Window(), Preload()
    show_exceptions(window.banner)
    if opened:
        window.show_project(opened)
    elif demo:
        window.files.open_demo()
    window.show()
    gc.freeze()
    gc.enable()
    sys.setswitchinterval(SWITCH_INTERVAL)
    QTimer.singleShot(PRELOAD_AFTER, preload.start)
    application.exec()
    preload.stop()
