"""What every matcher takes and returns."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from irisstudio.core.arrays import Array, halve
from irisstudio.core.eye import Eye
from irisstudio.core.match.evidence import Evidence
from irisstudio.core.match.hiding import hiding_map
from irisstudio.core.methods.base import Method
from irisstudio.core.normalize import DEGREES_PER_COLUMN
from irisstudio.core.support.display import Drawable
from irisstudio.core.support.words import counted

Decision = Literal["match", "no-match", "undecided"]


@dataclass(frozen=True, eq=False)
class Templates:
    """Encoded eyes as named arrays, whose first axis counts the eyes.

    `Templates.single(name=array, ...)` makes the set of one that `encode` returns. `templates[name]` is an array, `len`
    counts the eyes, `take` picks some, and `join` puts sets together.

    Attributes
    ----------
    arrays
        By name, arrays of numbers or booleans. Apart from the first axis, their shapes are the same for every eye.

    Examples
    --------
    >>> one = irisstudio.Templates.single(bits=np.zeros((8, 256), bool))
    >>> irisstudio.Templates.join([one, one, one])["bits"].shape
    (3, 8, 256)
    """

    arrays: Mapping[str, Array]

    @classmethod
    def single(cls, **arrays: Array) -> Self:
        return cls({name: np.ascontiguousarray(np.asarray(array)[None]) for name, array in arrays.items()})

    @classmethod
    def join(cls, parts: Sequence["Templates"]) -> Self:
        return cls({name: np.concatenate([part[name] for part in parts]) for name in parts[0].arrays})

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    def __repr__(self) -> str:
        arrays = ", ".join(f"{name} {shape} {kind}" for name, (shape, kind) in self.layout.items())
        return f"<Templates of {counted(len(self) if self.arrays else 0, 'eye')}: {arrays}>"

    def __len__(self) -> int:
        return len(next(iter(self.arrays.values())))

    def __iter__(self) -> Iterator[Self]:
        return (self.take(slice(k, k + 1)) for k in range(len(self)))

    @property
    def layout(self) -> dict[str, tuple[tuple[int, ...], str]]:
        """The shape and the type of each array of one eye."""
        return {name: (array.shape[1:], array.dtype.name) for name, array in self.arrays.items()}

    def take(self, which: slice | Array | list[int]) -> Self:
        """The templates of some of the eyes. A slice shares their memory."""
        return type(self)({name: array[which] for name, array in self.arrays.items()})


@dataclass(frozen=True)
class Reason:
    """Why a pair is undecided."""

    kind: str
    """The kind of cause, as the diagnosis names it."""
    text: str


class Encoder(Method):
    """Turns an eye into arrays whose shapes are the same for every eye."""

    def encode(self, eye: Eye) -> Templates:
        raise NotImplementedError

    def template_key(self) -> str | None:
        """Like `cache_key`, for the templates alone: a setting that only `compare` reads is left out."""
        return self._key(each.name for each in self.declared_settings() if not each.compare_only)


class Matcher(Encoder):
    """Turns eyes into templates, and templates into distances. `make_matcher` returns one.

    A distance is lower for more alike eyes, symmetric, and depends on that pair alone. Your own matcher may derive from
    this class, but needs only `threshold`, `encode` and `compare`. It may be called from several threads.

    Attributes
    ----------
    name
        What results call it.
    threshold
        The largest distance that is a match.
    settings
        The value of each parameter. `with_settings` gives a copy with others.
    cost
        A pair's time against that of an iris code, which is 1.

    Examples
    --------
    >>> matcher = irisstudio.make_matcher("daugman")
    >>> templates = matcher.encode(irisstudio.analyse("eyes/images/001-L/001-L-01.png"))
    >>> distances, rotations = matcher.compare(templates, irisstudio.Templates.join([templates] * 2))
    >>> (distances < matcher.threshold).tolist(), rotations.tolist()
    ([True, True], [0.0, 0.0])
    """

    if TYPE_CHECKING:  # a subclass may give these as constants, fields or properties

        @property
        def threshold(self) -> float:
            """The largest distance that is a match."""

        @property
        def cost(self) -> int: ...

    else:
        cost = 1
        """A pair's time against that of an iris code. A slow matcher gets smaller batches and samples."""

    def compare(self, probe: Templates, gallery: Templates) -> tuple[Array, Array]:
        """One eye against many: float32 distances, NaN where a pair shares too little iris, and rotations.

        A rotation is how many degrees the gallery eye is turned counter-clockwise from the probe.
        """
        raise NotImplementedError

    def explain(self, a: Eye, b: Eye) -> list[Evidence]:
        """What the distance rests on. Unless a matcher knows better, this is found by hiding parts of the strip."""
        return [hiding_map(lambda one, other: self.compare(self.encode(one), self.encode(other)), a, b)]

    def why_no_distance(self, first: Templates, second: Templates) -> Reason:
        """The reason to give for a pair on which `compare` gave NaN."""
        return Reason("occlusion", "The two images share too little usable iris.")

    def why_inconclusive(self, a: Eye, b: Eye, distance: float, shared: float) -> Reason | None:
        """Why a distance over the threshold does not rule out one eye in these images; None if it does."""
        return None

    def rarity(self, distance: float) -> str | None:
        """A sentence on how often strangers come this close, if that was measured."""
        return None

    @property
    def threshold_note(self) -> str | None:
        """What the user should know about where the threshold came from."""
        return None


