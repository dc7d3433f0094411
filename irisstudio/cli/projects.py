"""`irisstudio new` and `irisstudio import`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import Input, Overwrite, ProjectFile, app
from irisstudio.cli.common import tell


@app.command
def new(project: ProjectFile, source: Input, /) -> None:
    """Make a project over a folder or a list of images."""
    from irisstudio.workflows.projects import new_project

    listing = new_project(project, source).listing()
    eyes = {image.eye for image in listing.images} - {""}
    print(f"Made {project} with {len(listing.images)} images of {len(eyes)} eyes. {listing.labelling}")


@app.command(name="import")
def import_(
    project: ProjectFile,
    source: Annotated[Path, Parameter(help="A table, or a folder of annotation files.")],
    /,
    *,
    format: Annotated[str, Parameter(help="csv or masks.")],
    layer: Annotated[str, Parameter(help="The layer to fill.")],
    overwrite: Overwrite = False,
) -> None:
    """Read annotations into a layer of a project."""
    from irisstudio.project.store import Project
    from irisstudio.workflows.exchange import import_annotations

    result = import_annotations(Project(project), source, format, layer, overwrite=overwrite)
    for name in result.unpaired:
        tell(f"{name} matches no single image, and was left out.")
    print(f"Imported {len(result.edit.changes)} images into the layer {layer}.")
