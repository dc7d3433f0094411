"""Labelled shapes, as general annotation tools keep them, and which eye of an image each belongs to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import cv2
import numpy as np

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.geometry import Ellipse, Point
from irisstudio.core.segmentation import Raster
from irisstudio.formats.annotations.shared import areas
from irisstudio.formats.annotations.shared.vocabulary import Vocabulary

CORNER = 0.5
"""What to add to our coordinates, which start at the first pixel's centre, for those that start at its corner."""
MarkKind = Literal["circle", "polygon", "box", "line", "points", "pixels"]
LINE_WIDTH = 10
POINT_RADIUS = 5
"""In pixels, where a line or a point stands for an area. These are labelme's own."""
LEAST_SHARE_OF_AN_EYE = 0.15
"""A piece that is smaller than this share of all the iris in an image is never an eye of its own."""
WIDEST_GAP = 2.5
"""Between two pieces of one iris, in their own lengths. A person's irises lie about four of theirs apart."""
SMALLEST_PUPIL = 0.02
"""The share of an iris that a hole must take to count as its pupil."""


@dataclass(frozen=True, eq=False)
class Mark:
    """One labelled shape, in our coordinates."""

    label: str
    kind: MarkKind
    points: Array = field(default_factory=lambda: np.zeros((0, 2)))
    """(n, 2): a circle's centre and a point on its rim, a box's four corners in turn, or the shape's own points.

    Pixels that were filled from one polygon have its corners.
    """
    pixels: Raster = areas.NOTHING
    roll: float | None = None
    """Of the eye, if the source gives it with an eyelid."""
    is_predicted: bool = False
    """Whether the source gives it a confidence, as a model does."""

    @classmethod
    def of_pixels(cls, label: str, pixels: Raster) -> "Mark":
        return cls(label, "pixels", pixels=pixels)

    @classmethod
    def of_box(cls, label: str, corner: Sequence[float], opposite: Sequence[float]) -> "Mark":
        x0, y0 = corner
        x1, y1 = opposite
        return cls(label, "box", np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], float))

    @property
    def is_filled_rectangle(self) -> bool:
        """Whether its polygon has four corners, whose diagonals are as long as each other and halve each other."""
        is_closed = len(self.points) == 5 and np.array_equal(self.points[0], self.points[4])
        if self.kind != "pixels" or not (len(self.points) == 4 or is_closed):
            return False
        a, b, c, d = self.points[:4]
        return abs(math.dist(a, c) - math.dist(b, d)) < 1 and math.dist(a + c, b + d) < 1

    @property
    def circle(self) -> Ellipse:
        centre, rim = self.points.tolist()
        return Ellipse.circle(centre[0], centre[1], math.dist(centre, rim))

    def area(self, shape: Shape) -> Raster:
        """The pixels of an image that it covers."""
        match self.kind:
            case "pixels":
                return areas.within_image(self.pixels, shape)
            case "circle":
                return areas.disc(self.circle, shape)
            case "polygon":
                return areas.polygon_area(self.points, shape)
            case "box":  # a pixel on its edge is inside
                outwards = np.sign(self.points - self.points.mean(0))
                return areas.polygon_area(self.points + 1e-6 * outwards, shape)
            case "points":
                return areas.union(areas.disc(Ellipse.circle(x, y, POINT_RADIUS), shape) for x, y in self.points)
            case "line":
                corners = np.rint(self.points).astype(np.int32)
                return Raster.of(cv2.polylines(np.zeros(shape, np.uint8), [corners], False, (1,), LINE_WIDTH))


def by_eye(marks: Sequence[Mark], shape: Shape, vocabulary: Vocabulary) -> list[list[Mark]]:
    """The marks of each eye that they show, from left to right."""
    of_iris = [mark for mark in marks if vocabulary.role_of(mark.label) in ("iris", "iris mask")]
    of_pupil = [mark for mark in marks if vocabulary.role_of(mark.label) == "pupil"]
    iris = areas.union(mark.area(shape) for mark in of_iris)
    pupil = areas.union(mark.area(shape) for mark in of_pupil)
    centres = eye_centres(iris, pupil)
    if len(centres) < 2:
        return [list(marks)]
    eyes: list[list[Mark]] = [[] for _ in centres]
    for mark in marks:
        if mark.kind == "pixels":
            for eye, part in zip(eyes, split_among(mark.pixels, centres), strict=True):
                eye.append(replace(mark, pixels=part))
        else:
            middle = mark.points[-1] if mark.kind == "circle" else mark.points.mean(0)
            eyes[_nearest(middle.tolist(), centres)].append(mark)
    return eyes


def split_among(area: Raster, centres: Sequence[Point]) -> list[Raster]:
    """For each centre, the pieces of the area that lie nearest to it."""
    shares: list[list[Raster]] = [[] for _ in centres]
    for piece in areas.pieces(area):
        shares[_nearest(_middle(piece), centres)].append(piece)
    return [areas.union(pieces) for pieces in shares]


def eye_centres(iris: Raster, pupil: Raster = areas.NOTHING) -> list[Point]:
    """The middle of each eye, from left to right. An iris that a lid or a lash cuts in pieces is still one."""
    pieces = sorted(areas.pieces(areas.union([iris, pupil])), key=areas.size_of, reverse=True)
    least = LEAST_SHARE_OF_AN_EYE * sum(map(areas.size_of, pieces))
    eyes: list[Raster] = []
    for piece in pieces:
        if areas.size_of(piece) >= least and all(_are_two_eyes(piece, eye, pupil) for eye in eyes):
            eyes.append(piece)
    return sorted(map(_middle, eyes))


def _are_two_eyes(one: Raster, other: Raster, pupil: Raster) -> bool:
    length: int = max(*one.values.shape, *other.values.shape)
    gap = 0 if _has_pupil(one, pupil) and _has_pupil(other, pupil) else WIDEST_GAP
    return math.dist(_middle(one), _middle(other)) > (1 + gap) * length


def _has_pupil(piece: Raster, pupil: Raster) -> bool:
    """Whether it lies around a marked pupil or a hole, and not merely around a glint."""
    whole = areas.without_holes(piece)
    holes = areas.pieces(areas.without(whole, areas.without(piece, pupil)))
    largest = max(holes, key=areas.size_of, default=areas.NOTHING)
    is_central = math.dist(_middle(largest), _middle(piece)) < 0.2 * max(piece.values.shape)
    return bool(is_central and areas.size_of(largest) > SMALLEST_PUPIL * areas.size_of(whole))


def _middle(area: Raster) -> Point:
    left, top, width, height = area.box
    return left + (width - 1) / 2, top + (height - 1) / 2


def _nearest(point: Sequence[float], centres: Sequence[Point]) -> int:
    distances = [math.dist(point, centre) for centre in centres]
    return distances.index(min(distances))
