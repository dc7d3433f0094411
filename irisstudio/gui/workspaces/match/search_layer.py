"""Trying boundaries for a better match, in a layer apart from ground truth."""

from irisstudio.core.segmentation import Segmentation
from irisstudio.gui.model.document import Document
from irisstudio.project.records import Edit, Entry, EntryChange, Status

SEARCH_LAYER = "match search"


class SearchDocument(Document):
    """An image as the search layer has it, or else as `source` does. Its edits all go to the search layer."""

    def __init__(self, source: Document) -> None:
        super().__init__(source.model, source.workers, source.image, None)
        self.source = source
        self.eye = source.eye
        self.problem = source.problem
        source.changed.connect(self._follow)
        self.model.edited.connect(self._follow_edit)
        self._follow()

    def release(self) -> None:
        """Stop following the source."""
        self.source.changed.disconnect(self._follow)
        self.model.edited.disconnect(self._follow_edit)

    def _follow_edit(self, edit: Edit) -> None:
        if any(change.image == self.name for change in edit.changes):
            self._follow()

    def _follow(self) -> None:
        self.picture = self.source.picture
        self.proposal = self.source.entry
        self.is_loading = self.source.is_loading
        if self.pixels is None:
            self.eye, self.problem = None, self.source.problem
        self.set_own(self.model.layers.entry(self.name, SEARCH_LAYER))

    def change(self, segmentation: Segmentation, status: Status = "draft", *, assisted: bool = False) -> EntryChange:
        """Always `proposed`: what was moved to please a matcher is not ground truth."""
        entry = Entry("proposed", segmentation, self.entry.origin if self.entry else "", assisted=True)
        return EntryChange(self.name, SEARCH_LAYER, self.own, entry, "search")

    def discarded(self) -> tuple[EntryChange, ...]:
        return (EntryChange(self.name, SEARCH_LAYER, self.own, None, "search"),) if self.own else ()

    def kept(self) -> tuple[EntryChange, ...]:
        """The changes that move the trial into the person's layer, as a draft made with a distance in view."""
        if self.own is None or self.own.segmentation.problem():
            return ()
        return self.source.change(self.own.segmentation, assisted=True), *self.discarded()
