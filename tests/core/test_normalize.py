import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irisstudio.core.geometry import Ellipse
from irisstudio.core.normalize import local_mean, to_image, to_strip, unwrap, wrap
from irisstudio.core.segmentation import Segmentation

RING = Segmentation(Ellipse.circle(100, 100, 20), Ellipse.circle(100, 100, 84))


def test_row_zero_is_at_the_pupil_and_columns_run_counter_clockwise():
    y, x = np.mgrid[:200, :200].astype(np.uint8)
    assert unwrap(x, RING).pixels[[0, 63], 0] == pytest.approx([120.5, 183.5], abs=0.05)
    assert unwrap(y, RING).pixels[0, 128] == pytest.approx(79.5, abs=0.05)


@given(st.floats(0, 63), st.floats(1, 511), st.floats(-15, 15), st.floats(60, 100))
def test_strip_and_image_positions_are_inverse(row, column, offset, axis):
    found = Segmentation(Ellipse.circle(100 + offset, 100, 25), Ellipse(100, 100, 80, axis, 30))
    back = to_strip(found, *to_image(found, np.array(row), np.array(column)))
    assert back == pytest.approx((row, column), abs=0.2)


def test_what_lies_outside_the_image_is_masked():
    strip = unwrap(np.zeros((200, 150), np.uint8), RING)
    assert strip.mask[:, 256].all()
    assert strip.mask[:, 0].tolist() == [True] * 30 + [False] * 34


def test_an_iris_wholly_outside_the_image_has_an_empty_mask():
    assert not unwrap(np.zeros((10, 10), np.uint8), RING).mask.any()


def test_a_map_laid_back_on_the_eye_lands_where_it_came_from():
    wrapped = wrap(np.tile(np.arange(64.0)[:, None], 512), RING, (200, 200))
    at = wrapped.values[round(100 - wrapped.top)]
    assert at[round(150 - wrapped.left)] == pytest.approx(29.5, abs=0.05)
    assert np.isnan(at[round(100 - wrapped.left)])


@given(st.integers(0, 511))
def test_a_local_mean_does_not_notice_the_seam(turn):
    values = np.random.default_rng(0).random((64, 512), np.float32)
    found = local_mean(np.roll(values, turn, 1), 5, 11)
    assert found[30, turn] == pytest.approx(np.roll(values, 5, 1)[28:33, :11].mean(), abs=1e-5)
