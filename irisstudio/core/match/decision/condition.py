"""The state of one image's iris, in the few measures that bear on whether it can match."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from irisstudio.core.arrays import in_frame
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import Boundary, angles
from irisstudio.core.normalize import Strip, padded

BAND_EDGES = (0.0, 1.2, 2.5, 5.0, 11.0)  # spreads of blurs along the strip, in its pixels
FAINTEST = 0.05  # grey levels; keeps a blank iris's ratios finite
LEAST_AREA = 0.02  # of the strip, to measure texture on
_RIM = angles(64)
_MARGIN = 40  # columns


@dataclass(frozen=True)
class Condition:
    radius: float
    """Of the iris, in pixels."""
    confidence: float | None
    usable: float
    """The share of the strip."""
    dilation: float
    """The pupil's radius over the iris's."""
    pupil_hidden: float
    limbus_hidden: float
    """The share of each rim that lies under an eyelid or outside the image, where it is a guess."""
    pupil_offset: complex
    """From the iris's centre, in iris radii."""
    pupil_shape: complex
    """See `ovalness`."""
    brightness: float
    """The iris's median grey level."""
    contrast: tuple[float, ...]
    """The median size of its detail in grey levels, in four bands from the finest to the coarsest."""
    glare: float
    """The strongest of the detail over the median, which reflections and unmasked lashes raise."""

    @classmethod
    def of(cls, eye: Eye) -> Self:
        pupil, limbus = eye.segmentation.boundaries()
        brightness, contrast, glare = _texture(eye.strip)
        return cls(
            radius=limbus.radius,
            confidence=eye.segmentation.confidence,
            usable=float(eye.strip.mask.mean()),
            dilation=pupil.radius / limbus.radius,
            pupil_hidden=_hidden(eye, pupil),
            limbus_hidden=_hidden(eye, limbus),
            pupil_offset=complex(pupil.x - limbus.x, pupil.y - limbus.y) / limbus.radius,
            pupil_shape=ovalness(pupil),
            brightness=brightness,
            contrast=contrast,
            glare=glare,
        )


def ovalness(boundary: Boundary) -> complex:
    """0 for a circle. Its size is about how much narrower than long the outline is, and its phase tells which way."""
    x, y = (boundary.points(_RIM) - (boundary.x, boundary.y)).T
    places = x + 1j * y
    reach = np.abs(places)
    bulge = np.log(reach / boundary.radius)
    twice_the_angle = (places / reach) ** 2
    return complex(4 * np.mean(bulge * twice_the_angle))


def _hidden(eye: Eye, boundary: Boundary) -> float:
    x, y = boundary.points(_RIM).T
    return 1 - float(np.mean(eye.segmentation.between_lids(x, y) & in_frame(eye.image, x, y)))


def _texture(strip: Strip) -> tuple[float, tuple[float, ...], float]:
    inside = np.s_[6:-8:2, _MARGIN:-_MARGIN]  # clear of both boundaries
    clear = cv2.erode(padded(strip.mask.view(np.uint8), 0, _MARGIN), np.ones((5, 15), np.uint8))[inside] > 0
    if clear.mean() < LEAST_AREA:
        clear[:] = True
    wide = cv2.blur(padded(strip.pixels, 0, _MARGIN), (1, 3))[inside[0]]
    blurred = [cv2.GaussianBlur(wide, (2 * math.ceil(3 * each) + 1, 1), each) for each in BAND_EDGES]
    details = np.abs(np.diff(np.stack(blurred)[:, :, inside[1]][:, clear], axis=0))
    contrast = np.median(details, 1) + FAINTEST
    glare = (np.quantile(details[2], 0.97) + FAINTEST) / contrast[2]
    return float(np.median(wide[:, inside[1]][clear])), tuple(contrast.tolist()), float(glare)
