"""Lettering and lines that were laid over an image, such as a watermark. Strangers share them, so they must go."""

import cv2
import numpy as np

from irisstudio.core.arrays import Array, median
from irisstudio.core.normalize import local_mean

WIDEST_MARK = 9, 11  # strip rows and columns
OVER_TEXTURE, FAINTEST = 4.5, 15.0  # times the texture's usual height; and in grey levels
# Lettering lies over the whole iris, while crypts and lashes crowd into a part of it. So the ring with the fewest marks
# decides, and real irises seldom reach these shares of it.
RINGS = np.s_[4:22], np.s_[22:40], np.s_[40:60]  # strip rows
LEAST_COVER = {cv2.MORPH_TOPHAT: 0.065, cv2.MORPH_BLACKHAT: 0.095}  # of bright marks, and of dark ones
FEW_PIXELS = 200  # a ring that shows no more than this says little
FILLING = ((3, 5), 1.0), ((7, 11), 0.05), ((15, 21), 0.002)  # windows and their weights: the nearest iris counts most


def without_marks(pixels: Array, mask: Array) -> tuple[Array, Array]:
    """A strip's pixels with any marks painted over, and its mask less the marks.

    To mask them is not enough: the filters respond to the edge of a mask, which would carry the letters' shapes.
    """
    marks = {hat: _thin_marks(pixels, mask, hat) & mask for hat in LEAST_COVER}
    # The gaps between bright letters look like dark marks, and the other way round, but they cover less.
    hat = max(marks, key=lambda each: np.count_nonzero(marks[each]))
    if _least_cover(marks[hat], mask) <= LEAST_COVER[hat]:
        return pixels, mask
    clear = mask & (cv2.dilate(marks[hat].view(np.uint8), np.ones((3, 3), np.uint8)) == 0)
    around = _nearby_sum(pixels * clear) / (_nearby_sum(clear.astype(np.float32)) + 1e-6)
    return np.where(clear, pixels, around.clip(0, 255)), clear


def _thin_marks(pixels: Array, mask: Array, hat: int) -> Array:
    height = cv2.morphologyEx(pixels, hat, np.ones(WIDEST_MARK, np.uint8))
    usual = median(height[::3, ::5][mask[::3, ::5]])
    return np.asarray(height > max(OVER_TEXTURE * usual, FAINTEST))


def _least_cover(is_mark: Array, mask: Array) -> float:
    return min(np.count_nonzero(is_mark[ring]) / (np.count_nonzero(mask[ring]) + FEW_PIXELS) for ring in RINGS)


def _nearby_sum(values: Array) -> Array:
    return np.asarray(sum(weight * local_mean(values, *window) for window, weight in FILLING))
