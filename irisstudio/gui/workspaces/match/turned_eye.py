"""An eye view that can be turned, to line the iris up with another."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

from irisstudio.gui.model.document import Document
from irisstudio.gui.views.eye import EyeView


class TurnedEyeView(EyeView):
    """Shows each image turned about its iris, and framed on the iris as the last one was."""

    def __init__(self) -> None:
        super().__init__()
        self._frame: QRectF | None = None
        """What was in view, in limbus radii from the iris's centre."""
        self._framed_on: QTransform | None = None
        """The iris as it was when framed, so that correcting the limbus does not shift the next image."""

    def bind(self, document: Document) -> None:
        if document is not self.document:
            if self._framed_on:
                self._frame = self._framed_on.inverted()[0].mapRect(self.box.targetRect())
            self._framed_on = None
            super().bind(document)

    def _iris_units(self) -> QTransform | None:
        limbus = self.document.segmentation.limbus if self.document else None
        return QTransform(limbus.radius, 0, 0, limbus.radius, limbus.x, limbus.y) if limbus and limbus.radius else None

    def on_changed(self) -> None:
        super().on_changed()
        if not self._framed_on and self.picture.image is not None and (to_picture := self._iris_units()):
            self._framed_on = to_picture
            self.box.childGroup.setTransformOriginPoint(to_picture.map(QPointF()))
            self.box.setRange(to_picture.mapRect(self._frame or QRectF(-1.18, -1.18, 2.36, 2.36)), padding=0)

    def turn(self, degrees: float) -> None:
        """Clockwise. The picture stays still under a drag."""
        if not self.tool_has_mouse:
            self.box.childGroup.setRotation(degrees)
