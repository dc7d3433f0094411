"""One probe against a folder, a list or a project."""

from dataclasses import dataclass, field, replace
from os.path import lexists, realpath
from pathlib import Path
from typing import Self

import numpy as np

from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Comparison, Decision, Matcher, compare
from irisstudio.core.segmentation import Failure
from irisstudio.core.support.display import brief
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.formats.names import split_item
from irisstudio.workflows.configure import MatcherChoice, matcher_of, models_of
from irisstudio.workflows.datasets.dataset import Dataset, Source, open_dataset
from irisstudio.workflows.evaluation.encoding import Encoded, encode_dataset, encode_every_eye
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.single import ImageSource, analyse


@dataclass(frozen=True)
class Candidate:
    """An image of the gallery, and how it compares with the probe. The fields are those of a `Comparison`."""

    image: str
    eye: str | None
    """Its label, or None if it has none."""
    distance: float | None
    decision: Decision
    reason: str | None = None
    rarity: str | None = None
    rotation_deg: float = 0.0

    @classmethod
    def of(cls, image: str, eye: str | None, found: Comparison) -> Self:
        return cls(image, eye, found.distance, found.decision, found.reason, found.rarity, found.rotation_deg)


@dataclass(frozen=True)
class Search:
    """The nearest candidates, how many images were compared, and why any could not be."""

    candidates: list[Candidate]
    """The nearest first. Those that have no distance come last."""
    compared: int
    """How many of the gallery's images the probe was compared with."""
    failures: dict[str, str] = field(repr=False)
    """Why each of the others could not be encoded."""

    __repr__ = brief


def search(
    probe: ImageSource | Eye, gallery: Source, matcher: MatcherChoice = None, *, top: int = 10, job: Job | None = None
) -> Search:
    """Find the images of a gallery that are most like a probe.

    Parameters
    ----------
    probe
        A path, a uint8 array that is grey (h, w) or RGB (h, w, 3), or an `Eye`. A file is never its own candidate.
    gallery
        A folder, a list, a project, a dataset or some paths. A project keeps its templates for the next search.
    matcher
        A name, a reference or an object; the default matcher unless given.
    top
        How many candidates to return.
    job
        For progress and cancelling.

    Returns
    -------
    Search
        The `candidates`, nearest first, the number `compared`, and the gallery's `failures`.

    Raises
    ------
    IrisError
        If the probe shows no iris with a pupil, or the gallery cannot be read.

    Examples
    --------
    >>> found = irisstudio.search("eyes/images/001-L/001-L-01.png", "eyes/labels.csv", top=2)
    >>> [(each.eye, each.decision) for each in found.candidates]
    [('001-L', 'match'), ('001-L', 'match')]
    """
    if top < 1:
        raise IrisError(f"The number of candidates must be 1 or more, not {top}.")
    given = probe.models.chosen if isinstance(probe, Eye) else ()
    dataset = open_dataset(gallery, models=[*given, *models_of(matcher)])
    chosen = matcher_of(matcher, dataset.models)
    if isinstance(probe, Eye):
        eye = Eye(probe.image, probe.segmentation, dataset.models, probe.flags)
    else:
        eye = analyse(probe, dataset.segmenter, dataset.models.chosen)
    # A project lists the further eyes that have been found, and caches their templates. A folder has to be looked at.
    encoded = encode_dataset(dataset, chosen, job) if dataset.project else encode_every_eye(dataset, chosen, job)
    if isinstance(probe, str | Path):
        encoded = _without_probe(encoded, dataset, str(probe))
    return search_encoded(chosen, eye, dataset, encoded, top)


def search_encoded(matcher: Matcher, probe: Eye, dataset: Dataset, encoded: Encoded, top: int = 10) -> Search:
    """Like `search`, among templates that are in memory. Only the candidates' images are read again."""
    if not len(encoded.positions):
        return Search([], 0, encoded.failures)
    distances = matcher.compare(matcher.encode(probe), encoded.templates)[0]
    nearest = np.argsort(distances, kind="stable")[:top]  # NaN sorts last
    candidates = [_candidate(matcher, probe, dataset, encoded.images[encoded.positions[k]]) for k in nearest]
    return Search(candidates, len(distances), encoded.failures)


def _candidate(matcher: Matcher, probe: Eye, dataset: Dataset, image: ImageRef) -> Candidate:
    label = image.eye or None
    eye = dataset.eye(image)
    if isinstance(eye, Failure):  # it changed since it was encoded
        return Candidate(image.name, label, None, "undecided", eye.reason)
    return Candidate.of(image.name, label, compare(matcher, probe, eye))


def _without_probe(encoded: Encoded, dataset: Dataset, probe: str) -> Encoded:
    """The gallery's templates, less the probe's own. The other eyes of its file stay."""
    file, number = (probe, 1) if lexists(probe) else split_item(probe)
    target = Path(realpath(file))

    def is_probe(image: ImageRef) -> bool:
        has_its_name = image.path.rpartition("/")[2] in (Path(file).name, target.name)
        return has_its_name and image.number == number and Path(realpath(dataset.path(image))) == target

    kept = np.flatnonzero([not is_probe(encoded.images[position]) for position in encoded.positions])
    if len(kept) == len(encoded.positions):
        return encoded
    return replace(encoded, templates=encoded.templates.take(kept), positions=encoded.positions[kept])
