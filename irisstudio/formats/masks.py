"""The `masks` format: one image per eye image, in which the brighter of two levels is iris."""

from pathlib import Path

import numpy as np

from irisstudio.core.arrays import Array, to_grey
from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Raster, Segmentation
from irisstudio.formats.annotations import Annotations, Pairing
from irisstudio.formats.images import read_image, read_levels
from irisstudio.formats.listing import Listing, list_images


def read(source: Path, listing: Listing) -> Annotations:
    annotations, pairing, masks = Annotations(), Pairing(listing.images), list_images(source)
    for file in masks.images:
        image = pairing.find(file.name)
        if image is None or image.name in annotations.found:
            annotations.unpaired.append(file.name)
            continue
        mask = _two_levels(masks.root / file.path)
        if mask.shape != read_image(listing.root / image.path).shape[:2]:
            raise IrisError(f"The mask {file.name} is not the same size as the image {image.name}.")
        annotations.found[image.name] = Segmentation(base=Raster.of(mask))
    return annotations


def _two_levels(path: Path) -> Array:
    levels = to_grey(read_levels(path)).astype(np.float32)
    low, high = levels.min(), levels.max()
    if np.mean(np.minimum(levels - low, high - levels) > 0.2 * (high - low)) > 0.01:
        raise IrisError(f"{path} has more than two levels, so it is not clear which one is iris.")
    return np.asarray(levels > ((low + high) / 2 if high > low else 0))
