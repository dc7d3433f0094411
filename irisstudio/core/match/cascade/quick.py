"""The cascade's quick look: a coarse code, compared whole at every rotation."""

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.match.cascade import packing
from irisstudio.core.match.cascade.lanes import count_ring
from irisstudio.core.match.cascade.packing import aligned, copy_turned, copy_words
from irisstudio.core.support.jit import kernel

WORDS = 2
COLUMNS = 128
SECTORS = 16  # they matter only to the layout
DEGREES_PER_SHIFT = 360 / COLUMNS


def coarse(code: Array) -> Array:
    """The sums of 2 x 2 points of an (8, 30, 256) code. Pooled, it bears the misalignment that nothing here undoes."""
    by_rows = code[:, 0::2] + code[:, 1::2]
    return np.asarray(by_rows[..., 0::2] + by_rows[..., 1::2])


def pack(code: Array) -> Array:
    """A coarse code as (2, 2, 128) words."""
    return packing.pack(code, WORDS, SECTORS)


def shifts_within(degrees: float) -> int:
    return min(round(degrees / DEGREES_PER_SHIFT), COLUMNS // 2)


@kernel
def scores(probe: Array, gallery: Array, reach: int) -> Array:
    """(n, shifts): agreeing less disagreeing bits, over the root of the bits compared, from -reach to reach."""
    shifts = 2 * reach + 1
    turned = aligned(2, WORDS, COLUMNS + 2 * reach * SECTORS)
    other = aligned(2, WORDS, COLUMNS)
    copy_turned(probe, SECTORS, -reach, turned, 0)
    found = np.empty((len(gallery), shifts), np.float32)
    counts = np.empty((2, SECTORS), np.int32)
    for n in range(len(gallery)):
        copy_words(gallery[n], other)
        for shift in range(shifts):
            count_ring(other, turned, 0, (shifts - 1 - shift) * SECTORS, counts)
            compared = differing = np.int32(0)
            for sector in range(SECTORS):
                compared = np.int32(compared + counts[0, sector])
                differing = np.int32(differing + counts[1, sector])
            found[n, shift] = np.float32(compared - 2 * differing) / np.sqrt(np.float32(compared + 1))
    return found


def best_turns(by_shift: Array, leads: Array) -> tuple[Array, Array]:
    """Each pair's best score, and its turn in columns of the full code, of which there are two to a shift.

    Ties go the way of the eye that `leads`, so that the order of a pair changes nothing.
    """
    pairs = np.arange(len(by_shift))
    last = by_shift.shape[1] - 1
    best = np.where(leads, by_shift.argmax(1), last - by_shift[:, ::-1].argmax(1))
    before, peak, after = (by_shift[pairs, np.clip(best + step, 0, last)] for step in (-1, 0, 1))
    # A parabola through the three tells whether the peak lies nearer to the half shift on one side.
    between = np.sign(after - before) * (2 * np.abs(after - before) > 2 * peak - (before + after))
    return peak, 2 * best - last + np.where((best == 0) | (best == last), 0, between).astype(np.intp)
