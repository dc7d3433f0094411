"""How far two strangers' codes agree by chance.

That is further where neighbouring bits repeat each other, and where more pieces can each slide to their best fit.
`recipes/chance.py` measures the two exponents.
"""

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.support.jit import kernel, popcount

NEAR_ROWS, NEAR_COLUMNS = 2, 5  # in the coarse code; bits further apart are all but independent
USUAL_REDUNDANCY = 4.0  # of a sharp infrared image
# 0.5 in theory. The trained code already goes quiet where it is unsure, and 0.35 evens out the train sets' tails best.
EXPONENT = 0.35
# The strangers' tail grows as this power of the iris that they share.
AREA_EXPONENT, USUAL_AREA = 0.18, 0.75
LEAST_AREA = 0.3  # a smaller one earns no more, since what is left of such eyes is mostly lashes


def weight(coarse_code: Array) -> float:
    """What an eye's scores are multiplied by, so that blurred images do not match more often by chance."""
    _, rows, _ = coarse_code.shape
    row_bits = (1 << np.arange(NEAR_ROWS, NEAR_ROWS + rows, dtype=np.uint32))[:, None]
    signs, sure = ((bits * row_bits).sum(1, np.uint32) for bits in (coarse_code > 0, coarse_code != 0))
    return float((_redundancy(signs, sure) / USUAL_REDUNDANCY) ** -EXPONENT)


def pair_weight(first: Array, second: Array) -> Array:
    """Chance agreement needs repetition in both codes, so the one with less of it sets the scale."""
    return np.asarray(np.maximum(first, second))


def area_weight(shared: Array) -> Array:
    """What a pair's score is multiplied by, so that a threshold means the same for half-closed and open eyes."""
    return np.asarray((np.maximum(shared, LEAST_AREA) / USUAL_AREA) ** -AREA_EXPONENT)


@kernel
def _redundancy(signs: Array, sure: Array) -> float:
    """The sum of a bit's squared correlations with itself and its neighbours, in all filters; 1 if there are none.

    The arrays are (filters, columns), with a bit for each row.
    """
    filters, columns = signs.shape
    total, bits = 0.0, 0
    for one in range(filters):
        for column in range(columns):
            bits += popcount(sure[one, column])
        for other in range(filters):
            for down in range(2 * NEAR_ROWS + 1):
                for along in range(NEAR_COLUMNS + 1):
                    net = np.int32(0)
                    for column in range(columns - NEAR_COLUMNS):
                        at = np.uint64(column + along)
                        both = np.uint32(sure[one, column] & (sure[other, at] << NEAR_ROWS >> down))
                        wrong = np.uint32(both & (signs[one, column] ^ (signs[other, at] << NEAR_ROWS >> down)))
                        net = np.int32(net + popcount(both) - 2 * popcount(wrong))
                    total += float(net) ** 2 * (2 if along else 1)  # the other way round gives the same
    return max(filters * total / (bits + 1) ** 2, 1.0)
