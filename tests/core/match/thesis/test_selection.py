import numpy as np
import pytest

from irisstudio.core.match import gabor
from irisstudio.core.match.base import compare
from irisstudio.core.match.thesis.cremer import Cremer
from irisstudio.core.match.thesis.pair_quality import points_wanted
from irisstudio.core.match.thesis.selection import selected_hamming
from irisstudio.core.metrics.quality_profile import global_qualities


@pytest.mark.parametrize("levels", [3, 256])
def test_the_best_points_are_chosen_again_at_each_shift(levels):
    rng = np.random.default_rng(0)
    codes, qualities = rng.integers(0, 256, (2, 32, 4), np.uint8), rng.integers(0, levels, (2, 32, 4), np.uint8)
    code_rings, quality_rings = (np.tile(each.reshape(2, 1, -1), 2) for each in (codes, qualities))
    found = selected_hamming(code_rings[0], quality_rings[0], code_rings[1:], quality_rings[1:], np.array([50]), 4, 5)
    for shift in range(-5, 6):
        lower = np.minimum(qualities[0], np.roll(qualities[1], -shift, 0))
        wrong = np.bitwise_count(codes[0] ^ np.roll(codes[1], -shift, 0))
        last = np.sort(lower, None)[-50]
        errors = wrong[lower > last].sum() + wrong[lower == last].mean() * (50 - (lower > last).sum())
        assert found[0, shift + 5] == pytest.approx(errors / (8 * 50))


def test_n_follows_the_thesis_bands_or_a_fixed_share():
    quality = np.array([0.05, 0.2, 0.3, 0.45, 0.6])
    assert points_wanted(quality, None, 1000).tolist() == [400, 400, 500, 600, 700]
    assert set(points_wanted(quality, 1 / 3, 1000)) == {333}


def test_global_quality_is_a_mean_and_three_counts():
    found = global_qualities(gabor.quality_bytes(np.array([[0.0, 0.06, 0.14, 0.6]])))
    assert found.ravel() == pytest.approx([0.2, 0.25, 0.5, 0.75], abs=0.005)


def test_all_the_points_give_the_plain_hamming_distance(eyes):
    a, b = (gabor.iris_code(eye.strip.pixels, gabor.grid_rows(8)) for eye in eyes[:2])
    plain = min(gabor.disagreement(a, np.roll(b, shift, 0)).mean() for shift in range(-18, 19))
    assert compare(Cremer("fixed", 1.0, columns=256), *eyes[:2]).distance == pytest.approx(plain)
