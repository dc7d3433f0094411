"""Where the iris is in an image: boundaries, eyelids and painted occlusion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, Self

import cv2
import numpy as np

from irisstudio.core.arrays import Array, Box, Shape, slices_of
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import SIDES, Boundary, CircleLid, Ellipse, Lid, Point, Side, angles, turned, uncovered
from irisstudio.core.support.display import brief
from irisstudio.core.support.lazy import lazy

MaskKind = Literal["iris", "usable"]
"""`iris` is all iris between the eyelids, as in the field's ground truth; `usable` leaves out lashes and glints."""

Part = Literal["pupil", "limbus"]
PARTS: tuple[Part, Part] = ("pupil", "limbus")
Curve = Part | Side
CURVES: tuple[Curve, ...] = ("pupil", "limbus", "upper", "lower")
HandSet = Curve | Literal["paint"]
"""What a person can set directly: a curve, or the lashes and glints."""
LARGEST_COORDINATE = 1e6
SMALLEST_VALID_RADIUS = 0.5  # pixels
DOUBTFUL = 0.5
"""A proposal whose confidence is under this needs a close look."""


class Occlusion(IntEnum):
    NONE = 0
    LASH = 1
    GLINT = 2
    OTHER = 3


@dataclass(frozen=True, eq=False)
class Raster:
    """Small integers over an image, stored only within the box that holds the non-zero ones."""

    left: int
    top: int
    values: Array

    __repr__ = brief

    @classmethod
    def of(cls, values: Array, left: int = 0, top: int = 0) -> Self:
        """Crop an array whose first pixel lies at (left, top)."""
        values = np.ascontiguousarray(values, np.uint8)
        x, y, width, height = cv2.boundingRect(values) if values.size else (0, 0, 0, 0)
        if not width:
            return cls(0, 0, values[:0, :0])
        return cls(left + x, top + y, values[y : y + height, x : x + width].copy())

    @property
    def box(self) -> Box:
        height, width = self.values.shape
        return self.left, self.top, width, height

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Raster)
            and (self.left, self.top) == (other.left, other.top)
            and np.array_equal(self.values, other.values)
        )

    def __hash__(self) -> int:
        return hash((self.left, self.top, self.values.tobytes()))

    def window(self, left: int, top: int, width: int, height: int) -> Array:
        """A copy of the values within a box, which may reach outside the stored one."""
        if not self.values.size or not width or not height:
            return np.zeros((height, width), np.uint8)
        shift = np.array([[1, 0, self.left - left], [0, 1, self.top - top]], float)
        return cv2.warpAffine(self.values, shift, (width, height), flags=cv2.INTER_NEAREST)

    def full(self, shape: Shape) -> Array:
        return self.window(0, 0, shape[1], shape[0])

    def at(self, x: Array, y: Array) -> Array:
        """The nearest value to each point of two 2-D coordinate arrays."""
        if not self.values.size:
            return np.zeros(x.shape, np.uint8)
        columns = (x - self.left).astype(np.float32)
        rows = (y - self.top).astype(np.float32)
        return cv2.remap(self.values, columns, rows, cv2.INTER_NEAREST)


def box_covering(rasters: Sequence[Raster]) -> Box:
    """The smallest box that holds all of their pixels."""
    boxes = [each.box for each in rasters if each.values.size]
    if not boxes:
        return 0, 0, 0, 0
    left = min(x for x, _, _, _ in boxes)
    top = min(y for _, y, _, _ in boxes)
    right = max(x + width for x, _, width, _ in boxes)
    bottom = max(y + height for _, y, _, height in boxes)
    return left, top, right - left, bottom - top


@dataclass(frozen=True)
class Failure:
    """Why an image has no result. A batch gives one of these in the result's place, and goes on.

    Attributes
    ----------
    reason
        A sentence.
    traceback
        Where it went wrong, if a user's own method raised an exception.

    Examples
    --------
    >>> isinstance(irisstudio.segment(np.zeros((480, 640), np.uint8)), irisstudio.Failure)
    True
    """

    reason: str
    traceback: str = field(default="", repr=False)


@dataclass(frozen=True)
class Region:
    """The pixels of one of a project's own classes."""

    category: str
    """The `id` of its `Category`."""
    pixels: Raster
    hides_iris: bool = False


@dataclass(frozen=True)
class Landmark:
    """A point of one of a project's own classes."""

    category: str
    x: float
    y: float


