"""What the diagnosis measures in the images themselves."""

import numpy as np

from irisstudio.core.arrays import Array, blur, sample
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import Boundary, Ellipse, angles, fit_robustly, rim_distance

_RIM = angles(96)
EDGE_SPAN = 0.05  # iris radii to each side of a boundary
ON_THE_OUTLINE = 0.02  # iris radii
SEARCH_REACHES = 0.45, 0.2  # pupil radii to each side of the outline, in the first search and in the second
BESIDE_THE_PUPIL = np.s_[3:8]  # strip rows
LEAST_OPEN = 0.7  # of the pupil's rim
LEAST_ON_THE_OUTLINE = 0.6  # of the rays


def _rise(eye: Eye, boundary: Boundary, offsets: Array, span: float) -> tuple[Array, Array, Array]:
    """Along rays across the open part of a boundary: x, y, and the grey levels gained outwards over twice `span`."""
    rim = boundary.points(_RIM)
    outward = rim - (boundary.x, boundary.y)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    x, y = np.moveaxis(rim + offsets[:, None, None] * outward, -1, 0)

    def level(further: float) -> Array:
        dx, dy = (further * outward).T
        return sample(eye.grey, x + dx, y + dy).astype(np.float32)

    rise = (level(span / 2) + level(span) - level(-span) - level(-span / 2)) / 2
    is_open = eye.segmentation.between_lids(*rim.T)
    return x[:, is_open], y[:, is_open], rise[:, is_open]


def edge_strength(eye: Eye, boundary: Boundary) -> float:
    """How much brighter the image is just outside a boundary than just inside. A glint counts for little."""
    _, limbus = eye.segmentation.boundaries()
    _, _, rise = _rise(eye, boundary, np.zeros(1), EDGE_SPAN * limbus.radius)
    softened = np.sign(rise) * np.sqrt(np.abs(rise))
    return float(softened.mean()) if rise.size else 0.0


def pupil_outline(eye: Eye) -> Ellipse | None:
    """The ellipse that the pupil's edge follows in the image; None if it follows none, or is partly hidden."""
    if eye.strip.mask[BESIDE_THE_PUPIL].mean() < LEAST_OPEN:  # lashes are as dark as a pupil, and would bend it
        return None
    outline, limbus = eye.segmentation.boundaries()
    tolerance = ON_THE_OUTLINE * limbus.radius
    for reach in SEARCH_REACHES:
        x, y, rise = _rise(eye, outline, outline.radius * np.linspace(-reach, reach, 41), 1.5 * tolerance)
        if rise.shape[1] < LEAST_OPEN * len(_RIM):
            return None
        inside = sample(eye.grey, x, y).astype(np.float32)
        relative_rise = blur(rise / (inside + 20), 1)  # this plays down a glint, whose edge is on a bright ground
        at = relative_rise.argmax(0), np.arange(rise.shape[1])
        points = np.stack([x[at], y[at]], 1)
        try:
            outline = fit_robustly(points, tolerance, 1e-4)
        except IrisError:
            return None
    assert isinstance(outline, Ellipse)
    is_on_it = np.abs(rim_distance(outline, points)) < tolerance
    return outline if is_on_it.sum() > LEAST_ON_THE_OUTLINE * len(_RIM) else None
