"""Segmenting a dataset, to files."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from irisstudio.core.arrays import Array
from irisstudio.core.segment.from_mask import with_boundaries
from irisstudio.core.segmentation import PARTS, Failure, MaskKind
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.outputs import write_bytes
from irisstudio.formats.png import encode_png
from irisstudio.project.records import Entry
from irisstudio.workflows.api.by_image import ByImage
from irisstudio.workflows.datasets.dataset import Source, open_dataset
from irisstudio.workflows.datasets.items import ItemFiles
from irisstudio.workflows.runtime.jobs import Job


def segment_dataset(
    source: Source,
    *,
    masks: str | Path | None = None,
    mask_kind: MaskKind = "iris",
    overwrite: bool = False,
    job: Job | None = None,
) -> ByImage[Entry]:
    """Segment every image of a source.

    Parameters
    ----------
    source
        A folder, an image, a list, a project, a dataset or the paths of some images.
    masks
        A folder to write a PNG mask of each eye under.
    mask_kind
        `iris` is all iris between the eyelids; `usable` takes out lashes and glints.
    overwrite
        Replace masks that exist.
    job
        For progress and cancelling.

    Returns
    -------
    dict
        By image name, an entry with its `segmentation` and `status`, or a `Failure`. An image's further eyes are named
        `a.png#2` and so on. `to_frame()` gives the circles, in pixels, as a table.

    Raises
    ------
    IrisError
        If the source cannot be listed, or a mask exists and `overwrite` is not set.

    Examples
    --------
    >>> found = irisstudio.segment_dataset("eyes/images/001-L")
    >>> found["001-L-01.png"].status, found
    ('proposed', <Results of 4 images, 0 failed>)
    """
    dataset = open_dataset(source)
    files = ItemFiles(Path(masks), ".png", dataset.listing, overwrite) if masks else None
    results = dataset.map_items("Segmenting", partial(_finish, files, mask_kind), job, picklable=True)
    found: dict[str, Entry | Failure] = {}
    for image, result in results:
        found[image.name] = result
        if files and isinstance(result, Failure):
            files.withdraw(image)
    return ByImage(found.items(), _columns)


def _columns(entry: Entry) -> dict[str, object]:
    """The circles, under the names that they have in a CSV file."""
    found = entry.segmentation
    columns: dict[str, object] = {"status": entry.status, "confidence": found.confidence}
    for part in PARTS:
        if boundary := found.boundary(part):
            columns |= {f"{part}_x": boundary.x, f"{part}_y": boundary.y, f"{part}_r": boundary.radius}
    return columns


def _finish(files: ItemFiles | None, kind: MaskKind, image: ImageRef, pixels: Array, entry: Entry) -> Entry | Failure:
    if files:
        write_bytes(files.path_of(image), encode_png(entry.segmentation.mask(pixels.shape[:2], kind)))
    ring = with_boundaries(entry.segmentation, pixels.shape[:2])
    return ring if isinstance(ring, Failure) else replace(entry, segmentation=ring)
