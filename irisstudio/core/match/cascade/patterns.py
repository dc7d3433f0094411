"""Patterns that two strangers can share: a watermark or a dirty sensor, and the print of a contact lens.

Both keep their place against the limbus, however wide the pupil is. So each eye also gets a simple code of three bands
that are laid out from the limbus alone: the centre that a lens leaves clear, the ring that it covers, and the
surroundings of the iris. It is (3, 2, 256) uint32: by band, the signs and whether each is sure; a word holds one
column, two bits a point.
"""

import math

import cv2
import numpy as np

from irisstudio.core.arrays import Array, halve, median, sample
from irisstudio.core.geometry import Boundary, angles
from irisstudio.core.normalize import local_mean, padded
from irisstudio.core.support.jit import kernel, popcount

ROWS, COLUMNS, SECTORS = 16, 256, 16
BANDS = (0.24, 0.58), (0.63, 0.97), (1.1, 1.5)  # in iris radii
_REACHES = np.concatenate([np.linspace(*band, ROWS + 1) for band in BANDS], dtype=np.float32)
_IN_THE_IRIS, _IN_THE_RING = slice(2 * (ROWS + 1)), slice(ROWS + 1, 2 * (ROWS + 1))
PUPIL_MARGIN = 0.06  # of the way to the limbus; all pupils' edges look alike
_THETA = angles(COLUMNS)
LARGEST_RADIUS = 140  # pixels; a larger iris is reduced first
FAINTEST_STEP = 0.5  # grey levels
SLIDE = 2  # rows and columns by which a sector may be out of place
FEW_BITS = 60  # a sector with no more than this cannot agree by more than half


def encode(grey: Array, limbus: Boundary, mask: Array, dilation: float) -> tuple[Array, float]:
    """The bands' code, and the ring's contrast, which any pattern raises.

    `mask` is the strip's. It keeps lashes and eyelids, which one eye's images share, out of the iris's bands.
    """
    centre = np.array([limbus.x, limbus.y], np.float32)
    spokes = (limbus.points(_THETA).astype(np.float32) - centre).T
    x, y = centre[:, None, None] + _REACHES[:, None] * spokes[:, None]
    inside = (x >= 0) & (y >= 0) & (x <= grey.shape[1] - 1) & (y <= grey.shape[0] - 1)
    depth = (_REACHES[_IN_THE_IRIS] - dilation) / (1 - dilation)
    strip_rows = (depth.clip(0, 0.99) * len(mask)).astype(np.intp)
    inside[_IN_THE_IRIS] &= mask[strip_rows, :: mask.shape[1] // COLUMNS] & (depth > PUPIL_MARGIN)[:, None]
    times = max(0, math.ceil(math.log2(limbus.radius / LARGEST_RADIUS)))
    levels = sample(halve(grey, times), x / 2**times, y / 2**times).astype(np.float32)
    detail = levels - local_mean(levels, 1, 11)  # the edges that run round every iris are no pattern
    around = padded(detail, 0, 1)
    slopes = np.stack([around[:, 2:] - around[:, :-2], np.roll(detail, -1, 0) - detail], 1)
    bits = np.stack([slopes > 0, (np.abs(slopes) > FAINTEST_STEP) & inside[:, None]])
    by_band = bits.reshape(2, len(BANDS), ROWS + 1, 2, COLUMNS)[:, :, :ROWS].reshape(2, len(BANDS), 2 * ROWS, COLUMNS)
    words = np.packbits(np.ascontiguousarray(by_band.transpose(1, 0, 3, 2)), bitorder="little")
    return words.view("<u4").reshape(len(BANDS), 2, COLUMNS), _contrast(slopes[_IN_THE_RING], inside[_IN_THE_RING])


def _contrast(slopes: Array, usable: Array) -> float:
    """The usual size of the slopes, in grey levels."""
    sample = cv2.blur(np.abs(slopes).sum(1), (5, 5))[usable][::3]
    return FAINTEST_STEP + median(sample)


@kernel
def agreement(probe: Array, gallery: Array, which: Array, turns: Array, leads: Array) -> Array:
    """(pairs, bands, sectors): agreeing less disagreeing bits over those compared, at each sector's best slide."""
    found = np.full((len(which), len(BANDS), SECTORS), -1, np.float32)
    turned, width = np.empty((2, COLUMNS + 2 * SLIDE), np.uint64), COLUMNS // SECTORS
    net, compared = np.empty(COLUMNS, np.int32), np.empty(COLUMNS, np.int32)
    for pair, n in enumerate(which):
        first, second = (probe, gallery[n]) if leads[n] else (gallery[n], probe)
        turn = turns[n] if leads[n] else -turns[n]
        for band in range(len(BANDS)):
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
