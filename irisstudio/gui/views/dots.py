"""Application points, on a strip or on an eye."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from irisstudio.core.arrays import Array
from irisstudio.gui.theme import YELLOW, pen
from irisstudio.gui.views.picture import Overlay, polygon


def dots(x: Array, y: Array, colour: str = YELLOW, size: float = 3.0) -> Overlay:
    """An overlay of dots `size` screen pixels wide."""
    points = polygon(np.stack([np.ravel(x), np.ravel(y)], 1))
    nib = pen(colour, size)
    nib.setCapStyle(Qt.PenCapStyle.RoundCap)

    def paint(painter: QPainter) -> None:
        painter.setPen(nib)
        painter.drawPoints(points)

    return paint
