"""The comparison of the two chosen layers, kept up to date in the background."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from irisstudio.core.metrics.agreement import Kappa, Spread
from irisstudio.core.segmentation import MaskKind
from irisstudio.gui.model.jobs import LatestJob
from irisstudio.gui.model.session import Session
from irisstudio.project.records import DetailsChange, Edit, EntryChange, ItemChange, SettingChange
from irisstudio.workflows.projects.compare.result import LayerComparison
from irisstudio.workflows.projects.compare.run import compare_layers
from irisstudio.workflows.runtime.jobs import Job

TOO_FEW = (
    "Comparing takes two layers. Ctrl+R makes one of the segmenter's proposals. You can also merge another "
    "annotator's project (Layers menu), or import annotations (File menu)."
)


@dataclass(frozen=True)
class Compared:
    """A comparison with all that takes long to derive from it."""

    comparison: LayerComparison
    names: list[str]
    """Worst first."""
    rows: dict[str, int]
    """Each image's place in `names`."""
    spreads: dict[str, Spread]
    kappas: dict[str, Kappa]

    @classmethod
    def of(cls, comparison: LayerComparison) -> "Compared":
        names = comparison.names
        rows = {name: row for row, name in enumerate(names)}
        return cls(comparison, names, rows, comparison.spreads(), comparison.kappas())


class Standing(QObject):
    """It computes only when `renew` is called, which the workspace does while it is in front."""

    changed = Signal()
    began_again = Signal()
    """A whole new comparison arrived. It comes after `changed`."""
    outdated = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._model = session.model
        self._job = LatestJob(session.workers.jobs)
        self.layers = "", ""
        self.mask_kind: MaskKind = "iris"
        self.compared: Compared | None = None
        self.why_none = TOO_FEW
        self._is_stale = True
        self._edited: set[str] = set()
        """The images whose scores an edit has outdated."""
        self._model.edited.connect(self._note_edit)
        self._model.reloaded.connect(self._outdate)
        self._model.layers_changed.connect(self._outdate)

    def choose(self, layers: tuple[str, str], mask_kind: MaskKind) -> None:
        self.layers = layers
        self.mask_kind = mask_kind
        self._is_stale = True

    def renew(self) -> None:
        if self._is_stale:
            self._job.drop()
            self._is_stale = False
            self._edited = set()
            self._show_none("Comparing…" if all(self.layers) else TOO_FEW)
            if all(self.layers):
                self._start(None, None)
        elif self._edited and self.compared and not self._job.is_running:
            names = self._edited
            self._edited = set()
            self._start(self.compared.comparison, names)

    def _outdate(self) -> None:
        self._is_stale = True
        self.outdated.emit()

    def _note_edit(self, edit: Edit) -> None:
        for change in edit.changes:
            if isinstance(change, SettingChange):
                self._is_stale = True
            elif isinstance(change, ItemChange) or (
                isinstance(change, EntryChange | DetailsChange) and change.layer in self.layers
            ):
                self._edited.add(change.image)
        self.outdated.emit()

    def _start(self, earlier: LayerComparison | None, names: set[str] | None) -> None:
        """Compare all the images, or only these `names` of an `earlier` comparison."""
        layers = self.layers
        mask_kind = self.mask_kind

        compare = self._model.reading(
            lambda project, job: compare_layers(project, *layers, mask_kind=mask_kind, names=names, job=job)
        )

        def task(job: Job) -> Compared:
            found = compare(job)
            return Compared.of(earlier.updated(names, found) if earlier and names else found)

        def done(compared: Compared) -> None:
            self.compared = compared
            self.changed.emit()
            if earlier is None:
                self.began_again.emit()
            self.outdated.emit()  # edits may have come meanwhile

        def stopped() -> None:
            self._show_none("The comparison was stopped. Choose a layer to start it again.")

        self._job.start("Comparing layers", task, done, stopped)

    def _show_none(self, why: str) -> None:
        self.compared = None
        self.why_none = why
        self.changed.emit()
