"""Many failed pairs, grouped by the image or the cause that they share."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from irisstudio.core.diagnosis.causes import Cause, Kind, diagnose
from irisstudio.core.segmentation import Failure
from irisstudio.workflows.configure import MatcherChoice, matcher_of
from irisstudio.workflows.dataset import Dataset
from irisstudio.workflows.runtime.jobs import Job

Pair = tuple[str, str]


@dataclass(frozen=True)
class FailureGroup:
    kind: Kind
    title: str
    text: str
    """The measurement behind the cause, in the first of the pairs."""
    image: str | None
    """The image that is in all of the pairs, or None if they share only their cause."""
    pairs: tuple[Pair, ...]


def group_failures(
    dataset: Dataset, pairs: Sequence[Pair], matcher: MatcherChoice = None, job: Job | None = None
) -> list[FailureGroup]:
    """The largest group first. An image that is in several failed pairs is one group; the rest go by their cause."""
    chosen, images = matcher_of(matcher, dataset.models), {image.name: image for image in dataset.images}

    def cause_of(pair: Pair) -> Cause:
        first, second = (images[name] for name in pair)
        a, b = dataset.eye(first), dataset.eye(second)
        if isinstance(a, Failure) or isinstance(b, Failure):
            return Cause("unusable", "No usable iris", next(x.reason for x in (a, b) if isinstance(x, Failure)), 1)
        found = diagnose(chosen, a, b, first.eye == second.eye if first.eye and second.eye else None)
        return found.causes[0] if found.causes else Cause("unknown", "Cannot tell", found.summary, 0)

    shared, rest = _by_image(pairs)
    causes = list(
        (job or Job()).map("Finding causes", cause_of, [*(each[0] for each in shared.values()), *rest], picklable=True)
    )
    groups = [
        FailureGroup(cause.kind, cause.title, cause.text, image, tuple(its_pairs))
        for (image, its_pairs), cause in zip(shared.items(), causes, strict=False)
    ]
    by_kind: defaultdict[Kind, list[tuple[Pair, Cause]]] = defaultdict(list)
    for pair, cause in zip(rest, causes[len(shared) :], strict=True):
        by_kind[cause.kind].append((pair, cause))
    for kind, members in by_kind.items():
        cause = members[0][1]
        groups.append(FailureGroup(kind, cause.title, cause.text, None, tuple(pair for pair, _ in members)))
    return sorted(groups, key=lambda group: -len(group.pairs))


def _by_image(pairs: Sequence[Pair]) -> tuple[dict[str, list[Pair]], list[Pair]]:
    """The pairs of each image that is in several, the image in most first; and the pairs that are left."""
    shared, rest = {}, list(pairs)
    while rest:
        image, count = Counter(name for pair in rest for name in pair).most_common(1)[0]
        if count < 2:
            break
        shared[image] = [pair for pair in rest if image in pair]
        rest = [pair for pair in rest if image not in pair]
    return shared, rest
