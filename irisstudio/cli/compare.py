"""`irisstudio compare`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import (
    PROJECTS,
    Jobs,
    Json,
    MaskKind,
    Overwrite,
    ProjectFile,
    app,
)
from irisstudio.cli.common import progress, show, tell_failures, write_table
from irisstudio.core.errors import IrisError


@app.command(group=PROJECTS)
def compare(
    project: ProjectFile,
    first: Annotated[str, Parameter(help="A layer: the reference, such as the ground truth.")],
    second: Annotated[str, Parameter(help="Another layer.")],
    /,
    *,
    json: Json = False,
    csv: Annotated[Path | None, Parameter(help="Write each image's scores to this file, worst first.")] = None,
    mask_kind: MaskKind = "iris",
    jobs: Jobs = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure how far two layers of a project agree, over the images in both."""
    from irisstudio.formats.outputs import check_free
    from irisstudio.formats.tables import format_table
    from irisstudio.project.store import Project
    from irisstudio.workflows.projects.compare import BOUNDARY_ERRORS, MASK_SCORES, compare_layers

    opened = Project(project)
    check_free([csv], overwrite, opened.listing())
    with progress(jobs) as job:
        result = compare_layers(opened, first, second, mask_kind=mask_kind, job=job)
    if not result.scores and not result.failures:
        raise IrisError(f"The layers {first} and {second} have no usable image in common.")
    tell_failures(result.failures, len(result.scores) + len(result.failures))
    if csv:
        rows: list[dict[str, object]] = [{"image": name, **scores} for name, scores in result.scores.items()]
        rows += [{"image": name, "error": reason} for name, reason in result.failures.items()]
        write_table(format_table(["image", *MASK_SCORES, *BOUNDARY_ERRORS, "error"], rows), csv)
    show(result.summary(), json)
