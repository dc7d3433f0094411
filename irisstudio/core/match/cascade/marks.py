"""Lettering and lines that were laid over an image, such as a watermark. Strangers share them, so they must go."""

import cv2
import numpy as np

from irisstudio.core.arrays import Array, median
from irisstudio.core.normalize import local_mean

WIDEST_MARK = 9, 11  # strip rows and columns
OVER_TEXTURE, FAINTEST = 4.5, 15.0  # times the texture's usual height; and in grey levels
LEAST_COVER = 0.1  # of the usable iris; crypts and lashes seldom look like marks over so much of it
FILLING = ((3, 5), 1.0), ((7, 11), 0.05), ((15, 21), 0.002)  # windows and their weights: the nearest iris counts most


def without_marks(pixels: Array, mask: Array) -> tuple[Array, Array]:
    """A strip's pixels with any marks painted over, and its mask less the marks.

    To mask them is not enough: the filters respond to the edge of a mask, which would carry the letters' shapes.
    """
    bright, dark = (_thin_marks(pixels, mask, hat) for hat in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT))
    # The gaps between bright letters look like dark marks, and the other way round, but they cover less.
    is_mark = max(bright, dark, key=lambda each: np.count_nonzero(each & mask))
    if np.count_nonzero(is_mark & mask) <= LEAST_COVER * np.count_nonzero(mask):
        return pixels, mask
    clear = mask & (cv2.dilate(is_mark.view(np.uint8), np.ones((3, 3), np.uint8)) == 0)
    around = _nearby_sum(pixels * clear) / (_nearby_sum(clear.astype(np.float32)) + 1e-6)
    return np.where(clear, pixels, around.clip(0, 255)), clear


def _thin_marks(pixels: Array, mask: Array, hat: int) -> Array:
    height = cv2.morphologyEx(pixels, hat, np.ones(WIDEST_MARK, np.uint8))
    usual = median(height[::3, ::5][mask[::3, ::5]])
    return np.asarray(height > max(OVER_TEXTURE * usual, FAINTEST))


def _nearby_sum(values: Array) -> Array:
    return np.asarray(sum(weight * local_mean(values, *window) for window, weight in FILLING))
