"""Stripes that belong to the sensor, such as mains hum in its rows. Strangers share them, so they must go."""

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.geometry import Boundary

STRETCHES = 15  # each row is read in so many stretches, and a stripe runs through them all
PIXELS_A_STRETCH = 6
ACROSS, ALONG = 1.2, 2.2  # the part of the image that is read, in iris radii from its centre
LONGEST_WAVE = 0.25  # in iris radii; the code ignores slower changes
IN_STEP = 0.82  # 1 if a wave has the same phase in every stretch; few clean images reach this
FAINTEST_WAVE = 0.5  # grey levels


def without_banding(grey: Array, limbus: Boundary) -> Array:
    """The 8-bit image less any stripes along its rows or its columns; the same array if it has none."""
    rows = _stripes(grey, limbus.x, limbus.y, limbus.radius)
    columns = _stripes(grey.T, limbus.y, limbus.x, limbus.radius)
    if not rows.any() and not columns.any():
        return grey
    return np.asarray(np.rint(grey - rows[:, None] - columns).clip(0, 255), np.uint8)


def _stripes(grey: Array, x: float, y: float, radius: float) -> Array:
    """The grey levels that each row gains from stripes; all zero if there are none."""
    stripes = np.zeros(len(grey), np.float32)
    rows = slice(max(round(y - ACROSS * radius), 0), max(round(y + ACROSS * radius), 0))
    part = grey[rows, max(round(x - ALONG * radius), 0) : max(round(x + ALONG * radius), 0)]
    if min(part.shape) < 2 * STRETCHES:
        return stripes
    count = STRETCHES * PIXELS_A_STRETCH
    picked = part.T[np.arange(count) * part.shape[1] // count]
    means = picked.reshape(STRETCHES, PIXELS_A_STRETCH, -1).sum(1, np.float32) / PIXELS_A_STRETCH
    if _has_common_wave(means, radius):
        pixels = part.astype(np.float32)
        width = min(LONGEST_WAVE * radius / 3, len(part))  # an iris far larger than its image would take minutes
        found = np.median(pixels - cv2.GaussianBlur(pixels, (1, 0), 0, sigmaY=width), 1)
        # Lines of lettering also make a wave, but to subtract it would put stripes between the letters.
        if _roughness(pixels - found[:, None]) < _roughness(pixels):
            stripes[rows] = found
    return stripes


def _roughness(pixels: Array) -> float:
    """The usual step from one row to the next. The root keeps a few large steps, such as edges, from counting much."""
    return float(np.sqrt(np.abs(np.diff(pixels, axis=0)) + 1).mean())


def _has_common_wave(means: Array, radius: float) -> bool:
    """Whether some wave across the rows keeps its phase through all of the (stretches, rows) grey levels."""
    length = cv2.getOptimalDFTSize(means.shape[1])
    # Differences between rows, since the levels themselves would jump where the transform wraps round.
    waves = np.fft.rfft(np.diff(means), length)
    frequency = np.fft.rfftfreq(length)
    in_step = np.abs((waves / (np.abs(waves) + 1e-3)).sum(0)) > IN_STEP * STRETCHES
    is_strong = np.abs(waves.sum(0)) > FAINTEST_WAVE * STRETCHES * length * np.sin(np.pi * frequency)
    return bool((in_step & is_strong & (frequency * LONGEST_WAVE * radius > 1)).any())
