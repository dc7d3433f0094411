"""What a project holds, and the edits that change it."""

import time
import uuid
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, Self

from irisstudio.core.segmentation import Segmentation
from irisstudio.core.texture.patches import Patch
from irisstudio.formats.listings.listing import ImageRef

Status = Literal["proposed", "draft", "accepted", "edited", "unusable"]
"""A machine's result is `proposed`. A person's edit is a `draft`, until they confirm it as `edited`.
What they confirm unchanged is `accepted`."""
GROUND_TRUTH: tuple[Status, ...] = ("accepted", "edited")
CONFIRMED: tuple[Status, ...] = (*GROUND_TRUTH, "unusable")
"""The statuses that are a person's verdict."""

LayerKind = Literal["person", "segmenter", "import", "search"]
"""`search` holds boundaries moved to get a better match, which export and training leave out."""


@dataclass(frozen=True)
class Entry:
    """One version of one image's segmentation in one layer."""

    status: Status
    segmentation: Segmentation
    origin: str = ""
    """The segmenter, layer or file that it started from."""
    assisted: bool = False
    """Whether it was edited with a match distance in view."""
    time: float = field(default_factory=time.time)
    revision: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def is_ground_truth(self) -> bool:
        return self.status in GROUND_TRUTH

    def confirm(self) -> "Entry":
        """A new version that makes this one ground truth."""
        status: Status = "edited" if self.status in ("draft", "edited") else "accepted"
        return Entry(status, self.segmentation, self.origin, self.assisted)

    def taken_from(self, layer: str) -> Self:
        """The entry as a start for another layer's work. Its origin names `layer`, and what it began as there."""
        return replace(self, origin=layer if self.origin in ("", layer) else f"{layer} ({self.origin})")


@dataclass(frozen=True)
class Details:
    """What one layer says about one image, beside its segmentation."""

    note: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Values by attribute name. An attribute that is not set is left out."""

    @classmethod
    def of(cls, image: ImageRef) -> Self:
        return cls(image.note, image.attributes)

    def __bool__(self) -> bool:
        return bool(self.note or self.attributes)

    def on(self, image: ImageRef) -> ImageRef:
        """The image with these details in place of its own."""
        return replace(image, note=self.note, attributes=self.attributes)

    def with_value(self, attribute: str, value: str) -> Self:
        """An empty value clears the attribute."""
        values = {**self.attributes, attribute: value}
        return replace(self, attributes={name: each for name, each in values.items() if each})


class _Change:
    def with_values(self, before: Any, after: Any) -> Self:
        return replace(self, before=before, after=after)  # type: ignore[type-var]


@dataclass(frozen=True)
class EntryChange(_Change):
    image: str
    layer: str
    before: Entry | None
    after: Entry | None
    kind: LayerKind = "person"
    """Of the layer, should this change give it its first entry."""


@dataclass(frozen=True)
class DetailsChange(_Change):
    image: str
    layer: str
    before: Details
    after: Details
    kind: LayerKind = "person"
    """Of the layer, should it hold nothing yet."""


@dataclass(frozen=True)
class PatchChange(_Change):
    image: str
    before: Patch | None
    after: Patch | None


@dataclass(frozen=True)
class ImageChange(_Change):
    """A new eye label, which all layers share. Nothing else of the two images is read."""

    image: str
    before: ImageRef
    after: ImageRef


@dataclass(frozen=True)
class ItemChange(_Change):
    """An eye that is added, removed or given its place. A removed one keeps its history, and is not found again."""

    image: str
    before: ImageRef | None
    after: ImageRef | None


@dataclass(frozen=True)
class SettingChange(_Change):
    """A new value for a field of `ProjectSettings` that belongs with an edit, such as the classes of an import."""

    setting: str
    before: Any
    after: Any
    image: ClassVar[str] = ""


Change = EntryChange | DetailsChange | PatchChange | ImageChange | ItemChange | SettingChange


@dataclass(frozen=True)
class Edit:
    """One transaction and one step of undo. It applies only if each `before` is still what the project holds."""

    label: str
    changes: tuple[Change, ...]
    is_import: bool = False
    """The project remembers an import, so that it can be undone in a later run."""

    def inverse(self) -> "Edit":
        undoing = (change.with_values(change.after, change.before) for change in reversed(self.changes))
        return Edit(self.label, tuple(undoing))

    def without(self, images: Container[str]) -> "Edit":
        """The edit, less its changes to these images."""
        return replace(self, changes=tuple(change for change in self.changes if change.image not in images))


def overruling(theirs: Edit, mine: Iterable[Edit]) -> Edit:
    """One edit that takes back someone else's changes and then makes these, each going on from the one before."""
    latest: dict[tuple[str, ...], object] = {}
    changes = []
    for edit in (theirs.inverse(), *mine):
        for change in edit.changes:
            before = latest.get(target(change), change.before)
            changes.append(change.with_values(before, change.after))
            latest[target(change)] = change.after
    return Edit("Keep my version", tuple(changes))


def target(change: Change) -> tuple[str, ...]:
    """What a change is to. It is equal for all changes to the same thing."""
    match change:
        case EntryChange(image, layer):
            return "entry", image, layer
        case DetailsChange(image, layer):
            return "details", image, layer
        case PatchChange(image, before, after):
            patch = before or after
            return "patch", image, patch.key if patch else ""
        case ImageChange(image):
            return "image", image
        case ItemChange(image):
            return "item", image
        case SettingChange(setting):
            return "setting", setting
