"""From the edges of a visible iris to curves that a person can edit."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import (
    Boundary,
    Contour,
    Ellipse,
    Side,
    SplineLid,
    angles,
    fit_ellipse,
    rim_distance,
    spline_basis,
)
from irisstudio.core.segment.edges import HIDDEN_WEIGHT, Edge, Edges
from irisstudio.core.segmentation import Segmentation

# Lengths are in iris radii.
ROUND_ENOUGH = 0.015  # axes closer than this are shown as a circle
ON_THE_RIM = 0.012  # an edge deeper inside the limbus is an eyelid's
IRREGULAR = 0.018  # the mean misfit from which a sharp pupil is no ellipse
STRAINED = 0.01  # the mean misfit that clicks may cause before an ellipse becomes a contour
FAR_PULL = 0.2  # no real boundary has a bump this high, so such a click means another ellipse
CLOSEST_KNOTS = 0.04
PUPIL_MARGIN = 0.06  # the limbus stays this far outside the pupil, under the eyelids too
ROUNDNESS = 0.001

HARMONICS = np.arange(1, 11)
CONTOUR_ANGLES = angles(64)
LID_SAMPLES = np.linspace(-1, 1, 401)


def fit_curves(edges: Edges, roll: float, limbus: Boundary | None = None) -> Segmentation:
    """The curves of edges in the frame of an eye with that roll. A `limbus` that is given stays.

    Raises `IrisError` if the edges make no iris.
    """
    pupil = _pupil(edges.pupil, edges.outline.radius, edges.pupil_is_sharp) if edges.pupil else None
    upright = limbus.turned(-roll) if limbus else _limbus(edges, pupil)
    upper = _lid(edges.outline, "upper", upright)
    lower = _lid(edges.outline, "lower", upright)
    found = Segmentation(pupil and pupil.turned(roll), limbus or upright.turned(roll), upper, lower, roll=roll)
    return replace(found, pupil=None) if found.problem() else found


def _pupil(edge: Edge, iris_radius: float, is_sure: bool) -> Boundary | None:
    try:
        ellipse = fit_ellipse(edge.points, np.minimum(edge.weights, 1), ROUNDNESS)
    except IrisError:
        return None
    if edge.clicked.any():
        return _through_clicks(ellipse, edge.points, edge.weights, iris_radius, 0 if is_sure else edge.pull)
    is_sharp = edge.on_rim.sum() > 16 and edge.weights[edge.on_rim].mean() > 0.55
    if is_sharp and _misfit(ellipse, edge.points, edge.weights * edge.on_rim) > IRREGULAR * iris_radius:
        return _contour(ellipse, edge.points, edge.weights)
    return _rounded(ellipse)


def _limbus(edges: Edges, pupil: Boundary | None) -> Boundary:
    """Fitted where it shows. Points that must lie inside it count only while they do not."""
    outline = edges.outline
    parts = [outline.points, edges.hidden_limbus]
    if pupil:
        parts.append(pupil.resized(pupil.radius + PUPIL_MARGIN * outline.radius).points(angles(24)))
    points = np.concatenate(parts)
    own = slice(len(outline.points))
    hidden = slice(own.stop, own.stop + len(edges.hidden_limbus))
    weights = np.zeros(len(points))
    weights[own] = np.where(outline.on_rim, outline.weights, 0.002)
    weights[hidden] = HIDDEN_WEIGHT
    if_outside = np.ones(len(points))
    if_outside[own] = outline.weights
    if_outside[hidden] = 0

    ellipse = fit_ellipse(points, np.minimum(weights, 1), ROUNDNESS)
    for _ in range(3):
        left_out = (rim_distance(ellipse, points) > ON_THE_RIM * outline.radius / 2) & (weights < if_outside)
        if not left_out.any():
            break
        weights[left_out] = if_outside[left_out]
        ellipse = fit_ellipse(points, np.minimum(weights, 1), ROUNDNESS)
    if weights.max() > 1:
        points[hidden] = _onto(ellipse, points[hidden])  # or a contour would copy every wobble of that guess
        return _through_clicks(ellipse, points, weights, outline.radius, outline.pull)
    return _rounded(ellipse)


def _through_clicks(free: Ellipse, points: Array, weights: Array, iris_radius: float, pull: float) -> Boundary:
    """An ellipse, if one passes through the clicks and stays near the rest of the edge. Otherwise a contour."""
    is_click = weights > 1
    others = np.where(is_click, 0, weights)
    try:
        forced = fit_ellipse(points, weights, ROUNDNESS * others.sum() / weights.sum())
    except IrisError:
        return _contour(free, points, weights)
    passes = np.abs(rim_distance(forced, points[is_click])).max() < 0.002 * iris_radius
    follows = _misfit(forced, points, others) < STRAINED * iris_radius
    is_far = pull > FAR_PULL and forced.b > forced.a / 3
    return forced if passes and (follows or is_far) else _contour(free, points, weights)


def _onto(ellipse: Ellipse, points: Array) -> Array:
    """Each of (n, 2) points, moved along its spoke to the rim."""
    centre = np.array([ellipse.x, ellipse.y])
    return np.asarray(centre + (points - centre) / np.sqrt(ellipse.level(*points.T).clip(1e-9))[:, None])


def _misfit(boundary: Boundary, points: Array, weights: Array) -> float:
    return float(np.abs(rim_distance(boundary, points)) @ weights / (weights.sum() + 1e-9))


def _rounded(ellipse: Ellipse) -> Ellipse:
    return (
        Ellipse.circle(ellipse.x, ellipse.y, ellipse.radius) if ellipse.a < ellipse.b * (1 + ROUND_ENOUGH) else ellipse
    )


def _contour(ellipse: Ellipse, points: Array, weights: Array) -> Contour:
    """The ellipse, bent towards the points by a few smooth waves."""

    def waves(theta: Array) -> Array:
        phases = np.outer(theta, HARMONICS)
        return np.column_stack([np.ones(len(theta)), np.cos(phases), np.sin(phases)])

    basis = waves(np.arctan2(ellipse.y - points[:, 1], points[:, 0] - ellipse.x))
    stiffness = np.diag(np.r_[0.1, np.tile(0.1 + 0.004 * HARMONICS**4, 2)])
    heights = np.linalg.solve(basis.T * weights @ basis + stiffness, basis.T * weights @ rim_distance(ellipse, points))
    one_pixel_out = ellipse.x + np.cos(CONTOUR_ANGLES), ellipse.y - np.sin(CONTOUR_ANGLES)
    radii = ellipse.level(*one_pixel_out) ** -0.5
    bent = np.maximum(radii + waves(CONTOUR_ANGLES) @ heights, 0.2 * radii)
    return Contour(ellipse.x, ellipse.y, tuple(bent.tolist()))


def _lid_knots(clicks: Array) -> tuple[float, ...]:
    """From -1 to 1. Each click is a knot, so that two close ones bend the eyelid there and do not swing all of it."""
    knots = np.linspace(-1, 1, 5 + 2 * min(2, len(clicks)))
    is_free = np.ones(len(knots), bool)
    is_free[[0, -1]] = False
    for click in clicks.tolist():
        gaps = np.abs(knots - click)
        nearest = gaps.argmin()
        if is_free[nearest]:
            knots[nearest] = click
            is_free[nearest] = False
        elif gaps[nearest] > CLOSEST_KNOTS:
            knots = np.append(knots, click)
            is_free = np.append(is_free, False)
    return tuple(np.sort(knots).tolist())


@lru_cache(maxsize=8)
def _lid_model(knots: tuple[float, ...]) -> tuple[Array, Array]:
    """An eyelid's heights at `LID_SAMPLES` for each of its knots, and its reluctance to leave an arch."""
    evenly, step = np.linspace(-1, 1, len(knots), retstep=True)
    at_even_steps = spline_basis(np.array(knots), evenly).T
    bends = np.diff(at_even_steps, 2, axis=0) / step**1.5
    kinks = np.diff(at_even_steps, 3, axis=0) / step**2.5
    stiffness = 0.004 * kinks.T @ kinks + 0.004 * bends.T @ bends + 1e-3 * np.eye(len(knots))
    return np.ascontiguousarray(spline_basis(np.array(knots), LID_SAMPLES).T), stiffness


