"""Boundaries and eyelids as lists of points, which is how most other tools keep them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import (
    Boundary,
    CircleLid,
    Contour,
    Lid,
    ParabolaLid,
    Side,
    fit_circle,
    fit_ellipse,
    rim_distance,
)
from irisstudio.core.segmentation import LARGEST_COORDINATE
from irisstudio.formats.inputs import read_text
from irisstudio.formats.tables import Row

LID_POINTS = 17
ROUNDED_POINTS = 720
"""On a boundary that is written in whole pixels: so many that their rounding averages out."""
ROUNDING = 0.9
"""Pixels. How far such a point lies from the boundary: half a diagonal, and the error of the fit."""


def read_numbers(path: Path) -> list[list[float]]:
    """The numbers on each line that has any, between spaces."""
    lines = enumerate(read_text(path).splitlines(), 1)
    return [Row(path, line, {"a value": text}).numbers("a value") for line, text in lines if text.strip()]


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Put the file's name before a problem with its geometry."""
    try:
        yield
    except IrisError as error:
        raise IrisError(f"{path}: {error}") from error


def checked_points(points: Array) -> Array:
    if not np.all(np.abs(points) < LARGEST_COORDINATE):
        raise IrisError("A point is not at a usable position.")
    return points


def simplest_boundary(points: Array, tolerance: float, *, or_contour: bool = True) -> Boundary:
    """A circle if it passes within `tolerance` of all (n, 2) points, else such an ellipse, else a free contour."""
    circle = fit_circle(checked_points(points))
    if np.abs(rim_distance(circle, points)).max() <= tolerance or (len(points) < 5 and not or_contour):
        return circle
    try:
        ellipse = fit_ellipse(points)
    except IrisError:
        if not or_contour:
            raise
        return Contour.through(points)
    if not or_contour or np.abs(rim_distance(ellipse, points)).max() <= tolerance:
        return ellipse
    return Contour.through(points)


def fit_parabola(points: Array) -> ParabolaLid:
    """A straight line, if the points stand in only two columns."""
    x, y = checked_points(points).T
    columns = len(set(x.round(3)))
    if columns < 2:
        raise IrisError("An eyelid needs at least two points, side by side.")
    terms = np.polynomial.Polynomial.fit(x, y, min(2, columns - 1)).convert().coef
    c, b, a = np.pad(terms.astype(float), (0, 3 - len(terms))).tolist()
    return ParabolaLid(a, b, c)


def lid_points(lid: Lid, side: Side, left: float, right: float, count: int = LID_POINTS) -> Array:
    """(n, 2) points along an eyelid between two columns, or along as much of that as a circle reaches."""
    if isinstance(lid, CircleLid) and abs(lid.x - (left + right) / 2) < lid.radius:
        reach = lid.radius * math.sin(math.radians(70))
        left, right = np.clip([left, right], lid.x - reach, lid.x + reach)
    x = np.linspace(left, right, count)
    return np.stack([x, lid.height(x, side)], 1)
