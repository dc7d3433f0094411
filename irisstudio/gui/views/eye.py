"""The eye, with its boundaries, eyelids and mask."""

import math

import cv2
import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent

from irisstudio.core.annotate.contrast import iris_sample
from irisstudio.core.arrays import Array
from irisstudio.core.geometry import Boundary, Ellipse
from irisstudio.core.normalize import wrap
from irisstudio.core.reshape import is_other_iris
from irisstudio.core.segmentation import Segmentation
from irisstudio.formats.picture import Picture
from irisstudio.gui.views.overlays import paint_classes, paint_final_mask, paint_mask, paint_outlines
from irisstudio.gui.views.picture import PictureView
from irisstudio.gui.views.tones import toned
from irisstudio.gui.views.zooming import rectangle_of

LARGEST_SHOWN_WHOLE = 2_500_000  # pixels
PART_MARGIN = 0.1  # of the view's size, so that a small pan needs no new part
IRIS_MARGIN = 1.25  # iris radii from the centre
LEAST_SHOWN = 0.3  # of the image's shorter side
LEAST_SHOWN_IN_DOUBT = 0.5


def _is_shown_in_parts(pixels: Array) -> bool:
    return bool(pixels.shape[0] * pixels.shape[1] > LARGEST_SHOWN_WHOLE)


class EyeView(PictureView):
    def __init__(self) -> None:
        super().__init__()
        self.overlays = {"mask": self._paint_mask, "outlines": self._paint_outlines}
        self._picture: Picture | None = None
        self._toned_for = Segmentation()
        """The segmentation whose iris set the automatic contrast. Small edits leave it, so the picture is steady."""
        self._iris = np.zeros((1, 1), np.uint8)
        self._part: tuple[int, QRectF] | None = None
        """Of a large image, the step between the pixels that are shown, and the area that they cover."""
        self._fitted_shape: tuple[int, ...] = ()

    @property
    def _pixels(self) -> Array | None:
        return self._picture.pixels if self._picture else None

    def on_changed(self) -> None:
        assert self.document
        pixels = self.document.pixels
        self.message = self.document.problem if pixels is None else ""
        if pixels is not self._pixels:
            self._picture = self.document.picture
            self.show_picture()
            self.heatmap.clear()
            if pixels is not None and pixels.shape[:2] != self._fitted_shape:
                self.fit()
        elif not self.tool_has_mouse and is_other_iris(self._toned_for, self.document.segmentation):
            self.show_picture()
        self.redraw()

    def show_picture(self) -> None:
        assert self.document
        self._toned_for = self.document.segmentation
        self._part = None
        if self._pixels is None:
            self.show_pixels(None)
            return
        self._iris = iris_sample(self._pixels, self._toned_for)
        if _is_shown_in_parts(self._pixels):
            self.show_pixels(toned(self._iris, self.look, self._iris))  # until the paint, when the view is known
            self.shape = self._pixels.shape[:2]
        else:
            self.show_pixels(toned(self._pixels, self.look, self._iris))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture and _is_shown_in_parts(self._picture.pixels):
            self._show_visible_part(self._picture)
        super().paintEvent(event)

    def _show_visible_part(self, picture: Picture) -> None:
        """Toning all of a large image would stall the window and double its memory, so only what shows is toned."""
        whole = rectangle_of(picture.pixels.shape[:2])
        from_screen, _ = self.to_screen().inverted()
        visible = from_screen.mapRect(QRectF(self.rect())) & whole
        step = max(1, int(self.pixel_size / self.devicePixelRatio()))
        if visible.isEmpty() or (self._part and self._part[0] == step and self._part[1].contains(visible)):
            return
        margin = PART_MARGIN * max(visible.width(), visible.height())
        wanted = visible.adjusted(-margin, -margin, margin, margin) & whole
        box = wanted.translated(0.5, 0.5).toAlignedRect()
        size = math.ceil(box.width() / step), math.ceil(box.height() / step)
        area = QRectF(box).translated(-0.5, -0.5)
        part = picture.part((box.x(), box.y(), box.width(), box.height()), size, cv2.INTER_NEAREST)
        self.picture.show(toned(part, self.look, self._iris), area)
        self._part = step, area

    def on_analysed(self) -> None:
        if not self.tool_has_mouse:  # a drag has just been painted
            self.redraw()

    def fit(self) -> None:
        super().fit()
        if self._pixels is not None:
            self._fitted_shape = self._pixels.shape[:2]

    @property
    def iris_outline(self) -> Boundary | None:
        """The limbus; or for an imported mask that has none, the circle around that mask."""
        shown = self.document.segmentation if self.document else Segmentation()
        if shown.limbus or shown.base is None or not shown.base.values.size:
            return shown.limbus
        left, top, width, height = shown.base.box
        return Ellipse.circle(left + width / 2, top + height / 2, max(width, height) / 2)

    def fit_iris(self) -> None:
        """Never so close that a small or a wrong iris would hide the eye around it."""
        if self._pixels is not None and (limbus := self.iris_outline):
            least = LEAST_SHOWN_IN_DOUBT if self.shows_doubt else LEAST_SHOWN
            reach = max(IRIS_MARGIN * max(limbus.radii), least / 2 * min(self._pixels.shape[:2]))
            self.show_area(QRectF(limbus.x - reach, limbus.y - reach, 2 * reach, 2 * reach))
        else:
            self.fit()

    def lay_out(self, values: Array) -> tuple[Array, QRectF] | None:
        eye = self.document.eye if self.document else None
        if eye is None:
            return None
        wrapped = wrap(values, eye.segmentation, eye.image.shape[:2])
        height, width = wrapped.values.shape
        step = wrapped.step
        area = QRectF(wrapped.left - step / 2, wrapped.top - step / 2, width * step, height * step)
        return wrapped.values, area

    @property
    def shows_proposal(self) -> bool:
        """Whether what is on screen is not the person's ground truth."""
        return not (self.document and self.document.own and self.document.own.is_ground_truth)

    @property
    def shows_doubt(self) -> bool:
        return self.shows_proposal and self.document is not None and self.document.segmentation.is_doubtful

    def _paint_mask(self, painter: QPainter) -> None:
        if self.document is None or self._pixels is None:
            return
        if self.look.mask_only:
            paint_final_mask(painter, self.document.segmentation, self._pixels.shape[:2])
        else:
            paint_mask(painter, self.document.segmentation)
            paint_classes(painter, self.document.segmentation, self.document.model.settings.categories)

    def _paint_outlines(self, painter: QPainter) -> None:
        if self.document and not (self.look.mask_only and "mask" in self.overlays):
            paint_outlines(painter, self.document.segmentation, dashed=self.shows_proposal)
