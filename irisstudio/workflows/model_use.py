"""Which kinds of model a method reads, so that a model which changes nothing can be pointed out."""

from dataclasses import dataclass, field
from typing import Any

from irisstudio.core.eye import Eye
from irisstudio.core.match import thresholds
from irisstudio.core.models import Model, Models
from irisstudio.core.synthetic.eye import Capture, render
from irisstudio.workflows.configure import models_of, using


@dataclass(frozen=True)
class _Watched(Models):
    asked: set[str] = field(default_factory=set, compare=False, repr=False)

    def __getitem__(self, kind: str) -> Model:
        self.asked.add(kind)
        return super().__getitem__(kind)


def kinds_read_by(method: Any) -> set[str]:
    """Found by trying a matcher or a segmenter on a synthetic eye, since it depends on the settings."""
    models, made = _Watched(models_of(method)), render(0, Capture.typical(0, 200, 150))
    if hasattr(method, "segment"):
        using(method, models).segment(made.image)
        return models.asked
    using(method, models).encode(Eye(made.image, made.truth, models))
    return models.asked | {thresholds.KIND}
