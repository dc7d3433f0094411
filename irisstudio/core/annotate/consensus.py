"""One segmentation made of two annotators': a part of one put into the other, or the mean of both."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, TypeVar

import cv2
import numpy as np

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import (
    CONTOUR_POINTS,
    Boundary,
    CircleLid,
    Contour,
    Ellipse,
    Lid,
    Side,
    SplineLid,
    angles,
    turned,
)
from irisstudio.core.segment.from_mask import outline_mask
from irisstudio.core.segmentation import (
    Failure,
    HandSet,
    Landmark,
    Occlusion,
    Raster,
    Region,
    Segmentation,
    box_covering,
)

Value = TypeVar("Value")
Piece = Literal["pupil", "limbus", "eyelids", "paint", "classes"]
"""What can be taken from a version alone. `paint` is lashes and glints, and `classes` the project's own classes."""

_FIELDS: dict[Piece, tuple[str, ...]] = {
    "pupil": ("pupil",),
    "limbus": ("limbus",),
    "eyelids": ("upper", "lower", "roll"),
    "paint": ("occlusion",),
    "classes": ("regions", "landmarks"),
}
_CURVE_PIECES = ("pupil", "limbus", "eyelids")
_HAND_SET: dict[Piece, frozenset[HandSet]] = {
    "pupil": frozenset({"pupil"}),
    "limbus": frozenset({"limbus"}),
    "eyelids": frozenset({"upper", "lower"}),
    "paint": frozenset({"paint"}),
    "classes": frozenset(),
}
LID_POINTS = 7


def with_piece(found: Segmentation, donor: Segmentation, piece: Piece, shape: Shape) -> Segmentation:
    """`found` with one piece of `donor`. To exchange a curve, an imported mask first becomes the curves that fit it."""
    if piece in _CURVE_PIECES:
        found = _as_curves(found, shape)
        donor = _as_curves(donor, shape)
    taken = {name: getattr(donor, name) for name in _FIELDS[piece]}
    by_hand = (found.by_hand - _HAND_SET[piece]) | (donor.by_hand & _HAND_SET[piece])
    return replace(found, **taken, by_hand=by_hand, clicks=(), confidence=None)


def has_piece_of(found: Segmentation, other: Segmentation, piece: Piece) -> bool:
    """Whether two versions are the same in one piece. An imported mask stands for its curves."""
    fields = (*_FIELDS[piece], "base") if piece in _CURVE_PIECES else _FIELDS[piece]
    return all(getattr(found, name) == getattr(other, name) for name in fields)


def _as_curves(found: Segmentation, shape: Shape) -> Segmentation:
    if found.base is None:
        return found
    fitted = outline_mask(found.mask(shape))
    if isinstance(fitted, Failure):
        raise IrisError(f"A curve cannot be taken from or put into this mask. {fitted.reason}")
    pupil = found.pupil or fitted.pupil
    limbus = found.limbus or fitted.limbus
    return replace(found, pupil=pupil, limbus=limbus, upper=fitted.upper, lower=fitted.lower, roll=0.0, base=None)


def mean_of(first: Segmentation, second: Segmentation, shape: Shape) -> Segmentation:
    """Every edge halfway between the two versions'. What only one of them marked is kept, and so is all paint."""
    if first == second:
        return first
    mean = Segmentation(
        pupil=_either(first.pupil, second.pupil, _mean_boundary),
        limbus=_either(first.limbus, second.limbus, _mean_boundary),
        occlusion=_either(first.occlusion, second.occlusion, _all_paint),
        by_hand=first.by_hand | second.by_hand,
        regions=_mean_regions(first.regions, second.regions),
        landmarks=_mean_landmarks(first.landmarks, second.landmarks),
    )
    if first.base is not None or second.base is not None:
        return replace(mean, base=_mean_area(Raster.of(first.mask(shape)), Raster.of(second.mask(shape))))
    mean = replace(mean, roll=first.roll + math.remainder(second.roll - first.roll, 360) / 2)
    return replace(mean, upper=_mean_lid(first, second, mean, "upper"), lower=_mean_lid(first, second, mean, "lower"))


def _either(one: Value | None, other: Value | None, mean: Callable[[Value, Value], Value]) -> Value | None:
    if one is None or other is None:
        return other if one is None else one
    return one if one == other else mean(one, other)


# Curves


def _mean_boundary(one: Boundary, other: Boundary) -> Boundary:
    if not (isinstance(one, Ellipse) and isinstance(other, Ellipse)):
        theta = angles(4 * CONTOUR_POINTS)
        return Contour.through((one.points(theta) + other.points(theta)) / 2)
    x = (one.x + other.x) / 2
    y = (one.y + other.y) / 2
    if one.is_circle and other.is_circle:
        return Ellipse.circle(x, y, (one.radius + other.radius) / 2)
    (short, long), axes = np.linalg.eigh((one.stretch + other.stretch) / 2)
    angle = math.degrees(math.atan2(-axes[1, 1], axes[0, 1])) % 180
    return Ellipse(x, y, float(long), float(short), angle)


