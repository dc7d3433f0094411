from dataclasses import replace

import numpy as np
import pytest

import irisstudio
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Ellipse, angles, rim_distance
from irisstudio.core.reshape import distance_to
from irisstudio.core.segment import SEGMENTERS
from irisstudio.core.segment.network.segmenter import Network
from irisstudio.core.segment.proposals import find_eyes, propose_mask, propose_near, with_clicks
from irisstudio.core.segmentation import CURVES, Landmark, Occlusion, Raster, Segmentation
from irisstudio.core.synthetic.eye import Capture, render

NETWORK = Network()
SMALL = Capture(width=320, height=240, radius=60, openness=0.85)


@pytest.fixture(scope="module")
def made():
    return render(5, SMALL)


@pytest.fixture(scope="module")
def found(made):
    return NETWORK.segment(made.image)


@pytest.fixture(scope="module")
def two_eyes(made):
    return np.hstack([made.image, render(6, SMALL).image[:, ::-1]])


def gap(segmentation, point):
    return min(distance_to(segmentation, curve, *point) for curve in CURVES)


def beside(boundary, degrees, factor):
    return tuple(boundary.resized(factor * boundary.radius).points(np.radians([degrees]))[0].tolist())


def test_every_eye_is_found_from_left_to_right(two_eyes):
    eyes = find_eyes(NETWORK, two_eyes)
    assert [eye.limbus.x for eye in eyes] == pytest.approx([159.5, 479.5], abs=3)
    assert NETWORK.segment(two_eyes) == eyes[0]


def test_one_eye_is_one(made):
    assert len(find_eyes(NETWORK, made.image)) == len(find_eyes(SEGMENTERS.create("daugman"), made.image)) == 1


@pytest.mark.parametrize("hints", [{"near": (500, 130)}, {"edges": [(539, 120)]}])
def test_a_hint_chooses_the_eye(two_eyes, hints):
    assert irisstudio.segment(two_eyes, **hints).limbus.x == pytest.approx(479.5, abs=3)


@pytest.mark.parametrize("shape", [(1, 1), (200, 300)])
def test_near_always_gives_a_proposal(shape):
    proposal = propose_near(NETWORK, np.full(shape, 90, np.uint8), (0, 0))
    assert proposal.why_unfinished() is None
    assert proposal.confidence < 0.5


@pytest.mark.parametrize("segmenter", [NETWORK, None], ids=["network", "refit"])
def test_the_curves_pass_through_all_clicks(made, found, segmenter):
    lid_height = float(found.upper.height(np.array(found.limbus.x), "upper"))
    wanted = [
        beside(found.limbus, 0, 1.08),
        beside(found.pupil, 200, 0.85),
        (found.limbus.x, lid_height + 6),
        beside(found.limbus, 190, 0.94),
    ]
    corrected = found
    for count in range(1, len(wanted) + 1):
        corrected = with_clicks(segmenter, made.image, corrected, wanted[:count])
        assert max(gap(corrected, click) for click in wanted[:count]) < 0.5
    assert corrected.clicks == tuple(wanted)
    assert corrected.problem() is None


def test_a_refit_moves_only_the_curve_that_was_meant(made, found):
    corrected = with_clicks(None, made.image, found, [beside(found.pupil, 180, 1.2)])
    assert corrected.pupil != found.pupil
    assert replace(corrected, pupil=found.pupil, clicks=()) == found


def test_two_clicks_shrink_a_pupil_and_do_not_pinch_it(made, found):
    clicks = [beside(found.pupil, degrees, 0.6) for degrees in (0, 270)]
    pupil = with_clicks(None, made.image, found, clicks).pupil
    assert max(pupil.radii) < 1.1 * min(pupil.radii)
    assert pupil.radius < 0.85 * found.pupil.radius


def test_a_far_click_leaves_the_limbus_an_ellipse(made, found):
    assert isinstance(with_clicks(None, made.image, found, [beside(found.limbus, 0, 1.4)]).limbus, Ellipse)


