"""Why a pair fails: a ranked list of causes, each with the measurement behind it.

The limits here were set on the train sets.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from irisstudio.core.diagnosis import measures
from irisstudio.core.diagnosis.fixes import NAMES, Fix, Trials
from irisstudio.core.diagnosis.study import dilation
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Comparison, Matcher, compare, not_compared, shared_iris
from irisstudio.core.segmentation import PARTS

Kind = Literal[
    "boundary", "eyelid", "rotation", "occlusion", "dilation", "blur", "gaze", "edge", "label", "unusable", "unknown"
]

# The measurement at which each condition starts to count, and that at which it could fail a pair alone.
SHARED_IRIS = 0.45, 0.2
DILATION_GAP = 0.12, 0.28
DETAIL_RATIO = 0.8, 0.55
LEAST_DETAIL = 0.45, 0.2
EDGE_BLUR_GAP = 0.012, 0.032
GAZE_DEGREES = 27.0, 38.0
UNPROVEN = 0.58  # just under the weight of a wrong label
UNNATURAL_GAZE = 34.0, 44.0  # more oval than a pupil is by nature
MOST_FOR_GAZE = 0.95  # behind blur and occlusion, which can make a pupil seem oval
FAINTEST_EDGE = {"pupil": 2.5, "limbus": 0.5}


@dataclass(frozen=True)
class Cause:
    kind: Kind
    title: str
    text: str
    """The measurement, as a sentence."""
    weight: float
    """0 to 1: how well it explains a failure. It ranks the causes, and is no probability."""
    image: str | None = None
    """`A` or `B`, if the fault lies in one of them."""
    fix: Fix | None = None


@dataclass(frozen=True)
class Diagnosis:
    comparison: Comparison
    causes: tuple[Cause, ...]
    """The likeliest first."""
    summary: str


def diagnose(matcher: Matcher, a: Eye, b: Eye, same_eye: bool | None = None) -> Diagnosis:
    """`same_eye` is what the labels say, if there are any. It decides what counts as a failure, never a distance."""
    comparison = compare(matcher, a, b)
    trials = Trials(matcher, a, b, comparison)
    if same_eye is False and not trials.is_one_iris and comparison.decision != "undecided":
        if comparison.decision == "match":
            return Diagnosis(comparison, (), "No cause found: the textures are no more alike than chance allows.")
        return Diagnosis(comparison, (), "Nothing failed: these are different eyes, and they do not match.")
    blur = sorted(_blur(trials.corrected_eyes), key=lambda cause: cause.weight)[-1:]
    found = (*_fixable(trials), *_conditions(trials), *blur, *_identity(trials, same_eye))
    causes = tuple(sorted((cause for cause in found if cause.weight > 0), key=lambda cause: -cause.weight))
    if comparison.decision == "match" and same_eye is not False:
        summary = "The pair matches, in spite of this." if causes else "Nothing failed: the pair matches."
    else:
        summary = "The likeliest cause comes first." if causes else "No cause found."
    return Diagnosis(comparison, causes, summary)


def without_pupil(matcher: Matcher, reason: str) -> Diagnosis:
    cause = Cause("unusable", "No pupil to be seen", reason, 1)
    return Diagnosis(not_compared(matcher, reason), (cause,), "The images cannot be compared.")


def _ramp(value: float, limits: tuple[float, float]) -> float:
    return float(np.clip((value - limits[0]) / (limits[1] - limits[0]), 0, 1))


def _effect(fix: Fix, before: Comparison) -> str:
    old = "undecided" if before.distance is None else f"{before.distance:.3f}"
    return f"{fix.action} takes the distance from {old} to {fix.comparison.distance:.3f}."


def _fixable(trials: Trials) -> Iterator[Cause]:
    before = trials.comparison
    if trials.is_turned_too_far:
        angle = trials.likeness.rotation_deg
        text = f"B is turned {abs(angle):.0f}° {'counter-' if angle > 0 else ''}clockwise from A."
        fix = trials.wider_rotation()
        yield Cause(
            "rotation", "Rotation beyond the search", f"{text} {_effect(fix, before)}" if fix else text, 1, None, fix
        )
    kinds: tuple[tuple[Kind, str, tuple[Fix, float] | None], ...] = (
        ("boundary", "Misplaced boundary", trials.moved_boundary),
        ("eyelid", "Unmasked eyelid", trials.new_eyelids()),
    )
    for kind, title, found in kinds:
        if found:
            fix, gain = found
            weight = (0.55 if fix.comparison.decision == "match" else 0.3) * min(gain / 3, 1) + 0.4 * min(gain / 6, 1)
            yield Cause(kind, f"{title} in {fix.image}", _effect(fix, before), weight, fix.image, fix)


def _conditions(trials: Trials) -> Iterator[Cause]:
    """Measured with the boundaries put right, so that a misplaced one is not also reported as something else."""
    a, b = eyes = trials.corrected_eyes
    shared = shared_iris(a, b, trials.likeness.rotation_deg if trials.is_one_iris else 0)
    usable = [float(eye.strip.mask.mean()) for eye in eyes]
    text = f"Only {shared:.0%} of the iris is usable in both images: {usable[0]:.0%} in A and {usable[1]:.0%} in B."
    weight = 1 if trials.comparison.distance is None else _ramp(shared, SHARED_IRIS)
    yield Cause("occlusion", "Little shared iris", text, weight, NAMES[int(np.argmin(usable))])

    # The searches undo most of dilation and gaze, so these explain less if no likeness is found even then.
    credit = 1 if trials.is_one_iris else UNPROVEN
    first, second = map(dilation, eyes)
    text = f"The pupil spans {first:.0%} of the iris in A and {second:.0%} in B, and the iris stretches unevenly."
    yield Cause("dilation", "Different dilation", text, credit * _ramp(abs(first - second), DILATION_GAP))

    for side, eye in enumerate(eyes):
        outline, name = measures.pupil_outline(eye), NAMES[side]
        if outline and (gaze := measures.gaze_degrees(outline)) > GAZE_DEGREES[0]:
            text = f"{name}'s pupil is {1 - outline.b / outline.a:.0%} narrower than long, as if seen from {gaze:.0f}°."
            fix = trials.ellipses(side, outline)
            text += f" {_effect(fix, trials.comparison)}" if fix else ""
            weight = max((1 if fix else credit) * _ramp(gaze, GAZE_DEGREES), _ramp(gaze, UNNATURAL_GAZE))
            yield Cause("gaze", f"Off-angle gaze in {name}", text, MOST_FOR_GAZE * weight, name, fix)
        elif "off-angle" in eye.flags:
            yield Cause("gaze", f"Off-angle gaze in {name}", f"{name} is flagged as off-angle.", 0.4, name)


def _blur(eyes: tuple[Eye, Eye]) -> Iterator[Cause]:
    first, second = map(measures.fine_detail, eyes)
    if first and second:
        name, least, most = NAMES[second < first], min(first, second), max(first, second)
        text = f"{name}'s iris has {least / most:.0%} of the fine detail of {NAMES[second >= first]}'s."
        yield Cause("blur", f"Blur in {name}", text, _ramp(least / most, DETAIL_RATIO), name)
        text = f"Fine detail has {first:.0%} of the coarse contrast in A and {second:.0%} in B; over 50% is usual."
        yield Cause("blur", "Blur in both images", text, _ramp(most, LEAST_DETAIL))
    first, second = map(measures.edge_blur, eyes)
    if first and second:
        name = NAMES[second > first]
        text = f"The pupil's edge is spread over {first:.1%} of the iris's radius in A and {second:.1%} in B."
        yield Cause("blur", f"Blur in {name}", text, _ramp(abs(first - second), EDGE_BLUR_GAP), name)


def _identity(trials: Trials, same_eye: bool | None) -> Iterator[Cause]:
    score = f"a likeness of {trials.likeness.score:.1f}, and it takes {trials.CHANCE:g} to be beyond chance"
    if trials.is_one_iris:
        if same_eye is False:
            yield Cause("label", "Likely wrong label", f"The labels differ, but the textures reach {score}.", 1)
        return
    if trials.comparison.decision != "no-match":
        return
    for name, eye in zip(NAMES, trials.eyes, strict=True):
        for part, boundary in zip(PARTS, eye.segmentation.boundaries(), strict=True):
            if (strength := measures.edge_strength(eye, boundary)) < FAINTEST_EDGE[part]:
                text = f"The image brightens by only {max(strength, 0) ** 2:.0f} grey levels across {name}'s {part}."
                yield Cause("edge", f"No edge under {name}'s {part}", text, 0.65, name)
    text = f"At any rotation, and with the boundaries moved, the textures reach only {score}."
    yield Cause("label", "Likely wrong label" if same_eye else "Likely different eyes", text, 0.6)