def _mean_lid(first: Segmentation, second: Segmentation, mean: Segmentation, side: Side) -> Lid | None:
    """An eyelid that only one drew is taken to just clear the iris in the other version, so the mean cuts half."""
    if first.lid(side) == second.lid(side) and first.roll == second.roll:
        return first.lid(side)
    if mean.limbus is None or not (first.lid(side) or second.lid(side)):
        return None
    rim_x, rim_y = mean.to_eye_frame(*mean.limbus.points(angles(CONTOUR_POINTS)).T)
    x = np.linspace(rim_x.min(), rim_x.max(), LID_POINTS)
    heights = [_heights(each, side, mean.roll, x) for each in (first, second) if each.lid(side)]
    if len(heights) == 1:
        sign = 1 if side == "upper" else -1
        covered = sign * (np.interp(rim_x, x, heights[0]) - rim_y)  # how far the lid reaches over each point of the rim
        depth = max(float(covered.max()), 0.0)
        heights.append(heights[0] - sign * depth)
    return SplineLid.through(np.stack([x, np.mean(heights, 0)], 1))


def _heights(found: Segmentation, side: Side, roll: float, x: Array) -> Array:
    """A version's eyelid at each `x` of the frame that has this roll."""
    lid = found.lid(side)
    assert lid
    if isinstance(lid, CircleLid):
        centre_x, centre_y = turned(np.array(lid.x), np.array(lid.y), found.roll - roll)
        return CircleLid(float(centre_x), float(centre_y), lid.radius).height(x, side)
    if found.roll == roll:
        return lid.height(x, side)
    assert found.limbus
    middle, _ = found.to_eye_frame(np.array(found.limbus.x), np.array(found.limbus.y))
    along = middle + np.ptp(x) * np.linspace(-0.75, 0.75, 200)
    turned_x, turned_y = turned(along, lid.height(along, side), found.roll - roll)
    order = np.argsort(turned_x)
    return np.asarray(np.interp(x, turned_x[order], turned_y[order]))


# Pixels and points


def _all_paint(one: Raster, other: Raster) -> Raster:
    """Both versions' paint together. Lashes are too thin to have a mean: between two strokes there is often none."""
    left, top, _, _ = box = box_covering([one, other])
    own = one.window(*box)
    return Raster.of(np.where(own != Occlusion.NONE, own, other.window(*box)), left, top)


def _mean_area(one: Raster, other: Raster) -> Raster:
    """The pixels that lie deeper inside one area than outside the other."""
    if not one.values.size or not other.values.size:
        return one if one.values.size else other
    left, top, _, _ = box = box_covering([one, other])
    first = _depth(one.window(*box))
    both = first + _depth(other.window(*box))
    wins_tie = (both == 0) & (first > 0)
    return Raster.of((both > 0) | wins_tie, left, top)


def _depth(area: Array) -> Array:
    """The distance to an area's edge: positive inside it and negative outside."""
    inside = np.pad(area > 0, 1).astype(np.uint8)
    within, without = (cv2.distanceTransform(each, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) for each in (inside, 1 - inside))
    return np.asarray(within - without)[1:-1, 1:-1]


def _mean_regions(first: Sequence[Region], second: Sequence[Region]) -> tuple[Region, ...]:
    regions = {region.category: region for region in first}
    for region in second:
        if other := regions.get(region.category):
            regions[region.category] = replace(other, pixels=_mean_area(other.pixels, region.pixels))
        else:
            regions[region.category] = region
    return tuple(regions.values())


def _mean_landmarks(first: Sequence[Landmark], second: Sequence[Landmark]) -> tuple[Landmark, ...]:
    pairs, unpaired = paired_landmarks(first, second)
    means = (Landmark(one.category, (one.x + other.x) / 2, (one.y + other.y) / 2) for one, other in pairs)
    return (*means, *unpaired)


def paired_landmarks(
    first: Sequence[Landmark], second: Sequence[Landmark]
) -> tuple[list[tuple[Landmark, Landmark]], list[Landmark]]:
    """Points of one class paired off, nearest first, and the points of either version that are left over."""
    gaps = sorted(
        (math.hypot(one.x - other.x, one.y - other.y), i, j)
        for i, one in enumerate(first)
        for j, other in enumerate(second)
        if one.category == other.category
    )
    free_first = dict(enumerate(first))
    free_second = dict(enumerate(second))
    pairs = []
    for _, i, j in gaps:
        if i in free_first and j in free_second:
            pairs.append((free_first.pop(i), free_second.pop(j)))
    return pairs, [*free_first.values(), *free_second.values()]
