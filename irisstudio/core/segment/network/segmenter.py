"""The default segmenter: one small network finds the iris, a second outlines it, and curves are fitted to its maps."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import cv2
import numpy as np

from irisstudio.core.arrays import Array, sigmoid, to_grey
from irisstudio.core.geometry import Ellipse
from irisstudio.core.inference import infer
from irisstudio.core.models import DEFAULT_MODELS, Models
from irisstudio.core.segment import Segmenter
from irisstudio.core.segment.network.maps import NO_EYE, read_maps
from irisstudio.core.segment.network.views import (
    LOCATOR_SIZE,
    OUTLINER_RADIUS,
    OUTLINER_SIZE,
    STRIDE,
    View,
    cell_centres,
    network_input,
)
from irisstudio.core.segmentation import Failure, Segmentation

LEAST_SCORE = 0.1
LEAST_CONFIDENCE = 0.2
SURE = 0.5
WELL_CENTRED, WELL_SCALED = 0.15, 0.13  # of the radius: how far a view may be off before it is taken again


@dataclass(frozen=True)
class Network(Segmenter):
    name: ClassVar[str] = "network"
    model_kinds: ClassVar[tuple[str, ...]] = ("segmenter",)
    models: Models = DEFAULT_MODELS

    def segment(self, image: Array) -> Segmentation | Failure:
        grey = to_grey(image)
        height, width = grey.shape
        side = max(height, width)
        best = self._best_in(grey, [View.around((width - 1) / 2, (height - 1) / 2, side / LOCATOR_SIZE, LOCATOR_SIZE)])
        if _confidence(best) < SURE / 2 and side > 4 * LOCATOR_SIZE:
            best = max(best, self._best_in(grey, _tiles(width, height)), key=_confidence)
        return best if _confidence(best) >= LEAST_CONFIDENCE else NO_EYE

    def _best_in(self, grey: Array, views: list[View]) -> Segmentation | Failure:
        candidates = sorted((each for view in views for each in self._locate(grey, view)), key=lambda each: -each[0])
        circles = [circle for _, circle in candidates[:3]]
        # A large pupil can pass for a dark iris, and a dark iris for a pupil.
        circles += [first.resized(first.radius * factor) for first in circles[:1] for factor in (1.7, 0.65)]
        best: Segmentation | Failure = NO_EYE
        for circle in circles:
            best = max(best, self.outline(grey, circle), key=_confidence)
            if _confidence(best) >= SURE:
                break
        return best

    def _run(self, part: str, view: View, grey: Array, **more: tuple[int, int, int]) -> list[Array]:
        """A network's four maps of a view, and any more outputs."""
        cells = view.size // STRIDE
        return infer(self.models["segmenter"], part, network_input(view.cut(grey)), maps=(4, cells, cells), **more)

    def _locate(self, grey: Array, view: View) -> list[tuple[float, Ellipse]]:
        """Likely irises in a view, each with its score."""
        ((logit, dx, dy, log_radius),) = self._run("locator", view, grey)
        score = sigmoid(logit)
        cells, found = cell_centres(view.size), []
        for row, column in np.argwhere((score >= cv2.dilate(score, np.ones((5, 5)))) & (score > LEAST_SCORE)):
            radius = math.exp(min(log_radius[row, column], 6))
            x, y = view.to_image(cells[column] + dx[row, column] * radius, cells[row] + dy[row, column] * radius)
            found.append((float(score[row, column]), Ellipse.circle(float(x), float(y), radius * view.scale)))
        return found

    def outline(self, grey: Array, near: Ellipse) -> Segmentation | Failure:
        """Segment the iris that lies roughly at a circle, looking again while the view is badly framed."""
        for _ in range(3):
            view = View.around(near.x, near.y, near.radius / OUTLINER_RADIUS, OUTLINER_SIZE)
            maps, detail = self._run("outliner", view, grey, detail=(8, view.size // 2, view.size // 2))
            found = read_maps(maps, detail, view, grey.shape)
            if isinstance(found, Failure):
                return found
            limbus = found.boundaries()[1]
            shift = math.hypot(limbus.x - near.x, limbus.y - near.y) / limbus.radius
            if shift < WELL_CENTRED and abs(math.log(limbus.radius / near.radius)) < WELL_SCALED:
                return found
            near = Ellipse.circle(limbus.x, limbus.y, limbus.radius)
            unsettled = replace(found, confidence=_confidence(found) / 2)
        return unsettled


def _confidence(found: Segmentation | Failure) -> float:
    return (found.confidence or 0.0) if isinstance(found, Segmentation) else 0.0


def _tiles(width: int, height: int) -> list[View]:
    """Overlapping closer looks, for an iris too small to see in the whole frame."""
    side = max(max(width, height) / 6, 2.5 * LOCATOR_SIZE)
    xs, ys = (np.linspace(0, size, math.ceil(size / (0.7 * side)) + 2)[1:-1] for size in (width, height))
    return [View.around(x, y, side / LOCATOR_SIZE, LOCATOR_SIZE) for x in xs for y in ys]
