"""An image read along rays through a boundary, where a rim becomes a nearly straight edge."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from irisstudio.core.arrays import Array, in_frame, log_levels, sample_reduced
from irisstudio.core.geometry import Boundary
from irisstudio.core.segmentation import Part, Segmentation

BLUR = {"pupil": 0.02, "limbus": 0.015}  # along the rays, in radii
GLINT_SIZE = {"pupil": 0.3, "limbus": 0.15}  # at most, in radii
GLINT_CONTRAST = 50  # grey levels above the surroundings
LEVEL_BINS = 48
BINS_A_SIDE = 64  # the spare ones keep the blur of one side's histogram out of the other's
NEAR_EYELID, MAYBE_COVERED = 0.4, 0.05  # the weight of the limbus off its flanks, with a known eyelid and without
FLANK_SINES = -0.7, 0.45  # from 44° below the eye's corners to 27° above them
PUPIL_BLUR = 1.15  # pupil radii, to which its edge spreads
HALF_RISE = {"pupil": 8.0, "limbus": 1.5}  # the slope of log grey per radius that counts as half an edge


def saturated(values: Array, half: float) -> Array:
    """The values squashed into -1 to 1, with `half` at 0.5, so a long faint edge outweighs a short strong one."""
    return np.asarray(values / (np.abs(values) + half))


def read_at(grey: Array, x: Array, y: Array, spacing: float) -> Array:
    """8-bit grey levels at points about `spacing` pixels apart, averaged first if that would skip detail."""
    times = max(0, math.floor(math.log2(max(spacing, 1e-6)) + 0.3))
    return sample_reduced(grey, x, y, times)


def without_glints(grey: Array, size: int) -> Array:
    """8-bit grey levels with bright spots under `size` pixels wide levelled, so that they do not pass for edges."""
    thinning = max(1, size // 3)
    thinned = np.ascontiguousarray(grey[::thinning, ::thinning])
    around = cv2.resize(cv2.medianBlur(thinned, 7), grey.shape[::-1])
    bright = (cv2.subtract(grey, around) > GLINT_CONTRAST) & (grey > 0.7 * grey.max())
    with_halo = cv2.dilate(bright.view(np.uint8), _odd_square(size // 2))
    levelled = cv2.morphologyEx(grey, cv2.MORPH_OPEN, _odd_square(size))
    return np.where(with_halo, levelled, grey)


def _odd_square(size: int) -> Array:
    return np.ones((size | 1, size | 1), np.uint8)


def evidence_for(levels: Array, inside: Array, outside: Array, on_left: Array) -> Array:
    """Region competition between the histograms of two samples of `levels`, from -1 (outside) to 1 (inside).

    It is (p_in - p_out) / (p_in + p_out), the bounded form of their log ratio. Left and right have histograms of
    their own, since lamps seldom light both alike.
    """
    scale = (LEVEL_BINS - 1) / (np.ptp(levels) + 1e-6)
    bins = np.rint((levels - levels.min()) * scale).astype(np.intp) + BINS_A_SIDE * on_left

    def histogram(chosen: Array) -> Array:
        return np.asarray(np.bincount(bins[chosen], minlength=2 * BINS_A_SIDE) / (1 + chosen.sum()))

    p_in, p_out = cv2.GaussianBlur(np.stack([histogram(inside), histogram(outside)]), (0, 1), 1.5)
    return np.asarray(((p_in - p_out) / (p_in + p_out + 1e-3))[bins])


def on_flanks(theta: Array) -> Array:
    """The angles at which eyelids seldom cover the limbus."""
    lowest, highest = FLANK_SINES
    return np.asarray((np.sin(theta) >= lowest) & (np.sin(theta) <= highest))


def rim_weights(theta: Array, part: Part, context: Segmentation) -> Array:
    """How far to trust the rim at each angle. Where an eyelid is unknown, it may be what lies there."""
    above, below = (MAYBE_COVERED if lid is None else NEAR_EYELID for lid in (context.upper, context.lower))
    return np.select([on_flanks(theta) | (part == "pupil"), np.sin(theta) > 0], [1.0, above], below)


@dataclass(frozen=True, eq=False)
class Rays:
    """Arrays of (rays, scales); scale 1 is on the boundary."""

    x: Array
    y: Array
    levels: Array
    in_frame: Array
    step: float

    @classmethod
    def through(cls, grey: Array, boundary: Boundary, theta: Array, scales: Array, part: Part) -> Self:
        step = float(scales[1] - scales[0])
        # Each ray is the mean of three, which quietens lashes and the iris's own texture.
        fan = (theta[:, None] + np.array([-1, 0, 1]) * (theta[1] - theta[0]) / 3).ravel()
        dx, dy = (boundary.points(fan) - (boundary.x, boundary.y)).T
        x, y = boundary.x + np.outer(dx, scales), boundary.y + np.outer(dy, scales)
        pixels = without_glints(read_at(grey, x, y, step * boundary.radius), round(GLINT_SIZE[part] / step))
        levels = log_levels(pixels).reshape(len(theta), 3, -1).mean(1)
        x, y = x[1::3], y[1::3]
        return cls(x, y, levels, in_frame(grey, x, y), step)

    def rise(self, part: Part) -> Array:
        """The outward gradient, from -1 to 1."""
        slope = np.gradient(cv2.GaussianBlur(self.levels, (0, 1), BLUR[part] / self.step), self.step, axis=1)
        return saturated(slope, HALF_RISE[part])

    def clear_of(self, context: Segmentation, part: Part) -> Array:
        """Which samples lie in the image, between the eyelids and, for the limbus, outside the pupil."""
        clear = self.in_frame & context.between_lids(self.x, self.y)
        clear = cv2.erode(clear.view(np.uint8), np.ones((1, 9), np.uint8)) > 0  # an eyelid's own edge is blurred
        if part == "limbus" and context.pupil and context.pupil.radius > 0:
            clear &= context.pupil.level(self.x, self.y) > PUPIL_BLUR**2
        return np.asarray(clear)
