"""What the diagnosis measures in the images themselves."""

import numpy as np

from irisstudio.core.arrays import Array, blur, sample
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import Boundary, Ellipse, angles, fit_robustly, rim_distance

_RIM = angles(96)


def _rise(eye: Eye, boundary: Boundary, offsets: Array, span: float) -> tuple[Array, Array, Array]:
    """Along rays across the open part of a boundary: x, y, and the grey levels gained outwards over twice `span`."""
    rim = boundary.points(_RIM)
    outward = rim - (boundary.x, boundary.y)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    x, y = np.moveaxis(rim + offsets[:, None, None] * outward, -1, 0)
    levels = [
        sample(eye.grey, x + by * outward[:, 0], y + by * outward[:, 1]).astype(np.float32)
        for by in span * np.array([-1, -0.5, 0.5, 1])
    ]
    is_open = eye.segmentation.between_lids(*rim.T)
    return x[:, is_open], y[:, is_open], (levels[2] + levels[3] - levels[0] - levels[1])[:, is_open] / 2


def edge_strength(eye: Eye, boundary: Boundary) -> float:
    """How much brighter the image is just outside a boundary than just inside. A glint counts for little."""
    rise = _rise(eye, boundary, np.zeros(1), 0.05 * eye.segmentation.boundaries()[1].radius)[2]
    return float(np.mean(np.sign(rise) * np.sqrt(np.abs(rise)))) if rise.size else 0.0


def pupil_outline(eye: Eye) -> Ellipse | None:
    """The ellipse that the pupil's edge follows in the image; None if it follows none, or is partly hidden."""
    outline, limbus = eye.segmentation.boundaries()
    tolerance = 0.02 * limbus.radius
    for reach in (0.45, 0.2):
        x, y, rise = _rise(eye, outline, outline.radius * np.linspace(-reach, reach, 41), 1.5 * tolerance)
        if rise.shape[1] < 0.7 * len(_RIM):
            return None
        inside = sample(eye.grey, x, y).astype(np.float32)
        at = blur(rise / (inside + 20), 1).argmax(0), np.arange(rise.shape[1])  # a glint's edge is on a bright ground
        points = np.stack([x[at], y[at]], 1)
        try:
            outline = fit_robustly(points, tolerance, 1e-4)
        except IrisError:
            return None
    assert isinstance(outline, Ellipse)
    return outline if np.sum(np.abs(rim_distance(outline, points)) < tolerance) > 0.6 * len(_RIM) else None
