"""What the person is doing with patches: the class in hand, the selection, and suggestions that await an answer."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from irisstudio.core.quality.patches import Patch
from irisstudio.gui.model.session import Session
from irisstudio.gui.theme import GREEN, ORANGE, PURPLE, SKY, VERMILION
from irisstudio.project.records import Edit, PatchChange
from irisstudio.workflows.training.patches import Cutout, suggest_patches

COLOURS = {"high": GREEN, "low": SKY, "eyelid": ORANGE, "eyelash": VERMILION, "reflection": PURPLE}
SUGGESTED_AT_ONCE = 50


class Labelling(QObject):
    changed = Signal()
    """The class in hand or the selection changed."""
    suggestions_changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.label = "high"
        self.selected: set[str] = set()
        """Keys of patches and of suggestions."""
        self._suggested: list[Cutout] = []
        self._rounds = 0

    def select(self, keys: Iterable[str]) -> None:
        self.selected = set(keys)
        self.changed.emit()

    def _chosen(self) -> list[tuple[str, Patch]]:
        return [
            (name, each)
            for name, found in self.session.model.patches.items()
            for each in found
            if each.key in self.selected
        ]

    def _commit(self, verb: str, changes: Iterable[PatchChange]) -> None:
        made = tuple(change for change in changes if change.before != change.after)
        self.session.model.commit(Edit(f"{verb} a patch" if len(made) == 1 else f"{verb} {len(made)} patches", made))

    def add(self, patch: Patch) -> None:
        """It is not selected, so that the next class key picks the next patch's class and leaves this one alone."""
        self.select(())
        self._commit("Add", [PatchChange(self.session.current.name, None, patch)])

    def move(self, patch: Patch, to: Patch) -> None:
        self._commit("Move", [PatchChange(self.session.current.name, patch, replace(patch, x=to.x, y=to.y))])

    def choose(self, label: str) -> None:
        """The class of the next patch, and of the selected ones; a selected suggestion is accepted as that class."""
        self.label = label
        changes = [PatchChange(name, patch, replace(patch, label=label)) for name, patch in self._chosen()]
        self._commit("Relabel", changes)
        self.accept(self.selected_suggestions(), label)
        self.select(())

    def delete(self) -> None:
        """Delete the selected patches, and reject the selected suggestions."""
        rejected = self.selected_suggestions()
        self._suggested = [each for each in self._suggested if each not in rejected]
        self._commit("Delete", [PatchChange(name, patch, None) for name, patch in self._chosen()])
        self.select(())
        self.suggestions_changed.emit()

    @property
    def suggestions(self) -> list[Cutout]:
        """An accepted one is left out, and so comes back if that is undone."""
        taken = {patch.key for found in self.session.model.patches.values() for patch in found}
        return [
            each
            for each in self._suggested
            if each.patch.key not in taken and each.image.name in self.session.model.images
        ]

    def selected_suggestions(self) -> list[Cutout]:
        return [each for each in self.suggestions if each.patch.key in self.selected]

    def accept(self, suggestions: Iterable[Cutout], label: str = "") -> None:
        patches = [(each.image.name, replace(each.patch, label=label or each.patch.label)) for each in suggestions]
        self._commit("Accept", [PatchChange(name, None, patch) for name, patch in patches])
        self.select(())

    def suggest(self) -> None:
        self._rounds += 1
        dataset, seed = self.session.model.dataset(), self._rounds + sum(map(len, self.session.model.patches.values()))
        self.session.workers.jobs.start(
            "Finding patches", lambda job: suggest_patches(dataset, SUGGESTED_AT_ONCE, seed, job), self._found
        )

    def _found(self, suggestions: list[Cutout]) -> None:
        self.offer(suggestions)
        if not suggestions:
            self.session.said.emit("No patch could be suggested, because no image that was tried shows an iris.")

    def offer(self, suggestions: list[Cutout]) -> None:
        self._suggested = suggestions
        self.suggestions_changed.emit()