@dataclass(frozen=True)
class Segmentation:
    """Where the iris is. The mask is the ring between the boundaries, or `base`, less the eyelids and the occlusion.

    Attributes
    ----------
    pupil, limbus
        The boundaries, each an `Ellipse` or a free contour, with `x`, `y` and `radius` in pixels. The pupil is None if
        it cannot be seen.
    upper, lower
        The eyelids' curves, or None.
    occlusion
        The pixels that are lashes or glints, or None.
    base
        A mask that stands for the ring, if one was imported.
    confidence
        From 0 to 1, if the segmenter gives one. Under 0.5, a person should look.

    Examples
    --------
    >>> ring = irisstudio.Segmentation(irisstudio.Ellipse.circle(50, 40, 10), irisstudio.Ellipse.circle(50, 40, 30))
    >>> mask = ring.mask((80, 100))  # the image's height and width
    >>> mask[40, [50, 70, 90]].tolist()
    [False, True, False]
    """

    pupil: Boundary | None = None
    limbus: Boundary | None = None
    upper: Lid | None = None
    lower: Lid | None = None
    occlusion: Raster | None = None
    base: Raster | None = None
    confidence: float | None = None
    roll: float = 0.0
    """Degrees that the eye is turned counter-clockwise. The eyelids are curves in its own frame: see `to_eye_frame`."""
    clicks: tuple[Point, ...] = ()
    """Points that a person put on the true edge of the visible iris."""
    by_hand: frozenset[HandSet] = frozenset()
    """What a person set directly, which the segmenter leaves alone when a click asks it again."""
    regions: tuple[Region, ...] = ()
    landmarks: tuple[Landmark, ...] = ()

    __repr__ = brief

    def boundary(self, part: Part) -> Boundary | None:
        return self.pupil if part == "pupil" else self.limbus

    def lid(self, side: Side) -> Lid | None:
        return self.upper if side == "upper" else self.lower

    def to_eye_frame(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Image points in the frame of the eyelids, in which the eye is upright."""
        return turned(x, y, -self.roll)

    def from_eye_frame(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Points of the eyelids' frame in the image."""
        return turned(x, y, self.roll)

    @property
    def lacks_pupil(self) -> bool:
        """Whether this is an iris whose pupil cannot be seen. It has a mask, but no strip."""
        return self.pupil is None and self.limbus is not None and _has_area(self.limbus)

    @property
    def is_doubtful(self) -> bool:
        return self.confidence is not None and self.confidence < DOUBTFUL

    def problem(self) -> str | None:
        """Why the boundaries cannot be unwrapped, if they cannot."""
        return self._problem

    @lazy
    def _problem(self) -> str | None:
        for part in PARTS:
            boundary = self.boundary(part)
            if boundary is None:
                return f"There is no {part} boundary."
            if not _is_in_reach(boundary):
                return f"The {part} is not at a usable position."
            if not _has_area(boundary):
                return f"The {part} has no size."
        assert self.pupil and self.limbus
        offset = math.hypot(self.pupil.x - self.limbus.x, self.pupil.y - self.limbus.y)
        if offset + max(self.pupil.radii) < min(self.limbus.radii):  # as nearly always, and many times faster
            return None
        if self.limbus.level(*self.pupil.points(angles(32)).T).max() >= 1:
            return "The pupil is not inside the limbus."
        return None

    def why_unfinished(self) -> str | None:
        """Why this cannot be ground truth yet. An imported mask can, and so can an iris whose pupil cannot be seen."""
        if self.base is not None and not (self.pupil and self.limbus):
            return None if self.base.values.size else "The mask is empty."
        if self.limbus is None:
            return "There is no limbus boundary."
        return None if self.lacks_pupil else self.problem()

    def boundaries(self) -> tuple[Boundary, Boundary]:
        """The pupil and the limbus; raises `IrisError` unless they form a ring."""
        if problem := self.problem():
            raise IrisError(problem)
        assert self.pupil and self.limbus
        return self.pupil, self.limbus

    def between_lids(self, x: Array, y: Array) -> Array:
        """Whether each point lies between the eyelids. `x` and `y` broadcast."""
        visible = np.ones(np.broadcast_shapes(x.shape, y.shape), bool)
        x, y = self.to_eye_frame(x, y)
        for side in SIDES:
            if lid := self.lid(side):
                visible &= uncovered(lid, side, x, y)
        return visible

    @property
    def hiding_regions(self) -> list[Region]:
        return [region for region in self.regions if region.hides_iris]

    def box(self, shape: Shape) -> Box:
        """The part of an image that the mask can reach."""
        if self.base is not None:
            x, y, columns, rows = self.base.box
            low: Point = x, y
            high: Point = x + columns, y + rows
        elif self.limbus and _is_in_reach(self.limbus):
            low, high = _corners(self.limbus)
        else:
            return 0, 0, 0, 0
        height, width = shape
        left, right = _clamped(low[0], width), _clamped(high[0], width)
        top, bottom = _clamped(low[1], height), _clamped(high[1], height)
        return left, top, right - left, bottom - top

    def mask_in(self, box: Box, kind: MaskKind = "iris") -> Array:
        """The boolean mask within a box."""
        if self.base is not None:
            mask = (self.base.window(*box) > 0) & self.between_lids(*_grid(box))
        elif self.limbus and _has_area(self.limbus):
            mask = self._disc_between_lids(self.limbus, box)
            if self.pupil and _has_area(self.pupil):
                mask &= ~_inside(self.pupil, box)
        else:
            return np.zeros((box[3], box[2]), bool)
        if self.occlusion is not None:
            mask &= counts_as_iris(self.occlusion.window(*box), kind)
        for region in self.hiding_regions:
            mask &= region.pixels.window(*box) == 0
        return mask

    def _disc_between_lids(self, limbus: Boundary, box: Box) -> Array:
        x, y = _grid(box)
        has_circle_lid = isinstance(self.upper, CircleLid) or isinstance(self.lower, CircleLid)
        if self.roll or has_circle_lid or not isinstance(limbus, Ellipse):
            return np.asarray(_inside(limbus, box) & self.between_lids(x, y))
        # As usual, each column holds one run of pixels.
        least, greatest = limbus.vertical_span(x)
        if self.upper:
            least = np.maximum(least, self.upper.height(x, "upper"))
        if self.lower:
            greatest = np.minimum(greatest, self.lower.height(x, "lower"))
        return _rows_between(least, greatest, box)

    def mask(self, shape: Shape, kind: MaskKind = "iris") -> Array:
        """The boolean mask of an image of (height, width). A colour image's whole shape will do."""
        shape = shape[:2]
        box = self.box(shape)
        mask = np.zeros(shape, bool)
        mask[slices_of(box)] = self.mask_in(box, kind)
        return mask


def _clamped(coordinate: float, side: int) -> int:
    return int(min(max(coordinate, 0), side))


def _corners(boundary: Boundary) -> tuple[Point, Point]:
    """The top left and bottom right of a box around a boundary, with a pixel to spare."""
    if isinstance(boundary, Ellipse):
        xx, _, yy = boundary.spread
        across, down = math.sqrt(abs(xx)), math.sqrt(abs(yy))
    else:
        across = down = max(map(abs, boundary.radii))
    return (boundary.x - across - 1, boundary.y - down - 1), (boundary.x + across + 2, boundary.y + down + 2)


def _grid(box: Box) -> tuple[Array, Array]:
    """The x of a box's columns and the y of its rows, shaped to broadcast."""
    left, top, width, height = box
    return np.arange(left, left + width, dtype=float), np.arange(top, top + height, dtype=float)[:, None]


def _inside(boundary: Boundary, box: Box) -> Array:
    x, y = _grid(box)
    if isinstance(boundary, Ellipse):
        return _rows_between(*boundary.vertical_span(x), box)
    return np.asarray(boundary.level(x, y) <= 1)


def _rows_between(least: Array, greatest: Array, box: Box) -> Array:
    """The pixels of each column from its least y to its greatest.

    Comparing small integers is several times faster than evaluating a curve at every pixel.
    """
    _, top, _, height = box
    integer = np.int16 if height < 2**15 else np.int32
    first = np.fmax(np.fmin(np.ceil(least) - top, height), 0).astype(integer)
    last = np.fmin(np.fmax(np.floor(greatest) - top, -1), height).astype(integer)
    rows = np.arange(height, dtype=integer)[:, None]
    return np.asarray((rows >= first) & (rows <= last))


def _is_in_reach(boundary: Boundary) -> bool:
    """Whether all of a boundary's numbers are of a usable size. NaN is not."""
    angle = boundary.angle if isinstance(boundary, Ellipse) else 0
    return all(abs(value) < LARGEST_COORDINATE for value in (boundary.x, boundary.y, angle, *boundary.radii))


def _has_area(boundary: Boundary) -> bool:
    return _is_in_reach(boundary) and min(boundary.radii) >= SMALLEST_VALID_RADIUS


def counts_as_iris(occlusion: Array, kind: MaskKind) -> Array:
    return np.asarray(occlusion == Occlusion.NONE if kind == "usable" else occlusion != Occlusion.OTHER)
