"""Asking the second network about one iris, and reading its maps."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from irisstudio.core.arrays import Array, in_frame, median, sample
from irisstudio.core.geometry import Ellipse, turned
from irisstudio.core.models import Model
from irisstudio.core.networks.inference import infer
from irisstudio.core.segment.edges import HIDDEN_WEIGHT, Edge, Edges
from irisstudio.core.segment.network.views import (
    DISC,
    EDGE_WIDTH,
    FIRST_GENERATION_RADIUS,
    GLINT,
    LASH,
    OUTLINER_RADIUS,
    OUTLINER_SIZE,
    PUPIL,
    STRIDE,
    VISIBLE,
    View,
    circle_around,
    click_input,
    is_first_generation,
    network_input,
)
from irisstudio.core.segmentation import Occlusion, Raster
from irisstudio.core.support.lazy import lazy

CELLS = OUTLINER_SIZE // STRIDE
SHAPES = {"maps": (3, CELLS, CELLS), "detail": (8, 2 * CELLS, 2 * CELLS), "verdicts": (3, CELLS // 8, CELLS // 8)}
APART = 0.9  # logits between the outline and the limbus, from which an eyelid lies between them
OUT_OF_FRAME_WEIGHT = 0.2
SHARP_PUPIL = 0.85
LASH_CAUTION = 0.6  # logits; the training weighs lashes double, so its maps overstate them
CLICK_CLEARS = 6.0  # logits of lash, at a click


@dataclass(frozen=True, eq=False)
class _Crossings:
    """Where a map crosses zero, in cells."""

    cells: Array
    normals: Array
    steepness: Array
    """From 0 to 1. A sure edge falls as steeply as the training targets did; a doubtful one is smeared."""


@dataclass(frozen=True, eq=False)
class Answer:
    view: View
    roll: float
    grey: Array
    maps: Array
    """Signed distances as logits, a cell to `STRIDE` pixels."""
    detail: Array
    verdicts: Array | None
    """None from a model of the first generation, which gives none."""
    near_clicks: Array
    """From 0 to 1, at each pixel of the view."""

    @lazy
    def _outline(self) -> _Crossings | None:
        return _crossings(self.maps[VISIBLE])

    @lazy
    def _pupil(self) -> _Crossings | None:
        return _crossings(self.maps[PUPIL])

    @property
    def pupil_circle(self) -> Ellipse | None:
        return circle_around(self._in_image(self._pupil.cells)) if self._pupil else None

    @property
    def sharpness(self) -> float:
        return float(self._outline.steepness.mean()) if self._outline else 0.0

    @lazy
    def circle(self) -> Ellipse | None:
        """Around the visible iris, in the image."""
        return circle_around(self._in_image(self._outline.cells)) if self._outline else None

    def edges(self) -> Edges | None:
        """In the eye's frame; None if the maps show no iris."""
        if self._outline is None:
            return None
        on_rim = self._read(DISC, self._outline.cells) < APART
        outline = self._edge(self._outline, 0.25 + 0.75 * self._outline.steepness**2, on_rim)

        hidden = np.zeros((0, 2))
        if disc := _crossings(self.maps[DISC]):
            is_hidden = (self._read(VISIBLE, disc.cells) < -APART) & (disc.steepness > 0.25)
            hidden = self._edge(disc, disc.steepness, is_hidden).points[is_hidden]

        pupil = None
        if inner := self._pupil:
            shows = self._read(VISIBLE, inner.cells) > 0
            pupil = self._edge(inner, np.where(shows, 1, HIDDEN_WEIGHT) * (0.02 + 0.98 * inner.steepness**2), shows)
        is_sharp = inner is not None and bool(median(inner.steepness) > SHARP_PUPIL)
        return Edges(outline, hidden, pupil, is_sharp)

    def occlusion(self, box: tuple[int, int, int, int], lash_level: float) -> Raster:
        """Lashes and glints over a box of the image. The higher the level, from 0 to 1, the more counts as lash."""
        left, top, width, height = box
        values = np.zeros((height, width), np.uint8)
        # Each class comes as 2 x 2 channels at half the view's size.
        planes = self.detail.reshape(2, 2, 2, 2 * CELLS, -1).transpose(0, 3, 1, 4, 2).reshape(2, OUTLINER_SIZE, -1)
        lashes = planes[LASH] - CLICK_CLEARS * self.near_clicks  # where a person sees the edge, no lash hides it
        caution = 0 if self.verdicts is None else LASH_CAUTION
        least_lash = caution + math.log((1.001 - lash_level) / (0.001 + lash_level))
        matrix = self.view.moved(-left, -top).matrix
        if values.size:
            for kind, plane, least in ((Occlusion.GLINT, planes[GLINT], 0), (Occlusion.LASH, lashes, least_lash)):
                values[cv2.warpAffine(plane, matrix, (width, height), borderValue=(-20,)) > least] = kind
        return Raster.of(values, left, top)

    def _read(self, part: int, cells: Array) -> Array:
        return np.asarray(sample(self.maps[part], cells[None, :, 0], cells[None, :, 1])[0])

    def _in_image(self, cells: Array) -> Array:
        return np.stack(self.view.to_image(*((cells.astype(float) + 0.5) * STRIDE - 0.5).T), 1)

    def _edge(self, crossings: _Crossings, weights: Array, on_rim: Array) -> Edge:
        x, y = self._in_image(crossings.cells).T
        weights = weights * np.where(in_frame(self.grey, x, y), 1.0, OUT_OF_FRAME_WEIGHT)
        return Edge(np.stack(turned(x, y, -self.roll), 1), crossings.normals, weights, on_rim)


