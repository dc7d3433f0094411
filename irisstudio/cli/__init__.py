"""The command line: parses arguments, calls a workflow, prints.

Each module of this package adds its commands to `app`, and imports its workflow only when it runs, which keeps
`--help` quick.
"""

import atexit
import gc
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from irisstudio.core.errors import IrisError

DEBUG_VARIABLE = "IRISSTUDIO_DEBUG"
USUAL_COLLECTING = gc.get_threshold()
COLLECT_EVERY = 200_000  # objects, which is more than a short command makes; searching its imports would slow it


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 if the job ran, and 2, with one sentence, if it could not."""
    if arguments is None:
        _prepare_process()
    try:
        _run(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    except Exception as error:
        if os.environ.get(DEBUG_VARIABLE) and not isinstance(error, IrisError | OSError):
            raise
        print(" ".join(_sentence(error).split()), file=sys.stderr)
        return 2
    return 0


def _prepare_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and slow the start
    gc.set_threshold(COLLECT_EVERY)
    atexit.register(gc.freeze)  # nothing is worth collecting on the way out
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            prepare_stream(stream)


def prepare_stream(stream: io.TextIOWrapper) -> None:
    """Redirected output is UTF-8, like every file that we write. Windows would use a code page that lacks most letters.

    A terminal keeps its encoding, and shows a letter that it lacks as an escape.
    """
    keeps_encoding = stream.isatty() or "PYTHONIOENCODING" in os.environ
    stream.reconfigure(encoding=None if keeps_encoding else "utf-8", errors="backslashreplace")


def _run(words: list[str]) -> None:
    """Parse the words and run their command. A parsing error becomes an `IrisError`."""
    from cyclopts import CycloptsError, UnusedCliTokensError

    from irisstudio.cli.app import app, check_command

    # Declaring every command takes longer than many take to run, so the module of the command's own name goes first.
    modules = [module.name for module in pkgutil.iter_modules(__path__)]
    if words and words[0] in modules:
        import_module(f"{__name__}.{words[0]}")
    if not words or words[0].startswith("-") or words[0] not in app:
        for module in modules:
            import_module(f"{__name__}.{module}")
    check_command(words)
    try:
        app(words, exit_on_error=False, print_error=False, result_action="return_value")
    except UnusedCliTokensError as error:
        extra = " ".join(error.unused_tokens or ())
        raise IrisError(f"'{extra}' was not expected; add --help to see what the command takes.") from None
    except CycloptsError as error:
        raise IrisError(str(error)) from None


def _sentence(error: Exception) -> str:
    if isinstance(error, IrisError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'} could not be used: {error.strerror or error}."
    if isinstance(error, MemoryError):
        return "There is not enough memory; try fewer --jobs or fewer images."
    return f"Iris Studio met a fault of its own ({error!r}); set {DEBUG_VARIABLE}=1 to see where."
