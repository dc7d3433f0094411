"""A segmentation from labelled shapes. Any label may come as any kind of shape, and no label is dropped."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import (
    SIDES,
    Boundary,
    CircleLid,
    Contour,
    Ellipse,
    Lid,
    Side,
    SplineLid,
    fit_ellipse,
    rim_distance,
    turned,
)
from irisstudio.core.segment.from_mask import fit_pupil, outline_disc
from irisstudio.core.segmentation import Landmark, Raster, Region, Segmentation
from irisstudio.formats.annotations.shared import areas
from irisstudio.formats.annotations.shared.incoming import Reading, Record
from irisstudio.formats.annotations.shared.marks import Mark, by_eye
from irisstudio.formats.annotations.shared.points import LID_POINTS, fit_parabola, simplest_boundary
from irisstudio.formats.annotations.shared.vocabulary import PAINTS, Role, Vocabulary, built_in_role, names_limbus
from irisstudio.formats.listings.listing import ImageRef

EXACT = 0.001
"""Pixels. Points this near to a circle, an ellipse or a parabola were written from one."""
PIXEL_ROUNDING = 1.0
"""Pixels. How far the edge of a drawn ellipse may lie from the ellipse."""
FAITHFUL = 0.95
"""The share of a polygon and of the contour through its corners that must lie in the other."""
OFF_AN_ELLIPSE = 0.03
"""As a share of the radius. The corners of a polygon along the limbus lie nearer than this to one ellipse."""
FILLED = 0.8
"""An iris mask that covers this share of the pupil was drawn as a disc."""
STEEP = 45
"""Degrees. An eyelid that is steeper than this is that of a rolled eye."""


def add_marks(
    reading: Reading, image: ImageRef, marks: Sequence[Mark], shape: Shape, record: Record | None = None
) -> None:
    """Add an annotation for each eye that the marks show."""
    record = record or Record()
    with reading.refusing(image):
        eyes = by_eye([_box_as_such(mark, reading.vocabulary) for mark in marks], shape, reading.vocabulary)
        segmentations = [assemble(eye, shape, reading.vocabulary) for eye in eyes]
        for eye, segmentation in zip(eyes, segmentations, strict=True):
            if segmentation == Segmentation():
                reading.remarks.add("Nothing is marked, so nothing was imported.", image.name)
            elif reason := _why_proposal(eye, reading.vocabulary):
                reading.remarks.add(f"{reason}, so came in as a proposal to correct.", image.name)
                reading.add(image, segmentation, replace(record, status="proposed"))
            else:
                reading.add(image, segmentation, record)


def _why_proposal(marks: Sequence[Mark], vocabulary: Vocabulary) -> str | None:
    if any(mark.kind == "box" and vocabulary.role_of(mark.label) == "iris" for mark in marks):
        return "A box does not outline an iris"
    if any(mark.is_predicted for mark in marks):
        return "A shape with a confidence is a model's"
    return None


def _box_as_such(mark: Mark, vocabulary: Vocabulary) -> Mark:
    """Converters write a box as a polygon of four corners, but no iris or pupil has that shape."""
    if mark.is_filled_rectangle and vocabulary.role_of(mark.label) in ("iris", "pupil"):
        return replace(mark, kind="box", points=mark.points[:4], pixels=areas.NOTHING)
    return mark


def assemble(marks: Sequence[Mark], shape: Shape, vocabulary: Vocabulary) -> Segmentation:
    """One eye's segmentation. Raises `IrisError` if the marks contradict each other."""
    by_role: defaultdict[Role | None, list[Mark]] = defaultdict(list)
    for mark in marks:
        if mark.kind != "pixels" or mark.pixels.values.size:
            by_role[_role_as_drawn(mark, vocabulary)].append(mark)
    paint: dict[str, Raster] = {name: _area(by_role[name], shape) for name in ("occlusion", "lash", "glint")}
    found = _with_iris(by_role, shape, areas.union(paint.values()))
    found = _with_lids(found, {side: by_role[side] for side in SIDES})
    return _with_own_classes(replace(found, occlusion=_painted(paint)), by_role[None], shape, vocabulary)


