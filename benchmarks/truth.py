"""People's masks of the public sets, and a segmentation's mask of the same kind."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from irisstudio.core.metrics.overlap import mask_scores
from irisstudio.core.segment.from_mask import convex_hull
from irisstudio.core.segmentation import Failure


def plane_of(folder, kind, image):
    """The PNG of an image in the set's `masks` or `classes`; None if there is none."""
    path = (folder / kind / Path(image.name).relative_to("images")).with_suffix(".png")
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) if path.exists() else None


def mask_kind(folder):
    """`iris`, `usable`, `disc` or `box`, as docs/data.md explains."""
    return (folder / "mask-kind.txt").read_text().strip()


def mask_like(found, kind, shape):
    if isinstance(found, Failure):
        return np.zeros(shape, bool)
    if kind in ("iris", "usable"):
        return found.mask(shape, kind)
    disc = replace(found, pupil=None).mask(shape)
    return disc if kind == "disc" else _box_around(disc)


def _box_around(mask):
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    box = np.zeros_like(mask)
    box[top : top + height, left : left + width] = True
    return box


def overlap(found, truth, kind):
    """The IoU with people's boolean mask. A failure counts as 0."""
    wanted = convex_hull(truth) if kind == "disc" else truth
    return mask_scores(wanted, mask_like(found, kind, truth.shape))["iou"]
