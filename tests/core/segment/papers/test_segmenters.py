import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from irisstudio.core.geometry import Contour, angles, rim_distance
from irisstudio.core.metrics.overlap import boundary_errors, mask_scores
from irisstudio.core.segment import SEGMENTERS
from irisstudio.core.segment.papers.greedy_snake import greedy_snake
from irisstudio.core.segment.papers.kim_cho import BRIGHT, IRIS, PUPIL, classify, majority_filter
from irisstudio.core.segment.papers.lefevre import hough, snake
from irisstudio.core.segment.refine import SCALES, THETA
from irisstudio.core.segmentation import Failure
from irisstudio.core.synthetic.eye import Capture, render

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=["daugman", "lefevre", "kim-cho"])
def segmenter(request):
    return SEGMENTERS.create(request.param)


def iou(found, eye):
    return mask_scores(eye.segmentation.mask(eye.grey.shape), found.mask(eye.grey.shape))["iou"]


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def test_finds_the_boundaries_and_the_eyelids(segmenter, eyes):
    # The last eye's iris is as pale as its sclera, so its limbus barely shows.
    for eye, limbus_gap in zip(eyes, (5, 5, 9), strict=True):
        found = segmenter.segment(eye.image)
        assert boundary_errors(found.pupil, eye.segmentation.pupil)["hausdorff"] < 2.5
        assert boundary_errors(found.limbus, eye.segmentation.limbus)["hausdorff"] < limbus_gap
        assert iou(found, eye) > 0.9
        assert found.confidence > 0.8


@pytest.mark.parametrize("factor", [0.35, 5])
def test_needs_no_size_setting(segmenter, eyes, factor):
    eye = eyes[0]
    found = segmenter.segment(cv2.resize(eye.image, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA))
    for result, truth in zip(found.boundaries(), eye.segmentation.boundaries(), strict=True):
        assert math.hypot(result.x / factor - truth.x, result.y / factor - truth.y) < 4
        assert result.radius / factor == pytest.approx(truth.radius, rel=0.06)


def test_takes_colour(segmenter, eyes):
    assert iou(segmenter.segment(np.dstack([eyes[0].image] * 3)), eyes[0]) > 0.9


@pytest.mark.parametrize(
    "image",
    [
        pytest.param(np.zeros((240, 320), np.uint8), id="black"),
        pytest.param(np.full((240, 320, 3), 255, np.uint8), id="white"),
        pytest.param(np.full((4000, 6000), 90, np.uint8), id="huge"),
        pytest.param(noise(1, 1), id="one pixel"),
        pytest.param(noise(48, 48), id="tiny"),
        pytest.param(noise(60, 5000), id="a sliver"),
        pytest.param(noise(240, 320), id="noise"),
        pytest.param(np.tile(np.arange(256, dtype=np.uint8), (200, 1)), id="a ramp"),
        pytest.param(cv2.circle(np.full((240, 320), 170, np.uint8), (160, 120), 35, (10,), -1), id="a lone disc"),
    ],
)
def test_no_eye_is_a_failure(segmenter, image):
    assert isinstance(segmenter.segment(image), Failure)


def test_a_closed_eye_is_a_failure(segmenter):
    closed = render(4, replace(Capture.typical(4, 320, 240), openness=0))
    assert "No open eye" in segmenter.segment(closed.image).reason


def test_eyelids_can_be_left_out(segmenter, eyes):
    found = replace(segmenter, eyelids=False).segment(eyes[0].image)
    assert (found.upper, found.lower) == (None, None)


def test_refinement_improves_on_the_hough_circle(eyes):
    def error(**settings):
        method = SEGMENTERS.create("lefevre", settings)
        pupils = [(method.segment(eye.image).pupil, eye.segmentation.pupil) for eye in eyes]
        return np.mean([boundary_errors(*pair)["hausdorff"] for pair in pupils])

    assert max(error(circles=1), error()) < error(refine=False) < 3


def test_snake_and_hough_recover_a_circle_from_part_of_its_rim():
    crossing = 0.09 * np.cos(THETA) + np.sqrt(1.08**2 - (0.09 * np.sin(THETA)) ** 2)
    seen = np.sin(THETA) < 0.7
    rise = (np.exp(-(((SCALES - crossing[:, None]) / 0.02) ** 2)) * seen[:, None]).astype(np.float32)
    contour = snake(rise, seen * 1.0, 4)
    assert contour[seen] == pytest.approx(crossing[seen], abs=0.02)
    assert hough(contour, seen * 1.0, 10)[0] == pytest.approx([0.09, 0, 1.08], abs=0.02)


def test_kim_cho_follows_a_pupil_that_is_no_circle():
    pupil = Contour(160, 120, tuple(32 + 3 * np.cos(2 * angles(64)) + 1.5 * np.cos(3 * angles(64))))
    image = cv2.circle(np.full((240, 320), 190, np.uint8), (160, 120), 85, (110,), -1)
    image[pupil.level(np.arange(320), np.arange(240)[:, None]) < 1] = 20
    found = SEGMENTERS.create("kim-cho").segment(cv2.GaussianBlur(image, (0, 0), 1))
    assert np.abs(rim_distance(pupil, found.pupil.points(angles(64)))).max() < 1.5


def test_the_mixture_moves_from_poor_starting_means():
    rng = np.random.default_rng(0)
    pixels = np.concatenate([rng.normal(mean, 8, 2000) for mean in (40, 110, 190)]).astype(np.uint8)
    classes = classify(pixels, np.array([20.0, 80, 150]))
    assert classes[[0, 65, 85, 140, 160, 255]].tolist() == [PUPIL, PUPIL, IRIS, IRIS, BRIGHT, BRIGHT]


def test_the_majority_filter_removes_speckle_and_keeps_borders():
    clean = np.repeat([[PUPIL] * 6 + [IRIS] * 6], 9, 0).astype(np.uint8)
    speckled = clean.copy()
    speckled[4, 2] = BRIGHT
    assert np.array_equal(majority_filter(speckled, 3), clean)


def test_the_greedy_snake_closes_on_a_ridge():
    reach = np.hypot(*np.mgrid[-40:41, -40:41])
    start = 40 + 25 * np.stack([np.cos(angles(32)), np.sin(angles(32))], 1)
    nodes = greedy_snake(np.exp(-(((reach - 20) / 4) ** 2)).astype(np.float32), start, 0.5, 1, 1, 1.2)
    assert np.hypot(*(nodes - 40).T) == pytest.approx(20, abs=1.2)
