"""The command line: parses arguments, calls a workflow, prints.

Each module of this package adds its commands to `app`, and imports its workflow only when it runs, which keeps
`--help` quick.
"""

import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from cyclopts import CycloptsError

from irisstudio.cli.app import app
from irisstudio.core.errors import IrisError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 if the job ran, and 2, with one sentence, if it could not."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and slow the start
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    try:
        app(arguments, exit_on_error=False, print_error=False, result_action="return_value")
    except (IrisError, CycloptsError) as error:
        print(" ".join(str(error).split()), file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(f"{error.filename or 'A file'} could not be used: {error.strerror or error}.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
