"""Training examples, and the views and targets that each network learns from."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur, sigmoid, to_grey
from irisstudio.core.geometry import SIDES
from irisstudio.core.segment.network.training.alterations import (
    clutter,
    degraded,
    distortion,
    enlarged,
    glints_around,
    hanging_lashes,
    relit,
)
from irisstudio.core.segment.network.views import (
    DISC,
    EDGE_WIDTH,
    LOCATOR_SIZE,
    OUTLINER_RADIUS,
    OUTLINER_SIZE,
    UPPER,
    View,
    cell_centres,
    network_input,
)
from irisstudio.core.segmentation import Occlusion, Segmentation
from irisstudio.core.synthetic.eye import Capture, render

FIRST_TRAINING_IDENTITY = 10**6  # far above the identities of samples and tests
CLOSED_ONE_IN = 16
NO_EYE_SHARE = 0.04  # of the views
GLINT_SHARE, LASH_SHARE = 0.3, 0.35  # of the views, which get made-up ones
LOCATOR_LOG_RADII = 1.2, 4.2  # an iris of 3 to 67 pixels in the locator's view
LASH, GLINT = range(2)
Sample = dict[str, Array]


@dataclass(frozen=True, eq=False)
class Example:
    grey: Array
    truth: Segmentation
    """Without an occlusion raster, lashes and glints are taken as unmarked rather than absent."""
    is_open: bool = True


def synthetic_example(number: int) -> Example:
    capture = Capture.wild(number, 480, 360)
    is_open = (number + 1) % CLOSED_ONE_IN != 0
    if not is_open:
        capture = replace(capture, openness=0.05 * (number % 3))
    eye = render(FIRST_TRAINING_IDENTITY + number // 2, capture)
    return Example(to_grey(eye.image), eye.truth, is_open)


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


def locator_sample(example: Example, rng: np.random.Generator, harsh: bool) -> Sample:
    """The iris at any size and place. Each cell's targets are a score, the way to the centre, and the log radius."""
    limbus = example.truth.boundaries()[1]
    height, width = example.grey.shape
    if rng.random() < 0.4:  # about as large as when the whole image is in view
        radius = limbus.radius * LOCATOR_SIZE / max(height, width) * math.exp(rng.normal(0, 0.25))
    else:
        radius = math.exp(rng.uniform(*LOCATOR_LOG_RADII))
    linear = distortion(limbus.radius / radius, rng, harsh)
    shift = linear @ rng.uniform(-1, 1, 2) * rng.uniform(0.2, 1) * (LOCATOR_SIZE / 2 - 0.4 * radius)
    view = View.around(limbus.x + shift[0], limbus.y + shift[1], linear, LOCATOR_SIZE)
    u, v = (float(each) for each in view.from_image(np.array(limbus.x), np.array(limbus.y)))
    pixels = relit(view.cut(example.grey).astype(np.float32), _distances(example.truth, view), radius, rng)
    if rng.random() < GLINT_SHARE:
        pixels += glints_around(view.size, np.array([u, v]), radius, rng) * (255 - pixels)
    is_empty = rng.random() < NO_EYE_SHARE
    if is_empty or rng.random() < 0.5:  # clutter everywhere, or beyond the image's frame
        frame = blur(view.cut(np.full((height, width), 255, np.uint8), cv2.BORDER_CONSTANT), 2) / np.float32(255)
        pixels += (1 if is_empty else 1 - frame) * (clutter(view.size, rng) - pixels)
    cells = cell_centres(view.size)
    dx, dy = np.broadcast_arrays(u - cells, v - cells[:, None])
    score = np.exp(-(dx**2 + dy**2) / (2 * (0.25 * radius + 2) ** 2)) * (example.is_open and not is_empty)
    maps = np.stack([score, dx / radius, dy / radius, np.full_like(dx, math.log(radius))])
    return {"image": network_input(degraded(pixels, rng, 1.2)), "maps": maps.astype(np.float32)}


