"""Two layers' versions over one image, each in its colour, with the consensus on top."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from irisstudio.core.annotate.strokes import visible_paint
from irisstudio.core.arrays import Array, Shape
from irisstudio.core.segmentation import MaskKind, Raster, Segmentation
from irisstudio.gui.theme import ORANGE, SKY, tint
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.overlays import OCCLUSION_COLOURS, haloed, paint_outlines, paint_raster
from irisstudio.gui.views.picture import polygon
from irisstudio.gui.views.tools.editing import paint_handles
from irisstudio.project.records import Entry
from irisstudio.workflows.datasets.items import disc_of
from irisstudio.workflows.projects.compare.run import joint_box

COLOURS = ORANGE, SKY
CONSENSUS = "#4dff88"
ONLY_IN_ONE = [0, tint(ORANGE, 110).rgba(), tint(SKY, 110).rgba(), 0]
MARGIN = 0.125  # of the marked area's width, on each side


@dataclass(frozen=True)
class Traces:
    difference: Raster | None = None
    """The first mask plus twice the second, if there are both."""
    edges: Sequence[Sequence[Array]] = ((), ())
    """For each version, the outlines of what it holds as pixels: an imported mask, and its regions."""


def trace(versions: Sequence[Segmentation | None], shape: Shape, kind: MaskKind) -> Traces:
    first, second = versions
    difference = None
    if first and second:
        left, top, _, _ = box = joint_box(first, second, shape)
        masks = [each.mask_in(box, kind).view(np.uint8) for each in (first, second)]
        difference = Raster.of(masks[0] + 2 * masks[1], left, top)
    return Traces(difference, [_edges(each) if each else [] for each in versions])


def _edges(found: Segmentation) -> list[Array]:
    edges = []
    for raster in (found.base, *(region.pixels for region in found.regions)):
        if raster and raster.values.size:
            outlines, _ = cv2.findContours(raster.values, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
            edges += [outline[:, 0] + (raster.left, raster.top) for outline in outlines]
    return edges


class VersionsView(EyeView):
    """Its document is the consensus. What only one of the two versions calls iris is tinted."""

    def __init__(self) -> None:
        super().__init__()
        self.overlays = {"versions": self._paint_versions, "consensus": self._paint_consensus}
        self.follows_iris = True
        """Whether each new image is zoomed to its iris."""
        self._entries: Sequence[Entry | None] = (None, None)
        self._traces = Traces()
        self._shown: object = None

    def show_versions(self, entries: Sequence[Entry | None], kind: MaskKind) -> None:
        """Show these versions of the image. Their outlines are traced on a worker."""
        assert self.document
        pixels = self.document.pixels
        shown = self.document.name, pixels is None, [entry and entry.revision for entry in entries], kind
        if shown == self._shown:
            return
        self._shown = shown
        self._entries = entries
        self._set_traces(Traces())
        editor = self.document.workers.editor
        editor.forget(self)
        if pixels is not None:
            versions = [entry.segmentation if entry else None for entry in entries]
            editor.run(partial(trace, versions, pixels.shape[:2], kind), self._set_traces, key=self)
            if self.follows_iris:
                self.fit_iris()

    def _set_traces(self, traces: Traces) -> None:
        self._traces = traces
        self.redraw()

    def zoom_to_iris(self, follows: bool) -> None:
        self.follows_iris = follows
        if follows:
            self.fit_iris()
        else:
            self.fit()

    def fit_iris(self) -> None:
        """Zoom to both versions, with the regions and points of the project's classes."""
        corners = [corner for entry in self._entries if entry for corner in _extremes(entry.segmentation)]
        if not corners:
            self.fit()
            return
        low, high = np.min(corners, 0), np.max(corners, 0)
        margin = MARGIN * max((high - low).min(), 40)
        left, top = (low - margin).tolist()
        width, height = (high - low + 2 * margin).tolist()
        self.show_area(QRectF(left, top, width, height))

    def _paint_versions(self, painter: QPainter) -> None:
        if self._traces.difference:
            paint_raster(painter, self._traces.difference, ONLY_IN_ONE)
        for entry, edges, colour in zip(self._entries, self._traces.edges, COLOURS, strict=True):
            if entry:
                _paint_version(painter, entry.segmentation, edges, colour, dashed=not entry.is_ground_truth)

    def _paint_consensus(self, painter: QPainter) -> None:
        if self.document and self.document.own:
            found = self.document.segmentation
            if paint := visible_paint(found):
                paint_raster(painter, paint, OCCLUSION_COLOURS)
            _paint_version(painter, found, _edges(found), CONSENSUS, dashed=self.shows_proposal)


def _paint_version(
    painter: QPainter, found: Segmentation, edges: Sequence[Array], colour: str, *, dashed: bool
) -> None:
    paint_outlines(painter, found, dashed=dashed, colour=colour)
    for nib in haloed(colour, 1):
        painter.setPen(nib)
        for edge in edges:
            painter.drawPolygon(polygon(edge))
    if found.landmarks:
        paint_handles(painter, np.array([(point.x, point.y) for point in found.landmarks]), colour)


def _extremes(found: Segmentation) -> list[tuple[float, float]]:
    """Points that span all that a version marks."""
    points = [(point.x, point.y) for point in found.landmarks]
    if disc := disc_of(found):
        points += [(disc.x - disc.a, disc.y - disc.a), (disc.x + disc.a, disc.y + disc.a)]
    for raster in (region.pixels for region in found.regions if region.pixels.values.size):
        height, width = raster.values.shape
        points += [(raster.left, raster.top), (raster.left + width, raster.top + height)]
    return points
