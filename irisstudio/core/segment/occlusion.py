"""Eyelids, lashes and glints for given boundaries, found without a network."""

from dataclasses import replace

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.geometry import SIDES
from irisstudio.core.segment.eyelids import find_eyelid
from irisstudio.core.segmentation import Occlusion, Raster, Segmentation

LASH_WIDTH, GLINT_WIDTH = 0.07, 0.15  # at most, in iris radii
LASH_ROOT = 0.12  # a lash starts this close to the upper eyelid


def with_occlusion(grey: Array, found: Segmentation, *, eyelids: bool = True) -> Segmentation:
    """The same boundaries with new eyelids, lashes and glints. Raises `IrisError` unless they form a ring."""
    pupil, limbus = found.boundaries()
    upper, lower = (find_eyelid(grey, pupil, limbus, side) if eyelids else None for side in SIDES)
    found = replace(found, upper=upper, lower=lower, occlusion=None)
    left, top, width, height = box = found.box(grey.shape)
    mask, pixels = found.mask_in(box), np.ascontiguousarray(grey[top : top + height, left : left + width])
    if not mask.any():
        return found
    low, level, high = np.percentile(pixels[mask][::3], [25, 50, 75]).tolist()
    spread = high - low + 3
    # A wider filter than this changes nothing, and would take gigabytes for a limbus far larger than the image.
    widest = 2 * max(width, height)
    lash, glint = (max(3, min(round(each * limbus.radius), widest) | 1) for each in (LASH_WIDTH, GLINT_WIDTH))

    lashes = pixels < level - 2.5 * spread
    if upper:
        below = np.arange(top, top + height)[:, None] - upper.height(np.arange(left, left + width), "upper")
        darker = cv2.morphologyEx(pixels, cv2.MORPH_BLACKHAT, np.ones((1, lash), np.uint8))
        thin = mask & (darker > 2.5 * np.percentile(darker[mask][::3], 75) + 5) & (pixels < level - 0.5 * spread)
        lashes |= _connected(thin, below < LASH_ROOT * limbus.radius)

    brighter = cv2.morphologyEx(np.maximum(pixels, round(level)), cv2.MORPH_TOPHAT, np.ones((glint, glint), np.uint8))
    glaring = pixels > min(level + 4 * spread + 50, max(250, high))
    sparkling = brighter > min(2 * spread + 45, 0.7 * (280 - level))
    glints = cv2.dilate(((glaring | sparkling) & mask).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    values = np.select([glints, lashes], [Occlusion.GLINT, Occlusion.LASH]) * mask
    return replace(found, occlusion=Raster.of(values, left, top))


def _connected(marks: Array, roots: Array) -> Array:
    """The marks that reach the roots, over small gaps. The others are the iris's own furrows."""
    count, labels = cv2.connectedComponents(cv2.dilate(marks.view(np.uint8), np.ones((3, 1), np.uint8)))
    return np.asarray(marks & (np.bincount(labels[marks & roots], minlength=count) > 0).take(np.asarray(labels)))
