"""Settling two layers' versions into a third layer, the consensus. The two that are compared are never written."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from irisstudio.core.annotate.consensus import Piece, mean_of, with_piece
from irisstudio.core.arrays import Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Failure, MaskKind
from irisstudio.core.support.display import brief
from irisstudio.core.support.words import counted
from irisstudio.project.records import CONFIRMED, Change, Details, DetailsChange, Edit, Entry, EntryChange, Status
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.dataset import as_project
from irisstudio.workflows.datasets.relink import Sizes
from irisstudio.workflows.projects.compare.run import compare_layers
from irisstudio.workflows.runtime.jobs import Job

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
        """Its layer, and what that started from, so that the consensus still tells what began as a machine's."""
        return self.entry.taken_from(self.layer).origin if self.entry else self.layer

    def needed(self) -> Entry:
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
        """A version taken whole is confirmed. So is the mean, unless it leaves an attribute in dispute."""
        if choice == "mean":
            return self._mean(into)
        taken = self._chosen(choice)
        entry = taken.needed()
        if entry.status != "unusable" and (problem := entry.segmentation.why_unfinished()):
            raise IrisError(problem)
        status: Status = "unusable" if entry.status == "unusable" else "accepted"
        return Version(into, Entry(status, entry.segmentation, taken.origin, entry.assisted), taken.details)

    def _chosen(self, choice: Choice) -> Version:
        return self.first if choice == "first" else self.second

    def _mean(self, into: str) -> Version:
        first, second = self.first.needed(), self.second.needed()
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
        own, theirs = self.first.details.attributes, self.second.details.attributes
        return [name for name in {**own, **theirs} if self.compares_attributes and own.get(name) != theirs.get(name)]

    def draft(self, into: str) -> Version:
        """A consensus to edit: the mean, or else the one version that is usable."""
        usable = [each for each in (self.first, self.second) if each.entry and each.entry.status != "unusable"]
        if not usable:
            raise IrisError("Neither layer has a usable version of this image to start from.")
        start = self._mean(into) if len(usable) == 2 else usable[0]
        entry = start.needed()
        origin = entry.origin if len(usable) == 2 else start.origin
        return Version(into, Entry("draft", entry.segmentation, origin, entry.assisted), start.details)

    def with_part(self, consensus: Version, part: Takeable, choice: Choice) -> Version:
        """The consensus, as a draft, with one part of a version or of the mean. An empty one starts as the mean."""
        if consensus.entry is None:
            consensus = self.draft(consensus.layer)
        donor = self._mean(consensus.layer) if choice == "mean" else self._chosen(choice)
        held, given = consensus.needed(), donor.needed()
        source = given.origin if choice == "mean" else donor.origin
        origin = held.origin if source in held.origin else f"{held.origin}, {source}".removeprefix(", ")
        if part == "attributes":
            found = held.segmentation
            consensus = replace(consensus, details=replace(consensus.details, attributes=donor.details.attributes))
        else:
            found = with_piece(held.segmentation, given.segmentation, part, self.shape)
        return replace(consensus, entry=Entry("draft", found, origin, held.assisted or given.assisted))


def changes_between(image: str, before: Version, after: Version) -> list[Change]:
    """What turns the consensus of an image from one version into another."""
    changes: list[Change] = []
    if after.entry is not before.entry:
        changes.append(EntryChange(image, before.layer, before.entry, after.entry))
    if after.details != before.details:
        changes.append(DetailsChange(image, before.layer, before.details, after.details))
    return changes


def check_consensus(into: str, first: str, second: str, kinds: Mapping[str, str]) -> None:
    """`kinds` are those of the project's layers."""
    if not into.strip():
        raise IrisError("The consensus layer needs a name.")
    if first == second:
        raise IrisError("Choose two different layers.")
    if into in (first, second):
        raise IrisError(f"The layer {into} is one of the two that are compared; the consensus needs a third.")
    if kinds.get(into, "person") != "person":
        raise IrisError(f"The layer {into} is not a person's work; the consensus needs a layer of its own.")


@dataclass(frozen=True)
class Adjudication:
    edit: Edit
    layer: str
    settled: list[str]
    """The images that now have a confirmed consensus."""
    drafts: list[str]
    """Those that were left as drafts, since an attribute is still in dispute or the parts form no iris."""
    kept: list[str]
    """Those that had a consensus already."""
    failures: dict[str, str]
    still_open: list[str]
    """The images of both layers that have no confirmed consensus yet, worst first."""
    notes: list[str]

    __repr__ = brief

    @property
    def summary(self) -> str:
        sentences = [f"Settled {counted(len(self.settled), 'image')} in the layer {self.layer}."]
        if self.kept:
            sentences.append(f"Kept the consensus of {counted(len(self.kept), 'image')}.")
        if self.drafts:
            sentences.append(f"Left {counted(len(self.drafts), 'draft')} to finish.")
        return " ".join([*sentences, f"Still open: {len(self.still_open):,}."])


