"""Compiled local cross-correlation of unquantised Gabor phase (Cremer 2012, eq. 4.11 and 4.12).

A phase image is (rows, columns, filters) bytes, 256 to a turn. Phase wraps, so it is correlated as unit phasors:
every window has the same energy, and the normalised correlation is the mean cosine of the phase difference.

The kernels work on combs. A comb is one column of a row together with every column a whole number of windows further
on, side by side in memory, so that one plain loop does the same step for all the windows of a row.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.support.jit import kernel

_TURN = np.arange(256) * (2 * np.pi / 256)
_PHASOR = np.cos(_TURN).astype(np.float32), np.sin(_TURN).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Windows:
    """A grid of windows on a phase image, and how far each is searched to every side."""

    tops: Array
    lefts: range
    """A window may cross the seam."""
    height: int
    width: int
    reach_rows: int
    reach_columns: int


def phase_bytes(response: Array) -> Array:
    """The phase image of (filters, rows, columns) complex responses."""
    signed = np.rint(np.angle(response) * (128 / np.pi)).astype(np.int16)
    return np.ascontiguousarray(signed.transpose(1, 2, 0), np.uint8)


def phasors(phase: Array, shift: int, windows: Windows) -> tuple[Array, Array]:
    """Cosine and sine of what the windows and their search cover, `shift` columns along. Edge rows continue.

    Each is (rows, combs, length of a comb).
    """
    lefts = windows.lefts
    rows = np.arange(windows.tops[0] - windows.reach_rows, windows.tops[-1] + windows.height + windows.reach_rows)
    teeth = len(lefts) + (windows.width + 2 * windows.reach_columns) // lefts.step + 2
    columns = np.arange(teeth * lefts.step).reshape(teeth, -1).T + (lefts.start - windows.reach_columns + shift)
    covered = phase.take(rows, 0, mode="clip").take(columns, 1, mode="wrap").reshape(len(rows), lefts.step, -1)
    return _looked_up(covered, _PHASOR[0]), _looked_up(covered, _PHASOR[1])


def _looked_up(phase: Array, table: Array) -> Array:
    return np.asarray(cv2.LUT(phase.reshape(1, -1), table)).reshape(phase.shape)


def surfaces(a: tuple[Array, Array], b: tuple[Array, Array], windows: Windows, filters: int) -> Array:
    """(2, down, along, point rows, point columns, filters): A's windows in B at every displacement, and B's in A."""
    reaches = 2 * windows.reach_rows + 1, 2 * windows.reach_columns + 1
    result = np.zeros((2, *reaches, len(windows.tops), len(windows.lefts) * filters), np.float32)
    _correlate(*a, *b, windows.tops - windows.tops[0], windows.height, windows.width, filters, result)
    return result.reshape(*result.shape[:-1], -1, filters)


@kernel
def _correlate(
    cos_a: Array,
    sin_a: Array,
    cos_b: Array,
    sin_b: Array,
    tops: Array,
    height: int,
    width: int,
    filters: int,
    out: Array,
) -> None:
    """Moving B one way gives the same products as moving A the other way, so one set of sums serves both."""
    _, downs, alongs, _, _ = out.shape
    rows, combs, length = cos_a.shape
    top, left = downs // 2, alongs // 2
    above = np.zeros((rows + 1, combs, length), np.float32)
    for down in range(downs):
        for along in range(alongs):
            dy, dx = down - top, along - left
            _sum_products(cos_a, sin_a, cos_b, sin_b, dy, dx, filters, above)
            _mean_in_windows(above, tops + top, left, height, width, filters, out[0, down, along])
            _mean_in_windows(above, tops + top - dy, left - dx, height, width, filters, out[1, -1 - down, -1 - along])


@kernel
def _comb(column: int, combs: int, filters: int) -> tuple[int, np.uint64]:
    """The comb that holds a column, and where in it. The place is unsigned, or numba would not vectorise its loops."""
    return column % combs, np.uint64(column // combs * filters)


@kernel
def _sum_products(
    cos_a: Array, sin_a: Array, cos_b: Array, sin_b: Array, dy: int, dx: int, filters: int, above: Array
) -> None:
    """Fill `above` with running sums, down A's rows, of the cosine between A and B moved by (dy, dx)."""
    rows, combs, length = cos_a.shape
    first_row, first_column = max(-dy, 0), max(-dx, 0)
    above[first_row] = 0
    for column in range(first_column, first_column + combs):
        comb_a, start_a = _comb(column, combs, filters)
        comb_b, start_b = _comb(column + dx, combs, filters)
        for row in range(first_row, rows - max(dy, 0)):
            for k in range(np.uint64(length) - max(start_a, start_b)):
                a, b = (row, comb_a, start_a + k), (row + dy, comb_b, start_b + k)
                above[row + 1, comb_a, start_a + k] = above[a] + cos_a[a] * cos_b[b] + sin_a[a] * sin_b[b]


@kernel
def _mean_in_windows(above: Array, tops: Array, left: int, height: int, width: int, filters: int, out: Array) -> None:
    """Add up each window's columns. Neighbouring windows share whole spans, from one's left edge to the next's."""
    combs = above.shape[1]
    spans, rest = divmod(width, combs)
    size = np.uint64(out.shape[1])
    span = np.empty(out.shape[1] + spans * filters, np.float32)
    scale = np.float32(1 / (height * width))
    for i in range(len(tops)):
        top, bottom = tops[i], tops[i] + height
        span[:] = 0
        for column in range(left, left + combs):
            comb, start = _comb(column, combs, filters)
            for k in range(np.uint64(len(span))):
                span[k] += (above[bottom, comb, start + k] - above[top, comb, start + k]) * scale
        for each in range(spans):
            start = np.uint64(each * filters)
            for k in range(size):
                out[i, k] += span[start + k]
        for column in range(left + width - rest, left + width):
            comb, start = _comb(column, combs, filters)
            for k in range(size):
                out[i, k] += (above[bottom, comb, start + k] - above[top, comb, start + k]) * scale


def peaks(found: Array) -> Array:
    """(3, points, filters) of one way's `surfaces`: peak-to-sidelobe ratio, rows down and columns along."""
    downs, alongs, *_, filters = found.shape
    ratio, index = _peaks(found.reshape(downs * alongs, -1))
    return np.array([ratio, index // alongs - downs // 2, index % alongs - alongs // 2]).reshape(3, -1, filters)


@kernel
def _peaks(values: Array) -> tuple[Array, Array]:
    """Each column's highest value, in standard deviations above the column's mean, and the row that holds it."""
    count, size = values.shape
    highest = np.full(size, -2.0, np.float32)
    index = np.zeros(size, np.int32)
    total, squares = np.zeros(size, np.float32), np.zeros(size, np.float32)
    for place in range(count):
        for k in range(size):
            value = values[place, k]
            index[k] = np.int32(place) if value > highest[k] else index[k]
            highest[k] = max(highest[k], value)
            total[k] += value
            squares[k] += value * value
    for k in range(size):
        mean = total[k] / count
        highest[k] = (highest[k] - mean) / np.sqrt(max(squares[k] / count - mean * mean, 1e-4))
    return highest, index
