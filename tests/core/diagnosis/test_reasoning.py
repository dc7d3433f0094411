from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.arrays import blur
from irisstudio.core.diagnosis.measures import pupil_outline
from irisstudio.core.diagnosis.reasoning import diagnose
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import ParabolaLid
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import compare
from irisstudio.core.segmentation import Occlusion, Raster
from irisstudio.core.synthetic.eye import Capture, render


@pytest.fixture
def matcher():
    return MATCHERS.create("daugman")


def taken(identity=1, **capture):
    made = render(identity, Capture(seed=5, width=400, height=320, **capture))
    return Eye(made.image, made.truth)


def changed(eye, **changes):
    return replace(eye, segmentation=replace(eye.segmentation, **changes))


def test_a_good_pair_has_no_cause(matcher, eyes):
    found = diagnose(matcher, eyes[0], eyes[1], same_eye=True)
    assert (found.causes, found.summary) == ((), "Nothing failed: the pair matches.")


@pytest.mark.parametrize("part", ["pupil", "limbus"])
@pytest.mark.parametrize("side", [0, 1])
def test_a_misplaced_boundary_is_moved_back_in_the_image_that_has_it(matcher, eyes, part, side):
    pair = list(eyes[:2])
    right = pair[side].segmentation.boundary(part)
    pair[side] = changed(pair[side], **{part: right.moved(17, 0)})
    cause = diagnose(matcher, *pair).causes[0]
    assert (cause.kind, cause.image) == ("boundary", "AB"[side])
    assert f"{cause.image}'s {part}" in cause.text
    assert "px left" in cause.text
    mended = cause.fix.segmentation.boundary(part)
    assert (mended.x, mended.y, mended.radius) == pytest.approx((right.x, right.y, right.radius), abs=3.1)
    pair[side] = replace(pair[side], segmentation=cause.fix.segmentation)
    assert compare(matcher, *pair) == cause.fix.comparison
    assert cause.fix.comparison.decision == "match"


def test_rotation_beyond_the_search_gets_a_wider_one(matcher, eyes):
    found = diagnose(matcher, eyes[0], taken(rotation=52))
    cause = found.causes[0]
    assert (found.comparison.decision, cause.kind, cause.fix.comparison.decision) == ("no-match", "rotation", "match")
    assert cause.fix.settings == {"rotation": 60}
    assert cause.fix.comparison.rotation_deg == pytest.approx(52, abs=2)


@pytest.mark.parametrize(
    ("kind", "spoil"),
    [
        ("dilation", lambda: taken(dilation=0.7)),
        ("gaze", lambda: taken(gaze=(42, 0), openness=1.3)),
        ("blur", lambda: replace(eye := taken(), image=blur(eye.image, 5))),
        ("occlusion", lambda: changed(eye := taken(), upper=ParabolaLid(0, 0, eye.segmentation.limbus.y + 50))),
    ],
)
def test_a_poor_capture_is_named(matcher, eyes, kind, spoil):
    cause = diagnose(matcher, eyes[0], spoil(), same_eye=True).causes[0]
    assert cause.kind == kind
    assert cause.image in (None, "B")


def test_a_pupil_that_lashes_run_into_gives_no_outline_to_judge_the_gaze_by():
    eye = taken()
    pupil = eye.segmentation.pupil
    y, x = np.indices(eye.grey.shape)
    dark = np.hypot(x - pupil.x, (y - pupil.y + 0.3 * pupil.radius) / 1.3) < pupil.radius
    lashes = Raster.of((y < pupil.y) * Occlusion.LASH)
    lashed = replace(changed(eye, occlusion=lashes), image=np.where(dark, 15, eye.grey).astype(np.uint8))
    assert pupil_outline(changed(lashed, occlusion=None)) is not None
    assert pupil_outline(lashed) is None


def test_a_wholly_covered_eye_is_little_shared_iris(matcher, eyes):
    found = diagnose(matcher, eyes[0], changed(eyes[1], upper=ParabolaLid(0, 0, 2000)))
    assert found.comparison.decision == "undecided"
    assert [cause.kind for cause in found.causes if not cause.fix] == ["occlusion"]


def test_labels_are_doubted_only_when_they_contradict_the_texture(matcher, eyes):
    assert diagnose(matcher, eyes[0], eyes[2], same_eye=True).causes[0].title == "Likely wrong label"
    assert diagnose(matcher, eyes[0], eyes[1], same_eye=False).causes[0].title == "Likely wrong label"
    assert diagnose(matcher, eyes[0], eyes[2]).causes[0].title == "Likely different eyes"
    assert diagnose(matcher, eyes[0], eyes[2], same_eye=False).causes == ()


def test_different_eyes_get_no_suggestion_even_with_a_misplaced_pupil(matcher, eyes):
    for identity in range(3, 7):
        other = taken(identity)
        other = changed(other, pupil=other.segmentation.pupil.moved(12, 0))
        assert not any(cause.fix for cause in diagnose(matcher, eyes[0], other, same_eye=True).causes)


def test_a_blank_image_is_diagnosed_without_nan(matcher, eyes):
    found = diagnose(matcher, eyes[0], replace(eyes[1], image=np.zeros_like(eyes[1].image)))
    assert found.causes
    assert not any("nan" in cause.text for cause in found.causes)
