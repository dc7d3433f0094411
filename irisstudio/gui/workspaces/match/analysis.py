"""Comparing the pair on screen: the distance at every step of a drag, and the slower findings once it rests."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from irisstudio.core.diagnosis.causes import Diagnosis, diagnose
from irisstudio.core.diagnosis.study import Study
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Comparison, Matcher, compare
from irisstudio.gui.model.document import Document
from irisstudio.gui.model.session import Session
from irisstudio.workflows.pairs.explain import study_pair
from irisstudio.workflows.pairs.second_opinion import with_label_checked


class Analysis(QObject):
    restarted = Signal()
    """`diagnosis` and the verdicts are out of date."""
    studied = Signal()
    """There is a new `study`, or else a `problem`."""
    rested = Signal()
    """The study is of the pair as it stands, with no drag under way."""
    diagnosed = Signal(object)
    judged = Signal(str, object)
    """A matcher's name and its `Comparison`, or None if it could not run."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._worker = session, session.workers.matcher
        self.documents: list[Document] = []
        self.matcher_name = MATCHERS.default
        self.settings: dict[str, dict[str, object]] = {name: {} for name in MATCHERS}
        self.matcher: Matcher | None = None
        self.study: Study | None = None
        self.diagnosis: Diagnosis | None = None
        self.problem = ""

    @property
    def same_eye(self) -> bool | None:
        """What the labels say, if both images have one."""
        a, b = (document.image.eye for document in self.documents)
        return a == b if a and b else None

    @property
    def is_dragging(self) -> bool:
        return any(document.is_dragging for document in self.documents)

    def bind(self, documents: list[Document]) -> None:
        """Follow a pair; or none, while the workspace is hidden."""
        for document in set(self.documents):
            document.analysed.disconnect(self.restart)
        self.documents = documents
        for document in set(documents):
            document.analysed.connect(self.restart)
        self._fail("")
        self.restart()

    def restart(self) -> None:
        for task in ("diagnosis", *MATCHERS):
            self._worker.forget((self, task))
        self.diagnosis = None
        self.restarted.emit()
        documents, name = self.documents, self.matcher_name
        eyes = [document.eye for document in documents if document.eye]
        if len(eyes) < 2:
            self._worker.forget(self)
            problems = (f"{side}: {each.problem}" for side, each in zip("AB", documents, strict=False) if each.problem)
            self._fail("\n".join(problems))
            return
        create = self._maker(name)

        def work() -> tuple[Matcher, Study]:
            study = study_pair(matcher := create(), *eyes)
            _ = study.heatmaps, study.facts
            return matcher, study

        def show(result: tuple[Matcher, Study]) -> None:
            if documents is self.documents and name == self.matcher_name and all(each.eye for each in documents):
                self._show(*result)

        self._worker.run(work, show, key=self, live=self.is_dragging, on_error=self._fail)

    def _maker(self, name: str) -> "partial[Matcher]":
        """Creating a matcher imports its kernels, which is for the worker to do."""
        return partial(MATCHERS.create, name, dict(self.settings[name]), self._session.model.models)

    def _fail(self, problem: str) -> None:
        self.study, self.problem = None, problem or "Comparing…"
        self.studied.emit()

    def _show(self, matcher: Matcher, study: Study) -> None:
        self.matcher, self.study = matcher, study
        self.studied.emit()
        pairs = zip(self.documents, study.eyes, strict=True)
        if self.is_dragging or any(document.eye is not eye for document, eye in pairs):
            return
        self._diagnose(matcher, *study.eyes)
        for name in MATCHERS:
            self._judge(name, *study.eyes)
        self.rested.emit()

    def _diagnose(self, matcher: Matcher, a: Eye, b: Eye) -> None:
        session, same_eye, (first, second) = self._session, self.same_eye, self.documents
        mates = session.model.dataset().subset(
            session.model.images[name] for name in session.model.mates(first.name) if name != second.name
        )

        def work() -> Diagnosis:
            found = diagnose(matcher, a, b, same_eye)
            session.model.wait_until_saved()
            return with_label_checked(found, matcher, a, b, mates) if same_eye else found

        self._worker.run(work, self._show_diagnosis, key=(self, "diagnosis"))

    def _show_diagnosis(self, diagnosis: Diagnosis) -> None:
        self.diagnosis = diagnosis
        self.diagnosed.emit(diagnosis)

    def _judge(self, name: str, a: Eye, b: Eye) -> None:
        create = self._maker(name)

        def tell(result: Comparison | None) -> None:
            self.judged.emit(name, result)

        self._worker.run(lambda: compare(create(), a, b), tell, key=(self, name), on_error=lambda _: tell(None))
