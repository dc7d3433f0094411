"""A project's own classes: the things that it annotates beside pupil, iris, lashes and glints."""

from dataclasses import dataclass
from typing import Literal

CategoryKind = Literal["region", "point"]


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
