"""The eye, with its boundaries, eyelids and mask."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from irisstudio.core.arrays import Array
from irisstudio.core.contrast import iris_sample
from irisstudio.core.normalize import wrap
from irisstudio.core.reshape import is_other_iris
from irisstudio.core.segmentation import Segmentation
from irisstudio.gui.views.overlays import paint_classes, paint_final_mask, paint_mask, paint_outlines
from irisstudio.gui.views.picture import PictureView
from irisstudio.gui.views.tones import toned


class EyeView(PictureView):
    def __init__(self) -> None:
        super().__init__()
        self.plot.hideAxis("left")
        self.plot.hideAxis("bottom")
        self.box.setAspectLocked(True)
        self.overlays = {"mask": self._paint_mask, "outlines": self._paint_outlines}
        self._pixels: Array | None = None
        self._toned_for = Segmentation()
        """The segmentation whose iris set the automatic contrast. Small edits leave it, so the picture is steady."""
        self._fitted_shape: tuple[int, ...] = ()

    def on_changed(self) -> None:
        assert self.document
        pixels = self.document.pixels
        self.message = self.document.problem if pixels is None else ""
        if pixels is not self._pixels:
            self._pixels = pixels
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
        pixels = self._pixels
        self.show_pixels(None if pixels is None else toned(pixels, self.look, iris_sample(pixels, self._toned_for)))

    def on_analysed(self) -> None:
        if not self.tool_has_mouse:  # a drag has just been painted
            self.redraw()

    def fit(self) -> None:
        super().fit()
        if self._pixels is not None:
            self._fitted_shape = self._pixels.shape[:2]

    def fit_iris(self) -> None:
        """Never so close that a wrong, tiny limbus would hide where the iris is."""
        if self.document and self._pixels is not None and (limbus := self.document.segmentation.limbus):
            reach = max(1.25 * limbus.radius, min(self._pixels.shape[:2]) / 12)
            self.box.setRange(QRectF(limbus.x - reach, limbus.y - reach, 2 * reach, 2 * reach), padding=0)
        else:
            self.fit()

    def show_heatmap(self, values: Array | None, low: float = 0, high: float = 1, colours: str = "viridis") -> None:
        """Lay a 64 x 512 map over the iris; NaN is clear."""
        eye = self.document.eye if self.document else None
        if values is None or eye is None:
            self.heatmap.clear()
            return
        wrapped = wrap(values, eye.segmentation, eye.image.shape[:2])
        (height, width), step = wrapped.values.shape, wrapped.step
        area = QRectF(wrapped.left - step / 2, wrapped.top - step / 2, width * step, height * step)
        self.lay_heatmap(wrapped.values, area, low, high, colours)

    @property
    def shows_proposal(self) -> bool:
        """Whether what is on screen is not the person's ground truth."""
        return not (self.document and self.document.own and self.document.own.is_ground_truth)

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
