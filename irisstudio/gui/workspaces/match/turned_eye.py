"""An eye view that can be turned, to line the iris up with another."""

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QTransform

from irisstudio.gui.model.document import Document
from irisstudio.gui.views.eye import EyeView

WHOLE_IRIS = QRectF(-1.18, -1.18, 2.36, 2.36)


class TurnedEyeView(EyeView):
    """Shows each image turned about its iris, and framed on the iris as the last one was.

    A frame is what is in view, in limbus radii from the iris's centre, so it means the same on any eye.
    """

    framed = Signal(QRectF)
    """The user has zoomed or panned to this frame."""

    def __init__(self) -> None:
        super().__init__()
        self._frame = WHOLE_IRIS
        self._frame_to_picture: QTransform | None = None
        """From the iris as it was when first shown, so that correcting the limbus does not shift the picture."""
        self.degrees = 0.0
        self.moved.connect(self._tell_frame)

    def bind(self, document: Document) -> None:
        if document is not self.document:
            self._frame_to_picture = None
            super().bind(document)

    def on_changed(self) -> None:
        super().on_changed()
        if self._frame_to_picture is None:
            self._find_iris()

    def _find_iris(self) -> None:
        limbus = self.iris_outline
        if limbus and limbus.radius and self.picture.image is not None:
            self._frame_to_picture = QTransform(limbus.radius, 0, 0, limbus.radius, limbus.x, limbus.y)
            self._turn_picture()
            self.show_frame(self._frame)

    def show_frame(self, frame: QRectF) -> None:
        self._frame = frame
        if self._frame_to_picture:
            self.show_area(self._frame_to_picture.mapRect(frame))

    def fit_iris(self) -> None:
        self._frame = WHOLE_IRIS
        self._frame_to_picture = None
        self.fit()
        self._find_iris()

    def _tell_frame(self) -> None:
        if self._frame_to_picture:
            self._frame = self._frame_to_picture.inverted()[0].mapRect(self.area)
            self.framed.emit(self._frame)

    def turn(self, degrees: float) -> None:
        """Clockwise. The picture stays still under a drag."""
        if not self.tool_has_mouse:
            self.degrees = degrees
            self._turn_picture()

    def _turn_picture(self) -> None:
        iris = self._frame_to_picture or QTransform()
        self.turning = iris.inverted()[0] * QTransform().rotate(self.degrees) * iris
        self.redraw()
