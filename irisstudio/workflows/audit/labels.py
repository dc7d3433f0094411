"""Eye labels that the distances contradict."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.segmentation import Failure
from irisstudio.workflows.audit.findings import Finding, Kind
from irisstudio.workflows.evaluation.outcome import Evaluation

BEYOND_DOUBT = 0.2
"""A single match is believed if it is this far from the threshold towards the usual genuine distance."""
BY_CHANCE = 0.02
"""An image is a stranger to its mates if as many strangers would come as near at least this often."""
CLEAR_ENOUGH = np.array([0.85, 0.5, 0.75])
"""Of its mates' usable iris, quality and confidence: a poorer image can fail to match without being misfiled."""
_SIDE = re.compile(r"(?<![a-z])(?:left|right|l|r)(?![a-z])", re.IGNORECASE)

Links = defaultdict[int, defaultdict[str, list[tuple[float, int]]]]
"""For each image and each label, the distances to images with that label, nearest first, and their positions."""


class LabelCheck:
    def __init__(self, result: Evaluation) -> None:
        assert result.performance and result.performance.threshold is not None
        self._result, self._images = result, result.images
        genuine, impostor = result.performance.genuine.decided(), result.performance.impostor.decided()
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
        return 2 * sum(self._fits(position, other) for position in self._members[eye]) > len(self._members[eye])

    def findings(self) -> Iterator[Finding]:
        homes = {
            position: [other for other in self._matches[position] if other != eye and self._fits(position, other)]
            for eye, members in self._members.items()
            for position in members
        }
        suspects = {tuple(sorted((self._images[k].eye, other))) for k, others in homes.items() for other in others}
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
        kind: Kind = "wrong-side" if _SIDE.sub("", image.eye) == _SIDE.sub("", home) else "wrong-eye"
        reason = (
            f"It is filed under {image.eye} but seems to be {home}: it matches {len(links[home])} of the "
            f"{len(self._members[home])} images there, and {len(links.get(image.eye, []))} of its "
            f"{len(self._members[image.eye]) - 1} mates."
        )
        return Finding(kind, (image.name,), reason, (self._images[links[home][0][1]].name, image.name))

    def _stray(self, position: int) -> Finding | None:
        """A clear image that is a stranger to mates who match one another: its own eye may not be in the database."""
        image, performance = self._images[position], self._result.performance
        mates = self._mates[position][image.eye]
        if len(mates) < 2 or not performance or 2 * sum(self._fits(k, image.eye) for _, k in mates) <= len(mates):
            return None
        (distance, nearest), impostor = mates[0], performance.thin_impostor
        if impostor.share_within(np.array([distance]))[0] * len(mates) < BY_CHANCE:
            return None
        own, *others = (self._clearness(k) for k in (position, *(mate for _, mate in mates[:5])))
        if (own < CLEAR_ENOUGH * np.median(others, 0)).any():
            return None
        reason = (
            f"It is filed under {image.eye}, and is as clear as its {len(mates)} mates, which match one another; "
            "but it matches none of them, nor any other eye."
        )
        return Finding("wrong-eye", (image.name,), reason, (self._images[nearest].name, image.name))

    def _clearness(self, position: int) -> Array:
        """The share of the strip that is usable, its mean quality, and the segmenter's confidence."""
        eye = self._result.system.dataset.eye(self._images[position])
        if isinstance(eye, Failure):
            return np.zeros(3)
        return np.array([eye.strip.mask.mean(), eye.quality.values.mean(), eye.segmentation.confidence or 1])