def _role_as_drawn(mark: Mark, vocabulary: Vocabulary) -> Role | None:
    """A shape that cannot be what its label says is kept as something else: a point for the pupil, as a point."""
    if mark.kind in ("line", "circle") and built_in_role(mark.label) in SIDES:
        role = built_in_role(mark.label)  # our own eyelid, even where the project has a class of that name
    else:
        role = vocabulary.role_of(mark.label)
    is_open = mark.kind in ("line", "points")
    if role in ("pupil", "iris", "iris mask") and is_open and len(mark.points) < 3:
        return None
    if role in SIDES and mark.kind in ("polygon", "box", "pixels"):
        return "occlusion"  # the area that the eyelid covers
    if role in SIDES and is_open and len(np.unique(mark.points, axis=0)) < 2:
        return None
    return role


def _area(marks: Sequence[Mark], shape: Shape) -> Raster:
    return areas.union(mark.area(shape) for mark in marks)


def _painted(paint: dict[str, Raster]) -> Raster | None:
    """Where two kinds overlap, the one that hides more wins."""
    left, top, width, height = box = areas.union(paint.values()).box
    if not width:
        return None
    values = np.zeros((height, width), np.uint8)
    for name in ("glint", "lash", "occlusion"):
        values[paint[name].window(*box) > 0] = PAINTS[name]
    return Raster(left, top, values)


# Pupil and limbus


def _with_iris(by_role: defaultdict[Role | None, list[Mark]], shape: Shape, paint: Raster) -> Segmentation:
    """The pupil and the iris that the marks show. A single outline is a boundary; pixels or pieces are a mask."""
    pupil = _outline(by_role["pupil"], shape, "pupil")
    pupil_area = areas.disc(pupil, shape) if pupil else _area(by_role["pupil"], shape)

    limbus, visible = _limbus_and_visible(by_role["iris"], pupil, shape)
    if not visible and not by_role["iris mask"]:
        return Segmentation(pupil or _fitted(pupil_area), limbus)

    base = _area(visible + by_role["iris mask"], shape)
    if visible:  # the paint may have been cut out of it, and it lies on iris
        base = areas.union([base, areas.common(paint, areas.hull(areas.union([base, pupil_area])))])
    if visible or areas.share_inside(pupil_area, base) > FILLED:
        base = areas.without(base, pupil_area)
    if limbus is None and pupil_area.values.size and (ring := _ring_around(base, pupil_area)):
        return Segmentation(pupil or ring.pupil, ring.limbus, base=base)
    return Segmentation(pupil or _fitted(pupil_area), limbus, base=base)


def _limbus_and_visible(
    marks: Sequence[Mark], pupil: Boundary | None, shape: Shape
) -> tuple[Boundary | None, list[Mark]]:
    """The limbus, if some of the iris's marks are that; and the marks that are the area of the visible iris."""
    rims = [mark for mark in marks if mark.kind == "circle" or names_limbus(mark.label)]
    others = [mark for mark in marks if mark not in rims]
    if rims and others:
        return _outline(rims, shape, "iris") or _fitted(_area(rims, shape)), others
    limbus = _outline(marks, shape, "iris")
    if limbus is None or (isinstance(limbus, Contour) and _follows_an_eyelid(marks[0], limbus, pupil)):
        return None, list(marks)
    return limbus, []


def _follows_an_eyelid(mark: Mark, contour: Contour, pupil: Boundary | None) -> bool:
    """Whether an outline is that of the visible iris. Taken for the limbus, it would distort the unwrapped iris."""
    if pupil and Segmentation(pupil, contour).problem():
        return True
    if mark.kind != "polygon" or names_limbus(mark.label):
        return False
    try:
        ellipse = fit_ellipse(mark.points)
    except IrisError:
        return False
    return bool(np.abs(rim_distance(ellipse, mark.points)).max() > OFF_AN_ELLIPSE * ellipse.radius)


def _outline(marks: Sequence[Mark], shape: Shape, part: str) -> Boundary | None:
    """The boundary that the marks are, if they are one."""
    kinds = {mark.kind for mark in marks}
    if len(marks) > 1 and "circle" in kinds:
        raise IrisError(f"There is more than one shape for the {part}.")
    if len(marks) > 1 and kinds == {"points"}:
        marks = [replace(marks[0], points=np.concatenate([mark.points for mark in marks]))]
    if len(marks) != 1 or marks[0].kind == "pixels":
        return None
    (mark,) = marks
    if mark.kind == "circle":
        return mark.circle
    if mark.kind == "box":
        return _inscribed(mark.points)
    boundary = simplest_boundary(mark.points, EXACT)
    if isinstance(boundary, Contour) and mark.kind == "polygon":
        drawn = mark.area(shape)
        fitted = areas.disc(boundary, shape)
        if min(areas.share_inside(drawn, fitted), areas.share_inside(fitted, drawn)) < FAITHFUL:
            return None
    return boundary


