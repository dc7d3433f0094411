"""A matcher's points and arrows, and the linked cursor, as overlays."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from irisstudio.core.arrays import Array
from irisstudio.gui.theme import pen, tint
from irisstudio.gui.views.picture import Overlay, polygon

CURSOR_ARM = 10  # screen pixels


def arrow_overlay(tails: Array, heads: Array) -> Overlay:
    """A line from each of (n, 2) tails, with a dot at its head, so that no displacement is a dot alone."""
    path = QPainterPath()
    ends = polygon(heads)
    for tail, head in zip(tails.tolist(), heads.tolist(), strict=True):
        path.moveTo(*tail)
        path.lineTo(*head)
    nib = pen("white", 2.5)
    nib.setCapStyle(Qt.PenCapStyle.RoundCap)

    def paint(painter: QPainter) -> None:
        painter.setPen(pen("white", 1))
        painter.drawPath(path)
        painter.setPen(nib)
        painter.drawPoints(ends)

    return paint


def crosshair(x: float, y: float) -> Overlay:
    """A cross at a point, of one size and upright however the view is zoomed or turned."""

    def paint(painter: QPainter) -> None:
        centre = _on_screen(painter, x, y)
        for nib in (pen(tint("black", 170), 3.5), pen("white", 1.5)):
            painter.setPen(nib)
            for direction in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
                painter.drawLine(centre + direction * 3.0, centre + direction * float(CURSOR_ARM))

    return paint


def ring(x: float, y: float) -> Overlay:
    def paint(painter: QPainter) -> None:
        centre = _on_screen(painter, x, y)
        for nib in (pen("black", 4), pen("white", 2)):
            painter.setPen(nib)
            painter.drawEllipse(centre, 6, 6)

    return paint


def _on_screen(painter: QPainter, x: float, y: float) -> QPointF:
    """Switch the painter to screen pixels, and give the position there."""
    centre = painter.transform().map(QPointF(x, y))
    painter.resetTransform()
    return centre
