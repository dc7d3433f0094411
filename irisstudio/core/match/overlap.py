"""Whether two eyes share enough iris for a decision. Matchers that use no mask still ask this."""

import cv2
import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.match import gabor
from irisstudio.core.match.base import Templates
from irisstudio.core.normalize import Strip

LEAST_SHARED = 0.1  # of the strip
LEAST_CONTRAST = 0.5  # grey levels


def usable(strip: Strip) -> Array:
    """The strip's mask, less blank and saturated areas: those encode alike in every eye."""
    contrast = cv2.morphologyEx(strip.pixels, cv2.MORPH_GRADIENT, np.ones((1, 21), np.uint8))
    return np.asarray(strip.mask & (contrast > LEAST_CONTRAST))


def visible_bits(mask: Array) -> Array:
    """A strip-shaped mask at 512 points, packed: a template's array `visible`."""
    return np.packbits(gabor.on_grid(mask, gabor.grid_rows(8))[::4]).view(np.uint64)


def shared_share(probe: Templates, gallery: Templates) -> Array:
    """The share of the strip that is usable both in the probe and in each gallery eye, unturned."""
    both = np.bitwise_count(probe["visible"] & gallery["visible"])
    return np.asarray(both @ np.full(both.shape[1], 1 / (64 * both.shape[1]), np.float32))


def share_too_little(probe: Templates, gallery: Templates) -> Array:
    """True for each gallery eye that must stay undecided."""
    return shared_share(probe, gallery) < LEAST_SHARED
