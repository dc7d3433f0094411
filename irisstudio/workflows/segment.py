"""Segmenting a dataset, to files."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from irisstudio.core.arrays import Array
from irisstudio.core.segmentation import Failure, MaskKind
from irisstudio.formats.images import encode_png
from irisstudio.formats.listing import ImageRef
from irisstudio.formats.outputs import write_bytes
from irisstudio.project.records import Entry
from irisstudio.workflows.dataset import Source, open_dataset
from irisstudio.workflows.eyes import with_boundaries
from irisstudio.workflows.items import ItemFiles
from irisstudio.workflows.runtime.jobs import Job


def segment_dataset(
    source: Source,
    *,
    masks: str | Path | None = None,
    mask_kind: MaskKind = "iris",
    overwrite: bool = False,
    job: Job | None = None,
) -> dict[str, Entry | Failure]:
    """Every eye's segmentation by its item's name, writing its mask under `masks` if asked."""
    dataset = open_dataset(source)
    files = ItemFiles(Path(masks), ".png", dataset.listing, overwrite) if masks else None
    results = dataset.map_items("Segmenting", partial(_finish, files, mask_kind), job, picklable=True)
    return {image.name: result for image, result in results}


def _finish(files: ItemFiles | None, kind: MaskKind, image: ImageRef, pixels: Array, entry: Entry) -> Entry | Failure:
    if files:
        write_bytes(files.path_of(image), encode_png(entry.segmentation.mask(pixels.shape[:2], kind)))
    ring = with_boundaries(entry.segmentation, pixels.shape[:2])
    return ring if isinstance(ring, Failure) else replace(entry, segmentation=ring)
