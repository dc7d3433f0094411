"""The distance from an eye that is being edited to other images, whose templates are kept."""

import math
from collections.abc import Sequence

from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Templates
from irisstudio.core.models import Models
from irisstudio.core.segmentation import Failure
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.workflows.datasets.dataset import Dataset

KEPT = 64


class MateTemplates:
    """Uses the default matcher. It belongs to one thread."""

    def __init__(self, models: Models) -> None:
        self.matcher = MATCHERS.create(MATCHERS.default, {}, models)
        self._templates: dict[str, Templates | None] = {}
        self._probe: tuple[Eye, Templates] | None = None

    def __contains__(self, name: str) -> bool:
        return name in self._templates

    def add(self, dataset: Dataset, image: ImageRef) -> None:
        eye = dataset.eye(image)
        self._templates[image.name] = None if isinstance(eye, Failure) else self.matcher.encode(eye)
        if len(self._templates) > KEPT:
            self.forget(next(iter(self._templates)))

    def forget(self, name: str) -> None:
        self._templates.pop(name, None)

    def distances(self, eye: Eye, names: Sequence[str]) -> dict[str, float]:
        """The eye's distance to each named image that was added, is usable, and shares enough iris with it."""
        known = {name: templates for name in names if (templates := self._templates.get(name)) is not None}
        if not known:
            return {}
        if self._probe is None or self._probe[0] is not eye:
            self._probe = eye, self.matcher.encode(eye)
        distances, _ = self.matcher.compare(self._probe[1], Templates.join(list(known.values())))
        return {name: each for name, each in zip(known, distances.tolist(), strict=True) if not math.isnan(each)}
