"""What the networks learn from: images, each with as much of a label as its source gives."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from irisstudio.core.arrays import Array, Shape, blur, sample
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Boundary
from irisstudio.core.metrics.overlap import mask_scores
from irisstudio.core.segment.from_mask import FEWEST_PIXELS, convex_hull, fit_pupil, outline_disc, pupil_hole
from irisstudio.core.segment.network.views import View, circle_around
from irisstudio.core.segmentation import Segmentation
from irisstudio.core.synthetic.eye import Capture, render

FIRST_TRAINING_IDENTITY = 10**6  # far above the identities of samples and tests
CLOSED_ONE_IN = 16
LEAST_FIT = 0.96  # the IoU at which curves stand in for a mask
LEAST_ROUNDNESS = 0.85  # a flatter limbus has probably been fitted to the eyelids
LEAST_PUPIL_SHARE = 0.008  # of the disc; a smaller gap in a mask is a glint
FIELD_SIZE, FIELD_REACH = 128, 1.5  # pixels, and radii to each side


@dataclass(frozen=True, eq=False)
class Field:
    """A region, kept small as the distance inside its edge, in image pixels."""

    view: View
    distances: Array

    @classmethod
    def of(cls, mask: Array, outline: Array) -> Self:
        """The region of a boolean mask, near the points of `outline`. The image's frame is no edge of it."""
        circle = circle_around(outline)
        scale = 2 * FIELD_REACH * circle.radius / FIELD_SIZE
        fine = View.around(circle.x, circle.y, scale / 2, 2 * FIELD_SIZE)
        inside = (fine.cut(mask.astype(np.uint8) * np.uint8(255)) > 127).view(np.uint8)
        depth, gap = (cv2.distanceTransform(each, cv2.DIST_L2, 5).clip(0.5, 200) for each in (inside, 1 - inside))
        distances = cv2.resize(blur(depth - gap, 1), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return cls(View.around(circle.x, circle.y, scale, FIELD_SIZE), distances * np.float32(scale / 2))

    def at(self, x: Array, y: Array) -> Array:
        return sample(self.distances, *self.view.from_image(x, y))


@dataclass(frozen=True, eq=False)
class Label:
    curves: Segmentation
    """A boundary that is None is unknown. Without an occlusion raster, lashes and glints are unmarked, not absent."""
    visible: Field
    """The iris and pupil between the eyelids, which every kind of label gives."""
    outline: Array
    """(n, 2) points around that."""
    shows_pupil: bool | None
    """None where the source does not say."""
    hidden_weight: float = 0.3
    """How far to trust the boundaries under the eyelids."""
    sclera: Field | None = None
    """Where the iris is known to have ended, for a label with no limbus."""
    is_open: bool = True


@dataclass(frozen=True, eq=False)
class Example:
    image: Array
    label: Label


def _label(curves: Segmentation, disc: Array, shows_pupil: bool | None) -> Label:
    if disc.sum() < FEWEST_PIXELS:
        raise IrisError("The annotation shows almost no iris.")
    contours, _ = cv2.findContours(disc.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    outline = np.concatenate(contours)[::4, 0].astype(np.float32)
    return Label(curves, Field.of(disc, outline), outline, shows_pupil)


def label_of_curves(curves: Segmentation, shape: Shape) -> Label:
    """Curves with no pupil say that none can be seen."""
    disc = Segmentation(None, curves.limbus, curves.upper, curves.lower, roll=curves.roll).mask(shape)
    return _label(replace(curves, base=None), disc, curves.pupil is not None)


def label_of_mask(mask: Array, pupil: Boundary | None = None) -> Label:
    """A ring, or a disc that includes the pupil. It gets those curves that fit it well, and no others."""
    if mask.sum() < FEWEST_PIXELS:
        raise IrisError("The mask is empty.")
    hole = pupil_hole(mask)
    disc = mask | hole
    if not _is_rounded(disc):
        raise IrisError("The mask is not shaped like an iris.")
    pupil = pupil or _pupil_in(hole, mask)
    return _label(replace(_curves_of(disc), pupil=pupil), disc, True if pupil else None)


def _is_rounded(disc: Array) -> bool:
    """Nearly convex, and neither a streak nor a box, which says too little about the edge."""
    _, _, width, height = cv2.boundingRect(disc.astype(np.uint8))
    is_convex = disc.sum() > 0.85 * convex_hull(disc).sum()
    return bool(is_convex and 0.2 < disc.sum() / (width * height) < 0.98)


def _pupil_in(hole: Array, mask: Array) -> Boundary | None:
    if hole.sum() < LEAST_PUPIL_SHARE * mask.sum():
        return None
    try:
        pupil = fit_pupil(hole, mask)
    except IrisError:
        return None
    seen = Segmentation(None, pupil).mask(mask.shape) & (mask | hole)
    return pupil if mask_scores(hole, seen)["iou"] > 0.8 and pupil.b > 0.5 * pupil.a else None


def _curves_of(disc: Array) -> Segmentation:
    circle = circle_around(cv2.findNonZero(disc.astype(np.uint8))[..., :2].reshape(-1, 2))
    try:
        curves = outline_disc(disc, (circle.x, circle.y))
    except IrisError:
        return Segmentation()
    assert curves.limbus
    is_round = min(curves.limbus.radii) > LEAST_ROUNDNESS * max(curves.limbus.radii)
    fits = mask_scores(disc, curves.mask(disc.shape))["iou"] > LEAST_FIT
    return curves if is_round and fits else Segmentation()


def synthetic_example(number: int) -> Example:
    capture = (Capture.harsh if number % 2 else Capture.wild)(number, 400, 300)
    identity = FIRST_TRAINING_IDENTITY + number // 2
    eye = render(identity, capture)
    shape = eye.image.shape[:2]
    label = replace(label_of_curves(eye.truth, shape), hidden_weight=0.5)
    if number % CLOSED_ONE_IN == CLOSED_ONE_IN - 2:
        closed = render(identity, replace(capture, openness=0.05 * (number % 3)))
        return Example(closed.image, replace(label, curves=Segmentation(), is_open=False))
    return Example(eye.image, label)
