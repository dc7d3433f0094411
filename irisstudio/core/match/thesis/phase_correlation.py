"""Compiled local cross-correlation of unquantised Gabor phase (Cremer 2012, eq. 4.11 and 4.12).

A phase image is (rows, columns, filters) bytes, 256 to a turn. Phase wraps, so it is correlated as unit phasors:
every window has the same energy, and the normalised correlation is the mean cosine of the phase difference.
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
    lefts: Array
    """Rising, and within one turn; a window may cross the seam."""
    height: int
    width: int
    reach_rows: int
    reach_columns: int


def phase_bytes(response: Array) -> Array:
    """The phase image of (filters, rows, columns) complex responses."""
    signed = np.rint(np.angle(response) * (128 / np.pi)).astype(np.int16)
    return np.ascontiguousarray(signed.transpose(1, 2, 0), np.uint8)


def phasors(phase: Array, shift: int, windows: Windows) -> tuple[Array, Array]:
    """Cosine and sine of what the windows and their search cover, `shift` columns along. Edge rows continue."""
    rows = np.arange(windows.tops[0] - windows.reach_rows, windows.tops[-1] + windows.height + windows.reach_rows)
    columns = np.arange(
        windows.lefts[0] - windows.reach_columns, windows.lefts[-1] + windows.width + windows.reach_columns
    )
    covered = phase.take(rows, 0, mode="clip").take(columns + shift, 1, mode="wrap").reshape(len(rows), -1)
    return cv2.LUT(covered, _PHASOR[0]), cv2.LUT(covered, _PHASOR[1])


def surfaces(a: tuple[Array, Array], b: tuple[Array, Array], windows: Windows, filters: int) -> Array:
    """(down, along, point rows, point columns, filters): each window of A against B at every displacement."""
    tops = windows.tops - windows.tops[0]
    lefts = windows.lefts - windows.lefts[0]
    result = np.empty(
        (2 * windows.reach_rows + 1, 2 * windows.reach_columns + 1, len(tops), len(lefts), filters), np.float32
    )
    _correlate(*a, *b, tops, lefts, windows.height, windows.width, result)
    return result


@kernel
def _correlate(
    cos_a: Array,
    sin_a: Array,
    cos_b: Array,
    sin_b: Array,
    tops: Array,
    lefts: Array,
    height: int,
    width: int,
    out: Array,
) -> None:
    """Running sums down the rows and then along them give every window's sum by two subtractions."""
    downs, alongs, _, _, filters = out.shape
    rows = tops[-1] + height
    size = (lefts[-1] + width) * filters
    top, left = downs // 2, alongs // 2 * filters
    above = np.zeros((rows + 1, size), np.float32)
    before = np.zeros(size + filters, np.float32)
    scale = np.float32(1 / (height * width))
    for down in range(downs):
        for along in range(alongs):
            for row in range(rows):
                ca, sa = cos_a[row + top, left:], sin_a[row + top, left:]
                cb = cos_b[row + down, along * filters :]
                sb = sin_b[row + down, along * filters :]
                previous = above[row]
                current = above[row + 1]
                for k in range(size):
                    current[k] = previous[k] + ca[k] * cb[k] + sa[k] * sb[k]
            for i in range(len(tops)):
                upper = above[tops[i]]
                lower = above[tops[i] + height]
                sums = before[filters:]
                for k in range(size):
                    sums[k] = before[k] + (lower[k] - upper[k])
                found = out[down, along, i]
                for j in range(len(lefts)):
                    start = np.uint64(lefts[j] * filters)
                    end = np.uint64((lefts[j] + width) * filters)
                    for f in range(filters):
                        found[j, f] = (before[end + np.uint64(f)] - before[start + np.uint64(f)]) * scale


def peaks(found: Array) -> Array:
    """(3, points, filters) from `surfaces`: the peak-to-sidelobe ratio, and the peak's rows down and columns along."""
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
