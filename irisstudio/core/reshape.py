"""The ways in which a person changes a boundary or an eyelid.

Points go in and come out in the image's frame. Eyelids are stored in the eye's frame, and are converted here.
"""

import math
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import (
    CONTOUR_POINTS,
    SIDES,
    Boundary,
    CircleLid,
    Contour,
    Ellipse,
    Lid,
    ParabolaLid,
    Point,
    Side,
    SplineLid,
    angles,
    fit_circle,
    fit_ellipse,
    path_distance,
    rim_distance,
)
from irisstudio.core.segmentation import CURVES, Curve, Segmentation

Form = Literal["circle", "ellipse", "contour"]

SMALLEST_RADIUS = 1.0  # pixels; no drag or key shrinks a boundary further
FLATTEST_ELLIPSE = 0.3  # minor over major axis; a flatter fit comes from points on too short an arc
BEND_WIDTH = math.radians(14)
LID_REACH = 1.08  # of the limbus's half-width: how far an eyelid is drawn
STEEPEST_LID = 50  # degrees; an eyelid drawn steeper than this belongs to an eye that is turned
OTHER_IRIS = 0.5  # iris radii by which the rim must move
SECOND_TRY = 0.3  # iris radii within which a click may be meant to replace an earlier one
STRAIGHT_ACROSS = 1.5  # times the new click's distance from the curve, within which the earlier one must lie too
HANDLE_TRAVEL = 0.9  # the share of the way to its neighbour that an eyelid's handle may move
USUAL_PUPIL = 0.3  # iris radii
NO_POINTS = np.zeros((0, 2))


# Any curve


def curve_of(segmentation: Segmentation, curve: Curve) -> Boundary | Lid | None:
    shape: Boundary | Lid | None = getattr(segmentation, curve)
    return shape


def with_curve(segmentation: Segmentation, curve: Curve, shape: Boundary | Lid | None) -> Segmentation:
    change: dict[str, Any] = {curve: shape}
    return replace(segmentation, **change)


def set_by_hand(segmentation: Segmentation, curve: Curve, shape: Boundary | Lid | None) -> Segmentation:
    """The segmentation with a curve that a person set or removed. The clicks on the old curve go."""
    clicks = tuple(click for click in segmentation.clicks if nearest_curve(segmentation, *click) != curve)
    changed = with_curve(segmentation, curve, shape)
    return replace(changed, clicks=clicks, by_hand=segmentation.by_hand | {curve})


def distance_to(segmentation: Segmentation, curve: Curve, x: float, y: float) -> float:
    """How far a point is from a curve as it is drawn; infinite if there is no such curve."""
    point = np.array([[x, y]], float)
    shape = curve_of(segmentation, curve)
    if isinstance(shape, Boundary):
        return abs(float(rim_distance(shape, point)[0]))
    outline = lid_outline(segmentation, curve) if curve in SIDES else NO_POINTS
    return float(path_distance(outline, point)[0]) if len(outline) else math.inf


def nearest_curve(segmentation: Segmentation, x: float, y: float) -> Curve:
    return min(CURVES, key=lambda curve: distance_to(segmentation, curve, x, y))


def clicks_with(segmentation: Segmentation, point: Point) -> tuple[Point, ...]:
    """The clicks so far and a new one. An earlier click that it lies straight across from was a miss, and goes."""
    if not segmentation.clicks:
        return (point,)
    curve = nearest_curve(segmentation, *point)
    across = distance_to(segmentation, curve, *point)
    iris_radius = segmentation.limbus.radius if segmentation.limbus else 0
    reach = min(SECOND_TRY * iris_radius, STRAIGHT_ACROSS * across)

    def was_a_miss(click: Point) -> bool:
        return math.dist(click, point) < reach and nearest_curve(segmentation, *click) == curve

    return *(click for click in segmentation.clicks if not was_a_miss(click)), point


def moved_curve(segmentation: Segmentation, curve: Curve, dx: float, dy: float) -> Boundary | Lid | None:
    """A boundary or an eyelid shifted in the image, and still of its own kind."""
    shape = curve_of(segmentation, curve)
    if isinstance(shape, Boundary):
        return shape.moved(dx, dy)
    dx, dy = _in_eye_frame(segmentation, np.array([[dx, dy]], float))[0].tolist()
    return None if shape is None else moved_lid(shape, dx, dy)


