"""Boundaries and eyelids.

x runs right and y down, and (0, 0) is the centre of the first pixel. Angles start at 3 o'clock and run
counter-clockwise on screen.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, Self

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.support.display import brief
from irisstudio.core.support.lazy import lazy

Point = tuple[float, float]
Side = Literal["upper", "lower"]
SIDES: tuple[Side, Side] = ("upper", "lower")
CONTOUR_POINTS = 64
WORST_CONDITION = 1e9
"""A fit whose equations have a higher condition number is of points in a line."""
LARGEST_SKEW = 0.98
"""Of a fitted ellipse: 0 is a circle, and this is ten times as long as it is wide."""


def angles(count: int) -> Array:
    """`count` angles in radians, evenly spread over a turn."""
    return np.arange(count) * (2 * np.pi / count)


def _cos_and_sin(degrees: float) -> tuple[float, float]:
    radians = math.radians(degrees)
    return math.cos(radians), math.sin(radians)


def turned(x: Array, y: Array, degrees: float) -> tuple[Array, Array]:
    """Points turned counter-clockwise on screen about (0, 0). `x` and `y` broadcast."""
    if not degrees:
        return x, y
    cos, sin = _cos_and_sin(degrees)
    return cos * x + sin * y, cos * y - sin * x


@dataclass(frozen=True)
class Ellipse:
    """A pupil's or a limbus's boundary. `Ellipse.circle(x, y, radius)` makes a circle.

    Attributes
    ----------
    x, y
        The centre, in pixels right of and below the centre of the first pixel.
    a, b
        The semi-axes, in pixels. `radius` is that of the circle with the same area.
    angle
        The direction of `a`, in degrees counter-clockwise from 3 o'clock.

    Examples
    --------
    >>> irisstudio.Ellipse(320, 240, a=90, b=40).radius
    60.0
    """

    x: float
    y: float
    a: float
    b: float
    angle: float = 0.0

    __repr__ = brief

    @classmethod
    def circle(cls, x: float, y: float, radius: float) -> Self:
        return cls(float(x), float(y), float(radius), float(radius))

    @property
    def radius(self) -> float:
        """The radius of the circle with the same area."""
        return math.sqrt(abs(self.a * self.b))

    @property
    def radii(self) -> tuple[float, float]:
        """The semi-axes. Like a contour's radii, they span the rim's distances from the centre."""
        return self.a, self.b

    @property
    def is_circle(self) -> bool:
        return self.a == self.b

    @lazy
    def stretch(self) -> Array:
        """The symmetric 2 x 2 matrix that takes the unit circle to this shape."""
        cos, sin = _cos_and_sin(self.angle)
        axes = np.array([[cos, sin], [-sin, cos]])
        return np.asarray(axes @ np.diag([self.a, self.b]) @ axes.T)

    @lazy
    def _quadratic_form(self) -> tuple[float, float, float]:
        """The xx, xy and yy entries of the inverse of `stretch` squared."""
        cos, sin = _cos_and_sin(self.angle)
        along, across = self.a**-2, self.b**-2
        excess = along - across
        return across + excess * cos * cos, -excess * cos * sin, across + excess * sin * sin

    def points(self, theta: Array) -> Array:
        """(n, 2) rim points. Theta is the angle on the circle seen obliquely, which undoes foreshortening."""
        return np.asarray(np.stack([np.cos(theta), -np.sin(theta)], -1) @ self.stretch + (self.x, self.y))

    def level(self, x: Array, y: Array) -> Array:
        """The squared distance from the centre in units of the rim's: under 1 inside. `x` and `y` broadcast."""
        xx, xy, yy = self._quadratic_form
        dx, dy = x - self.x, y - self.y
        return np.asarray(xx * dx * dx + 2 * xy * dx * dy + yy * dy * dy)

    @property
    def spread(self) -> tuple[float, float, float]:
        """The xx, xy and yy entries of `stretch` squared. The rim reaches sqrt(xx) to each side, and sqrt(yy) up."""
        cos, sin = _cos_and_sin(self.angle)
        excess = self.a**2 - self.b**2
        return self.b**2 + excess * cos * cos, -excess * cos * sin, self.b**2 + excess * sin * sin

    def vertical_span(self, x: Array) -> tuple[Array, Array]:
        """The least and the greatest y within the rim, at each x. Beside the ellipse the least is infinite."""
        xx, xy, _ = self.spread
        dx = x - self.x
        room = xx - dx * dx
        middle = self.y + xy / xx * dx
        half = abs(self.a * self.b) / xx * np.sqrt(np.abs(room))
        return np.where(room < 0, np.inf, middle - half), middle + half

    def moved(self, dx: float, dy: float) -> Self:
        return replace(self, x=self.x + float(dx), y=self.y + float(dy))

    def turned(self, degrees: float) -> Self:
        """Turned counter-clockwise on screen about (0, 0)."""
        x, y = turned(np.array(self.x), np.array(self.y), degrees)
        return replace(self, x=float(x), y=float(y), angle=(self.angle + degrees) % 180)

    def resized(self, radius: float) -> Self:
        if self.is_circle:
            return replace(self, a=float(radius), b=float(radius))
        factor = float(radius) / self.radius
        return replace(self, a=self.a * factor, b=self.b * factor)


