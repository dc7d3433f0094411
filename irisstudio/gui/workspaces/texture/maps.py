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
from irisstudio.core.quality.noise.classifier import noise_map
from irisstudio.core.quality.points import stored_points
from irisstudio.figures.heatmap import Heatmap
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.gui.glossary import GLOSSARY
from irisstudio.gui.widgets.basic import choice, form, label, panel, plain_tip, row
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.quality import stability_map

QUALITY = "quality"
THESIS = "thesis"
NOISE = "noise"
PROPOSAL = "proposal"
STABILITY = "stability"
FREQUENCY = "frequency"
NO_MAP = ""
MAPS = {
    QUALITY: "Local quality",
    THESIS: "The thesis's local quality",
    NOISE: "Noise probability",
    PROPOSAL: "Noise mask proposal",
    STABILITY: "Bit stability",
    FREQUENCY: "Occlusion frequency",
    NO_MAP: "None",
}
NO_POINTS = ""
GRID = "grid"
BEST = "best"
LEAST_OCCLUDED = "least occluded"
POINTS = {NO_POINTS: "None", GRID: "Uniform grid", BEST: "N best by quality", LEAST_OCCLUDED: "Least occluded"}
OPACITY = 55  # percent

_GRID = tuple(np.meshgrid(gabor.grid_rows(8), np.arange(0, COLUMNS, 4)))


@dataclass(frozen=True)
class Display:
    map: str
    points: str
    share: float
    rival: Model | None
    """A second quality model, shown beside the one in use."""
    preview: Model | None
    """What the labels would give, shown in place of the quality model in use."""

    def heatmaps(self, eye: Eye, dataset: Dataset, mates: list[ImageRef]) -> list[Heatmap]:
        eyes = [_under(eye, self.preview) if self.preview else eye]
        if self.rival and self.map in (QUALITY, THESIS):
            eyes.append(_under(eye, self.rival))
        return [replace(self._heatmap(each, dataset, mates), points=self._points(each)) for each in eyes]

    def _heatmap(self, eye: Eye, dataset: Dataset, mates: list[ImageRef]) -> Heatmap:
        """Compute the chosen map for an eye."""
        if self.map in (QUALITY, THESIS):
            quality = eye.quality if self.map == QUALITY else eye.thesis_quality
            return Heatmap.of_quality(quality.values, eye.models["quality"])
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

    def _points(self, eye: Eye) -> tuple[Array, Array] | None:
        rows, columns = _GRID
        if self.points == BEST:
            chosen = best_points(eye.thesis_quality.values[rows, columns], round(self.share * rows.size))
            return rows[chosen], columns[chosen]
        if self.points == LEAST_OCCLUDED:
            return stored_points(eye.models["points"])[:2]
        return (rows.ravel(), columns.ravel()) if self.points == GRID else None


def _under(eye: Eye, model: Model) -> Eye:
    return eye.with_models(eye.models.using([model]))


def _choice_of(titles: dict[str, str]) -> QComboBox:
    box = choice()
    for key, title in titles.items():
        box.addItem(title, key)
    return box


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
        self.map = _choice_of(MAPS)
        self.points = _choice_of(POINTS)
        self.opacity = _percent_slider(0, OPACITY)
        self.share = _percent_slider(2, 33)
        self._count = label(wrap=False)
        self._count.setFixedWidth(self.fontMetrics().horizontalAdvance("0.00 (0000)"))
        self._count.setToolTip(plain_tip(f"{GLOSSARY['n_m']} M is {_GRID[0].size:,}, and N is in brackets."))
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
        self._form.setRowVisible(3, self.points.currentData() == BEST)
        self.changed.emit()

    def show_map(self, key: str) -> None:
        self.map.setCurrentIndex(self.map.findData(key))

    def display(self, rival: Model | None, preview: Model | None) -> Display:
        return Display(self.map.currentData(), self.points.currentData(), self.share.value() / 100, rival, preview)
