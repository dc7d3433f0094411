import numpy as np
import pytest

from irisstudio.core.geometry import Contour, Ellipse
from irisstudio.core.metrics.overlap import boundary_errors, mask_scores


def test_mask_scores_on_counted_pixels():
    reference, other = np.zeros((2, 10, 10), bool)
    reference[:2], other[1:4] = True, True  # 10 shared, 10 missed, 20 extra
    assert mask_scores(reference, other) == pytest.approx(
        {"iou": 0.25, "f1": 0.4, "e1": 0.3, "e2": (10 / 20 + 20 / 80) / 2}
    )


def test_empty_and_full_masks_give_numbers():
    empty, full = np.zeros((4, 4), bool), np.ones((4, 4), bool)
    assert mask_scores(empty, empty) == mask_scores(full, full) == {"iou": 1, "f1": 1, "e1": 0, "e2": 0}
    assert mask_scores(empty, full) == mask_scores(full, empty) == {"iou": 0, "f1": 0, "e1": 1, "e2": 0.5}


@pytest.mark.parametrize(
    ("other", "centre", "radius", "hausdorff"),
    [
        (Ellipse.circle(103, 104, 102), 5, 2, 7),
        (Ellipse.circle(100.1, 100, 100), 0.1, 0, 0.1),
        (Ellipse(100, 100, 125, 80, 31), 0, 0, 25),
        (Contour(100, 100, (97.0,) * 50), 0, 3, 3),
    ],
)
def test_boundary_errors_either_way_round(other, centre, radius, hausdorff):
    circle = Ellipse.circle(100, 100, 100)
    expected = {"centre": centre, "radius": radius, "hausdorff": hausdorff}
    assert boundary_errors(circle, other) == boundary_errors(other, circle) == pytest.approx(expected, abs=0.05)


def test_ellipses_lie_as_far_apart_as_contours_through_their_rims():
    ellipses = Ellipse(100, 90, 60, 40, 25), Ellipse(104, 87, 55, 48, 140)
    contours = (Contour.through(each.points(np.linspace(0, 6.28, 999)), 256) for each in ellipses)
    assert boundary_errors(*ellipses)["hausdorff"] == pytest.approx(boundary_errors(*contours)["hausdorff"], abs=0.05)
