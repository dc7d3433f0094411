"""The files that name the classes of masks or of YOLO labels."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from irisstudio.core.annotate.attributes import TICKED_AS, UNTICKED_AS
from irisstudio.core.annotate.categories import Category
from irisstudio.core.errors import IrisError
from irisstudio.formats.annotations.shared.vocabulary import BUILT_IN, Vocabulary
from irisstudio.formats.inputs import read_text
from irisstudio.formats.tables import Row, iter_table

LEGEND = "legend.csv"
ROBOFLOW_LEGEND = "_classes.csv"
CVAT_LEGEND = "labelmap.txt"
NAME_LISTS = ("class_names.txt", "classes.txt")
"""A name on each line, counted from 0."""
_CVAT_LINE = re.compile(r"([^:]+):(\d+), *(\d+), *(\d+)(:.*)?")


@dataclass
class Legend:
    names: dict[str, str] = field(default_factory=dict)
    """By value, and by `#rrggbb`."""
    leave_iris: set[str] = field(default_factory=set)
    """The classes that it says do not hide iris."""


def nearest_legend(folders: Iterable[Path], vocabulary: Vocabulary) -> Legend:
    """The legend in the first of these folders that has one; else an empty one."""
    for folder in folders:
        if (folder / LEGEND).is_file():
            return _own_legend(folder / LEGEND, vocabulary)
        if (folder / ROBOFLOW_LEGEND).is_file():
            rows = iter_table(folder / ROBOFLOW_LEGEND, ["pixel_value", "class"])
            return Legend({_value_in(row, "pixel_value"): row["class"] for row in rows})
        if (folder / CVAT_LEGEND).is_file():
            return Legend(_cvat_names(folder / CVAT_LEGEND))
        for name in NAME_LISTS:
            if (folder / name).is_file():
                return Legend(listed_names(folder / name))
    return Legend()


def listed_names(path: Path) -> dict[str, str]:
    """The name on each line, by the line's number from 0."""
    return {str(number): line.strip() for number, line in enumerate(read_text(path).strip().splitlines())}


def _cvat_names(path: Path) -> dict[str, str]:
    """Names by colour, from lines such as `iris:250,50,83::`."""
    names = {}
    for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
        if found := _CVAT_LINE.fullmatch(line):
            colour = "#" + "".join(f"{int(level):02x}" for level in found.group(2, 3, 4))
            names[colour] = found[1].strip()
        elif line and not line.startswith("#"):
            raise IrisError(f"{path}, line {number}: it must hold a name and a colour, as in iris:250,50,83::.")
    return names


def _own_legend(path: Path, vocabulary: Vocabulary) -> Legend:
    """Read our own table, and declare the project's classes that it describes."""
    legend = Legend()
    for row in iter_table(path, ["value", "name"]):
        name = row["name"]
        value = _value_in(row, "value")
        colour = (row["colour"] or row["color"]).lower()
        hides = row["hides_iris"].casefold()
        if not name or not value:
            raise row.error("the value or the name is missing")
        if legend.names.setdefault(value, name) != name:
            raise row.error(f"the value {value} has a name already")
        legend.names.setdefault(colour, name)
        if hides in UNTICKED_AS:
            legend.leave_iris.add(name)
        if name not in (*BUILT_IN, "background") and (hides or not vocabulary.role_of(name)):
            vocabulary.declare(Category("", name, "region", colour, hides_iris=hides in TICKED_AS))
    return legend


def _value_in(row: Row, column: str) -> str:
    """A class's number or `#rrggbb`, in one spelling."""
    number = None if row[column].startswith("#") else row.number(column)
    return row[column].lower() if number is None else f"{number:g}"
