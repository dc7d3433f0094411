"""The contact sheet's grid of thumbnails."""

import math
import time
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from irisstudio.gui.model.project_model import ProjectModel
from irisstudio.gui.theme import GREEN, VERMILION, icon, pen, theme
from irisstudio.gui.views.overlays import paint_classes, paint_final_mask, paint_mask, paint_outlines
from irisstudio.gui.views.sheet import as_qimage
from irisstudio.gui.views.tones import toned
from irisstudio.gui.workspaces.contact_sheet.thumbnails import CellImage, Thumbnail
from irisstudio.project.records import Entry

GAP = 4
DRAWING_SECONDS = 0.015  # in one paint
CLOSE_UP_HEIGHT = 260
SMOOTH = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


@dataclass(frozen=True)
class _Drawing:
    inputs: tuple[object, ...]
    pixmap: QPixmap


class Grid(QWidget):
    clicked = Signal(str)
    opened = Signal(str)

    def __init__(self, model: ProjectModel) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.ClickFocus)
        self._model = model
        self.names: list[str] = []
        self.thumbnails: dict[str, Thumbnail] = {}
        self.held: set[str] = set()
        """Images that accepting the page leaves out."""
        self.done: set[str] = set()
        """Those that the person has finished."""
        self.current = ""
        self.capacity = 1
        self.message = ""
        self._drawings: dict[str, _Drawing] = {}
        self.setMinimumSize(240, 180)
        model.look_changed.connect(self.update)
        model.settings_changed.connect(self.update)

    @property
    def columns(self) -> int:
        """The number of columns that makes the thumbnails largest."""

        width, height = self.width(), self.height()

        def side(columns: int) -> float:
            return min(width / columns, height / math.ceil(self.capacity / columns))

        return max(range(1, self.capacity + 1), key=side)

    def cell(self, name: str) -> QRectF:
        columns = self.columns
        width = (self.width() - GAP) / columns
        height = (self.height() - GAP) / math.ceil(self.capacity / columns)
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
        cells = {name: cell for name in self.names if (cell := self.cell(name)).intersects(event.rect().toRectF())}
        self._draw_pictures(cells)
        with QPainter(self) as painter:
            painter.setRenderHints(SMOOTH)
            painter.fillRect(self.rect(), QColor(theme.colours.canvas))
            painter.setPen(QColor(theme.colours.faint))
            painter.drawText(self.rect(), CENTRED, self.message)
            for name, cell in cells.items():
                self._paint_cell(painter, name, cell)

    def _picture_room(self, cell: QRectF) -> QRect:
        return cell.adjusted(0, 0, 0, -self.fontMetrics().height() - 4).toRect()

    def _draw_pictures(self, cells: dict[str, QRectF]) -> None:
        """Draw the pictures that have changed. A whole page would stall the window, so some wait for a later paint."""
        self._drawings = {name: each for name, each in self._drawings.items() if name in self.names}
        model = self._model
        ratio = self.devicePixelRatio()
        deadline = time.monotonic() + DRAWING_SECONDS
        for name, cell in cells.items():
            thumbnail = self.thumbnails.get(name)
            if thumbnail is None or thumbnail.picture is None:
                continue
            size = self._picture_room(cell).size()
            inputs = thumbnail, model.look, model.settings.categories, size, ratio
            if name in self._drawings and self._drawings[name].inputs == inputs:
                continue
            if time.monotonic() > deadline:
                QTimer.singleShot(0, self, partial(self.refresh, name))
                continue
            pixmap = QPixmap(size * ratio)
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                _paint_picture(painter, model, thumbnail.picture, thumbnail.entry, QRectF(QPointF(), size))
            self._drawings[name] = _Drawing(inputs, pixmap)

    def _paint_cell(self, painter: QPainter, name: str, cell: QRectF) -> None:
        thumbnail = self.thumbnails.get(name)
        room = self._picture_room(cell)
        line = cell.bottom() - room.bottom()
        painter.fillRect(cell, QColor(theme.colours.panel))
        if thumbnail and thumbnail.picture and name in self._drawings:
            painter.drawPixmap(room, self._drawings[name].pixmap)
        elif thumbnail and thumbnail.picture is None:
            painter.setPen(QColor(theme.colours.faint))
            painter.drawText(room, CENTRED, "Unreadable")
        cannot_be_accepted = bool(thumbnail and thumbnail.problem) and name not in self.done
        is_left_out = name in self.held or cannot_be_accepted
        caption = QRectF(cell.left() + 5, room.bottom(), cell.width() - 10, line)
        if is_left_out or name in self.done:
            mark = icon("pause-circle", VERMILION) if is_left_out else icon("check-circle", GREEN)
            mark.paint(painter, QRectF(caption.left(), caption.top(), line - 4, line).toRect())
            caption.setLeft(caption.left() + line)
        self._paint_caption(painter, name, thumbnail, caption)
        if is_left_out or name == self.current:
            painter.setPen(pen(VERMILION if is_left_out else theme.colours.accent, 3 if name == self.current else 1.5))
            painter.drawRect(cell.adjusted(1.5, 1.5, -1.5, -1.5))

    def _paint_caption(self, painter: QPainter, name: str, thumbnail: Thumbnail | None, room: QRectF) -> None:
        remark = _remark(thumbnail) if thumbnail else ""
        painter.setPen(QColor(theme.colours.bad if thumbnail and thumbnail.is_doubtful else theme.colours.faint))
        painter.drawText(room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, remark)
        width = int(room.width()) - self.fontMetrics().horizontalAdvance(f" {remark}")
        shown = self.fontMetrics().elidedText(name.rpartition("/")[2], Qt.TextElideMode.ElideLeft, width)
        painter.setPen(QColor(theme.colours.text))
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, shown)


