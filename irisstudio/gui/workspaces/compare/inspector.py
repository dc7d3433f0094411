"""The panel of the Compare workspace: which layers, the parts to take, and how far they agree."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLineEdit, QPushButton, QSizePolicy, QWidget

from irisstudio.core.annotate.consensus import Piece, has_piece_of
from irisstudio.core.metrics.rates import Interval
from irisstudio.core.segmentation import MaskKind
from irisstudio.core.support.words import counted
from irisstudio.gui.glossary import GLOSSARY
from irisstudio.gui.theme import icon
from irisstudio.gui.widgets.basic import Section, choice, column, form, label, panel, plain_tip
from irisstudio.gui.widgets.table import TableView
from irisstudio.gui.workspaces.compare.listing import state_word
from irisstudio.gui.workspaces.compare.settling import Settling
from irisstudio.gui.workspaces.compare.standing import Compared
from irisstudio.gui.workspaces.compare.view import COLOURS, CONSENSUS
from irisstudio.workflows.projects.compare.result import BOUNDARY_ERRORS, USABILITY, digits_of
from irisstudio.workflows.projects.compare.rivals import Choice, Version

MASKS: dict[MaskKind, str] = {"iris": "Iris, lashes included", "usable": "Less lashes and glints"}
MASK_TIP = "Which mask is scored and tinted: all iris between the eyelids, or that less the painted lashes and glints."
PIECES: dict[Piece, str] = {
    "pupil": "Pupil",
    "limbus": "Limbus",
    "eyelids": "Eyelids",
    "paint": "Lashes, glints",
    "classes": "Classes",
}
FOLDED_SCORES = ("f1", "e1", "e2", *BOUNDARY_ERRORS)
MEAN_TIP = "Over all the images, with half the width of its 95% interval."


class CompareInspector(QWidget):
    chosen = Signal()
    """The user chose other layers, or another mask."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = choice(), choice()
        self.masks = choice()
        for kind, text in MASKS.items():
            self.masks.addItem(text, kind)
        self.masks.setToolTip(plain_tip(MASK_TIP))
        self.consensus = QLineEdit()
        self.consensus.setToolTip(plain_tip("The layer that takes what you settle. The two above are never changed."))
        self.consensus.addAction(icon("circle", CONSENSUS), QLineEdit.ActionPosition.LeadingPosition)
        for chooser in (*self.layers, self.masks):
            chooser.activated.connect(self.chosen)
        self.counts = label()
        self.about = label()
        self.parts = PartsGrid()
        self.scores = _short_table({"Score": "", "Here": "s", "Mean": "s"}, {"Mean": MEAN_TIP})
        self.more_scores = _short_table({"Score": "", "Here": "s", "Mean": "s"}, {"Mean": MEAN_TIP})
        self.kappas = _short_table({"Answer": "", "Same": "s", "Kappa": "s"}, {"Kappa": GLOSSARY["kappa"]})
        fields = {"First": self.layers[0], "Second": self.layers[1], "Mask": self.masks, "Settle in": self.consensus}
        glossary = label("\n".join(GLOSSARY[term] for term in ("f1", "e1", "e2", "hausdorff")), "faint")
        more = Section("More scores", column(self.more_scores, glossary), folded=True, id="compare/scores")
        self._results = panel(
            column(
                Section("This image", column(self.about, self.parts), id="compare/image"),
                Section("Agreement", column(self.scores, self.kappas), id="compare/agreement"),
                more,
            )
        )
        self.setLayout(column(label("Layers", "heading"), form(fields), self.counts, self._results, None, margin=10))

    @property
    def chosen_layers(self) -> tuple[str, str]:
        return self.layers[0].currentText(), self.layers[1].currentText()

    def offer(self, names: Sequence[str]) -> None:
        """List these layers. The choices that still exist stay; otherwise the first names are chosen."""
        kept = [name for name in dict.fromkeys(self.chosen_layers) if name in names]
        picks = [*kept, *(name for name in names if name not in kept), "", ""]
        for chooser, colour, pick in zip(self.layers, COLOURS, picks, strict=False):
            chooser.clear()
            for name in names:
                chooser.addItem(icon("circle", colour), name)
            chooser.setCurrentIndex(chooser.findText(pick))

    def show_counts(self, compared: Compared | None, why_none: str, still_open: int) -> None:
        """Show how many images were compared and the kappas, or why nothing was."""
        self._results.setVisible(compared is not None)
        if compared is None:
            self.counts.setText(why_none)
            return
        comparison = compared.comparison
        others = {
            "Only in the first": [name for name in comparison.only_in_first if name not in compared.rows],
            "Only in the second": [name for name in comparison.only_in_second if name not in compared.rows],
            "Could not be scored": list(comparison.failures),
        }
        counts = [f"Both layers have {counted(len(compared.names), 'image')}, with {still_open:,} left to settle."]
        if not compared.names:
            counts = ["No image is confirmed in both layers."]
        counts += [f"{what}: {len(names):,}." for what, names in others.items() if names]
        self.counts.setText(" ".join([*counts, *comparison.notes()]))
        kappas = compared.kappas.items()
        # A question that both always answer alike has no kappa, and would only lengthen the list.
        rows = [(name, f"{each.agreement:.0%}", f"{each.kappa:.2f}") for name, each in kappas if each.kappa is not None]
        _fill(self.kappas, rows)

    def show_image(self, settling: Settling, compared: Compared | None) -> None:
        """Show the current image's notes and scores, beside those of all images."""
        if compared is None:
            return
        name = settling.document.name
        comparison = compared.comparison
        own = settling.document.own
        lines = [line for version in (settling.first, settling.second) if (line := _remarks(version))]
        self.about.setText("\n".join([f"Consensus: {state_word(own.status if own else None)}.", *lines]))
        self.parts.show_image(settling, compared)
        scores = comparison.scores.get(name, {})
        rows = {}
        for score, spread in compared.spreads.items():
            digits = digits_of(score)
            here = f"{scores[score]:.{digits}f}" if score in scores else None
            rows[score] = comparison.title_of(score), here, _with_margin(spread.mean, spread.interval, digits)
        _fill(self.scores, [row for score, row in rows.items() if score not in FOLDED_SCORES])
        _fill(self.more_scores, [row for score, row in rows.items() if score in FOLDED_SCORES])


