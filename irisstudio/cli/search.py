"""`irisstudio search`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import IMAGES, AsJson, Cores, LayerName, MatcherName, ModelFiles, SegmenterName, Settings, app
from irisstudio.cli.common import open_methods, progress, show, tell, tell_failures
from irisstudio.core.support.words import counted


@app.command(group=IMAGES)
def search(
    probe: Annotated[Path, Parameter(help="The image to look for.")],
    gallery: Annotated[Path, Parameter(help="A folder, a project file or a CSV list to look in.")],
    /,
    *,
    top: Annotated[int, Parameter(help="How many candidates to list.")] = 10,
    matcher: MatcherName = None,
    segmenter: SegmenterName = None,
    layer: LayerName = None,
    settings: Settings = (),
    models: ModelFiles = (),
    json: AsJson = False,
    jobs: Cores = None,
) -> None:
    """List the images of a gallery that are most like a probe, the nearest first."""
    from irisstudio.workflows.pairs import search as workflow
    from irisstudio.workflows.provenance import provenance

    dataset, (chosen,) = open_methods(gallery, segmenter, layer, models, settings, [matcher])
    with progress(jobs) as job:
        found = workflow.search(probe, dataset, chosen, top=top, job=job)
    tell_failures(found.failures, found.compared + len(found.failures))
    if any(each.eye for each in found.candidates) and dataset.listing.labelling:
        tell(dataset.listing.labelling)
    if json:
        show(
            {
                "candidates": [asdict(each) for each in found.candidates],
                "provenance": provenance(chosen, dataset=dataset),
            },
            json,
        )
        return
    for rank, each in enumerate(found.candidates, 1):
        distance = "none" if each.distance is None else f"{each.distance:.3f}"
        label = f"  (eye {each.eye})" if each.eye else ""
        print(f"{rank:3}. {distance:5}  {each.decision:9}  {each.image}{label}")
    matches = sum(each.decision == "match" for each in found.candidates)
    print(f"{counted(matches, 'match', 'matches')} listed, of {counted(found.compared, 'image')} compared.")
    if found.candidates and (about := found.candidates[0].reason or found.candidates[0].rarity):
        print(f"The nearest: {about}")
