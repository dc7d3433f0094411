"""A matcher with its settings, segmentations and models, as Evaluate lists it and Match is asked to show it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from irisstudio.core.match import MATCHERS
from irisstudio.project.settings import SettingValue
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.privacy import file_name, without_folders

if TYPE_CHECKING:
    from irisstudio.workflows.pairs.loaded import LoadedScores

SegmentationSource = tuple[Literal["segmenter", "layer"], str]
"""Where the segmentations come from, and its name."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SystemChoice:
    """A system by names, so that the project can keep it, and it can be built again on the project as it then is."""

    matcher: str = MATCHERS.default
    settings: Mapping[str, SettingValue] = field(default_factory=dict)
    """Those that differ from the defaults."""
    source: SegmentationSource | None = None
    """None is what the window shows."""
    models: Mapping[str, str | None] = field(default_factory=dict)
    """By kind, the name of a stored model, or None for the shipped one. Other kinds are as the project uses them."""
    scores: str = ""
    """A file of scores, which stands in place of the matcher. A relative path starts at the project's folder."""
    name: str = ""
    """What the user calls it."""

    @property
    def description(self) -> str:
        if self.scores:
            return file_name(self.scores)
        parts = [self.matcher, *(f"{key} {_short(value)}" for key, value in self.settings.items())]
        if self.source:
            parts.append(" ".join(self.source))
        parts += [f"{kind} model {name}" if name else f"shipped {kind} model" for kind, name in self.models.items()]
        return ", ".join(parts)

    @property
    def title(self) -> str:
        return self.name or self.description

    @property
    def has_own_matcher(self) -> bool:
        """Whether its matcher is the user's."""
        return not self.scores and self.matcher not in MATCHERS.built_in

    def gives_the_same_as(self, other: "SystemChoice") -> bool:
        return replace(self, name="") == replace(other, name="")


def _short(value: SettingValue) -> str:
    return f"{value:g}" if isinstance(value, float) else without_folders(str(value))


def choices_from_setting(stored: Sequence[Mapping[str, Any]]) -> list[SystemChoice]:
    """The default system, if the project keeps none that can be read."""
    choices = []
    for each in stored:
        try:
            choices.append(msgspec.convert(each, SystemChoice))
        except msgspec.ValidationError as error:
            log.info("One of the project's systems is unreadable, and is left out: %s", error)
    return choices or [SystemChoice()]


def choices_as_setting(choices: Sequence[SystemChoice]) -> tuple[Mapping[str, Any], ...]:
    return tuple(msgspec.json.decode(msgspec.json.encode(each)) for each in choices)


@dataclass(frozen=True, eq=False)
class EvaluatedSystem:
    """What Match needs in order to show a pair with the score that Evaluate gave it."""

    choice: SystemChoice
    dataset: Dataset
    """With the system's segmentations and models."""
    loaded: "LoadedScores | None" = None

    @property
    def is_only_a_matcher(self) -> bool:
        """Whether Match shows it in full just by choosing its matcher and settings."""
        return not (self.choice.source or self.choice.models or self.choice.scores)
