"""The small curve that shows when more labels stop helping."""

import math

import numpy as np
from PySide6.QtWidgets import QWidget

from irisstudio.figures.chart import Axis, Chart, Series
from irisstudio.gui.glossary import GLOSSARY
from irisstudio.gui.views.plot import Plot
from irisstudio.gui.widgets.basic import column, label, plain_tip
from irisstudio.workflows.training.quality.held_out import LearningCurve

HEIGHT = 130


class CurveView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot = Plot()
        self.plot.setFixedHeight(HEIGHT)
        self.verdict = label(role="faint")
        self.setLayout(column(self.plot, self.verdict, spacing=2))
        self.setToolTip(plain_tip(f"{GLOSSARY['auc']} Here it is taken on eyes that were left out of training."))
        self.hide()

    def show_curve(self, curve: LearningCurve | None) -> None:
        self.setVisible(curve is not None)
        if curve is None:
            return
        patches = np.array(curve.patches)
        auc = np.array(curve.auc)
        lowest = min(math.floor(10 * auc.min()) / 10, 0.9)
        margin = 0.15 * (1 - lowest)  # a tick nearer to the edge is not drawn
        up = Axis("AUC", (lowest - margin, 1 + margin), [(lowest, f"{lowest:.1f}"), (1, "1")])
        across = Axis.around("Patches trained on", [patches])
        self.plot.show_content(
            Chart("", across, up, [Series("", patches, auc), Series("", patches, auc, is_dots=True)])
        )
        self.verdict.setText(
            "More labels of these kinds have stopped helping." if curve.is_level else "More labels still help."
        )
