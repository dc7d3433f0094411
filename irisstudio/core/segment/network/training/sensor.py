"""Random faults of lighting, optics and sensor, which stand in for other cameras."""

import math

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur
from irisstudio.core.synthetic.parts import noise


def degraded(pixels: Array, radius: float, rng: np.random.Generator, harsh: bool) -> Array:
    """An 8-bit view as another camera might have taken it. `radius` is the iris's, in its pixels."""
    size = len(pixels)
    pixels = _exposed(pixels, rng, harsh)
    pixels = _blurred(pixels, radius, rng, harsh)
    coarse = size
    if harsh and rng.random() < 0.25:  # an iris of few pixels
        coarse = min(size, round(size * rng.uniform(11, 45) / radius))
        pixels = cv2.resize(pixels, (coarse, coarse), interpolation=cv2.INTER_AREA)
    pixels = pixels + noise((coarse, coarse), rng.uniform(1, 3), rng) * rng.exponential(1.7 if harsh else 0.5)
    levels = pixels.clip(0, 255).astype(np.uint8)
    if harsh and rng.random() < 0.15:
        _, packed = cv2.imencode(".jpg", levels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 85))])
        levels = np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
    return cv2.resize(levels, (size, size))


def _exposed(pixels: Array, rng: np.random.Generator, harsh: bool) -> Array:
    strength = 1.0 if harsh else 0.35
    size = len(pixels)
    light = np.exp(noise((size, size), size * rng.uniform(0.3, 0.8), rng) * rng.uniform(0, 0.3 * strength))
    pixels = cv2.pow(np.maximum(pixels * light, 0) / 255, math.exp(rng.normal(0, 0.3 * strength)))
    exposure = 1 + strength * rng.uniform(-0.5, 0.4)
    haze = strength * rng.uniform(-8, 20)
    if harsh and rng.random() < 0.3:
        exposure = rng.uniform(0.2, 0.55)
        haze = rng.uniform(30, 130) if rng.random() < 0.5 else rng.uniform(0, 10)  # washed out, or dark
    return np.asarray(np.minimum(pixels, 1.15) * (255 * exposure) + haze)


def _blurred(pixels: Array, radius: float, rng: np.random.Generator, harsh: bool) -> Array:
    chance = rng.random()
    if chance < 0.35:
        return blur(pixels, 0.4 + radius * rng.uniform(0, 0.035 if harsh else 0.006))
    if harsh and chance < 0.42:  # motion
        reach = 1 + int(radius * rng.uniform(0.02, 0.07))
        step = np.rint(rng.uniform(-reach, reach, 2)).astype(int)
        streak = np.zeros((2 * reach + 1,) * 2, np.float32)
        cv2.line(streak, (reach - step).tolist(), (reach + step).tolist(), (1,))
        return cv2.filter2D(pixels, -1, streak / streak.sum())
    return pixels
