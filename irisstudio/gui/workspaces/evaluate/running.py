"""Running the evaluation and the audit, and knowing when their results are out of date."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from irisstudio.core.support.words import counted
from irisstudio.gui.model.jobs import LatestJob
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.worker import await_kernels
from irisstudio.gui.workspaces.evaluate.building import Builder
from irisstudio.gui.workspaces.evaluate.options import OptionsForm
from irisstudio.gui.workspaces.evaluate.results import Results, evaluate_choices, lay_out
from irisstudio.gui.workspaces.evaluate.system_list import SystemList
from irisstudio.project.records import Edit, PatchChange
from irisstudio.workflows.audit.run import Audit, audit
from irisstudio.workflows.evaluation.plan import Plan, Trials
from irisstudio.workflows.runtime.jobs import Job

QUICK_PAIRS = 5_000_000  # up to here, an edit brings the results up to date unasked


class Runner(QObject):
    evaluated = Signal()
    audited = Signal()
    outdated = Signal()
    started = Signal()
    stopped = Signal()
    """An evaluation failed or was cancelled."""

    def __init__(self, session: Session, systems: SystemList, options: OptionsForm, workspace: QWidget) -> None:
        super().__init__(workspace)
        self._session = session
        self._workspace = workspace
        self._systems = systems
        self._options = options
        self.results: Results | None = None
        self.audit: Audit | None = None
        self._job = LatestJob(session.workers.jobs)
        self._has_run = False
        self._follows_edits = False
        self._version = 0
        """Counts the changes, other than to the list of systems, that could alter the results."""
        self._evaluated_version = 0
        systems.changed.connect(self._follow_systems)
        options.changed.connect(self._follow_options)
        session.model.edited.connect(self._follow_edit)
        session.model.reloaded.connect(self._follow_reload)

    @property
    def is_labelled(self) -> bool:
        return Trials(list(self._session.model.images.values()), Plan()).is_labelled

    @property
    def is_running(self) -> bool:
        return self._job.is_running

    @property
    def is_stale(self) -> bool:
        has_other_systems = self.results is not None and self.results.choices is not self._systems.choices
        return has_other_systems or self._evaluated_version != self._version

    def evaluate(self) -> None:
        """Evaluate every system in the list, as a job."""
        if not self.is_labelled:
            self.results = None
            self.evaluated.emit()
            self._session.said.emit("Error rates need eye labels.")
            return
        builder = Builder(self._session)
        choices = self._systems.choices
        options = self._options.options()

        def work(job: Job) -> Results:
            await_kernels(job)
            return evaluate_choices(choices, builder, options, job)

        def tell(results: Results) -> None:
            compared = sum(each.compared for each in results.evaluations)
            self._session.said.emit(f"Evaluated; {counted(compared, 'comparison was', 'comparisons were')} new.")

        self._start(work, tell)

    def _start(self, work: Callable[[Job], Results], then: Callable[[Results], object] = lambda _: None) -> None:
        version = self._version

        def done(results: Results) -> None:
            self.results = results
            self._evaluated_version = version
            self._follows_edits = all(each.trials.total <= QUICK_PAIRS for each in results.evaluations)
            self.evaluated.emit()
            then(results)

        self._has_run = True
        self._follows_edits = False
        self._job.start("Evaluating", work, done, self.stopped.emit)
        self.started.emit()

    def run_audit(self) -> None:
        dataset = self._session.model.dataset()

        def work(job: Job) -> Audit:
            await_kernels(job)
            return audit(dataset, None, job)

        def done(found: Audit) -> None:
            self.audit = found
            self.audited.emit()

        self._session.workers.jobs.start("Auditing", work, done)

    def catch_up(self) -> None:
        """Evaluate again if that is due, and will be quick."""
        if self._follows_edits and self.is_stale:
            self.evaluate()

    def _outdate(self) -> None:
        self._version += 1
        self.outdated.emit()

    def _follow_edit(self, edit: Edit) -> None:
        if not all(isinstance(change, PatchChange) for change in edit.changes):
            self._outdate()
            if self._workspace.isVisible():
                self.catch_up()

    def _follow_reload(self) -> None:
        """Mark the results as out of date, since the whole project was read again."""
        self._follows_edits = False
        self._outdate()

    def _follow_options(self) -> None:
        self._outdate()
        if self._has_run:
            self.evaluate()

    def _follow_systems(self) -> None:
        """New names or a new order need no new comparisons."""
        choices = self._systems.choices
        is_current = self._evaluated_version == self._version
        self.outdated.emit()
        if self.results and is_current and (evaluations := self.results.reusable_for(choices)):
            self._start(lambda job: lay_out(choices, evaluations, {}, job))
        elif self._has_run or choices[self._systems.current].scores:
            self.evaluate()