def _lid(outline: Edge, side: Side, limbus: Boundary) -> SplineLid:
    """It follows the outline where that lies inside the limbus, and stays clear of it elsewhere."""
    outwards = -1 if side == "upper" else 1
    facing = outwards * outline.normals[:, 1]
    mine = facing > 0.05
    points = outline.points[mine]
    clicked = outline.clicked[mine]

    rim = limbus.points(CONTOUR_ANGLES)
    left, right = rim[:, 0].min(), rim[:, 0].max()
    along = ((points[:, 0] - left) / (right - left)).clip(0, 1)
    heights = outwards * (points[:, 1] - limbus.y) / limbus.radius
    weights = outline.weights[mine] * facing[mine] ** 2  # so that gaps count across the edge, not up and down
    depths = -rim_distance(limbus, points) / limbus.radius
    is_lid = depths > np.where(outline.on_rim[mine], 2.5, np.where(clicked, 0.2, 1)) * ON_THE_RIM
    heights = np.where(is_lid, heights, heights + np.maximum(depths, 0) / facing[mine].clip(0.3))

    knots = _lid_knots(2 * along[clicked] - 1)
    samples, stiffness = _lid_model(knots)
    basis = samples[np.rint(along * (len(samples) - 1)).astype(int)]
    arch = 1.08 * (outwards * (rim[:, 1] - limbus.y)).max() / limbus.radius - 0.2 * np.square(knots)
    fitted = arch
    used = is_lid
    for _ in range(4):
        weighted = basis[used].T * weights[used]
        fitted = arch + np.linalg.solve(weighted @ basis[used] + stiffness, weighted @ (heights - basis @ arch)[used])
        cut_off = ~used & (basis @ fitted < heights)
        if not cut_off.any():
            break
        used = used | cut_off
    x = np.interp(knots, (-1, 1), (left, right))
    return SplineLid.through(np.stack([x, limbus.y + outwards * fitted * limbus.radius], 1))