@dataclass(frozen=True)
class Comparison(Drawable):
    """What a matcher says of two images. In a notebook it shows as a picture; it also has `plot(ax)` and `to_frame()`.

    Attributes
    ----------
    decision
        `match`, `no-match`, or `undecided`, which comes with a `reason`.
    distance
        Lower for more alike eyes, and a match up to the `threshold`. None if no distance would mean anything.
    rotation_deg
        How many degrees B is turned counter-clockwise from A.
    evidence
        Maps, points, curves and notes, if `match` was asked to explain.

    Examples
    --------
    >>> irisstudio.Comparison("daugman", distance=0.21, threshold=0.4, rotation_deg=0.0).decision
    'match'
    """

    matcher: str
    distance: float | None
    """None if no distance would mean anything."""
    threshold: float
    rotation_deg: float
    """How far B is turned counter-clockwise from A."""
    evidence: tuple[Evidence, ...] = ()
    reason: str | None = None
    """Why the pair is `undecided`, as a sentence; None if it is decided."""
    rarity: str | None = None
    """How often strangers come this close, as a sentence; None if that was not measured."""
    shared_iris: float = 0.0
    """The share of the strip that is usable iris in both images, at that rotation."""
    reason_kind: str | None = None
    """The kind of cause that `reason` gives."""

    def __repr__(self) -> str:
        distance = "no distance" if self.distance is None else f"distance {self.distance:.4g}"
        return f"<Comparison by {self.matcher}: {self.decision}, {distance}, threshold {self.threshold:.4g}>"

    @property
    def strips(self) -> tuple[tuple[Array, Array], ...]:
        """Each eye's grey levels and mask for `plot`, if `keeping_strips` has stored them."""
        return tuple(vars(self).get("_strips", ()))

    def keeping_strips(self, a: Eye, b: Eye) -> Self:
        """A copy that holds both strips for `plot`. They are halved, since a user may keep thousands."""
        kept = replace(self)
        strips = a.strip, b.strip
        vars(kept)["_strips"] = [
            (halve(each.pixels, 1).astype(np.uint8), each.mask[::2, ::2].copy()) for each in strips
        ]
        return kept

    @property
    def decision(self) -> Decision:
        """`match`, `undecided`, or `no-match`, which means that the images could have matched and did not."""
        if self.distance is None or self.reason:
            return "undecided"
        return "match" if self.distance <= self.threshold else "no-match"


def compare(matcher: Matcher, a: Eye, b: Eye, *, explain: bool = False) -> Comparison:
    """Compare one pair, through the same kernel that serves a whole database."""
    first, second = matcher.encode(a), matcher.encode(b)
    distance, rotation = (float(each[0]) for each in matcher.compare(first, second))
    if distance == float(np.float32(matcher.threshold)):  # rounding to float32 may have carried it just past
        distance = matcher.threshold
    evidence = tuple(matcher.explain(a, b)) if explain else ()
    shared = shared_iris(a, b, rotation)
    found = Comparison(matcher.name, None, matcher.threshold, rotation, evidence, shared_iris=shared)
    reason: Reason | None
    if math.isnan(distance):
        reason = matcher.why_no_distance(first, second)
    else:
        found = replace(found, distance=distance, rarity=matcher.rarity(distance))
        reason = matcher.why_inconclusive(a, b, distance, shared) if distance > found.threshold else None
    return replace(found, reason=reason.text, reason_kind=reason.kind) if reason else found


def not_compared(matcher: Matcher, reason: str) -> Comparison:
    """The undecided result for a pair in which an image has no strip."""
    return Comparison(matcher.name, None, matcher.threshold, 0.0, reason=reason, reason_kind="unusable")


def shared_iris(a: Eye, b: Eye, rotation_deg: float) -> float:
    """The share of the strip that is usable iris in both eyes."""
    return float((a.strip.mask & np.roll(b.strip.mask, -round(rotation_deg / DEGREES_PER_COLUMN), 1)).mean())