def _occlusion_targets(example: Example, view: View, pixels: Array, distances: Array) -> tuple[Array, Array]:
    """(2, size, size) lashes and glints, and the weight of each pixel: 0 where nobody knows."""
    pupil, disc, upper, lower = distances
    visible = enlarged(np.minimum(np.minimum(-pupil - 1, disc), np.minimum(upper, lower))) > 0
    weights = np.stack([visible, visible]).astype(np.float32)
    if example.truth.occlusion is not None:
        marked = example.truth.occlusion.full(example.grey.shape)
        layers = [(marked == kind).view(np.uint8) * np.uint8(255) for kind in (Occlusion.LASH, Occlusion.GLINT)]
        return np.stack([view.cut(layer) for layer in layers]) / np.float32(255), weights
    # Unmarked: trust only the plain cases.
    level = float(np.median(pixels[visible][::7])) if visible.any() else 0.0
    near_lid = enlarged(np.minimum(upper, 2 * lower)) < 0.55 * OUTLINER_RADIUS
    thin = cv2.morphologyEx(pixels, cv2.MORPH_BLACKHAT, np.ones((1, 7), np.uint8))
    lashes, glints = near_lid & (pixels < 0.5 * level), pixels > min(level + 90, 250)
    weights[LASH] *= lashes | ~(near_lid & ((thin > 0.06 * level) | (pixels < 0.8 * level)))
    weights[GLINT] *= glints | (pixels < level + 40)
    return np.stack([lashes, glints]).astype(np.float32), weights


def outliner_sample(example: Example, rng: np.random.Generator, harsh: bool) -> Sample:
    """A view that is not `harsh` keeps the image's own contrasts, which tell where people put a faint limbus."""
    limbus = example.truth.boundaries()[1]
    slack = 2.2 if harsh and rng.random() < 0.3 else 1.0  # now and then the locator is well off
    radius = OUTLINER_RADIUS * math.exp(rng.normal(0, 0.06 * slack))
    x, y = np.array([limbus.x, limbus.y]) + rng.normal(0, 0.06 * slack * limbus.radius, 2)
    is_eye = example.is_open
    if rng.random() < NO_EYE_SHARE:  # skin, brow or clutter
        y, is_eye = y + rng.choice([-1, 1]) * rng.uniform(2.2, 3) * limbus.radius, False
    view = View.around(x, y, distortion(limbus.radius / radius, rng, harsh), OUTLINER_SIZE)
    distances = _distances(example.truth, view)
    pixels = view.cut(example.grey).astype(np.float32)
    detail, detail_weights = _occlusion_targets(example, view, pixels, distances)
    if harsh:
        pixels = relit(pixels, distances, radius, rng)
    if rng.random() < GLINT_SHARE:
        glints = glints_around(view.size, np.full(2, view.size / 2), radius, rng)
        pixels += glints * (rng.uniform(235, 300) - pixels)
        detail[GLINT] = np.maximum(detail[GLINT], glints)
    if example.truth.upper and example.truth.occlusion is None and harsh and rng.random() < LASH_SHARE:
        hairs = hanging_lashes(distances[UPPER], rng)
        pixels *= 1 - hairs * rng.uniform(0.5, 0.95)
        detail[LASH] = np.maximum(detail[LASH], np.clip(4 * hairs - 0.6, 0, 1))
        detail_weights[LASH] = np.maximum(detail_weights[LASH], detail_weights[GLINT] * (hairs > 0.3))
    if not is_eye and rng.random() < 0.3:
        pixels = clutter(view.size, rng)
    maps = sigmoid(distances / EDGE_WIDTH) * is_eye
    weights = np.ones_like(maps)
    weights[:UPPER] = np.where(distances[UPPER:].min(0) > -3, 1, 0.3)  # a hidden rim is the label's guess
    weights[UPPER:] = (distances[DISC] > -3) * is_eye  # masks say nothing of the eyelids beside the iris
    return {
        "image": network_input(degraded(pixels, rng, 2.2 if harsh else 0.8, 1 if harsh else 0.4)),
        "maps": maps,
        "weights": weights,
        "detail": detail,
        "detail_weights": detail_weights * is_eye,
    }
