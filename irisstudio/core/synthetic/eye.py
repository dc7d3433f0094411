"""Seeded synthetic eyes with exact ground truth: the demo, the test data, and variety for training."""

import math
from dataclasses import dataclass, replace

import numpy as np

from irisstudio.core.arrays import Array, blur
from irisstudio.core.geometry import Ellipse, SplineLid
from irisstudio.core.segmentation import Occlusion, Raster, Segmentation
from irisstudio.core.synthetic.parts import Canvas, blend, lashes
from irisstudio.core.synthetic.scene import Scene
from irisstudio.core.synthetic.subject import Capture, Person, synthetic_person

__all__ = ["Capture", "SyntheticEye", "render"]

GLINT_LEVEL = 280.0  # past white, so that a glint stays saturated after blurring
HIDING_OPACITY = 0.35  # from which a lash or a glint is ground-truth occlusion
LASH_LEVELS = 12, 35
GAZE_SHIFT = 1.5, 0.7  # iris radii that the iris would move right, and down, in a quarter turn
CORNER_DROP = 0.15  # iris radii from the eye's centre down to its corners
CORNER_TILT = 0.08  # and by how much one corner lies lower, and the other higher


@dataclass(frozen=True, eq=False)
class SyntheticEye:
    image: Array
    """8-bit, grey or RGB."""
    truth: Segmentation


def render(identity: int, capture: Capture | None = None) -> SyntheticEye:
    """One image of the eye numbered `identity`. The same arguments always give the same image."""
    capture = capture or Capture()
    person = synthetic_person(identity)
    rng = np.random.default_rng([3, identity, capture.seed])
    centre = np.array([capture.width - 1, capture.height - 1]) / 2 + np.multiply(capture.offset, capture.radius)
    canvas = Canvas((capture.height, capture.width), centre, capture.radius, capture.rotation)
    geometry = Segmentation(*_boundaries(person, capture, canvas), *_eyelids(person, capture, canvas))
    scene = Scene(person, capture, canvas, geometry, rng)

    eyeball = scene.eyeball()
    image = blend(scene.skin(), eyeball, scene.opening)
    glints = scene.glints() * scene.opening
    image = blend(image, GLINT_LEVEL, glints)
    hairs = lashes(canvas, geometry, person.width, person.lash_length, capture.lashes, capture.make_up, rng)
    image = blend(image, rng.uniform(*LASH_LEVELS), hairs)
    if capture.glasses:
        image, glare = scene.behind_glasses(image)
        glints = np.maximum(glints, glare)

    image = blur(image, max(capture.blur, 0.1)).reshape(image.shape)
    image += capture.noise * rng.standard_normal(canvas.shape, np.float32)[..., None]
    pixels = np.clip(image + 0.5, 0, 255).astype(np.uint8)
    hidden = np.select([hairs > HIDING_OPACITY, glints > HIDING_OPACITY], [Occlusion.LASH, Occlusion.GLINT])
    truth = replace(geometry, occlusion=Raster.of(hidden * geometry.mask(canvas.shape)))
    return SyntheticEye(pixels if capture.colour else pixels[..., 0], truth)


def _boundaries(person: Person, capture: Capture, canvas: Canvas) -> tuple[Ellipse, Ellipse]:
    """The pupil and the limbus, moved and foreshortened by the gaze."""
    right, down = np.sin(np.radians(capture.gaze))
    squash = math.sqrt(1 - right**2 - down**2)
    tilt = math.degrees(math.atan2(-down, right)) + capture.rotation + 90 if squash < 1 else 0.0
    centre = np.multiply(GAZE_SHIFT, (right, down))

    def rim(middle: Array, radius: float) -> Ellipse:
        return Ellipse(0, 0, radius, radius * squash, tilt % 180).moved(*canvas.place(middle))

    pupil = rim(centre + person.pupil_offset, capture.dilation * capture.radius)
    limbus = rim(centre, float(capture.radius))
    return pupil, limbus


def _eyelids(person: Person, capture: Capture, canvas: Canvas) -> tuple[SplineLid, SplineLid]:
    """Two arches between the eye's corners. Below half open, the upper one comes down to meet the lower."""
    along = np.linspace(-1, 1, 7)
    arch = (1 - along**2) * (1 + person.skew * along)
    corner_line = CORNER_DROP + CORNER_TILT * along * np.sign(person.skew)
    sag = (person.lower - CORNER_DROP) * (0.55 + 0.45 * capture.openness)
    closing = max(0.0, 1 - capture.openness / 0.5)
    rise = (person.upper + CORNER_DROP) * capture.openness - sag * closing

    def lid(depth: float) -> SplineLid:
        return SplineLid.through(canvas.place(np.stack([along * person.width, corner_line + depth * arch], 1)))

    return lid(-rise), lid(sag)
