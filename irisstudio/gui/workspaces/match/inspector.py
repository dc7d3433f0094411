"""The right-hand panel: the verdict and its causes first, then the candidates, and the rest folded."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QPushButton, QSizePolicy, QWidget

from irisstudio.core.diagnosis.fixes import Fix
from irisstudio.core.diagnosis.reasoning import Diagnosis
from irisstudio.core.diagnosis.study import Study
from irisstudio.core.diagnosis.verdict import DECISIONS
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Comparison
from irisstudio.core.match.evidence import Note
from irisstudio.core.methods.base import Setting
from irisstudio.core.support.words import counted
from irisstudio.gui.glossary import GLOSSARY
from irisstudio.gui.widgets.basic import Section, button, choice, column, label, panel, plain_tip, row
from irisstudio.gui.widgets.settings_form import SettingsForm
from irisstudio.gui.widgets.table import TableView
from irisstudio.gui.workspaces.match.verdict_panel import VerdictPanel
from irisstudio.workflows.pairs.search import Candidate
from irisstudio.workflows.privacy import file_name

MEASURES_TIP = f"{GLOSSARY['q']} A pair's Q at a point is the lower of the two images'. {GLOSSARY['globq']}"
LEADING_CAUSES = 2  # the others start folded, unless they come with a suggestion
MARKS = {"match": "✓", "undecided": "?", "no-match": ""}
"""Words would leave too little room for the candidates' names."""
CANDIDATES_TIP = "✓ marks a match, and ? a pair that is undecided."
ABOUT_THE_PAIR = "causes", "measures", "notes", "matchers"


class Notice(QWidget):
    """A sentence on the state that the workspace is in, with the buttons that end it."""

    def __init__(self, text: str, *buttons: QPushButton) -> None:
        super().__init__()
        self.text = label(text)
        box = panel(column(self.text, row(*buttons, None), margin=8))
        box.setProperty("role", "notice")
        self.setLayout(column(box))
        self.hide()