# Boundaries


def is_other_iris(before: Segmentation, after: Segmentation) -> bool:
    """Whether the iris has appeared, gone, or changed so much in place or size that a view should be set up anew."""
    old = before.limbus
    new = after.limbus
    if old is None or new is None:
        return old is not new
    shift = math.hypot(new.x - old.x, new.y - old.y)
    return shift + abs(new.radius - old.radius) > OTHER_IRIS * min(old.radius, new.radius)


def with_rough_pupil(segmentation: Segmentation) -> Segmentation:
    """The segmentation with a pupil of the usual size in the middle of the limbus, for a person to put right."""
    limbus = segmentation.limbus
    if limbus is None:
        return segmentation
    return set_by_hand(segmentation, "pupil", limbus.resized(USUAL_PUPIL * limbus.radius))


def form_of(boundary: Boundary) -> Form:
    if isinstance(boundary, Contour):
        return "contour"
    return "circle" if boundary.is_circle else "ellipse"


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

    off_the_circle = np.hypot(dx, dy) - circle.radius
    slack = 1e-4 * np.eye(len(theta))  # so that two points at one angle still have a solution
    weights = np.linalg.solve(kernel(theta) + slack, off_the_circle)
    radii = np.maximum(circle.radius + kernel(angles(CONTOUR_POINTS)) @ weights, SMALLEST_RADIUS)
    return Contour(circle.x, circle.y, tuple(radii.tolist()))


def polar(boundary: Boundary, x: float, y: float) -> tuple[float, float]:
    """A point's distance from a boundary's centre, and its direction in radians."""
    return math.hypot(x - boundary.x, y - boundary.y), math.atan2(boundary.y - y, x - boundary.x)


def grown(boundary: Boundary, growth: float) -> Boundary:
    """The same shape with a radius that is larger by `growth` pixels."""
    if boundary.radius <= 0:
        return Ellipse.circle(boundary.x, boundary.y, max(growth, SMALLEST_RADIUS))
    return boundary.resized(max(boundary.radius + growth, SMALLEST_RADIUS))


def axis_ends(ellipse: Ellipse) -> Array:
    """(4, 2): the ends of `a` at even rows, and of `b` at odd ones."""
    return ellipse.points(math.radians(ellipse.angle) + angles(4))


def with_axis_end(ellipse: Ellipse, end: int, x: float, y: float) -> Ellipse:
    """The ellipse stretched and turned so that one of its `axis_ends` lies at a point."""
    reach, direction = polar(ellipse, x, y)
    reach = max(reach, SMALLEST_RADIUS)
    angle = (math.degrees(direction) - 90 * end) % 180
    return replace(ellipse, b=reach, angle=angle) if end % 2 else replace(ellipse, a=reach, angle=angle)


def bent(boundary: Boundary, direction: float, growth: float) -> Contour:
    """A contour whose rim is pushed out by `growth` in one direction, and less so on either side."""
    theta = angles(len(boundary.radii) if isinstance(boundary, Contour) else CONTOUR_POINTS)
    one_pixel_out = boundary.x + np.cos(theta), boundary.y - np.sin(theta)
    radii = boundary.level(*one_pixel_out) ** -0.5
    away = (theta - direction + np.pi) % (2 * np.pi) - np.pi
    bump = np.exp(-0.5 * (away / BEND_WIDTH) ** 2)
    radii = np.maximum(radii + growth * bump, SMALLEST_RADIUS)
    return Contour(boundary.x, boundary.y, tuple(radii.tolist()))


# Eyelids


def _in_eye_frame(segmentation: Segmentation, points: Array) -> Array:
    return np.stack(segmentation.to_eye_frame(*points.T), 1)


def _in_image(segmentation: Segmentation, points: Array) -> Array:
    return np.stack(segmentation.from_eye_frame(*points.T), 1)


def moved_lid(lid: Lid, dx: float, dy: float) -> Lid:
    """An eyelid shifted within the eye's frame."""
    match lid:
        case CircleLid(x, y, radius):
            return CircleLid(x + dx, y + dy, radius)
        case ParabolaLid(a, b, c):
            return ParabolaLid(a, b - 2 * a * dx, (a * dx - b) * dx + c + dy)
        case SplineLid(points):
            return SplineLid(tuple((x + dx, y + dy) for x, y in points))


