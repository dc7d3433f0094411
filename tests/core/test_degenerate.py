"""Every stage takes odd images and boundaries without an exception, a warning or a runaway allocation."""

import math
from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import Contour, Ellipse
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import compare
from irisstudio.core.quality.measures import measure
from irisstudio.core.segment import SEGMENTERS
from irisstudio.core.segment.occlusion import with_occlusion
from irisstudio.core.segmentation import Failure, Segmentation

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
circle = Ellipse.circle


@pytest.mark.parametrize("name", list(SEGMENTERS))
@pytest.mark.parametrize("shape", [(1, 1), (2, 3, 3), (500, 1), (48, 48), (49, 800), (50, 40_000)], ids=str)
def test_a_blank_image_of_any_shape_is_a_failure(name, shape):
    assert isinstance(SEGMENTERS.create(name).segment(np.full(shape, 90, np.uint8)), Failure)


@pytest.mark.parametrize(
    "ring",
    [
        pytest.param((circle(-500, -500, 20), circle(-500, -500, 60)), id="outside the frame"),
        pytest.param((circle(50, 50, 0.5), circle(50, 50, 0.6)), id="one pixel"),
        pytest.param((circle(100, 100, 30), circle(100, 100, 9e5)), id="far larger than the frame"),
        pytest.param((circle(80, 60, 39.99), circle(80, 60, 40)), id="no width"),
    ],
)
def test_any_ring_can_be_masked_measured_and_matched(ring, eyes):
    image = eyes[0].image[::4, ::4].copy()
    eye = Eye(image, with_occlusion(image, Segmentation(*ring)))
    assert 0 <= measure(eye)["quality"] <= 1
    for name in MATCHERS:
        assert compare(MATCHERS.create(name), eye, eyes[2], explain=True).decision != "match"


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"limbus": Ellipse(80, 60, 40, 35, math.nan)}, "The limbus is not at a usable position."),
        ({"limbus": Ellipse(80, 60, 1e11, 1, 30)}, "The limbus is not at a usable position."),
        ({"pupil": Ellipse(80, 60, 30, 0.1)}, "The pupil has no size."),
        ({"limbus": Ellipse(80, 60, 40, 1e-300)}, "The limbus has no size."),
        ({"pupil": Ellipse(80, 60, -10, -10)}, "The pupil has no size."),
        ({"pupil": Contour(80, 60, (0, 15, 15, 15))}, "The pupil has no size."),
    ],
)
def test_a_boundary_that_is_no_shape_is_a_problem_and_still_has_a_mask(change, problem):
    found = replace(Segmentation(circle(80, 60, 15), circle(80, 60, 40)), **change)
    assert found.problem() == problem
    assert found.mask((120, 160)).shape == (120, 160)


def test_an_image_too_long_to_resample_is_refused(eyes):
    with pytest.raises(IrisError, match="32,000 pixels a side"):
        replace(eyes[0], image=np.zeros((9, 33_000), np.uint8))