class MatchInspector(QWidget):
    fix_chosen = Signal(object)
    candidate_chosen = Signal(str)

    def __init__(self, run: Callable[[str], object]) -> None:
        """`run` runs the workspace's command with that id."""
        super().__init__()

        def command(text: str, command_id: str) -> QPushButton:
            return button(text, partial(run, command_id))

        self.matcher = choice(MATCHERS)
        self._matcher_row = panel(row(label("Matcher", "faint", wrap=False), self.matcher))
        self.matcher.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.verdict = VerdictPanel()
        self.system = Notice("", command("Leave this system", "leave_system"))
        trial_buttons = command("Keep as mine", "keep_trial"), command("Discard", "discard_trial")
        self.trial = Notice("This is a trial. Its edits stay apart from your own work.", *trial_buttons)
        self.summary = label()
        self.try_buttons: list[QPushButton] = []
        self._causes = column(spacing=8)
        self._notes = column()
        self.form = SettingsForm()
        self.measures = _narrow_table({"": "", "A": "s", "B": "s", "Pair": "s"})
        self.measures.setToolTip(MEASURES_TIP)
        self.verdicts = _narrow_table({"Matcher": "", "Distance": ".3f", "Verdict": "s"})
        self.verdicts.clicked.connect(lambda index: self.matcher.setCurrentIndex(index.row()))
        self.other_verdicts: dict[str, Comparison | None] = {}
        """Of the matchers that have been asked; None for one that could not run."""
        self.scope = label(role="faint")
        self.candidates = _narrow_table({"Image": "", "Distance": ".3f", "": "s"})
        self.candidates.setToolTip(plain_tip(CANDIDATES_TIP))
        self.candidates.clicked.connect(lambda index: self.candidate_chosen.emit(self._candidates[index.row()].image))
        self._candidates: Sequence[Candidate] = ()
        searches = row(command("Search all", "search_project"), command("Search a folder…", "search_folder"), None)
        self.sections = {
            "causes": Section("Why?", column(self.summary, self._causes)),
            "search": Section("Most like A", column(self.candidates, self.scope, searches), id="match/search"),
            "settings": Section("The matcher's settings", self.form, folded=True),
            "measures": Section("Measurements", self.measures, folded=True, id="match/measures"),
            "notes": Section("The matcher's notes", self._notes, folded=True, id="match/notes"),
            "matchers": Section("Every matcher", self.verdicts, folded=True, id="match/matchers"),
        }
        top = self.system, self._matcher_row, self.verdict, self.trial
        self._column = column(*top, *self.sections.values(), None, margin=10, spacing=4)
        self.setLayout(self._column)

    def show_system(self, text: str, *, is_loaded: bool) -> None:
        """Loaded scores give the verdict themselves, so the matcher then stands below it, with its own findings."""
        self.system.text.setText(text)
        self.system.setVisible(bool(text))
        self._column.removeWidget(self._matcher_row)
        follower = self.sections["causes"] if is_loaded else self.verdict
        self._column.insertWidget(self._column.indexOf(follower), self._matcher_row)

    def is_unfolded(self, section: str) -> bool:
        return self.sections[section].header.isChecked()

    def unfold(self, section: str) -> None:
        self.sections[section].header.setChecked(True)

    def list_matchers(self, current: str) -> None:
        """Says nothing of the change; the caller has made it."""
        self.matcher.blockSignals(True)
        self.matcher.clear()
        self.matcher.addItems(list(MATCHERS))
        self.matcher.setCurrentText(current)
        self.matcher.blockSignals(False)

    def show_settings(self, settings: list[Setting], values: dict[str, object]) -> None:
        self.form.fill(settings, values)
        self.sections["settings"].setVisible(bool(settings))

    def show_study(self, study: Study | None, causes_title: str = "") -> None:
        for section in ABOUT_THE_PAIR:
            self.sections[section].setVisible(study is not None)
        if study is None:
            return
        self.sections["causes"].header.setText(causes_title)
        _empty(self._notes)
        for note in study.evidence(Note):
            self._notes.addWidget(_paragraph(note.title, note.text))
        self.sections["notes"].setVisible(bool(study.evidence(Note)))
        _fill(self.measures, [fact.cells for fact in study.facts])

    def forget_findings(self) -> None:
        """Clear the causes and the other verdicts, since the pair has changed."""
        self.summary.setText("Looking…")
        _empty(self._causes)
        self.try_buttons = []
        self.other_verdicts = {}
        self._list_verdicts()

    def show_diagnosis(self, diagnosis: Diagnosis, can_try: Callable[[Fix], bool], lead: str = "") -> None:
        """List the causes, with a button for each fix that can be tried. Lesser ones are folded away."""
        self.summary.setText(f"{lead} {diagnosis.summary}".strip())
        _empty(self._causes)
        self.try_buttons = []
        lesser = []
        for rank, cause in enumerate(diagnosis.causes):
            offers = []
            if cause.fix and can_try(cause.fix):
                offers.append(button("Try it", partial(self.fix_chosen.emit, cause.fix), primary=True))
            self.try_buttons += offers
            is_told_above = cause.text in (diagnosis.comparison.reason or "")
            paragraph = _paragraph(cause.title, "" if is_told_above else cause.text, *offers)
            if rank < LEADING_CAUSES or offers:
                self._causes.addWidget(paragraph)
            else:
                lesser.append(paragraph)
        if lesser:
            self._causes.addWidget(
                Section(counted(len(lesser), "lesser cause"), column(*lesser, spacing=8), folded=True)
            )

    def show_other_verdict(self, name: str, result: Comparison | None) -> None:
        self.other_verdicts[name] = result
        self._list_verdicts()

    def _list_verdicts(self) -> None:
        def cells(name: str) -> tuple[str, float | None, str]:
            if result := self.other_verdicts.get(name):
                return name, result.distance, DECISIONS[result.decision]
            return name, None, "Error" if name in self.other_verdicts else "…"

        _fill(self.verdicts, [cells(name) for name in MATCHERS])

    def show_candidates(self, candidates: Sequence[Candidate], scope: str, shown: str) -> None:
        """`shown` names the one that is B."""
        self._candidates = candidates
        self.scope.setText(scope)
        self.candidates.setVisible(bool(candidates))
        names = [each.image for each in candidates]
        are_distinct = len(set(map(file_name, names))) == len(names)
        shown_names = map(file_name, names) if are_distinct else names
        rows = zip(shown_names, candidates, strict=True)
        _fill(self.candidates, [(name, each.distance, MARKS[each.decision]) for name, each in rows])
        if shown in names:
            self.candidates.selectRow(names.index(shown))


def _narrow_table(columns: dict[str, str]) -> TableView:
    table = TableView(columns)
    table.horizontalHeader().setMinimumSectionSize(0)  # the names need the room
    return table


def _fill(table: TableView, rows: Sequence[Sequence[object]]) -> None:
    table.set_rows(rows)
    table.fit_height()


def _paragraph(title: str, text: str, *buttons: QPushButton) -> QWidget:
    heading = label(title)
    font = heading.font()
    font.setBold(True)
    heading.setFont(font)
    body = [label(text)] if text else []
    return panel(column(heading, *body, *(row(each, None) for each in buttons), spacing=3))


def _empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
