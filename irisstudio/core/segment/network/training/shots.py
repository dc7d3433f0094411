"""One view of an example, with what is known at each of its cells, as other framings and eyelids would give it."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from irisstudio.core.arrays import Array, in_frame, to_grey
from irisstudio.core.geometry import Ellipse, Side
from irisstudio.core.segment.network.training.examples import Example, Label
from irisstudio.core.segment.network.views import DISC, PUPIL, STRIDE, VISIBLE, View, circle_around, turning

FAR = 200.0  # view pixels
LOWERED_SHARE, CLOSED_SHARE, CUT_SHARE = 0.3, 0.06, 0.15  # of the harsh views


@dataclass
class Shot:
    view: View
    radius: float
    """Of the circle around the visible iris, in view pixels."""
    pixels: Array
    distances: Array
    """(3, cells, cells): view pixels inside the pupil, the disc and its visible part."""
    weights: Array
    """How well each of those is known."""
    below_lid: Array
    """View pixels below the upper eyelid."""
    opening: Array
    """View pixels between the two eyelids."""
    shows_pupil: bool | None


@dataclass(frozen=True)
class Pose:
    """How far the upper eyelid is lowered, in image pixels, and the circle around the iris that is left."""

    drop: float
    circle: Ellipse
    is_open: bool


def enlarged(cells: Array) -> Array:
    """A map of cells at the size of its view."""
    return cv2.resize(cells, None, fx=STRIDE, fy=STRIDE)


def distortion(degrees: float, rng: np.random.Generator, harsh: bool) -> Array:
    """A turn, with a random mirror and squash. The squash stands in for an off-angle gaze."""
    squash = math.exp(rng.normal(0, 0.2 if harsh and rng.random() < 0.45 else 0.015))
    along = turning(rng.uniform(0, 180) if rng.random() < 0.6 else 0)
    stretch = along @ np.diag([max(squash, 1), max(1 / squash, 1)]) @ along.T
    return np.asarray(turning(degrees) @ stretch @ np.diag([rng.choice([-1, 1]), 1]))


def random_pose(label: Label, rng: np.random.Generator, harsh: bool) -> Pose:
    """Narrow and closed eyes are rare in the sets, so an eyelid that lies on its iris is sometimes drawn down."""
    curves = label.curves
    unchanged = Pose(0.0, circle_around(label.outline), label.is_open)
    chance = rng.random()
    if not (harsh and curves.upper and curves.limbus and chance < LOWERED_SHARE + CLOSED_SHARE):
        return unchanged
    x, y = curves.to_eye_frame(*label.outline.T)
    depths = y - curves.upper.height(x, "upper")
    if np.mean(depths < 0.03 * curves.limbus.radius) < 0.12:  # above this iris lies sclera, which is no eyelid
        return unchanged
    if chance < CLOSED_SHARE:
        return replace(unchanged, drop=float(depths.max() * rng.uniform(0.98, 1.08)), is_open=False)
    drop = float(depths.max() * rng.uniform(0.1, 0.62))
    return Pose(drop, circle_around(label.outline[depths >= drop]), True)


def take(example: Example, pose: Pose, view: View, radius: float, rng: np.random.Generator, harsh: bool) -> Shot:
    label = example.label
    x, y = view.cells_in_image()
    distances, weights = _targets(label, x, y, view.scale)
    weights[VISIBLE] *= in_frame(example.image, x, y)  # a mask says nothing beyond its image

    image, left, top = _cropped(example.image, pose.circle, rng) if harsh else (example.image, 0, 0)
    weights *= np.where(in_frame(image, x - left, y - top), 1, np.float32(0.3))
    mix = rng.dirichlet([3, 1, 0.6]) if harsh else None
    pixels = _grey(view.moved(-left, -top).cut(image), mix)

    below_lid = (_inside_lid(label, "upper", x, y) - pose.drop) / view.scale
    if pose.drop:
        dx, dy = label.curves.from_eye_frame(np.array(0.0), np.array(-pose.drop))
        lid = _grey(view.moved(float(dx) - left, float(dy) - top).cut(image), mix)
        pixels += (lid - pixels) * np.clip(0.6 - enlarged(below_lid) / (radius * rng.uniform(0.04, 0.12)), 0, 1)
        distances[VISIBLE] = np.minimum(distances[VISIBLE], below_lid)
    opening = np.minimum(below_lid, _inside_lid(label, "lower", x, y) / view.scale)
    return Shot(view, radius, pixels, distances, weights, below_lid, opening, label.shows_pupil)


def _targets(label: Label, x: Array, y: Array, scale: float) -> tuple[Array, Array]:
    visible = label.visible.at(x, y) / scale
    distances = np.stack([np.full_like(visible, -FAR), visible, visible])
    weights = np.ones_like(distances)
    for part, rim in ((PUPIL, label.curves.pupil), (DISC, label.curves.limbus)):
        if rim:
            distances[part] = (1 - np.sqrt(rim.level(x, y))) * rim.radius / scale
            weights[part] = np.where(visible > np.minimum(distances[part], 0) - 3, 1, label.hidden_weight)
    far_outside = visible < -0.45 * circle_around(label.outline).radius / scale
    if not label.curves.pupil:
        weights[PUPIL] = 0.1 * far_outside
    if not label.curves.limbus:
        on_sclera = label.sclera.at(x, y) / scale > -3 if label.sclera else False
        weights[DISC] = np.maximum((visible > 6) | on_sclera, 0.05 * far_outside)
    return distances.clip(-FAR, FAR), weights


def _inside_lid(label: Label, side: Side, x: Array, y: Array) -> Array:
    """Image pixels on the open side of an eyelid. One that is unknown is taken to touch the visible iris."""
    curves = label.curves
    inwards = 1 if side == "upper" else -1
    across, down = curves.to_eye_frame(x, y)
    if lid := curves.lid(side):
        return np.asarray(inwards * (down - lid.height(across, side)), np.float32)
    rim = curves.to_eye_frame(*label.outline.T)[1]
    return np.asarray(inwards * down - (inwards * rim).min(), np.float32)


def _cropped(image: Array, circle: Ellipse, rng: np.random.Generator) -> tuple[Array, int, int]:
    """Sometimes the image with one side cut off, through the iris or near it; and the left and top of what is kept."""
    if rng.random() > CUT_SHARE:
        return image, 0, 0
    reach = circle.radius * rng.uniform(-0.1, 1.2)
    height, width = image.shape[:2]
    left, top, right, bottom = 0, 0, width, height
    match rng.integers(4):
        case 0:
            left = int(np.clip(circle.x - reach, 0, width - 2))
        case 1:
            right = int(np.clip(circle.x + reach, 2, width))
        case 2:
            top = int(np.clip(circle.y - reach, 0, height - 2))
        case _:
            bottom = int(np.clip(circle.y + reach, 2, height))
    return image[top:bottom, left:right], left, top


def _grey(pixels: Array, mix: Array | None) -> Array:
    """With `mix`, a colour view is read with those shares of red, green and blue."""
    grey = to_grey(pixels) if mix is None or pixels.ndim == 2 else cv2.transform(pixels, mix[None])
    return grey.astype(np.float32)
