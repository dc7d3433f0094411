"""An open image, edited in a layer that is not the person's own: the consensus of two annotators."""

from irisstudio.gui.model.document import Document
from irisstudio.project.records import Edit, EntryChange


class LayerDocument(Document):
    """It shares the pixels of the image's own document, and has no proposal but what its holder gives it."""

    def __init__(self, source: Document, layer: str) -> None:
        super().__init__(source.model, source.workers, source.image, source.model.layers.entry(source.name, layer))
        self.source = source
        self._layer = layer
        source.changed.connect(self._follow_source)
        self.model.edited.connect(self._follow_edit)
        self.model.reloaded.connect(self._read_entry)
        self._follow_source()

    @property
    def layer(self) -> str:
        return self._layer

    @property
    def segmenter(self) -> None:
        """A machine must not redraw the parts that were just taken from people's versions."""
        return None

    def refresh(self) -> None:
        """Nothing shows its strip, so no `eye` is computed."""
        self.changed.emit()

    def _follow_source(self) -> None:
        self.picture = self.source.picture
        self.problem = self.source.problem
        self.is_loading = self.source.is_loading
        self.changed.emit()

    def _follow_edit(self, edit: Edit) -> None:
        for change in edit.changes:
            if isinstance(change, EntryChange) and (change.image, change.layer) == (self.name, self.layer):
                self.set_own(change.after)

    def _read_entry(self) -> None:
        self.replace_own(self.model.layers.entry(self.name, self.layer))
        self.changed.emit()
