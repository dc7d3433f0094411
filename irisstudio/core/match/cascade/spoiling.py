"""What real captures do to an iris, simulated for training: poor cameras, and things that lie over the texture.

Pictures are float32 grey levels. Lengths are in hundredths of the iris's radius, so they suit any resolution.
"""

import string
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from irisstudio.core.arrays import Array, Shape, blur
from irisstudio.core.geometry import Boundary
from irisstudio.core.synthetic.parts import draw_hairs, noise

FONTS = (cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_COMPLEX, cv2.FONT_HERSHEY_TRIPLEX | cv2.FONT_ITALIC)


@dataclass(frozen=True)
class Camera:
    """A capture that is worse than the original one."""

    defocus: float = 0.0
    """The spread of the blur."""
    radius: float = np.inf
    """The iris's radius on the sensor, in pixels."""
    exposure: float = 1.0
    noise: float = 0.0
    """In grey levels."""
    grain: float = 1.0
    """The width of the noise's specks, in the sensor's pixels."""
    jpeg_quality: int | None = None

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        """Each fault comes by itself, so that most cameras have two or three."""
        return cls(
            defocus=rng.uniform(0.5, 3.0) if rng.random() < 0.55 else 0.0,
            radius=rng.uniform(28, 75) if rng.random() < 0.25 else np.inf,
            exposure=rng.uniform(0.35, 1) if rng.random() < 0.2 else 1.0,
            noise=rng.uniform(0, 11) if rng.random() < 0.55 else rng.exponential(1.0),
            grain=1.0 if rng.random() < 0.6 else rng.uniform(1, 2),
            jpeg_quality=int(rng.integers(30, 90)) if rng.random() < 0.15 else None,
        )

    def take(self, picture: Array, iris_radius: float, rng: np.random.Generator) -> tuple[Array, float]:
        """The 8-bit image that this camera makes of a picture, and its size relative to the picture's."""
        if self.defocus:
            picture = blur(picture, self.defocus * iris_radius / 100)
        zoom = min(self.radius / iris_radius, 1.0)
        if zoom < 1:
            picture = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        # Coarse noise harms the code more, so it is kept fainter.
        spread = self.noise * zoom / self.grain**2
        picture = picture * self.exposure + spread * noise(picture.shape, self.grain, rng)
        image = np.rint(picture).clip(0, 255).astype(np.uint8)
        if self.jpeg_quality:
            stored = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, self.jpeg_quality])[1]
            image = np.asarray(cv2.imdecode(stored, cv2.IMREAD_GRAYSCALE))
        return image, zoom


def with_lashes(picture: Array, roots: Array, limbus: Boundary, rng: np.random.Generator) -> Array:
    """Lashes that hang from (n, 2) points on the upper eyelid."""
    count = len(roots)
    fan = (roots[:, 0] - limbus.x) / (2 * limbus.radius) * rng.uniform(0, 1.6)
    heading = fan + rng.normal(-np.pi / 2, 0.3) + rng.normal(0, 0.15, count)
    hairs = np.zeros(picture.shape, np.uint8)
    draw_hairs(hairs, roots, heading, rng.uniform(0.3, 1.6, count) * limbus.radius, int(rng.integers(1, 4)), rng)
    shade = blur(hairs.astype(np.float32), limbus.radius / 100 * rng.uniform(0.6, 2.5)) / 255
    return np.asarray(picture * (1 - shade * rng.uniform(0.2, 0.7)))


def with_reflection(picture: Array, limbus: Boundary, rng: np.random.Generator) -> Array:
    """Part of a scene, mirrored in the cornea."""
    unit = limbus.radius / 100
    scene = noise(picture.shape, unit * rng.uniform(6, 30), rng) > rng.uniform(-0.3, 1)
    region = noise(picture.shape, unit * 90, rng) > rng.uniform(0, 0.8)
    light = blur((scene & region).astype(np.float32), unit * rng.uniform(0.4, 2))
    return np.asarray(picture + light * rng.uniform(6, 45))


def with_stamp(picture: Array, limbus: Boundary, rng: np.random.Generator) -> Array:
    """Lettering or lines over the whole picture, such as a publisher adds."""
    unit, (height, width) = limbus.radius / 100, picture.shape
    ink = np.zeros(picture.shape, np.uint8)
    thickness = max(1, round(unit * rng.uniform(1, 3.5)))
    if rng.random() < 0.75:
        font, size = int(rng.choice(FONTS)), unit * rng.uniform(0.5, 1.5)
        for y in np.arange(rng.uniform(0, 30) * size, height + 20 * size, size * rng.uniform(32, 70)):
            words = "".join(rng.choice(list(string.ascii_letters + string.digits + "   "), 60))
            cv2.putText(ink, words, (0, round(y)), font, size, (255,), thickness, cv2.LINE_AA)
    else:
        corners = rng.uniform(0, (width, height), (int(rng.integers(4, 16)), 2)).astype(np.int32)
        cv2.polylines(ink, [corners], True, (255,), thickness, cv2.LINE_AA)
    slant = 0.0 if rng.random() < 0.5 else rng.uniform(-90, 90)
    turned = cv2.warpAffine(ink, cv2.getRotationMatrix2D((limbus.x, limbus.y), slant, 1), (width, height))
    colour = 255 if rng.random() < 0.75 else 0
    return np.asarray(picture + (colour - picture) * turned * np.float32(rng.uniform(0.08, 0.5) / 255))


def with_printed_lens(picture: Array, limbus: Boundary, rng: np.random.Generator) -> Array:
    """A contact lens with a clear centre, and a ring of dots or blotches."""
    side = 240  # the lens is drawn in its own frame, 200 wide, so that one seed gives one lens on any eye
    pattern = _lens_pattern((side, side), rng)
    reach = np.hypot(*np.indices((side, side)) - side / 2)
    ring = (reach > rng.uniform(55, 75)) & (reach < rng.uniform(94, 104))
    unit = limbus.radius / 100
    placing = np.array([[unit, 0, limbus.x - unit * side / 2], [0, unit, limbus.y - unit * side / 2]])
    printed = cv2.warpAffine(pattern * ring * np.float32(rng.uniform(6, 20)), placing, picture.shape[::-1])
    return np.asarray(picture + printed)


def _lens_pattern(shape: Shape, rng: np.random.Generator) -> Array:
    """Of unit spread."""
    field = noise(shape, rng.uniform(2, 7), rng)
    if rng.random() < 0.6:
        field = blur((field > rng.uniform(0, 1)).astype(np.float32), rng.uniform(0.6, 1.2))
    return np.asarray(int(rng.choice([-1, 1])) * (field - field.mean()) / field.std())
