"""Getting ready, behind the first window, for what the user does next."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from threading import Event, Thread

from PySide6.QtCore import QObject, Signal

from irisstudio.core.match import MATCHERS
from irisstudio.core.segment import SEGMENTERS
from irisstudio.gui.shell.workspaces import WORKSPACES, load_workspace
from irisstudio.workflows.runtime.warmup import ensure_compiled

LOADED_LATE = "dialogs.exchange.importing", "dialogs.exchange.exporting", "shell.help.manual"


def imports_ahead() -> Iterator[Callable[[], object]]:
    """What the GUI thread would otherwise import at a click."""
    yield from (partial(load_workspace, each) for each in WORKSPACES)
    yield from (partial(import_module, f"irisstudio.gui.{name}") for name in LOADED_LATE)
    for methods in (MATCHERS, SEGMENTERS):
        yield from (partial(methods.__getitem__, name) for name in methods)


class Preload(QObject):
    imported = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._stopped = Event()
        self._importer = Thread(target=self._import)

    def start(self) -> None:
        Thread(target=ensure_compiled, daemon=True).start()  # it only waits for another process
        self._importer.start()

    def _import(self) -> None:
        for step in imports_ahead():
            if self._stopped.is_set():
                return
            step()
        self.imported.emit()

    def stop(self) -> None:
        self._stopped.set()
        if self._importer.is_alive():
            self._importer.join()
