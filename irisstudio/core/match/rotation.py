"""The search over rotations that the code matchers share."""

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.match.evidence import Curves, StripMap
from irisstudio.core.match.gabor import DEGREES_PER_SHIFT
from irisstudio.core.methods.base import setting
from irisstudio.core.normalize import ROWS


def rotation_setting() -> float:
    return setting(25.0, "Largest rotation searched, in degrees", within=(0, 180))


def lowest(by_shift: Array, degrees_per_shift: float = DEGREES_PER_SHIFT) -> tuple[Array, Array]:
    """Each row's lowest distance and its rotation, from (n, shifts) distances centred on no shift; inf is no result."""
    best = by_shift.argmin(1)
    distance = by_shift[np.arange(len(best)), best]
    found = np.isfinite(distance)
    rotation = (best - by_shift.shape[1] // 2) * degrees_per_shift
    return np.where(found, distance, np.nan).astype(np.float32), np.where(found, rotation, 0).astype(np.float32)


def best_shift(by_shift: Array) -> int:
    """The shift of one pair's lowest distance."""
    _, shifts = lowest(by_shift[None], degrees_per_shift=1)
    return int(shifts[0])


def rotation_curve(by_shift: Array, degrees_per_shift: float = DEGREES_PER_SHIFT, label: str = "Distance") -> Curves:
    degrees = (np.arange(len(by_shift)) - len(by_shift) // 2) * degrees_per_shift
    distances = np.where(np.isfinite(by_shift), by_shift, np.nan)
    return Curves(
        "Distance against rotation", "Rotation (°)", label, {"distance": (degrees, distances)}, kind="rotation"
    )


def disagreement_map(share: Array, rows: Array) -> StripMap:
    """A strip's map of the (columns, rows) shares of differing bits, which are NaN where unused.

    Each strip row shows its nearest code row.
    """
    nearest = np.abs(np.arange(ROWS)[:, None] - rows).argmin(1)
    return StripMap("Share of bits that disagree", share.T[nearest], 0.0, 1.0)
