from dataclasses import replace

import cv2
import numpy as np
import pytest

from irisstudio.core.arrays import blur
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import compare
from irisstudio.core.match.cascade import closer, quick
from irisstudio.core.match.cascade.banding import without_banding
from irisstudio.core.match.cascade.marks import without_marks
from irisstudio.core.match.cascade.matcher import Cascade
from irisstudio.core.match.evidence import Arrows, Curves, StripMap
from irisstudio.core.synthetic.eye import Capture, render


def random_codes(*shape):
    return np.random.default_rng(0).integers(-1, 2, shape, np.int8)


def taken(identity, **capture):
    made = render(identity, Capture(seed=identity + len(capture), width=400, height=320, **capture))
    return Eye(made.image, made.truth)


def painted(eye, added):
    """`added(x, y)` is given places in iris radii from the iris's centre."""
    limbus, (y, x) = eye.segmentation.limbus, np.indices(eye.grey.shape, np.float32)
    light = added((x - limbus.x) / limbus.radius, (y - limbus.y) / limbus.radius)
    return replace(eye, image=np.rint(eye.grey + light).clip(0, 255).astype(np.uint8))


def speckle(x, y):
    field = blur(np.random.default_rng(0).standard_normal((600, 600), np.float32), 1.6)
    return cv2.remap(field / field.std(), 100 * x + 300, 100 * y + 300, cv2.INTER_LINEAR)


def lens(x, y):
    return 14 * speckle(x, y) * (np.abs(np.hypot(x, y) - 0.82) < 0.17)


@pytest.mark.parametrize("turn", [-37, 0, 20])
def test_the_agreement_of_each_piece_follows_the_formula(turn):
    a, b = random_codes(2, 8, 32, 256)
    found = closer.surfaces(closer.pack(a), closer.pack(b), turn)
    shared = np.count_nonzero(a * np.roll(b, -turn, 2))
    for down, along in np.ndindex(found.shape[1:3]):
        slid = np.roll(np.pad(b, ((0, 0), (3, 3), (0, 0))), 4 - along - turn, 2)[:, down:][:, :32]
        net = (a * slid).reshape(8, 2, 16, 16, 16).sum((0, 2, 4))
        assert pytest.approx(net / np.sqrt(shared + 1), abs=1e-5) == found[:, down, along].T


@pytest.mark.parametrize("reach", [0, 14, 64])
def test_the_quick_look_follows_the_formula(reach):
    a, b = random_codes(2, 8, 15, 128)
    products = [a * np.roll(b, -shift, 2) for shift in range(-reach, reach + 1)]
    expected = [each.sum() / np.sqrt(np.count_nonzero(each) + 1) for each in products]
    assert quick.scores(quick.pack(a), quick.pack(b)[None], reach)[0] == pytest.approx(expected, abs=1e-5)


def test_the_slides_of_a_deformed_code_are_recovered():
    code = random_codes(8, 30, 256)
    assert (closer.slides(closer.pack(code), closer.pack(np.roll(code, (2, 1), (1, 2))), 0) == (2, 1)).all()


@pytest.mark.parametrize("axis", [0, 1])
def test_the_sensors_stripes_are_removed(eyes, axis):
    grey, limbus = eyes[0].grey, eyes[0].segmentation.limbus
    striped = np.rint(grey + 6 * np.sin(np.indices(grey.shape)[axis] * 0.8)).clip(0, 255).astype(np.uint8)
    left = (without_banding(striped, limbus) - grey.astype(float))[eyes[0].segmentation.mask(grey.shape)]
    assert left.std() < 1.5


@pytest.mark.parametrize(
    ("added", "words"), [(lens, "contact lens"), (lambda x, y: 6 * speckle(x, y), "continues outside")]
)
def test_strangers_who_share_a_pattern_are_undecided_with_no_distance(added, words):
    a, b = (painted(taken(identity), added) for identity in (3, 4))
    for result in (compare(Cascade(), a, b), compare(Cascade(), b, a)):
        assert (result.decision, result.distance) == ("undecided", None)
        assert words in result.reason


def test_one_eye_still_matches_through_a_printed_lens():
    assert compare(Cascade(), painted(taken(3), lens), painted(taken(3, rotation=4), lens)).decision == "match"


def lettered(eye, level, opacity):
    ink = np.zeros(eye.grey.shape, np.uint8)
    for y in range(10, len(ink), 36):
        cv2.putText(ink, "PROOF 80635 " * 3, (0, y), cv2.FONT_HERSHEY_DUPLEX, 0.8, 255, 2, cv2.LINE_AA)
    return replace(
        eye, image=np.rint(eye.grey + (level - eye.grey.astype(float)) * opacity / 255 * ink).astype(np.uint8)
    )


