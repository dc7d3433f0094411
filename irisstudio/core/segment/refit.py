"""Moving curves through clicks by geometry alone, with no look at the image."""

from dataclasses import replace

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import rim_distance
from irisstudio.core.reshape import boundary_through, curve_of, distance_to, nearest_curve, with_curve
from irisstudio.core.segment.edges import Edges
from irisstudio.core.segment.fitting import fit_curves
from irisstudio.core.segmentation import CURVES, Curve, Segmentation

CLOSE_ENOUGH = 0.006  # iris radii between a click and its curve


def refitted(segmentation: Segmentation, clicks: Array) -> Segmentation:
    """The segmentation with its curves through (n, 2) clicks. A curve that no click calls for stays as it is."""
    try:
        if segmentation.limbus is None:
            return replace(segmentation, limbus=boundary_through(clicks))
        return _refitted(segmentation, clicks)
    except IrisError:  # too few clicks so far, or clicks that make no iris
        return segmentation


def _refitted(current: Segmentation, clicks: Array) -> Segmentation:
    missed = [click for click in clicks if not _is_on_edge(current, click)]
    edges = Edges.of(current) if missed else None
    if edges is None:
        return current
    bent = edges.through(np.stack(current.to_eye_frame(*clicks.T), 1))
    fitted = fit_curves(bent, current.roll)
    called: set[Curve] = {nearest_curve(fitted, *click) for click in missed}
    for click in missed:
        called |= _in_the_way(current, click)
    if "limbus" not in called:
        fitted = fit_curves(bent, current.roll, current.limbus)

    changed = current
    for curve in CURVES:
        if curve in called and (shape := curve_of(fitted, curve)):
            changed = with_curve(changed, curve, shape)
    return current if changed.why_unfinished() and not current.why_unfinished() else changed


def _is_on_edge(segmentation: Segmentation, click: Array) -> bool:
    assert segmentation.limbus
    gap = min(distance_to(segmentation, curve, *click) for curve in CURVES)
    return gap < CLOSE_ENOUGH * segmentation.limbus.radius and not _in_the_way(segmentation, click)


def _in_the_way(segmentation: Segmentation, click: Array) -> set[Curve]:
    """The curves that leave a click outside the visible iris."""
    assert segmentation.limbus
    slack = CLOSE_ENOUGH * segmentation.limbus.radius
    curves: set[Curve] = {"limbus"} if rim_distance(segmentation.limbus, click[None])[0] > slack else set()
    x, y = segmentation.to_eye_frame(click[:1], click[1:])
    if segmentation.upper and y[0] < segmentation.upper.height(x, "upper")[0] - slack:
        curves.add("upper")
    if segmentation.lower and y[0] > segmentation.lower.height(x, "lower")[0] + slack:
        curves.add("lower")
    return curves
