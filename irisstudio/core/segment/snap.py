"""Moving one roughly placed curve onto the edge nearest to it."""

import cv2
import numpy as np

from irisstudio.core.arrays import Array, to_grey
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Boundary, Ellipse, Lid, Side, turned
from irisstudio.core.reshape import USUAL_PUPIL, moved_lid, set_by_hand, upright_limbus
from irisstudio.core.segment import refine
from irisstudio.core.segment.eyelids import find_eyelid
from irisstudio.core.segmentation import Curve, Segmentation

PATCH_REACH = 1.6  # iris radii from the centre: all that the search for an eyelid reads


def snapped(image: Array, segmentation: Segmentation, curve: Curve) -> Segmentation:
    """The segmentation with one curve moved onto its edge in the image. That curve then counts as set by hand."""
    grey = to_grey(image)
    match curve:
        case "upper" | "lower":
            return set_by_hand(segmentation, curve, _snapped_lid(grey, segmentation, curve))
        case "pupil" | "limbus":
            return set_by_hand(segmentation, curve, refine.snap(grey, segmentation, curve))


def _snapped_lid(grey: Array, segmentation: Segmentation, side: Side) -> Lid:
    """The search wants an upright eye, so it is given a patch of the image in the eye's frame."""
    rough = segmentation.lid(side)
    limbus = upright_limbus(segmentation)
    if rough is None or limbus is None or not 2 <= limbus.radius <= 2 * max(grey.shape):
        raise IrisError(f"Draw the {side} eyelid roughly first, then snap it to the edge.")
    if segmentation.problem() or segmentation.pupil is None:
        # The middle of an iris whose pupil cannot be seen is kept out of the search.
        pupil: Boundary = Ellipse.circle(limbus.x, limbus.y, USUAL_PUPIL * limbus.radius)
    else:
        pupil = segmentation.pupil.turned(-segmentation.roll)
    if not segmentation.roll:
        return find_eyelid(grey, pupil, limbus, side, rough)
    reach = min(PATCH_REACH * max(limbus.radii), max(grey.shape))
    left, top = limbus.x - reach, limbus.y - reach
    patch = _upright_patch(grey, segmentation.roll, left, top, round(2 * reach) + 1)
    found = find_eyelid(patch, pupil.moved(-left, -top), limbus.moved(-left, -top), side, moved_lid(rough, -left, -top))
    return moved_lid(found, left, top)


def _upright_patch(grey: Array, roll: float, left: float, top: float, side: int) -> Array:
    """A square of the eye's frame, whose first pixel lies at (left, top) of that frame."""
    to_image = np.array(turned(np.array([1.0, 0.0, left]), np.array([0.0, 1.0, top]), roll))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(grey, to_image, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)
