"""`irisstudio quality`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from irisstudio.cli.app import (
    IMAGES,
    Cores,
    Input,
    LayerName,
    ModelFiles,
    Overwrite,
    SegmenterName,
    Settings,
    TableFile,
    app,
)
from irisstudio.cli.common import failures_in, open_methods, print_or_save, progress, tell_failures


@app.command(group=IMAGES)
def quality(
    source: Input,
    /,
    *,
    csv: TableFile = None,
    heatmaps: Annotated[
        Path | None, Parameter(help="Write each image's map of local quality under this folder.")
    ] = None,
    heatmap_format: Annotated[Literal["png", "svg", "npy"], Parameter(help="npy is the 64 x 512 array.")] = "png",
    segmenter: SegmenterName = None,
    layer: LayerName = None,
    settings: Settings = (),
    models: ModelFiles = (),
    overwrite: Overwrite = False,
    jobs: Cores = None,
) -> None:
    """Measure each image: mean local quality, the off-angle score, and measures after ISO/IEC 29794-6."""
    from irisstudio.formats.outputs import check_free
    from irisstudio.workflows.quality import format_measures, measure_dataset

    dataset, _ = open_methods(source, segmenter, layer, models, settings, reads=("quality", "off-angle"))
    check_free([csv], overwrite, dataset.listing, inputs=models)
    with progress(jobs) as job:
        results = measure_dataset(dataset, job, heatmaps=heatmaps, heatmap_format=heatmap_format, overwrite=overwrite)
    print_or_save(format_measures(results, dataset.models), csv)
    tell_failures(failures_in(results), len(results))
