"""How threads share the cores. Our own fill them, so those that OpenCV and BLAS start would only contend."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock
from typing import TypeVar

Result = TypeVar("Result")
QUICK_SWITCH = 0.0003  # seconds that a thread waits for the GIL; Python's 5 ms would starve one that often lets it go

_lock = Lock()
_holders = 0
_restore: Callable[[], None]


@contextmanager
def switching_quickly() -> Iterator[None]:
    """Hand the GIL over soon. Where these overlap, the first one puts the usual interval back."""
    usual = sys.getswitchinterval()
    is_first = usual > 2 * QUICK_SWITCH  # Python rounds the interval, so it cannot be tested for equality
    if is_first:
        sys.setswitchinterval(QUICK_SWITCH)
    try:
        yield
    finally:
        if is_first:
            sys.setswitchinterval(usual)


@contextmanager
def meanwhile(task: Callable[[], Result]) -> Iterator[Future[Result]]:
    """Run a task that is mostly NumPy and OpenCV beside the Python in the `with`, whose end waits for it."""
    with switching_quickly(), ThreadPoolExecutor(1) as thread:
        yield thread.submit(task)


def single_threaded_libraries() -> None:
    """Hold the numerical libraries to one thread for good. Call it only in a process that is ours alone."""
    _hold()


@contextmanager
def libraries_held_to_one_thread() -> Iterator[None]:
    """Until the last job that overlaps this one has ended. The caller's own settings then come back."""
    _hold()
    try:
        yield
    finally:
        _release()


def _hold() -> None:
    global _holders, _restore
    with _lock:
        if not _holders:
            _restore = _limit()
        _holders += 1


def _release() -> None:
    global _holders
    with _lock:
        _holders -= 1
        if not _holders:
            _restore()


def _limit() -> Callable[[], None]:
    """Returns what undoes it."""
    import cv2
    from threadpoolctl import threadpool_limits

    opencv_threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    limits = threadpool_limits(1)

    def restore() -> None:
        limits.restore_original_limits()
        cv2.setNumThreads(opencv_threads)

    return restore
