import numpy as np
import pytest

from irisstudio.core.annotate.contrast import iris_sample, stretching_table, tone_table
from irisstudio.core.geometry import Ellipse
from irisstudio.core.segmentation import Segmentation


def test_a_dark_pupil_in_a_dark_iris_is_pulled_apart_whatever_surrounds_them():
    eye = Segmentation(Ellipse.circle(100, 100, 20), Ellipse.circle(100, 100, 50))
    image = np.full((200, 200), 220, np.uint8)
    image[Segmentation(limbus=eye.limbus).mask(image.shape)] = 14
    image[eye.mask(image.shape)] = 24
    table = stretching_table(iris_sample(image, eye)).astype(int)
    assert table[24] - table[14] >= 45
    assert table[220] > table[120] > table[24]


@pytest.mark.parametrize("levels", [[0], [255], [0, 255], [3, 9], [240, 250], [90, 140]])
def test_levels_keep_their_order(levels):
    assert (np.diff(stretching_table(np.array(levels)).astype(int)) >= 0).all()


def test_neutral_settings_change_nothing():
    assert np.array_equal(tone_table(0, 0, 0), np.arange(256))


def test_the_dark_parts_are_brightened_while_no_iris_is_known():
    image = np.full((100, 100, 3), 220, np.uint8)
    image[:20] = 10
    image[20:40] = 30
    table = stretching_table(iris_sample(image, Segmentation())).astype(int)
    assert table[30] - table[10] >= 80
