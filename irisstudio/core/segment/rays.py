"""An image read along rays through a boundary, where a rim becomes a nearly straight edge."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from irisstudio.core.arrays import Array, halve, sample
from irisstudio.core.geometry import Boundary
from irisstudio.core.segmentation import Part, Segmentation

BLUR = {"pupil": 0.02, "limbus": 0.025}  # along the rays, in radii
FULL_RISE = {"pupil": 8.0, "limbus": 2.0}  # the slope of log grey per radius that counts as a whole edge


def log_levels(grey: Array) -> Array:
    """On log grey levels an edge counts by its ratio, whatever the exposure."""
    return np.asarray(np.log(grey.astype(np.float32) + 8))


def read_at(grey: Array, x: Array, y: Array, spacing: float) -> Array:
    """8-bit grey levels at points about `spacing` pixels apart, averaged first if that would skip detail."""
    times = max(0, math.floor(math.log2(max(spacing, 1e-6)) + 0.3))
    return sample(halve(grey, times), x / 2**times, y / 2**times)


def without_glints(grey: Array, size: int) -> Array:
    """8-bit grey levels with bright spots under `size` pixels wide levelled, so that they do not pass for edges."""
    opened = cv2.morphologyEx(grey, cv2.MORPH_OPEN, np.ones((size | 1, size | 1), np.uint8))
    bright = cv2.dilate((cv2.subtract(grey, opened) > 50).view(np.uint8), np.ones((5, 5), np.uint8))
    return np.where(bright, opened, grey)


def rim_weights(theta: Array, part: Part, context: Segmentation) -> Array:
    """How far to trust the rim at each angle: where the eyelids are unknown, the limbus shows on its flanks."""
    if part == "pupil":
        return np.ones(len(theta))
    height = np.sin(theta)
    above, below = (0.05 if lid is None else 0.4 for lid in (context.upper, context.lower))
    return np.select([height > 0.45, height < -0.8], [above, below], 1.0)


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
        pixels = without_glints(
            read_at(grey, x, y, step * boundary.radius), round((0.3 if part == "pupil" else 0.15) / step)
        )
        levels = log_levels(pixels).reshape(len(theta), 3, -1).mean(1)
        x, y = x[1::3], y[1::3]
        return cls(x, y, levels, (x >= 0) & (y >= 0) & (x <= grey.shape[1] - 1) & (y <= grey.shape[0] - 1), step)

    def rise(self, part: Part) -> Array:
        """The outward gradient, from -1 to 1. It saturates, so a whole faint rim outweighs a short strong edge."""
        slope = np.gradient(cv2.GaussianBlur(self.levels, (0, 1), BLUR[part] / self.step), self.step, axis=1)
        return np.asarray(slope / (np.abs(slope) + FULL_RISE[part]))

    def clear_of(self, context: Segmentation, part: Part) -> Array:
        """Which samples lie in the image, between the eyelids and, for the limbus, outside the pupil."""
        clear = self.in_frame & context.between_lids(self.x, self.y)
        if part == "limbus" and context.pupil and context.pupil.radius > 0:
            clear &= context.pupil.level(self.x, self.y) > 1.15**2
        return np.asarray(clear)
