"""Changes that might mend a failed pair, each tried with the matcher itself."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from irisstudio.core.diagnosis.alignment import Resemblance, Texture, resemblance, search_boundaries, search_stretch
from irisstudio.core.diagnosis.measures import edge_strength
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import SIDES, Boundary, Ellipse
from irisstudio.core.match.base import Comparison, Matcher, compare
from irisstudio.core.match.decision.outlook import NAMES
from irisstudio.core.methods.base import settings_of
from irisstudio.core.segment.eyelids import find_eyelid
from irisstudio.core.segmentation import PARTS, Part, Segmentation
from irisstudio.core.support.lazy import lazy

LEAST_GAIN = 1.0  # in resemblance; a search gains less than this on boundaries that are right
EDGE_TOLERANCE = 0.2  # by which a moved boundary's edge may be weaker than the old one's
COST_OF_A_PART = 0.7  # in resemblance: moving one boundary is a likelier story than moving two
LEAST_NEWLY_HIDDEN = 0.1  # of the strip, for other eyelids to be worth trying
ROTATION_MARGIN = 5  # degrees


@dataclass(frozen=True)
class Fix:
    """A new segmentation for one image, or new settings for the matcher, with the comparison that results."""

    action: str
    comparison: Comparison
    image: str | None = None
    segmentation: Segmentation | None = None
    settings: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class _Move:
    side: int
    eye: Eye
    resemblance: Resemblance
    edge_gain: float
    parts: int

    @property
    def merit(self) -> float:
        """Moving A one way is much like moving B the other; the edges in the images tell which was wrong."""
        return self.resemblance.score + self.edge_gain - COST_OF_A_PART * self.parts


class Attempts:
    """Any search lowers an impostor's distance too, so nothing is offered unless the textures are beyond chance."""

    CHANCE = 8.0
    """After the searches, impostor pairs of the train sets reach a resemblance of about 5.6, and the highest 7."""

    def __init__(self, matcher: Matcher, a: Eye, b: Eye, comparison: Comparison) -> None:
        self.matcher, self.eyes, self.comparison = matcher, (a, b), comparison
        first, second = Texture(a), Texture(b)
        self._textures = first, second
        self._unchanged = resemblance(first, second)
        choices: list[tuple[Part, ...]] = [("pupil",), ("limbus",), PARTS]
        tried = [self._move(side, parts) for side in (0, 1) for parts in choices]
        self._moves = [move for move in tried if move]
        stretched = resemblance(first, second, search_stretch(first, second))
        found = self._unchanged, stretched, *(move.resemblance for move in self._moves)
        self.resemblance = max(found, key=lambda each: each.score)
        self.is_one_iris = self.resemblance.score >= self.CHANCE

    def _resemblance_with(self, side: int, eye: Eye) -> Resemblance:
        first, second = self._textures
        return resemblance(first, Texture(eye)) if side else resemblance(Texture(eye), second)

    def _move(self, side: int, parts: tuple[Part, ...]) -> _Move | None:
        eye, moving = self.eyes[side], self._textures[side]
        changed = moving.changed(search_boundaries(self._textures[1 - side], moving, parts))
        if changed.problem():
            return None
        pairs = zip(eye.segmentation.boundaries(), changed.boundaries(), strict=True)
        edge_gain = sum(edge_strength(eye, new) - edge_strength(eye, old) for old, new in pairs)
        moved = eye.with_segmentation(changed)
        return _Move(side, moved, self._resemblance_with(side, moved), edge_gain, len(parts))

    def _with(self, side: int, eye: Eye) -> tuple[Eye, Eye]:
        return (self.eyes[0], eye) if side else (eye, self.eyes[1])

    def _helps(self, after: Comparison) -> bool:
        before = self.comparison.distance
        return after.distance is not None and (before is None or after.distance < before)

    def _tried(self, action: str, side: int, eye: Eye, found: Resemblance) -> tuple[Fix, float] | None:
        """The fix and its gain in resemblance, if both the texture and the matcher bear it out."""
        gain = found.score - self._unchanged.score
        if found.score < self.CHANCE or gain < LEAST_GAIN:
            return None
        after = compare(self.matcher, *self._with(side, eye))
        return (Fix(action, after, NAMES[side], eye.segmentation), gain) if self._helps(after) else None

    @lazy
    def moved_boundary(self) -> tuple[Fix, float] | None:
        moves = [move for move in self._moves if move.edge_gain > -EDGE_TOLERANCE]
        if not moves:
            return None
        move = max(moves, key=lambda move: move.merit)
        old, new = self.eyes[move.side].segmentation.boundaries(), move.eye.segmentation.boundaries()
        steps = map(_describe, (f"{NAMES[move.side]}'s {part}" for part in PARTS), old, new)
        action = ", and ".join(filter(None, steps))
        return self._tried(action[:1].upper() + action[1:], move.side, move.eye, move.resemblance)

    @property
    def corrected_eyes(self) -> tuple[Eye, Eye]:
        if self.moved_boundary and (fix := self.moved_boundary[0]).segmentation:
            side = NAMES.index(fix.image)
            return self._with(side, self.eyes[side].with_segmentation(fix.segmentation))
        return self.eyes

    def new_eyelids(self) -> tuple[Fix, float] | None:
        fixes = []
        for side, eye in enumerate(self.eyes):
            upper, lower = (find_eyelid(eye.grey, *eye.segmentation.boundaries(), lid) for lid in SIDES)
            masked = eye.with_segmentation(replace(eye.segmentation, upper=upper, lower=lower))
            if (hidden := eye.strip.mask.mean() - masked.strip.mask.mean()) > LEAST_NEWLY_HIDDEN:
                action = f"Masking {hidden:.0%} more of {NAMES[side]}'s iris as eyelid"
                fixes.append(self._tried(action, side, masked, self._resemblance_with(side, masked)))
        return max(filter(None, fixes), key=lambda tried: tried[1], default=None)

    def ellipses(self, side: int, pupil: Ellipse) -> Fix | None:
        """The pupil's true outline, and a limbus of the same shape wherever it fits the other image best."""
        eye = self.eyes[side]
        limbus = eye.segmentation.boundaries()[1]
        shaped = replace(
            eye.segmentation, pupil=pupil, limbus=replace(pupil.resized(limbus.radius), x=limbus.x, y=limbus.y)
        )
        if shaped.problem():
            return None
        moving = Texture(eye.with_segmentation(shaped))
        placed = moving.changed(search_boundaries(self._textures[1 - side], moving, ("limbus",)))
        if placed.problem():
            return None
        eye = eye.with_segmentation(placed)
        tried = self._tried(
            f"Giving {NAMES[side]}'s boundaries that shape", side, eye, self._resemblance_with(side, eye)
        )
        return tried[0] if tried else None

    @property
    def is_turned_too_far(self) -> bool:
        """Whether the textures line up at a rotation outside the matcher's search, or far from the one it chose."""
        angle = self.resemblance.rotation_deg
        reach = self.matcher.settings.get("rotation")
        if reach is not None:
            return self.is_one_iris and abs(angle) > reach + 1
        missed_by = abs((angle - self.comparison.rotation_deg + 180) % 360 - 180)
        return self.is_one_iris and missed_by > 2 * ROTATION_MARGIN

    def wider_rotation(self) -> Fix | None:
        setting = next((each for each in settings_of(self.matcher) if each.name == "rotation"), None)
        if setting is None:
            return None
        wanted = ROTATION_MARGIN * math.ceil(abs(self.resemblance.rotation_deg) / ROTATION_MARGIN + 1)
        settings = {"rotation": float(min(wanted, setting.high or 180))}
        after = compare(self.matcher.with_settings(**settings), *self.eyes)
        action = f"Searching ±{settings['rotation']:g}° instead of ±{self.matcher.settings['rotation']:g}°"
        return Fix(action, after, settings=settings) if self._helps(after) else None


def _describe(name: str, old: Boundary, new: Boundary) -> str:
    """Such as "moving B's limbus 6 px left and 2 px up"; empty if nothing changed."""
    across, down, growth = round(new.x - old.x), round(new.y - old.y), round(new.radius - old.radius)
    steps = []
    if across:
        steps.append(f"{abs(across)} px {'right' if across > 0 else 'left'}")
    if down:
        steps.append(f"{abs(down)} px {'down' if down > 0 else 'up'}")
    shift = " and ".join(steps)
    resize = "growing" if growth > 0 else "shrinking"
    if shift:
        return f"moving {name} {shift}" + (f" and {resize} its radius by {abs(growth)} px" if growth else "")
    return f"{resize} the radius of {name} by {abs(growth)} px" if growth else ""
