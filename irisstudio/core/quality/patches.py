"""Labelled patches of texture."""

import uuid
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.normalize import ROWS, Strip, to_image, to_strip
from irisstudio.core.quality.gmm import PATCH_ROWS, features, window_mean
from irisstudio.core.segmentation import Segmentation


@dataclass(frozen=True)
class Patch:
    """An 11 x 51 window of the strip. Its centre is kept in image coordinates, so it stays on its piece of iris."""

    x: float
    y: float
    label: str = "high"
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def on_strip(cls, segmentation: Segmentation, row: float, column: float, label: str = "high") -> Self:
        x, y = to_image(segmentation, np.clip(row, PATCH_ROWS // 2, ROWS - 1 - PATCH_ROWS // 2), np.array(column))
        return cls(float(x), float(y), label)

    def position(self, segmentation: Segmentation) -> tuple[float, float] | None:
        """Strip row and column, or None if the boundaries now leave the patch off the ring."""
        row, column = to_strip(segmentation, np.array(self.x), np.array(self.y))
        return (float(row), float(column)) if -0.5 <= row <= ROWS - 0.5 else None


def suggest(strip: Strip, label: str, rng: np.random.Generator) -> tuple[int, int] | None:
    """Row and column of a patch that the mask and the texture mark as of a class, if the strip has one."""
    _, mean, variance, _ = observed = features(strip)
    clear = window_mean(strip.mask.astype(np.float32)) > 0.999
    spoiled = strip.iris & ~strip.mask
    bright = observed[0] > np.median(mean)
    if label in ("high", "low"):
        texture = window_mean(np.sqrt(variance))
        # The very strongest "texture" is the pupil's edge or a missed lash.
        low, high = np.quantile(texture[clear], (0.5, 0.9) if label == "high" else (0, 0.25)) if clear.any() else (0, 0)
        candidates: Array = clear & (texture >= low) & (texture <= high)
    else:
        region, share = {
            "eyelid": (strip.in_frame & ~strip.iris, 0.9),
            "eyelash": (spoiled & ~bright, 0.25),
            "reflection": (spoiled & bright, 0.1),
        }[label]
        candidates = window_mean(region.astype(np.float32)) > share
    places = np.argwhere(candidates[PATCH_ROWS // 2 : -(PATCH_ROWS // 2)])
    if not len(places):
        return None
    row, column = places[rng.integers(len(places))].tolist()
    return row + PATCH_ROWS // 2, column
