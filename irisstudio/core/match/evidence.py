"""What a matcher shows of its work, as plain arrays. The window and the figures draw each kind their own way.

Strip positions are on A's strip; the same place on B's lies further along by the pair's rotation.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from irisstudio.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Points:
    title: str
    rows: Array
    columns: Array


@dataclass(frozen=True, eq=False)
class StripMap:
    """Values over the whole strip, at any resolution, NaN where there is none."""

    title: str
    values: Array
    low: float
    high: float
    kind: Literal["agreement", ""] = ""
    """`agreement` runs from 0, where the pair agrees as strangers would, to 1."""


@dataclass(frozen=True, eq=False)
class Arrows:
    """How far each point of A lies displaced in B, in strip pixels."""

    title: str
    rows: Array
    columns: Array
    down: Array
    along: Array
    surface: Callable[[int], Array] | None = None
    """The 2-D correlation surface of one of the points, centred on no displacement."""


@dataclass(frozen=True, eq=False)
class Curves:
    title: str
    x_label: str
    y_label: str
    lines: Mapping[str, tuple[Array, Array]]
    """x and y of each named line."""
    marks: Mapping[str, tuple[Array, Array]] | None = None
    """The same, drawn as separate dots."""
    kind: Literal["rotation", "share", ""] = ""
    """Whether this is the distance against the rotation, or against the share of points that is used (N/M)."""


@dataclass(frozen=True)
class Note:
    title: str
    text: str


Evidence = Points | StripMap | Arrows | Curves | Note
