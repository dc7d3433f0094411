"""What the project's layers hold, as the window may see it."""

from collections.abc import Callable
from typing import TypeVar

from irisstudio.gui.model.saver import Saver
from irisstudio.gui.model.snapshot import Snapshot
from irisstudio.project.records import Details, DetailsChange, Entry, EntryChange, LayerKind, Status
from irisstudio.project.store import Project

LayerChange = TypeVar("LayerChange", EntryChange, DetailsChange)


class Layers:
    """Reads the file, on any thread. It counts the edits that are not written yet, and omits what blind mode hides.

    Each method looks at those edits before the file, or one that is written between the two looks would be in neither.
    """

    def __init__(self, project: Project, saver: Saver, snapshot: Callable[[], Snapshot]) -> None:
        self._project = project
        self._saver = saver
        self._snapshot = snapshot

    def _is_own(self, layer: str) -> bool:
        return layer == self._snapshot().layer

    def _is_hidden(self, layer: str) -> bool:
        return self._snapshot().settings.blind and not self._is_own(layer)

    def _unwritten(self, kind: type[LayerChange]) -> list[LayerChange]:
        return [change for change in self._saver.unwritten() if isinstance(change, kind)]

    def entry(self, name: str, layer: str, *, confirmed: bool = False) -> Entry | None:
        """An image's entry in a layer. With `confirmed`, a draft gives way to the version that it was made from."""
        if self._is_hidden(layer):
            return None
        for change in reversed(self._unwritten(EntryChange)):
            if (change.image, change.layer) == (name, layer):
                is_draft = change.after is not None and change.after.status == "draft"
                if not (confirmed and is_draft):
                    return change.after
        return self._project.entry(name, layer, confirmed=confirmed)

    def details(self, name: str, layer: str) -> Details:
        """An image's note and attributes in a layer."""
        if self._is_own(layer):
            return Details.of(self._snapshot().images[name])
        if self._is_hidden(layer):
            return Details()
        for change in reversed(self._unwritten(DetailsChange)):
            if (change.image, change.layer) == (name, layer):
                return change.after
        return self._project.details_of(name, layer)

    def statuses(self, layer: str) -> dict[str, Status]:
        """The status of each image that has an entry in a layer, by name."""
        if self._is_own(layer):
            return dict(self._snapshot().statuses)
        if self._is_hidden(layer):
            return {}
        changes = [change for change in self._unwritten(EntryChange) if change.layer == layer]
        statuses = self._project.statuses(layer)
        for change in changes:
            statuses.pop(change.image, None)
            if change.after:
                statuses[change.image] = change.after.status
        return statuses

    def kinds(self) -> dict[str, LayerKind]:
        """The kind of each layer that holds something, by name."""
        changes = self._unwritten(EntryChange)
        kinds = self._project.layers()
        for change in changes:
            if change.after:
                kinds.setdefault(change.layer, change.kind)
        shrunk = {change.layer for change in changes if change.after is None}
        emptied = set(filter(self._is_empty, shrunk))
        return {name: kind for name, kind in kinds.items() if not (name in emptied or self._is_hidden(name))}

    def _is_empty(self, layer: str) -> bool:
        rewritten = {change.image for change in self._unwritten(DetailsChange) if change.layer == layer}
        has_notes = bool(self._project.details(layer).keys() - rewritten)
        return not (has_notes or self.statuses(layer))

    def versions(self, name: str, newest: int = -1) -> list[Entry]:
        """An image's versions in the person's layer, oldest first. It waits for the saver, so call it on a worker."""
        self._saver.wait()
        return self._project.history(name, self._snapshot().layer, newest=newest)
