"""Starting the window, or saying what stops it."""

import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from irisstudio.core.errors import IrisError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from irisstudio.gui.shell.window import Window

NO_DISPLAY = "There is no display for the window: run it on a desktop or with ssh -X, or see irisstudio --help."
MISSING_LIBRARIES = (
    "Qt could not start, because the display cannot be reached or its system libraries are missing; on Debian or "
    "Ubuntu run: sudo apt install libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
PRELOAD_AFTER = 800  # ms; the first image goes first
SWITCH_INTERVAL = 0.0005  # s; the GUI thread waits this long for a busy worker after every call into Qt

FirstStep = Callable[["Window"], object]


def launch(sources: Sequence[Path], project: Path | None, demo: bool) -> None:
    """Run the window as the whole program."""
    check_display()
    gc.disable()  # nearly all that starting makes is kept, so collecting meanwhile only costs time
    try:
        steps = [first_step(sources, project, demo)]
        application = start_qt()

        from PySide6.QtCore import QTimer

        from irisstudio.gui.shell.startup.preload import Preload
        from irisstudio.gui.shell.window import Window

        gc.freeze()
    finally:
        gc.enable()
    window = Window()
    window.collector.may_freeze = True
    preload = Preload()
    preload.imported.connect(window.build_ahead)
    with running(window):
        steps.pop()(window)  # not kept, since it may hold a listing of every image
        window.show()
        QTimer.singleShot(PRELOAD_AFTER, preload.start)
        application.exec()
        preload.stop()


def show_refusal(sentence: str) -> None:
    """Show an error in a box, for a program that was started with no console."""
    start_qt()

    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QMessageBox

    box = QMessageBox(QMessageBox.Icon.Warning, "Iris Studio", sentence)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()


def check_display() -> None:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise IrisError(NO_DISPLAY)


def first_step(sources: Sequence[Path], project: Path | None = None, demo: bool = False) -> FirstStep:
    """What the window opens. What cannot be opened raises now, as a sentence for whoever started it."""
    from irisstudio.formats.images import image_shape
    from irisstudio.project.backups import backups_of
    from irisstudio.project.database import Damaged
    from irisstudio.workflows.projects.finding import prepare_opening

    if len(sources) > 1:
        if project:
            raise IrisError("Several images open with no project, so leave out --project or give their folder.")
        for file in sources:
            if file.is_dir():
                raise IrisError(f"{file} is a folder; give one folder, or else only images.")
            image_shape(file)  # raises if it is no image
        return lambda window: window.opener.open_images(sources)
    source = sources[0] if sources else project
    if source is None:
        return lambda window: window.opener.open_demo() if demo else None
    try:
        opening = prepare_opening(source, project)
    except Damaged as damage:
        if not backups_of(damage.path):
            raise
        return lambda window: window.opener.open(source, project)  # which offers the backup
    return lambda window: window.opener.finish_opening(opening)


@contextmanager
def running(window: "Window") -> Iterator[None]:
    """Set the process up for a window, and put it back afterwards."""
    from irisstudio.gui.shell.messages.banners import exceptions_shown
    from irisstudio.workflows.runtime.log import start_log, stop_log

    usual_interval = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_INTERVAL)
    log = start_log()
    try:
        with exceptions_shown(window.banner):
            yield
    finally:
        stop_log(log)
        sys.setswitchinterval(usual_interval)


def start_qt() -> "QApplication":
    """The Qt application, started if need be. Missing system libraries get a sentence in place of a crash."""
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise IrisError(f"{MISSING_LIBRARIES} ({error}).") from error

    if isinstance(started := QApplication.instance(), QApplication):
        return started

    def stop_plainly(kind: QtMsgType, context: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort as soon as this returns
            print(MISSING_LIBRARIES, file=sys.stderr, flush=True)
            os._exit(2)

    qInstallMessageHandler(stop_plainly)
    application = QApplication(["irisstudio"])
    qInstallMessageHandler(None)
    application.setDesktopFileName("irisstudio")
    return application
