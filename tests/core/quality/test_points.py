import numpy as np
import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.match.thesis.stability import aligned_code, bit_stability
from irisstudio.core.models import shipped
from irisstudio.core.quality import points


def nearest(rows, columns):
    around = np.abs(columns[:, None] - columns)
    distances = np.hypot(rows[:, None] - rows, np.minimum(around, 512 - around))
    return distances[np.triu_indices(len(rows), 1)].min()


def test_points_avoid_occlusion_and_keep_apart_across_the_seam():
    masks = np.ones((4, 64, 512), bool)
    masks[0, :, 80:432] = False
    rows, columns, frequency = points.stored_points(points.train(masks, "p"))
    assert len(rows) == 198
    assert nearest(rows, columns) >= 5
    assert frequency[0, 100] == 0.25
    assert not frequency[rows, columns].any()


def test_the_shipped_points_are_the_papers():
    rows, columns, _ = points.stored_points(shipped("points"))
    assert len(rows) == 198
    assert nearest(rows, columns) >= 5


def test_points_that_cannot_fit_are_refused():
    with pytest.raises(IrisError, match="fit on the strip"):
        points.least_occluded(np.zeros((64, 512)), 198, 40)


def test_bits_are_stable_over_one_eye_and_not_over_two(eyes):
    first, turned, other = (eye.strip for eye in eyes)
    assert aligned_code(first, turned)[1] == pytest.approx(-10, abs=2)
    assert (bit_stability(first, [first, first]) == 1).all()
    assert bit_stability(first, [turned])[first.mask].mean() > 0.75
    assert bit_stability(first, [other])[first.mask].mean() < 0.62
