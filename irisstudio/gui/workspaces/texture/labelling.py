"""What the person is doing with patches: the class in hand, the selection, and suggestions that await an answer."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from irisstudio.core.support.words import counted
from irisstudio.core.texture.patches import Patch
from irisstudio.gui.model.session import Session
from irisstudio.gui.theme import GREEN, ORANGE, PURPLE, SKY, VERMILION
from irisstudio.gui.workspaces.texture.library import Library
from irisstudio.project.records import Edit, PatchChange
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.patches import Cutout, read_patches
from irisstudio.workflows.training.quality.suggestions import random_patches, typical_patches, worth_labelling

COLOURS = {"high": GREEN, "low": SKY, "eyelid": ORANGE, "eyelash": VERMILION, "reflection": PURPLE}
ASKED_AT_ONCE = 10
TYPICAL_AT_ONCE = 50


class Labelling(QObject):
    changed = Signal()
    """The class in hand or the selection changed."""
    suggestions_changed = Signal()

    def __init__(self, session: Session, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self._library = library
        self.label = "high"
        self.selected: set[str] = set()
        """Keys of patches and of suggestions."""
        self.is_asking = False
        """Whether the suggestions are doubtful ones, to be answered one by one."""
        self._suggested: list[Cutout] = []
        self._rounds = 0

    def select(self, keys: Iterable[str]) -> None:
        self.selected = set(keys)
        self.changed.emit()

    def _selected_patches(self) -> list[tuple[str, Patch]]:
        patches = self.session.model.patches if self.selected else {}
        return [(name, each) for name, found in patches.items() for each in found if each.key in self.selected]

    def _commit(self, verb: str, changes: Iterable[PatchChange]) -> None:
        made = tuple(change for change in changes if change.before != change.after)
        self.session.model.commit(Edit(f"{verb} {counted(len(made), 'patch', 'patches')}", made))

    def add(self, patches: Iterable[Patch]) -> None:
        """Add patches to the image. They are not selected, so that the next class key leaves them alone."""
        self.select(())
        self._commit("Add", [PatchChange(self.session.current.name, None, patch) for patch in patches])

    def move(self, patch: Patch, to: Patch) -> None:
        self._commit("Move", [PatchChange(self.session.current.name, patch, replace(patch, x=to.x, y=to.y))])

    def choose(self, label: str) -> None:
        """Set the class of the next patch and of the selected ones. A selected suggestion is accepted as that class."""
        self.label = label
        relabelled = [PatchChange(name, patch, replace(patch, label=label)) for name, patch in self._selected_patches()]
        self._commit("Relabel", relabelled)
        self.accept(self.selected_suggestions(), label)

    def delete(self) -> None:
        """Delete the selected patches, and reject the selected suggestions."""
        rejected = self.selected_suggestions()
        self._suggested = [each for each in self._suggested if each not in rejected]
        self._commit("Delete", [PatchChange(name, patch, None) for name, patch in self._selected_patches()])
        self.suggestions_changed.emit()
        self._go_on(was_answer=bool(rejected))

    # Suggestions

    @property
    def suggestions(self) -> list[Cutout]:
        """The suggestions that await an answer. An accepted one comes back if that is undone."""
        model = self.session.model
        waiting = []
        for each in self._suggested:
            labelled = {patch.key for patch in model.patches.get(each.image.name, ())}
            if each.image.name in model.images and each.patch.key not in labelled:
                waiting.append(each)
        return waiting

    def selected_suggestions(self) -> list[Cutout]:
        return [each for each in self.suggestions if each.patch.key in self.selected] if self.selected else []

    def accept(self, suggestions: Iterable[Cutout], label: str = "") -> None:
        patches = [(each.image.name, replace(each.patch, label=label or each.patch.label)) for each in suggestions]
        self._commit("Accept", [PatchChange(name, None, patch) for name, patch in patches])
        self._go_on(was_answer=bool(patches))

    def _go_on(self, *, was_answer: bool) -> None:
        """After an answer, show the next doubtful patch on its eye."""
        waiting = self.suggestions[:1] if was_answer and self.is_asking else []
        if waiting:
            self.session.navigation.select(waiting[0].image.name)
        elif was_answer and self.is_asking:
            self.session.said.emit("That was the last one. S finds the next, from what these have taught.")
        self.select(each.patch.key for each in waiting)

    def suggest(self) -> None:
        """Start looking for the patches that would teach the model most."""
        dataset = self.session.model.dataset()
        read = self._library.complete()
        patches = {name: list(found) for name, found in self.session.model.patches.items()}

        def find(seed: int, job: Job) -> list[Cutout]:
            labelled = (read or read_patches(dataset, patches, job)).cutouts
            return worth_labelling(random_patches(dataset, seed, job), labelled, ASKED_AT_ONCE)

        self._start(find, is_asking=True)

    def suggest_typical(self) -> None:
        """Plain examples of each class, by the masks."""
        dataset = self.session.model.dataset()
        self._start(lambda seed, job: typical_patches(dataset, TYPICAL_AT_ONCE, seed, job), is_asking=False)

    def _start(self, find: Callable[[int, Job], list[Cutout]], *, is_asking: bool) -> None:
        self._rounds += 1
        seed = self._rounds + sum(map(len, self.session.model.patches.values()))

        def found(suggestions: list[Cutout]) -> None:
            self.is_asking = is_asking
            self.offer(suggestions)
            if suggestions:
                self._go_on(was_answer=True)
            else:
                self.session.said.emit("No patch could be suggested, because no image that was tried shows an iris.")

        self.session.workers.jobs.start("Finding patches", lambda job: find(seed, job), found)

    def offer(self, suggestions: list[Cutout]) -> None:
        self._suggested = suggestions
        self.suggestions_changed.emit()
