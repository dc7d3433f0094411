"""The ways in which a person changes a boundary or an eyelid."""

import math
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import (
    Boundary,
    CircleLid,
    Contour,
    Ellipse,
    Lid,
    ParabolaLid,
    Side,
    SplineLid,
    angles,
    fit_circle,
    fit_ellipse,
)
from irisstudio.core.segmentation import Curve, Segmentation

Form = Literal["circle", "ellipse", "contour"]

SMALLEST_RADIUS = 1.0
FLATTEST_ELLIPSE = 0.3  # minor over major axis; a flatter fit comes from points on too short an arc
CONTOUR_POINTS = 64
BEND_WIDTH = math.radians(14)
LID_REACH = 1.08  # of the limbus's half-width: how far an eyelid is drawn


def curve_of(segmentation: Segmentation, curve: Curve) -> Boundary | Lid | None:
    shape: Boundary | Lid | None = getattr(segmentation, curve)
    return shape


def with_curve(segmentation: Segmentation, curve: Curve, shape: Boundary | Lid | None) -> Segmentation:
    change: dict[str, Any] = {curve: shape}
    return replace(segmentation, **change)


def form_of(boundary: Boundary) -> Form:
    return "contour" if isinstance(boundary, Contour) else "circle" if boundary.is_circle else "ellipse"


def boundary_through(points: Array, form: Form = "ellipse") -> Boundary:
    """The boundary of (n, 2) clicked points. An ellipse is a circle until the points determine one."""
    circle = fit_circle(points)
    if form == "contour":
        return _smooth_contour(points, circle)
    if form == "circle":
        return circle
    try:
        ellipse = fit_ellipse(points)
    except IrisError:
        return circle
    return ellipse if ellipse.b > FLATTEST_ELLIPSE * ellipse.a else circle


def _smooth_contour(points: Array, circle: Ellipse) -> Contour:
    """Periodic kernel interpolation of the points' distances from their circle, so the curve has no corners."""
    dx, dy = (np.asarray(points, float) - (circle.x, circle.y)).T
    theta = np.arctan2(-dy, dx)

    def kernel(at: Array) -> Array:
        chord = 4 * np.abs(np.sin((at[:, None] - theta) / 2))
        return np.asarray((1 + chord) * np.exp(-chord))

    weights = np.linalg.solve(kernel(theta) + 1e-4 * np.eye(len(theta)), np.hypot(dx, dy) - circle.radius)
    radii = np.maximum(circle.radius + kernel(angles(CONTOUR_POINTS)) @ weights, SMALLEST_RADIUS)
    return Contour(circle.x, circle.y, tuple(radii.tolist()))


def polar(boundary: Boundary, x: float, y: float) -> tuple[float, float]:
    """A point's distance from a boundary's centre, and its direction in radians."""
    return math.hypot(x - boundary.x, y - boundary.y), math.atan2(boundary.y - y, x - boundary.x)


def grown(boundary: Boundary, growth: float) -> Boundary:
    if boundary.radius <= 0:
        return Ellipse.circle(boundary.x, boundary.y, max(growth, SMALLEST_RADIUS))
    return boundary.resized(max(boundary.radius + growth, SMALLEST_RADIUS))


def axis_ends(ellipse: Ellipse) -> Array:
    """(4, 2): the ends of `a` at even rows, and of `b` at odd ones."""
    return ellipse.points(math.radians(ellipse.angle) + angles(4))


def with_axis_end(ellipse: Ellipse, end: int, x: float, y: float) -> Ellipse:
    """The ellipse stretched and turned so that one of its `axis_ends` lies at a point."""
    reach, direction = polar(ellipse, x, y)
    reach, angle = max(reach, SMALLEST_RADIUS), (math.degrees(direction) - 90 * end) % 180
    return replace(ellipse, b=reach, angle=angle) if end % 2 else replace(ellipse, a=reach, angle=angle)


def bent(boundary: Boundary, direction: float, growth: float) -> Contour:
    """A contour whose rim is pushed out by `growth` in one direction, and less so on either side."""
    theta = angles(len(boundary.radii) if isinstance(boundary, Contour) else CONTOUR_POINTS)
    radii = boundary.level(boundary.x + np.cos(theta), boundary.y - np.sin(theta)) ** -0.5
    away = (theta - direction + np.pi) % (2 * np.pi) - np.pi
    radii = np.maximum(radii + growth * np.exp(-0.5 * (away / BEND_WIDTH) ** 2), SMALLEST_RADIUS)
    return Contour(boundary.x, boundary.y, tuple(radii.tolist()))


def moved(shape: Boundary | Lid, dx: float, dy: float) -> Boundary | Lid:
    """Any boundary or eyelid shifted, and still of its own kind."""
    match shape:
        case CircleLid(x, y, radius):
            return CircleLid(x + dx, y + dy, radius)
        case ParabolaLid(a, b, c):
            return ParabolaLid(a, b - 2 * a * dx, (a * dx - b) * dx + c + dy)
        case SplineLid(points):
            return SplineLid(tuple((x + dx, y + dy) for x, y in points))
    return shape.moved(dx, dy)


def lid_curve(lid: Lid, side: Side, limbus: Boundary, count: int = 64) -> Array:
    """(count, 2) points of an eyelid, across the iris and out to its last handle."""
    across = limbus.x + LID_REACH * (limbus.points(angles(32))[:, 0] - limbus.x)
    if isinstance(lid, SplineLid):
        across = np.append(across, [lid.points[0][0], lid.points[-1][0]])
    x = np.linspace(across.min(), across.max(), count)
    return np.stack([x, lid.height(x, side)], 1)


def lid_handles(lid: Lid, side: Side, limbus: Boundary) -> Array:
    """(n, 2) points whose spline is this eyelid: exactly so, unless it is a circle."""
    if isinstance(lid, SplineLid):
        return np.array(lid.points)
    return lid_curve(lid, side, limbus, 7 if isinstance(lid, CircleLid) else 5)


def with_handle(handles: Array, index: int, x: float, y: float) -> SplineLid:
    """The spline with one handle moved. It stays between its neighbours, so the curve cannot fold."""
    points = handles.astype(float)
    was = points[index, 0]
    low = -math.inf if index == 0 else 0.9 * points[index - 1, 0] + 0.1 * was
    high = math.inf if index == len(points) - 1 else 0.9 * points[index + 1, 0] + 0.1 * was
    points[index] = min(max(x, low), high), y
    return SplineLid.through(points)
