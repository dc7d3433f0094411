import numpy as np

from irisstudio.core.arrays import median


def test_the_quick_median_is_numpys():
    values = np.random.default_rng(0).random((3, 5), np.float32)
    assert [median(each) for each in (values, values[:2], values[:0])] == [np.median(values), np.median(values[:2]), 0]
