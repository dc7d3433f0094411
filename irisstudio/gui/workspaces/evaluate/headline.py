"""The top of the inspector: one system's EER, what a reader must know about it, and its counts."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from irisstudio.core.metrics.performance import EER, Performance
from irisstudio.gui.glossary import GLOSSARY, terms_in
from irisstudio.gui.widgets.basic import column, form, label
from irisstudio.gui.workspaces.evaluate.results import SystemResults
from irisstudio.workflows.evaluation.tables import interval_text, percent, score_text


class Headline(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name = label(role="heading")
        self.eer = label(role="title", tip=GLOSSARY["eer"])
        self.details = label(role="faint")
        self.notes = label(role="bad")
        self.setLayout(column(self.name, self.eer, self.details, self.notes, spacing=4))
        self.hide()

    def show_results(self, results: SystemResults | None) -> None:
        performance = results.evaluation.performance if results else None
        self.setVisible(performance is not None)
        if results and performance:
            self.name.setText(results.evaluation.name)
            self.eer.setText(f"EER {results.eer_text}%")
            self.details.setText(" ".join(_details(performance)))
            self.notes.setText("\n".join(results.evaluation.notes))
            self.notes.setVisible(bool(results.evaluation.notes))


def _details(performance: Performance) -> list[str]:
    eer = performance.rates[EER]
    scale = performance.scale
    interval = f"is {interval_text(eer.interval)}%" if eer.interval else interval_text(None)
    sentences = [f"Its 95% interval {interval}."]
    if eer.threshold is not None:
        sentences.append(f"It is reached at a {scale.name} of {score_text(scale.score(eer.threshold))}.")
    if eer.without_failures is not None and percent(eer.without_failures) != percent(eer.value):
        sentences.append(f"Without the pairs that have no result, it is {percent(eer.without_failures)}%.")
    return sentences


class Counts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._rows = form({})
        self._rows.setVerticalSpacing(3)
        self._labelling = label(role="faint")
        self.setLayout(column(self._rows, self._labelling))

    def show_results(self, results: SystemResults) -> None:
        while self._rows.rowCount():
            self._rows.removeRow(0)
        for name, text in results.tables["counts"].rows:
            value = label(text, wrap=False)
            value.setAlignment(Qt.AlignmentFlag.AlignRight)
            self._rows.addRow(label(name, "faint", wrap=False, tip=terms_in(name)), value)
        self._labelling.setText(results.evaluation.labelling)
