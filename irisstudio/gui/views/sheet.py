"""Pixels or a heatmap, stretched over an area of a view."""

from functools import cache

import cv2
import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from irisstudio.core.arrays import Array

FORMATS = {1: QImage.Format.Format_Grayscale8, 3: QImage.Format.Format_RGB888, 4: QImage.Format.Format_RGBA8888}
"""By the number of channels."""


@cache
def colour_table(name: str = "viridis") -> Array:
    """The 256 RGB colours of one of matplotlib's maps, which OpenCV has too."""
    levels = np.arange(256, dtype=np.uint8)[None]
    return np.ascontiguousarray(cv2.applyColorMap(levels, getattr(cv2, f"COLORMAP_{name.upper()}"))[0, :, ::-1])


def as_qimage(pixels: Array) -> QImage:
    """A copy of 8-bit grey, RGB or RGBA pixels, in the format that Qt draws fastest."""
    pixels = np.ascontiguousarray(np.atleast_3d(pixels))
    height, width, channels = pixels.shape
    image = QImage(pixels.data, width, height, width * channels, FORMATS[channels])
    fastest = QImage.Format.Format_ARGB32_Premultiplied if channels == 4 else QImage.Format.Format_RGB32
    return image.convertToFormat(fastest)


class Sheet:
    """Whoever changes it asks its view to redraw."""

    def __init__(self, opacity: float = 1.0) -> None:
        self.image: Array | None = None
        """The pixels, or a heatmap's values."""
        self.opacity = opacity
        self.is_visible = True
        self.blending = QPainter.CompositionMode.CompositionMode_SourceOver
        self._area = QRectF()
        self._scale: tuple[float, float, Array] | None = None
        self._drawn: QImage | None = None

    def show(self, image: Array | None, area: QRectF, scale: tuple[float, float, Array] | None = None) -> None:
        """A heatmap has a `scale`: its lowest and highest value, and 256 RGB or RGBA colours. NaN is clear."""
        self.image = image
        self._area = area
        self._scale = scale
        self._drawn = None

    def clear(self) -> None:
        self.show(None, QRectF())

    def paint(self, painter: QPainter) -> None:
        if self.image is None or not self.image.size or not self.is_visible:
            return
        if self._drawn is None:
            self._drawn = as_qimage(_coloured(self.image, *self._scale) if self._scale else self.image)
        painter.save()
        painter.setOpacity(self.opacity)
        painter.setCompositionMode(self.blending)
        painter.drawImage(self._area, self._drawn)
        painter.restore()


def _coloured(values: Array, low: float, high: float, colours: Array) -> Array:
    table = np.zeros((257, 4), np.uint8)  # the last colour is clear
    table[:256, 3] = 255
    table[:256, : colours.shape[1]] = colours
    steps = ((values - low) * (256 / ((high - low) or 1))).clip(0, 255)
    return table.take(np.where(np.isnan(steps), 256, steps).astype(np.intp), 0)
