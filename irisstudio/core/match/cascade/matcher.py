"""The default matcher: a quick look at every pair, and a closer one, which allows deformation, where it is in doubt."""

import zlib
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Reason, Templates
from irisstudio.core.match.cascade import chance, closer, patterns, pictures, pigment, quick
from irisstudio.core.match.cascade.banding import without_banding
from irisstudio.core.match.cascade.code import signs
from irisstudio.core.match.cascade.marks import without_marks
from irisstudio.core.match.cascade.suspicion import NEAR_A_MATCH, Suspicion, suspicions
from irisstudio.core.match.decision.thresholds import Calibrated
from irisstudio.core.match.evidence import Evidence, Note
from irisstudio.core.match.overlap import share_too_little, shared_share, usable, visible_bits
from irisstudio.core.methods.base import setting
from irisstudio.core.texture.cleaning import remedy_in

SMALLEST_RADIUS = 20  # pixels; in a smaller iris the code holds the pixel grid and the eyelids, which strangers share
QUICK_GAIN = 1.75  # puts the quick look's score just under the closer look's
TILT_DEGREES, TILT_COST = (6, 22), (0, 4)  # heads seldom tilt far, so agreement out there is more often chance
# How much nearer the quick look counts a pair at the gate: by the share of the iris in both, and the gap in dilation.
HIDDEN_SHARED, HIDDEN_ALLOWANCE = (0.35, 0.5), (7.5, 0)
GAP, GAP_ALLOWANCE = (0.11, 0.15), (0, 4)
SCORES, DISTANCES = (0, 45, 75, 135, 200), (0.5, 0.41, 0.3, 0.05, 0)  # 0.5 at chance, like a Hamming distance
DEGREES_PER_TURN = 360 / closer.COLUMNS

WHOLE = "Compared whole. The pair is too far apart for local alignment to help."
ALIGNED = "Compared with local alignment: each piece of the iris could move a little."
BY_PIGMENT = "The fine textures agree no better than by chance, so the coarse pattern and the colour were weighed too."


def distance_of(score: Array) -> Array:
    return np.asarray(np.interp(score, SCORES, DISTANCES), np.float32)


@dataclass(frozen=True, eq=False)
class Looks:
    """What the two looks found in one probe's pairs."""

    by_shift: Array
    """(n, shifts) scores of the quick look."""
    turns: Array
    """The code columns by which each gallery eye is turned."""
    leads: Array
    """The closer look is directional, so each pair has a fixed first eye. True where that is the probe."""
    looked_closer: Array
    by_pigment: Array
    """True for colour images whose codes agree no better than chance. Their scores then weigh the pigment too."""
    scores: Array


