"""Which map and which application points are shown, and the controls that choose them."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QSlider, QWidget

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.match import gabor
from irisstudio.core.match.thesis.pair_quality import best_points
from irisstudio.core.models import Model
from irisstudio.core.normalize import COLUMNS
from irisstudio.core.quality.gmm import quality_map
from irisstudio.core.quality.noise.classifier import noise_map
from irisstudio.core.quality.points import stored_points
from irisstudio.figures.heatmap import Heatmap
from irisstudio.figures.iris import OPACITY
from irisstudio.formats.listing import ImageRef
from irisstudio.gui.widgets.basic import choice, form, label, panel, row
from irisstudio.workflows.dataset import Dataset
from irisstudio.workflows.quality import stability_map

QUALITY, NOISE, PROPOSAL, STABILITY, FREQUENCY, NO_MAP = MAPS = (
    "Local quality",
    "Noise probability",
    "Noise mask proposal",
    "Bit stability",
    "Occlusion frequency",
    "None",
)
NO_POINTS, GRID, BEST, LEAST_OCCLUDED = POINTS = ("None", "Uniform grid", "N best by quality", "Least occluded")

_GRID = tuple(np.meshgrid(gabor.grid_rows(8), np.arange(0, COLUMNS, 4)))


@dataclass(frozen=True)
class Display:
    map: str
    points: str
    share: float
    rival: Model | None
    """A second quality model, shown beside the one in use."""

    def heatmaps(self, eye: Eye, dataset: Dataset, mates: list[ImageRef]) -> list[Heatmap]:
        shown = [replace(self._heatmap(eye, dataset, mates), points=self._points(eye, eye.quality.values))]
        if self.rival and self.map == QUALITY:
            values = quality_map(eye.strip, self.rival).values
            shown.append(replace(Heatmap.of_quality(values, self.rival), points=self._points(eye, values)))
        return shown

    def _heatmap(self, eye: Eye, dataset: Dataset, mates: list[ImageRef]) -> Heatmap:
        if self.map == QUALITY:
            return Heatmap.of_quality(eye.quality.values, eye.models["quality"])
        if self.map == NOISE:
            return Heatmap("Probability of noise", noise_map(eye.strip, eye.models["noise"]), "inferno")
        if self.map == PROPOSAL:
            noise = noise_map(eye.strip, eye.models["noise"])
            return Heatmap(
                "Noise that the mask lacks", np.where((noise > 0.5) & eye.strip.mask, noise, np.nan), "inferno"
            )
        if self.map == STABILITY:
            values, count = stability_map(dataset, eye, mates)
            return Heatmap(f"Bit stability over {count} images", values, "cividis")
        if self.map == FREQUENCY:
            return Heatmap("Share of images occluded", stored_points(eye.models["points"])[2], "inferno")
        return Heatmap("", None)

    def _points(self, eye: Eye, quality: Array) -> tuple[Array, Array] | None:
        rows, columns = _GRID
        if self.points == BEST:
            chosen = best_points(quality[rows, columns], round(self.share * rows.size))
            return rows[chosen], columns[chosen]
        if self.points == LEAST_OCCLUDED:
            return stored_points(eye.models["points"])[:2]
        return (rows.ravel(), columns.ravel()) if self.points == GRID else None


def step(box: QComboBox) -> None:
    box.setCurrentIndex((box.currentIndex() + 1) % box.count())


def _percent_slider(lowest: int, value: int) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setRange(lowest, 100)
    slider.setValue(value)
    return slider


class MapControls(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.map, self.points = choice(MAPS), choice(POINTS)
        self.opacity = _percent_slider(0, round(100 * OPACITY))
        self.share = _percent_slider(2, 33)
        self._count = label(wrap=False)
        self._count.setFixedWidth(self.fontMetrics().horizontalAdvance("0.00 (0000)"))
        self._count.setToolTip(f"N/M, and N of the grid's {_GRID[0].size} points")
        share = panel(row(self.share, self._count))
        self._form = form({"Map": self.map, "Opacity": self.opacity, "Points": self.points, "N/M": share})
        self._form.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._form)
        for signal in (self.map.currentIndexChanged, self.points.currentIndexChanged, self.share.valueChanged):
            signal.connect(self._changed)
        self._changed()

    def _changed(self) -> None:
        share = self.share.value() / 100
        self._count.setText(f"{share:.2f} ({round(share * _GRID[0].size)})")
        self._form.setRowVisible(3, self.points.currentText() == BEST)
        self.changed.emit()

    def display(self, rival: Model | None) -> Display:
        return Display(self.map.currentText(), self.points.currentText(), self.share.value() / 100, rival)