@dataclass(frozen=True)
class Contour:
    """A free closed curve: its distance from (x, y) at evenly spread angles."""

    x: float
    y: float
    radii: tuple[float, ...]

    @classmethod
    def through(cls, points: Array, count: int = CONTOUR_POINTS) -> Self:
        """The contour through (n, 2) points that go once around their fitted centre."""
        centre = fit_circle(points)
        dx, dy = (np.asarray(points, float) - (centre.x, centre.y)).T
        radii = np.interp(angles(count), np.arctan2(-dy, dx), np.hypot(dx, dy), period=2 * np.pi)
        return cls(centre.x, centre.y, tuple(radii.tolist()))

    @property
    def radius(self) -> float:
        return math.sqrt(float(np.mean(np.square(self.radii))))

    def _radii_at(self, theta: Array) -> Array:
        return np.asarray(np.interp(theta, angles(len(self.radii)), self.radii, period=2 * np.pi))

    def points(self, theta: Array) -> Array:
        radii = self._radii_at(theta)
        return np.stack([self.x + radii * np.cos(theta), self.y - radii * np.sin(theta)], -1)

    def level(self, x: Array, y: Array) -> Array:
        dx, dy = x - self.x, y - self.y
        return np.asarray((dx * dx + dy * dy) / self._radii_at(np.arctan2(-dy, dx)) ** 2)

    def moved(self, dx: float, dy: float) -> Self:
        return replace(self, x=self.x + float(dx), y=self.y + float(dy))

    def turned(self, degrees: float) -> Self:
        """Turned counter-clockwise on screen about (0, 0)."""
        x, y = turned(np.array(self.x), np.array(self.y), degrees)
        radii = self._radii_at(angles(len(self.radii)) - math.radians(degrees))
        return replace(self, x=float(x), y=float(y), radii=tuple(radii.tolist()))

    def resized(self, radius: float) -> Self:
        factor = float(radius) / self.radius
        return replace(self, radii=tuple(r * factor for r in self.radii))


Boundary = Ellipse | Contour


@dataclass(frozen=True)
class CircleLid:
    """An eyelid as a circle that the visible iris lies inside."""

    x: float
    y: float
    radius: float

    def height(self, x: Array, side: Side) -> Array:
        half = np.sqrt(np.maximum(self.radius**2 - (x - self.x) ** 2, 0))
        return np.asarray(self.y - half if side == "upper" else self.y + half)


