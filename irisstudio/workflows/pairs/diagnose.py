"""Why a pair fails, in the light of the other images of its eye and of its sensor."""

from dataclasses import dataclass, replace

import numpy as np

from irisstudio.core.diagnosis import reasoning
from irisstudio.core.diagnosis.measures import pupil_outline
from irisstudio.core.errors import NoPupil
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Matcher, Templates, compare
from irisstudio.core.match.decision.condition import ovalness
from irisstudio.core.models import DEFAULT_MODELS
from irisstudio.core.support.words import counted
from irisstudio.workflows.configure import MatcherChoice, matcher_of
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.evaluation.encoding import encode_dataset
from irisstudio.workflows.evaluation.sampling import sample_images
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.single import ImageSource, prepare_pair

MOST_MATES = 20
MOST_PEERS, FEWEST_PEERS = 9, 5


def diagnose(
    a: ImageSource | Eye,
    b: ImageSource | Eye,
    matcher: MatcherChoice = None,
    *,
    same_eye: bool | None = None,
    mates: Dataset | None = None,
    peers: Dataset | None = None,
) -> reasoning.Diagnosis:
    """Say why two images do not match, and try what might mend that.

    Parameters
    ----------
    a, b
        Each is a path, a uint8 array that is grey (h, w) or RGB (h, w, 3), or an `Eye` from `analyse`.
    matcher
        A name, a reference or an object; the default matcher unless given.
    same_eye
        What their labels say, if they have any. It decides what counts as a failure, and never changes a distance.
    mates
        A dataset of the other images of this eye, against which a doubted label is checked.
    peers
        The dataset that the images come from, by which to judge what is unusual for its sensor.

    Returns
    -------
    Diagnosis
        The `comparison`, a `summary` sentence, and the `causes`, likeliest first, each with its `kind` and any `fix`.

    Raises
    ------
    IrisError
        If an image cannot be read or shows no iris.

    Examples
    --------
    >>> found = irisstudio.diagnose("eyes/images/001-L/001-L-01.png", "eyes/images/002-L/002-L-01.png", same_eye=True)
    >>> found.causes[0].kind
    'label'
    """
    try:
        chosen, first, second = prepare_pair(a, b, matcher)
    except NoPupil as error:
        return reasoning.without_pupil(matcher_of(matcher, DEFAULT_MODELS), str(error))
    is_failure = same_eye is not False and compare(chosen, first, second).decision != "match"
    witnesses = _ask_mates(chosen, first, second, mates) if mates and same_eye and is_failure else None
    usual = usual_pupil(peers) if peers and is_failure else None
    context = reasoning.Context(usual, label_holds=bool(witnesses and witnesses.are_linked))
    found = reasoning.diagnose(chosen, first, second, same_eye, context)
    return replace(found, summary=f"{witnesses.sentence} {found.summary}") if witnesses else found


def usual_pupil(peers: Dataset) -> complex | None:
    """The median `ovalness` of a few images' pupils, or None if there are too few."""

    def shape(eye: Eye) -> complex:
        return ovalness(pupil_outline(eye) or eye.segmentation.boundaries()[0])

    sample = peers.subset(sample_images(peers.images, MOST_PEERS, per_eye=1))
    shapes = np.array(
        [each for _, each in sample.map_eyes("Measuring", shape, Job(workers=1)) if type(each) is complex]
    )
    return complex(np.median(shapes.real), np.median(shapes.imag)) if len(shapes) >= FEWEST_PEERS else None


@dataclass(frozen=True)
class _Witnesses:
    """What the other images of an eye say of a failed pair."""

    count: int
    match_a: int
    match_b: int
    are_linked: bool
    """Whether a chain of matches through them joins A and B."""

    @property
    def sentence(self) -> str:
        others = counted(self.count, "other image")
        counts = f"A matches {self.match_a} and B matches {self.match_b} of the {others} of this eye."
        return f"{counts} A chain of matches joins A to B, so the label is right." if self.are_linked else counts


def _ask_mates(matcher: Matcher, a: Eye, b: Eye, mates: Dataset) -> _Witnesses | None:
    encoded = encode_dataset(mates.subset(mates.images[:MOST_MATES]), matcher, Job(workers=1))
    if not len(encoded.positions):
        return None
    everyone = Templates.join([matcher.encode(a), matcher.encode(b), encoded.templates])
    matches = np.array([matcher.compare(probe, everyone)[0] <= matcher.threshold for probe in everyone])
    reached = matches[0]
    for _ in matches:  # each round follows the chains of matches one image further
        reached = reached | matches[reached].any(0)
    match_a, match_b = matches[:2, 2:].sum(1).tolist()
    return _Witnesses(len(encoded.positions), match_a, match_b, bool(reached[1]))
