"""`irisstudio [INPUT]`: the window."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import app


@app.default
def window(
    source: Annotated[Path | None, Parameter(name="INPUT", help="A folder, an image, a project or a list.")] = None,
    /,
    *,
    project: Annotated[Path | None, Parameter(help="Keep the work in this project file.")] = None,
    demo: Annotated[bool, Parameter(help="Open a set of synthetic eyes.")] = False,
) -> None:
    from irisstudio.gui.launch import launch

    launch(source, project, demo)
