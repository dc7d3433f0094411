"""Starting the window, or saying what stops it."""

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


def launch(source: Path | None, project: Path | None, demo: bool) -> None:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise IrisError(NO_DISPLAY)
    from irisstudio.workflows.projects import project_for

    opened = project_for(source, project) if source else project_for(project) if project else None
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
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

    from irisstudio.gui.window import Window

    window = Window()
    if opened:
        window.show_project(opened)
    elif demo:
        window.files.open_demo()
    window.show()
    application.exec()
