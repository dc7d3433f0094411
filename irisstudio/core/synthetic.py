"""Seeded synthetic eyes with exact ground truth: the demo, the test data, and variety for training."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur, sample
from irisstudio.core.geometry import Ellipse, SplineLid, angles
from irisstudio.core.normalize import COLUMNS, ROWS, to_strip
from irisstudio.core.segmentation import Occlusion, Raster, Segmentation
from irisstudio.core.synthetic_parts import Canvas, draw_hairs, iris_texture, lashes, noise

IRIS_COLOURS = ((70, 38, 22), (48, 30, 24), (118, 72, 36), (112, 136, 160), (150, 172, 190), (126, 128, 84))


@dataclass(frozen=True)
class Capture:
    """How one image of an eye is taken. Lengths other than `radius` and `blur` are in iris radii."""

    seed: int = 0
    width: int = 640
    height: int = 480
    radius: float = 110.0
    offset: tuple[float, float] = (0.0, 0.0)
    """Of the eye from the middle of the frame."""
    dilation: float = 0.38
    rotation: float = 0.0
    """Degrees, counter-clockwise."""
    gaze: tuple[float, float] = (0.0, 0.0)
    """Degrees to the right and down."""
    openness: float = 1.0
    """0 is closed; above 1.2 the whole iris shows."""
    lashes: float = 0.4
    """0 curls them clear of the iris; 1 hangs them across it."""
    blur: float = 0.7
    noise: float = 2.0
    colour: bool = False
    glasses: bool = False
    make_up: bool = False

    @classmethod
    def typical(cls, seed: int, width: int = 640, height: int = 480) -> "Capture":
        """A cooperative subject at a near-infrared camera."""
        rng = np.random.default_rng([1, seed])
        return cls(
            seed,
            width,
            height,
            radius=min(width * 0.18, height * 0.24) * rng.uniform(0.92, 1.05),
            offset=(rng.normal(0, 0.15), rng.normal(0, 0.1)),
            dilation=rng.uniform(0.3, 0.5),
            rotation=rng.normal(0, 4),
            gaze=(rng.normal(0, 5), rng.normal(0, 3)),
            openness=rng.uniform(0.75, 1.2),
            lashes=rng.uniform(0, 0.8),
            blur=rng.uniform(0.5, 1.2) * width / 640,
        )

    @classmethod
    def wild(cls, seed: int, width: int = 640, height: int = 480) -> "Capture":
        """Any sensor and any subject: colour, glasses, make-up, off-angle gaze, narrow eyes."""
        rng = np.random.default_rng([2, seed])
        radius = height * rng.uniform(0.1, 0.26)
        return cls(
            seed,
            width,
            height,
            radius,
            offset=(rng.normal(0, 0.3), rng.normal(0, 0.2)),
            dilation=rng.uniform(0.17, 0.68),
            rotation=rng.normal(0, 8),
            gaze=(float(np.clip(rng.normal(0, 18), -42, 42)), float(np.clip(rng.normal(0, 9), -20, 20))),
            openness=rng.uniform(0.5, 1.35),
            lashes=rng.uniform(0, 1),
            blur=0.4 + rng.exponential(0.5) * radius / 100,
            noise=rng.uniform(0.5, 4),
            colour=rng.random() < 0.5,
            glasses=rng.random() < 0.2,
            make_up=rng.random() < 0.25,
        )


@dataclass(frozen=True, eq=False)
class SyntheticEye:
    image: Array
    """8-bit, grey or RGB."""
    truth: Segmentation


@dataclass(frozen=True, eq=False)
class _Person:
    """What stays the same between the images of one eye."""

    texture: Array
    pupil_offset: Array
    upper: float
    lower: float
    width: float
    skew: float
    crease: float
    skin: float
    iris: float
    iris_colour: Array
    limbus_softness: float
    lash_length: float


@lru_cache(maxsize=8)
def _person(identity: int) -> _Person:
    rng = np.random.default_rng([0, identity])
    return _Person(
        texture=iris_texture(rng),
        pupil_offset=rng.normal(0, 0.025, 2),
        upper=rng.uniform(0.78, 0.98),
        lower=rng.uniform(0.88, 1.05),
        width=rng.uniform(2.0, 2.5),
        skew=rng.normal(0, 0.1),
        crease=rng.uniform(0.25, 0.6),
        skin=rng.random(),
        iris=rng.uniform(80, 130),
        iris_colour=np.array(IRIS_COLOURS[rng.integers(len(IRIS_COLOURS))]) * rng.uniform(0.75, 1.15, 1),
        limbus_softness=rng.uniform(0.025, 0.07),
        lash_length=rng.uniform(0.35, 0.75),
    )


def render(identity: int, capture: Capture | None = None) -> SyntheticEye:
    """One image of the eye numbered `identity`. The same arguments always give the same image."""
    capture = capture or Capture()
    person, rng = _person(identity), np.random.default_rng([3, identity, capture.seed])
    centre = np.array([capture.width - 1, capture.height - 1]) / 2 + np.multiply(capture.offset, capture.radius)
    canvas = Canvas((capture.height, capture.width), centre, capture.radius, capture.rotation)
    geometry = _geometry(person, capture, canvas)
    assert geometry.upper and geometry.lower
    below_upper = ((canvas.y - geometry.upper.height(canvas.x, "upper")) / capture.radius).astype(np.float32)
    above_lower = ((geometry.lower.height(canvas.x, "lower") - canvas.y) / capture.radius).astype(np.float32)

    ball = _eyeball(person, capture, canvas, geometry, rng)
    ball *= (1 - rng.uniform(0.15, 0.55) * np.exp(-np.maximum(below_upper, 0) / rng.uniform(0.06, 0.25)))[..., None]
    opening = np.clip(np.minimum(below_upper, above_lower) * capture.radius + 0.5, 0, 1)
    image = _blend(_skin(person, capture, canvas, below_upper, above_lower, rng), ball, opening)
    glints = _glints(capture, canvas, geometry, rng) * opening
    image = _blend(image, np.array(280.0), glints)
    hairs = lashes(canvas, geometry, person.width, person.lash_length, capture.lashes, capture.make_up, rng)
    image = _blend(image, np.array(rng.uniform(12, 35)), hairs)
    if capture.glasses:
        image, glare = _glasses(image, canvas, rng)
        glints = np.maximum(glints, glare)

    image = blur(image, max(capture.blur, 0.1)).reshape(image.shape)
    image += capture.noise * rng.standard_normal(canvas.shape, np.float32)[..., None]
    pixels = np.clip(image + 0.5, 0, 255).astype(np.uint8)
    occlusion = np.select([hairs > 0.35, glints > 0.35], [Occlusion.LASH, Occlusion.GLINT]) * geometry.mask(
        canvas.shape
    )
    truth = Segmentation(geometry.pupil, geometry.limbus, geometry.upper, geometry.lower, Raster.of(occlusion))
    return SyntheticEye(pixels if capture.colour else pixels[..., 0], truth)


def _blend(under: Array, over: Array, alpha: Array) -> Array:
    return np.asarray(under + (over.astype(np.float32) - under) * alpha[..., None])


def _geometry(person: _Person, capture: Capture, canvas: Canvas) -> Segmentation:
    right, down = np.sin(np.radians(capture.gaze))
    squash = math.sqrt(1 - right**2 - down**2)
    tilt = math.degrees(math.atan2(-down, right)) + capture.rotation + 90 if squash < 1 else 0.0
    centre = np.array([1.5 * right, 0.7 * down])
    limbus, pupil = (
        Ellipse(0, 0, size * capture.radius, size * capture.radius * squash, tilt % 180).moved(*canvas.place(middle))
        for middle, size in ((centre, 1.0), (centre + person.pupil_offset, capture.dilation))
    )
    along = np.linspace(-1, 1, 7)
    arch = (1 - along**2) * (1 + person.skew * along)
    corners = 0.15 + 0.08 * along * np.sign(person.skew)
    sag = (person.lower - 0.15) * (0.55 + 0.45 * capture.openness)
    rise = (person.upper + 0.15) * capture.openness - sag * max(0.0, 1 - capture.openness / 0.5)
    upper, lower = (
        SplineLid.through(canvas.place(np.stack([along * person.width, corners + depth * arch], 1)))
        for depth in (-rise, sag)
    )
    return Segmentation(pupil, limbus, upper, lower)


def _eyeball(
    person: _Person, capture: Capture, canvas: Canvas, geometry: Segmentation, rng: np.random.Generator
) -> Array:
    pupil, limbus = geometry.boundaries()
    tone = np.array([215, 200, 195]) * rng.uniform(0.6, 1.1) if capture.colour else [person.iris + rng.uniform(35, 95)]
    veins = np.zeros(canvas.shape, np.uint8)
    sides = rng.choice([-1, 1], 14)
    roots = canvas.place(np.stack([sides * person.width, rng.normal(0.1, 0.35, 14)], 1))
    draw_hairs(
        veins, roots, rng.normal(np.pi / 2 * (1 + sides), 0.3), rng.uniform(0.5, 1.2, 14) * capture.radius, 1, rng
    )
    roundness = 1 - rng.uniform(0.2, 0.45) * np.minimum(np.abs(canvas.u) / person.width, 1) ** 2.5
    shade = roundness * (1 + 0.02 * noise(canvas.shape, capture.radius / 6, rng)) - veins * np.float32(0.08 / 255)
    ball: Array = shade[..., None] * np.asarray(tone, np.float32)

    near = np.s_[
        max(0, int(limbus.y - 1.2 * capture.radius)) : max(0, int(limbus.y + 1.2 * capture.radius)),
        max(0, int(limbus.x - 1.2 * capture.radius)) : max(0, int(limbus.x + 1.2 * capture.radius)),
    ]
    x, y = canvas.x[near[1]], canvas.y[near[0]]
    if not x.size or not y.size:
        return ball
    rows, columns = to_strip(geometry, x, y)
    # Real tissue does not stretch evenly, which is what makes dilation hard to match across.
    depth = np.clip((rows + 0.5) / ROWS, 0, 1) ** (1 + 0.5 * (0.38 - capture.dilation))
    texture = blur(person.texture, max(0.3, 70 / capture.radius))
    turn = (columns / COLUMNS - capture.rotation / 360) % 1
    grain = sample(texture, turn * (texture.shape[1] - 1), depth * (texture.shape[0] - 1))
    iris = grain[..., None] * (person.iris_colour if capture.colour else np.array([person.iris])).astype(np.float32)
    dark = rng.uniform(8, 30) * (np.array([0.9, 0.9, 1.2]) if capture.colour else np.ones(1))
    iris = _blend(iris, dark, np.clip((1 - np.sqrt(pupil.level(x, y))) * pupil.radius / 1.5 + 0.5, 0, 1))
    softness = person.limbus_softness * (0.6 if capture.colour else 1)
    ball[near] = _blend(ball[near], iris, 0.5 + 0.5 * np.tanh((1 - np.sqrt(limbus.level(x, y))) / softness))
    return ball


def _skin(
    person: _Person, capture: Capture, canvas: Canvas, below_upper: Array, above_lower: Array, rng: np.random.Generator
) -> Array:
    light, dark = (np.array([235, 180, 155]), np.array([88, 56, 42])) if capture.colour else (np.array([200]), 115)
    inside = np.clip((person.width + 0.25 - np.abs(canvas.u)) / 0.6, 0, 1)

    def line(distance: Array, at: float, width: float, depth: float) -> Array:
        return np.asarray(1 - depth * inside * np.exp(-np.minimum(((distance + at) / width) ** 2, 30)))

    shade = (
        1
        + 0.06 * noise(canvas.shape, 1.3 * capture.radius, rng)
        + 0.018 * noise(canvas.shape, capture.radius / 40, rng)
    )
    shade *= 1 - 0.016 * np.minimum(canvas.u**2 + canvas.v**2, 25) + rng.normal(0, 0.02) * np.clip(canvas.u, -5, 5)
    shade *= line(below_upper, person.crease, 0.045, rng.uniform(0.05, 0.35))
    shade *= line(below_upper, person.crease + 0.15, 0.3, 0.12) * line(above_lower, 0.55, 0.14, 0.08)
    shade *= line(
        below_upper, 0.04, 0.17 if capture.make_up else 0.08, 0.88 if capture.make_up else rng.uniform(0.3, 0.7)
    )
    shade *= line(above_lower, 0.0, 0.025, 0.2) * line(above_lower, 0.07, 0.04, -0.12)
    shade *= line(above_lower, 0.17, 0.08, rng.uniform(0.3, 0.8) if capture.make_up else 0.1)
    brow = np.zeros(canvas.shape, np.uint8)
    along = rng.uniform(-3, 3, 420)
    roots = canvas.place(np.stack([along, -2.2 - person.crease + 0.07 * along**2 + rng.normal(0, 0.2, 420)], 1))
    heading = np.pi / 2 - np.sign(person.skew) * rng.normal(1.15, 0.2, 420)
    draw_hairs(
        brow, roots, heading, rng.uniform(0.3, 0.7, 420) * capture.radius, max(1, round(capture.radius / 90)), rng
    )
    shade *= 1 - brow * np.float32(rng.uniform(0.3, 0.8) / 255)
    return np.asarray(shade[..., None] * (light + (dark - light) * person.skin**2).astype(np.float32))


def _glints(capture: Capture, canvas: Canvas, geometry: Segmentation, rng: np.random.Generator) -> Array:
    """The lamps' reflections sit on the cornea, so they fall behind the pupil as the gaze turns."""
    pupil = geometry.boundaries()[0]
    middle = np.array([pupil.x, pupil.y]) - capture.radius * (0.9 * np.sin(np.radians(capture.gaze)))
    middle += rng.normal(0, 0.2 if capture.colour else 0.03, 2) * capture.radius
    lamps = [np.zeros((1, 2)), np.array([[-0.16, 0.05], [0.16, 0.05]]), Ellipse.circle(0, 0, 0.14).points(angles(8))]
    spots = lamps[rng.integers(2 if capture.colour else 3)]
    size = rng.uniform(0.03, 0.17) if capture.colour else rng.uniform(0.028, 0.075 if len(spots) < 8 else 0.036)
    layer = np.zeros(canvas.shape, np.uint8)
    axes = (round(16 * size * capture.radius), round(16 * size * capture.radius * rng.uniform(0.8, 1.3)))
    for x, y in np.rint(16 * (middle + spots * capture.radius)).astype(int).tolist():
        cv2.ellipse(layer, (x, y), axes, 0, 0, 360, (255,), -1, cv2.LINE_AA, 4)
    glints = blur(layer.astype(np.float32) / 255, 0.008 * capture.radius + 0.3)
    if capture.colour:  # the room, mirrored faintly
        near = np.hypot(canvas.x - pupil.x, canvas.y - pupil.y) < 0.8 * capture.radius
        room = (noise(canvas.shape, capture.radius / 2.5, rng) > 0.7) & near
        glints += blur(room.astype(np.float32), 0.03 * capture.radius) * rng.uniform(0, 0.2)
    return np.minimum(glints, 1, dtype=np.float32)


def _glasses(image: Array, canvas: Canvas, rng: np.random.Generator) -> tuple[Array, Array]:
    """The image behind a frame and a hazy lens, and the lens's glare."""
    rim = (np.abs(canvas.u / rng.uniform(3.2, 4.2)) ** 3 + np.abs(canvas.v / rng.uniform(1.6, 2.6)) ** 3) ** (1 / 3)
    frame = np.clip((rng.uniform(0.03, 0.1) - np.abs(rim - 1)) * 60, 0, 1)
    image = _blend(
        _blend(image, np.array(190.0), (rim < 1) * np.float32(rng.uniform(0, 0.2))), rng.uniform(5, 90, 1), frame
    )
    u, v, size = rng.normal(0, 1.3), rng.normal(0, 0.8), rng.uniform(0.1, 0.4)
    glare = np.clip(3 - 2.5 * np.hypot((canvas.u - u) / 1.3, canvas.v - v) / size, 0, 1).astype(np.float32)
    return _blend(image, np.array(270.0), glare), glare
