"""Drawing tools for synthetic eyes: noise, hairs and the iris pattern."""

import math

import cv2
import numpy as np

from irisstudio.core.arrays import FRACTION_BITS, Array, Shape, blur
from irisstudio.core.geometry import SIDES
from irisstudio.core.segmentation import Segmentation

TEXTURE_SHAPE = (128, 1024)
FURROWS = 3
# As shares of the iris's brightness.
CRYPT_DARKNESS = 0.32
FURROW_DARKNESS = 0.11
FRECKLE_DARKNESS = 0.25
COLLARETTE_BRIGHTNESS = 0.1

HAIR_POINTS, THICK_POINTS = 8, 5  # along a hair, and along its thicker part from the root
ROOT_OPACITY, TIP_OPACITY = 235, 150  # of 255
UPPER_LASHES = 70, 130
LASH_WIDTHS = 0.008, 0.017  # iris radii
MASCARA = 1.6  # times as wide
LOWER_COUNT, LOWER_LENGTH = 0.35, 0.55  # against the upper lashes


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
    squared_frequency = (np.fft.fftfreq(rows)[:, None] * along) ** 2 + (np.fft.rfftfreq(columns) * around) ** 2
    gain = np.exp(-20 * squared_frequency)  # about 2π², so this is a Gaussian blur of those widths
    gain[0, 0] = 0
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal(TEXTURE_SHAPE, np.float32)) * gain.astype(np.float32))
    return np.asarray(field / field.std(), np.float32)


def bell(distance: Array, width: float) -> Array:
    """A Gaussian bump that is 1 at no distance. Its tail is cut, since the smallest floats are slow."""
    return np.asarray(np.exp(-np.minimum((distance / width) ** 2, 30)))


def iris_texture(rng: np.random.Generator) -> Array:
    """Relative brightness, about 1, by depth (pupil to limbus) and angle."""
    depth = np.linspace(0, 1, TEXTURE_SHAPE[0], dtype=np.float32)[:, None]

    def grain(*, along: float, around: float) -> Array:
        return _ring_noise(along, around, rng)

    def wobble(*, around: float) -> Array:
        """One row, by which a ring strays from a circle."""
        return grain(along=200, around=around)[:1]

    # The collarette is the zigzag ring that parts the inner zone from the outer.
    collarette = rng.uniform(0.25, 0.4) + 0.035 * wobble(around=7) + 0.02 * wobble(around=30)
    inner_zone = 0.5 + 0.5 * np.tanh((collarette - depth) / 0.03)
    near_collarette = bell(depth - collarette - 0.1, width=0.22)

    fibres = (0.035 + 0.045 * inner_zone) * grain(along=14, around=1.6)
    fibres = fibres + 0.045 * grain(along=16, around=4)
    blotches = 0.05 * grain(along=4, around=5) + 0.04 * grain(along=9, around=12)
    mottle = blotches + 0.02 * grain(along=1.5, around=2)
    pits = grain(along=6, around=5) - 2.5 + 1.2 * near_collarette  # positive only at the noise's peaks
    crypts = blur(np.clip(3 * pits, 0, 1), sigma=0.8)
    furrow_wobble = 0.015 * wobble(around=40)
    whole_furrows = sum(bell(depth - at - furrow_wobble, width=0.014) for at in rng.uniform(0.62, 0.9, FURROWS))
    furrows = whole_furrows * np.clip(grain(along=6, around=50) + 0.4, 0, 1)
    freckles = np.clip(2 * (grain(along=4, around=4) - 2.9), 0, 1)
    detail = fibres + mottle - CRYPT_DARKNESS * crypts - FURROW_DARKNESS * furrows - FRECKLE_DARKNESS * freckles
    detail += COLLARETTE_BRIGHTNESS * bell(depth - collarette, width=0.035)

    pupil_ruff = np.exp(-depth / 0.025) * (0.5 + 0.12 * grain(along=50, around=3))
    limbal_ring = rng.uniform(0.0, 0.35) * np.exp((depth - 1) / 0.12)
    contrast = rng.uniform(0.7, 1.15)
    inner_shade = rng.normal(0, 0.07)
    brightness = 1 + contrast * detail + inner_shade * inner_zone
    return np.asarray(brightness * (1 - pupil_ruff) * (1 - limbal_ring), np.float32)


def draw_hairs(layer: Array, roots: Array, heading: Array, length: Array, width: int, rng: np.random.Generator) -> None:
    """Draw curved, tapering strokes from (n, 2) roots; `heading` is in radians, counter-clockwise."""
    curl = 0.5 * np.cos(heading) + rng.normal(0, 0.3, len(roots))
    turning = heading[:, None] + curl[:, None] * np.linspace(0, 1, HAIR_POINTS)
    moves = np.stack([np.cos(turning), -np.sin(turning)], -1) * (length / HAIR_POINTS)[:, None, None]
    paths = roots[:, None] + np.cumsum(moves, 1) - moves[:, :1]
    whole_hairs = list(np.rint(2**FRACTION_BITS * paths).astype(np.int32))
    thick_parts = [hair[:THICK_POINTS] for hair in whole_hairs]
    cv2.polylines(layer, whole_hairs, False, (TIP_OPACITY,), max(1, width - 1), cv2.LINE_AA, FRACTION_BITS)
    cv2.polylines(layer, thick_parts, False, (ROOT_OPACITY,), width, cv2.LINE_AA, FRACTION_BITS)


def lashes(
    canvas: Canvas, lids: Segmentation, reach: float, length: float, droop: float, heavy: bool, rng: np.random.Generator
) -> Array:
    """Opacity, 0 to 1, of lashes that grow `reach` iris radii to each side; `droop` of the upper ones hang down."""
    fine = 2  # drawn larger, for hairs thinner than a pixel
    layer = np.zeros((canvas.shape[0] * fine, canvas.shape[1] * fine), np.uint8)
    width = max(1, round(fine * canvas.radius * rng.uniform(*LASH_WIDTHS) * (MASCARA if heavy else 1)))
    for side in SIDES:
        if lid := lids.lid(side):
            is_upper = side == "upper"
            count = int(rng.uniform(*UPPER_LASHES) * (1 if is_upper else LOWER_COUNT))
            along = rng.uniform(-0.92, 0.92, count)  # -1 and 1 are the eye's corners
            x = canvas.centre[0] + along * reach * canvas.radius
            set_back = -rng.uniform(0, 0.14, count) if is_upper else rng.uniform(0.1, 0.2, count)
            y = lid.height(x, side) + canvas.radius * set_back
            hangs_down = rng.random(count) < droop**1.5 if is_upper else np.ones(count, bool)
            fanned_out = np.pi / 2 - 0.9 * along
            upwards = fanned_out - rng.normal(0, 0.25) + rng.normal(0, 0.16, count)  # all lean, and each strays
            heading = np.where(hangs_down, -upwards, upwards)
            lengths = length * canvas.radius * rng.uniform(0.4, 1.15, count) * (1 if is_upper else LOWER_LENGTH)
            draw_hairs(layer, np.stack([x, y], 1) * fine + 0.5, heading, lengths * fine, width, rng)
    return np.asarray(cv2.resize(layer, canvas.shape[::-1], interpolation=cv2.INTER_AREA) / np.float32(255))