class CloseUp(QWidget):
    """One thumbnail, larger."""

    def __init__(self, model: ProjectModel) -> None:
        super().__init__()
        self._model = model
        self._thumbnail: Thumbnail | None = None
        self.setFixedHeight(CLOSE_UP_HEIGHT)
        model.look_changed.connect(self.update)

    def show_thumbnail(self, thumbnail: Thumbnail | None) -> None:
        if thumbnail is not self._thumbnail:
            self._thumbnail = thumbnail
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours.canvas))
            if self._thumbnail and self._thumbnail.picture:
                _paint_picture(
                    painter, self._model, self._thumbnail.picture, self._thumbnail.entry, QRectF(self.rect())
                )


def _paint_picture(
    painter: QPainter, model: ProjectModel, picture: CellImage, entry: Entry | None, room: QRectF
) -> None:
    look = model.look
    pixels = toned(picture.pixels, look, picture.iris)
    scale = min(room.width() / picture.area.width(), room.height() / picture.area.height())
    painter.save()
    painter.setRenderHints(SMOOTH)
    painter.translate(room.center())
    painter.scale(scale, scale)
    painter.translate(-picture.area.center())
    painter.setClipRect(picture.area)
    painter.drawImage(picture.area, as_qimage(pixels))
    painter.setOpacity(look.opacity)
    if entry and look.mask_only:
        paint_final_mask(painter, entry.segmentation, picture.image_shape)
    elif entry:
        paint_mask(painter, entry.segmentation)
        paint_classes(painter, entry.segmentation, model.settings.categories)
        paint_outlines(painter, entry.segmentation, dashed=not entry.is_ground_truth)
    painter.restore()


def _remark(thumbnail: Thumbnail) -> str:
    if thumbnail.entry is None:
        return "no eye" if thumbnail.picture else ""
    if thumbnail.entry.status in ("draft", "unusable"):
        return thumbnail.entry.status
    return "" if thumbnail.confidence is None else f"{thumbnail.confidence:.2f}"
