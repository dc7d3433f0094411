"""The annotation formats. A new one is a module with a `FORMAT`, and a line in `FORMATS`."""

from collections.abc import Mapping

from irisstudio.core.errors import IrisError
from irisstudio.formats.annotations import (
    circles_csv,
    class_masks,
    coco,
    irisseg,
    labelme,
    masks,
    osiris,
    strips,
    templates,
    usit,
    yolo,
)
from irisstudio.formats.annotations.shared.base import Format, Option

FORMATS = {
    "csv": circles_csv.FORMAT,
    "masks": masks.FORMAT,
    "classes": class_masks.FORMAT,
    "coco": coco.FORMAT,
    "yolo": yolo.FORMAT,
    "labelme": labelme.FORMAT,
    "usit": usit.FORMAT,
    "osiris": osiris.FORMAT,
    "irisseg-cc": irisseg.FORMAT,
    "strips": strips.FORMAT,
    "templates": templates.FORMAT,
}
READABLE = {name: each for name, each in FORMATS.items() if each.read}
WRITABLE = {name: each for name, each in FORMATS.items() if each.encode}


def format_named(formats: Mapping[str, Format], name: str, verb: str) -> Format:
    if name not in formats:
        raise IrisError(f"There is no format named '{name}' to {verb}; choose from {', '.join(formats)}.")
    return formats[name]


def check_option(chosen: Format, option: Option, value: object) -> None:
    """Raise `IrisError` if a value is given for an option that the format would ignore."""
    if value is not None and option not in chosen.options:
        takers = " or ".join(name for name, each in FORMATS.items() if option in each.options)
        raise IrisError(f"--{option.replace('_', '-')} is only for the format {takers}.")