def _short_table(columns: dict[str, str], tips: dict[str, str]) -> TableView:
    table = TableView(columns, {"Score": GLOSSARY["iou"]} | tips)
    table.setSelectionMode(TableView.SelectionMode.NoSelection)
    table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return table


def _fill(table: TableView, rows: Sequence[Sequence[object]]) -> None:
    table.set_rows(rows)
    table.fit_height()
    table.setVisible(bool(rows))


def _with_margin(mean: float, interval: Interval | None, digits: int) -> str:
    if interval is None:
        return f"{mean:.{digits}f}"
    margin = max(abs(end - mean) for end in interval)  # one end may have been cut at 0 or 1
    return f"{mean:.{digits}f} ±{margin:.{digits}f}"


def _remarks(version: Version) -> str:
    """What the picture does not show of a version."""
    remarks = []
    if version.entry is None:
        remarks.append("no confirmed version")
    elif version.entry.status == "unusable":
        remarks.append("unusable")
    if version.details.note:
        remarks.append(f"“{version.details.note}”")
    return f"{version.layer}: {', '.join(remarks)}" if remarks else ""


class PartsGrid(QWidget):
    """A row of buttons for each part in which the two versions differ, and for each attribute in dispute."""

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[tuple[str, Choice], QPushButton] = {}
        """By the piece or attribute, and whose it takes."""
        self._rows: QWidget | None = None
        self._layout = column()
        self.setLayout(self._layout)

    def show_image(self, settling: Settling, compared: Compared) -> None:
        grid = QGridLayout()
        grid.setSpacing(4)
        grid.setContentsMargins(0, 0, 0, 0)
        for place in (1, 2, 3):
            grid.setColumnStretch(place, 1)
        self.buttons = {}
        self._add_pieces(grid, settling)
        self._add_attributes(grid, settling, compared)
        if self._rows:
            self._rows.hide()
            self._rows.deleteLater()
        self._rows = panel(grid)
        self._layout.addWidget(self._rows)

    def _add_pieces(self, grid: QGridLayout, settling: Settling) -> None:
        """Add a row of buttons for each part in which the two versions differ."""
        first = settling.first.entry
        second = settling.second.entry
        own = settling.document.own
        if not (first and second) or "unusable" in (first.status, second.status):
            return
        for piece, title in PIECES.items():
            if has_piece_of(first.segmentation, second.segmentation, piece):
                continue
            row = grid.rowCount()
            grid.addWidget(label(title, "faint", wrap=False), row, 0)
            rivals: dict[Choice, Version | None] = {"first": settling.first, "second": settling.second, "mean": None}
            for place, (taken, version) in enumerate(rivals.items()):
                donor = version and version.entry
                is_held = bool(own and donor and has_piece_of(own.segmentation, donor.segmentation, piece))
                tip = f"Take this part from {version.layer}." if version else "Take the mean of this part."
                made = _option(str(place + 1) if version else "Mean", tip, place, is_held)
                self._connect(made, (piece, taken), partial(settling.take_part, piece, taken))
                grid.addWidget(made, row, place + 1)

    def _add_attributes(self, grid: QGridLayout, settling: Settling, compared: Compared) -> None:
        """Add a row with both answers for each attribute that is in dispute."""
        held = settling.consensus.details.attributes if settling.document.own else None
        for dispute in compared.comparison.disputes(settling.document.name):
            if dispute.question is USABILITY:
                continue
            name = dispute.question.name
            grid.addWidget(label(name, "faint"), row := grid.rowCount(), 0)
            rivals: dict[Choice, Version] = {"first": settling.first, "second": settling.second}
            answers = QHBoxLayout()
            for place, (taken, version) in enumerate(rivals.items()):
                value = version.details.attributes.get(name, "")
                text = value or dispute.question.unset or "not set"
                is_held = held is not None and held.get(name, "") == value
                made = _option(text, f"{version.layer} says: {text}", place, is_held)
                self._connect(made, (name, taken), partial(settling.set_attribute, name, value))
                answers.addWidget(made, 1)
            grid.addLayout(answers, row, 1, 1, 3)

    def _connect(self, made: QPushButton, key: tuple[str, Choice], run: Callable[[], object]) -> None:
        made.clicked.connect(lambda: run())
        self.buttons[key] = made


def _option(text: str, tip: str, place: int, is_held: bool) -> QPushButton:
    """A button in its layer's colour, which stands out while the consensus holds what it gives."""
    made = QPushButton(text.replace("&", "&&"))
    made.setProperty("role", "primary" if is_held else "")
    made.setToolTip(plain_tip(tip))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    made.setStyleSheet("QPushButton { padding: 3px 2px; }")
    if place < len(COLOURS):
        made.setIcon(icon("circle-medium", COLOURS[place]))
    return made
