"""`irisstudio [INPUT]`: the window."""

import gc
import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli import USUAL_COLLECTING
from irisstudio.cli import main as run_command_line
from irisstudio.cli.app import app, option


@app.default
def window(
    *sources: Annotated[
        Path, Parameter(name="INPUT", help="A folder, an image, a project or a list; or two images to match.")
    ],
    project: Annotated[Path | None, Parameter(help="Keep the work in this project file.")] = None,
    demo: Annotated[bool, option("Open a set of synthetic eyes.")] = False,
) -> None:
    from irisstudio.gui.shell.startup.launch import launch

    gc.set_threshold(*USUAL_COLLECTING)  # many short pauses suit a window better than a few long ones
    launch(sources, project, demo)


def main() -> int:
    """`irisstudio-window`, which may have no console: what stops it is then said in a box."""
    if sys.stderr is not None:
        return run_command_line()
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
        status = run_command_line()
    if status:
        from irisstudio.gui.shell.startup.launch import show_refusal

        show_refusal(said.getvalue().strip().rpartition("\n")[2])
    return status
