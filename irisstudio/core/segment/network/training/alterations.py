"""Random changes to a training view, which stand in for other sensors, subjects and surroundings."""

import math

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur
from irisstudio.core.segment.network.views import STRIDE
from irisstudio.core.synthetic.parts import draw_hairs, noise


def distortion(scale: float, rng: np.random.Generator, harsh: bool) -> Array:
    """A random mirror, turn and squash: the squash stands in for an off-angle gaze."""
    turn = rng.normal(0, 0.14 if harsh else 0.08)
    squash = math.exp(rng.normal(0, 0.12 if harsh and rng.random() < 0.25 else 0.015))
    cos, sin = math.cos(turn), math.sin(turn)
    mirror = rng.choice([-1, 1])
    return np.asarray(scale * np.array([[cos, -sin], [sin, cos]]) @ np.diag([mirror * squash, 1 / squash]))


def enlarged(cells: Array) -> Array:
    """A map of cells at the size of its view."""
    return cv2.resize(cells, None, fx=STRIDE, fy=STRIDE)


def relit(pixels: Array, distances: Array, radius: float, rng: np.random.Generator) -> Array:
    """Give iris, pupil, sclera and skin the brightness that other sensors and other people would."""
    pupil, disc, upper, lower = distances
    if rng.random() < 0.45:
        return pixels
    opening = np.clip(enlarged(np.minimum(upper, lower)) / (0.08 * radius) + 0.5, 0, 1)
    iris = np.clip(enlarged(disc) / (rng.uniform(0.05, 0.14) * radius) + 0.5, 0, 1)
    sclera_gain = rng.uniform(0.85, 1.5)
    skin_gain = rng.uniform(0.4, 1.2) if rng.random() < 0.4 else 1
    gain = sclera_gain + iris * (math.exp(rng.uniform(-1.5, 0.15)) - sclera_gain)
    pixels = pixels * (skin_gain + opening * (gain - skin_gain))
    iris_levels = pixels[::STRIDE, ::STRIDE][(pupil < 0) & (np.minimum(disc, np.minimum(upper, lower)) > 0)]
    if iris_levels.size and rng.random() < 0.5:  # a pupil that is barely darker than the iris
        hole = np.clip(enlarged(pupil) / 2 + 0.5, 0, 1) * opening
        pixels += hole * np.maximum(float(iris_levels.mean()) * rng.uniform(0.2, 0.8) - pixels, 0)
    return pixels


def degraded(pixels: Array, rng: np.random.Generator, softest: float, strength: float = 1) -> Array:
    """Uneven light, gamma, defocus and sensor noise; the result is 8-bit."""
    size = len(pixels)
    pixels = pixels * np.exp(noise((size, size), size / 2, rng) * rng.uniform(0, 0.22 * strength))
    pixels = cv2.pow(np.maximum(pixels, 0) / 255, math.exp(rng.normal(0, 0.3 * strength)))
    pixels = pixels * (255 * (1 + strength * rng.uniform(-0.5, 0.3)))
    if rng.random() < 0.4:
        pixels = blur(pixels, rng.uniform(0.4, softest))
    pixels += noise((size, size), rng.uniform(1, 3), rng) * rng.exponential(1.5 * strength) + rng.uniform(-8, 20)
    return np.asarray(np.clip(pixels, 0, 255), np.uint8)


def clutter(size: int, rng: np.random.Generator) -> Array:
    """A picture of nothing: clouds, blobs, dark spots and hair."""
    pixels = rng.uniform(20, 220) + noise((size, size), rng.uniform(2, size / 2), rng) * rng.uniform(0, 40)
    for _ in range(rng.integers(8)):
        centre, axes = rng.integers(0, size, 2).tolist(), rng.integers(2, size // 3, 2).tolist()
        tilt, level, outline = rng.uniform(0, 180), rng.uniform(0, 255), int(rng.choice([cv2.FILLED, cv2.FILLED, 2]))
        cv2.ellipse(pixels, centre, axes, tilt, 0, 360, (level,), outline)
    hairs, count = np.zeros((size, size), np.uint8), rng.integers(1, 60)
    draw_hairs(hairs, rng.uniform(0, size, (count, 2)), rng.normal(0, 1, count), rng.uniform(5, 60, count), 1, rng)
    return blur(pixels * (1 - hairs * np.float32(rng.random() / 255)), rng.uniform(0.4, 3))


def glints_around(size: int, centre: Array, radius: float, rng: np.random.Generator) -> Array:
    """Opacity of made-up reflections around a point."""
    layer = np.zeros((size, size), np.uint8)
    for _ in range(rng.integers(1, 4)):
        at = (centre + rng.normal(0, 0.4 * radius, 2)).astype(int).tolist()
        axes = (radius * (0.025 + rng.exponential(0.045)) * rng.uniform(0.7, 1.4, 2)).astype(int).tolist()
        cv2.ellipse(layer, at, axes, rng.uniform(0, 180), 0, 360, (255,), cv2.FILLED, cv2.LINE_AA)
    return blur(layer.astype(np.float32) / 255, rng.uniform(0.5, 1.3))


def hanging_lashes(upper: Array, rng: np.random.Generator) -> Array:
    """Opacity of made-up lashes that grow from the upper eyelid."""
    size, count = len(upper) * STRIDE, rng.integers(3, 45)
    columns = rng.integers(0, len(upper), count)
    x, y = columns + rng.random(count), (upper[:, columns] < 0).sum(0) - rng.uniform(0.5, 2, count)
    roots = np.stack([x, y], 1) * STRIDE
    fan = (roots[:, 0] / size - 0.5) * rng.uniform(0, 1.6)
    heading = -np.pi / 2 + fan + rng.normal(0, 0.3) + rng.normal(0, 0.15, count)
    lengths = rng.uniform(40, 120) * rng.uniform(0.4, 1, count)
    layer = np.zeros((2 * size, 2 * size), np.uint8)  # drawn larger, for hairs thinner than a pixel
    draw_hairs(layer, 2 * roots, heading, lengths, int(rng.integers(1, 4)), rng)
    return blur(cv2.resize(layer, (size, size), interpolation=cv2.INTER_AREA) / np.float32(255), rng.uniform(0.3, 1.1))
