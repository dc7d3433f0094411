"""Drawing tools for synthetic eyes: noise, hairs and the iris pattern."""

import math

import cv2
import numpy as np

from irisstudio.core.arrays import FRACTION_BITS, Array, Shape, blur
from irisstudio.core.geometry import SIDES
from irisstudio.core.segmentation import Segmentation

TEXTURE_SHAPE = (128, 1024)


class Canvas:
    """Pixel coordinates (x, y), and the eye's own (u, v): upright, centred on it, in iris radii."""

    def __init__(self, shape: Shape, centre: Array, radius: float, rotation: float) -> None:
        self.shape = shape
        self.centre = centre
        self.radius = radius
        self.x = np.arange(shape[1], dtype=np.float32)
        self.y = np.arange(shape[0], dtype=np.float32)[:, None]
        cos, sin = math.cos(math.radians(rotation)), math.sin(math.radians(rotation))
        self._axes = np.array([[cos, -sin], [sin, cos]])
        dx = (self.x - float(centre[0])) / float(radius)
        dy = (self.y - float(centre[1])) / float(radius)
        self.u = dx * cos - dy * sin
        self.v = dx * sin + dy * cos

    def place(self, points: Array) -> Array:
        """Pixel coordinates of (u, v) points."""
        return np.asarray(self.centre + self.radius * points @ self._axes)


def blend(under: Array, over: Array | float, opacity: Array) -> Array:
    return np.asarray(under + (np.asarray(over, np.float32) - under) * opacity[..., None])


def noise(shape: Shape, grain: float, rng: np.random.Generator) -> Array:
    """Smooth noise of about unit spread, with features `grain` pixels wide."""
    coarse = rng.standard_normal([int(size / max(grain, 1)) + 2 for size in shape], np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def _ring_noise(along: float, around: float, rng: np.random.Generator) -> Array:
    """Unit noise that closes at the seam, with its own grain along the radius and around the pupil."""
    rows, columns = TEXTURE_SHAPE
    gain = np.exp(-20 * ((np.fft.fftfreq(rows)[:, None] * along) ** 2 + (np.fft.rfftfreq(columns) * around) ** 2))
    gain[0, 0] = 0
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal(TEXTURE_SHAPE, np.float32)) * gain.astype(np.float32))
    return np.asarray(field / field.std(), np.float32)


def bell(distance: Array, width: float) -> Array:
    """A Gaussian bump that is 1 at no distance. Its tail is cut, since the smallest floats are slow."""
    return np.asarray(np.exp(-np.minimum((distance / width) ** 2, 30)))


def iris_texture(rng: np.random.Generator) -> Array:
    """Relative brightness, about 1, by depth (pupil to limbus) and angle."""
    depth = np.linspace(0, 1, TEXTURE_SHAPE[0], dtype=np.float32)[:, None]
    collarette = rng.uniform(0.25, 0.4) + 0.035 * _ring_noise(200, 7, rng)[:1] + 0.02 * _ring_noise(200, 30, rng)[:1]
    inner = 0.5 + 0.5 * np.tanh((collarette - depth) / 0.03)
    fibres = (0.035 + 0.045 * inner) * _ring_noise(14, 1.6, rng) + 0.045 * _ring_noise(16, 4, rng)
    mottle = 0.05 * _ring_noise(4, 5, rng) + 0.04 * _ring_noise(9, 12, rng) + 0.02 * _ring_noise(1.5, 2, rng)
    near_collarette = bell(depth - collarette - 0.1, 0.22)
    crypts = blur(np.clip(3 * (_ring_noise(6, 5, rng) - 2.5 + 1.2 * near_collarette), 0, 1), 0.8)
    wobble = 0.015 * _ring_noise(200, 40, rng)[:1]
    furrows = sum(bell(depth - at - wobble, 0.014) for at in rng.uniform(0.62, 0.9, 3))
    furrows = furrows * np.clip(_ring_noise(6, 50, rng) + 0.4, 0, 1)
    freckles = np.clip(2 * (_ring_noise(4, 4, rng) - 2.9), 0, 1)
    detail = fibres + mottle - 0.32 * crypts - 0.11 * furrows - 0.25 * freckles
    detail += 0.1 * bell(depth - collarette, 0.035)
    ruff = np.exp(-depth / 0.025) * (0.5 + 0.12 * _ring_noise(50, 3, rng))
    rim = rng.uniform(0.0, 0.35) * np.exp((depth - 1) / 0.12)
    brightness = 1 + rng.uniform(0.7, 1.15) * detail + rng.normal(0, 0.07) * inner
    return np.asarray(brightness * (1 - ruff) * (1 - rim), np.float32)


def draw_hairs(layer: Array, roots: Array, heading: Array, length: Array, width: int, rng: np.random.Generator) -> None:
    """Draw curved, tapering strokes from (n, 2) roots; `heading` is in radians, counter-clockwise."""
    steps = 8
    curl = 0.5 * np.cos(heading) + rng.normal(0, 0.3, len(roots))
    turning = heading[:, None] + curl[:, None] * np.linspace(0, 1, steps)
    moves = np.stack([np.cos(turning), -np.sin(turning)], -1) * (length / steps)[:, None, None]
    paths = np.rint(2**FRACTION_BITS * (roots[:, None] + np.cumsum(moves, 1) - moves[:, :1])).astype(np.int32)
    cv2.polylines(layer, list(paths), False, (150,), max(1, width - 1), cv2.LINE_AA, FRACTION_BITS)
    cv2.polylines(layer, [path[:5] for path in paths], False, (235,), width, cv2.LINE_AA, FRACTION_BITS)


def lashes(
    canvas: Canvas, lids: Segmentation, reach: float, length: float, droop: float, heavy: bool, rng: np.random.Generator
) -> Array:
    """Opacity, 0 to 1, of lashes that grow `reach` iris radii to each side; `droop` of the upper ones hang down."""
    fine = 2  # drawn larger, for hairs thinner than a pixel
    layer = np.zeros((canvas.shape[0] * fine, canvas.shape[1] * fine), np.uint8)
    width = max(1, round(fine * canvas.radius * rng.uniform(0.008, 0.017) * (1.6 if heavy else 1)))
    for side in SIDES:
        if lid := lids.lid(side):
            upper = side == "upper"
            count = int(rng.uniform(70, 130) * (1 if upper else 0.35))
            along = rng.uniform(-0.92, 0.92, count)
            x = canvas.centre[0] + along * reach * canvas.radius
            set_back = -rng.uniform(0, 0.14, count) if upper else rng.uniform(0.1, 0.2, count)
            y = lid.height(x, side) + canvas.radius * set_back
            down = rng.random(count) < droop**1.5 if upper else np.ones(count, bool)
            upwards = np.pi / 2 - 0.9 * along - rng.normal(0, 0.25) + rng.normal(0, 0.16, count)
            heading = np.where(down, -upwards, upwards)
            lengths = length * canvas.radius * rng.uniform(0.4, 1.15, count) * (1 if upper else 0.55)
            draw_hairs(layer, np.stack([x, y], 1) * fine + 0.5, heading, lengths * fine, width, rng)
    return np.asarray(cv2.resize(layer, canvas.shape[::-1], interpolation=cv2.INTER_AREA) / np.float32(255))