@pytest.mark.parametrize(("level", "opacity"), [(255, 0.3), (0, 0.6)])
def test_lettering_is_painted_over_so_that_it_neither_joins_strangers_nor_parts_one_eye(level, opacity):
    a, again, stranger = (lettered(eye, level, opacity) for eye in (taken(3), taken(3, rotation=4), taken(4)))
    assert without_marks(a.strip.pixels, a.strip.mask)[1].sum() < 0.9 * a.strip.mask.sum()
    assert not Cascade().encode(a)["had_banding"][0]
    assert compare(Cascade(), a, again).decision == "match"
    assert compare(Cascade(), a, stranger).distance > Cascade().threshold


def test_a_clean_iris_has_nothing_painted_over(eyes):
    strip = eyes[0].strip
    pixels, clear = without_marks(strip.pixels, strip.mask)
    assert np.array_equal(pixels, strip.pixels)
    assert np.array_equal(clear, strip.mask)


@pytest.mark.parametrize("level", [40, 200])
def test_crypts_that_crowd_round_the_pupil_are_not_painted_over(level):
    pixels, mask = np.full((64, 512), 120, np.float32), np.ones((64, 512), bool)
    pixels[:30, np.arange(512) % 10 < 4] = level
    assert without_marks(pixels, mask)[1].all()
    pixels[:, np.arange(512) % 10 < 4] = level
    assert not without_marks(pixels, mask)[1].all()


@pytest.mark.parametrize("way", [(1, 0), (0, 1), (-0.7, -0.7)])
def test_a_pupil_that_is_off_by_a_tenth_of_the_radius_is_not_taken_for_a_lens(way):
    a, b = taken(3), taken(3, rotation=2)
    pupil, limbus = b.segmentation.boundaries()
    off = replace(b, segmentation=replace(b.segmentation, pupil=pupil.moved(*np.multiply(way, limbus.radius / 10))))
    assert compare(Cascade(), a, off).distance is not None


def test_a_tiny_iris_is_undecided_even_against_itself():
    tiny = taken(3, radius=15.0)
    result = compare(Cascade(), tiny, tiny)
    assert (result.decision, result.distance, result.reason_kind) == ("undecided", None, "small")


def test_strangers_in_poor_images_keep_their_distance_and_are_undecided():
    a, b = (replace(eye, image=blur(eye.image, 2) // 3) for eye in (taken(3, radius=35.0), taken(4, radius=35.0)))
    result = compare(Cascade(), a, b)
    assert result.decision == "undecided"
    assert result.distance > result.threshold
    assert "too poor" in result.reason


def test_the_evidence_bottoms_at_the_distance_and_shows_agreement_only_for_one_eye(eyes):
    for other, is_same in ((eyes[1], True), (eyes[2], False)):
        result = compare(Cascade(), eyes[0], other, explain=True)
        (curve,), (agreement,) = ([x for x in result.evidence if isinstance(x, kind)] for kind in (Curves, StripMap))
        degrees, distances = curve.lines["distance"]
        assert (degrees[distances.argmin()], distances.min()) == (result.rotation_deg, result.distance)
        assert np.nanmean(agreement.values) > 0.4 if is_same else np.nanmean(agreement.values) < 0.05


def test_the_closer_look_forgives_a_misplaced_pupil(eyes):
    found = eyes[0].segmentation
    off = replace(eyes[0], segmentation=replace(found, pupil=found.pupil.moved(5, 0)))
    slid, whole = compare(Cascade(), eyes[1], off, explain=True), compare(Cascade(gate=0), eyes[1], off)
    assert slid.decision == "match"
    assert slid.distance < whole.distance - 0.05
    assert any(isinstance(each, Arrows) and each.down.any() for each in slid.evidence)


def test_a_strongly_tilted_head_matches(eyes):
    made = render(1, Capture(seed=9, rotation=-35))
    result = compare(Cascade(), eyes[0], replace(eyes[0], image=made.image, segmentation=made.truth))
    assert (result.decision, result.rotation_deg) == ("match", pytest.approx(-35, abs=1.5))


@pytest.mark.parametrize("level", [0, 128, 255])
def test_two_blank_irises_do_not_match(eyes, level):
    blank = replace(eyes[0], image=np.full_like(eyes[0].image, level))
    assert compare(Cascade(), blank, blank).decision == "undecided"
