"""Brightness, contrast and gamma, for the view only."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from irisstudio.core.arrays import Array
from irisstudio.gui.widgets.basic import button, column, form, row

STEPS = 20  # each way from the middle of a slider
GREYS = np.linspace(0, 1, 256)


def tone_table(brightness: float, contrast: float, gamma: float) -> Array:
    """256 bytes. Gamma above 1 lifts the shadows; contrast then multiplies about the middle grey."""
    toned = (GREYS ** (1 / gamma) - 0.5 + brightness) * contrast + 0.5
    return np.asarray(np.rint(255 * toned.clip(0, 1)), np.uint8)


class TonePanel(QWidget):
    changed = Signal(object)
    """The new table, or None for the image as it is."""

    def __init__(self) -> None:
        super().__init__()
        self.sliders = {name: QSlider(Qt.Orientation.Horizontal) for name in ("Brightness", "Contrast", "Gamma")}
        for slider in self.sliders.values():
            slider.setRange(-STEPS, STEPS)
            slider.valueChanged.connect(self._tell)
        self.setLayout(column(form(dict(self.sliders)), row(None, button("Reset", self.reset))))

    def _tell(self) -> None:
        brightness, contrast, gamma = shares = [slider.value() / STEPS for slider in self.sliders.values()]
        self.changed.emit(tone_table(brightness / 2, 5**contrast, 3**gamma) if any(shares) else None)

    def step(self, name: str, steps: int) -> None:
        self.sliders[name].setValue(self.sliders[name].value() + steps)

    def reset(self) -> None:
        for slider in self.sliders.values():
            slider.setValue(0)
