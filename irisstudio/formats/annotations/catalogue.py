"""The annotation formats. A new one is a module and a line in `FORMATS`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from irisstudio.core.errors import IrisError
from irisstudio.formats.annotations import circles_csv, irisseg, labelme, masks, osiris, strips, templates, usit
from irisstudio.formats.annotations.base import Annotations, Outgoing


@dataclass(frozen=True)
class Format:
    about: str
    read: Callable[..., Annotations] | None
    """Takes the source, the project's listing and a progress callback."""
    encode: Callable[[Outgoing], Any] | None = None
    """One image's files, as bytes in the order of `endings`; or its part of the one file that `join` makes."""
    endings: tuple[str, ...] = ()
    join: Callable[[Mapping[str, Any]], bytes] | None = None
    holds_masks: bool = False
    """Whether it can hold a mask that has no boundaries."""


FORMATS = {
    "csv": Format("A table of circles and eyelids", circles_csv.read, circles_csv.encode, (".csv",), circles_csv.join),
    "masks": Format("A mask image per image", masks.read, masks.encode, masks.ENDINGS, holds_masks=True),
    "usit": Format("USIT and IRISSEG-EP point files", usit.read, usit.encode, usit.ENDINGS),
    "osiris": Format("OSIRIS contours and masks", osiris.read, osiris.encode, osiris.ENDINGS),
    "labelme": Format("labelme shapes", labelme.read, labelme.encode, labelme.ENDINGS, holds_masks=True),
    "irisseg-cc": Format("IRISSEG-CC circles in MATLAB files", irisseg.read),
    "strips": Format("Unwrapped irises and their masks", None, strips.encode, strips.ENDINGS),
    "templates": Format("A matcher's templates in one file", None, templates.encode, (".npz",), templates.join),
}
READABLE = {name: each for name, each in FORMATS.items() if each.read}
WRITABLE = {name: each for name, each in FORMATS.items() if each.encode}


def choose(formats: Mapping[str, Format], name: str, verb: str) -> Format:
    if name not in formats:
        raise IrisError(f"There is no format named '{name}' to {verb}; choose from {', '.join(formats)}.")
    return formats[name]
