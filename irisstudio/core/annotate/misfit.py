"""Whether an annotation disagrees with its image, judged by a segmenter's second opinion and the image's edges."""

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.geometry import Boundary, angles, rim_distance
from irisstudio.core.metrics.overlap import mask_scores
from irisstudio.core.segment.rays import Rays, rim_weights
from irisstudio.core.segmentation import PARTS, Part, Segmentation

THETA = angles(64)
SCALES = np.linspace(0.8, 1.2, 41)
LARGEST_GAP = {"pupil": 0.04, "limbus": 0.075}
"""Of `rim_gap`, in iris radii. People's circles seldom exceed these, as `recipes/audit_limits.py` shows."""
WEAKEST_EDGE = {"pupil": 0.6, "limbus": 0.95}
"""As a share of the second opinion's edge. A boundary that is far from it but on as good an edge may be right."""
LEAST_OVERLAP = 0.6


def misfit(grey: Array, marked: Segmentation, opinion: Segmentation) -> str | None:
    """What is wrong with `marked`, as a clause; None if nothing is."""
    iris_radius = opinion.boundaries()[1].radius
    for part, found in zip(PARTS, opinion.boundaries(), strict=True):
        drawn = marked.boundary(part)
        if drawn is None or drawn.radius <= 0:
            continue
        gap = rim_gap(drawn, part, opinion)
        is_far = gap > LARGEST_GAP[part] * iris_radius
        if is_far and _edge(grey, drawn, part, opinion) < WEAKEST_EDGE[part] * _edge(grey, found, part, opinion):
            return f"the {part} is about {gap:.0f} px from its edge in the image"
    # With no eyelids drawn, the ring covers them by design.
    if marked.base is not None or (marked.limbus and marked.upper and marked.lower):
        overlap = mask_scores(opinion.mask(grey.shape[:2]), marked.mask(grey.shape[:2]))["iou"]
        if overlap < LEAST_OVERLAP:
            return f"the mask overlaps the iris in the image at an IoU of only {overlap:.2f}"
    return None


def rim_gap(drawn: Boundary, part: Part, opinion: Segmentation) -> float:
    """The root mean square distance in pixels from the visible part of the opinion's rim to the drawn one."""
    rim = opinion.boundaries()[PARTS.index(part)].points(THETA)
    weights = opinion.between_lids(*rim.T) * rim_weights(THETA, part, opinion) + 1e-9
    return float(np.sqrt(np.average(rim_distance(drawn, rim) ** 2, weights=weights)))


def _edge(grey: Array, boundary: Boundary, part: Part, context: Segmentation) -> float:
    """How strongly the image brightens outwards across the visible part of a boundary."""
    rays = Rays.through(grey, boundary, THETA, SCALES, part)
    middle = len(SCALES) // 2
    weights = rays.clear_of(context, part)[:, middle] * rim_weights(THETA, part, context)
    return float(rays.rise(part)[:, middle] @ weights / (weights.sum() + 1e-9))
