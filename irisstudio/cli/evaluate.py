"""`irisstudio evaluate`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import Input, Jobs, Json, LayerName, ModelFiles, Overwrite, SegmenterName, Settings, app
from irisstudio.cli.common import open_methods, progress, show, tell, tell_failures


@app.command
def evaluate(
    source: Input,
    /,
    *,
    matcher: Annotated[str | None, Parameter(help="The matcher.")] = None,
    segmenter: SegmenterName = None,
    layer: LayerName = None,
    scores: Annotated[Path | None, Parameter(help="Write all distances to this .npz file.")] = None,
    settings: Settings = (),
    models: ModelFiles = (),
    json: Json = False,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Compare all pairs of images and give the error rates."""
    import numpy as np

    from irisstudio.core.match import MATCHERS
    from irisstudio.formats.outputs import check_free, replacing
    from irisstudio.workflows import evaluate as workflow

    dataset, (chosen,) = open_methods(source, segmenter, layer, models, settings, [matcher or MATCHERS.default])
    check_free([scores], overwrite)
    with progress(jobs) as job:
        result = workflow.evaluate(dataset, chosen, job)
    if scores:
        with replacing(scores) as partial, partial.open("wb") as file:
            np.savez(file, names=[image.name for image in result.images], distance=result.distance)
    tell_failures(result.failures, len(result.images))
    summary = result.summary()
    if "eer_percent" not in summary:
        tell("Error rates need eye labels: give a list with image and eye columns, or a folder per eye.")
    show(summary, json)