@dataclass(frozen=True)
class Cascade(Calibrated):
    name: ClassVar[str] = "cascade"
    revision: ClassVar[int] = 4
    rotation: float = setting(40.0, "Largest rotation searched, in degrees", within=(0, 180), compare_only=True)
    gate: float = setting(
        0.462, "Pairs under this quick distance get the closer look", within=(0, 0.5), compare_only=True
    )

    @property
    def model_kinds(self) -> tuple[str, ...]:
        return ("code",) if remedy_in(self.models) == "none" else ("code", "quality")

    def encode(self, eye: Eye) -> Templates:
        return self._coded(eye)[1]

    def _coded(self, eye: Eye) -> tuple[Array, Templates]:
        """The (8, 30, 256) code, and the template that is made of it."""
        pupil, limbus = eye.segmentation.boundaries()
        dilation = pupil.radius / limbus.radius
        grey = without_banding(eye.grey, limbus)
        had_banding = grey is not eye.grey
        if had_banding:
            eye = replace(eye, image=grey)
        mask = usable(eye.cleaned_strip)
        pixels, clear = without_marks(eye.cleaned_strip.pixels, mask)
        code = signs(pixels, mask, clear, self.models["code"])
        coarse, packed = quick.coarse(code), closer.pack(code)
        bands, ring_contrast = patterns.encode(grey, limbus, clear, dilation)
        return code, Templates.single(
            coarse=quick.pack(coarse),
            code=packed,
            bands=bands,
            ring_contrast=np.array(ring_contrast, np.float32),
            dilation=np.array(dilation, np.float32),
            roll=np.array(eye.segmentation.roll, np.float32),
            had_banding=np.array(had_banding),
            weight=np.array(chance.weight(coarse), np.float32),
            order=np.array(zlib.crc32(packed.tobytes())),
            visible=visible_bits(mask),
            is_tiny=np.array(limbus.radius < SMALLEST_RADIUS),
            **pigment.encode(eye, clear),
        )

    def look(self, probe: Templates, gallery: Templates) -> Looks:
        weights = chance.pair_weight(probe["weight"], gallery["weight"])
        shared = shared_share(probe, gallery)
        weights *= chance.area_weight(shared)
        reach = quick.shifts_within(self.rotation)
        by_shift = quick.scores(probe["coarse"][0], gallery["coarse"], reach)
        by_shift *= (QUICK_GAIN * weights)[:, None]
        by_shift -= _tilt_cost(np.arange(-reach, reach + 1) * quick.DEGREES_PER_SHIFT)
        leads = probe["order"] <= gallery["order"]
        scores, turns = quick.best_turns(by_shift, leads)
        dilation_gap = np.abs(probe["dilation"] - gallery["dilation"])
        looked_closer = distance_of(scores + _allowance(shared, dilation_gap)) < self.gate
        which = np.flatnonzero(looked_closer)
        slid = closer.scores(probe["code"][0], gallery["code"], which, turns, leads) * weights[which]
        scores[which] = np.maximum(scores[which], slid - _tilt_cost(turns[which] * DEGREES_PER_TURN))
        by_pigment = probe["has_colour"] & gallery["has_colour"] & (scores <= NEAR_A_MATCH)
        if len(which := np.flatnonzero(by_pigment)):
            by_shift[which] = NEAR_A_MATCH * pigment.scores(probe, gallery, which, by_shift[which])
            scores[which], turns[which] = quick.best_turns(by_shift[which], leads[which])
        return Looks(by_shift, turns, leads, looked_closer & ~by_pigment, by_pigment, scores)

    def compare(self, probe: Templates, gallery: Templates) -> tuple[Array, Array]:
        looks = self.look(probe, gallery)
        is_void = share_too_little(probe, gallery) | probe["is_tiny"] | gallery["is_tiny"]
        is_void |= suspicions(probe, gallery, looks.scores, looks.turns, looks.leads) != Suspicion.NONE
        distance = np.where(is_void, np.float32(np.nan), distance_of(looks.scores))
        return distance, np.where(is_void, 0, looks.turns * DEGREES_PER_TURN).astype(np.float32)

    def why_no_distance(self, first: Templates, second: Templates) -> Reason:
        if tiny := [name for name, each in (("A", first), ("B", second)) if each["is_tiny"][0]]:
            across = f"under {2 * SMALLEST_RADIUS} pixels across"
            return Reason(
                "small", f"The iris in {' and in '.join(tiny)} is {across}, which is too small to hold a code."
            )
        if share_too_little(first, second)[0]:
            return super().why_no_distance(first, second)
        looks = self.look(first, second)
        return Reason("pattern", Suspicion(suspicions(first, second, looks.scores, looks.turns, looks.leads)[0]).reason)

    def explain(self, a: Eye, b: Eye) -> list[Evidence]:
        (code_a, first), (code_b, second) = self._coded(a), self._coded(b)
        looks = self.look(first, second)
        turn, by_shift = int(looks.turns[0]), distance_of(looks.by_shift[0])
        curve = pictures.quick_look_curve(by_shift, turn * DEGREES_PER_TURN, float(distance_of(looks.scores)[0]))
        if not looks.looked_closer[0]:
            note = Note("How it was compared", BY_PIGMENT if looks.by_pigment[0] else WHOLE)
            return [pictures.agreement_map(code_a, code_b, np.zeros(closer.SLIDES_SHAPE, int), turn), curve, note]
        codes = first["code"][0], second["code"][0]
        slides = closer.slides(*codes, turn)
        return [
            pictures.agreement_map(code_a, code_b, slides, turn),
            curve,
            Note("How it was compared", ALIGNED),
            pictures.arrows(slides, closer.surfaces(*codes, turn)),
        ]


def _allowance(shared: Array, dilation_gap: Array) -> Array:
    """What the quick look may miss, in score, where hidden rims or dilation deform one strip against the other."""
    by_area = np.interp(shared, HIDDEN_SHARED, HIDDEN_ALLOWANCE)
    by_dilation = np.interp(dilation_gap, GAP, GAP_ALLOWANCE)
    return np.asarray(np.maximum(by_area, by_dilation))


def _tilt_cost(degrees: Array) -> Array:
    return np.asarray(np.interp(np.abs(degrees), TILT_DEGREES, TILT_COST), np.float32)
