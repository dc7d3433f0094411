"""A pair's quality, and the points that it selects (Cremer 2012, 4.3.3 and 5.4). Free of compiled kernels."""

import numpy as np

from irisstudio.core.arrays import Array

BAND_EDGES = (0.13, 0.26, 0.39, 0.52)
"""The GlobQ1 values that part the thesis's five categories of pair."""
BAND_SHARES = (0.4, 0.4, 0.5, 0.6, 0.7)
"""N/M in each category (Table 5.4)."""
COUNTED_LEVELS = {2: 0.2, 3: 0.1, 4: 0.05}
"""GlobQ2 to 4 count the points above these."""


def adaptive_share(glob_q1: Array) -> Array:
    return np.asarray(np.array(BAND_SHARES)[np.searchsorted(BAND_EDGES, glob_q1)])


def points_wanted(glob_q1: Array, share: float | None, points: int) -> Array:
    """N for each pair: a fixed share of the M points, or with None the share for the pair's GlobQ1."""
    shares = adaptive_share(glob_q1) if share is None else np.full(len(glob_q1), share)
    return np.asarray(np.maximum(np.rint(shares * points), 1), np.int64)


def best_points(pair_quality: Array, count: int) -> Array:
    """True at the `count` points of highest quality."""
    chosen = np.zeros(pair_quality.size, bool)
    chosen[np.argsort(pair_quality, None, kind="stable")[pair_quality.size - count :]] = True
    return chosen.reshape(pair_quality.shape)
