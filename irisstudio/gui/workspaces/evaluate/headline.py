"""The top of the inspector: one system's EER and counts."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from irisstudio.gui.widgets.basic import column, form, label
from irisstudio.workflows.evaluation.outcome import Evaluation
from irisstudio.workflows.evaluation.tables import counts_table, percent, score_text


class Headline(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.eer, self.details = label(role="heading"), label(role="title"), label(role="faint")
        self.counts = form({})
        self.counts.setVerticalSpacing(3)
        self.counts.setContentsMargins(0, 8, 0, 0)
        self.setLayout(column(self.name, self.eer, self.details, self.counts, spacing=4))
        self.hide()

    def show_result(self, result: Evaluation | None) -> None:
        self.setVisible(bool(result and result.performance))
        if not (result and result.performance):
            return
        eer = result.performance.rates["eer_percent"]
        self.name.setText(result.name)
        self.eer.setText(f"EER {percent(eer.value)}%")
        lines = [f"Reached at distance {score_text(eer.threshold)}"]
        if eer.interval:
            lines.append("95% interval {} to {}%".format(*map(percent, eer.interval)))
        if result.performance.no_result and eer.without_failures is not None:
            lines.append(f"{percent(eer.without_failures)}% without the failures")
        self.details.setText("\n".join(lines))
        while self.counts.rowCount():
            self.counts.removeRow(0)
        for name, text in counts_table(result).rows:
            value = label(text, wrap=False)
            value.setAlignment(Qt.AlignmentFlag.AlignRight)
            self.counts.addRow(label(name, "faint", wrap=False), value)
