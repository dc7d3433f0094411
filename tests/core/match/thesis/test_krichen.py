from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.match.base import compare
from irisstudio.core.match.evidence import Arrows
from irisstudio.core.match.thesis.cremer import Cremer
from irisstudio.core.match.thesis.hybrid import Hybrid, on_hamming_scale
from irisstudio.core.match.thesis.krichen import Krichen
from irisstudio.core.match.thesis.phase_correlation import Windows, peaks, phasors, surfaces

WINDOWS = Windows(np.array([2, 7]), range(-3, 27, 4), height=4, width=6, reach_rows=2, reach_columns=3)


def correlated(a, b, shift=0):
    forth, back = surfaces(phasors(a, 0, WINDOWS), phasors(b, shift, WINDOWS), WINDOWS, 2)
    swapped = surfaces(phasors(b, shift, WINDOWS), phasors(a, 0, WINDOWS), WINDOWS, 2)
    np.testing.assert_allclose(swapped, [back, forth], atol=1e-5)
    return forth


def test_surfaces_and_peaks_follow_the_formulas():
    a, b = np.random.default_rng(0).integers(0, 256, (2, 14, 30, 2), np.uint8)
    found = correlated(a, b, 5)
    for down, along, i, j in np.ndindex(found.shape[:4]):
        rows, columns = WINDOWS.tops[i] + np.arange(4)[:, None], WINDOWS.lefts[j] + np.arange(6)
        gap = a[rows, columns % 30].astype(int) - b[rows + down - 2, (columns + 5 + along - 3) % 30]
        assert found[down, along, i, j] == pytest.approx(np.cos(gap * np.pi / 128).mean((0, 1)), abs=1e-5)
    flat = found.reshape(35, 16, 2)
    assert peaks(found)[0] == pytest.approx((flat.max(0) - flat.mean(0)) / flat.std(0), rel=1e-3)


def test_a_peak_lies_where_the_texture_went():
    a = np.random.default_rng(0).integers(0, 256, (14, 30, 2), np.uint8)
    _, down, along = peaks(correlated(a, np.roll(a, (1, -2), (0, 1))))
    assert (down == 1).all()
    assert (along == -2).all()


def test_identical_images_have_a_finite_distance_and_no_displacement(eyes):
    result = compare(Krichen(), eyes[0], eyes[0], explain=True)
    arrows = next(each for each in result.evidence if isinstance(each, Arrows))
    assert 0 < result.distance < result.threshold
    assert not arrows.down.any()
    assert not arrows.along.any()
    assert arrows.surface(3)[2, 4] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_chosen_points_lie_on_the_good_part_of_a(eyes, order):
    a, b = (eyes[k] for k in order)
    result = compare(Krichen("fixed", 0.25), a, b, explain=True)
    points = result.evidence[0]
    lower = np.minimum(
        a.thesis_quality.values, np.roll(b.thesis_quality.values, -round(result.rotation_deg * 512 / 360), 1)
    )
    grid = lower[np.unique(points.rows)][:, points.columns[0] % 8 :: 8]
    assert len(points.rows) == 128
    assert lower[points.rows, points.columns].min() >= np.sort(grid, None)[-128] - 0.005


def test_the_hybrid_routes_by_quality_and_gaze_and_says_why(eyes):
    a, b = eyes[:2]
    hamming, scaled = compare(Cremer(), a, b).distance, on_hamming_scale(compare(Krichen(), a, b).distance)
    cases = [
        (Hybrid(0.1, off_angle=False), b, hamming, "Hamming distance: GlobQ1"),
        (Hybrid(0.9), b, scaled, "not above 0.9"),
        (Hybrid(0.1), replace(b, flags=frozenset({"off-angle"})), scaled, "B is off-angle"),
    ]
    for matcher, other, distance, reason in cases:
        result = compare(matcher, a, other, explain=True)
        assert result.distance == pytest.approx(distance)
        assert reason in result.evidence[0].text


def test_both_branches_of_the_hybrid_meet_at_their_thresholds():
    assert on_hamming_scale(Krichen().threshold) == pytest.approx(Cremer().threshold)
