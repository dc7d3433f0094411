from dataclasses import replace

import cv2
import numpy as np
import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Contour, Ellipse, angles
from irisstudio.core.metrics.overlap import boundary_errors
from irisstudio.core.segment.refine import snap
from irisstudio.core.segmentation import PARTS, Segmentation
from irisstudio.core.synthetic.eye import Capture, render

pytestmark = pytest.mark.filterwarnings("error")


def gap(one, other):
    return boundary_errors(one, other)["hausdorff"]


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("off", [(0.1, 0.05, 1.05), (-0.05, -0.1, 0.9), (0, 0, 1.18)])
def test_a_rough_circle_lands_on_the_rim(eyes, part, off):
    # The last eye's iris is as pale as its sclera, so its limbus barely shows.
    for eye, limbus_gap in zip(eyes, (3, 3, 9), strict=True):
        true = eye.segmentation.boundary(part)
        rough = true.moved(off[0] * true.radius, off[1] * true.radius).resized(off[2] * true.radius)
        snapped = snap(eye.grey, Segmentation(**{part: Ellipse.circle(rough.x, rough.y, rough.radius)}), part)
        assert snapped.is_circle
        assert gap(snapped, true) < (1 if part == "pupil" else limbus_gap)


def test_an_ellipse_finds_its_axes():
    eye = render(3, Capture(gaze=(30, 0), openness=1.2))
    true = eye.truth.pupil
    rough = Ellipse(true.x + 3, true.y - 2, true.radius * 1.04, true.radius, 60)
    assert gap(snap(eye.image, replace(eye.truth, pupil=rough), "pupil"), true) < 1 < gap(rough, true)


def test_a_contour_keeps_its_outline(eyes):
    true = eyes[0].segmentation.pupil
    rough = Contour.through(true.points(angles(40))).moved(4, -3).resized(1.1 * true.radius)
    snapped = snap(eyes[0].grey, Segmentation(rough), "pupil")
    assert isinstance(snapped, Contour)
    assert gap(snapped, true) < 1


def test_a_large_image(eyes):
    true = eyes[0].segmentation.limbus
    large = Ellipse.circle(5 * true.x + 2, 5 * true.y + 2, 5 * true.radius)
    snapped = snap(cv2.resize(eyes[0].grey, None, fx=5, fy=5), Segmentation(limbus=large.moved(40, 0)), "limbus")
    assert gap(snapped, large) < 15


@pytest.mark.parametrize("rough", [Ellipse.circle(50, 50, 20), Ellipse.circle(900, 50, 20)])
def test_with_no_edge_in_reach_the_boundary_stays(rough):
    assert gap(snap(np.full((100, 100), 80, np.uint8), Segmentation(rough), "pupil"), rough) < 0.01


def test_a_missing_boundary_is_named(eyes):
    with pytest.raises(IrisError, match="Draw the limbus"):
        snap(eyes[0].grey, Segmentation(eyes[0].segmentation.pupil), "limbus")
