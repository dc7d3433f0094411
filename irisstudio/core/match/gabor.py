"""Gabor phase and its iris code (Cremer 2012, 3.1.1 and 4.3.1). The thesis leaves the bank open."""

from functools import cache

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.normalize import COLUMNS, ROWS, local_mean

BANK = ((12.0, 2.0), (18.0, 2.5), (26.0, 3.0), (38.0, 3.5))
"""Each filter's wavelength along the angle and its spread along the radius, in strip pixels."""
BITS_PER_POINT = 2 * len(BANK)

CODE_COLUMNS = 256
COLUMN_STEP = COLUMNS // CODE_COLUMNS
DEGREES_PER_SHIFT = 360 / CODE_COLUMNS


def grid_rows(count: int) -> Array:
    """`count` strip rows, evenly spread but clear of both boundaries."""
    return np.rint(np.linspace(4, ROWS - 9, count)).astype(np.intp)


@cache
def _gains(bank: tuple[tuple[float, float], ...]) -> Array:
    """Each filter's one-sided frequency response along the angle, with no response to a constant."""
    frequency = np.fft.rfftfreq(COLUMNS)
    wavelength = np.array(bank)[:, :1]
    spread = 2 * (np.pi * 0.4 * wavelength) ** 2
    gains = np.exp(-spread * (frequency - 1 / wavelength) ** 2) - np.exp(-spread * (frequency**2 + wavelength**-2))
    return np.asarray(gains[:, None], np.float32)


@cache
def _radial_weights(bank: tuple[tuple[float, float], ...], rows: tuple[int, ...]) -> Array:
    """(filters, rows, 64): how much each row of the strip counts."""
    spreads = np.array(bank)[:, 1, None, None]
    weights = np.exp(-np.minimum(((np.arange(ROWS) - np.array(rows)[:, None]) / spreads) ** 2 / 2, 30))
    return np.asarray(weights / weights.sum(-1, keepdims=True), np.float32)


def responses(pixels: Array, rows: Array, bank: tuple[tuple[float, float], ...] = BANK, step: int = 1) -> Array:
    """(filters, rows, columns) complex Gabor responses on some rows of a strip, at every column or every second one.

    A response holds only the lower half of the frequencies, so a transform of half the length gives every second.
    """
    smoothed = _radial_weights(bank, tuple(rows.tolist())) @ pixels
    return np.fft.ifft(np.fft.rfft(smoothed, norm="forward") * _gains(bank), COLUMNS // step, norm="forward")


def quantise(response: Array) -> Array:
    """The phase quadrants of up to four filters (the first axis), packed in one byte a point."""
    bits = np.concatenate([response.real > 0, response.imag > 0])
    return np.asarray(np.packbits(bits, axis=0, bitorder="little")[0])


def iris_code(pixels: Array, rows: Array) -> Array:
    """(256, rows) bytes: the code at every second column."""
    return np.ascontiguousarray(quantise(responses(pixels, rows, step=COLUMN_STEP)).T)


def on_grid(values: Array, rows: Array) -> Array:
    """A strip-shaped array at the points of `iris_code`."""
    return np.ascontiguousarray(values[rows, ::COLUMN_STEP].T)


def clear_around(mask: Array) -> Array:
    """Where the middle of the filters lies on usable iris."""
    return local_mean(mask.astype(np.float32), 5, 11) > 0.8


def quality_bytes(quality: Array) -> Array:
    return np.asarray(np.rint(quality * 255), np.uint8)


def shifts_within(degrees: float) -> int:
    """How many code columns a search reaches to each side."""
    return min(round(degrees / DEGREES_PER_SHIFT), CODE_COLUMNS // 2)


def disagreement(code_a: Array, code_b: Array) -> Array:
    """The share of each point's bits that differ."""
    return np.asarray(np.bitwise_count(code_a ^ code_b) / BITS_PER_POINT)
