import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irisstudio.core.metrics.discard import best_possible, discard_by_quality
from irisstudio.core.metrics.pairs import Pairs


def pairs_of(distances):
    return Pairs.of(np.arange(len(distances)), np.arange(len(distances)), np.sort(distances))


@given(st.lists(st.tuples(st.sampled_from([0.1, 0.5, np.nan]), st.sampled_from([1, 2, 3, np.nan])), min_size=1))
def test_each_step_is_the_error_of_the_pairs_left_and_none_beats_the_best_possible(rows):
    genuine = pairs_of([distance for distance, _ in rows])
    quality = np.array([quality for _, quality in rows], float)
    curve = discard_by_quality(genuine, quality, 0.3)
    ranked = np.nan_to_num(quality, nan=0)
    left = [ranked >= level for level in np.unique(ranked)]
    assert curve.discarded == pytest.approx([1 - each.mean() for each in left])
    assert curve.fnmr == pytest.approx([1 - np.mean(genuine.distance[each] <= 0.3) for each in left])
    assert curve.partial_area >= best_possible(genuine, 0.3).partial_area - 1e-12


def test_the_partial_area_is_the_mean_error_over_the_first_fifth():
    genuine = pairs_of([0.1] * 9 + [0.9])
    assert best_possible(genuine, 0.3).partial_area == pytest.approx(0.05)  # 10% for half of the way, then none
    assert discard_by_quality(genuine, np.ones(10), 0.3).partial_area == pytest.approx(0.1)
