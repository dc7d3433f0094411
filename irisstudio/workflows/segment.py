"""Segmenting a dataset, to files."""

from dataclasses import replace
from pathlib import Path

from irisstudio.core.segmentation import Failure, MaskKind
from irisstudio.formats.images import encode_png
from irisstudio.formats.listing import ImageRef
from irisstudio.formats.outputs import check_free, paths_under, write_bytes
from irisstudio.project.records import Entry
from irisstudio.workflows.dataset import UNUSABLE, Source, open_dataset, with_boundaries
from irisstudio.workflows.runtime.jobs import Job


def segment_dataset(
    source: Source,
    *,
    masks: str | Path | None = None,
    mask_kind: MaskKind = "iris",
    overwrite: bool = False,
    job: Job | None = None,
) -> dict[str, Entry | Failure]:
    """Every image's segmentation by name, writing its mask under `masks` if asked."""
    dataset = open_dataset(source)
    paths = paths_under(Path(masks), (image.name for image in dataset.images), ".png") if masks else {}
    check_free(paths.values(), overwrite, dataset.listing)

    def one(image: ImageRef) -> tuple[str, Entry | Failure]:
        if isinstance(pixels := dataset.pixels(image), Failure):
            return image.name, pixels
        entry = dataset.entry(image, pixels)
        if isinstance(entry, Failure) or entry.status == "unusable":
            return image.name, entry if isinstance(entry, Failure) else UNUSABLE
        if masks:
            write_bytes(paths[image.name], encode_png(entry.segmentation.mask(pixels.shape[:2], mask_kind)))
        ring = with_boundaries(entry.segmentation, pixels.shape[:2])
        return image.name, ring if isinstance(ring, Failure) else replace(entry, segmentation=ring)

    return dict((job or Job()).map("Segmenting", one, dataset.images))
