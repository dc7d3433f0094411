"""Artefacts that no segmenter masks, laid over a finished image: something worth labelling in Texture."""

import numpy as np

from irisstudio.core.arrays import Array, blur
from irisstudio.core.geometry import Boundary

BLOT_SIZE = 1 / 25  # of the iris's radius


def with_mirrored_scene(image: Array, limbus: Boundary, seed: int, strength: float = 30.0) -> tuple[Array, Array]:
    """An 8-bit image with leaves outside a window mirrored in one side of the cornea, and the mask of that side.

    The scene is another for each seed, and adds `strength` grey levels where it is bright.
    """
    rng = np.random.default_rng([4, seed])
    x, y = np.meshgrid(np.arange(image.shape[1]), np.arange(image.shape[0]))
    towards_window = rng.normal(0, 0.3) + np.pi * rng.integers(2)
    along = (x - limbus.x) * np.cos(towards_window) + (y - limbus.y) * np.sin(towards_window)
    covered = (along > rng.uniform(-0.3, 0.1) * limbus.radius) & (limbus.level(x, y) < 1)
    is_bright = blur(rng.standard_normal(image.shape[:2], np.float32), BLOT_SIZE * limbus.radius) > 0
    light = strength * (covered & is_bright)
    spoiled = image + (light if image.ndim == 2 else light[..., None])
    return np.clip(np.rint(spoiled), 0, 255).astype(np.uint8), covered
