"""`irisstudio compare` and `irisstudio adjudicate`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from irisstudio.cli.app import (
    PROJECTS,
    AsJson,
    Cores,
    MaskOption,
    Names,
    Overwrite,
    ProjectFile,
    app,
    option,
)
from irisstudio.cli.common import key_and_value, print_or_save, progress, show, tell, tell_failures
from irisstudio.core.errors import IrisError


@app.command(group=PROJECTS)
def compare(
    project: ProjectFile,
    first: Annotated[str, Parameter(help="A layer: the reference, such as the ground truth.")],
    second: Annotated[str, Parameter(help="Another layer.")],
    /,
    *,
    json: AsJson = False,
    csv: Annotated[Path | None, Parameter(help="Write each image's scores to this file, worst first.")] = None,
    summary: Annotated[
        Path | None, Parameter(help="Write each score's mean, interval and spread, and each kappa, as .csv or .tex.")
    ] = None,
    mask_kind: MaskOption = "iris",
    jobs: Cores = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure how far two layers of a project agree, over the images in both."""
    from irisstudio.figures.export import TABLE_FORMATS, write_table_file
    from irisstudio.figures.style import format_of
    from irisstudio.formats.outputs import check_free
    from irisstudio.project.store import Project
    from irisstudio.workflows.projects.compare.run import compare_layers
    from irisstudio.workflows.provenance import provenance

    opened = Project(project)
    if summary:
        format_of(summary, TABLE_FORMATS)  # a wrong ending is refused before the work
    if csv or summary:
        check_free([csv, summary], overwrite, opened.listing())
    with progress(jobs) as job:
        result = compare_layers(opened, first, second, mask_kind=mask_kind, job=job)
    for note in result.notes():
        tell(note)
    if not (result.scores or result.failures or result.answers):
        raise IrisError(f"The layers {first} and {second} have no usable image in common.")
    tell_failures(result.failures, len(result.scores) + len(result.failures))
    if csv:
        print_or_save(result.image_table(), csv)
    if summary:
        write_table_file(result.summary_table(), summary, provenance())
    show(result.summary() | {"provenance": provenance()} if json else result.summary(), json)


@app.command(group=PROJECTS)
def adjudicate(
    project: ProjectFile,
    first: Annotated[str, Parameter(help="One annotator's layer.")],
    second: Annotated[str, Parameter(help="The other's.")],
    /,
    *,
    above: Annotated[
        float | None, Parameter(help="Settle every image that reaches this IoU and has nothing in dispute.")
    ] = None,
    images: Annotated[Names, option("Settle the image of this name. May repeat.", name="--image")] = (),
    take: Annotated[Literal["first", "second", "mean"], Parameter(help="The version that is taken.")] = "mean",
    parts: Annotated[
        Names,
        option(
            "PART=first, second or mean, as an exception to --take. The parts are pupil, limbus, eyelids, paint, "
            "classes and attributes. May repeat.",
            name="--part",
        ),
    ] = (),
    into: Annotated[str | None, Parameter(help="The layer to fill; consensus unless given.")] = None,
    mask_kind: MaskOption = "iris",
    jobs: Cores = None,
    overwrite: Annotated[bool, option("Replace the consensus of the images that have one.")] = False,
) -> None:
    """Settle two layers' versions into a consensus layer. Neither of the two is changed."""
    from irisstudio.project.store import Project
    from irisstudio.workflows.projects.compare.adjudicate import adjudicate

    if above is None and not images:
        raise IrisError("Say which images to settle, with --above 0.9 or with --image NAME.")
    opened = Project(project)
    exceptions: dict[Any, Any] = dict(key_and_value(part, "--part") for part in parts)
    with progress(jobs) as job:
        result = adjudicate(
            opened,
            first,
            second,
            into,
            above=above,
            images=images,
            take=take,
            parts=exceptions,
            mask_kind=mask_kind,
            overwrite=overwrite,
            job=job,
        )
    opened.back_up_if_due()
    for note in result.notes:
        tell(note)
    tell_failures(result.failures, len(result.settled) + len(result.drafts) + len(result.failures))
    print(result.summary)
