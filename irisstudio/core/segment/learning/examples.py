"""Training examples, and the randomly altered views of them that the networks learn from."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur, to_grey
from irisstudio.core.geometry import SIDES
from irisstudio.core.segment.network_views import (
    EDGE_WIDTH,
    LOCATOR_SIZE,
    OUTLINER_RADIUS,
    OUTLINER_SIZE,
    STRIDE,
    View,
    cell_centres,
    network_input,
)
from irisstudio.core.segmentation import Occlusion, Segmentation
from irisstudio.core.synthetic import Capture, render
from irisstudio.core.synthetic_parts import draw_hairs, noise

FIRST_TRAINING_IDENTITY = 10**6  # far above the identities of samples and tests
Sample = dict[str, Array]


@dataclass(frozen=True, eq=False)
class Example:
    grey: Array
    truth: Segmentation
    """Without an occlusion raster, lashes and glints are taken as unmarked rather than absent."""
    is_open: bool = True


def synthetic_example(number: int) -> Example:
    capture = Capture.wild(number, 480, 360)
    is_open = number % 16 != 15
    if not is_open:
        capture = replace(capture, openness=0.05 * (number % 3))
    eye = render(FIRST_TRAINING_IDENTITY + number // 2, capture)
    return Example(to_grey(eye.image), eye.truth, is_open)


def _distortion(scale: float, rng: np.random.Generator, harsh: bool) -> Array:
    """A random mirror, turn and squash: the squash stands in for an off-angle gaze."""
    turn = rng.normal(0, 0.14 if harsh else 0.08)
    squash = math.exp(rng.normal(0, 0.12 if harsh and rng.random() < 0.25 else 0.015))
    cos, sin = math.cos(turn), math.sin(turn)
    return np.asarray(scale * np.array([[cos, -sin], [sin, cos]]) @ np.diag([rng.choice([-1, 1]) * squash, 1 / squash]))


def _distances(truth: Segmentation, view: View) -> Array:
    """(4, cells, cells): view pixels inside the pupil, the limbus, and the open side of each eyelid."""
    cells = cell_centres(view.size)
    x, y = view.to_image(cells, cells[:, None])
    rims = [(1 - np.sqrt(rim.level(x, y))) * rim.radius for rim in truth.boundaries()]
    lids = [
        sign * (y - lid.height(x, side)) if (lid := truth.lid(side)) else np.full_like(x, 1e3)
        for side, sign in zip(SIDES, (1, -1), strict=True)
    ]
    return np.asarray(np.clip(np.stack([*rims, *lids]) / view.scale, -200, 200), np.float32)


def _enlarged(cells: Array) -> Array:
    return cv2.resize(cells, None, fx=STRIDE, fy=STRIDE)


def _relight(pixels: Array, distances: Array, radius: float, rng: np.random.Generator) -> Array:
    """Give iris, pupil, sclera and skin the brightness that other sensors and other people would."""
    pupil, disc, upper, lower = distances
    if rng.random() < 0.45:
        return pixels
    opening = np.clip(_enlarged(np.minimum(upper, lower)) / (0.08 * radius) + 0.5, 0, 1)
    iris = np.clip(_enlarged(disc) / (rng.uniform(0.05, 0.14) * radius) + 0.5, 0, 1)
    sclera_gain = rng.uniform(0.85, 1.5)
    skin_gain = rng.uniform(0.4, 1.2) if rng.random() < 0.4 else 1
    gain = sclera_gain + iris * (math.exp(rng.uniform(-1.5, 0.15)) - sclera_gain)
    pixels = pixels * (skin_gain + opening * (gain - skin_gain))
    ring = pixels[::STRIDE, ::STRIDE][(pupil < 0) & (np.minimum(disc, np.minimum(upper, lower)) > 0)]
    if ring.size and rng.random() < 0.5:
        hole = np.clip(_enlarged(pupil) / 2 + 0.5, 0, 1) * opening
        pixels += hole * np.maximum(float(ring.mean()) * rng.uniform(0.2, 0.8) - pixels, 0)
    return pixels


def _degrade(pixels: Array, rng: np.random.Generator, softest: float, strength: float = 1) -> Array:
    """Uneven light, gamma, defocus and sensor noise; the result is 8-bit."""
    size = len(pixels)
    pixels = pixels * np.exp(noise((size, size), size / 2, rng) * rng.uniform(0, 0.22 * strength))
    pixels = cv2.pow(np.maximum(pixels, 0) / 255, math.exp(rng.normal(0, 0.3 * strength)))
    pixels = pixels * (255 * (1 + strength * rng.uniform(-0.5, 0.3)))
    if rng.random() < 0.4:
        pixels = blur(pixels, rng.uniform(0.4, softest))
    pixels += noise((size, size), rng.uniform(1, 3), rng) * rng.exponential(1.5 * strength) + rng.uniform(-8, 20)
    return np.asarray(np.clip(pixels, 0, 255), np.uint8)


def _clutter(size: int, rng: np.random.Generator) -> Array:
    """A picture of nothing: clouds, blobs, dark spots and hair."""
    pixels = rng.uniform(20, 220) + noise((size, size), rng.uniform(2, size / 2), rng) * rng.uniform(0, 40)
    for _ in range(rng.integers(8)):
        centre, axes = rng.integers(0, size, 2).tolist(), rng.integers(2, size // 3, 2).tolist()
        cv2.ellipse(
            pixels, centre, axes, rng.uniform(0, 180), 0, 360, (rng.uniform(0, 255),), int(rng.choice([-1, -1, 2]))
        )
    hairs, count = np.zeros((size, size), np.uint8), rng.integers(1, 60)
    draw_hairs(hairs, rng.uniform(0, size, (count, 2)), rng.normal(0, 1, count), rng.uniform(5, 60, count), 1, rng)
    return blur(pixels * (1 - hairs * np.float32(rng.random() / 255)), rng.uniform(0.4, 3))


def _spots(size: int, centre: Array, radius: float, rng: np.random.Generator) -> Array:
    """Opacity of made-up reflections around a point."""
    layer = np.zeros((size, size), np.uint8)
    for _ in range(rng.integers(1, 4)):
        at = (centre + rng.normal(0, 0.4 * radius, 2)).astype(int).tolist()
        axes = (radius * (0.025 + rng.exponential(0.045)) * rng.uniform(0.7, 1.4, 2)).astype(int).tolist()
        cv2.ellipse(layer, at, axes, rng.uniform(0, 180), 0, 360, (255,), -1, cv2.LINE_AA)
    return blur(layer.astype(np.float32) / 255, rng.uniform(0.5, 1.3))


def locator_sample(example: Example, rng: np.random.Generator, harsh: bool) -> Sample:
    limbus = example.truth.boundaries()[1]
    height, width = example.grey.shape
    whole = limbus.radius * LOCATOR_SIZE / max(height, width)
    radius = whole * math.exp(rng.normal(0, 0.25)) if rng.random() < 0.4 else math.exp(rng.uniform(1.2, 4.2))
    linear = _distortion(limbus.radius / radius, rng, harsh)
    shift = linear @ rng.uniform(-1, 1, 2) * rng.uniform(0.2, 1) * (LOCATOR_SIZE / 2 - 0.4 * radius)
    view = View.around(limbus.x + shift[0], limbus.y + shift[1], linear, LOCATOR_SIZE)
    u, v = (float(each) for each in view.from_image(np.array(limbus.x), np.array(limbus.y)))
    pixels = _relight(view.cut(example.grey).astype(np.float32), _distances(example.truth, view), radius, rng)
    if rng.random() < 0.3:
        pixels += _spots(view.size, np.array([u, v]), radius, rng) * (255 - pixels)
    is_empty = rng.random() < 0.04
    if is_empty or rng.random() < 0.5:
        frame = blur(view.cut(np.full((height, width), 255, np.uint8), cv2.BORDER_CONSTANT), 2) / np.float32(255)
        pixels += (1 if is_empty else 1 - frame) * (_clutter(view.size, rng) - pixels)
    cells = cell_centres(view.size)
    dx, dy = np.broadcast_arrays(u - cells, v - cells[:, None])
    score = np.exp(-(dx**2 + dy**2) / (2 * (0.25 * radius + 2) ** 2)) * (example.is_open and not is_empty)
    maps = np.stack([score, dx / radius, dy / radius, np.full_like(dx, math.log(radius))])
    return {"image": network_input(_degrade(pixels, rng, 1.2)), "maps": maps.astype(np.float32)}


def _occlusion_targets(example: Example, view: View, pixels: Array, distances: Array) -> tuple[Array, Array]:
    """(2, size, size) lashes and glints, and the weight of each pixel: 0 where nobody knows."""
    pupil, disc, upper, lower = distances
    visible = _enlarged(np.minimum(np.minimum(-pupil - 1, disc), np.minimum(upper, lower))) > 0
    weights = np.stack([visible, visible]).astype(np.float32)
    if example.truth.occlusion is not None:
        marked = example.truth.occlusion.full(example.grey.shape)
        layers = [(marked == kind).view(np.uint8) * np.uint8(255) for kind in (Occlusion.LASH, Occlusion.GLINT)]
        return np.stack([view.cut(layer) for layer in layers]) / np.float32(255), weights
    # Unmarked: trust only the plain cases.
    level = float(np.median(pixels[visible][::7])) if visible.any() else 0.0
    near_lid = _enlarged(np.minimum(upper, 2 * lower)) < 0.55 * OUTLINER_RADIUS
    thin = cv2.morphologyEx(pixels, cv2.MORPH_BLACKHAT, np.ones((1, 7), np.uint8))
    lashes, glints = near_lid & (pixels < 0.5 * level), pixels > min(level + 90, 250)
    weights[0] *= lashes | ~(near_lid & ((thin > 0.06 * level) | (pixels < 0.8 * level)))
    weights[1] *= glints | (pixels < level + 40)
    return np.stack([lashes, glints]).astype(np.float32), weights


def _hanging_lashes(upper: Array, rng: np.random.Generator) -> Array:
    """Opacity of made-up lashes that grow from the upper eyelid."""
    size, count = len(upper) * STRIDE, rng.integers(3, 45)
    columns = rng.integers(0, len(upper), count)
    roots = (
        np.stack([columns + rng.random(count), (upper[:, columns] < 0).sum(0) - rng.uniform(0.5, 2, count)], 1) * STRIDE
    )
    heading = (
        -np.pi / 2 + (roots[:, 0] / size - 0.5) * rng.uniform(0, 1.6) + rng.normal(0, 0.3) + rng.normal(0, 0.15, count)
    )
    layer = np.zeros((2 * size, 2 * size), np.uint8)
    draw_hairs(
        layer, 2 * roots, heading, rng.uniform(40, 120) * rng.uniform(0.4, 1, count), int(rng.integers(1, 4)), rng
    )
    return blur(cv2.resize(layer, (size, size), interpolation=cv2.INTER_AREA) / np.float32(255), rng.uniform(0.3, 1.1))


def outliner_sample(example: Example, rng: np.random.Generator, harsh: bool) -> Sample:
    """A view that is not `harsh` keeps the image's own contrasts, which tell where people put a faint limbus."""
    limbus = example.truth.boundaries()[1]
    slack = 2.2 if harsh and rng.random() < 0.3 else 1.0  # now and then the locator is well off
    radius = OUTLINER_RADIUS * math.exp(rng.normal(0, 0.06 * slack))
    x, y = np.array([limbus.x, limbus.y]) + rng.normal(0, 0.06 * slack * limbus.radius, 2)
    is_eye = example.is_open
    if rng.random() < 0.04:  # skin, brow or clutter
        y, is_eye = y + rng.choice([-1, 1]) * rng.uniform(2.2, 3) * limbus.radius, False
    view = View.around(x, y, _distortion(limbus.radius / radius, rng, harsh), OUTLINER_SIZE)
    distances = _distances(example.truth, view)
    pixels = view.cut(example.grey).astype(np.float32)
    detail, detail_weights = _occlusion_targets(example, view, pixels, distances)
    if harsh:
        pixels = _relight(pixels, distances, radius, rng)
    if rng.random() < 0.3:
        glints = _spots(view.size, np.full(2, view.size / 2), radius, rng)
        pixels += glints * (rng.uniform(235, 300) - pixels)
        detail[1] = np.maximum(detail[1], glints)
    if example.truth.upper and example.truth.occlusion is None and harsh and rng.random() < 0.35:
        hairs = _hanging_lashes(distances[2], rng)
        pixels *= 1 - hairs * rng.uniform(0.5, 0.95)
        detail[0] = np.maximum(detail[0], np.clip(4 * hairs - 0.6, 0, 1))
        detail_weights[0] = np.maximum(detail_weights[0], detail_weights[1] * (hairs > 0.3))
    if not is_eye and rng.random() < 0.3:
        pixels = _clutter(view.size, rng)
    maps = (0.5 + 0.5 * np.tanh(distances / EDGE_WIDTH / 2)) * is_eye
    weights = np.ones_like(maps)
    weights[:2] = np.where(distances[2:].min(0) > -3, 1, 0.3)  # a hidden rim is the label's guess
    weights[2:] = (distances[1] > -3) * is_eye  # masks say nothing of the eyelids beside the iris
    return {
        "image": network_input(_degrade(pixels, rng, 2.2 if harsh else 0.8, 1 if harsh else 0.4)),
        "maps": maps,
        "weights": weights,
        "detail": detail,
        "detail_weights": detail_weights * is_eye,
    }