def ask(model: Model, grey: Array, circle: Ellipse, roll: float, clicks: Array) -> Answer:
    """What the outliner makes of the iris within a circle, given (n, 2) points on its edge."""
    is_first = is_first_generation(model)
    view = View.framing(circle, roll, FIRST_GENERATION_RADIUS if is_first else OUTLINER_RADIUS)
    pixels = network_input(view.cut(grey))
    blobs, halos = click_input(np.stack(view.from_image(*clicks.T), 1), view.size)
    if is_first:  # it takes no clicks, and gives no verdicts
        maps, detail = infer(model, "outliner", pixels, maps=(4, CELLS, CELLS), detail=SHAPES["detail"])
        visible = maps[DISC:].min(0)  # its last two maps are the eyelids
        return Answer(view, roll, grey, np.stack([maps[PUPIL], maps[DISC], visible]), detail, None, halos)
    maps, detail, verdicts = infer(model, "outliner", np.stack([*pixels, blobs, halos]), **SHAPES)
    return Answer(view, roll, grey, maps, detail, verdicts.mean((1, 2)), halos)


def _crossings(logits: Array) -> _Crossings | None:
    """The edge of a map's largest positive region, to a fraction of a cell. The view's own border is no edge."""
    contours, _ = cv2.findContours((logits > 0).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return None
    cells = max(contours, key=len).reshape(-1, 2).astype(np.float32)
    cells = cells[((cells > 0) & (cells < CELLS - 1)).all(1)]
    if len(cells) < 4:
        return None
    slopes = (cv2.Sobel(logits, -1, *order, ksize=1, scale=0.5) for order in ((1, 0), (0, 1)))
    field = cv2.merge([logits, *slopes])
    for _ in range(3):  # Newton's steps towards zero
        values = sample(field, cells[None, :, 0], cells[None, :, 1])[0]
        slope = np.maximum(np.hypot(values[:, 1], values[:, 2]), 1e-3)
        normals = -values[:, 1:] / slope[:, None]
        cells = cells + normals * np.clip(values[:, 0] / slope, -0.6, 0.6)[:, None]
    return _Crossings(cells, normals.astype(float), np.minimum(slope * EDGE_WIDTH / STRIDE, 1).astype(float))
