"""Patterns that two strangers can share: a watermark or a dirty sensor, and the print of a contact lens.

Both keep their place against the limbus, however wide the pupil is. So each eye also gets a simple code of two bands
that are laid out from the limbus alone: the ring that a lens covers, and the surroundings of the iris. It is
(2, 2, 256) uint32: by band, the signs and whether each is sure; a word holds one column, two bits a point.
"""

import math

import numpy as np

from irisstudio.core.arrays import Array, halve, sample
from irisstudio.core.geometry import Boundary, angles
from irisstudio.core.normalize import local_mean, padded
from irisstudio.core.support.jit import kernel, popcount

ROWS, COLUMNS, SECTORS = 16, 256, 16
_REACHES = np.concatenate([np.linspace(0.63, 0.97, ROWS + 1), np.linspace(1.1, 1.5, ROWS + 1)], dtype=np.float32)
_THETA = angles(COLUMNS)
LARGEST_RADIUS = 140  # pixels; a larger iris is reduced first
FAINTEST_STEP = 0.5  # grey levels
SLIDE = 2  # rows and columns by which a sector may be out of place
FEW_BITS = 60  # a sector with no more than this cannot agree by more than half


def encode(grey: Array, limbus: Boundary, mask: Array, dilation: float) -> Array:
    """`mask` is the strip's. It keeps lashes and eyelids, which one eye's images share, out of the ring."""
    centre = np.array([limbus.x, limbus.y], np.float32)
    spokes = (limbus.points(_THETA).astype(np.float32) - centre).T
    x, y = centre[:, None, None] + _REACHES[:, None] * spokes[:, None]
    inside = (x >= 0) & (y >= 0) & (x <= grey.shape[1] - 1) & (y <= grey.shape[0] - 1)
    depth = ((_REACHES[: ROWS + 1] - dilation) / (1 - dilation)).clip(0, 0.99)
    inside[: ROWS + 1] &= mask[(depth * len(mask)).astype(np.intp), :: mask.shape[1] // COLUMNS]
    times = max(0, math.ceil(math.log2(limbus.radius / LARGEST_RADIUS)))
    levels = sample(halve(grey, times), x / 2**times, y / 2**times).astype(np.float32)
    detail = levels - local_mean(levels, 1, 11)  # the edges that run round every iris are no pattern
    around = padded(detail, 0, 1)
    slopes = np.stack([around[:, 2:] - around[:, :-2], np.roll(detail, -1, 0) - detail], 1)
    bits = np.stack([slopes > 0, (np.abs(slopes) > FAINTEST_STEP) & inside[:, None]])
    by_band = bits.reshape(2, 2, ROWS + 1, 2, COLUMNS)[:, :, :ROWS].reshape(2, 2, 2 * ROWS, COLUMNS)
    words = np.packbits(np.ascontiguousarray(by_band.transpose(1, 0, 3, 2)), bitorder="little")
    return words.view("<u4").reshape(2, 2, COLUMNS)


@kernel
def agreement(probe: Array, gallery: Array, which: Array, turns: Array, leads: Array) -> Array:
    """(pairs, bands, sectors): agreeing less disagreeing bits over those compared, at each sector's best slide."""
    found = np.full((len(which), 2, SECTORS), -1, np.float32)
    turned, width = np.empty((2, COLUMNS + 2 * SLIDE), np.uint64), COLUMNS // SECTORS
    net, compared = np.empty(COLUMNS, np.int32), np.empty(COLUMNS, np.int32)
    for pair, n in enumerate(which):
        first, second = (probe, gallery[n]) if leads[n] else (gallery[n], probe)
        turn = turns[n] if leads[n] else -turns[n]
        for band in range(2):
            for plane in range(2):
                for k in range(COLUMNS + 2 * SLIDE):
                    word = second[band, plane, (k + turn - SLIDE) & (COLUMNS - 1)]
                    turned[plane, k] = np.uint64(word) << np.uint64(2 * SLIDE)
            for down in range(2 * SLIDE + 1):
                for along in range(2 * SLIDE + 1):
                    for k in range(COLUMNS):
                        at, bits = np.uint64(k + along), np.uint64(2 * down)
                        both = np.uint64(first[band, 1, k]) & turned[1, at] >> bits
                        wrong = (np.uint64(first[band, 0, k]) ^ turned[0, at] >> bits) & both
                        compared[k], net[k] = popcount(both), np.int64(popcount(both)) - 2 * np.int64(popcount(wrong))
                    for sector in range(SECTORS):
                        total, count = 0, FEW_BITS
                        for k in range(width):
                            total += net[np.uint64(sector * width + k)]
                            count += compared[np.uint64(sector * width + k)]
                        found[pair, band, sector] = max(found[pair, band, sector], total / count)
    return found