@dataclass(frozen=True)
class ParabolaLid:
    """An eyelid as y = a x² + b x + c."""

    a: float
    b: float
    c: float

    def height(self, x: Array, side: Side) -> Array:
        return np.asarray((self.a * x + self.b) * x + self.c)


@dataclass(frozen=True)
class SplineLid:
    """An eyelid as a smooth curve through points in rising x, straight beyond the ends."""

    points: tuple[Point, ...]

    @classmethod
    def through(cls, points: Array) -> Self:
        height_at = {float(x): float(y) for x, y in points}
        ordered = sorted(height_at.items())
        if len(ordered) < 2:
            raise IrisError("An eyelid needs at least two points, side by side.")
        return cls(tuple(ordered))

    def height(self, x: Array, side: Side) -> Array:
        knots, heights = zip(*self.points, strict=True)
        return spline(knots, heights, x)


Lid = CircleLid | ParabolaLid | SplineLid


def spline(knots: Sequence[float], heights: Sequence[float], x: Array) -> Array:
    """Cubic Hermite interpolation, whose slopes make it reproduce a parabola exactly."""
    pieces = np.array(_spline_pieces(knots, heights)).T
    start, height, slope, square, cube = pieces.take(pieces[0, 1:].searchsorted(x, side="right"), axis=1)
    along = x - start
    return np.asarray(height + along * (slope + along * (square + along * cube)))


def _spline_pieces(knots: Sequence[float], heights: Sequence[float]) -> list[tuple[float, ...]]:
    """The line before the first knot, the cubics between the knots, and the line after the last.

    Each is the x at which it starts, and its four coefficients from there. On so few, this is faster than NumPy.
    """
    steps = [right - left for left, right in pairwise(knots)]
    if not min(steps) > 0:  # only a damaged file has such knots
        return [(math.nan,) * 5] * (len(knots) + 1)
    chords = [(heights[k + 1] - heights[k]) / step for k, step in enumerate(steps)]
    slopes = _slopes(steps, chords)
    pieces: list[tuple[float, ...]] = [(knots[0], heights[0], slopes[0], 0, 0)]
    for k, step in enumerate(steps):
        square = (3 * chords[k] - 2 * slopes[k] - slopes[k + 1]) / step
        cube = (slopes[k] + slopes[k + 1] - 2 * chords[k]) / step / step
        pieces.append((knots[k], heights[k], slopes[k], square, cube))
    pieces.append((knots[-1], heights[-1], slopes[-1], 0, 0))
    return pieces


def _slopes(steps: list[float], chords: list[float]) -> list[float]:
    """At each knot, the slope of the parabola through it and its neighbours. `chords` are the slopes between knots."""
    if len(chords) == 1:
        return chords * 2
    inner = []
    for k in range(1, len(steps)):
        left, right = steps[k - 1], steps[k]
        inner.append((chords[k - 1] * right + chords[k] * left) / (left + right))
    return [2 * chords[0] - inner[0], *inner, 2 * chords[-1] - inner[-1]]


def spline_basis(knots: Array, x: Array) -> Array:
    """(knots, len(x)): the heights at the knots, times this, give the spline at `x`."""
    return np.stack([spline(knots.tolist(), unit, x) for unit in np.eye(len(knots)).tolist()])


def uncovered(lid: Lid, side: Side, x: Array, y: Array) -> Array:
    """Whether each point is on the open side of an eyelid. `x` and `y` broadcast."""
    if isinstance(lid, CircleLid):
        return np.asarray((x - lid.x) ** 2 + (y - lid.y) ** 2 <= lid.radius**2)
    return np.asarray(y >= lid.height(x, side) if side == "upper" else y <= lid.height(x, side))


