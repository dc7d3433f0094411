"""Eyelids, lashes and glints for given boundaries, found without a network."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from irisstudio.core.arrays import Array, slices_of
from irisstudio.core.geometry import SIDES
from irisstudio.core.segment.eyelids import find_eyelid
from irisstudio.core.segmentation import Occlusion, Raster, Segmentation

LASH_WIDTH = 0.07  # at most, in iris radii
GLINT_WIDTH = 0.15
LASH_ROOT = 0.12  # a lash starts this close to the upper eyelid

# How far a pixel lies from the iris's median level: so many of its spreads, and then so many grey levels.
BLACK_LASH = 2.5
FAINT_LASH = 0.5
GLARE, GLARE_MARGIN = 4, 50
SPARKLE, SPARKLE_MARGIN = 2, 45
LEAST_SPREAD = 3  # grey levels
SATURATED = 250
THIN_LINE, THIN_LINE_MARGIN = 2.5, 5  # times the iris's usual dip between left and right, and then grey levels


@dataclass(frozen=True)
class _Iris:
    """The grey levels in the box around an iris, its mask there, and the usual levels under that mask."""

    pixels: Array
    mask: Array
    radius: float
    level: float
    """The median."""
    high: float
    """The upper quartile."""
    spread: float
    """From quartile to quartile, with a little more for a flat iris."""

    @classmethod
    def of(cls, pixels: Array, mask: Array, radius: float) -> Self:
        low, level, high = np.percentile(pixels[mask][::3], [25, 50, 75]).tolist()
        return cls(pixels, mask, radius, level, high, high - low + LEAST_SPREAD)

    def filter_size(self, radii: float) -> int:
        """A length in iris radii as an odd number of pixels."""
        # A wider filter than this changes nothing, and would take gigabytes for a limbus far larger than the image.
        widest = 2 * max(self.pixels.shape)
        return max(3, min(round(radii * self.radius), widest) | 1)


def with_occlusion(grey: Array, found: Segmentation, *, eyelids: bool = True) -> Segmentation:
    """The same boundaries with new eyelids, lashes and glints. Raises `IrisError` unless they form a ring."""
    pupil, limbus = found.boundaries()
    upper, lower = (find_eyelid(grey, pupil, limbus, side) if eyelids else None for side in SIDES)
    found = replace(found, upper=upper, lower=lower, occlusion=None)
    left, top, width, height = box = found.box(grey.shape)
    mask = found.mask_in(box)
    if not mask.any():
        return found
    pixels = np.ascontiguousarray(grey[slices_of(box)])
    iris = _Iris.of(pixels, mask, limbus.radius)

    lashes = pixels < iris.level - BLACK_LASH * iris.spread
    if upper:
        rows = np.arange(top, top + height)[:, None]
        below_lid = rows - upper.height(np.arange(left, left + width), "upper")
        lashes |= _connected(_thin_dark_lines(iris), below_lid < LASH_ROOT * limbus.radius)
    values = np.select([_glints(iris), lashes], [Occlusion.GLINT, Occlusion.LASH]) * mask
    return replace(found, occlusion=Raster.of(values, left, top))


def _thin_dark_lines(iris: _Iris) -> Array:
    """The pixels that are much darker than those to their left and right, and darker than most of the iris."""
    across = np.ones((1, iris.filter_size(LASH_WIDTH)), np.uint8)
    darker = cv2.morphologyEx(iris.pixels, cv2.MORPH_BLACKHAT, across)
    usual = np.percentile(darker[iris.mask][::3], 75)
    is_dark = iris.pixels < iris.level - FAINT_LASH * iris.spread
    return np.asarray(iris.mask & is_dark & (darker > THIN_LINE * usual + THIN_LINE_MARGIN))


def _glints(iris: _Iris) -> Array:
    """The pixels that are far brighter than the iris, or small and much brighter than those around them."""
    size = iris.filter_size(GLINT_WIDTH)
    levelled = np.maximum(iris.pixels, round(iris.level))
    brighter = cv2.morphologyEx(levelled, cv2.MORPH_TOPHAT, np.ones((size, size), np.uint8))
    glaring = iris.pixels > min(iris.level + GLARE * iris.spread + GLARE_MARGIN, max(SATURATED, iris.high))
    within_white = 0.7 * (280 - iris.level)  # on a bright iris, a glint has little room to stand out
    sparkling = brighter > min(SPARKLE * iris.spread + SPARKLE_MARGIN, within_white)
    glints = (glaring | sparkling) & iris.mask
    return np.asarray(cv2.dilate(glints.view(np.uint8), np.ones((3, 3), np.uint8)) > 0)


def _connected(marks: Array, roots: Array) -> Array:
    """The marks that reach the roots, over small gaps. The others are the iris's own furrows."""
    bridged = cv2.dilate(marks.view(np.uint8), np.ones((3, 1), np.uint8))
    count, labels = cv2.connectedComponents(bridged)
    is_rooted = np.bincount(labels[marks & roots], minlength=count) > 0
    return np.asarray(marks & is_rooted.take(np.asarray(labels)))
