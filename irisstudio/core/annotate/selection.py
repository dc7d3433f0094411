"""Choosing pixels by how they look, so that lashes, reflections and regions need no tracing."""

from dataclasses import replace
from typing import Literal

import cv2
import numpy as np

from irisstudio.core.annotate.strokes import NOTHING, box_around, kept_where, paintable
from irisstudio.core.arrays import Array, Box, slices_of, to_grey
from irisstudio.core.geometry import Point
from irisstudio.core.segmentation import Raster, Segmentation

Takes = Literal["all", "dark", "bright", "outside"]
"""Which of the pixels under a brush take the ink. `outside` leaves out the visible iris and the pupil."""

SURROUNDINGS = 0.2  # iris radii around a stroke, from which the level of its background is taken
LEAST_IRIS = 0.1  # the share of those surroundings from which only their iris counts
STANDS_OUT = 2.0  # standard deviations of the background by which a dark or a bright pixel differs from it
GLARE = 1.6  # a glint differs from its background by this many times more than a lash does
FAINTEST_CONTRAST = 4  # grey levels; less is noise
MEDIAN_TO_SIGMA = 1.48  # a normal distribution's standard deviation over its median absolute deviation
WAND_REACH = 4  # iris radii from the clicked point: as far as the corners of the eye
WAND_TOLERANCES = 6, 90  # grey levels
REGION_TOLERANCE = 0.25  # of the clicked level, so that it suits any exposure; a wide region has no one background


def taken(image: Array, segmentation: Segmentation, covered: Raster, takes: Takes) -> Raster:
    """The covered pixels that a brush paints, if it takes only dark ones, bright ones, or those off the iris."""
    if takes == "all" or not covered.values.size:
        return covered
    box = covered.box
    if takes == "outside":
        return kept_where(covered, ~paintable(replace(segmentation, pupil=None), box))
    background = _levels_around(image, segmentation, box)
    level = float(np.median(background))
    # The other side of the median holds none of what is sought, so it shows how much the background itself varies.
    plain = background[background >= level] if takes == "dark" else background[background <= level]
    spread = MEDIAN_TO_SIGMA * float(np.median(np.abs(plain - level)))
    contrast = max(STANDS_OUT * spread, FAINTEST_CONTRAST)
    grey = to_grey(image[slices_of(box)])
    return kept_where(covered, grey < level - contrast if takes == "dark" else grey > level + GLARE * contrast)


def wand_tolerance(image: Array, segmentation: Segmentation, point: Point, *, on_iris: bool) -> float:
    """A first tolerance for the wand, in grey levels: half way from a lash or a glint to the iris around it."""
    pixel = _pixel_at(image, point)
    if pixel is None:
        return WAND_TOLERANCES[0]
    if not on_iris:
        return float(np.clip(REGION_TOLERANCE * _level_at(image, pixel), *WAND_TOLERANCES))
    return float(np.clip(abs(_contrast_at(image, segmentation, pixel)) / 2, *WAND_TOLERANCES))


def is_brighter_than_around(image: Array, segmentation: Segmentation, point: Point) -> bool:
    """Whether the pixel at a point is more like a glint than like a lash."""
    pixel = _pixel_at(image, point)
    return pixel is not None and _contrast_at(image, segmentation, pixel) > 0


def flooded(image: Array, segmentation: Segmentation, point: Point, tolerance: float, *, on_iris: bool) -> Raster:
    """The patch around a point whose colour stays within a tolerance of the point's own."""
    pixel = _pixel_at(image, point)
    if pixel is None:
        return NOTHING
    shape = image.shape[:2]
    reach = WAND_REACH * _scale(image, segmentation)
    left, top, width, height = box = segmentation.box(shape) if on_iris else box_around(np.array([pixel]), reach, shape)
    column = pixel[0] - left
    row = pixel[1] - top
    if not (0 <= column < width and 0 <= row < height):
        return NOTHING
    # OpenCV fills around the non-zero pixels of a mask that is one pixel larger all round.
    mask = np.zeros((height + 2, width + 2), np.uint8)
    pixels = image[slices_of(box)].copy()
    if on_iris:
        mask[1:-1, 1:-1] = ~paintable(segmentation, box)
    else:
        pixels = cv2.medianBlur(pixels, 5)  # or noise and veins would leave a region full of holes
    filled = 2  # what OpenCV writes into the mask
    neighbours = 8
    flags = neighbours | filled << 8 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
    limits = (tolerance,) * 3
    cv2.floodFill(pixels, mask, (column, row), (0,), limits, limits, flags)
    return Raster.of(mask[1:-1, 1:-1] == filled, left, top)


def _scale(image: Array, segmentation: Segmentation) -> float:
    """The iris's radius, or a guess at it."""
    return segmentation.limbus.radius if segmentation.limbus else min(image.shape[:2]) / 4


def _pixel_at(image: Array, point: Point) -> tuple[int, int] | None:
    column, row = (round(value) for value in point)
    return (column, row) if 0 <= column < image.shape[1] and 0 <= row < image.shape[0] else None


def _level_at(image: Array, pixel: tuple[int, int]) -> float:
    return float(to_grey(image[slices_of((*pixel, 1, 1))]).item())


def _contrast_at(image: Array, segmentation: Segmentation, pixel: tuple[int, int]) -> float:
    """The grey levels by which a pixel is brighter than its surroundings."""
    return _level_at(image, pixel) - float(np.median(_levels_around(image, segmentation, (*pixel, 1, 1))))


def _levels_around(image: Array, segmentation: Segmentation, box: Box) -> Array:
    """The grey levels in and around a box: only those of the iris, if it is there."""
    left, top, width, height = box
    corners = np.array([(left, top), (left + width - 1, top + height - 1)])
    around = box_around(corners, SURROUNDINGS * _scale(image, segmentation), image.shape[:2])
    grey = to_grey(image[slices_of(around)]).astype(np.float32)
    iris = paintable(segmentation, around)
    return np.asarray(grey[iris] if iris.mean() > LEAST_IRIS else grey.ravel())
