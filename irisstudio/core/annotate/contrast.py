"""Tables of 256 grey levels that make an edge easier to see. They are for the eye only: nothing is measured on them."""

import numpy as np

from irisstudio.core.arrays import Array, to_grey
from irisstudio.core.segmentation import Segmentation

Tone = tuple[float, float]
"""The mean and the standard deviation of some grey levels."""

LEVELS = np.arange(256)
IRIS_PERCENTILES = 2, 50, 85  # glints and slivers of sclera lie above the last
IRIS_SHOWN = 14, 125  # what is left above the iris keeps the sclera apart from the eyelids
STRONGEST_GAIN = 5.0  # more shows only noise
SHOULDER = 1.5  # times the iris's highest level, above it, that take half of the remaining range
DARKER_PERCENT = 35  # an iris that is not found yet is likely to be among these of an image's pixels
SAMPLES_ACROSS = 40


def iris_sample(image: Array, segmentation: Segmentation) -> Array:
    """A small image of pixels from the visible iris and the pupil, or from the darker parts if no iris is known."""
    limbus = segmentation.limbus
    left, top, width, height = segmentation.box(image.shape[:2])
    if width and height:
        step = max(1, max(width, height) // SAMPLES_ACROSS)
        x = np.arange(left, left + width, step, dtype=float)
        y = np.arange(top, top + height, step, dtype=float)[:, None]
        inside = segmentation.between_lids(x, y)
        if limbus and min(limbus.radii) > 0:
            inside &= limbus.level(x, y) < 1
        if inside.sum() >= SAMPLES_ACROSS:
            return np.asarray(image[top : top + height : step, left : left + width : step][inside][:, None])
    step = max(1, max(image.shape[:2]) // SAMPLES_ACROSS)
    spread = image[::step, ::step].copy()
    grey = to_grey(spread)
    return np.asarray(spread[grey <= np.percentile(grey, DARKER_PERCENT)][:, None])


def tone_of(pixels: Array, mask: Array) -> Tone | None:
    """The mean and the standard deviation of a strip's usable iris; None if it has none."""
    iris = pixels[::4, ::4][mask[::4, ::4]]
    return (float(iris.mean()), float(iris.std())) if iris.size else None


def stretching_table(levels: Array) -> Array:
    """The table that spreads these levels over most of the range. Others are squeezed, but keep their order."""
    at_or_below = np.bincount(levels.ravel()).cumsum()
    low, median, high = at_or_below.searchsorted(np.multiply(IRIS_PERCENTILES, levels.size / 100)).tolist()
    darkest, brightest = IRIS_SHOWN
    gain = min((brightest - darkest) / max(high - low, 1), STRONGEST_GAIN)
    if gain <= 1:
        return LEVELS.astype(np.uint8)
    start = min(darkest, gain * low)
    end = start + gain * (high - low)
    # A wide reflection would take most of the range, so the darker half of the iris is given at least half of it.
    middle = start + max(gain * (median - low), min((end - start) / 2, STRONGEST_GAIN * (median - low)))
    table = np.interp(LEVELS, [0, low, median, high], [0, start, middle, end])
    # Above the iris the curve flattens gradually, so the limbus keeps its place, and sclera and skin stay apart.
    above = np.maximum(LEVELS - high, 0)
    shoulder = above / (above + SHOULDER * max(high, 1))
    table += (255 - end) * shoulder / max(shoulder[-1], 1e-9)
    return np.asarray(np.rint(table), np.uint8)


def tone_table(brightness: float, contrast: float, gamma: float) -> Array:
    """The table for three settings from -1 to 1, where 0 changes nothing. More gamma lifts the shadows."""
    lifted = (LEVELS / 255) ** (1 / 3**gamma)
    toned = (lifted - 0.5 + brightness / 2) * 5**contrast + 0.5
    return np.asarray(np.rint(255 * toned.clip(0, 1)), np.uint8)
