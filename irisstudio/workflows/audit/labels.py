"""Eye labels that the distances contradict."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from irisstudio.core.diagnosis.reasoning import is_label_in_doubt
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.segmentation import Failure
from irisstudio.workflows.audit.findings import Finding, FindingKind
from irisstudio.workflows.evaluation.outcome import Evaluation

BEYOND_DOUBT = 0.2
"""A single match is believed if it is this far from the threshold towards the usual genuine distance."""
MATES_ASKED = 5
_SIDE = re.compile(r"(?<![a-z])(?:left|right|l|r)(?![a-z])", re.IGNORECASE)

Links = defaultdict[int, defaultdict[str, list[tuple[float, int]]]]
"""For each image and each label, the distances to images with that label, nearest first, and their positions."""


class LabelCheck:
    def __init__(self, result: Evaluation) -> None:
        assert result.performance and result.performance.threshold is not None
        self._result = result
        self._images = result.images
        genuine = result.performance.genuine.decided()
        impostor = result.performance.impostor.decided()
        threshold = result.performance.threshold
        matched = [pairs.take(pairs.distance <= threshold) for pairs in (genuine, impostor)]
        usual = float(np.median(matched[0].distance)) if len(matched[0]) else 0.0
        self._sure = threshold - BEYOND_DOUBT * (threshold - usual)
        self._matches, self._mates = self._links(Pairs.join(matched).ordered()), self._links(genuine)
        self._members: defaultdict[str, list[int]] = defaultdict(list)
        for position, image in enumerate(self._images):
            if image.eye and image.name not in result.failures:
                self._members[image.eye].append(position)

    def _links(self, pairs: Pairs) -> Links:
        links: Links = defaultdict(lambda: defaultdict(list))
        for a, b, distance in zip(pairs.first.tolist(), pairs.second.tolist(), pairs.distance.tolist(), strict=True):
            links[a][self._images[b].eye].append((distance, b))
            links[b][self._images[a].eye].append((distance, a))
        return links

    def _fits(self, position: int, eye: str) -> bool:
        """Whether an image matches half of a label's other images, and not by one doubtful match alone."""
        links = self._matches[position].get(eye, [])
        others = len(self._members[eye]) - (self._images[position].eye == eye)
        return bool(links) and 2 * len(links) >= others and (len(links) > 1 or links[0][0] <= self._sure)

    def _mostly_fits(self, eye: str, other: str) -> bool:
        return _mostly([self._fits(position, other) for position in self._members[eye]])

    def findings(self) -> Iterator[Finding]:
        """The labels that the matches speak against: two labels for one eye, or an image that is of another."""
        homes: dict[int, list[str]] = {}  # for each image, the other eyes that it fits
        suspects = set()
        for eye, members in self._members.items():
            for position in members:
                matched = [other for other in self._matches[position] if other != eye]
                homes[position] = [other for other in matched if self._fits(position, other)]
                suspects |= {(min(eye, other), max(eye, other)) for other in homes[position]}
        twins = [(a, b) for a, b in sorted(suspects) if self._mostly_fits(a, b) and self._mostly_fits(b, a)]
        yield from (self._same_eye(a, b) for a, b in twins)
        merged = set(map(frozenset, twins))
        for position, others in sorted(homes.items()):
            eye = self._images[position].eye
            at_home = len(self._matches[position].get(eye, []))
            others = [other for other in others if frozenset((eye, other)) not in merged]
            if others and 2 * at_home < max(len(self._members[eye]) - 1, 1):
                yield self._misfiled(position, min(others, key=lambda other: self._matches[position][other][0]))
            elif not others and not at_home and (stray := self._stray(position)):
                yield stray

    def _same_eye(self, a: str, b: str) -> Finding:
        links = [
            (distance, one, other) for one in self._members[a] for distance, other in self._matches[one].get(b, [])
        ]
        names = tuple(self._images[position].name for position in self._members[a] + self._members[b])
        reason = (
            f"{a} and {b} seem to be one eye: {len(links)} of the {len(self._members[a]) * len(self._members[b])} "
            f"pairs between them match, the nearest at a distance of {min(links)[0]:.3f}."
        )
        _, one, other = min(links)
        return Finding("same-eye", names, reason, (self._images[one].name, self._images[other].name))

    def _misfiled(self, position: int, home: str) -> Finding:
        image, links = self._images[position], self._matches[position]
        kind: FindingKind = "wrong-side" if _SIDE.sub("", image.eye) == _SIDE.sub("", home) else "wrong-eye"
        reason = (
            f"It is filed under {image.eye} but seems to be {home}: it matches {len(links[home])} of the "
            f"{len(self._members[home])} images there, and {len(links.get(image.eye, []))} of its "
            f"{len(self._members[image.eye]) - 1} mates."
        )
        return Finding(kind, (image.name,), reason, (self._images[links[home][0][1]].name, image.name))

    def _stray(self, position: int) -> Finding | None:
        """An image that could have matched its mates, who match one another: its own eye may not be in the database."""
        image = self._images[position]
        mates = sorted(self._mates[position][image.eye])
        if len(mates) < 2 or not _mostly([self._fits(mate, image.eye) for _, mate in mates]):
            return None
        dataset = self._result.system.dataset
        eye = dataset.eye(image)
        others = [dataset.eye(self._images[mate]) for _, mate in mates[:MATES_ASKED]]
        if isinstance(eye, Failure):
            return None
        doubts = [is_label_in_doubt(eye, other) for other in others if not isinstance(other, Failure)]
        if not _mostly(doubts):
            return None
        reason = (
            f"It is filed under {image.eye}, and is good enough to match its {len(mates)} mates, which match one "
            "another; but it matches none of them, nor any other eye."
        )
        return Finding("wrong-eye", (image.name,), reason, (self._images[mates[0][1]].name, image.name))


def _mostly(answers: list[bool]) -> bool:
    return sum(answers) > len(answers) / 2
