"""How the window draws eyes and strips. Nothing that is measured or stored depends on it."""

import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Literal

import msgspec

from irisstudio.project.settings import SettingValue

Channel = Literal["all", "red", "green", "blue", "grey"]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Look:
    """One for the whole window. The project remembers it."""

    auto_contrast: bool = True
    """Spread the grey levels of each image's iris over most of the range."""
    channel: Channel = "all"
    """What is shown of a colour image."""
    opacity: float = 1.0
    """Of the overlays, from 0 to 1."""
    mask_only: bool = False
    """Show the final mask alone, without the curves and the paint that it is made of."""
    brightness: float = 0.0
    """This, `contrast` and `gamma` run from -1 to 1, and 0 changes nothing."""
    contrast: float = 0.0
    gamma: float = 0.0

    @classmethod
    def from_setting(cls, stored: Mapping[str, SettingValue]) -> "Look":
        try:
            return msgspec.convert(stored, cls)
        except msgspec.ValidationError as error:
            log.info("The project's look is unreadable, so the default is used: %s", error)
            return cls()

    def as_setting(self) -> dict[str, SettingValue]:
        return asdict(self)
