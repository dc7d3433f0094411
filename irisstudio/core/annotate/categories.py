"""A project's own classes: the things that it annotates beside pupil, iris, lashes and glints."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

CategoryKind = Literal["region", "point"]
CLASS_KEYS = ("5", "6", "7", "8", "9", "I", "J")
"""The keys that Annotate leaves free."""
CLASS_COLOURS = ("#3ddc84", "#ff5252", "#00e5d4", "#b388ff", "#c6ff00", "#ffab91", "#ffffff")


@dataclass(frozen=True)
class Category:
    """One of a project's own classes, such as the sclera or an eye corner."""

    id: str
    """What annotations refer to. It stays the same when the class is renamed."""
    name: str
    kind: CategoryKind = "region"
    colour: str = "#4fc3f7"
    key: str = ""
    """The key that picks the class in the window."""
    hides_iris: bool = False
    """Whether its regions are left out of the iris mask."""


def unused_colour(taken: Collection[str]) -> str:
    """A colour for a new class. Once all are taken, the first serves again."""
    return next((each for each in CLASS_COLOURS if each not in taken), CLASS_COLOURS[0])


def unused_key(taken: Collection[str]) -> str:
    """A key to press for a new class; empty once all are taken."""
    return next((each for each in CLASS_KEYS if each not in taken), "")
