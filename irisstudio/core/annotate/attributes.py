"""A project's own attributes: what an annotator says about a whole eye, such as "glasses" or its colour."""

from dataclasses import dataclass

TICKED = "yes"
"""The value of a tick that is set. One that is not set has no value."""
UNTICKED = "no"
"""How tables show a tick that is not set."""
TICKED_AS = frozenset({TICKED, "true", "1", "x"})
UNTICKED_AS = frozenset({UNTICKED, "false", "0"})
"""How other people's files spell the two, in lower case."""


@dataclass(frozen=True)
class Attribute:
    """A tick, or a choice among named values."""

    name: str
    choices: tuple[str, ...] = ()
    """Empty for a tick."""

    @property
    def is_tick(self) -> bool:
        return not self.choices

    @property
    def unset(self) -> str:
        """How tables show an image that has no value."""
        return UNTICKED if self.is_tick else ""


DEFAULT_ATTRIBUTES = tuple(Attribute(name) for name in ("off-angle", "blurred", "glasses", "contact lens"))
"""What a new project starts with. The matchers read `off-angle`."""
