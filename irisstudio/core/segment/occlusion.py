"""Eyelids, lashes and glints for given boundaries, found without a network."""

from dataclasses import replace

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur, sample
from irisstudio.core.geometry import SIDES, Boundary, Side, SplineLid
from irisstudio.core.segmentation import Occlusion, Raster, Segmentation

_ACROSS = np.linspace(-1, 1, 33)
_OUTWARD = np.linspace(0, 1.3, 79)
_ARCS = np.stack(
    np.meshgrid(np.arange(0.2, 1.2, 1 / 60), [0.05, 0.12, 0.2, 0.3], [-0.2, -0.1, 0, 0.1, 0.2]), -1
).reshape(-1, 3)
"""Height, curvature and tilt of each parabola tried, in iris radii."""


def with_occlusion(grey: Array, found: Segmentation) -> Segmentation:
    """The same boundaries with eyelids, lashes and glints added."""
    pupil, limbus = found.boundaries()
    upper, lower = (_lid(grey, pupil, limbus, side) for side in SIDES)
    found = replace(found, upper=upper, lower=lower, occlusion=None)
    left, top, width, height = box = found.box(grey.shape)
    mask, pixels = found.mask_in(box), grey[top : top + height, left : left + width]
    if not mask.any():
        return found
    low, level, high = np.percentile(pixels[mask], [25, 50, 75])
    reach = 2.5 * (high - low) + 8
    glints = cv2.dilate((pixels > level + 1.5 * reach).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    values = np.select([glints, pixels < level - reach], [Occlusion.GLINT, Occlusion.LASH]) * mask
    return replace(found, occlusion=Raster.of(values, left, top))


def _lid(grey: Array, pupil: Boundary, limbus: Boundary, side: Side) -> SplineLid:
    """The operator again, along parabolas: the arc with the strongest edge across it."""
    outward = -1 if side == "upper" else 1
    x, y = np.meshgrid(
        limbus.x + np.linspace(-1, 1, 121) * limbus.radius, limbus.y + outward * _OUTWARD * limbus.radius
    )
    patch = cv2.GaussianBlur(sample(grey, x, y).astype(np.float32), (0, 0), 3, sigmaY=1.5)
    edges = np.abs(np.gradient(patch, axis=0))
    edges = np.minimum(edges, np.percentile(edges, 92))
    edges[pupil.level(x, y) < 1.35] = np.median(edges)
    heights = _ARCS[:, :1] - _ARCS[:, 1:2] * _ACROSS**2 + _ARCS[:, 2:] * _ACROSS
    strength = sample(blur(edges, 0.7), np.broadcast_to(60 + 60 * _ACROSS, heights.shape), 60 * heights).mean(1)
    height, curvature, tilt = _ARCS[(strength * (1 - 0.25 * _ARCS[:, 0])).argmax()]
    knots = np.linspace(-1, 1, 5)
    arc = outward * (height - curvature * knots**2 + tilt * knots)
    return SplineLid.through(np.stack([limbus.x + knots * limbus.radius, limbus.y + arc * limbus.radius], 1))
