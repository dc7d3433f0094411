"""The edits that fill the consensus layer."""

from collections.abc import Callable
from dataclasses import replace

from irisstudio.core.errors import IrisError
from irisstudio.gui.model.layer_document import LayerDocument
from irisstudio.gui.model.project_model import ProjectModel
from irisstudio.project.records import Edit
from irisstudio.workflows.projects.compare.adjudicate import check_consensus
from irisstudio.workflows.projects.compare.result import LayerComparison
from irisstudio.workflows.projects.compare.rivals import (
    Choice,
    Rivals,
    Takeable,
    Version,
    changes_between,
)


class Settling:
    """One image's two versions and its consensus. Each method is one step of undo, and says whether it was made."""

    def __init__(self, document: LayerDocument, layers: tuple[str, str], comparison: LayerComparison | None) -> None:
        self.document = document
        self._model: ProjectModel = document.model
        self.first, self.second = (self._version(layer) for layer in layers)
        self._compares_attributes = comparison is None or comparison.compares_attributes

    def _version(self, layer: str) -> Version:
        name = self.document.name
        layers = self._model.layers
        return Version(layer, layers.entry(name, layer, confirmed=True), layers.details(name, layer))

    @property
    def consensus(self) -> Version:
        document = self.document
        return Version(document.layer, document.own, self._model.layers.details(document.name, document.layer))

    def take(self, choice: Choice) -> bool:
        return self._edit(f"Take the {choice}", lambda rivals: rivals.whole(choice, self.document.layer))

    def take_part(self, part: Takeable, choice: Choice) -> bool:
        return self._edit(f"Take the {part}", lambda rivals: rivals.with_part(self.consensus, part, choice))

    def begin(self) -> bool:
        """Make a draft to edit, unless there is a consensus already."""
        return bool(self.document.own) or self._edit("Start a consensus", self._start)

    def set_attribute(self, name: str, value: str) -> bool:
        def with_value(rivals: Rivals) -> Version:
            held = self.consensus if self.document.own else self._start(rivals)
            return replace(held, details=held.details.with_value(name, value))

        return self._edit(f"Set {name}", with_value)

    def confirm(self) -> bool:
        def confirmed(rivals: Rivals) -> Version:
            entry = self.consensus.required_entry()
            if problem := entry.segmentation.why_unfinished():
                raise IrisError(problem)
            return replace(self.consensus, entry=entry.confirm())

        return self._edit("Confirm the consensus", confirmed)

    def clear(self) -> bool:
        return bool(self.document.own) and self._edit("Clear the consensus", lambda _: Version(self.document.layer))

    def _start(self, rivals: Rivals) -> Version:
        return rivals.draft(self.document.layer)

    def _edit(self, label: str, make: Callable[[Rivals], Version]) -> bool:
        document = self.document
        document.interrupt()
        try:
            check_consensus(document.layer, self.first.layer, self.second.layer, self._model.layers.kinds())
            if document.pixels is None:
                raise IrisError(document.problem or "The image is still loading.")
            after = make(Rivals(self.first, self.second, document.pixels.shape[:2], self._compares_attributes))
        except IrisError as error:
            self._model.said.emit(str(error))
            return False
        self._model.commit(Edit(label, tuple(changes_between(document.name, self.consensus, after))))
        return True
