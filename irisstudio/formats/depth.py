"""Bringing 16-bit, 32-bit and floating-point levels to the 8 bits that every method reads."""

import cv2
import numpy as np

from irisstudio.core.arrays import Array

SENSOR_DEPTHS = (1, 8, 10, 12, 14, 16)
DEFECT_WINDOW = 5
"""Pixels. A median this wide removes hot pixels, small clusters of them, and a hot row or column."""
LEAST_SHARE_OF_WHITE = 0.25
"""Floats are taken to run to 1 or to 255 only if they reach this share of it."""


def to_eight_bits(levels: Array) -> Array:
    """Grey (h, w) or RGB (h, w, 3) levels of any type, as 0 to 255. Defective pixels do not set the scale."""
    if levels.dtype == np.uint8:
        return levels
    if levels.dtype.kind == "u" and levels.dtype.itemsize == 2:
        levels = levels.astype(np.uint16, copy=False)  # in this machine's byte order
        # In a 12-bit sensor's file, 65535 marks a defect. In a true 16-bit image, other levels lie near it.
        _, unsaturated = cv2.threshold(levels, 65534, 0, cv2.THRESH_TOZERO_INV)
        _, brightest = _range_in_use(unsaturated)
        return cv2.convertScaleAbs(levels, alpha=255 / _white_of_depth(brightest))

    values = np.nan_to_num(levels.astype(np.float32), copy=False, posinf=0, neginf=0)
    black, white = _black_and_white(values)
    scaled = (np.clip(values, black, white) - black) * np.float32(255 / (white - black))
    return np.asarray(scaled + 0.5, np.uint8)


def _range_in_use(levels: Array) -> tuple[float, float]:
    without_defects = cv2.medianBlur(levels, DEFECT_WINDOW)
    return float(without_defects.min()), float(without_defects.max())


def _white_of_depth(brightest: float) -> float:
    """Sensors put 10, 12 or 14 bits in a 16-bit file, so white is that of the least depth that holds the levels."""
    return next((2**bits - 1 for bits in SENSOR_DEPTHS if brightest < 2**bits), brightest)


def _black_and_white(values: Array) -> tuple[float, float]:
    """A signed or floating-point file states no range, so it is read from the values."""
    darkest, brightest = _range_in_use(values)
    if darkest >= 0 and np.array_equal(values, np.rint(values)):
        return 0, _white_of_depth(brightest)
    for white in (1, 255):
        if darkest >= 0 and LEAST_SHARE_OF_WHITE * white <= brightest <= white:
            return 0, white
    black = min(darkest, 0)
    return black, brightest if brightest > black else black + 1
