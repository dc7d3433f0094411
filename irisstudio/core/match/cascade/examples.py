"""The strips that the code is trained on: real eyes, each time spoiled and deformed anew."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from irisstudio.core.arrays import Array, sample, to_grey
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import Boundary, Ellipse, angles
from irisstudio.core.match.cascade import spoiling
from irisstudio.core.normalize import COLUMNS, ROWS

LARGEST_RADIUS = 130  # pixels; a larger iris is reduced, which makes spoiling it quicker and loses little
CROP = 1.15  # in iris radii
_THETA = angles(COLUMNS).astype(np.float32)
_DEPTH = ((np.arange(ROWS, dtype=np.float32) + 0.5) / ROWS)[:, None]
_COLUMNS = np.tile(np.arange(COLUMNS, dtype=np.float32), (ROWS, 1))


@dataclass(frozen=True, eq=False)
class IrisCrop:
    """A crop around one iris. Positions are in the crop."""

    image: Array
    inner: Array
    outer: Array
    """The pupil and the limbus, as (2, 512) x and y at each column of the strip."""
    limbus: Boundary
    eyelid: Array
    """(n, 2) points on the upper eyelid; none if there is no eyelid."""
    masks: tuple[Array, Array]
    """The strip's mask, and the same with lashes and glints left in."""

    @classmethod
    def of(cls, eye: Eye) -> Self:
        """Cut an eye's iris out of its image, and move its curves into the crop."""
        found = eye.segmentation
        pupil, limbus = found.boundaries()
        centre = np.array([limbus.x, limbus.y])
        reach = CROP * max(limbus.radii)
        corner = np.maximum(centre - reach, 0).astype(int)
        right, bottom = (centre + reach).astype(int)
        zoom = min(LARGEST_RADIUS / limbus.radius, 1.0)
        crop = eye.image[corner[1] : bottom, corner[0] : right]
        crop = cv2.resize(crop, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)

        def placed(points: Array) -> Array:
            return np.asarray(_zoomed(points - corner, zoom), np.float32)

        eyelid = np.empty((0, 2))
        if found.upper:
            x = found.to_eye_frame(*centre)[0] + np.linspace(-1, 1, 64) * limbus.radius
            eyelid = np.stack(found.from_eye_frame(x, found.upper.height(x, "upper")), 1)
        inner, outer = (placed(each.points(_THETA)).T for each in (pupil, limbus))
        x, y = placed(centre).tolist()
        circle = Ellipse.circle(x, y, limbus.radius * zoom)
        return cls(crop, inner, outer, circle, placed(eyelid), (eye.strip.mask, eye.strip.iris))

    def spoiled(self, camera: spoiling.Camera, rng: np.random.Generator) -> tuple[Array, Array]:
        """A strip's pixels and mask."""
        image, zoom = camera.take(self._cluttered(rng), self.limbus.radius, rng)
        depth = _DEPTH + _DEPTH * (1 - _DEPTH) * _uneven_stretch(rng)
        inner = self._misplaced(self.inner, 0.4, rng)
        outer = self._misplaced(self.outer, 0.9, rng)
        x, y = _zoomed(inner[:, None] + depth * (outer - inner)[:, None], zoom)
        mask = self.masks[int(rng.random() < 0.2)].view(np.uint8)
        stretched = cv2.remap(mask, _COLUMNS, depth * ROWS - 0.5, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        return sample(image.astype(np.float32), x, y), stretched > 0

    def _cluttered(self, rng: np.random.Generator) -> Array:
        """The crop in grey, with things over the iris that no mask shows."""
        image = self.image
        if image.ndim == 3 and rng.random() < 0.4:  # other light, or another sensor's colours
            image = cv2.transform(image, rng.dirichlet([3, 1.5, 0.7])[None])
        picture = to_grey(image).astype(np.float32)
        if len(self.eyelid) and rng.random() < 0.3:
            roots = rng.choice(self.eyelid, rng.integers(2, 25))
            picture = spoiling.with_lashes(picture, roots, self.limbus, rng)
        for add, share in ((spoiling.with_reflection, 0.08), (spoiling.with_stamp, 0.12)):
            if rng.random() < share:
                picture = add(picture, self.limbus, rng)
        if rng.random() < 0.03:
            picture = spoiling.with_printed_lens(picture, self.limbus, rng)
        return picture

    def _misplaced(self, rim: Array, spread: float, rng: np.random.Generator) -> Array:
        """A boundary that is off by about `spread` hundredths of the iris's radius."""
        across, down, growth = rng.normal(0, spread * self.limbus.radius / 100, 3).tolist()
        return np.asarray(rim + np.stack([across + growth * np.cos(_THETA), down - growth * np.sin(_THETA)]))


def _uneven_stretch(rng: np.random.Generator) -> Array:
    """For each column, how far the middle of the iris is pulled outwards, as dilation does."""
    overall = rng.normal(0, 0.08)
    tilt = rng.normal(0, 0.04)
    phase = rng.uniform(0, 2 * np.pi)
    return np.asarray(overall + tilt * np.cos(2 * _THETA + phase), np.float32)


def _zoomed(positions: Array, zoom: float) -> Array:
    """Where pixel positions lie once the image is resized."""
    return np.asarray((positions + 0.5) * zoom - 0.5)
