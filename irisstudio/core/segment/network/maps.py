"""From the outliner's maps to curves that a person can edit."""

from dataclasses import replace

import cv2
import numpy as np

from irisstudio.core.arrays import Array, Shape, sample
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Ellipse, Side, SplineLid, angles, fit_ellipse, rim_distance, spline_basis
from irisstudio.core.segment.network.views import DISC, EDGE_WIDTH, LOWER, PUPIL, STRIDE, UPPER, View
from irisstudio.core.segmentation import Failure, Occlusion, Raster, Segmentation

NO_EYE = Failure("No open eye was found in the image.")
RAYS = angles(64)
HIDDEN_WEIGHT = 0.1  # a rim under an eyelid is only the network's guess
ROUND_ENOUGH = 0.015  # axes closer than this are shown as a circle
ENOUGH_VISIBLE = 0.6  # of the ring; with less between the eyelids and in the frame, the confidence falls
HALF_SURE_MISFIT = 1.5  # view pixels between a rim's points and its ellipse
RAY_STEPS, CHORD_STEPS = 64, 48

_KNOTS = np.linspace(-1, 1, 5)
_ACROSS = np.linspace(-0.97, 0.97, 41)
_BASIS = np.ascontiguousarray(spline_basis(_KNOTS, _ACROSS).T)
_BENDS, _KINKS = (np.diff(np.eye(len(_KNOTS)), order, axis=0) for order in (2, 3))
_STIFFNESS = 0.3 * _KINKS.T @ _KINKS + 0.03 * _BENDS.T @ _BENDS + 1e-3 * np.eye(len(_KNOTS))


def read_maps(maps: Array, detail: Array, view: View, shape: Shape) -> Segmentation | Failure:
    """`maps` are signed distances as logits, one cell to `STRIDE` pixels; `detail` holds lashes and glints."""
    try:
        opening = np.minimum(maps[UPPER], maps[LOWER])
        pupil, pupil_sureness = _rim(maps[PUPIL], opening, view)
        limbus, limbus_sureness = _rim(maps[DISC], opening, view)
    except IrisError:
        return NO_EYE
    found = Segmentation(
        pupil, limbus, _lid(maps[UPPER], "upper", limbus, view), _lid(maps[LOWER], "lower", limbus, view)
    )
    if found.problem():
        return NO_EYE
    ring = np.concatenate([pupil.points(RAYS) * (1 - t) + limbus.points(RAYS) * t for t in (0.2, 0.5, 0.8)])
    visible = float(np.mean(found.between_lids(*ring.T) & (ring >= 0).all(1) & (ring < shape[::-1]).all(1)))
    confidence = pupil_sureness * limbus_sureness * min(1.0, visible / ENOUGH_VISIBLE)
    return replace(found, occlusion=_occlusion(detail, view, found.box(shape)), confidence=confidence)


def _read(cells: Array, view: View, x: Array, y: Array) -> Array:
    u, v = view.from_image(x, y)
    return sample(cells, (u + 0.5) / STRIDE - 0.5, (v + 0.5) / STRIDE - 0.5)


def _largest_disc(logits: Array, view: View) -> tuple[Array, Array, float]:
    """The centre of a map's largest positive region, in the image, and its radius in cells."""
    count, _, stats, centres = cv2.connectedComponentsWithStats((logits > 0).view(np.uint8))
    if count < 2:
        raise IrisError(NO_EYE.reason)
    largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    x, y = view.to_image(*((centres[largest] + 0.5) * STRIDE - 0.5))
    return x, y, np.sqrt(stats[largest, cv2.CC_STAT_AREA] / np.pi)


def _crossings(logits: Array, view: View) -> tuple[Array, Array]:
    """The (n, 2) points where rays from a disc's centre leave it, and how steeply its map falls there, 0 to 1."""
    x, y, radius = _largest_disc(logits, view)
    reach = np.linspace(0, 1.6 * radius + 1, RAY_STEPS) * STRIDE * view.scale
    cos, sin = np.cos(RAYS)[:, None], np.sin(RAYS)[:, None]
    rays = _read(logits, view, x + reach * cos, y - reach * sin)
    first_outside = np.maximum((rays <= 0).argmax(1), 1)[:, None]
    inside, outside = (np.take_along_axis(rays, first_outside + k, 1) for k in (-1, 0))
    crossed = ((inside > 0) & (outside <= 0))[:, 0]
    if crossed.sum() < len(RAYS) / 2:
        raise IrisError(NO_EYE.reason)
    step, drop = reach[1], np.maximum(inside - outside, 1e-6)
    radii = reach[first_outside - 1] + step * inside / drop
    # A sure edge falls as steeply as the training targets did; a doubtful one is smeared.
    steepness = np.minimum(drop[crossed, 0] / step * view.scale * EDGE_WIDTH, 1)
    return np.hstack([x + radii * cos, y - radii * sin])[crossed], steepness


