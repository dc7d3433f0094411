"""Memory in a program of many threads: one heap, and Python's garbage collector kept to the GUI thread.

Left to itself the collector runs on whichever thread allocates. On a worker it then destroys Qt objects, holding a lock
of Qt's while it waits for the GIL, which the GUI thread may hold while it waits for that lock.
"""

import ctypes
import gc
import platform
import time
from functools import cache, partial
from typing import ClassVar

from PySide6.QtCore import QObject, QTimer

INTERVAL = 200  # ms
LONGEST_COLLECTION = 0.003  # s
M_ARENA_MAX = -8


class Collector(QTimer):
    _running: ClassVar[set[int]] = set()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        _share_heaps()
        self._running.add(id(self))
        self.may_freeze = False
        """Whether the process is the program's own, and not a user's, such as a notebook."""
        self.timeout.connect(self._collect_if_due)
        self.start(INTERVAL)

    def _collect_if_due(self) -> None:
        """Where it may, it collects in full and often, and freezes what survives before visiting that takes long."""
        counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
        due = [generation for generation, (count, threshold) in enumerate(counts) if count > threshold > 0]
        if due and self.may_freeze:
            started = time.thread_time()
            gc.collect()
            if time.thread_time() - started > LONGEST_COLLECTION:
                gc.freeze()
        elif due:
            gc.collect(due[-1])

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


def delete_and_empty(*doomed: QObject) -> None:
    """Delete objects and their children later, and then free the memory that they hold.

    Qt deletes only its own half of an object. The Python halves refer to one another in cycles, which only the garbage
    collector frees, and it skips what is frozen. To unfreeze and collect would stall the window for a fifth of a
    second. Removing their attributes breaks the cycles instead.
    """
    for each in doomed:
        family = [each, *each.findChildren(QObject)]
        each.destroyed.connect(partial(_remove_attributes_soon, family))
        each.deleteLater()


def _remove_attributes_soon(family: list[QObject], *_: object) -> None:
    """Not at once, since Qt has yet to delete the children, and their slots may still run."""
    QTimer.singleShot(0, partial(_remove_attributes, family))


def _remove_attributes(family: list[QObject]) -> None:
    for member in family:
        member.__dict__.clear()
    family.clear()  # PySide may hold on to the slot that holds this list
