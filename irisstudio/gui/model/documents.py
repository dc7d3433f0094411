"""The images that are open: one `Document` each, kept in step with the project."""

from collections import deque
from collections.abc import Iterable
from weakref import WeakValueDictionary

from PySide6.QtCore import QObject, Signal

from irisstudio.gui.model.document import Document
from irisstudio.gui.model.project_model import ProjectModel
from irisstudio.gui.model.workers import Workers
from irisstudio.project.records import DetailsChange, Edit, Entry, EntryChange, ImageChange, ItemChange

KEPT_OPEN = 10
SPARE_PIXELS = 120_000_000
"""Bytes of pixels that are kept for images out of view, to go back to or to come next."""


class Documents(QObject):
    loaded = Signal()

    def __init__(self, model: ProjectModel, workers: Workers, parent: QObject) -> None:
        super().__init__(parent)
        self._model = model
        self._workers = workers
        self._alive: WeakValueDictionary[str, Document] = WeakValueDictionary()
        self._recent: deque[Document] = deque()
        self._in_view: dict[object, set[str]] = {}
        model.edited.connect(self._follow_edit)
        model.entries_replaced.connect(self._read_entries)
        model.reloaded.connect(self._reload)

    def open(self, name: str) -> Document:
        """The image's one `Document`, which lives while it is recent or someone holds it."""
        document = self._alive.get(name)
        if document is None:
            document = Document(self._model, self._workers, self._model.images[name], self._own_entry(name))
            self._alive[name] = document
            document.loaded.connect(self._keep_within_memory)
            document.loaded.connect(self.loaded)
            document.load()
        elif document.is_unloaded:
            document.load()
        if document in self._recent:
            self._recent.remove(document)
        self._recent.append(document)
        if len(self._recent) > KEPT_OPEN:
            self._drop_oldest()
        return document

    def keep_in_view(self, viewer: object, names: Iterable[str]) -> None:
        """Keep these images' pixels in memory, however large, until the same `viewer` names others."""
        self._in_view[viewer] = {name for name in names if name in self._model.images}
        self._keep_within_memory()
        for name in self._in_view[viewer]:
            self.open(name)

    def _keep_within_memory(self) -> None:
        in_view = set().union(*self._in_view.values())
        room = SPARE_PIXELS
        for document in dict.fromkeys([*reversed(self._recent), *self._alive.values()]):
            if document.picture and document.name not in in_view:
                if document.picture.bytes_read > room:
                    document.unload()
                else:
                    room -= document.picture.bytes_read

    def close(self) -> None:
        """Let go of the pixels, even if something still holds a document."""
        for document in self._alive.values():
            document.picture = None
            document.eye = None

    def _own_entry(self, name: str) -> Entry | None:
        return self._model.layers.entry(name, self._model.layer) if name in self._model.statuses else None

    def _drop_oldest(self) -> None:
        """Let go of the oldest recent image. If it has not loaded yet it never does, unless a view waits for it."""
        name = self._recent[0].name
        was_loading = self._recent[0].is_loading and not self._recent[0].is_unloaded
        self._recent.popleft().stop_loading()
        if was_loading and (held := self._alive.get(name)):
            held.load()

    def _in_project(self) -> list[Document]:
        return [document for document in self._alive.values() if document.name in self._model.images]

    def _follow_edit(self, edit: Edit) -> None:
        """Bring each open document that an edit touches up to date."""
        shown_layers = self._model.sources().layers
        for change in edit.changes:
            document = self._alive.get(change.image)
            if document is None:
                continue
            match change:
                case EntryChange(_, layer, _, entry) if layer == self._model.layer:
                    document.set_own(entry)
                case EntryChange(_, layer) if layer in shown_layers:
                    document.load()
                case ItemChange(_, None, item) if item:
                    document.load()
                case DetailsChange() | ImageChange():
                    document.refresh()

    def _read_entries(self) -> None:
        for document in self._in_project():
            document.replace_own(self._own_entry(document.name))

    def _reload(self) -> None:
        for document in self._in_project():
            document.reload()
