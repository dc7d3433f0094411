"""The rest of the project as the chosen matcher sees it: the distributions, and A's nearest impostors."""

from PySide6.QtCore import QObject, Signal

from irisstudio.core.diagnosis.study import Distributions
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Matcher
from irisstudio.formats.listing import ImageRef
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.workers import LatestJob
from irisstudio.project.records import Edit, EntryChange, ImageChange
from irisstudio.workflows.pairs.explain import Survey, survey

KEPT_SURVEYS = 3


class Population(QObject):
    """Works as a job that can be cancelled, on a sample of a big project unless all of it is asked for."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.nearest: list[tuple[str, float]] = []
        self._surveys: dict[Matcher, Survey] = {}
        self._outdated: set[Matcher] = set()
        self._matcher: Matcher | None = None
        self._probe: tuple[ImageRef, Eye] | None = None
        self._job = LatestJob(session.workers.jobs)
        self._whole = False
        session.model.edited.connect(self._note_edit)
        session.model.reloaded.connect(self._forget)

    @property
    def _survey(self) -> Survey | None:
        return self._surveys.get(self._matcher) if self._matcher else None

    def distributions_of(self, matcher: Matcher | None) -> Distributions | str:
        """Or why there are none."""
        if matcher not in self._surveys:
            return self.scope if matcher == self._matcher else ""
        found = self._surveys[matcher].distributions
        return found if len(found.genuine) + len(found.impostor) else "Label the images by eye to see this."

    @property
    def scope(self) -> str:
        if self._survey is None:
            return (
                "Comparing the project's images…"
                if self._job.is_running
                else "The project's images have not been compared."
            )
        seen, total = len(self._survey.encoded.images), len(self._session.model.images)
        if seen < total:
            return f"In a sample of {seen:,} of the {total:,} images. Shift+F searches them all."
        return f"Among all {total:,} images."

    def follow(self, matcher: Matcher, image: ImageRef, eye: Eye) -> None:
        """Find what is missing for this matcher and this image A."""
        if (matcher, (image, eye)) != (self._matcher, self._probe):
            if matcher != self._matcher:
                self.stop()
            self._matcher, self._probe, self.nearest = matcher, (image, eye), []
            self._find_nearest()
        if not self._job.is_running and (self._survey is None or matcher in self._outdated):
            self._start()
        self.changed.emit()

    def search_all(self) -> None:
        self._whole = True
        self._start()

    def stop(self) -> None:
        self._job.drop()

    def _start(self) -> None:
        matcher, dataset, whole = self._matcher, self._session.model.dataset(), self._whole
        if matcher is None:
            return

        def keep(found: Survey) -> None:
            self._surveys.pop(matcher, None)
            self._surveys = dict([*self._surveys.items(), (matcher, found)][-KEPT_SURVEYS:])
            self._find_nearest()
            self.changed.emit()

        def stopped() -> None:
            self._whole = False  # a search of everything that was cancelled is not started again
            self.changed.emit()

        self._outdated.discard(matcher)
        self._job.start("Placing the pair", lambda job: survey(dataset, matcher, job, whole=whole), keep, stopped)

    def _find_nearest(self) -> None:
        self._session.workers.jobs.worker.forget(self)
        if (found := self._survey) and (probe := self._probe):
            self._session.workers.jobs.worker.run(lambda: found.nearest(*probe), self._show_nearest, key=self)

    def _show_nearest(self, nearest: list[tuple[str, float]]) -> None:
        self.nearest = nearest
        self.changed.emit()

    def _note_edit(self, edit: Edit) -> None:
        for change in edit.changes:
            if isinstance(change, ImageChange) or (isinstance(change, EntryChange) and change.kind != "search"):
                self._outdated.update(self._surveys)

    def _forget(self) -> None:
        self.stop()
        self._surveys, self._matcher, self._probe, self.nearest = {}, None, None, []
