"""`irisstudio audit`."""

from typing import Annotated

from irisstudio.cli.app import (
    IMAGES,
    AsJson,
    Cores,
    Input,
    MatcherName,
    ModelFiles,
    Names,
    SegmenterName,
    Settings,
    app,
    option,
)
from irisstudio.cli.common import open_methods, progress, show, tell, tell_failures
from irisstudio.core.support.words import counted

NAMED_IMAGES = 4


@app.command(group=IMAGES)
def audit(
    source: Input,
    /,
    *,
    layer: Annotated[Names, option("Check this layer; those of people and imports unless given. May repeat.")] = (),
    matcher: MatcherName = None,
    segmenter: SegmenterName = None,
    settings: Settings = (),
    models: ModelFiles = (),
    json: AsJson = False,
    jobs: Cores = None,
) -> None:
    """Look for wrong labels, shared patterns, duplicates and annotations that do not fit. Changes nothing."""
    from irisstudio.workflows.audit import run as workflow
    from irisstudio.workflows.audit.findings import TITLES
    from irisstudio.workflows.provenance import provenance

    dataset, (chosen,) = open_methods(source, segmenter, None, models, settings, [matcher])
    with progress(jobs) as job:
        result = workflow.audit(dataset, chosen, job, layers=layer)
    tell_failures(result.failures, len(dataset.images))
    tell(result.labelling)
    if not result.labels_checked:
        tell(
            "No labels were checked: put each eye's images in a folder, or give a list with the columns image and eye."
        )
    if json:
        show(result.summary() | {"provenance": provenance(chosen, dataset=dataset)}, json)
        return
    for finding in result.findings:
        more = len(finding.images) - NAMED_IMAGES
        names = ", ".join(finding.images[:NAMED_IMAGES]) + (f" and {more} more" if more > 0 else "")
        print(f"{TITLES[finding.kind]}: {names}\n  {finding.reason}")
    print(f"Findings: {len(result.findings)}, in {counted(len(dataset.images), 'image')}.")
