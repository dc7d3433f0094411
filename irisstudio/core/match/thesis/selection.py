"""The compiled Hamming distance on the N best of M points by pair quality (Cremer 2012, 5.2)."""

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.support.jit import kernel, popcount


@kernel
def _turned(ring: Array, shift: int, rows: int, size: int) -> Array:
    """The grid's points after a shift. `ring` is (phases, 2 M): the columns of each phase, twice over."""
    phases = len(ring)
    start = (shift // phases) % (size // rows) * rows
    points: Array = ring[shift % phases, start : start + size]
    return points


@kernel
def _count_from(quality: Array, level: int) -> int:
    floor = np.uint8(level)
    total = np.uint16(0)
    for k in range(len(quality)):
        total = np.uint16(total + np.uint16(quality[k] >= floor))
    return int(total)


@kernel
def _cutoff(quality: Array, wanted: int, guess: int) -> int:
    """The highest level that `wanted` points reach. Neighbouring rotations differ little, so try near `guess` first."""
    low, high = max(guess - 1, 0), min(guess + 3, 256)
    if _count_from(quality, low) < wanted:
        low, high = 0, low
    elif high < 256 and _count_from(quality, high) >= wanted:
        low, high = high, 256
    while high - low > 1:
        middle = (low + high) // 2
        if _count_from(quality, middle) >= wanted:
            low = middle
        else:
            high = middle
    return low


@kernel
def selected_hamming(
    code: Array, quality: Array, codes: Array, qualities: Array, wanted: Array, rows: int, reach: int
) -> Array:
    """(n, shifts) Hamming distances on each pair's `wanted` best points, chosen again at each shift.

    Each eye takes half of the shift, and points tied for the last place share it, so A and B can swap.
    """
    size = code.shape[1] // 2
    result = np.empty((len(codes), 2 * reach + 1), np.float32)
    lower, errors = np.empty(size, np.uint8), np.empty(size, np.uint8)
    for n in range(len(codes)):
        level = 128
        for shift in range(-reach, reach + 1):
            back = -shift // 2
            code_a = _turned(code, back, rows, size)
            code_b = _turned(codes[n], back + shift, rows, size)
            quality_a = _turned(quality, back, rows, size)
            quality_b = _turned(qualities[n], back + shift, rows, size)
            for k in range(size):
                lower[k] = min(quality_a[k], quality_b[k])
                errors[k] = popcount(np.uint8(code_a[k] ^ code_b[k]))
            level = _cutoff(lower, wanted[n], level)
            floor = np.uint8(level)
            above = tied = wrong_above = wrong_tied = np.uint16(0)
            for k in range(size):
                above = np.uint16(above + np.uint16(lower[k] > floor))
                tied = np.uint16(tied + np.uint16(lower[k] == floor))
                wrong_above = np.uint16(wrong_above + errors[k] * np.uint16(lower[k] > floor))
                wrong_tied = np.uint16(wrong_tied + errors[k] * np.uint16(lower[k] == floor))
            result[n, shift + reach] = (wrong_above + wrong_tied * (wanted[n] - above) / tied) / (8 * wanted[n])
    return result
