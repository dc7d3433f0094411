"""Two layers' entries drawn over one image, each in its colour, with what only one of them calls iris tinted."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtGui import QPainter

from irisstudio.core.arrays import Array, Shape
from irisstudio.core.segmentation import Raster
from irisstudio.gui.theme import ORANGE, SKY, pen, tint
from irisstudio.gui.views.overlays import paint_outlines, paint_raster
from irisstudio.gui.views.picture import polygon
from irisstudio.project.records import Entry

COLOURS = ORANGE, SKY
ONLY_IN_ONE = [0, tint(ORANGE, 110).rgba(), tint(SKY, 110).rgba(), 0]


@dataclass(frozen=True)
class Masks:
    difference: Raster | None
    """The first mask plus twice the second, if there are both."""
    edges: list[list[Array]]
    """For each entry that is an imported mask, its outlines as (n, 2) points."""


def trace_masks(entries: Sequence[Entry | None], shape: Shape) -> Masks:
    masks = [entry.segmentation.mask(shape).view(np.uint8) if entry else None for entry in entries]
    edges = [
        [edge[:, 0] for edge in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]]
        if entry and entry.segmentation.base and mask is not None
        else []
        for entry, mask in zip(entries, masks, strict=True)
    ]
    first, second = masks
    return Masks(None if first is None or second is None else Raster.of(first + 2 * second), edges)


def paint_layers(painter: QPainter, entries: Sequence[Entry | None], masks: Masks | None) -> None:
    if masks and masks.difference:
        paint_raster(painter, masks.difference, ONLY_IN_ONE)
    for index, (entry, colour) in enumerate(zip(entries, COLOURS, strict=True)):
        if entry:
            paint_outlines(painter, entry.segmentation, dashed=not entry.is_ground_truth, colour=colour)
        painter.setPen(pen(colour, 1))
        for edge in masks.edges[index] if masks else ():
            painter.drawPolygon(polygon(edge))
