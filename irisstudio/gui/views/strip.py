"""The unwrapped iris: x is the strip's column, y its row."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from irisstudio.core.annotate.contrast import tone_of
from irisstudio.core.annotate.strokes import NOTHING
from irisstudio.core.arrays import Array, sample
from irisstudio.core.eye import Eye
from irisstudio.core.normalize import COLUMNS, ROWS, strip_in_image
from irisstudio.core.segmentation import Occlusion, Raster
from irisstudio.gui.views.overlays import COVERED, OCCLUSION_COLOURS, paint_raster
from irisstudio.gui.views.picture import PictureView
from irisstudio.gui.views.tones import COLOUR_CHANNELS, in_channel, strip_shades

AREA = QRectF(-0.5, -0.5, COLUMNS, ROWS)
MASK_COLOURS = [*OCCLUSION_COLOURS[: Occlusion.OTHER], COVERED.rgba()]


class StripView(PictureView):
    def __init__(self) -> None:
        super().__init__()
        self.frame.grid.setContentsMargins(4, 8, 20, 2)
        last_place = COLUMNS - 0.51  # a tick on the very edge would not be drawn
        ticks = [(min(COLUMNS * degrees / 360, last_place), f"{degrees}°") for degrees in range(0, 361, 45)]
        self.frame.axis("bottom").setTicks([ticks])
        self.frame.axis("bottom").setStyle(hideOverlappingLabels=False)  # or 0° and 360° are dropped
        self.frame.axis("left").setTicks([[(4, "pupil"), (ROWS - 5, "limbus")]])
        self.frame.axis("left").setStyle(tickLength=0)
        self.box.setLimits(xMin=AREA.left(), xMax=AREA.right(), yMin=AREA.top(), yMax=AREA.bottom(), minXRange=32)
        self.box.setMouseEnabled(x=True, y=False)
        self.box.setRange(AREA, padding=0)
        self.overlays = {"mask": self._paint_mask}
        self._left_out = NOTHING
        self.shift = 0
        """Columns by which the strip is shown turned back, to line it up with another."""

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

    def show_heatmap(self, values: Array | None, low: float = 0, high: float = 1, colours: str = "viridis") -> None:
        """Lay a 64 x 512 map over the strip; NaN is clear."""
        if values is None:
            self.heatmap.clear()
        else:
            self.lay_heatmap(self._turned(values), AREA, low, high, colours)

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
