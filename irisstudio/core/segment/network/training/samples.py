"""The inputs and targets that each network is shown."""

import math

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur, in_frame, sigmoid
from irisstudio.core.segment.network.training import alterations
from irisstudio.core.segment.network.training.examples import Example, Label
from irisstudio.core.segment.network.training.scenery import clutter, glints_around, hanging_lashes
from irisstudio.core.segment.network.training.sensor import degraded
from irisstudio.core.segment.network.training.shots import Shot, distortion, enlarged, random_pose, take
from irisstudio.core.segment.network.views import (
    EDGE_WIDTH,
    GLINT,
    LASH,
    LOCATOR_SIZE,
    OUTLINER_RADIUS,
    OUTLINER_SIZE,
    PUPIL,
    ROLLS,
    STRIDE,
    VISIBLE,
    View,
    cell_centres,
    circle_around,
    click_input,
    network_input,
    turning,
)
from irisstudio.core.segmentation import Occlusion

NO_EYE_SHARE = 0.06  # of the views
GLINT_SHARE, LASH_SHARE = 0.3, 0.38  # of the views, which get made-up ones
LOCATOR_LOG_RADII = 1.2, 4.2  # an iris of 3 to 67 pixels in the locator's view
LASH_GAP = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))  # view pixels
Sample = dict[str, Array]


def _relight(shot: Shot, label: Label, rng: np.random.Generator) -> None:
    if label.curves.pupil and rng.random() < 0.4:
        alterations.relight_pupil(shot, rng)
    if label.curves.limbus and rng.random() < 0.45:
        alterations.relight_iris(shot, rng)
    if rng.random() < 0.25:
        alterations.shade_lid(shot, rng)


def _reshape_pupil(shot: Shot, label: Label, rng: np.random.Generator) -> None:
    if label.curves.occlusion is not None or not label.curves.pupil:  # its marked lashes would not move along
        return
    if label.curves.limbus and rng.random() < 0.14:
        alterations.dilate_pupil(shot, rng)
    if rng.random() < 0.07:
        alterations.bend_pupil(shot, rng)


def _roll_in(view: View, label: Label) -> float:
    """Degrees that the eye is turned in a view."""
    u, v = np.linalg.solve(view.matrix[:, :2], turning(label.curves.roll) @ [0, -1])
    return math.degrees(math.atan2(-u, -v))


def _radius_through(linear: Array, label: Label) -> float:
    """How much larger the circle around the iris is in the image than after a distortion."""
    return circle_around(label.outline).radius / circle_around(label.outline @ np.linalg.inv(linear).T).radius


def locator_sample(example: Example, rng: np.random.Generator, harsh: bool) -> Sample:
    """The iris at any size, place and roll. A cell's targets are a score, the way to the centre, and the log radius."""
    label = example.label
    pose = random_pose(label, rng, harsh)
    circle = pose.circle
    if rng.random() < 0.45:  # about as large as when the whole image is in view
        radius = circle.radius * LOCATOR_SIZE / max(example.image.shape[:2]) * math.exp(rng.normal(0, 0.25))
    else:
        radius = math.exp(rng.uniform(*LOCATOR_LOG_RADII))
    mountings = np.array([0, 90 * rng.integers(1, 4), rng.uniform(0, 360)])
    turn = rng.choice(mountings, p=[0.5, 0.25, 0.25]) + rng.normal(0, 8)
    linear = distortion(turn, rng, harsh)
    linear *= circle.radius / _radius_through(linear, label) / radius
    shift = linear @ rng.uniform(-1, 1, 2) * rng.uniform(0.2, 1) * (LOCATOR_SIZE / 2 - 0.2 * radius)
    view = View.around(circle.x + shift[0], circle.y + shift[1], linear, LOCATOR_SIZE)
    centre = np.array(view.from_image(np.array(circle.x), np.array(circle.y)))

    shot = take(example, pose, view, radius, rng, harsh)
    if harsh and radius > 8:
        _reshape_pupil(shot, label, rng)
        _relight(shot, label, rng)
    pixels = shot.pixels
    if rng.random() < GLINT_SHARE:
        pixels += glints_around(view.size, centre, radius, rng) * (255 - pixels)
    is_empty = rng.random() < 2 * NO_EYE_SHARE
    if is_empty or rng.random() < 0.45:  # clutter everywhere, or beyond the image's frame
        kept = in_frame(example.image, *view.cells_in_image()) & (not is_empty)
        pixels += enlarged(1 - kept.astype(np.float32)) * (clutter(view.size, rng) - pixels)

    cells = cell_centres(view.size)
    dx, dy = np.broadcast_arrays(centre[0] - cells, centre[1] - cells[:, None])
    score = np.exp(-(dx**2 + dy**2) / (2 * (0.25 * radius + 2) ** 2)) * (pose.is_open and not is_empty)
    off_roll = np.abs((ROLLS - _roll_in(view, label) + 180) % 360 - 180)
    return {
        "image": network_input(degraded(pixels, radius, rng, harsh)),
        "maps": np.stack([score, dx / radius, dy / radius, np.full_like(dx, math.log(radius))]),
        "rolls": np.maximum(1 - off_roll / ROLLS[1], 0),
    }


