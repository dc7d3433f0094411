"""Python's garbage collector, kept to the GUI thread.

Left to itself it runs on whichever thread allocates. On a worker it then destroys Qt objects, holding a lock of Qt's
while it waits for the GIL, which the GUI thread may hold while it waits for that lock.
"""

import gc
from typing import ClassVar

from PySide6.QtCore import QObject, QTimer

INTERVAL = 200  # ms


class Collector(QTimer):
    _running: ClassVar[set[int]] = set()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._running.add(id(self))
        self.timeout.connect(_collect_if_due)
        self.start(INTERVAL)

    def close(self) -> None:
        self.stop()
        self._running.discard(id(self))
        if not self._running:
            gc.enable()


def _collect_if_due() -> None:
    counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
    if due := [generation for generation, (count, threshold) in enumerate(counts) if count > threshold > 0]:
        gc.collect(due[-1])
