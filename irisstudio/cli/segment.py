"""`irisstudio segment`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import (
    IMAGES,
    Cores,
    Input,
    LayerName,
    MaskOption,
    ModelFiles,
    Overwrite,
    SegmenterName,
    Settings,
    TableFile,
    app,
)
from irisstudio.cli.common import failures_in, open_methods, print_or_save, progress, tell_failures


@app.command(group=IMAGES)
def segment(
    source: Input,
    /,
    *,
    segmenter: SegmenterName = None,
    csv: TableFile = None,
    masks: Annotated[Path | None, Parameter(help="Write a PNG mask for each image under this folder.")] = None,
    mask_kind: MaskOption = "iris",
    layer: LayerName = None,
    settings: Settings = (),
    models: ModelFiles = (),
    overwrite: Overwrite = False,
    jobs: Cores = None,
) -> None:
    """Find the pupil, the limbus and the eyelids in each image."""
    from irisstudio.core.segmentation import Failure
    from irisstudio.formats.annotations.circles_csv import format_rows, row_of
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
    print_or_save(format_rows(rows), csv)
    tell_failures(failures_in(results), len(results))
