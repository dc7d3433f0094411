import cv2
import numpy as np
import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Ellipse, SplineLid
from irisstudio.core.metrics.overlap import mask_scores
from irisstudio.core.segment.from_mask import outline_mask
from irisstudio.core.segment.occlusion import with_occlusion
from irisstudio.core.segmentation import Failure, Occlusion, Segmentation
from irisstudio.core.synthetic.eye import Capture, render

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("openness", [0.65, 0.9, 1.3])
def test_the_eyelids_match_the_truth(openness):
    eye = render(5, Capture(width=400, height=300, radius=80, openness=openness, lashes=0.2))
    found = with_occlusion(eye.image, Segmentation(*eye.truth.boundaries()))
    assert found.boundaries() == eye.truth.boundaries()
    assert isinstance(found.upper, SplineLid)
    assert mask_scores(eye.truth.mask(eye.image.shape), found.mask(eye.image.shape))["iou"] > 0.92


def test_lashes_and_glints_are_told_apart():
    eye = render(5, Capture(lashes=0.9))
    spot = round(eye.truth.limbus.x + 70), round(eye.truth.limbus.y + 20)
    image = cv2.circle(eye.image.copy(), spot, 4, (255,), -1)
    marks = with_occlusion(image, Segmentation(*eye.truth.boundaries())).occlusion.full(image.shape)
    lashes = (eye.truth.occlusion.full(image.shape) == Occlusion.LASH) & eye.truth.mask(image.shape)
    assert marks[spot[::-1]] == Occlusion.GLINT
    assert mask_scores(lashes, marks == Occlusion.LASH)["f1"] > 0.5


@pytest.mark.parametrize("x", [0, 50, 5000])
@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_image_has_no_marks_wherever_the_ring_lies(x, level):
    ring = Segmentation(Ellipse.circle(x, 50, 10), Ellipse.circle(x, 50, 30))
    found = with_occlusion(np.full((100, 100), level, np.uint8), ring)
    assert np.array_equal(found.mask((100, 100), "usable"), found.mask((100, 100)))


def test_it_takes_a_ring(eyes):
    with pytest.raises(IrisError, match="no limbus"):
        with_occlusion(eyes[0].grey, Segmentation(eyes[0].segmentation.pupil))


def test_a_mask_gives_back_its_curves(eyes):
    mask = eyes[0].segmentation.mask(eyes[0].grey.shape)
    assert mask_scores(mask, outline_mask(mask).mask(mask.shape))["iou"] > 0.98
    assert outline_mask(np.ones((50, 50), bool)) == Failure("The mask has no hole for the pupil.")
