"""Checking a doubted label against the other images of that eye, which a pair alone cannot do."""

from dataclasses import replace

from irisstudio.core.diagnosis.causes import Diagnosis
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Matcher
from irisstudio.workflows.dataset import Dataset
from irisstudio.workflows.evaluation.encoding import encode_dataset
from irisstudio.workflows.runtime.jobs import Job

MOST_MATES = 20


def with_label_checked(found: Diagnosis, matcher: Matcher, a: Eye, b: Eye, mates: Dataset) -> Diagnosis:
    """`mates` share the label of A and B. If one of them matches both, the label is no cause of the failure."""
    others = tuple(cause for cause in found.causes if cause.kind != "label")
    if len(others) == len(found.causes):
        return found
    encoded = encode_dataset(mates.subset(mates.images[:MOST_MATES]), matcher, Job(workers=1))
    if not len(encoded.positions):
        return found
    by_a, by_b = (matcher.compare(matcher.encode(eye), encoded.templates)[0] <= matcher.threshold for eye in (a, b))
    counts = f"Of {len(by_a)} other images of this eye, A matches {by_a.sum()} and B matches {by_b.sum()}."
    if not (by_a & by_b).any():
        return replace(found, summary=f"{counts} {found.summary}")
    suspect = "A's" if 2 * by_a.sum() <= by_b.sum() else "B's" if 2 * by_b.sum() <= by_a.sum() else "both images'"
    advice = f"They share a match, so the label holds. Check {suspect} boundaries, above all under the eyelids."
    return replace(found, causes=others, summary=f"{counts} {advice}")
