"""The threads that OpenCV and BLAS start by themselves. Our own fill the cores, so theirs would only contend."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

_lock = Lock()
_holders = 0
_restore: Callable[[], None]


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