def lid_curve(lid: Lid, side: Side, limbus: Boundary, count: int = 64) -> Array:
    """(count, 2) points along an eyelid, to a little beyond the limbus. Both are in the eye's frame."""
    rim_x = limbus.points(angles(32))[:, 0]
    across = limbus.x + LID_REACH * (rim_x - limbus.x)
    if isinstance(lid, SplineLid):
        across = np.append(across, [lid.points[0][0], lid.points[-1][0]])
    x = np.linspace(across.min(), across.max(), count)
    return np.stack([x, lid.height(x, side)], 1)


def upright_limbus(segmentation: Segmentation) -> Boundary | None:
    """The limbus in the eye's frame, where the eyelids are."""
    limbus = segmentation.limbus
    return limbus.turned(-segmentation.roll) if limbus and segmentation.roll else limbus


def lid_outline(segmentation: Segmentation, side: Side, count: int = 64) -> Array:
    """(count, 2) points of an eyelid, across the iris and out to its last handle. There are none without a limbus."""
    lid = segmentation.lid(side)
    limbus = upright_limbus(segmentation)
    if lid is None or limbus is None:
        return NO_POINTS
    return _in_image(segmentation, lid_curve(lid, side, limbus, count))


def lid_handles(segmentation: Segmentation, side: Side) -> Array:
    """(n, 2) points whose spline is this eyelid: exactly so, unless it is a circle."""
    lid = segmentation.lid(side)
    if isinstance(lid, SplineLid) and segmentation.limbus:
        return _in_image(segmentation, np.array(lid.points, float))
    return lid_outline(segmentation, side, 7 if isinstance(lid, CircleLid) else 5)


def lid_through(segmentation: Segmentation, points: Array) -> SplineLid:
    """The eyelid through (n, 2) points; raises `IrisError` unless two of them lie side by side."""
    return SplineLid.through(_in_eye_frame(segmentation, points))


def rolled_for_lid(segmentation: Segmentation, side: Side, points: Array) -> Segmentation:
    """The segmentation with the roll that suits an eyelid through these points, unless it has its other eyelid."""
    other = segmentation.lid("lower" if side == "upper" else "upper")
    limbus = segmentation.limbus
    if other is not None or limbus is None or len(points) < 2:
        return segmentation
    middle = points.mean(0)
    dx, dy = np.linalg.svd(points - middle).Vh[0].tolist()  # the direction in which the points spread most
    tilt = (math.degrees(math.atan2(-dy, dx)) - segmentation.roll + 90) % 180 - 90
    if abs(tilt) <= STEEPEST_LID:
        return segmentation
    rolled = replace(segmentation, roll=segmentation.roll + tilt)
    lid_y, centre_y = _in_eye_frame(rolled, np.array([middle, (limbus.x, limbus.y)]))[:, 1]
    is_upside_down = (lid_y < centre_y) != (side == "upper")
    roll = rolled.roll + (180 if is_upside_down else 0)
    return replace(segmentation, roll=(roll + 180) % 360 - 180)


def with_handle(segmentation: Segmentation, handles: Array, index: int, x: float, y: float) -> SplineLid:
    """The spline with one handle moved. It stays between its neighbours, so the curve cannot fold."""
    points = _in_eye_frame(segmentation, handles.astype(float))
    x, y = _in_eye_frame(segmentation, np.array([[x, y]], float))[0].tolist()
    was = points[index, 0]
    low = -math.inf if index == 0 else was + HANDLE_TRAVEL * (points[index - 1, 0] - was)
    high = math.inf if index == len(points) - 1 else was + HANDLE_TRAVEL * (points[index + 1, 0] - was)
    points[index] = min(max(x, low), high), y
    return SplineLid.through(points)


def inserted_handle(segmentation: Segmentation, handles: Array, x: float, y: float) -> tuple[Array, int]:
    """An eyelid's handles with one more at a point, and the index of that one."""
    along = _in_eye_frame(segmentation, np.vstack([handles, (x, y)]))[:, 0]
    index = int(np.searchsorted(along[:-1], along[-1]))
    return np.insert(handles, index, (x, y), 0), index
