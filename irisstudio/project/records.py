"""What a project holds, and the edits that change it."""

import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from irisstudio.core.quality.patches import Patch
from irisstudio.core.segmentation import Segmentation
from irisstudio.formats.listing import ImageRef

Status = Literal["proposed", "accepted", "edited", "unusable"]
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
        return self.status in ("accepted", "edited")


@dataclass(frozen=True)
class EntryChange:
    image: str
    layer: str
    before: Entry | None
    after: Entry | None
    kind: LayerKind = "person"
    """Of the layer, should this change give it its first entry."""


@dataclass(frozen=True)
class PatchChange:
    image: str
    before: Patch | None
    after: Patch | None


@dataclass(frozen=True)
class ImageChange:
    """A new eye label, note or flags."""

    image: str
    before: ImageRef
    after: ImageRef


Change = EntryChange | PatchChange | ImageChange


@dataclass(frozen=True)
class Edit:
    """One transaction and one step of undo. It applies only if each `before` is still what the project holds."""

    label: str
    changes: tuple[Change, ...]
    is_import: bool = False
    """The project remembers an import, so that it can be undone in a later run."""

    def inverse(self) -> "Edit":
        return Edit(self.label, tuple(leading(c, c.after, c.before) for c in reversed(self.changes)))


def leading(change: Change, before: Any, after: Any) -> Change:
    """A change to the same thing, between two other values."""
    return replace(change, before=before, after=after)


def overruling(theirs: Edit, mine: Iterable[Edit]) -> Edit:
    """One edit that takes back someone else's changes and then makes these, each going on from the one before."""
    latest: dict[tuple[str, ...], object] = {}
    changes = []
    for change in (change for edit in (theirs.inverse(), *mine) for change in edit.changes):
        changes.append(leading(change, latest.get(target(change), change.before), change.after))
        latest[target(change)] = change.after
    return Edit("Keep my version", tuple(changes))


def target(change: Change) -> tuple[str, ...]:
    """What a change is to: equal for all changes to one entry, one patch, or one image's details."""
    match change:
        case EntryChange(image, layer):
            return "entry", image, layer
        case PatchChange(image, old, new):
            return "patch", image, next((patch.key for patch in (old, new) if patch), "")
    return "image", change.image
