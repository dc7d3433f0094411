"""Starting the window, or saying what stops it."""

import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from irisstudio.core.errors import IrisError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

NO_DISPLAY = "There is no display for the window: run it on a desktop or with ssh -X, or see irisstudio --help."
MISSING_LIBRARIES = (
    "Qt could not start, because the display cannot be reached or its system libraries are missing; on Debian or "
    "Ubuntu run: sudo apt install libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
PRELOAD_AFTER = 800  # ms; the first image goes first
SWITCH_INTERVAL = 0.0005  # s; the GUI thread waits this long for a busy worker after every call into Qt


def launch(source: Path | None, project: Path | None, demo: bool) -> None:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise IrisError(NO_DISPLAY)
    gc.disable()  # nearly all that starting makes is kept, so collecting meanwhile only costs time
    try:
        from irisstudio.workflows.projects.making import prepare_opening

        opening = prepare_opening(source, project) if source else prepare_opening(project) if project else None
        application = _start_qt()

        from PySide6.QtCore import QTimer

        from irisstudio.gui.shell.preload import Preload
        from irisstudio.gui.shell.status import show_exceptions
        from irisstudio.gui.shell.window import Window

        gc.freeze()
    finally:
        gc.enable()
    window, preload = Window(), Preload()
    sys.setswitchinterval(SWITCH_INTERVAL)
    show_exceptions(window.banner)
    if opening:
        window.files.finish_opening(opening)
    elif demo:
        window.files.open_demo()
    del opening  # it holds a listing of every image
    window.show()
    QTimer.singleShot(PRELOAD_AFTER, preload.start)
    application.exec()
    preload.stop()


def _start_qt() -> "QApplication":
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
    application.setDesktopFileName("irisstudio")
    return application
