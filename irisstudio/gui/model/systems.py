"""A matcher with its settings, segmentations and models, as Evaluate lists it and Match is asked to show it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from irisstudio.core.match import MATCHERS

Source = tuple[str, str]
"""`segmenter` or `layer`, and its name."""


@dataclass(frozen=True)
class SystemChoice:
    """A system by names, so that it can be built again on the project as it then is."""

    matcher: str = MATCHERS.default
    settings: Mapping[str, object] = field(default_factory=dict)
    """Those that differ from the defaults."""
    source: Source | None = None
    """None is what the window shows."""
    shipped_models: bool = False
    scores: Path | None = None

    @property
    def title(self) -> str:
        if self.scores:
            return self.scores.name
        parts = [self.matcher, *(f"{key} {value}" for key, value in self.settings.items())]
        if self.source:
            parts.append(" ".join(self.source))
        if self.shipped_models:
            parts.append("shipped models")
        return ", ".join(parts)
