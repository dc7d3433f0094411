"""A small matcher and a small segmenter, to copy from."""

from dataclasses import dataclass

import cv2
import numpy as np

from irisstudio import Ellipse, Failure, Segmentation, Templates, setting

DEGREES_PER_BIT = 360 / 256
FEWEST_BITS = 400


@dataclass(frozen=True)
class Ripples:
    """One bit for each point of the strip: is it brighter than its neighbours on the same ring?"""

    name = "ripples"
    threshold = 0.38
    width: float = setting(8.0, "How far the neighbours reach, in strip pixels", within=(3, 30))
    shifts: int = setting(8, "Rotations tried each way, of 1.4 degrees each", within=(0, 32), compare_only=True)

    def encode(self, eye):
        near, far = (cv2.GaussianBlur(eye.strip.pixels, (0, 0), each, sigmaY=1.5) for each in (2, self.width))
        return Templates.single(bits=(near > far)[2::4, ::2], mask=eye.strip.mask[2::4, ::2])

    def compare(self, probe, gallery):
        turns = np.arange(-self.shifts, self.shifts + 1)
        by_turn = np.empty((len(gallery), len(turns)))
        for place, turn in enumerate(turns):
            shared = np.roll(probe["mask"], turn, axis=2) & gallery["mask"]
            differing = (np.roll(probe["bits"], turn, axis=2) ^ gallery["bits"]) & shared
            count = shared.sum(axis=(1, 2))
            by_turn[:, place] = np.where(count >= FEWEST_BITS, differing.sum(axis=(1, 2)) / count.clip(1), np.inf)
        return by_turn.min(axis=1), turns[by_turn.argmin(axis=1)] * DEGREES_PER_BIT


@dataclass(frozen=True)
class DarkDisc:
    """Takes the largest circle that fits in the darkest pixels for the pupil, and guesses the limbus from it."""

    name = "dark-disc"
    ratio: float = setting(2.4, "The limbus's radius over the pupil's", within=(1.2, 6))

    def segment(self, image):
        grey = image if image.ndim == 2 else image[..., 0]
        smooth = cv2.medianBlur(np.ascontiguousarray(grey), 15)
        dark = smooth < int(smooth.min()) + 15
        if dark.all():
            return Failure("The image is blank.")
        depth = cv2.distanceTransform(dark.astype(np.uint8), cv2.DIST_L2, 5)
        _, radius, _, (x, y) = cv2.minMaxLoc(depth)
        return Segmentation(Ellipse.circle(x, y, radius), Ellipse.circle(x, y, radius * self.ratio))
