"""Grey levels along circles, and their bands (Kim and Cho, 3.1 and 3.2)."""

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur
from irisstudio.core.match import gabor
from irisstudio.core.normalize import COLUMNS, ROWS, padded

SAMPLES = gabor.CODE_COLUMNS
ILLUMINATION_SIGMA = 4  # strip pixels


def equalised(pixels: Array) -> Array:
    """Each value's rank among all, from 0 to 1."""
    levels = np.rint(4 * (pixels - pixels.min())).astype(np.intp)
    counts = np.bincount(levels.ravel())
    return np.asarray(((counts.cumsum() - counts / 2) / pixels.size).astype(np.float32)[levels])


def along_circles(pixels: Array, circles: int) -> Array:
    """(circles, 512) signals of a strip, with its illumination levelled and its histogram equalised."""
    small = cv2.resize(pixels, (COLUMNS // 4, ROWS // 4), interpolation=cv2.INTER_AREA)
    light = blur(padded(small, 0, 4), ILLUMINATION_SIGMA / 4)[:, 4:-4]
    even = equalised(pixels - cv2.resize(light, (COLUMNS, ROWS)))
    return np.asarray(cv2.GaussianBlur(even, (1, 5), 1.2)[gabor.grid_rows(circles)])


def smoothed_signals(signals: Array, sigma: float) -> Array:
    """Closed signals of 512 columns through a Gaussian of `sigma` columns, at every second column."""
    gain = np.exp(-2 * (np.pi * sigma * np.fft.rfftfreq(COLUMNS)) ** 2)
    return np.fft.irfft(np.fft.rfft(signals) * gain)[:, :: gabor.COLUMN_STEP]


def bands(pixels: Array, circles: int, coarse: float, fine: float) -> tuple[Array, Array]:
    """The low-pass signals f0, less each circle's mean, and the band f1 - f0."""
    signals = along_circles(pixels, circles)
    low = smoothed_signals(signals, coarse)
    return low - low.mean(1, keepdims=True), smoothed_signals(signals, fine) - low


def outside_top(degrees: float) -> Array:
    """512 columns: False in the sector of this width above the pupil."""
    return np.asarray(np.abs(np.arange(COLUMNS) * (360 / COLUMNS) - 90) >= degrees / 2)


def shown_circles(circles: int) -> list[int]:
    """The circles whose signals serve as evidence: one near the pupil, one in the middle."""
    return [circles // 5, circles // 2]
