"""The eight features of a strip pixel in Proença and Alexandre's noise classifier (section 3.1)."""

from functools import cache

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.normalize import COLUMNS, ROWS, padded

FEATURES = ("row", "column", "entropy", "ASM", "energy", "contrast", "inertia", "phase congruency")
WINDOW = 7
LEVELS = 16
WAVELENGTHS = (6.0, 15.0, 38.0, 95.0)
BANDWIDTH = 0.55  # of a log-Gabor filter: its deviation over its centre frequency

_HALF = WINDOW // 2
_SIDES = np.r_[-48:16, 240:304]  # just below 3 and 9 o'clock, which eyelids reach last


def features(pixels: Array) -> Array:
    """(8, 64, 512) from a strip's grey levels. No mask is used."""
    grey = padded(_relative(pixels), _HALF, _HALF)
    square = np.ones((WINDOW, WINDOW), np.uint8)
    steps = np.square(np.gradient(grey)).sum(0)
    statistics = (
        *_histogram_statistics(grey),
        np.log(cv2.blur(grey * grey, square.shape) + 1e-3),
        np.log(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, square) + 0.02),
        np.log(cv2.blur(steps, square.shape) + 1e-5),
    )
    inside = [each[_HALF:-_HALF, _HALF:-_HALF] for each in statistics]
    rows, columns = np.indices((ROWS, COLUMNS))
    return np.stack([rows, columns, *inside, phase_congruency(pixels)], dtype=np.float32)


def _relative(pixels: Array) -> Array:
    """Grey levels as a ratio to the iris's own, so that exposure, lighting and the sensor's contrast matter less."""
    by_row = cv2.blur(np.median(pixels[:, _SIDES], 1, keepdims=True), (1, 9))
    ratio = (pixels + 20) / (by_row + 20)
    by_column = np.clip(np.median(ratio[4:20], 0, keepdims=True), 0.85, 1.15)
    ratio /= cv2.GaussianBlur(padded(by_column, 0, 90), (181, 1), 30)[:, 90:-90]
    roughness = np.abs(np.diff(ratio[8:56:2, _SIDES[::3]])).mean() + 0.01
    return np.asarray(np.maximum(1 + (ratio - 1) * np.sqrt(0.04 / roughness), 0), np.float32)


def _histogram_statistics(grey: Array) -> tuple[Array, Array]:
    """Entropy and angular second moment of the grey levels in each window."""
    levels = np.clip(grey * (LEVELS / 2), 0, LEVELS - 1).astype(np.uint8)
    shares = np.arange(256, dtype=np.float32) / WINDOW**2
    surprise = -shares * np.log2(np.maximum(shares, 1e-9))
    entropy, moment = np.zeros((2, *grey.shape), np.float32)
    for level in range(LEVELS):
        counts = cv2.boxFilter((levels == level).view(np.uint8), -1, (WINDOW, WINDOW), normalize=False)
        entropy += cv2.LUT(counts, surprise)
        moment += cv2.LUT(counts, shares * shares)
    return entropy, moment


@cache
def _monogenic_filters() -> tuple[Array, Array]:
    """Log-Gabor gains at each scale, and the Riesz transform, for a strip with its mirror image below it."""
    down = np.fft.fftfreq(2 * ROWS)[:, None]
    along = np.fft.fftfreq(COLUMNS)
    radius = np.maximum(np.hypot(down, along), 1e-9)
    off_centre = np.log(radius * np.array(WAVELENGTHS)[:, None, None])
    gains = np.exp(-(off_centre**2) / (2 * np.log(BANDWIDTH) ** 2))
    return gains.astype(np.float32), ((1j * along - down) / radius).astype(np.complex64)


def phase_congruency(pixels: Array) -> Array:
    """0 to 1: local energy over the sum of the scales' amplitudes, which peaks on edges and lines of any contrast."""
    gains, riesz = _monogenic_filters()
    bands = np.fft.fft2(np.concatenate([pixels, pixels[::-1]]).astype(np.float32)) * gains
    even, odd = (np.fft.ifft(np.fft.ifft(each, axis=1)[:, :ROWS]) for each in (bands, bands * riesz))
    amplitudes = np.hypot(even.real, np.abs(odd)).sum(0)
    return np.asarray(np.hypot(even.real.sum(0), np.abs(odd.sum(0))) / (amplitudes + 1), np.float32)