def _inscribed(corners: Array) -> Ellipse:
    x, y = corners.mean(0).tolist()
    along, across = corners[1] - corners[0], corners[2] - corners[1]
    angle = math.degrees(math.atan2(-along[1], along[0])) % 180
    return Ellipse(x, y, math.hypot(*along) / 2, math.hypot(*across) / 2, angle)


def _fitted(area: Raster) -> Boundary | None:
    """The boundary around an area of pixels, such as a pupil with a glint cut out of it."""
    if not area.values.size:
        return None
    (outline, *_), _ = cv2.findContours(areas.hull(area).values, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    try:
        boundary = simplest_boundary(outline[:, 0] + np.array([area.left, area.top], float), PIXEL_ROUNDING)
    except IrisError:
        return None
    return boundary.resized(math.sqrt(areas.size_of(areas.hull(area)) / math.pi))


def _ring_around(iris: Raster, pupil: Raster) -> Segmentation | None:
    left, top, width, height = areas.union([iris, pupil]).box
    box = left - 1, top - 1, width + 2, height + 2  # with a margin, in which the iris's edge can be seen
    visible = iris.window(*box) > 0
    hole = pupil.window(*box) > 0
    try:
        inner = fit_pupil(hole, visible)
        _, outer = replace(outline_disc(visible | hole, (inner.x, inner.y)), pupil=inner).boundaries()
    except IrisError:
        return None
    return Segmentation(inner.moved(left - 1, top - 1), outer.moved(left - 1, top - 1))


# Eyelids


def _with_lids(found: Segmentation, marks: dict[Side, list[Mark]]) -> Segmentation:
    stated = [mark.roll for side in SIDES for mark in marks[side] if mark.roll is not None]
    roll = stated[0] if stated else _roll_of(marks, found)
    upper, lower = (_lid(marks[side], roll) for side in SIDES)
    return replace(found, upper=upper, lower=lower, roll=roll)


def _roll_of(marks: dict[Side, list[Mark]], found: Segmentation) -> float:
    """0, unless an eyelid is too steep to be a curve over x. The eye is then turned so that the lid is on its side."""
    for side in SIDES:
        points = [mark.points for mark in marks[side] if mark.kind == "line"]
        if len(points) != 1 or not found.limbus:
            continue
        dx, dy = (points[0][-1] - points[0][0]).tolist()
        roll = (math.degrees(math.atan2(-dy, dx)) + 90) % 180 - 90
        if abs(roll) > STEEP:
            x, y = points[0].T
            _, heights = turned(x - found.limbus.x, y - found.limbus.y, -roll)
            is_above = heights.mean() < 0
            return roll if is_above == (side == "upper") else roll - math.copysign(180, roll)
    return 0.0


def _lid(marks: Sequence[Mark], roll: float) -> Lid | None:
    """Several lines for one eyelid are parts of one curve."""
    if not marks:
        return None
    if any(mark.kind == "circle" for mark in marks):
        if len(marks) > 1:
            raise IrisError(f"There is more than one shape for '{marks[0].label}'.")
        circle = marks[0].circle.turned(-roll)
        return CircleLid(circle.x, circle.y, circle.radius)
    x, y = np.concatenate([mark.points for mark in marks]).T
    points = np.stack(turned(x, y, -roll), 1)
    parabola = fit_parabola(points)
    is_exact = np.abs(parabola.height(points[:, 0], "upper") - points[:, 1]).max() < EXACT
    return parabola if is_exact and len(points) >= LID_POINTS else SplineLid.through(points)


# The project's own classes


def _with_own_classes(found: Segmentation, marks: Sequence[Mark], shape: Shape, vocabulary: Vocabulary) -> Segmentation:
    landmarks = []
    parts = defaultdict(list)
    for mark in marks:
        if mark.kind == "points" or (mark.kind == "line" and len(mark.points) == 1):
            category = vocabulary.category(mark.label, "point")
            landmarks += [Landmark(category.id, x, y) for x, y in mark.points.tolist()]
        elif (area := mark.area(shape)).values.size:
            parts[vocabulary.category(mark.label, "region")].append(area)
    regions = (Region(category.id, areas.union(pieces), category.hides_iris) for category, pieces in parts.items())
    return replace(found, regions=tuple(regions), landmarks=tuple(landmarks))
