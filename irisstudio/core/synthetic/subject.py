"""What a synthetic image is made from: a person's eye, and how it is captured."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.synthetic.parts import iris_texture

IRIS_COLOURS = ((70, 38, 22), (48, 30, 24), (118, 72, 36), (112, 136, 160), (150, 172, 190), (126, 128, 84))
USUAL_DILATION = 0.38


@dataclass(frozen=True)
class Capture:
    """How one image of an eye is taken. Lengths other than `radius` and `blur` are in iris radii."""

    seed: int = 0
    width: int = 640
    height: int = 480
    radius: float = 110.0
    offset: tuple[float, float] = (0.0, 0.0)
    """Of the eye from the middle of the frame."""
    dilation: float = USUAL_DILATION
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

    @classmethod
    def harsh(cls, seed: int, width: int = 640, height: int = 480) -> "Capture":
        """Like `wild`, with the gaze far to one side and the eyelids close together."""
        rng = np.random.default_rng([5, seed])
        return replace(
            cls.wild(seed, width, height),
            gaze=(rng.uniform(-55, 55), rng.uniform(-28, 28)),
            openness=rng.uniform(0.42, 1.0),
            colour=rng.random() < 0.65,
            glasses=rng.random() < 0.3,
        )


@dataclass(frozen=True, eq=False)
class Person:
    """What stays the same between the images of one eye. Lengths are in iris radii."""

    texture: Array
    pupil_offset: Array
    upper: float
    lower: float
    """With `upper`: how far the open eyelids reach from the centre."""
    width: float
    skew: float
    crease: float
    skin: float
    """0 is the lightest, 1 the darkest."""
    iris: float
    """Its grey level in near infrared."""
    iris_colour: Array
    limbus_softness: float
    lash_length: float


@lru_cache(maxsize=8)
def synthetic_person(identity: int) -> Person:
    rng = np.random.default_rng([0, identity])
    return Person(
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