def fit_ellipse(points: Array, weights: Array | None = None, roundness: float = 0.0) -> Ellipse:
    """The least-squares ellipse through (n, 2) points.

    `roundness` pulls it towards a circle, which steadies a fit to a short arc; infinity gives a circle.
    """
    points = np.asarray(points, float)
    needed, shape = (3, "a circle") if roundness else (5, "an ellipse")
    if len(points) < needed:
        raise IrisError(f"It takes at least {needed} points to fit {shape}.")
    centre = points.mean(0)
    scale = math.sqrt(np.square(points - centre).sum(1).mean()) or 1.0
    x, y = ((points - centre) / scale).T

    # Fit the conic x² + y² + d x + e y + f + p (x² - y²) + 2 q x y = 0, which is a circle where p and q are 0.
    unknowns = 3 if math.isinf(roundness) else 5
    terms = np.array([x, y, np.ones_like(x), x * x - y * y, 2 * x * y][:unknowns])
    shares = 1 / len(x) if weights is None else weights / (weights.sum() or 1.0)
    weighted = terms * shares
    normal_matrix = weighted @ terms.T + np.diag([0, 0, 0, roundness, roundness][:unknowns])
    in_a_line = IrisError(f"These points lie in a line, so they do not fit {shape}.")
    if not np.isfinite(normal_matrix).all():
        raise in_a_line
    strengths, directions = np.linalg.eigh(normal_matrix)  # rising; this both checks the equations and solves them
    if strengths[0] * WORST_CONDITION <= strengths[-1]:
        raise in_a_line
    conic = np.zeros(5)
    conic[:unknowns] = directions @ (weighted @ -(x * x + y * y) @ directions / strengths)
    d, e, f, p, q = conic.tolist()

    # Read its centre, semi-axes and angle.
    skew = math.hypot(p, q)
    if skew > LARGEST_SKEW:
        raise IrisError(f"These points do not lie on {shape}.")
    shift_x = (q * e - (1 - p) * d) / (2 - 2 * skew**2)
    shift_y = (q * d - (1 + p) * e) / (2 - 2 * skew**2)
    size = max(-f - (d * shift_x + e * shift_y) / 2, 1e-12)
    major = scale * math.sqrt(size / (1 - skew))
    minor = scale * math.sqrt(size / (1 + skew))
    angle = math.degrees(math.atan2(q, -p) / 2) % 180 if skew else 0.0
    return Ellipse(float(centre[0] + scale * shift_x), float(centre[1] + scale * shift_y), major, minor, angle)


def fit_circle(points: Array, weights: Array | None = None) -> Ellipse:
    """The least-squares circle through (n, 2) points."""
    return fit_ellipse(points, weights, math.inf)


def rim_distance(boundary: Boundary, points: Array) -> Array:
    """How far each of (n, 2) points lies outside the rim (negative inside), along the ray from the centre."""
    x, y = np.asarray(points, float).T
    reach = np.hypot(x - boundary.x, y - boundary.y)
    share_of_rim = np.sqrt(np.maximum(boundary.level(x, y), 1e-24))
    is_at_centre = reach <= 1e-6
    return np.where(is_at_centre, -boundary.radius, reach - reach / share_of_rim)


def path_distance(path: Array, points: Array) -> Array:
    """How far each of (n, 2) points lies from the straight lines that join a path's (m, 2) corners in turn."""
    corners = path @ (1, 1j)  # as complex numbers, x + iy
    sides = np.diff(corners)
    offsets = (points @ (1, 1j))[:, None] - corners[:-1]
    along = (offsets * sides.conj()).real / np.maximum(np.abs(sides) ** 2, 1e-12)
    return np.asarray(np.abs(offsets - along.clip(0, 1) * sides).min(1))


def fit_robustly(points: Array, tolerance: float, roundness: float, weights: Array | None = None) -> Ellipse:
    """An ellipse fit in which points much further than `tolerance` from the rim count for little."""
    prior = np.ones(len(points)) if weights is None else weights
    fitted = fit_ellipse(points, prior, roundness)
    for spread in (2 * tolerance, tolerance):
        fitted = fit_ellipse(points, prior / (1 + (rim_distance(fitted, points) / spread) ** 4), roundness)
    return fitted
