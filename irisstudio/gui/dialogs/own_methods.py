"""The user's own matchers and segmenters: adding them from a file, and loading them again after an edit."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.core.methods.registry import Registry
from irisstudio.core.segment import SEGMENTERS
from irisstudio.core.support.words import counted
from irisstudio.gui.dialogs.text import code_box
from irisstudio.gui.model.jobs import Jobs
from irisstudio.gui.preferences import preferences
from irisstudio.gui.widgets.basic import Dialog, button, label, row
from irisstudio.gui.widgets.table import TableView

REGISTRIES: dict[str, Registry[Any]] = {"matcher": MATCHERS, "segmenter": SEGMENTERS}
PREFERENCE = "own_methods"

Reference = tuple[str, str]
"""A kind of method, and where one is defined: `file.py`, `file.py:Class`, `module:Class` or `network.toml`."""


class OwnMethods(QObject):
    """They are remembered for the user and never in a project, so that opening a project runs nobody's code."""

    changed = Signal()
    failed = Signal(object)
    """An `IrisError`; a `MethodError` has the traceback."""
    said = Signal(str)

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self.references = _remembered()
        self.names: dict[Reference, list[str]] = {}
        """The methods that each reference has given."""
        self.problems: dict[Reference, IrisError] = {}
        if self.references:
            self._load(self.references)

    def add(self, kind: str, where: str) -> None:
        if (kind, where) not in self.references:
            self.references.append((kind, where))
            self._remember()
        self._load([(kind, where)])

    def remove(self, reference: Reference) -> None:
        self.references.remove(reference)
        self.problems.pop(reference, None)
        for name in self.names.pop(reference, []):
            REGISTRIES[reference[0]].remove(name)
        self._remember()
        self.changed.emit()

    def reload(self) -> None:
        if self.references:
            self._load(self.references, partial(self.said.emit, "Your own methods were loaded again."))
        else:
            self.said.emit("You have added no method of your own; see Edit › Your own methods.")

    def _remember(self) -> None:
        preferences().setValue(PREFERENCE, json.dumps(self.references))

    def _load(self, references: list[Reference], succeeded: Callable[[], object] = lambda: None) -> None:
        """Load these methods as a job, and note each one's names or its problem."""

        def finish(outcomes: dict[Reference, list[str] | IrisError]) -> None:
            for reference, outcome in outcomes.items():
                self.problems.pop(reference, None)
                if isinstance(outcome, IrisError):
                    self.problems[reference] = outcome
                else:
                    self.names[reference] = outcome
            self.changed.emit()
            if problems := [self.problems[each] for each in outcomes if each in self.problems]:
                self.failed.emit(problems[0])
            else:
                succeeded()

        wanted = list(references)
        self._jobs.start("Loading your methods", lambda job: {each: _try_loading(*each) for each in wanted}, finish)


def _try_loading(kind: str, where: str) -> list[str] | IrisError:
    try:
        return REGISTRIES[kind].add(where)
    except IrisError as error:
        return error


def _remembered() -> list[Reference]:
    try:
        stored = json.loads(str(preferences().value(PREFERENCE, "[]")))
        return [(kind, str(where)) for kind, where in stored if kind in REGISTRIES]
    except (ValueError, TypeError):
        return []


class OwnMethodsDialog(Dialog):
    def __init__(self, parent: QWidget, methods: OwnMethods) -> None:
        self._methods = methods
        self.table = TableView({"Defined in": "", "Kind": "s", "Offered as": "s"})
        self.where = QLineEdit(placeholderText="file.py, file.py:Class, module:Class or network.toml")
        self.traceback = code_box()
        self.add_matcher = button("Add a matcher", partial(self._add, "matcher"))
        self.add_segmenter = button("Add a segmenter", partial(self._add, "segmenter"))
        self.remove = button("Remove", self._remove)
        browse = button("Browse…", self._browse)
        again = button("Load all again", methods.reload)
        for each in (self.add_matcher, self.add_segmenter, self.remove, browse, again):
            each.setAutoDefault(False)
        about = (
            "Your own matchers appear in Match and Evaluate, and your segmenters in Annotate, in every project. "
            "Adding one runs its file, so add only code that you trust."
        )
        super().__init__(
            parent,
            "Your own methods",
            label(about, "faint"),
            row(self.where, browse),
            row(self.add_matcher, self.add_segmenter, None, self.remove, again),
            self.table,
            self.traceback,
        )
        self.resize(760, 480)
        self.table.picked.connect(self._show_problem)
        methods.changed.connect(self._list)
        self._list()

    def _browse(self) -> None:
        kinds = "Python files and networks (*.py *.toml);;All files (*)"
        if chosen := QFileDialog.getOpenFileName(self, "The file that defines the method", "", kinds)[0]:
            self.where.setText(chosen)

    def _add(self, kind: str) -> None:
        if not self.where.text().strip():
            self._browse()
        if where := self.where.text().strip():
            self._methods.add(kind, where)
            self.where.clear()

    def _remove(self) -> None:
        self._methods.remove(self._methods.references[self.table.currentIndex().row()])

    def _list(self) -> None:
        methods = self._methods
        self.table.set_rows([(where, kind, self._state((kind, where))) for kind, where in methods.references])
        self.remove.setEnabled(bool(methods.references))
        self.traceback.hide()
        failing = [index for index, each in enumerate(methods.references) if each in methods.problems]
        self.table.selectRow(failing[-1] if failing else len(methods.references) - 1)

    def _state(self, reference: Reference) -> str:
        names = self._methods.names.get(reference, [])
        if reference in self._methods.problems:
            return "Failed; the last version stays in use" if names else "Missing"
        return ", ".join(names) if len(names) < 4 else counted(len(names), reference[0])

    def _show_problem(self, index: int) -> None:
        problem = self._methods.problems.get(self._methods.references[index])
        self.traceback.setVisible(problem is not None)
        self.traceback.setPlainText(f"{problem}\n\n{getattr(problem, 'traceback', '')}".strip())
