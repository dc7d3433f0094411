"""Settling two layers' versions into a third layer, the consensus. The two that are compared are never written."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.core.segmentation import Failure, MaskKind
from irisstudio.core.support.display import brief
from irisstudio.core.support.words import counted
from irisstudio.project.records import CONFIRMED, Change, Details, Edit
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.contents import Sizes
from irisstudio.workflows.datasets.dataset import as_project
from irisstudio.workflows.projects.compare.rivals import (
    CHOICES,
    TAKEABLE,
    Choice,
    Rivals,
    Takeable,
    Version,
    changes_between,
)
from irisstudio.workflows.projects.compare.run import compare_layers
from irisstudio.workflows.runtime.jobs import Job


def check_consensus(into: str, first: str, second: str, kinds: Mapping[str, str]) -> None:
    """Raise `IrisError` unless `into` can hold the consensus of two layers. `kinds` has each layer's kind."""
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
    """What settling did or would do, as an edit and as lists of images."""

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


@dataclass(frozen=True)
class HowToSettle:
    """Which images to settle, and how. `adjudicate` describes the fields."""

    above: float | None = None
    images: Collection[str] = ()
    take: Choice = "mean"
    parts: Mapping[Takeable, Choice] = field(default_factory=dict)
    mask_kind: MaskKind = "iris"
    overwrite: bool = False

    def __post_init__(self) -> None:
        if self.above is None and not self.images:
            raise IrisError("Say which images to settle: those that agree above an IoU, or some by name.")
        if self.above is not None and not 0 <= self.above <= 1:
            raise IrisError(f"The limit is an IoU from 0 to 1, such as 0.9, not {self.above:g}.")
        if wrong := [choice for choice in (self.take, *self.parts.values()) if choice not in CHOICES]:
            raise IrisError(f"What is taken is first, second or mean, not '{wrong[0]}'.")
        if unknown := [part for part in self.parts if part not in TAKEABLE]:
            raise IrisError(f"There is no part '{unknown[0]}'; the parts are {', '.join(TAKEABLE)}.")


def plan_adjudication(
    project: Project, first: str, second: str, into: str | None, how: HowToSettle, job: Job | None = None
) -> Adjudication:
    """What `adjudicate` would do, as an edit that is not applied yet."""
    job = job or Job()
    into = project.settings.consensus if into is None else into.strip()
    check_consensus(into, first, second, project.layers())
    comparison = compare_layers(project, first, second, mask_kind=how.mask_kind, job=job)
    known = {image.name: image for image in project.images()}
    if strangers := [name for name in how.images if name not in known]:
        raise IrisError(f"The project has no image named {strangers[0]}; its names are like {next(iter(known))}.")
    chosen = list(dict.fromkeys(how.images)) or comparison.names
    if how.above is not None:
        chosen = [name for name in chosen if comparison.agrees(name, how.above)]
    statuses = project.statuses(into)
    wanted = [name for name in chosen if how.overwrite or name not in statuses]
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
            consensus = _settled(rivals, into, how.take, how.parts)
        except IrisError as error:
            failures[name] = str(error)
            continue
        changes += changes_between(name, version(name, into), consensus)
        statuses[name] = consensus.required_entry().status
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


def _settled(rivals: Rivals, into: str, take: Choice, parts: Mapping[Takeable, Choice]) -> Version:
    consensus = rivals.whole(take, into)
    if not parts or consensus.required_entry().status == "unusable":
        return consensus
    for part, choice in parts.items():
        consensus = rivals.with_part(consensus, part, choice)
    entry = consensus.required_entry()
    is_disputed = parts.get("attributes", take) == "mean" and rivals.disputed_attributes
    if is_disputed or entry.segmentation.why_unfinished():
        return consensus
    return replace(consensus, entry=entry.confirm())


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
    how = HowToSettle(above, images, take, parts or {}, mask_kind, overwrite)
    planned = plan_adjudication(project, first, second, into, how, job)
    project.apply(planned.edit)
    return planned
