"""`irisstudio propose` and `irisstudio merge`: new layers for a project."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import (
    PROJECTS,
    Cores,
    ModelFiles,
    ProjectFile,
    SegmenterName,
    Settings,
    app,
    option,
)
from irisstudio.cli.common import open_methods, progress, tell, tell_failures, tell_unpaired
from irisstudio.core.support.words import counted


@app.command(group=PROJECTS)
def propose(
    project: ProjectFile,
    /,
    *,
    segmenter: SegmenterName = None,
    settings: Settings = (),
    models: ModelFiles = (),
    jobs: Cores = None,
    overwrite: Annotated[bool, option("Replace the proposals that the layer has.")] = False,
) -> None:
    """Run a segmenter over a project's images, into a layer of its own."""
    from irisstudio.project.store import Project
    from irisstudio.workflows.projects.layers import propose_all

    opened = Project(project)
    dataset, _ = open_methods(project, segmenter, None, models, settings)
    assert dataset.segmenter
    with progress(jobs) as job:
        result = propose_all(opened, dataset.segmenter, again=overwrite, job=job)
    tell_failures(result.failures, result.made + len(result.failures))
    print(f"Wrote {counted(result.made, 'proposal')} to the layer {result.layer}.")
    if result.kept:
        tell(f"The layer had {counted(result.kept, 'image')} already; --overwrite replaces their proposals.")


@app.command(group=PROJECTS)
def merge(project: ProjectFile, other: Annotated[Path, Parameter(help="Another annotator's project.")], /) -> None:
    """Add another project's layers to a project, as new layers."""
    from irisstudio.project.store import Project
    from irisstudio.workflows.projects.merge import merge_project

    opened = Project(project)
    with progress() as job:
        merged = merge_project(opened, other, job)
    opened.back_up_if_due()
    tell_unpaired(merged.unpaired)
    for name in merged.other_content:
        tell(f"{name} has other content in this project, so its annotations were left out.")
    print(merged.describe())
