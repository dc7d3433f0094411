"""How steady each bit of the iris code is over the images of one eye (Cremer 2012, 3.2.2)."""

from collections.abc import Sequence

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.match import gabor
from irisstudio.core.normalize import ROWS, Strip

ROTATION = 30.0  # degrees searched to each side

_ROWS = np.arange(ROWS)


def aligned_code(reference: Strip, other: Strip) -> tuple[Array, int]:
    """The other strip's (256, 64) code, turned to where it best matches the reference, and by how many columns."""
    fixed = gabor.iris_code(reference.pixels, _ROWS)
    fixed_mask = gabor.on_grid(reference.mask, _ROWS)
    code = gabor.iris_code(other.pixels, _ROWS)
    mask = gabor.on_grid(other.mask, _ROWS)

    def distance(shift: int) -> float:
        shared = fixed_mask & np.roll(mask, shift, 0)
        differing = np.bitwise_count(fixed ^ np.roll(code, shift, 0))
        return float(differing[shared].mean()) if shared.any() else np.inf

    reach = gabor.shifts_within(ROTATION)
    smallest_first = sorted(range(-reach, reach + 1), key=abs)  # so that it wins a tie
    shift = min(smallest_first, key=distance)
    return np.roll(code, shift, 0), shift * gabor.COLUMN_STEP


def bit_stability(reference: Strip, others: Sequence[Strip]) -> Array:
    """64 x 512 on the reference's strip: eq. 3.4, |ones - zeros| / images, as the mean over each point's bits."""
    aligned = [aligned_code(reference, each)[0] for each in others]
    codes = np.array([gabor.iris_code(reference.pixels, _ROWS), *aligned])
    ones = np.unpackbits(codes[..., None], -1, gabor.BITS_PER_POINT, "little").mean(0)
    by_point = np.abs(2 * ones - 1).mean(-1).T
    return np.asarray(np.repeat(by_point, gabor.COLUMN_STEP, 1), np.float32)
