from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model, Models
from irisstudio.core.segment.network.segmenter import Network
from irisstudio.core.segmentation import Failure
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
    ours, truth = (each.occlusion.full((480, 640))[inside] > 0 for each in (found, made.truth))
    assert 2 * (ours & truth).sum() / (ours.sum() + truth.sum()) > 0.6


def test_threads_give_the_same_results_as_one(eyes):
    images = [eye.image for eye in eyes] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Network().segment, images)) == list(map(Network().segment, images))


def test_a_damaged_model_is_named(eyes):
    broken = Model("segmenter", "mine", {"locator": np.zeros(9, np.uint8)})
    with pytest.raises(IrisError, match="'mine' is damaged"):
        Network(Models((broken,))).segment(eyes[0].image)
