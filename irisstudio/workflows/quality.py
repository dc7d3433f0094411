"""Quality over a dataset: each image's measures and heatmap, the off-angle threshold, and an eye's bit stability."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from irisstudio.core.arrays import Array, to_grey
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match.thesis.stability import bit_stability
from irisstudio.core.models import Model, Models
from irisstudio.core.quality import off_angle
from irisstudio.core.quality.measures import MEASURES, measure, measure_outline, out_of_range
from irisstudio.core.segmentation import Failure
from irisstudio.figures.heatmap import Heatmap, heatmap_figure
from irisstudio.figures.style import Provenance, save_figure
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.outputs import replacing
from irisstudio.formats.tables import format_table
from irisstudio.project.records import Entry
from irisstudio.workflows.api.by_image import ByImage
from irisstudio.workflows.datasets.dataset import Dataset, Source, open_dataset
from irisstudio.workflows.datasets.eyes import eye_of
from irisstudio.workflows.datasets.items import ItemFiles
from irisstudio.workflows.privacy import file_name
from irisstudio.workflows.provenance import provenance
from irisstudio.workflows.runtime.jobs import Job

HeatmapFormat = Literal["png", "svg", "npy"]
Measured = ByImage[dict[str, float]]
MOST_MATES = 30


def measure_dataset(
    source: Source,
    job: Job | None = None,
    *,
    heatmaps: str | Path | None = None,
    heatmap_format: HeatmapFormat = "png",
    overwrite: bool = False,
) -> Measured:
    """Measure the quality of every image of a source.

    Parameters
    ----------
    source
        A folder, an image, a list, a project, a dataset or the paths of some images.
    job
        For progress and cancelling.
    heatmaps
        A folder to write each eye's map of local quality under.
    heatmap_format
        `png` or `svg` for a figure, or `npy` for the 64 x 512 array of values from 0 to 1.
    overwrite
        Replace maps that exist.

    Returns
    -------
    dict
        By image name, a dict of the measures, with NaN for what the image does not show; or a `Failure`.
        `to_frame()` gives them as a table. An iris whose pupil cannot be seen has no map, and only some measures.

    Raises
    ------
    IrisError
        If the source cannot be listed, or a map exists and `overwrite` is not set.

    Examples
    --------
    >>> measured = irisstudio.measure_dataset("eyes/images/001-L")
    >>> 0 < measured["001-L-01.png"]["quality"] <= 1
    True
    """
    dataset = open_dataset(source)
    files = ItemFiles(Path(heatmaps), f".{heatmap_format}", dataset.listing, overwrite) if heatmaps else None
    models = dataset.models
    record = provenance(dataset=dataset) if heatmaps else {}

    def one(image: ImageRef, pixels: Array, entry: Entry) -> dict[str, float] | Failure:
        if entry.segmentation.lacks_pupil:
            return measure_outline(to_grey(pixels), entry.segmentation)
        eye = eye_of(pixels, entry.segmentation, models, image.flags)
        if isinstance(eye, Failure):
            return eye
        if files:
            _write_heatmap(eye, file_name(image.name), files.path_of(image), record)
        return measure(eye)

    results = dataset.map_items("Measuring quality", one, job, picklable=True)
    return ByImage(((image.name, found) for image, found in results), columns=dict)


def _write_heatmap(eye: Eye, title: str, path: Path, record: Provenance) -> None:
    if path.suffix == ".npy":
        with replacing(path) as partial:
            np.save(partial, eye.quality.values)
    else:
        heatmap = Heatmap.of_quality(eye.quality.values, eye.models["quality"])
        save_figure(heatmap_figure(eye, title, [heatmap]), path, record)


def format_measures(measured: Measured, models: Models) -> str:
    """The CSV of `irisstudio quality`."""
    rows: list[dict[str, object]] = []
    for name, values in measured.items():
        if isinstance(values, Failure):
            rows.append({"image": name, "error": values.reason})
        else:
            rows.append({"image": name, **values, "out_of_range": " ".join(out_of_range(values, models))})
    return format_table(["image", *MEASURES, "reflection_x", "reflection_y", "out_of_range", "error"], rows)


def calibrate_off_angle(
    dataset: Dataset,
    name: str = off_angle.KIND,
    *,
    false_positives: float = off_angle.FALSE_POSITIVES,
    job: Job | None = None,
) -> Model:
    """The off-angle threshold for this sensor. Every image that is not flagged counts as looking straight."""
    straight: list[float] = []
    flagged: list[float] = []
    for image, found in dataset.confirmed().map_eyes("Finding reflections", off_angle.off_angle, job, picklable=True):
        if off_angle.FLAG in image.flags and not isinstance(found, Failure):
            flagged.append(found.score if found else 0.0)  # with no reflection it can only be missed
        elif isinstance(found, off_angle.OffAngle):
            straight.append(found.score)
    return off_angle.calibrate(straight, flagged, name, false_positives)


def stability_map(dataset: Dataset, eye: Eye, mates: Sequence[ImageRef]) -> tuple[Array, int]:
    """Bit stability on an eye's strip over the other images of that eye, and how many images it rests on."""
    strips = [mate.strip for mate in map(dataset.eye, mates[:MOST_MATES]) if isinstance(mate, Eye)]
    if not strips:
        raise IrisError("Bit stability needs another usable image with the same eye label.")
    return bit_stability(eye.strip, strips), len(strips) + 1
