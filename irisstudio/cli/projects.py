"""`irisstudio new`, `relink`, `import`, `undo-import` and `export`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import (
    PROJECTS,
    Cores,
    Input,
    MaskOption,
    Overwrite,
    ProjectFile,
    app,
    option,
)
from irisstudio.cli.common import progress, tell, tell_failures, tell_unpaired
from irisstudio.core.support.words import counted


@app.command(group=PROJECTS)
def new(
    project: ProjectFile,
    source: Input,
    /,
    *,
    pattern: Annotated[str | None, Parameter(help="Where a path names the eye, as in {subject}/{side}/*.")] = None,
) -> None:
    """Make a project over a folder or a list of images."""
    from irisstudio.formats.inputs import is_project
    from irisstudio.formats.listings.listing import list_images
    from irisstudio.formats.names import printable
    from irisstudio.workflows.projects.making import new_project

    with progress() as job:
        listing = new_project(project, source, pattern, job).listing()
    for note in () if is_project(source) else list_images(source).notes:
        tell(note)
    images = counted(len(listing.images), "image")
    if eyes := {image.eye for image in listing.images} - {""}:
        images += f" of {counted(len(eyes), 'eye')}"
    print(printable(f"Made {project} with {images}. {listing.labelling}"))


@app.command(group=PROJECTS)
def relink(
    project: ProjectFile,
    folder: Annotated[Path, Parameter(help="Where the images are now.")],
    /,
    *,
    force: Annotated[
        bool, option("Take files with the same names, and use their annotations, even if they differ.")
    ] = False,
) -> None:
    """Point a project at its images after they have moved."""
    from irisstudio.formats.names import printable
    from irisstudio.project.store import Project
    from irisstudio.workflows.datasets import contents
    from irisstudio.workflows.datasets import relink as links

    opened = Project(project)
    root = links.relink(opened, folder, force=force)
    with progress() as job:
        if force:
            for name in contents.accept_changed_images(opened, job):
                tell(f"The file of {name} has changed; its annotations now count for the new file.")
        else:
            for name in contents.changed_images(opened, job):
                tell(f"The file of {name} has changed; its annotations are kept, but not used without --force.")
    print(printable(f"{project} now reads its images from {root}."))


@app.command(name="import", group=PROJECTS)
def import_(
    project: ProjectFile,
    source: Annotated[Path, Parameter(help="A table, a COCO file, or a folder of annotation files.")],
    /,
    *,
    format: Annotated[str, Parameter(help="csv, masks, classes, coco, yolo, labelme, usit, osiris or irisseg-cc.")],
    layer: Annotated[str, Parameter(help="The layer to fill.")],
    iris_value: Annotated[
        str | None, Parameter(help="The iris's level, palette index or #rrggbb colour, in masks with more classes.")
    ] = None,
    classes: Annotated[
        str | None, Parameter(help="For classes and yolo without a legend: names, as in 1=sclera,2=iris,3=pupil.")
    ] = None,
    overwrite: Annotated[bool, option("Replace what the layer holds for these images.")] = False,
    jobs: Cores = None,
) -> None:
    """Read annotations into a layer of a project."""
    from irisstudio.project.store import Project
    from irisstudio.workflows.projects.exchange import import_annotations

    opened = Project(project)
    with progress(jobs) as job:
        result = import_annotations(
            opened, source, format, layer, iris_value=iris_value, classes=classes, overwrite=overwrite, job=job
        )
    opened.back_up_if_due()
    tell_unpaired(result.unpaired)
    for note in result.notes:
        tell(note)
    print(result.summary)


@app.command(group=PROJECTS)
def undo_import(
    project: ProjectFile,
    /,
    *,
    layer: Annotated[str | None, Parameter(help="Undo the last import into this layer.")] = None,
) -> None:
    """Take back the last import; images edited since keep their edits."""
    from irisstudio.project.records import EntryChange
    from irisstudio.project.store import Project
    from irisstudio.workflows.projects.exchange import undoing_import

    opened = Project(project)
    edit = undoing_import(opened, layer)
    opened.apply(edit)
    entries = [change for change in edit.changes if isinstance(change, EntryChange)]
    print(f"Took back the import of {counted(len(entries), 'image')} into the layer {entries[0].layer}.")


@app.command(group=PROJECTS)
def export(
    project: ProjectFile,
    destination: Annotated[
        Path, Parameter(name="DEST", help="A folder; a file for csv and templates. coco also takes a .json file.")
    ],
    /,
    *,
    format: Annotated[
        str, Parameter(help="csv, masks, classes, coco, yolo, labelme, usit, osiris, strips or templates.")
    ],
    layer: Annotated[str | None, Parameter(help="The layer to write; by default your own.")] = None,
    mask_kind: MaskOption = "iris",
    matcher: Annotated[str | None, Parameter(help="For the format templates; cascade unless given.")] = None,
    split: Annotated[
        str | None, Parameter(help="Percentages for training, validation and test, as in 70/15/15; split by person.")
    ] = None,
    seed: Annotated[int, Parameter(help="Chooses who goes into which set.")] = 0,
    overwrite: Overwrite = False,
    jobs: Cores = None,
) -> None:
    """Write a layer's ground truth for other tools."""
    from irisstudio.workflows.projects.exchange import export_annotations

    with progress(jobs) as job:
        result = export_annotations(
            project,
            destination,
            format,
            layer,
            mask_kind=mask_kind,
            matcher=matcher,
            split=split,
            seed=seed,
            overwrite=overwrite,
            job=job,
        )
    tell_failures(result.failures, len(result.written) + len(result.failures))
    for note in result.notes:
        tell(note)
    print(result.summary)
