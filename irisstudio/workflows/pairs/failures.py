"""Many failed pairs, grouped by the image or the cause that they share."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from irisstudio.core.diagnosis.cause import TITLES, Cause, CauseKind, cause_of
from irisstudio.core.diagnosis.reasoning import Context, diagnose
from irisstudio.core.segmentation import Failure
from irisstudio.workflows.configure import MatcherChoice, matcher_of
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.pairs.diagnose import usual_pupil
from irisstudio.workflows.runtime.jobs import Job

Pair = tuple[str, str]


@dataclass(frozen=True)
class FailureGroup:
    kind: CauseKind
    title: str
    text: str
    """The measurement behind the cause, in the first of the pairs."""
    image: str | None
    """The image that is in all of the pairs, or None if they share only their cause."""
    pairs: tuple[Pair, ...]


def group_failures(
    dataset: Dataset, pairs: Sequence[Pair], matcher: MatcherChoice = None, job: Job | None = None
) -> list[FailureGroup]:
    """The largest group first. An image that is in several failed pairs is one group; the rest go by their cause.

    An image's group is diagnosed on its first pair, in which it counts as A.
    """
    chosen = matcher_of(matcher, dataset.models)
    images = {image.name: image for image in dataset.images}
    context = Context(usual_pupil(dataset) if pairs else None)

    def first_cause(pair: Pair) -> Cause:
        first, second = (images[name] for name in pair)
        a, b = dataset.eye(first), dataset.eye(second)
        if isinstance(a, Failure):
            return cause_of("unusable", a.reason, 1, "A")
        if isinstance(b, Failure):
            return cause_of("unusable", b.reason, 1, "B")
        same_eye = first.eye == second.eye if first.eye and second.eye else None
        found = diagnose(chosen, a, b, same_eye, context)
        return found.causes[0] if found.causes else cause_of("unknown", found.summary, 0)

    by_image, rest = _by_image(pairs)
    examples = [(image, second if first == image else first) for image, ((first, second), *_) in by_image.items()]
    causes = list((job or Job()).map("Finding causes", first_cause, [*examples, *rest], picklable=True))
    groups = [
        FailureGroup(cause.kind, cause.title.removesuffix(" in A"), cause.text, image, tuple(its))
        for (image, its), cause in zip(by_image.items(), causes, strict=False)
    ]
    by_kind: defaultdict[CauseKind, dict[Pair, Cause]] = defaultdict(dict)
    for pair, cause in zip(rest, causes[len(by_image) :], strict=True):
        by_kind[cause.kind][pair] = cause
    for kind, members in by_kind.items():
        groups.append(FailureGroup(kind, TITLES[kind], next(iter(members.values())).text, None, tuple(members)))
    return sorted(groups, key=lambda group: -len(group.pairs))


def _by_image(pairs: Sequence[Pair]) -> tuple[dict[str, list[Pair]], list[Pair]]:
    """The pairs of each image that is in several, the image in most first; and the pairs that are left."""
    left: defaultdict[str, dict[Pair, None]] = defaultdict(dict)  # ordered sets
    for pair in pairs:
        for name in pair:
            left[name][pair] = None
    groups = {}
    while left:
        worst = max(left, key=lambda name: len(left[name]))
        if len(left[worst]) < 2:
            break
        groups[worst] = list(left[worst])
        for pair in groups[worst]:
            for name in pair:
                left[name].pop(pair, None)
    return groups, [pair for pair in pairs if pair in left[pair[0]]]
