"""Why a pair fails: a ranked list of causes, each with the measurement behind it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from irisstudio.core.diagnosis import measures
from irisstudio.core.diagnosis.cause import Cause, CauseKind, cause_of
from irisstudio.core.diagnosis.conditions import HEAVIEST, condition_causes
from irisstudio.core.diagnosis.fixes import Attempts, Fix
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Comparison, Matcher, compare, not_compared, shared_iris
from irisstudio.core.match.decision.condition import Condition, ovalness
from irisstudio.core.match.decision.outlook import AT_THRESHOLD, NAMES, NEAR_MISS, Outlook, closeness
from irisstudio.core.match.decision.thresholds import Calibrated
from irisstudio.core.segmentation import PARTS
from irisstudio.core.support.words import counted

SECOND_OPINIONS = "cascade", "daugman"  # the first is the one that the outlook was fitted to
GAZE_DEGREES = 27.0, 38.0  # where an off-angle gaze starts to count, and where it could fail a pair alone
UNMISTAKABLE_GAZE = 42.0
FAINTEST_EDGE = {"pupil": 2.5, "limbus": 0.5}  # see `measures.edge_strength`; read from the train sets' boundaries
# The weights of the causes that the outlook does not weigh.
STRICT_THRESHOLD = 0.15
FLAGGED_GAZE = 0.4
NO_EDGE = 0.65
WRONG_LABEL = 0.7
MOST_FOR_GAZE = 0.95
LEAST_WEIGHT, LEAST_IN_A_MATCH = 0.05, 0.25  # to be listed
FAINT_LIKENESS = 0.34  # a closeness in the closer look that about one stranger in forty passes
MOSTLY_SHARED = 0.55  # of the strip
EXPLAINS = 0.6  # beside a cause of this weight the label is not blamed


@dataclass(frozen=True)
class Diagnosis:
    comparison: Comparison
    causes: tuple[Cause, ...]
    """The likeliest first."""
    summary: str


@dataclass(frozen=True)
class Context:
    """What a project knows beyond the pair."""

    usual_pupil: complex | None = None
    """The `ovalness` of the pupils that this sensor shows."""
    label_holds: bool = False
    """Whether other images of the eye link A and B by matches."""


NO_CONTEXT = Context()


def diagnose(
    matcher: Matcher, a: Eye, b: Eye, same_eye: bool | None = None, context: Context = NO_CONTEXT
) -> Diagnosis:
    """Find why a pair fails, with the causes ranked.

    `same_eye` is what the labels say, if there are any. It decides what counts as a failure, never a distance.
    """
    comparison = compare(matcher, a, b)
    judges = [MATCHERS.create(name, {}, a.models) for name in SECOND_OPINIONS]
    opinions = [comparison if judge == matcher else compare(judge, a, b) for judge in judges]
    attempts = Attempts(matcher, a, b, comparison)
    if void := _why_void(judges[0], opinions[0], attempts):
        return Diagnosis(comparison, (void,), "No distance between these images can be trusted.")
    if same_eye is False and comparison.distance is not None:
        return _of_two_labels(comparison, attempts)

    # With the boundaries put right, so that a misplaced one is not also reported as something else.
    eyes = attempts.corrected_eyes
    images = Condition.of(eyes[0]), Condition.of(eyes[1])
    rotation = attempts.resemblance.rotation_deg if attempts.is_turned_too_far else comparison.rotation_deg
    shared = (
        comparison.shared_iris if eyes == (a, b) and not attempts.is_turned_too_far else shared_iris(*eyes, rotation)
    )
    outlook = Outlook.of(*images, shared)
    found = [*_fixable(attempts), *condition_causes(outlook, images, shared), *_off_angle(attempts, context)]
    if comparison.decision == "match":
        causes = _ranked(found, LEAST_IN_A_MATCH)
        summary = "The pair matches, in spite of this." if causes else "Nothing failed: the pair matches."
        return Diagnosis(comparison, causes, summary)

    agreeing = [each.matcher for each in opinions if each.decision == "match"]
    is_one_eye = attempts.is_one_iris or bool(agreeing) or context.label_holds
    found += _near_miss(matcher, comparison, agreeing)
    if comparison.distance is None:
        found = [each for each in found if each.fix or each.kind == "occlusion"]
        found = found or [cause_of("occlusion", comparison.reason or "", 1)]
    elif not is_one_eye:
        found += _faint_edges(attempts.eyes)
        is_explained = any(each.weight > EXPLAINS for each in found)
        if not is_explained and _falls_short(judges[0], (a, b), opinions[0], outlook):
            found.append(_two_eyes(same_eye))
    return _of_a_failure(comparison, _ranked(found, LEAST_WEIGHT), is_one_eye)


def is_label_in_doubt(a: Eye, b: Eye) -> bool:
    """Whether two images with one label were good enough to match, and are far from it."""
    judge = MATCHERS.create(SECOND_OPINIONS[0], {}, a.models)
    opinion = compare(judge, a, b)
    return _falls_short(judge, (a, b), opinion, Outlook.of(Condition.of(a), Condition.of(b), opinion.shared_iris))


def _falls_short(judge: Matcher, eyes: tuple[Eye, Eye], opinion: Comparison, outlook: Outlook) -> bool:
    assert isinstance(judge, Calibrated)
    if opinion.distance is None or opinion.decision == "match":
        return False
    if not outlook.blames_label(float(closeness(judge.calibration, opinion.distance))):
        return False
    if opinion.shared_iris > MOSTLY_SHARED:
        return True
    # Hidden rims are guesses that deform the strip, so here no label is blamed on the quick look alone.
    ungated = judge.with_settings(gate=0.5)
    closer = float(ungated.compare(*map(ungated.encode, eyes))[0][0])
    return bool(closeness(judge.calibration, closer) < FAINT_LIKENESS)


def without_pupil(matcher: Matcher, reason: str) -> Diagnosis:
    cause = cause_of("unusable", reason, 1, title="No pupil to be seen")
    return Diagnosis(not_compared(matcher, reason), (cause,), "The images cannot be compared.")


def _why_void(judge: Matcher, opinion: Comparison, attempts: Attempts) -> Cause | None:
    if opinion.distance is not None or opinion.reason is None:
        return None
    if opinion.reason_kind == "small":
        return cause_of("small", opinion.reason, 1)
    # With a misplaced pupil, all but the iris's code agrees, as it does under a watermark.
    if opinion.reason_kind == "pattern" and compare(judge, *attempts.corrected_eyes).decision != "match":
        return cause_of("pattern", opinion.reason, 1)
    return None


def _ranked(causes: list[Cause], least: float) -> tuple[Cause, ...]:
    return tuple(sorted((each for each in causes if each.weight >= least or each.fix), key=lambda each: -each.weight))


def _of_two_labels(comparison: Comparison, attempts: Attempts) -> Diagnosis:
    if attempts.is_one_iris:
        text = "The labels differ, but the two textures are far more alike than chance allows."
        return Diagnosis(comparison, (cause_of("label", text, 1),), "These seem to be one eye.")
    if comparison.decision == "match":
        return Diagnosis(comparison, (), "No cause found: the textures are no more alike than chance allows.")
    return Diagnosis(comparison, (), "Nothing failed: these are different eyes, and they do not match.")


def _of_a_failure(comparison: Comparison, causes: tuple[Cause, ...], is_one_eye: bool) -> Diagnosis:
    if causes and causes[0].kind == "label":
        return Diagnosis(comparison, causes, "The images were good enough to match, and they do not.")
    verdict = "This seems to be one eye." if is_one_eye else "Cannot tell whether this is one eye."
    return Diagnosis(
        comparison, causes, f"{verdict} {'The likeliest cause comes first.' if causes else 'No cause found.'}"
    )


def _effect(fix: Fix, before: Comparison) -> str:
    old = "undecided" if before.distance is None else f"{before.distance:.3f}"
    return f"{fix.action} takes the distance from {old} to {fix.comparison.distance:.3f}."


def _fixable(attempts: Attempts) -> Iterator[Cause]:
    before = attempts.comparison
    if attempts.is_turned_too_far:
        angle, fix = attempts.resemblance.rotation_deg, attempts.wider_rotation()
        text = f"B is turned {abs(angle):.0f}° {'counter-' if angle > 0 else ''}clockwise from A."
        yield cause_of("rotation", f"{text} {_effect(fix, before)}" if fix else text, 1, fix=fix)
    tried: dict[CauseKind, tuple[Fix, float] | None] = {
        "boundary": attempts.moved_boundary,
        "eyelid": attempts.new_eyelids(),
    }
    for kind, found in tried.items():
        if found:
            fix, gain = found
            for_the_verdict = (0.55 if fix.comparison.decision == "match" else 0.3) * min(gain / 3, 1)
            for_the_texture = 0.4 * min(gain / 6, 1)
            yield cause_of(kind, _effect(fix, before), for_the_verdict + for_the_texture, fix.image, fix)


def _off_angle(attempts: Attempts, context: Context) -> Iterator[Cause]:
    """Some sensors show every pupil oval, so a pupil is judged against the project's, or else against the other one."""
    eyes = attempts.corrected_eyes
    outlines = [measures.pupil_outline(eye) for eye in eyes]
    shapes = [ovalness(found or eye.segmentation.boundaries()[0]) for found, eye in zip(outlines, eyes, strict=True)]
    usual, others = context.usual_pupil, "the project's usual one"
    if usual is None:
        usual, others = min(shapes, key=abs), "the other one"
    for side, (name, outline) in enumerate(zip(NAMES, outlines, strict=True)):
        squash = math.exp(-abs(shapes[side] - usual))
        if outline and (gaze := math.degrees(math.acos(squash))) > GAZE_DEGREES[0]:
            text = f"{name}'s pupil is {1 - squash:.0%} more oval than {others}, as if seen from {gaze:.0f}° aside."
            if fix := attempts.ellipses(side, outline):
                text += f" {_effect(fix, attempts.comparison)}"
            # Lashes can fake an oval pupil, so it explains less where nothing else says that this is one eye.
            most = MOST_FOR_GAZE if attempts.is_one_iris or gaze > UNMISTAKABLE_GAZE else EXPLAINS
            yield cause_of("gaze", text, float(np.interp(gaze, GAZE_DEGREES, (0, most))), name, fix)
        elif "off-angle" in eyes[side].flags:
            yield cause_of("gaze", f"{name} is flagged as off-angle.", FLAGGED_GAZE, name)


