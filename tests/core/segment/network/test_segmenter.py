from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Contour, Ellipse, angles, rim_distance
from irisstudio.core.models import Model, Models
from irisstudio.core.segment.network.segmenter import Network
from irisstudio.core.segment.proposals import with_clicks
from irisstudio.core.segmentation import DOUBTFUL, Failure, Segmentation
from irisstudio.core.synthetic.eye import Capture, render


def overlap(found, made):
    ours, truth = (each.mask(made.image.shape[:2]) for each in (found, made.truth))
    return (ours & truth).sum() / (ours | truth).sum()


@pytest.mark.parametrize(
    "capture",
    [
        Capture(radius=30, offset=(5, -3)),
        Capture(width=1600, height=1200, radius=32, offset=(-14, 8)),
        Capture(width=1500, height=1300, radius=600, blur=3),
        Capture(colour=True),
        Capture(glasses=True, make_up=True),
        Capture(offset=(2.4, 0)),
        Capture(openness=0.6),
    ],
    ids=["small", "wide frame", "close-up", "colour", "glasses", "cut by the frame", "narrow"],
)
def test_it_needs_no_settings(capture):
    made = render(5, capture)
    assert overlap(Network().segment(made.image), made) > 0.85


def test_an_off_angle_gaze_gives_ellipses():
    made = render(5, Capture(gaze=(35, 0)))
    limbus = Network().segment(made.image).limbus
    assert limbus.b / limbus.a == pytest.approx(np.cos(np.radians(35)), abs=0.06)


@pytest.mark.parametrize(
    "image",
    [
        np.zeros((1, 1), np.uint8),
        np.full((480, 640), 128, np.uint8),
        np.random.default_rng(0).integers(0, 256, (240, 320), np.uint8),
        cv2.circle(np.full((480, 640), 200, np.uint8), (320, 240), 60, 20, -1),
        render(5, Capture(openness=0)).image,
    ],
    ids=["one pixel", "blank", "noise", "a dark spot", "closed"],
)
def test_no_open_eye_is_a_failure_with_a_reason(image):
    assert Network().segment(image) == Failure("No open eye was found in the image.")


def test_lashes_and_glints_are_found():
    made = render(6, Capture(lashes=0.9, gaze=(25, 0)))
    found, inside = Network().segment(made.image), made.truth.mask((480, 640))
    ours, truth = (each.occlusion.full((480, 640)) > 0 for each in (found, made.truth))
    with_slivers = cv2.morphologyEx(truth.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((13, 13), np.uint8)) > 0
    assert ours[inside & truth].mean() > 0.85
    assert with_slivers[inside & ours].mean() > 0.6


def test_threads_give_the_same_results_as_one(eyes):
    images = [eye.image for eye in eyes] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Network().segment, images)) == list(map(Network().segment, images))


def test_a_damaged_model_is_named(eyes):
    broken = Model("segmenter", "mine", {"locator": np.zeros(9, np.uint8)})
    with pytest.raises(IrisError, match="'mine' is damaged"):
        Network(Models((broken,))).segment(eyes[0].image)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_camera_may_be_mounted_any_way_up(quarters):
    made = render(5, Capture(openness=0.75))
    found = Network().segment(np.ascontiguousarray(np.rot90(made.image, quarters)))
    assert found.roll % 360 == 90 * quarters
    truth = np.rot90(made.truth.mask((480, 640)), quarters)
    ours = found.mask(truth.shape)
    assert (ours & truth).sum() / (ours | truth).sum() > 0.92


def test_an_upright_eye_has_no_roll(eyes):
    assert {Network().segment(eye.image).roll for eye in eyes} == {0}


def test_a_pupil_under_the_eyelid_keeps_its_shape():
    made = render(5, Capture(openness=0.5, dilation=0.55, lashes=0.1))
    pupil = Network().segment(made.image).pupil
    assert not made.truth.between_lids(*made.truth.pupil.points(angles(16)).T).all()
    assert np.abs(rim_distance(pupil, made.truth.pupil.points(angles(16)))).max() < 0.12 * made.truth.pupil.radius


def test_an_irregular_pupil_gets_a_contour():
    made = render(5, Capture(dilation=0.3))
    pupil = made.truth.pupil
    lobed = Contour(pupil.x, pupil.y, tuple(50 + 8 * np.cos(3 * angles(64))))
    image = made.image.copy()
    image[Segmentation(limbus=lobed).mask(image.shape)] = 18
    found = Network().segment(cv2.GaussianBlur(image, (0, 0), 1))
    assert isinstance(found.pupil, Contour)
    assert np.abs(rim_distance(found.pupil, lobed.points(angles(32)))).mean() < 2.5


def test_no_pupil_is_invented_for_an_iris_that_shows_none():
    made = render(5, Capture())
    disc = replace(made.truth, pupil=None).mask((480, 640))
    image = np.where(disc & (made.image < 230), 28, made.image) + np.random.default_rng(0).normal(0, 2, disc.shape)
    found = Network().segment(cv2.GaussianBlur(image, (0, 0), 1.5).clip(0, 255).astype(np.uint8))
    assert found.lacks_pupil
    assert (found.mask(disc.shape) & disc).sum() / (found.mask(disc.shape) | disc).sum() > 0.9


def test_a_click_on_the_limbus_leaves_a_doubtful_pupil(monkeypatch):
    image = render(5, Capture()).image
    found = Network().segment(image)
    monkeypatch.setattr("irisstudio.core.segment.network.segmenter.shows_pupil", lambda answer: False)
    assert Network().segment(image).pupil is None
    corrected = with_clicks(Network(), image, found, found.limbus.points(angles(1)))
    assert corrected.pupil.radius == pytest.approx(found.pupil.radius, abs=1)


def test_confidence_tells_a_clear_eye_from_a_hard_one():
    clear = render(5, Capture())
    hard = render(5, Capture(radius=40, blur=7, noise=14, openness=0.55, make_up=True, gaze=(45, 0)))
    assert Network().segment(clear.image).confidence > 0.8
    assert Network().near(hard.image, (hard.truth.limbus.x, hard.truth.limbus.y)).confidence < DOUBTFUL


def test_a_model_of_the_first_version_still_proposes_and_takes_clicks():
    stored = Model.from_bytes((Path(__file__).parent / "stored" / "segmenter-0.1.0.npz").read_bytes())
    network, made = Network(Models((stored,))), render(5, Capture())
    found = network.segment(made.image)
    assert overlap(found, made) > 0.93
    assert found.confidence > DOUBTFUL
    assert isinstance(found.limbus, Ellipse)
    click = found.limbus.resized(1.07 * found.limbus.radius).points(angles(1))
    assert abs(rim_distance(with_clicks(network, made.image, found, click).limbus, click)[0]) < 0.7
    assert isinstance(network.segment(render(5, Capture(openness=0)).image), Failure)
