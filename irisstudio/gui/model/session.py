"""The open project as the window sees it: the one place where edits happen and are announced."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from weakref import WeakValueDictionary

from PySide6.QtCore import QObject, QTimer, Signal

from irisstudio.core.errors import IrisError
from irisstudio.core.models import Models
from irisstudio.formats.listing import ImageRef
from irisstudio.gui.model.document import Document
from irisstudio.gui.model.saver import Saver
from irisstudio.gui.model.workers import Jobs, Worker
from irisstudio.project.records import Change, Edit, Entry, EntryChange, ImageChange, LayerKind, PatchChange
from irisstudio.project.store import Project
from irisstudio.workflows.dataset import Dataset, project_dataset
from irisstudio.workflows.runtime.jobs import single_threaded_libraries

KEPT_OPEN = 10
READ_AHEAD = 3
READ_AHEAD_AFTER = 25  # ms; until the new image is painted, a worker would only compete for the interpreter


class Session(QObject):
    current_changed = Signal()
    edited = Signal(object)
    """An `Edit` took effect in the window: a new one, an undo or a redo."""
    reloaded = Signal()
    """The layer, the segmenter, a model or the images changed, so everything shown may have."""
    order_changed = Signal()
    """The user filtered or sorted the list."""
    layers_changed = Signal()
    """A job filled a layer other than the person's."""
    said = Signal(str)
    """A passing message for the status line."""
    failed = Signal(str)
    """A problem that stays in view until it is dismissed."""
    pair_requested = Signal(str, str)
    """Show these two images in the Match workspace."""
    workspace_requested = Signal(str)

    def __init__(self, project: Project, parent: QObject, first: str = "") -> None:
        super().__init__(parent)
        single_threaded_libraries()
        self.project = project
        self.saver = Saver(project, self)
        self.loader = Worker(self)
        """Reads images and proposes segmentations."""
        self.editor = Worker(self)
        """Follows a drag; its tasks take a few milliseconds at most."""
        self.matcher = Worker(self, needs_kernels=True)
        """Compares the images on screen. It waits for the kernels to be compiled."""
        self.background = Worker(self)
        """Small chores that must not delay the next image: thumbnails, sorting, checking files."""
        self.jobs = Jobs(self, self.saver.wait)
        self.workers = self.loader, self.editor, self.matcher, self.background, self.jobs.worker
        for worker in self.workers:
            worker.failed.connect(self.failed)
        self.done: list[Edit] = []
        self.undone: list[Edit] = []
        self.blind = False
        """Hides proposals, distances and other layers, for an independent second opinion. See `set_blind`."""
        self._documents: WeakValueDictionary[str, Document] = WeakValueDictionary()
        self._recent: deque[Document] = deque(maxlen=KEPT_OPEN)
        self._ahead = QTimer(self, singleShot=True, interval=READ_AHEAD_AFTER)
        self._ahead.timeout.connect(self._read_ahead)
        self._read_project()
        self.order = list(self.images)
        """The images as the list shows them, which next and previous follow."""
        self.current = self.document(first if first in self.images else self.order[0])

    def _read_project(self) -> None:
        unwritten = self._unwritten()
        self._dataset = project_dataset(self.project)
        self.layer = self.project.own_layer
        self.blind = bool(self.project.setting("blind", False))
        self.images = {image.name: image for image in self._dataset.images}
        self._is_relabelled = False
        self.statuses = self.project.statuses(self.layer)
        self.patches = self.project.patches()
        for change in unwritten:
            self._note(change)

    def _unwritten(self) -> list[Change]:
        """Take these before reading the project, or a change written between the two would be in neither."""
        return [change for edit in list(self.saver.pending) for change in edit.changes]

    def entry(self, name: str, layer: str) -> Entry | None:
        """An image's entry in any layer, counting the edits that are not written yet."""
        for change in reversed(self._unwritten()):
            if isinstance(change, EntryChange) and (change.image, change.layer) == (name, layer):
                return change.after
        return self.project.entry(name, layer)

    def first_entry(self, name: str, layers: Iterable[str]) -> Entry | None:
        return next(filter(None, (self.entry(name, layer) for layer in layers)), None)

    def layers(self) -> dict[str, LayerKind]:
        """The layers that may be shown, counting the edits that are not written yet."""
        changes = [each for each in self._unwritten() if isinstance(each, EntryChange)]
        stored = self.project.layers()
        layers = stored | {each.layer: each.kind for each in changes if each.after} | stored
        for layer in {each.layer for each in changes if each.after is None}:
            held = {each.image: each.after for each in changes if each.layer == layer}
            if not any(held.values()) and self.project.statuses(layer).keys() <= held.keys():
                layers.pop(layer, None)
        return {name: kind for name, kind in layers.items() if name == self.layer or not self.blind}

    def reload(self) -> None:
        """Call after changing the project's settings, models, images or entries other than through `commit`."""
        self.saver.wait()
        layer = self.layer
        self._read_project()
        if layer != self.layer:  # undo would change a layer that is out of sight
            self._forget_edits()
        self._recent = deque((each for each in self._recent if each.name in self.images), KEPT_OPEN)
        for document in list(self._documents.values()):
            if document.name in self.images:
                document.reload(self.entry(document.name, self.layer))
        self.order = [name for name in self.order if name in self.images]
        if self.current.name not in self.images:
            self.current = self.document(next(iter(self.images)))
            self.reloaded.emit()
            self.current_changed.emit()
        else:
            self.loader.hurry(self.current.name)
            self.reloaded.emit()

    def when_saved(self, run: Callable[[], object]) -> None:
        """For what follows a large edit, which takes too long to wait for."""
        self.jobs.start("Saving", lambda job: None, lambda _: run())

    def configure(self, **settings: object) -> None:
        """Change settings of the project, and show what follows."""
        self.current.interrupt()
        for key, value in settings.items():
            self.project.set_setting(key, value)
        self.reload()

    def rename_layer(self, old: str, new: str) -> None:
        self.current.interrupt()
        self.saver.wait()
        if self.saver.pending or not self.jobs.worker.idle:  # either could write to the old name
            raise IrisError("A job is running, or some edits are not saved; rename the layer after that.")
        self.project.rename_layer(old, new)
        self._forget_edits()
        self.reload()

    def _forget_edits(self) -> None:
        self.done.clear()
        self.undone.clear()

    def set_blind(self, blind: bool) -> None:
        """The project keeps this, so that it opens blind again."""
        self.configure(blind=blind)

    @property
    def models(self) -> Models:
        return self._dataset.models

    def dataset(self) -> Dataset:
        """What the window shows, for a workflow. Run that through `jobs`, which first lets edits be written."""
        if self._is_relabelled:
            listing = replace(self._dataset.listing, images=list(self.images.values()))
            self._dataset, self._is_relabelled = replace(self._dataset, listing=listing), False
        return replace(self._dataset, segmenter=None, layers=(self.layer,)) if self.blind else self._dataset

    # Images

    def path(self, image: ImageRef) -> Path:
        return self._dataset.path(image)

    def document(self, name: str) -> Document:
        """The image's one `Document`, which lives while it is recent or someone holds it."""
        document = self._documents.get(name)
        if document is None:
            own = self.entry(name, self.layer) if name in self.statuses else None
            document = self._documents[name] = Document(self, name, own)
            document.load()
        if document in self._recent:
            self._recent.remove(document)
        elif len(self._recent) == KEPT_OPEN and self._recent[0].is_loading:
            self._abandon(self._recent.popleft().name)
        self._recent.append(document)
        return document

    def _abandon(self, name: str) -> None:
        """Skip the loading of an image that was passed over, unless a view still waits for it."""
        self.loader.forget(name)
        if held := self._documents.get(name):
            held.load()

    def select(self, name: str) -> None:
        if name != self.current.name:
            self.current = self.document(name)
            self.loader.hurry(name)
            self.current_changed.emit()
        if not self._ahead.isActive():
            self._ahead.start()

    def _read_ahead(self) -> None:
        for ahead in range(1, READ_AHEAD + 1):
            self.document(self.neighbour(ahead))

    def neighbour(self, steps: int) -> str:
        """The image that many places down the list, stopping at its ends."""
        if self.current.name not in self.order:
            return self.order[0] if self.order else self.current.name
        return self.order[min(max(self.order.index(self.current.name) + steps, 0), len(self.order) - 1)]

    def mates(self, name: str) -> list[str]:
        """The other images of the same eye."""
        eye = self.images[name].eye
        return [image.name for image in self.images.values() if eye and image.eye == eye and image.name != name]

    # Edits

    def commit(self, edit: Edit) -> None:
        """Show an edit at once, and save it in the background."""
        if edit.changes:
            self.done.append(edit)
            self.undone.clear()
            self._apply(edit)

    def undo(self) -> None:
        """During a gesture, this abandons the gesture and no more."""
        if self.current.is_dragging:
            self.current.interrupt()
        elif self.done:
            self.undone.append(edit := self.done.pop())
            self._replay(edit.inverse(), f"Undid: {edit.label}")

    def redo(self) -> None:
        self.current.interrupt()
        if self.undone:
            self.done.append(edit := self.undone.pop())
            self._replay(edit, f"Redid: {edit.label}")

    def _replay(self, edit: Edit, message: str) -> None:
        """Never change an image out of sight."""
        seen = [each.image for each in edit.changes if not isinstance(each, EntryChange) or each.layer == self.layer]
        if seen and self.current.name not in seen:
            self.select(seen[0])
        self._apply(edit)
        self.said.emit(message)

    def _apply(self, edit: Edit) -> None:
        self.saver.save(edit)
        for change in edit.changes:
            self._note(change)
        self.edited.emit(edit)

    def _note(self, change: Change) -> None:
        document = self._documents.get(change.image)
        match change:
            case EntryChange(image, layer, _, entry) if layer == self.layer:
                self.statuses.pop(image, None)
                if entry:
                    self.statuses[image] = entry.status
                if document:
                    document.set_own(entry)
            case EntryChange(_, layer) if document and layer in self._dataset.layers:
                document.load()
            case PatchChange(image, old, new):
                others = [patch for patch in self.patches.get(image, []) if patch not in (old, new)]
                self.patches[image] = [*others, new] if new else others
            case ImageChange(image, _, now):
                self.images[image], self._is_relabelled = now, True
                if document:
                    document.refresh()

    @property
    def idle(self) -> bool:
        is_saving = self.saver.pending and not self.saver.problem
        return all(worker.idle for worker in self.workers) and not (is_saving or self._ahead.isActive())

    def close(self) -> None:
        self._ahead.stop()
        self.jobs.cancel()
        for worker in self.workers:
            worker.close()
        self.saver.close()
        self.project.close()
