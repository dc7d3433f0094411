"""Asking the first network where irises may be."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from irisstudio.core.arrays import Array, sigmoid
from irisstudio.core.geometry import Ellipse, Point
from irisstudio.core.models import Model
from irisstudio.core.networks.inference import infer
from irisstudio.core.segment.network.views import (
    LOCATOR_SIZE,
    ROLLS,
    STRIDE,
    View,
    cell_centres,
    is_first_generation,
    network_input,
)

LEAST_SCORE, FIRST_GENERATION_SCORE = 0.28, 0.1
UPRIGHT_ODDS = 1.5  # added to the logit of no roll: cameras are more often upright than in training
SNAP = 25.0  # degrees; a roll this near to a right angle is taken for one
CELLS = LOCATOR_SIZE // STRIDE
ROLL_STRIDE = 4  # cells of the maps to a cell of the rolls


@dataclass(frozen=True)
class Guess:
    score: float
    circle: Ellipse
    """Around the visible iris."""
    roll: float


class Sighting:
    """What the locator makes of one view."""

    def __init__(self, model: Model, grey: Array, view: View) -> None:
        self._view = view
        pixels = network_input(view.cut(grey))
        if is_first_generation(model):
            (self._maps,) = infer(model, "locator", pixels, maps=(4, CELLS, CELLS))
            self._rolls = None
        else:
            rolls = (len(ROLLS), CELLS // ROLL_STRIDE, CELLS // ROLL_STRIDE)
            self._maps, self._rolls = infer(model, "locator", pixels, maps=(4, CELLS, CELLS), rolls=rolls)
        self._scores = sigmoid(self._maps[0])

    def candidates(self) -> list[Guess]:
        least = FIRST_GENERATION_SCORE if self._rolls is None else LEAST_SCORE
        is_peak = (self._scores >= cv2.dilate(self._scores, np.ones((5, 5)))) & (self._scores > least)
        return [self._at_cell(row, column) for row, column in np.argwhere(is_peak).tolist()]

    def guess_at(self, point: Point) -> Guess:
        """The iris that a point would belong to, however unlikely that is."""
        column, row = (np.array(self._view.from_image(*np.array(point))) // STRIDE).clip(0, CELLS - 1).astype(int)
        return self._at_cell(row, column)

    def _at_cell(self, row: int, column: int) -> Guess:
        _, dx, dy, log_radius = self._maps[:, row, column].tolist()
        radius = math.exp(min(max(log_radius, 0), 6))
        cells = cell_centres(LOCATOR_SIZE)
        x, y = self._view.to_image(cells[column] + dx * radius, cells[row] + dy * radius)
        circle = Ellipse.circle(float(x), float(y), radius * self._view.scale)
        roll = 0.0 if self._rolls is None else _roll(self._rolls[:, row // ROLL_STRIDE, column // ROLL_STRIDE])
        return Guess(float(self._scores[row, column]), circle, roll)


def _roll(logits: Array) -> float:
    """Degrees from -180 to 180: the likeliest of the `ROLLS`, moved towards its likelier neighbour."""
    chances = np.exp(logits - logits.max())
    best = int((logits + UPRIGHT_ODDS * (ROLLS == 0)).argmax())
    before, at, after = chances.take([best - 1, best, best + 1], mode="wrap").tolist()
    roll = ROLLS[best] + ROLLS[1] * (after - before) / (before + at + after)
    right_angle = 90 * round(roll / 90)
    snapped = right_angle if abs(roll - right_angle) < SNAP else round(roll)
    return float(180 - (180 - snapped) % 360)


def whole_frame(grey: Array, frames: float = 1.0) -> View:
    """A view that is so many frames across."""
    height, width = grey.shape
    scale = frames * max(height, width) / LOCATOR_SIZE
    return View.around((width - 1) / 2, (height - 1) / 2, scale, LOCATOR_SIZE)


def tiles(grey: Array) -> list[View]:
    """Overlapping closer looks, for an iris too small to see in the whole frame. A small frame needs none."""
    height, width = grey.shape
    if max(height, width) <= 4 * LOCATOR_SIZE:
        return []
    side = max(max(width, height) / 6, 2.5 * LOCATOR_SIZE)
    xs, ys = (np.linspace(0, size, math.ceil(size / (0.7 * side)) + 2)[1:-1] for size in (width, height))
    return [View.around(x, y, side / LOCATOR_SIZE, LOCATOR_SIZE) for x in xs for y in ys]


def closing_in(grey: Array, point: Point) -> list[View]:
    """Ever closer looks at a point, down to about one image pixel for each of the view's."""
    widest = max(grey.shape) / LOCATOR_SIZE
    scales = widest / 3.0 ** np.arange(1 + max(0, math.floor(math.log(widest, 3))))
    return [View.around(*point, scale, LOCATOR_SIZE) for scale in scales.tolist()]
