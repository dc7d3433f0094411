"""Which two eyes are on screen, and in which version: the person's, a trial's, or another system's."""

from collections.abc import Mapping

from PySide6.QtCore import QObject, Signal

from irisstudio.core.segmentation import Segmentation
from irisstudio.gui.model.document import Document
from irisstudio.gui.model.session import Session
from irisstudio.gui.workspaces.match.fixed_document import FixedDocument, is_outside
from irisstudio.gui.workspaces.match.search_layer import SearchDocument
from irisstudio.project.records import Edit
from irisstudio.workflows.datasets.dataset import Dataset


class ChosenPair(QObject):
    """B follows the image list, and A stays until it is replaced. An image is never paired with itself."""

    changed = Signal()
    """`shown` holds other documents."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.chosen: list[Document] = []
        """A and B as the person's layer has them; A alone if there is no other image."""
        self.shown: list[Document] = []
        self.is_trial = False
        self._source: Dataset | None = None
        self._listed: Document | None = None
        """The list's current image when the pair was chosen."""

    @property
    def trials(self) -> list[SearchDocument]:
        return [each for each in self.shown if isinstance(each, SearchDocument)]

    def follow_list(self, *, keeps_a: bool) -> None:
        """The list's current image becomes B, or without `keeps_a` the A of a new pair."""
        current = self._session.current
        if current in self.chosen or (self.chosen and current is self._listed):
            if len(self.chosen) == 2:
                return
            keeps_a = False
            current = self.chosen[0]
        if keeps_a and self.chosen:
            self.choose(self.chosen[0], current)
        else:
            self.choose(current, self._partner_of(current))

    def _partner_of(self, document: Document) -> Document:
        """A mate, or else a neighbour in the list, or else any other image; or itself, if there is none."""
        session = self._session
        neighbours = session.navigation.neighbour(1), session.navigation.neighbour(-1)
        others = (*session.model.mates(document.name), *neighbours, *session.model.images)
        return session.documents.open(next((name for name in others if name != document.name), document.name))

    def choose(self, a: Document, b: Document) -> None:
        chosen = [a] if a is b else [a, b]
        if chosen != self.chosen:
            kept = {} if self.is_trial else dict(zip(self.chosen, self.shown, strict=True))
            self.chosen = chosen
            self.is_trial = False
            self._show(kept)
        self._listed = self._session.current

    def show(self, a: Document, b: Document) -> None:
        """Choose them, and bring the list to B."""
        self.choose(a, b)
        if not is_outside(b):
            self._session.navigation.select(b.name)
        self._listed = self._session.current

    def drop_if_gone(self) -> bool:
        """Forget the pair if one of its images has left the project."""
        images = self._session.model.images
        is_gone = any(each.name not in images for each in self.chosen if not is_outside(each))
        if is_gone:
            self.chosen = []
            self.is_trial = False
            self._show()
        return is_gone

    def set_trial(self, is_trial: bool) -> None:
        if is_trial != self.is_trial:
            self.is_trial = is_trial
            self._show()

    def try_out(self, side: int, segmentation: Segmentation) -> None:
        """Put suggested boundaries for A (0) or B (1) in a trial."""
        other_as_measured = self.shown[1 - side].segmentation
        self.set_trial(True)
        changes = [self.shown[side].change(segmentation, "proposed")]
        other = self.shown[1 - side]
        if isinstance(other, SearchDocument) and other.segmentation != other_as_measured:
            changes += other.discarded()  # an earlier trial, without which the suggestion was measured
        self._session.model.commit(Edit("Try a suggestion", tuple(changes)))

    def keep_trial(self) -> None:
        changes = tuple(change for trial in self.trials for change in trial.kept())
        self._end_trial(Edit("Keep the trial", changes))

    def discard_trial(self) -> None:
        changes = tuple(change for trial in self.trials for change in trial.discarded())
        self._end_trial(Edit("Discard the trial", changes))

    def _end_trial(self, edit: Edit) -> None:
        self.set_trial(False)
        self._session.model.commit(edit)

    def use_segmentations(self, source: Dataset | None) -> None:
        """Show another system's segmentations, which cannot be edited. None goes back to the person's."""
        if source is not self._source:
            self._source = source
            self.is_trial = False
            self._show()

    def _show(self, kept: Mapping[Document, Document] | None = None) -> None:
        """Show the chosen images. `kept` are the versions on screen that still hold, and need not be loaded again."""
        for trial in self.trials:
            trial.release()
        self.shown = [(kept or {}).get(each) or self._version_of(each) for each in self.chosen]
        self.changed.emit()

    def _version_of(self, document: Document) -> Document:
        if is_outside(document):
            return document
        if self._source:
            return FixedDocument(self._session, self._source, document.image, is_outside=False)
        return SearchDocument(document) if self.is_trial else document