def _rim(logits: Array, opening: Array, view: View) -> tuple[Ellipse, float]:
    """The ellipse where a disc's map crosses zero, and how cleanly it does, from 0 to 1."""
    points, steepness = _crossings(logits, view)
    weights = np.where(_read(opening, view, *points.T[:, None])[0] > 0, 1, HIDDEN_WEIGHT)
    rim = fit_ellipse(points, weights * steepness**2)
    misfit = float(np.sqrt(np.average(rim_distance(rim, points) ** 2, weights=weights))) / view.scale
    clarity = float(np.average(steepness, weights=weights) * (len(points) / len(RAYS)))
    if rim.a / rim.b < 1 + ROUND_ENOUGH:
        rim = Ellipse.circle(rim.x, rim.y, rim.radius)
    return rim, clarity / (1 + (misfit / HALF_SURE_MISFIT) ** 2)


def _lid(logits: Array, side: Side, limbus: Ellipse, view: View) -> SplineLid:
    """The curve where a lid's map crosses zero inside the limbus; where it covers nothing, the curve stays outside."""
    outward = -1 if side == "upper" else 1
    # The map is read along upright chords of the limbus, each from the eyelid's side inwards.
    spread = limbus.stretch @ limbus.stretch
    half_width = np.sqrt(spread[0, 0])
    x = limbus.x + _ACROSS * half_width
    middle = limbus.y + _ACROSS * spread[0, 1] / half_width
    half_height = limbus.a * limbus.b / half_width * np.sqrt(1 - _ACROSS**2)
    y = middle[:, None] + outward * half_height[:, None] * np.linspace(1, -1, CHORD_STEPS)
    chords = _read(logits, view, np.broadcast_to(x[:, None], y.shape), y)

    steps_per_logit = EDGE_WIDTH * view.scale * (CHORD_STEPS - 1) / 2 / half_height[:, None]
    covered_steps = np.clip(0.5 - chords * steps_per_logit, 0, 1).sum(1) - 0.5
    is_covered = chords[:, 0] < 0
    depth = np.where(is_covered, covered_steps / (CHORD_STEPS - 1) * 2 * half_height, 0)
    # Heights count outwards from the centre, in iris radii.
    heights = (outward * (middle - limbus.y) + half_height - depth) / limbus.radius
    clear_arch = 1.08 * half_height.max() / limbus.radius - 0.2 * _KNOTS**2
    knots = _fit_knots(heights, is_covered, is_covered & (chords[:, -1] > 0), clear_arch)
    return SplineLid.through(np.stack([limbus.x + _KNOTS * half_width, limbus.y + outward * knots * limbus.radius], 1))


def _fit_knots(heights: Array, is_covered: Array, is_crossed: Array, arch: Array) -> Array:
    """Bend `arch` to the heights where the eyelid crosses a chord. Any other chord only says which side it passes."""
    used = is_crossed
    for _ in range(3):
        basis = _BASIS[used]
        knots = arch + np.linalg.solve(basis.T @ basis + _STIFFNESS, basis.T @ (heights[used] - basis @ arch))
        used = used | np.where(is_covered, _BASIS @ knots > heights, _BASIS @ knots < heights)
    return np.asarray(knots)


def _occlusion(detail: Array, view: View, box: tuple[int, int, int, int]) -> Raster:
    """Lashes and glints over the iris's box. `detail` has each class as 2 x 2 channels at half the view's size."""
    left, top, width, height = box
    values = np.zeros((height, width), np.uint8)
    matrix = view.matrix - [[0, 0, left], [0, 0, top]]
    planes = detail.reshape(2, 2, 2, view.size // 2, -1).transpose(0, 3, 1, 4, 2).reshape(2, view.size, view.size)
    if values.size:
        for kind, logits in ((Occlusion.GLINT, planes[1]), (Occlusion.LASH, planes[0])):
            values[cv2.warpAffine(logits, matrix, (width, height), borderValue=(-9,)) > 0] = kind
    return Raster.of(values, left, top)
