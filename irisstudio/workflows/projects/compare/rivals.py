"""Two layers' versions of one image, and the consensus that a choice between them gives."""

import re
from dataclasses import dataclass, replace
from typing import Literal, get_args

from irisstudio.core.annotate.consensus import Piece, mean_of, with_piece
from irisstudio.core.arrays import Shape
from irisstudio.core.errors import IrisError
from irisstudio.project.records import Change, Details, DetailsChange, Entry, EntryChange, Status

Choice = Literal["first", "second", "mean"]
Takeable = Piece | Literal["attributes"]
CHOICES: tuple[Choice, ...] = get_args(Choice)
TAKEABLE: tuple[Takeable, ...] = (*get_args(Piece), "attributes")


@dataclass(frozen=True)
class Version:
    """All that one layer says about one image."""

    layer: str
    entry: Entry | None = None
    details: Details = Details()  # noqa: RUF009 - it is frozen

    @property
    def origin(self) -> str:
        """The layer's name and what its entry began as, so that a consensus still tells a machine's work."""
        return self.entry.taken_from(self.layer).origin if self.entry else self.layer

    def required_entry(self) -> Entry:
        if self.entry is None:
            raise IrisError(f"The layer {self.layer} has no confirmed version of this image.")
        return self.entry


@dataclass(frozen=True)
class Rivals:
    """Two layers' versions of an image of `shape`. Its methods give what the consensus then holds."""

    first: Version
    second: Version
    shape: Shape
    compares_attributes: bool = True
    """False if one of the two, such as a segmenter, was never asked for them. The other's then stand."""

    def whole(self, choice: Choice, into: str) -> Version:
        """The consensus that is one version, or the mean. It is confirmed, unless the mean leaves something open."""
        if choice == "mean":
            return self._mean(into)
        taken = self._chosen(choice)
        entry = taken.required_entry()
        if entry.status != "unusable" and (problem := entry.segmentation.why_unfinished()):
            raise IrisError(problem)
        status: Status = "unusable" if entry.status == "unusable" else "accepted"
        return Version(into, Entry(status, entry.segmentation, taken.origin, entry.assisted), taken.details)

    def _chosen(self, choice: Choice) -> Version:
        return self.first if choice == "first" else self.second

    def _mean(self, into: str) -> Version:
        first, second = self.first.required_entry(), self.second.required_entry()
        if (first.status == "unusable") != (second.status == "unusable"):
            raise IrisError("One layer calls this image unusable, so there is no mean; take one of the two.")
        origin = f"mean of {self.first.origin} and {self.second.origin}"
        details = Details(self._both_notes(), self._agreed_attributes())
        if first.status == "unusable":
            return Version(into, Entry("unusable", first.segmentation, origin), details)
        mean = mean_of(first.segmentation, second.segmentation, self.shape)
        status: Status = "draft" if self.disputed_attributes or mean.why_unfinished() else "accepted"
        return Version(into, Entry(status, mean, origin, first.assisted or second.assisted), details)

    def _both_notes(self) -> str:
        if self.first.details.note == self.second.details.note:
            return self.first.details.note
        return "; ".join(
            f"{each.layer}: {each.details.note}" for each in (self.first, self.second) if each.details.note
        )

    def _agreed_attributes(self) -> dict[str, str]:
        every = {**self.first.details.attributes, **self.second.details.attributes}
        return {name: value for name, value in every.items() if name not in self.disputed_attributes}

    @property
    def disputed_attributes(self) -> list[str]:
        if not self.compares_attributes:
            return []
        first = self.first.details.attributes
        second = self.second.details.attributes
        return [name for name in {**first, **second} if first.get(name) != second.get(name)]

    def draft(self, into: str) -> Version:
        """A consensus to edit: the mean, or else the one version that is usable."""
        usable = [each for each in (self.first, self.second) if each.entry and each.entry.status != "unusable"]
        if not usable:
            raise IrisError("Neither layer has a usable version of this image to start from.")
        start = self._mean(into) if len(usable) == 2 else usable[0]
        entry = start.required_entry()
        origin = entry.origin if len(usable) == 2 else start.origin
        return Version(into, Entry("draft", entry.segmentation, origin, entry.assisted), start.details)

    def with_part(self, consensus: Version, part: Takeable, choice: Choice) -> Version:
        """The consensus, as a draft, with one part of a version or of the mean. An empty one starts as the mean."""
        if consensus.entry is None:
            consensus = self.draft(consensus.layer)
        donor = self._mean(consensus.layer) if choice == "mean" else self._chosen(choice)
        held, given = consensus.required_entry(), donor.required_entry()
        source = given.origin if choice == "mean" else donor.origin
        origin = _with_source(held.origin, source)
        if part == "attributes":
            found = held.segmentation
            consensus = replace(consensus, details=replace(consensus.details, attributes=donor.details.attributes))
        else:
            found = with_piece(held.segmentation, given.segmentation, part, self.shape)
        return replace(consensus, entry=Entry("draft", found, origin, held.assisted or given.assisted))


def _with_source(origin: str, source: str) -> str:
    """The origin, with a further source unless it names that one already."""
    if re.search(rf"(?<!\w){re.escape(source)}(?!\w)", origin):
        return origin
    return f"{origin}, {source}" if origin else source


def changes_between(image: str, before: Version, after: Version) -> list[Change]:
    """What turns the consensus of an image from one version into another."""
    changes: list[Change] = []
    if after.entry is not before.entry:
        changes.append(EntryChange(image, before.layer, before.entry, after.entry))
    if after.details != before.details:
        changes.append(DetailsChange(image, before.layer, before.details, after.details))
    return changes
