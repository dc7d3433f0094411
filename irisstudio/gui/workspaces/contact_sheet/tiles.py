"""The contact sheet's grid of thumbnails."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Failure
from irisstudio.formats.listing import ImageRef
from irisstudio.gui.theme import GREEN, VERMILION, icon, pen, theme
from irisstudio.gui.views.editing import why_unfinished
from irisstudio.gui.views.eye import paint_mask, paint_outlines
from irisstudio.project.records import Entry
from irisstudio.workflows.dataset import Dataset

LARGEST_SIDE = 400
MARGIN = 1.3  # of the limbus's radius: enough sclera and eyelid to judge the fit
GAP = 4
DOUBTFUL = 0.5


@dataclass(frozen=True)
class Tile:
    picture: QImage | None
    area: QRectF
    """The part of the image that the picture shows."""
    entry: Entry | None
    problem: str = ""
    """Why it cannot be accepted."""

    @property
    def confidence(self) -> float | None:
        return self.entry.segmentation.confidence if self.entry else None

    @property
    def is_doubtful(self) -> bool:
        return self.confidence is not None and self.confidence < DOUBTFUL


def make_tile(dataset: Dataset, image: ImageRef, stored: Entry | None) -> Tile:
    """The iris and what would be accepted for it: the stored entry, or else a new proposal."""
    try:
        pixels = dataset.read(image)
        found = stored or dataset.entry(image, pixels)
    except IrisError as error:
        return Tile(None, QRectF(), None, str(error))
    height, width = pixels.shape[:2]
    left, top, right, bottom = 0, 0, width, height
    if isinstance(found, Failure):
        entry, problem = None, found.reason
    else:
        entry, problem = (
            found,
            "Marked unusable." if found.status == "unusable" else why_unfinished(found.segmentation) or "",
        )
        box = found.segmentation.box((height, width))
        if min(box[2:]) >= 8 and not problem:
            x, y, reach = box[0] + box[2] / 2, box[1] + box[3] / 2, MARGIN * max(box[2:]) / 2
            left, top = max(round(x - reach), 0), max(round(y - reach), 0)
            right, bottom = min(round(x + reach), width), min(round(y + reach), height)
    crop = pixels[top:bottom, left:right]
    if (scale := LARGEST_SIDE / max(crop.shape[:2])) < 1:
        size = max(round(scale * crop.shape[1]), 1), max(round(scale * crop.shape[0]), 1)
        crop = cv2.resize(crop, size, interpolation=cv2.INTER_AREA)
    crop = np.ascontiguousarray(crop)
    kind = QImage.Format.Format_RGB888 if crop.ndim == 3 else QImage.Format.Format_Grayscale8
    picture = QImage(crop.data, crop.shape[1], crop.shape[0], crop.strides[0], kind).copy()
    return Tile(picture, QRectF(left - 0.5, top - 0.5, right - left, bottom - top), entry, problem)


class TileGrid(QWidget):
    clicked = Signal(str)
    opened = Signal(str)

    def __init__(self) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.ClickFocus)
        self.names: list[str] = []
        self.tiles: dict[str, Tile] = {}
        self.held: set[str] = set()
        """Images that accepting the page leaves out."""
        self.done: set[str] = set()
        self.current = ""
        self.capacity = 1
        self.message = ""
        self.setMinimumSize(240, 180)

    @property
    def columns(self) -> int:
        """As many as make the tiles largest."""
        return max(
            range(1, self.capacity + 1),
            key=lambda n: min(self.width() / n, self.height() / math.ceil(self.capacity / n)),
        )

    def cell(self, name: str) -> QRectF:
        columns = self.columns
        width, height = (self.width() - GAP) / columns, (self.height() - GAP) / math.ceil(self.capacity / columns)
        line, place = divmod(self.names.index(name), columns)
        return QRectF(GAP + place * width, GAP + line * height, width - GAP, height - GAP)

    def refresh(self, name: str) -> None:
        if name in self.names:
            self.update(self.cell(name).toAlignedRect())

    def _name_at(self, point: QPointF) -> str | None:
        return next((name for name in self.names if self.cell(name).contains(point)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (name := self._name_at(event.position())):
            self.clicked.emit(name)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if name := self._name_at(event.position()):
            self.opened.emit(name)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(self.rect(), QColor(theme.colours.canvas))
            painter.setPen(QColor(theme.colours.faint))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message)
            for name in self.names:
                if (cell := self.cell(name)).intersects(event.rect().toRectF()):
                    self._paint_cell(painter, name, cell)

    def _paint_cell(self, painter: QPainter, name: str, cell: QRectF) -> None:
        tile, line = self.tiles.get(name), self.fontMetrics().height() + 4
        painter.fillRect(cell, QColor(theme.colours.panel))
        is_done = name in self.done
        is_left_out = not is_done and (name in self.held or bool(tile and tile.problem))
        if tile:
            self._paint_picture(painter, tile, cell.adjusted(0, 0, 0, -line))
        caption = QRectF(cell.left() + 5, cell.bottom() - line, cell.width() - 10, line)
        if is_done or is_left_out:
            mark = icon("check-circle", GREEN) if is_done else icon("pause-circle", VERMILION)
            mark.paint(painter, QRectF(caption.left(), caption.top(), line - 4, line).toRect())
            caption.setLeft(caption.left() + line)
        confidence = f"{tile.confidence:.2f}" if tile and tile.confidence is not None else ""
        painter.setPen(QColor(theme.colours.bad if tile and tile.is_doubtful else theme.colours.faint))
        painter.drawText(caption, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, confidence)
        room = int(caption.width()) - self.fontMetrics().horizontalAdvance(f" {confidence}")
        painter.setPen(QColor(theme.colours.text))
        shown = self.fontMetrics().elidedText(name.rpartition("/")[2], Qt.TextElideMode.ElideLeft, room)
        painter.drawText(caption, Qt.AlignmentFlag.AlignVCenter, shown)
        if is_left_out or name == self.current:
            painter.setPen(pen(VERMILION if is_left_out else theme.colours.accent, 3 if name == self.current else 1.5))
            painter.drawRect(cell.adjusted(1.5, 1.5, -1.5, -1.5))

    def _paint_picture(self, painter: QPainter, tile: Tile, room: QRectF) -> None:
        painter.save()
        painter.setClipRect(room)
        if tile.picture:
            scale = min(room.width() / tile.area.width(), room.height() / tile.area.height())
            painter.translate(room.center())
            painter.scale(scale, scale)
            painter.translate(-tile.area.center())
            painter.drawImage(tile.area, tile.picture)
        else:
            painter.setPen(QColor(theme.colours.faint))
            painter.drawText(room, Qt.AlignmentFlag.AlignCenter, "Unreadable")
        if tile.entry:
            paint_outlines(painter, tile.entry.segmentation, dashed=not tile.entry.is_ground_truth)
            paint_mask(painter, tile.entry.segmentation)
        painter.restore()
