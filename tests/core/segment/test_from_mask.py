from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irisstudio.core.geometry import Ellipse, ParabolaLid
from irisstudio.core.metrics.overlap import boundary_errors, mask_scores
from irisstudio.core.segment.from_mask import outline_mask
from irisstudio.core.segmentation import Failure, Segmentation

SHAPE = 200, 240
RING = Segmentation(Ellipse.circle(122, 99, 25), Ellipse.circle(120, 100, 70))


@given(st.floats(15, 40), st.floats(62, 80), st.floats(0.9, 1), st.floats(0, 180))
def test_a_ring_gives_back_its_boundaries_and_no_eyelids(pupil, limbus, squash, angle):
    truth = Segmentation(RING.pupil.resized(pupil), Ellipse(120.3, 100, limbus, limbus * squash, angle))
    found = outline_mask(truth.mask(SHAPE))
    for ours, theirs in zip(found.boundaries(), truth.boundaries(), strict=True):
        assert boundary_errors(ours, theirs)["hausdorff"] < 0.6
    assert found.upper is found.lower is None


def test_eyelids_are_found_and_do_not_flatten_the_limbus():
    truth = replace(RING, upper=ParabolaLid(0.003, -0.72, 98), lower=ParabolaLid(-0.002, 0.48, 128))
    found = outline_mask(truth.mask(SHAPE))
    assert boundary_errors(found.limbus, truth.limbus)["hausdorff"] < 1.5
    assert mask_scores(truth.mask(SHAPE), found.mask(SHAPE))["iou"] > 0.99


@pytest.mark.parametrize(
    ("mask", "reason"),
    [
        (np.zeros(SHAPE, bool), "empty"),
        (np.ones((1, 500), bool), "no hole"),
        (replace(RING, pupil=None).mask(SHAPE), "no hole"),
        (np.pad(np.zeros((20, 20), bool), 20, constant_values=True), "not shaped"),
    ],
)
def test_any_other_mask_is_a_failure_with_its_reason(mask, reason):
    found = outline_mask(mask)
    assert isinstance(found, Failure)
    assert reason in found.reason
