"""The unwrapped iris: x is the strip's column, y its row."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from irisstudio.core.annotate.contrast import tone_of
from irisstudio.core.annotate.strokes import NOTHING
from irisstudio.core.arrays import Array, Shape, sample
from irisstudio.core.eye import Eye
from irisstudio.core.normalize import COLUMNS, DEGREES_PER_COLUMN, ROWS, strip_in_image
from irisstudio.core.segmentation import Occlusion, Raster
from irisstudio.gui.views.overlays import COVERED, OCCLUSION_COLOURS, paint_raster
from irisstudio.gui.views.picture import PictureView
from irisstudio.gui.views.tones import COLOUR_CHANNELS, in_channel, strip_shades

AREA = QRectF(-0.5, -0.5, COLUMNS, ROWS)
FEWEST_COLUMNS = 32  # in view
LABEL_GAP = 5  # pixels
MASK_COLOURS = [*OCCLUSION_COLOURS[: Occlusion.OTHER], COVERED.rgba()]


class StripView(PictureView):
    def __init__(self) -> None:
        super().__init__()
        self.letter = ""
        """Names the strip, between the labels of its two edges."""
        self.set_margins(top=8)
        self.fit()
        self.overlays = {"mask": self._paint_mask}
        self._left_out = NOTHING
        self.shift = 0
        """Columns by which the strip is shown turned back, to line it up with another."""

    def set_margins(self, *, top: int) -> None:
        metrics = self.fontMetrics()
        left = metrics.horizontalAdvance("limbus") + 2 * LABEL_GAP
        self.setContentsMargins(left, top, metrics.horizontalAdvance("360°") // 2 + LABEL_GAP, metrics.height() + 2)

    def _area_for(self, wanted: QRectF) -> QRectF:
        """All of the rows, and the wanted columns as far as there are any."""
        width = min(wanted.width(), COLUMNS)
        left = min(max(wanted.left(), AREA.left()), AREA.right() - width)
        return QRectF(left, AREA.top(), width, ROWS)

    def _allowed_zoom(self, factor: float, shape: Shape) -> float:
        return min(factor, self.area.width() / FEWEST_COLUMNS)

    def fit(self) -> None:
        self.show_area(AREA)

    def degree_marks(self) -> dict[str, float]:
        """The labels under the strip that are in view, each with its x on screen."""
        room = self.on_screen
        places = {f"{each}°": self.screen_point(each / DEGREES_PER_COLUMN, 0).x() for each in range(0, 361, 45)}
        slack = 1 / self.pixel_size  # 360° lies half a column past the end
        return {text: min(x, room.right()) for text, x in places.items() if room.left() <= x <= room.right() + slack}

    def paint_margins(self, painter: QPainter) -> None:
        room = self.on_screen
        for text, x in self.degree_marks().items():
            painter.drawLine(QPointF(x, room.bottom()), QPointF(x, room.bottom() + 2))
            painter.drawText(QRectF(x - 30, room.bottom() + 1, 60, self.height()), Qt.AlignmentFlag.AlignHCenter, text)
        beside = QRectF(0, room.top() - 2, room.left() - LABEL_GAP, room.height() + 4)
        side = Qt.AlignmentFlag
        labels = {side.AlignVCenter: self.letter}
        if room.height() >= (3 if self.letter else 2) * self.fontMetrics().ascent():
            labels |= {side.AlignTop: "pupil", side.AlignBottom: "limbus"}
        for height, text in labels.items():
            painter.drawText(beside, side.AlignRight | height, text)

    def on_changed(self) -> None:
        """Nothing to paint until the strip catches up."""

    def on_analysed(self) -> None:
        assert self.document
        self.message = self.document.problem
        if self.document.eye is None and self.document.segmentation.lacks_pupil:
            self.message = "An iris with no pupil has a mask, but no strip."
        self.show_picture()
        if self.document.eye is None:
            self.heatmap.clear()
        self.redraw()

    def show_picture(self) -> None:
        eye = self.document.eye if self.document else None
        self.show_pixels(None if eye is None else self._turned(self._shades(eye)))
        self._left_out = NOTHING if eye is None else Raster.of(self._turned(_left_out(eye)))

    def _shades(self, eye: Eye) -> Array:
        pixels = eye.strip.pixels
        if eye.image.ndim == 3 and self.look.channel in COLOUR_CHANNELS:
            x, y = strip_in_image(eye.segmentation)
            pixels = in_channel(sample(eye.image, x, y), self.look.channel).astype(np.float32)
        return strip_shades(pixels, tone_of(pixels, eye.strip.mask), self.look)

    def _turned(self, values: Array) -> Array:
        return np.roll(values, -self.shift, 1) if self.shift else values

    def lay_out(self, values: Array) -> tuple[Array, QRectF]:
        return self._turned(values), AREA

    def _paint_mask(self, painter: QPainter) -> None:
        paint_raster(painter, self._left_out, MASK_COLOURS)


def _left_out(eye: Eye) -> Array:
    """For each pixel of the strip, the `Occlusion` that keeps it out of the mask."""
    strip = eye.strip
    left_out = np.uint8(Occlusion.OTHER) * ~strip.iris
    painted = strip.iris & ~strip.mask
    if eye.segmentation.occlusion and painted.any():
        x, y = strip_in_image(eye.segmentation)
        left_out[painted] = eye.segmentation.occlusion.at(x, y)[painted]
    return left_out
