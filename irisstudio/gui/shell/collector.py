"""Memory in a program of many threads: one heap, and Python's garbage collector kept to the GUI thread.

Left to itself the collector runs on whichever thread allocates. On a worker it then destroys Qt objects, holding a lock
of Qt's while it waits for the GIL, which the GUI thread may hold while it waits for that lock.
"""

import ctypes
import gc
import platform
from functools import cache
from typing import ClassVar

from PySide6.QtCore import QObject, QTimer

INTERVAL = 200  # ms
M_ARENA_MAX = -8


class Collector(QTimer):
    _running: ClassVar[set[int]] = set()
    has_frozen: ClassVar[bool] = False

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        _share_heaps()
        self._running.add(id(self))
        self.timeout.connect(_collect_if_due)
        self.start(INTERVAL)

    def collect_after(self, doomed: QObject) -> None:
        """Free what an object held, once Qt has deleted it, even if it was there when the garbage was frozen."""
        doomed.destroyed.connect(self._schedule_full_collection)

    def _schedule_full_collection(self) -> None:
        QTimer.singleShot(0, self, _collect_frozen)

    def close(self) -> None:
        self.stop()
        self._running.discard(id(self))
        if not self._running:
            gc.enable()


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def _share_heaps() -> None:
    """glibc gives each thread a heap of its own, where what a job freed is of no use to the next."""
    if glibc := _glibc():
        glibc.mallopt(M_ARENA_MAX, 1)


def give_memory_back() -> None:
    """glibc keeps what a job has freed, unless it is asked to hand it back to the system."""
    if glibc := _glibc():
        glibc.malloc_trim(0)


def freeze() -> None:
    """Spare the collector all that exists now. Modules live for ever, and visiting them all stalls the window."""
    Collector.has_frozen = True
    gc.freeze()


def _collect_frozen() -> None:
    if Collector.has_frozen:  # never in a process that is the user's own, such as a notebook's
        gc.unfreeze()
        gc.collect()
        gc.freeze()


def _collect_if_due() -> None:
    counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
    if due := [generation for generation, (count, threshold) in enumerate(counts) if count > threshold > 0]:
        gc.collect(due[-1])