def _occlusion_targets(example: Example, shot: Shot) -> tuple[Array, Array]:
    """(2, size, size) lashes and glints, and the weight of each pixel: 0 where nobody knows."""
    curves, pixels = example.label.curves, shot.pixels
    visible = enlarged(np.minimum(-shot.distances[PUPIL] - 1, shot.distances[VISIBLE])) > 0
    weights = np.stack([visible, visible]).astype(np.float32)
    if curves.occlusion is not None:
        marked = curves.occlusion.full(example.image.shape[:2])
        layers = [(marked == kind).view(np.uint8) * np.uint8(255) for kind in (Occlusion.LASH, Occlusion.GLINT)]
        opacities = [shot.view.cut(layer) / np.float32(255) for layer in layers]
        return np.stack([_with_gaps(opacities[LASH]), opacities[GLINT]]), weights
    # Unmarked: trust only the plain cases.
    level = alterations.iris_level(shot) or 0.0
    near_lid = enlarged(np.minimum(shot.below_lid, 2 * shot.opening)) < 0.55 * shot.radius
    thin = blur(cv2.morphologyEx(pixels, cv2.MORPH_BLACKHAT, np.ones((5, 7), np.uint8)), 1.5)
    # Only what is darker or finer than this iris's own texture can be a lash.
    clear = visible & ~near_lid
    darkest, dark = np.percentile(pixels[clear][::5], [1, 8]) if clear.any() else (level, level)
    finest = np.percentile(thin[clear][::5], 92) if clear.any() else 0
    lashes = near_lid & (pixels < min(0.5 * level, 0.7 * darkest)) & bool(curves.pupil and curves.limbus)
    glints = pixels > min(level + 90, 250)
    doubtful = near_lid & ((thin > max(0.04 * level, finest)) | (pixels < min(0.85 * level, dark)))
    doubtful = _with_gaps(doubtful.astype(np.float32)) > 0
    weights[LASH] *= np.where(lashes | ~near_lid, 1, np.float32(0.4) * ~doubtful)
    weights[GLINT] *= glints | (pixels < level + 40)
    return np.stack([lashes, glints]).astype(np.float32), weights


def _with_gaps(lashes: Array) -> Array:
    """A sliver of iris between two lashes shows no texture, so it counts as hidden too."""
    return cv2.morphologyEx(lashes, cv2.MORPH_CLOSE, LASH_GAP)


