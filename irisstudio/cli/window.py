"""`irisstudio [INPUT]`: the window."""

import gc
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli import USUAL_COLLECTING
from irisstudio.cli.app import app, option


@app.default
def window(
    source: Annotated[Path | None, Parameter(name="INPUT", help="A folder, an image, a project or a list.")] = None,
    /,
    *,
    project: Annotated[Path | None, Parameter(help="Keep the work in this project file.")] = None,
    demo: Annotated[bool, option("Open a set of synthetic eyes.")] = False,
) -> None:
    from irisstudio.gui.shell.launch import launch

    gc.set_threshold(*USUAL_COLLECTING)  # many short pauses suit a window better than a few long ones
    launch(source, project, demo)
