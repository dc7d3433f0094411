"""Made-up things to lay over or around an eye: pictures of nothing, reflections, lashes and hair."""

from functools import cache

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur
from irisstudio.core.synthetic.parts import draw_hairs, noise

CLUTTER_SIZE, CLUTTER_PICTURES = 256, 1500


def clutter(size: int, rng: np.random.Generator) -> Array:
    """Part of a picture of no eye."""
    picture = _clutter_picture(int(rng.integers(CLUTTER_PICTURES)))
    top, left = rng.integers(CLUTTER_SIZE - size + 1, size=2)
    return np.rot90(picture[top : top + size, left : left + size], int(rng.integers(4))).astype(np.float32)


@cache
def _clutter_picture(number: int) -> Array:
    """Shapes of all sizes that hide one another, as things in a photograph do, with rings, letters and hair."""
    rng = np.random.default_rng([4, number])
    shape = CLUTTER_SIZE, CLUTTER_SIZE
    picture = np.full(shape, rng.integers(20, 240), np.uint8)
    radii = np.minimum(3 / rng.random(int(10 ** rng.uniform(0, 2.6))) ** rng.uniform(0.6, 1.2), CLUTTER_SIZE / 2)
    for radius in np.sort(radii)[::-1]:
        _draw_shape(picture, rng.uniform(0, CLUTTER_SIZE, 2), radius, rng)
    if rng.random() < 0.4:  # one plain round thing, which is what an iris is most easily taken for
        _draw_shape(picture, rng.normal(CLUTTER_SIZE / 2, 12, 2), rng.uniform(12, 85), rng)
    hairs = np.zeros(shape, np.uint8)
    count = int(10 ** rng.uniform(0, 2.2))
    roots = rng.uniform(0, CLUTTER_SIZE, (count, 2))
    draw_hairs(hairs, roots, rng.normal(0, 1, count), rng.uniform(5, 60, count), 1, rng)
    shaded: Array = picture * (1 - hairs * np.float32(rng.random() / 255))
    shaded += noise(shape, 2 ** rng.uniform(0.5, 7), rng) * rng.exponential(14)
    return np.asarray(blur(shaded, 0.4 + rng.exponential(0.7)).clip(0, 255), np.uint8)


def _draw_shape(picture: Array, centre: Array, radius: float, rng: np.random.Generator) -> None:
    at = centre.astype(int).tolist()
    level = (rng.uniform(0, 255),)
    kind = rng.choice(["disc", "ellipse", "ring", "polygon", "letters"], p=[0.3, 0.25, 0.1, 0.25, 0.1])
    if kind == "polygon":
        corners = centre + rng.normal(0, radius, (rng.integers(3, 6), 2))
        cv2.fillPoly(picture, [corners.astype(np.int32)], level, cv2.LINE_AA)
    elif kind == "letters":
        text = "".join(rng.choice(list("OQ0@8aeo6 GHT"), 4))
        cv2.putText(picture, text, at, cv2.FONT_HERSHEY_SIMPLEX, radius / 16, level, 1 + int(radius / 10))
    else:
        axes = int(radius), int(radius * (rng.uniform(0.1, 1) if kind == "ellipse" else 1))
        width = 1 + int(radius * rng.uniform(0, 0.4)) if kind == "ring" else cv2.FILLED
        cv2.ellipse(picture, at, axes, rng.uniform(0, 180), 0, 360, level, width, cv2.LINE_AA)


def glints_around(size: int, centre: Array, radius: float, rng: np.random.Generator) -> Array:
    """Opacity of reflections around a point: lamps, and now and then a window or the glare of glasses."""
    layer = np.zeros((size, size), np.uint8)
    for _ in range(rng.integers(1, 4)):
        at = (centre + rng.normal(0, 0.5 * radius, 2)).tolist()
        is_large = rng.random() < 0.15
        reach = radius * (0.025 + rng.exponential(0.045) + is_large * rng.uniform(0.05, 0.2))
        box = at, (2 * reach * rng.uniform(0.6, 1.4, 2)).tolist(), rng.uniform(0, 180)
        if is_large and rng.random() < 0.5:
            cv2.fillConvexPoly(layer, cv2.boxPoints(box).astype(np.int32), (255,), cv2.LINE_AA)
        else:
            cv2.ellipse(layer, box, (255,), cv2.FILLED, cv2.LINE_AA)
    return blur(layer.astype(np.float32) / 255, rng.uniform(0.5, 1.3))


def hanging_lashes(size: int, roots: Array, down: float, rng: np.random.Generator) -> Array:
    """Opacity of lashes that grow from (n, 2) roots, about in the direction `down`, in radians."""
    count = len(roots)
    sideways = (roots - size / 2) @ [-np.sin(down), -np.cos(down)] / size
    heading = down + sideways * rng.uniform(0, 1.6) + rng.normal(0, 0.3) + rng.normal(0, 0.15, count)
    lengths = rng.uniform(35, 110) * rng.uniform(0.4, 1, count)
    layer = np.zeros((2 * size, 2 * size), np.uint8)  # drawn larger, for hairs thinner than a pixel
    draw_hairs(layer, 2 * roots, heading, lengths, int(rng.integers(1, 4)), rng)
    return blur(cv2.resize(layer, (size, size), interpolation=cv2.INTER_AREA) / np.float32(255), rng.uniform(0.3, 1.1))