def test_a_click_well_inside_the_top_brings_an_eyelid(made):
    bare = Segmentation(made.truth.pupil, made.truth.limbus)
    click = beside(bare.limbus, 90, 0.78)
    corrected = with_clicks(None, made.image, bare, [click])
    assert corrected.limbus == bare.limbus
    assert distance_to(corrected, "upper", *click) < 0.5


def test_what_was_set_by_hand_stays(made, found):
    own = replace(
        found,
        pupil=found.pupil.moved(2, 1),
        occlusion=Raster.of(np.ones((3, 3)), 150, 150),
        by_hand=frozenset({"pupil", "paint"}),
        landmarks=(Landmark("corner", 4, 5),),
    )
    corrected = with_clicks(NETWORK, made.image, own, [beside(found.limbus, 0, 1.06)])
    assert corrected.limbus != own.limbus
    assert (corrected.pupil, corrected.occlusion, corrected.landmarks) == (own.pupil, own.occlusion, own.landmarks)


def test_three_clicks_make_a_limbus_from_nothing(made):
    clicks = Ellipse.circle(100, 90, 40).points(angles(3))
    assert with_clicks(None, made.image, Segmentation(), clicks[:2]).limbus is None
    assert rim_distance(with_clicks(None, made.image, Segmentation(), clicks).limbus, clicks) == pytest.approx([0] * 3)


@pytest.mark.parametrize("segmenter", [NETWORK, None], ids=["network", "refit"])
def test_wild_clicks_still_leave_an_iris(made, found, segmenter):
    rng = np.random.default_rng(0)
    for count in (1, 1, 2, 2, 3, 3, 5, 9, 30):
        clicks = rng.normal((160, 120), rng.choice([5, 40, 150]), (count, 2))
        assert with_clicks(segmenter, made.image, found, clicks).why_unfinished() is None


def test_a_mask_is_proposed_for_the_present_boundaries():
    made = render(6, Capture(lashes=0.9, openness=0.8))
    bare = Segmentation(made.truth.pupil, made.truth.limbus)
    few, usual, many = (propose_mask(NETWORK, made.image, bare, level) for level in (0.1, 0.5, 0.9))
    assert (usual.pupil, usual.limbus) == (bare.pupil, bare.limbus)
    assert np.mean(usual.mask((480, 640))[made.truth.mask((480, 640))]) > 0.95
    assert usual.mask((480, 640)).sum() < 0.95 * bare.mask((480, 640)).sum()
    lashes = [np.sum(each.occlusion.values == Occlusion.LASH) for each in (few, usual, many)]
    assert lashes[0] < lashes[1] < lashes[2]


@pytest.mark.parametrize("hints", [{"near": 3}, {"near": (1, np.nan)}, {"edges": ["ab"]}, {"edges": [(1e9, 0)]}])
def test_a_wrong_hint_gets_a_sentence(made, hints):
    with pytest.raises(IrisError, match=next(iter(hints))):
        irisstudio.segment(made.image, **hints)


def test_of_two_clicks_one_behind_the_other_the_later_counts(made, found):
    earlier, later = beside(found.pupil, 60, 1.4), beside(found.pupil, 61, 1.15)
    pupil = with_clicks(None, made.image, found, [earlier, later]).pupil
    assert abs(rim_distance(pupil, np.array([later]))[0]) < 0.5
    assert np.abs(rim_distance(pupil, found.pupil.points(angles(32)))).max() < 0.25 * found.pupil.radius


def test_clicks_that_crowd_one_spot_do_not_lose_a_sure_eye(made, found):
    x, y = beside(found.limbus, 100, 0.7)
    corrected = with_clicks(NETWORK, made.image, found, [(x, y), (x + 5, y + 7), (x - 6, y + 4)])
    assert corrected.limbus.radius == pytest.approx(found.limbus.radius, rel=0.1)
