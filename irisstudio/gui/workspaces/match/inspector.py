"""The Match workspace's right-hand panel: the verdict, why the pair fails, its quality and its neighbours."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QPushButton, QWidget

from irisstudio.core.diagnosis.causes import Diagnosis
from irisstudio.core.diagnosis.study import DECISIONS, Study
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Comparison
from irisstudio.core.match.evidence import Note
from irisstudio.core.methods import Setting
from irisstudio.gui.widgets.basic import Section, button, choice, column, label, panel, row, set_role
from irisstudio.gui.widgets.settings_form import SettingsForm
from irisstudio.gui.widgets.table import Table

ROLES = {"match": "good", "no-match": "bad", "undecided": "bad"}
QUALITY_TIP = (
    "The pair's Q at a point is the lower of the two images'. GlobQ1 is its mean;\n"
    "GlobQ2, 3 and 4 are the shares of points where it is above 0.2, 0.1 and 0.05."
)


class Inspector(QWidget):
    fix_chosen = Signal(object)
    image_chosen = Signal(str)

    def __init__(self, *trial_buttons: QPushButton) -> None:
        super().__init__()
        self.matcher = choice(MATCHERS)
        self.decision, self.distance = label(wrap=False), label(role="title", wrap=False)
        self.details, self.summary = label(role="faint"), label()
        self.trial = panel(
            column(label("Edits go to the search layer, apart from ground truth.", "faint"), row(*trial_buttons))
        )
        self.form = SettingsForm()
        self.try_buttons: list[QPushButton] = []
        self._causes, self._notes = column(spacing=8), column()
        self.quality = Table({"": "", "A": "s", "B": "s", "Pair": "s"})
        self.quality.horizontalHeader().setMinimumSectionSize(0)  # the names need the room
        self.quality.setToolTip(QUALITY_TIP)
        self.verdicts = Table({"Matcher": "", "Distance": ".3f", "Decision": "s"})
        self.verdicts.clicked.connect(lambda index: self.matcher.setCurrentIndex(index.row()))
        self.neighbours, self.scope = Table({"Image": "", "Distance": ".3f"}), label(role="faint")
        self.neighbours.clicked.connect(
            lambda index: self.image_chosen.emit(self.neighbours.cells.rows[index.row()][0])
        )
        self._verdicts: dict[str, tuple[object, ...]] = {}
        contents: dict[str, QWidget | QLayout] = {
            "Settings": self.form,
            "Why did it fail?": column(self.summary, self._causes),
            "Evidence": self._notes,
            "Quality": self.quality,
            "Every matcher": self.verdicts,
            "Nearest impostors of A": column(self.scope, self.neighbours),
        }
        self.sections = {title: Section(title, each, folded=title == "Settings") for title, each in contents.items()}
        top = self.matcher, row(self.distance, None, self.decision), self.details, self.trial
        self.setLayout(column(*top, *self.sections.values(), None, margin=10, spacing=4))
        self.trial.hide()

    def show_settings(self, settings: list[Setting], values: dict[str, object]) -> None:
        self.form.fill(settings, values)
        self.sections["Settings"].setVisible(bool(settings))

    def show_problem(self, text: str) -> None:
        """There is no comparison, for this reason."""
        self.distance.setText("–")
        self.decision.setText("")
        self.details.setText(text)
        for title in ("Why did it fail?", "Evidence", "Quality", "Every matcher"):
            self.sections[title].hide()

    def show_study(self, study: Study, labels: str) -> None:
        result = study.comparison
        looks_equal = f"{result.distance or 0:.3f}" == f"{result.threshold:.3f}"
        digits = 4 if looks_equal else 3
        self.distance.setText("–" if result.distance is None else f"{result.distance:.{digits}f}")
        self.decision.setText(DECISIONS[result.decision])
        set_role(self.decision, ROLES[result.decision])
        turned = "too little shared iris" if result.distance is None else f"rotation {result.rotation_deg:+.1f}°"
        self.details.setText(f"Threshold {result.threshold:.{digits}f}  ·  {turned}\n{labels}")
        _empty(self._notes)
        for note in study.evidence(Note):
            self._notes.addWidget(_paragraph(note.title, note.text))
        self.sections["Evidence"].setVisible(bool(study.evidence(Note)))
        _fill(self.quality, [(name, *values) for name, values in study.facts.items()])
        for title in ("Why did it fail?", "Quality", "Every matcher"):
            self.sections[title].show()

    def forget_findings(self) -> None:
        """The pair changed, so what was found about it no longer holds."""
        self.summary.setText("Looking…")
        _empty(self._causes)
        self.try_buttons = []
        self._verdicts = {name: (name, None, "…") for name in MATCHERS}
        _fill(self.verdicts, list(self._verdicts.values()))

    def show_diagnosis(self, diagnosis: Diagnosis) -> None:
        self.summary.setText(diagnosis.summary)
        _empty(self._causes)
        self.try_buttons = []
        for rank, cause in enumerate(diagnosis.causes, 1):
            offers = [button("Try it", partial(self.fix_chosen.emit, cause.fix), primary=True)] if cause.fix else []
            self.try_buttons += offers
            self._causes.addWidget(_paragraph(f"{rank}. {cause.title}", cause.text, *offers))

    def show_verdict(self, name: str, result: Comparison | None) -> None:
        """None if that matcher could not run."""
        self._verdicts[name] = (name, result.distance, DECISIONS[result.decision]) if result else (name, None, "Failed")
        _fill(self.verdicts, list(self._verdicts.values()))

    def show_neighbours(self, nearest: list[tuple[str, float]], scope: str) -> None:
        self.scope.setText(scope)
        self.neighbours.setVisible(bool(nearest))
        _fill(self.neighbours, list(nearest))


def _fill(table: Table, rows: list[tuple[object, ...]]) -> None:
    table.set_rows(rows)
    table.fit_height()


def _paragraph(title: str, text: str, *buttons: QPushButton) -> QWidget:
    heading = label(title)
    font = heading.font()
    font.setBold(True)
    heading.setFont(font)
    return panel(column(heading, label(text), *(row(each, None) for each in buttons), spacing=3))


def _empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
