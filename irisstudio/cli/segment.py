"""`irisstudio segment`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from irisstudio.cli.app import Input, Jobs, LayerName, ModelFiles, Overwrite, SegmenterName, Settings, app
from irisstudio.cli.common import open_methods, progress, tell_failures, write_table


@app.command
def segment(
    source: Input,
    /,
    *,
    segmenter: SegmenterName = None,
    csv: Annotated[Path | None, Parameter(help="Write the table here instead of printing it.")] = None,
    masks: Annotated[Path | None, Parameter(help="Write a PNG mask for each image under this folder.")] = None,
    mask_kind: Annotated[Literal["iris", "usable"], Parameter(help="usable takes out lashes and glints.")] = "iris",
    layer: LayerName = None,
    settings: Settings = (),
    models: ModelFiles = (),
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Find the pupil, the limbus and the eyelids in each image."""
    from irisstudio.core.segmentation import Failure
    from irisstudio.formats.circles_csv import format_rows, row_of
    from irisstudio.formats.outputs import check_free
    from irisstudio.workflows.segment import segment_dataset

    dataset, _ = open_methods(source, segmenter, layer, models, settings)
    check_free([csv], overwrite, dataset.listing, inputs=models)
    with progress(jobs) as job:
        results = segment_dataset(dataset, masks=masks, mask_kind=mask_kind, overwrite=overwrite, job=job)
    rows = [
        row_of(name, entry, "") if isinstance(entry, Failure) else row_of(name, entry.segmentation, entry.status)
        for name, entry in results.items()
    ]
    write_table(format_rows(rows), csv)
    tell_failures({name: entry.reason for name, entry in results.items() if isinstance(entry, Failure)}, len(results))