def plan_adjudication(
    project: Project,
    first: str,
    second: str,
    into: str | None = None,
    *,
    above: float | None = None,
    images: Collection[str] = (),
    take: Choice = "mean",
    parts: Mapping[Takeable, Choice] | None = None,
    mask_kind: MaskKind = "iris",
    overwrite: bool = False,
    job: Job | None = None,
) -> Adjudication:
    """What `adjudicate` would do, as an edit that is not applied yet."""
    job = job or Job()
    parts = parts or {}
    into = project.settings.consensus if into is None else into.strip()
    _check_choices(above, images, take, parts)
    check_consensus(into, first, second, project.layers())
    comparison = compare_layers(project, first, second, mask_kind=mask_kind, job=job)
    known = {image.name: image for image in project.images()}
    if strangers := [name for name in images if name not in known]:
        raise IrisError(f"The project has no image named {strangers[0]}; its names are like {next(iter(known))}.")
    chosen = list(dict.fromkeys(images)) or comparison.names
    if above is not None:
        chosen = [name for name in chosen if comparison.agrees(name, above)]
    statuses = project.statuses(into)
    wanted = [name for name in chosen if overwrite or name not in statuses]
    details = {layer: project.details(layer) for layer in (first, second, into)}
    sizes = Sizes(project)

    def version(name: str, layer: str) -> Version:
        entry = project.entry(name, layer, confirmed=layer != into)
        return Version(layer, entry, details[layer].get(name, Details()))

    changes: list[Change] = []
    failures = {}
    for done, name in enumerate(wanted):
        job.report("Adjudicating", done, len(wanted))
        try:
            if isinstance(shape := sizes.of(known[name]), Failure):
                raise IrisError(shape.reason)
            rivals = Rivals(version(name, first), version(name, second), shape, comparison.compares_attributes)
            consensus = _settled(rivals, into, take, parts)
        except IrisError as error:
            failures[name] = str(error)
            continue
        changes += changes_between(name, version(name, into), consensus)
        statuses[name] = consensus.needed().status
    written = [name for name in wanted if name not in failures]
    return Adjudication(
        edit=Edit(f"Settle {counted(len(written), 'image')}", tuple(changes)),
        layer=into,
        settled=[name for name in written if statuses[name] in CONFIRMED],
        drafts=[name for name in written if statuses[name] not in CONFIRMED],
        kept=sorted(set(chosen) - set(wanted)),
        failures=failures,
        still_open=[name for name in comparison.names if statuses.get(name) not in CONFIRMED],
        notes=comparison.notes(),
    )


def _check_choices(above: float | None, images: Collection[str], take: str, parts: Mapping[Takeable, Choice]) -> None:
    if above is None and not images:
        raise IrisError("Say which images to settle: those that agree above an IoU, or some by name.")
    if above is not None and not 0 <= above <= 1:
        raise IrisError(f"The limit is an IoU from 0 to 1, such as 0.9, not {above:g}.")
    if wrong := [choice for choice in (take, *parts.values()) if choice not in CHOICES]:
        raise IrisError(f"What is taken is first, second or mean, not '{wrong[0]}'.")
    if unknown := [part for part in parts if part not in TAKEABLE]:
        raise IrisError(f"There is no part '{unknown[0]}'; the parts are {', '.join(TAKEABLE)}.")


def _settled(rivals: Rivals, into: str, take: Choice, parts: Mapping[Takeable, Choice]) -> Version:
    consensus = rivals.whole(take, into)
    if not parts or consensus.needed().status == "unusable":
        return consensus
    for part, choice in parts.items():
        consensus = rivals.with_part(consensus, part, choice)
    entry = consensus.needed()
    is_disputed = parts.get("attributes", take) == "mean" and rivals.disputed_attributes
    return (
        consensus if is_disputed or entry.segmentation.why_unfinished() else replace(consensus, entry=entry.confirm())
    )


def adjudicate(
    project: str | Path | Project,
    first: str,
    second: str,
    into: str | None = None,
    *,
    above: float | None = None,
    images: Collection[str] = (),
    take: Choice = "mean",
    parts: Mapping[Takeable, Choice] | None = None,
    mask_kind: MaskKind = "iris",
    overwrite: bool = False,
    job: Job | None = None,
) -> Adjudication:
    """Settle two layers' versions into a consensus layer. Neither of the two is changed.

    Parameters
    ----------
    project
        A project, or the path of its file.
    first, second
        The annotators' layers. A draft counts as the confirmed version behind it.
    into
        The consensus layer; `consensus` unless the project names another.
    above
        Settle the images whose iris and regions all reach this IoU, and on which nothing else is in dispute.
    images
        Settle these images, by name.
    take
        `first`, `second`, or the `mean` of the two.
    parts
        Exceptions to `take`, such as `{"pupil": "second"}`. The parts are `pupil`, `limbus`, `eyelids`, `paint`,
        `classes` and `attributes`.
    mask_kind
        Which masks `above` applies to: `iris`, or `usable`, which takes out lashes and glints.
    overwrite
        Also replace what the consensus holds already.
    job
        For progress and cancelling.

    Returns
    -------
    Adjudication
        The names of the images that were settled, kept, left as drafts, and are still open.

    Raises
    ------
    IrisError
        If a layer or an image is unknown, `into` is one of the two layers, or neither `above` nor `images` is given.

    Examples
    --------
    >>> import irisstudio
    >>> project = irisstudio.new_project("settled.iris", "eyes/images")
    >>> _ = irisstudio.import_annotations(project, "eyes/circles.csv", "csv", "anna")
    >>> _ = irisstudio.import_annotations(project, "eyes/circles.csv", "csv", "ben")
    >>> irisstudio.adjudicate(project, "anna", "ben", above=0.9).summary
    'Settled 40 images in the layer consensus. Still open: 0.'
    """
    project = as_project(project)
    planned = plan_adjudication(
        project,
        first,
        second,
        into,
        above=above,
        images=images,
        take=take,
        parts=parts,
        mask_kind=mask_kind,
        overwrite=overwrite,
        job=job,
    )
    project.apply(planned.edit)
    return planned
