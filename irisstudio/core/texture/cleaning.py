"""Taking what a quality model calls spoiled out of the strip that the default matcher encodes.

Masking suits what hides the iris or is printed on it. It fails on a wide reflection, because two images that are
spoiled on opposite sides then share nothing. The iris still shows through a reflection, so there only its edges go.
"""

from dataclasses import replace
from typing import Literal, get_args

import cv2
import numpy as np

from irisstudio.core.arrays import Array, halve, halvings, sample, slices_of
from irisstudio.core.models import Model, Models
from irisstudio.core.normalize import COLUMNS, SHARPEST_RADIUS, Strip, strip_in_image, to_strip
from irisstudio.core.segmentation import Segmentation
from irisstudio.core.texture.classifier import CLEAR
from irisstudio.core.texture.features import smoothed, to_pixels

Remedy = Literal["none", "mask", "flatten"]
REMEDIES: tuple[Remedy, ...] = get_args(Remedy)

# Flattening a little clear iris costs less than masking it, so it starts at a lower chance and reaches further.
MASKED_FROM = 0.5
FLATTENED_FROM = 0.25
FLATTENED_AREA = (5, 9)
STRONG_EDGE = 6.5  # times the clear iris's mean step between pixels; steps fade out from half of this
LEAST_CLEAR = 0.1  # of the usable iris, to take the usual step from
SMALLEST_CROP = 8  # pixels
LEAK = 1e-3  # keeps the errors of single steps from adding up across the whole iris


def remedy_of(model: Model) -> Remedy:
    """What the default matcher does about the places that this quality model calls spoiled."""
    if "remedy" not in model.arrays:
        return "none"
    (number,) = model.checked(remedy=())
    if number not in range(len(REMEDIES)):
        raise model.damaged()
    return REMEDIES[int(number)]


def remedy_in(models: Models) -> Remedy:
    """The remedy of the quality model in use. The shipped model has none, so it is not read."""
    return next((remedy_of(model) for model in models.chosen if model.kind == "quality"), "none")


def with_remedy(model: Model, remedy: Remedy) -> Model:
    return replace(model, arrays={**model.arrays, "remedy": np.array(REMEDIES.index(remedy))})


def cleaned(strip: Strip, grey: Array, segmentation: Segmentation, chances: Array, remedy: Remedy) -> Strip:
    """The strip of a grey image after a remedy, given the classifier's (classes, 32, 256) chances."""
    spoiled = chances[len(CLEAR) :].sum(0)
    if remedy == "mask":
        return replace(strip, mask=strip.mask & (to_pixels(spoiled) < MASKED_FROM))
    if remedy == "flatten":
        marked = to_pixels(smoothed(spoiled, FLATTENED_AREA)) > FLATTENED_FROM
        return replace(strip, pixels=np.clip(strip.pixels - _overlay(strip, grey, segmentation, marked), 0, 255))
    return strip


def _overlay(strip: Strip, grey: Array, segmentation: Segmentation, marked: Array) -> Array:
    """The light that the strong edges in a marked part of the strip add to it.

    Edges are found in the image, where they are sharpest: unwrapping spreads them over several pixels.
    """
    left, top, width, height = box = segmentation.box(grey.shape)
    if min(width, height) < SMALLEST_CROP or not strip.mask.any():
        return np.zeros_like(strip.pixels)
    _, limbus = segmentation.boundaries()
    times = halvings(limbus.radius, SHARPEST_RADIUS)
    scale = 2**times
    crop = halve(grey[slices_of(box)], times).astype(np.float32)

    # Carry the marks from the strip to the crop: 1 is marked iris, 2 is clear iris, and 0 is neither.
    crop_x = left + scale * np.arange(crop.shape[1])
    crop_y = top + scale * np.arange(crop.shape[0])[:, None]
    rows, columns = to_strip(segmentation, crop_x, crop_y)
    on_strip = (strip.mask & marked) + 2 * (strip.mask & ~marked).view(np.uint8)
    in_crop = cv2.remap(on_strip, np.minimum(columns, COLUMNS - 1).astype(np.float32), rows, cv2.INTER_NEAREST)
    is_marked = in_crop == 1
    is_clear = in_crop == 2
    if not is_marked.any():
        return np.zeros_like(strip.pixels)

    usual = is_clear if is_clear.sum() > LEAST_CLEAR * np.count_nonzero(in_crop) else in_crop > 0
    down, right = (_strong_steps(crop, axis, is_marked, usual) for axis in (0, 1))
    x, y = strip_in_image(segmentation)
    return sample(_integrated(down, right), (x - left) / scale, (y - top) / scale)


def _strong_steps(image: Array, axis: int, marked: Array, usual: Array) -> Array:
    """Each marked pixel's step to the next one, where that is far larger than among the `usual` pixels; else 0."""
    steps = np.diff(image, axis=axis, append=image.take([-1], axis))
    strong = STRONG_EDGE * float(np.abs(steps[usual]).mean()) + 1e-3
    return np.asarray(steps * marked * np.clip(2 * np.abs(steps) / strong - 1, 0, 1))


def _integrated(down: Array, right: Array) -> Array:
    """The image whose steps come nearest to these: Poisson's equation, solved by a cosine transform."""
    from scipy import fft

    divergence = np.diff(down, axis=0, prepend=0) + np.diff(right, axis=1, prepend=0)
    rows, columns = (2 * np.cos(np.pi * np.arange(size) / size) - 2 for size in divergence.shape)
    return np.asarray(fft.idctn(fft.dctn(divergence) / (rows[:, None] + columns - LEAK)), np.float32)
