"""Turning an exception in a user's code into one sentence and a traceback."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from irisstudio.core.errors import IrisError, MethodError

PACKAGE = Path(__file__).parents[2]

log = logging.getLogger(__name__)
_logged: set[object] = set()


@contextmanager
def guarded(doing: str) -> Iterator[None]:
    """Raise `MethodError` for whatever the block raises. `doing` begins the sentence, as in "profile.encode"."""
    try:
        yield
    except (IrisError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise _described(error, doing) from error


def _described(error: BaseException, doing: str) -> MethodError:
    """An exception as a `MethodError` that names the user's file and line. Its traceback is logged once."""
    report = traceback.TracebackException.from_exception(error)
    while report.stack and not _is_users(report.stack[0].filename):
        del report.stack[0]
    place = ""
    if report.stack:
        file = Path(report.stack[0].filename).name
        place = f" ({file}, line {_last_line_in_first_file(report)})"
    summary = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(":.")
    fault = MethodError(f"{doing} raised {summary}{place}.", "".join(report.format()))
    site = doing, type(error), tuple((frame.filename, frame.lineno) for frame in report.stack)
    if site not in _logged:  # a batch may meet one fault in every image
        _logged.add(site)
        log.error("%s", fault.traceback.rstrip())
    return fault


def _is_users(filename: str) -> bool:
    is_plumbing = filename.startswith("<frozen") or filename.endswith(("contextlib.py", "importlib/__init__.py"))
    return not is_plumbing and not Path(filename).is_relative_to(PACKAGE)


def _last_line_in_first_file(report: traceback.TracebackException) -> int | None:
    """The frames after it are in the libraries that the user's code called."""
    return [frame.lineno for frame in report.stack if frame.filename == report.stack[0].filename][-1]
