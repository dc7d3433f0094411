"""Asking any segmenter for proposals: every eye, the eye at a point, and an eye corrected by clicks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Point
from irisstudio.core.reshape import curve_of, with_curve
from irisstudio.core.segment import Segmenter
from irisstudio.core.segment.network.segmenter import USUAL_LASH_LEVEL, Network
from irisstudio.core.segment.refit import refitted
from irisstudio.core.segmentation import CURVES, Failure, Segmentation

ELSEWHERE = 2.0  # iris radii from the centre; clicks that all lie farther out are about another eye
NO_FURTHER_EYE = Failure("No further eye was found in the image.")


def find_eyes(segmenter: Segmenter, image: Array) -> list[Segmentation] | Failure:
    """Every eye that the segmenter finds, from left to right. The first is what its `segment` gives."""
    if isinstance(segmenter, Network):
        return segmenter.find_eyes(image)
    found = segmenter.segment(image)
    return found if isinstance(found, Failure) else [found]


def propose_near(segmenter: Segmenter, image: Array, point: Point) -> Segmentation:
    """The eye at a point, however unsure. The network stands in for a segmenter that finds none there."""
    if not isinstance(segmenter, Network):
        found = segmenter.segment(image)
        if isinstance(found, Segmentation) and _is_within(found, np.array([point]), 1.0):
            return found
    return _network(segmenter).near(image, point)


def propose_from_hints(
    segmenter: Segmenter, image: Array, near: Point | None, edges: Sequence[Point]
) -> Segmentation | Failure:
    """A proposal from nothing but hints: a point on the iris, and points on its edge."""
    found = segmenter.segment(image) if near is None else propose_near(segmenter, image, near)
    if not edges:
        return found
    clicks = np.array(edges, float)
    if isinstance(found, Failure) or (near is None and not _is_within(found, clicks, ELSEWHERE)):
        x, y = clicks.mean(0).tolist()
        found = propose_near(segmenter, image, (x, y))
    return with_clicks(segmenter, image, found, edges)


def with_clicks(
    segmenter: Segmenter | None, image: Array, current: Segmentation, clicks: Sequence[Point]
) -> Segmentation:
    """`current` corrected by all the clicks so far, each a point on the true edge of the visible iris.

    The network is asked again, and what was set by hand stays unless only it can explain a click.
    With no segmenter, or one that takes no clicks, the nearest curves are moved and nothing else.
    """
    points = np.array(clicks, float).reshape(-1, 2)
    corrected = replace(current, clicks=tuple((x, y) for x, y in points.tolist()))
    if isinstance(segmenter, Network) and current.limbus and min(current.limbus.radii) > 0:
        limbus = current.limbus if "limbus" in current.by_hand else None
        if proposal := segmenter.again(image, current, points, limbus):
            corrected = _merged(corrected, proposal)
    corrected = refitted(corrected, points)
    # An imported mask would hide the change.
    return replace(corrected, base=None) if len(points) and corrected.limbus else corrected


def propose_mask(
    segmenter: Segmenter, image: Array, current: Segmentation, lash_level: float = USUAL_LASH_LEVEL
) -> Segmentation:
    """With the network's eyelids, lashes and glints for the present boundaries, which stay.

    The higher the level, from 0 to 1, the more counts as lash.
    """
    if current.limbus is None or min(current.limbus.radii) <= 0:
        raise IrisError("Draw the limbus first.")
    clicks = np.array(current.clicks, float).reshape(-1, 2)
    proposal = _network(segmenter).again(image, current, clicks, current.limbus, lash_level)
    if proposal is None:
        raise IrisError("The network sees no iris inside this limbus.")
    by_hand = current.by_hand - {"upper", "lower", "paint"}
    return replace(current, upper=proposal.upper, lower=proposal.lower, occlusion=proposal.occlusion, by_hand=by_hand)


def _network(segmenter: Segmenter) -> Network:
    return segmenter if isinstance(segmenter, Network) else Network()


def _is_within(found: Segmentation, points: Array, radii: float) -> bool:
    return found.limbus is not None and bool((found.limbus.level(*points.T) < radii**2).any())


def _merged(current: Segmentation, proposal: Segmentation) -> Segmentation:
    """The proposal, but for what a person set by hand."""
    merged = replace(current, confidence=proposal.confidence)
    for curve in CURVES:
        if curve not in current.by_hand:
            merged = with_curve(merged, curve, curve_of(proposal, curve))
    if "paint" not in current.by_hand:
        merged = replace(merged, occlusion=proposal.occlusion)
    return current if merged.why_unfinished() else merged