def _near_miss(matcher: Matcher, comparison: Comparison, agreeing: list[str]) -> Iterator[Cause]:
    if comparison.distance is None:
        return
    near = float(closeness(matcher.calibration, comparison.distance)) if isinstance(matcher, Calibrated) else 0.0
    if near > NEAR_MISS or agreeing:
        sentences = [
            f"The distance is {comparison.distance:.3f}, against a threshold of {comparison.threshold:.3f}.",
            comparison.rarity if near > NEAR_MISS else None,
            f"The pair is a match by {' and by '.join(agreeing)}." if agreeing else None,
            "A threshold that is fitted to this sensor may accept it." if near > NEAR_MISS else None,
        ]
        weight = HEAVIEST if near > AT_THRESHOLD else STRICT_THRESHOLD
        title = "" if near > NEAR_MISS else "Too hard for this matcher"
        yield cause_of("threshold", " ".join(filter(None, sentences)), weight, title=title)


def _faint_edges(eyes: tuple[Eye, Eye]) -> Iterator[Cause]:
    for name, eye in zip(NAMES, eyes, strict=True):
        for part, boundary in zip(PARTS, eye.segmentation.boundaries(), strict=True):
            if (strength := measures.edge_strength(eye, boundary)) < FAINTEST_EDGE[part]:
                levels = round(max(strength, 0) ** 2)
                step = f"brightens by only {counted(levels, 'grey level')}" if levels else "does not brighten"
                text = f"The image {step} across {name}'s {part}."
                yield cause_of("edge", text, NO_EDGE, name, title=f"No visible edge at the {part}")


def _two_eyes(same_eye: bool | None) -> Cause:
    text = (
        "One eye would lie much closer in images as good as these, and neither another rotation nor other boundaries "
        "bring the textures together."
    )
    return cause_of("label", text, WRONG_LABEL, title="" if same_eye else "Likely different eyes")
