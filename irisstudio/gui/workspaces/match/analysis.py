"""Comparing the pair on screen: the distance at every step of a drag, and the slower findings once it rests."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from irisstudio.core.arrays import is_large
from irisstudio.core.diagnosis.reasoning import Diagnosis
from irisstudio.core.diagnosis.study import Study
from irisstudio.core.diagnosis.verdict import Verdict
from irisstudio.core.errors import IrisError, MethodError
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Comparison, Matcher, compare
from irisstudio.core.models import Models
from irisstudio.gui.model.document import Document
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.systems import EvaluatedSystem
from irisstudio.gui.workspaces.match.fixed_document import is_outside
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.pairs.diagnose import diagnose
from irisstudio.workflows.pairs.explain import study_pair
from irisstudio.workflows.runtime.warmup import is_compiled


@dataclass(frozen=True)
class Problem:
    """Why there is no study."""

    text: str
    title: str
    traceback: str = ""


WAITING = Problem("", "Comparing…")
COMPILING = Problem("The matchers are being compiled. That happens only once, and takes under a minute.", "Preparing…")
ALONE = Problem("Add a second image to the project, or search a folder for this one.", "One image")


@dataclass(frozen=True, eq=False)
class _Outcome:
    matcher: Matcher | None
    """None if it could not be created."""
    probe: Eye
    found: Study | Problem | None
    """None if there is no B."""


class Analysis(QObject):
    restarted = Signal()
    """`diagnosis` and the other matchers' verdicts are out of date."""
    studied = Signal()
    """There is a new `study`, or else a `problem`."""
    rested = Signal()
    """`matcher`, `probe` and any study are of the pair as it stands, with no drag under way."""
    diagnosed = Signal(object)
    judged = Signal(str, object)
    """A matcher's name and its `Comparison`, or None if it could not run."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._worker = session.workers.matcher
        self.documents: list[Document] = []
        """A and B; or one image alone; or none, while the workspace is hidden."""
        self.system: EvaluatedSystem | None = None
        """Set while the pair is shown with another system's segmentations, models or scores."""
        self.matcher_name = MATCHERS.default
        self.settings: defaultdict[str, dict[str, object]] = defaultdict(dict)
        """By the matcher's name."""
        self.matcher: Matcher | None = None
        self.probe: Eye | None = None
        """A, with the models in use. It can be searched for even if there is no B to compare it with."""
        self.study: Study | None = None
        self.diagnosis: Diagnosis | None = None
        self.problem = WAITING

    @property
    def same_eye(self) -> bool | None:
        """What the labels say, if both images have one. Another gallery's labels say nothing of this project's."""
        labels = [document.image.eye for document in self.documents if not is_outside(document)]
        return labels[0] == labels[1] if len(labels) == 2 and all(labels) else None

    @property
    def is_dragging(self) -> bool:
        return any(document.is_dragging for document in self.documents)

    @property
    def models(self) -> Models:
        return self.system.dataset.models if self.system else self._session.model.models

    def dataset(self) -> Dataset:
        return self.system.dataset if self.system else self._session.model.dataset()

    @property
    def loaded_verdict(self) -> Verdict | None:
        """That of the scores from a file, if those are the system in view."""
        if not (self.system and self.system.loaded and len(self.documents) == 2):
            return None
        a, b = ("" if is_outside(each) else each.name for each in self.documents)
        return self.system.loaded.verdict(a, b)

    def bind(self, documents: list[Document]) -> None:
        for document in self.documents:
            document.analysed.disconnect(self.restart)
        self.documents = documents
        for document in documents:
            document.analysed.connect(self.restart)
        self.probe = None
        self._fail(_waiting())
        self.restart()

    def restart(self) -> None:
        """Drop what was found about the pair, and compare it again on the matcher's thread."""
        for task in ("diagnosis", *(("verdict", name) for name in MATCHERS)):
            self._worker.forget((self, task))
        self.diagnosis = None
        self.restarted.emit()
        documents = self.documents
        name = self.matcher_name
        eyes = self._eyes()
        if len(eyes) < 2:
            self._worker.forget(self)
            self._fail(self._why_no_pair())
        if not eyes:
            self.probe = None
            return

        def show(outcome: _Outcome) -> None:
            if documents is self.documents and name == self.matcher_name and len(self._eyes()) == len(eyes):
                self._show(outcome, eyes)

        # A user's matcher may be explained by hiding parts of the strip, which is too slow to follow a drag.
        explain = name in MATCHERS.built_in or not self.is_dragging
        work = partial(_study, self._maker(name), eyes, self.models, explain)
        self._worker.run(work, show, key=self, live=self.is_dragging)

    def _eyes(self) -> list[Eye]:
        """A's and B's, or A's alone, or none."""
        eyes = [document.eye for document in self.documents if document.eye]
        return eyes if eyes and self.documents[0].eye else []

    def _why_no_pair(self) -> Problem:
        if len(self.documents) == 1:
            return ALONE
        reasons = [f"{side}: {each.problem}" for side, each in zip("AB", self.documents, strict=False) if each.problem]
        return Problem("\n".join(reasons), "Undecided") if reasons else _waiting()

    def _maker(self, name: str) -> "partial[Matcher]":
        """Creating a matcher imports its kernels, which is for the worker to do."""
        return partial(_create, name, dict(self.settings[name]), self.models)

    def _fail(self, problem: Problem) -> None:
        self.study = None
        self.problem = problem
        self.studied.emit()

    def _show(self, outcome: _Outcome, eyes: list[Eye]) -> None:
        self.matcher = outcome.matcher
        self.probe = outcome.probe
        if isinstance(outcome.found, Problem):
            self._fail(outcome.found)
            return
        self.study = outcome.found
        self.studied.emit()
        if self.matcher and not self.is_dragging and self._eyes() == eyes:
            if self.study:
                self._diagnose(self.matcher, *self.study.eyes)
            self.rested.emit()

    def _diagnose(self, matcher: Matcher, a: Eye, b: Eye) -> None:
        """Start the search for why the pair fails, on the matcher's thread."""
        model = self._session.model
        same_eye = self.same_eye
        dataset = self.dataset()
        first, second = self.documents
        may_read_others = not is_large(a.image.shape)
        mate_names = model.mates(first.name) if same_eye and may_read_others else []
        mates = dataset.subset(model.images[name] for name in mate_names if name != second.name)
        peers = dataset if may_read_others and not (is_outside(first) or is_outside(second)) else None

        def work() -> Diagnosis:
            model.wait_until_saved()
            return diagnose(a, b, matcher, same_eye=same_eye, mates=mates, peers=peers)

        def explain_failure(problem: str) -> None:
            if self.study:
                self._show_diagnosis(Diagnosis(self.study.comparison, (), f"The search for causes stopped. {problem}"))

        self._worker.run(work, self._show_diagnosis, key=(self, "diagnosis"), on_error=explain_failure)

    def _show_diagnosis(self, diagnosis: Diagnosis) -> None:
        self.diagnosis = diagnosis
        self.diagnosed.emit(diagnosis)

    def ask_every_matcher(self) -> None:
        """`judged` follows for each."""
        for name in MATCHERS if self.study else ():
            self._judge(name)

    def _judge(self, name: str) -> None:
        assert self.study
        create = self._maker(name)
        eyes = self.study.eyes

        def tell(result: Comparison | None) -> None:
            self.judged.emit(name, result)

        key = self, ("verdict", name)
        self._worker.run(lambda: compare(create(), *eyes), tell, key=key, on_error=lambda _: tell(None))


def _waiting() -> Problem:
    return WAITING if is_compiled() else COMPILING


def _create(name: str, settings: dict[str, object], models: Models) -> Matcher:
    """Make a matcher. A setting is left out if the user's file, since reloaded, no longer has it."""
    known = MATCHERS[name].settings
    return MATCHERS.create(name, {key: value for key, value in settings.items() if key in known}, models)


def _study(create: "partial[Matcher]", eyes: list[Eye], models: Models, explain: bool) -> _Outcome:
    """For the worker. It also works out what the views will ask for."""
    probe, *others = (eye if eye.models == models else eye.with_models(models) for eye in eyes)
    matcher = None
    try:
        matcher = create()
        if not others:
            return _Outcome(matcher, probe, None)
        pair = probe, others[0]
        study = study_pair(matcher, *pair) if explain else Study(pair, compare(matcher, *pair))
        _ = study.maps, study.facts, study.is_one_picture
    except IrisError as error:
        traceback = error.traceback if isinstance(error, MethodError) else ""
        return _Outcome(matcher, probe, Problem(str(error), "Error", traceback))
    return _Outcome(matcher, probe, study)
