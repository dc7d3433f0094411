"""What a matcher shows of its work, as plain arrays. The window and the figures draw each kind their own way.

Strip positions are on A's strip; the same place on B's lies further along by the pair's rotation.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from irisstudio.core.arrays import Array
from irisstudio.core.support.display import brief


@dataclass(frozen=True, eq=False)
class Points:
    """Evidence: places on the strip, drawn as dots.

    Attributes
    ----------
    rows, columns
        (n,) positions on A's 64 x 512 strip.

    Examples
    --------
    >>> irisstudio.Points("Points compared", rows=np.array([8, 8]), columns=np.array([0, 256]))
    Points(title='Points compared', rows=<2 int64>, columns=<2 int64>)
    """

    title: str
    rows: Array
    columns: Array

    __repr__ = brief


@dataclass(frozen=True, eq=False)
class StripMap:
    """Evidence: values over the whole strip, drawn as a heat map.

    Attributes
    ----------
    values
        (rows, columns) at any resolution, over A's strip; NaN where there is none.
    low, high
        The values at the two ends of the colour scale.

    Examples
    --------
    >>> irisstudio.StripMap("Bits that differ", np.zeros((8, 256)), low=0, high=1).values.shape
    (8, 256)
    """

    title: str
    values: Array
    low: float
    high: float
    kind: Literal["agreement", ""] = ""
    """`agreement` runs from 0, where the pair agrees as strangers would, to 1."""

    __repr__ = brief


@dataclass(frozen=True, eq=False)
class Arrows:
    """Evidence: how far points of A lie displaced in B.

    Attributes
    ----------
    rows, columns
        (n,) positions on A's 64 x 512 strip.
    down, along
        (n,) displacements towards the limbus and counter-clockwise, in strip pixels.

    Examples
    --------
    >>> rows, columns, down, along = np.array([[32], [100], [1], [-2]])
    >>> irisstudio.Arrows("Best offsets", rows, columns, down, along).title
    'Best offsets'
    """

    title: str
    rows: Array
    columns: Array
    down: Array
    along: Array
    surface: Callable[[int], Array] | None = None
    """The 2-D correlation surface of one of the points, centred on no displacement."""

    __repr__ = brief


@dataclass(frozen=True, eq=False)
class Curves:
    """Evidence: a plot.

    Attributes
    ----------
    x_label, y_label
        The titles of its axes.
    lines
        By name, each line's (n,) x and (n,) y.

    Examples
    --------
    >>> degrees = np.arange(-10, 11)
    >>> list(irisstudio.Curves("By rotation", "Degrees", "Distance", {"mine": (degrees, abs(degrees) / 20)}).lines)
    ['mine']
    """

    title: str
    x_label: str
    y_label: str
    lines: Mapping[str, tuple[Array, Array]]
    """x and y of each named line."""
    marks: Mapping[str, tuple[Array, Array]] | None = None
    """The same, drawn as separate dots."""
    kind: Literal["rotation", "share", ""] = ""
    """Whether this is the distance against the rotation, or against the share of points that is used (N/M)."""

    __repr__ = brief


@dataclass(frozen=True)
class Note:
    """Evidence: a sentence under a title.

    Examples
    --------
    >>> irisstudio.Note("Route", "The pair took the quick path.").text
    'The pair took the quick path.'
    """

    title: str
    text: str


Evidence = Points | StripMap | Arrows | Curves | Note
