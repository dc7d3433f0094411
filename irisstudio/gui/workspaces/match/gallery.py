"""Many images as the chosen matcher sees them: their distances among themselves, and those most like A."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from irisstudio.core.arrays import is_large
from irisstudio.core.diagnosis.study import Distributions
from irisstudio.core.match.base import Matcher
from irisstudio.core.support.words import counted
from irisstudio.gui.model.jobs import LatestJob
from irisstudio.gui.model.session import Session
from irisstudio.project.records import Edit, EntryChange, ImageChange
from irisstudio.workflows.datasets.dataset import Dataset, open_dataset
from irisstudio.workflows.pairs.search import Candidate
from irisstudio.workflows.pairs.survey import Probe, Survey, survey
from irisstudio.workflows.runtime.jobs import Job

KEPT_SURVEYS = 3


@dataclass(frozen=True)
class _Nearest:
    candidates: list[Candidate]
    impostors: list[str]


class Gallery(QObject):
    """Works as a job that can be cancelled. A big project is sampled, unless all of it is asked for."""

    changed = Signal()
    ranked = Signal()
    """There are new `candidates`."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.source: Dataset | Path | None = None
        """None is the project as the window shows it, and a path is a folder, a list or a project besides."""
        self.candidates: list[Candidate] = []
        self.impostors: list[str] = []
        self._surveys: dict[Matcher, Survey] = {}
        self._outdated: set[Matcher] = set()
        self._matcher: Matcher | None = None
        self._probe: Probe | None = None
        self._job = LatestJob(session.workers.jobs)
        self._whole = False
        self._gave_up = False
        """After an error or a cancel, it waits to be asked again."""
        session.model.edited.connect(self._note_edit)
        session.model.reloaded.connect(self.forget)
        session.model.items_changed.connect(lambda: self._outdated.update(self._surveys))

    @property
    def survey(self) -> Survey | None:
        return self._surveys.get(self._matcher) if self._matcher else None

    def use(self, source: Dataset | Path | None) -> None:
        if source is not self.source:
            self.source = source
            self._whole = isinstance(source, Path)
            self.forget()

    def distributions_of(self, matcher: Matcher | None) -> Distributions | str:
        """Or why there are none."""
        if matcher not in self._surveys:
            return self.scope if matcher == self._matcher else ""
        found = self._surveys[matcher].distributions
        return found if len(found.genuine) + len(found.impostor) else "Label the images by eye to see this."

    @property
    def scope(self) -> str:
        """What has been searched, as a sentence."""
        where = f"'{self.source.name}'" if isinstance(self.source, Path) else "the project"
        if (found := self.survey) is None:
            return f"Searching {where}…" if self._job.is_running else f"The images of {where} have not been searched."
        seen, total = len(found.encoded.images), len(found.dataset.images)
        failed = f" {len(found.encoded.failures):,} of them could not be compared." if found.encoded.failures else ""
        if seen < total:
            return f"Among a sample of {seen:,} of the {total:,} images of {where}.{failed}"
        return f"Among the {counted(total, 'image')} of {where}.{failed}"

    def follow(self, matcher: Matcher, probe: Probe) -> None:
        """Find what is missing for this matcher and this image A."""
        if matcher != self._matcher:
            self.stop()
            self._gave_up = False
        if (matcher, probe) != (self._matcher, self._probe):
            self._matcher = matcher
            self._probe = probe
            self.candidates = []
            self.impostors = []
            self._rank()
        is_missing = self.survey is None or matcher in self._outdated
        may_start = self._whole or not is_large(probe.eye.image.shape)  # many of those take minutes to read
        if is_missing and may_start and not self._job.is_running and not self._gave_up:
            self._start()
        self.changed.emit()

    def search_all(self) -> None:
        self._whole = True
        self._start()
        self.changed.emit()

    def stop(self) -> None:
        """Stop the search, and let go of the probe, whose image may be large."""
        self._job.drop()
        self._probe = None

    def forget_probe(self) -> None:
        self._session.workers.jobs.worker.forget(self)
        self._probe = None
        self.candidates = []
        self.impostors = []

    def forget(self) -> None:
        self.stop()
        self.forget_probe()
        self._surveys = {}
        self._outdated = set()
        self._matcher = None

    def _start(self) -> None:
        """Encode the gallery's images for the present matcher, as a job."""
        matcher = self._matcher
        whole = self._whole
        if matcher is None:
            return
        source = self.source or self._session.model.dataset()
        models = self._session.model.models.chosen

        def work(job: Job) -> Survey:
            dataset = open_dataset(source, models=models).sparing() if isinstance(source, Path) else source
            return survey(dataset, matcher, job, whole=whole)

        def keep(found: Survey) -> None:
            self._surveys.pop(matcher, None)
            self._surveys = dict([*self._surveys.items(), (matcher, found)][-KEPT_SURVEYS:])
            self._rank()
            self.changed.emit()

        def stopped() -> None:
            self._gave_up = True
            self._whole = isinstance(source, Path)
            self.changed.emit()

        self._gave_up = False
        self._outdated.discard(matcher)
        self._job.start("Searching", work, keep, stopped)

    def _rank(self) -> None:
        worker = self._session.workers.jobs.worker
        worker.forget(self)
        if (found := self.survey) and (probe := self._probe):
            worker.run(lambda: _Nearest(found.candidates(probe), found.nearest_impostors(probe)), self._show, key=self)

    def _show(self, nearest: _Nearest) -> None:
        self.candidates = nearest.candidates
        self.impostors = nearest.impostors
        self.changed.emit()
        self.ranked.emit()

    def _note_edit(self, edit: Edit) -> None:
        if isinstance(self.source, Path):
            return
        for change in edit.changes:
            if isinstance(change, ImageChange) or (isinstance(change, EntryChange) and change.kind != "search"):
                self._outdated.update(self._surveys)