def _add_lashes(shot: Shot, label: Label, detail: Array, weights: Array, rng: np.random.Generator) -> None:
    on_lid = np.argwhere((shot.below_lid < 0) & (shot.below_lid > -2 * STRIDE))[:, ::-1]
    if not len(on_lid):
        return
    roots = on_lid[rng.integers(len(on_lid), size=rng.integers(3, 75))]
    down = math.radians(_roll_in(shot.view, label) - 90)
    hairs = hanging_lashes(shot.view.size, (roots + rng.random(roots.shape)) * STRIDE, down, rng)
    focus = rng.uniform(1, 2.2) if rng.random() < 0.35 else 0.1  # lashes are nearer to the camera than the iris is
    shot.pixels *= 1 - blur(hairs, focus) * rng.uniform(0.35, 0.95)
    hidden = _with_gaps(np.clip(4 * hairs - 0.6, 0, 1))
    detail[LASH] = np.maximum(detail[LASH], hidden)
    weights[LASH] = np.maximum(weights[LASH], weights[GLINT] * (hidden > 0.5))


def _outliner_view(label: Label, centre: Array, radius: float, rng: np.random.Generator, harsh: bool) -> View:
    """Roughly as the locator would frame an iris. Now and then it is well off, in place, size or roll."""
    slack = rng.choice([1, 2.4, 4.5], p=[0.65, 0.25, 0.1]) if harsh else 1.0
    turn = rng.uniform(0, 360) if harsh and rng.random() < 0.15 else rng.normal(0, 13 if harsh else 5)
    linear = distortion(label.curves.roll + turn, rng, harsh)
    linear *= radius / _radius_through(linear, label) / OUTLINER_RADIUS * math.exp(rng.normal(0, 0.06 * slack))
    x, y = centre + rng.normal(0, 0.06 * slack * radius, 2)
    return View.around(x, y, linear, OUTLINER_SIZE)


def outliner_sample(example: Example, rng: np.random.Generator, harsh: bool) -> Sample:
    """A view that is not `harsh` keeps the image's own contrasts, which tell where people put a faint limbus."""
    label = example.label
    pose = random_pose(label, rng, harsh)
    centre = np.array([pose.circle.x, pose.circle.y])
    radius = pose.circle.radius
    is_elsewhere = rng.random() < NO_EYE_SHARE
    if is_elsewhere:  # skin, brow, or the corner of the eye
        centre += turning(rng.uniform(0, 360)) @ [0, radius * rng.uniform(2, 3)]
        radius *= rng.uniform(0.3, 1)
    shot = take(example, pose, _outliner_view(label, centre, radius, rng, harsh), OUTLINER_RADIUS, rng, harsh)
    is_unmarked = label.curves.occlusion is None
    if harsh:
        _reshape_pupil(shot, label, rng)

    detail, detail_weights = _occlusion_targets(example, shot)
    if harsh:
        _relight(shot, label, rng)
    if harsh and rng.random() < 0.15:
        detail_weights[GLINT] *= alterations.mirror_room(shot, rng) < 15
    if rng.random() < (GLINT_SHARE if harsh else GLINT_SHARE / 2):
        glints = glints_around(OUTLINER_SIZE, np.full(2, OUTLINER_SIZE / 2), OUTLINER_RADIUS, rng)
        shot.pixels += glints * (rng.uniform(235, 300) - shot.pixels)
        detail[GLINT] = np.maximum(detail[GLINT], glints)
    if is_unmarked and label.curves.upper and rng.random() < LASH_SHARE * (2 if pose.drop else 1 if harsh else 0.3):
        _add_lashes(shot, label, detail, detail_weights, rng)
    if is_elsewhere and rng.random() < 0.55:
        shot.pixels = blur(clutter(OUTLINER_SIZE, rng), rng.uniform(0.3, 2))

    is_eye = pose.is_open and not is_elsewhere
    pixels = degraded(shot.pixels, OUTLINER_RADIUS, rng, harsh)
    return {
        "image": np.concatenate([network_input(pixels), click_input(np.empty((0, 2)), OUTLINER_SIZE)]),
        "maps": sigmoid(shot.distances / EDGE_WIDTH),
        # Only the verdict refuses, so the maps always offer something for a person's click to correct.
        "weights": shot.weights * is_eye,
        "detail": detail,
        "detail_weights": detail_weights * is_eye,
        "verdicts": np.array([is_eye, bool(shot.shows_pupil)]),
        "verdict_weights": np.array([1, is_eye and shot.shows_pupil is not None]),
    }
