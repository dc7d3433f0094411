import numpy as np
import pytest

from irisstudio.core.match.kim_cho.matchers import ZeroCrossing, correlations
from irisstudio.core.match.kim_cho.nodes import contract, extrema, nodes_of
from irisstudio.core.match.kim_cho.signals import bands, outside_top


def test_correlations_follow_equation_4():
    kept = (np.arange(60) > 12).astype(np.int8)
    a, b = np.random.default_rng(0).integers(-127, 128, (2, 60), np.int8) * kept
    found = correlations(a, b[None], kept, 3, 2)[0]
    for shift in range(-3, 4):
        both = kept & np.roll(kept, -2 * shift) > 0
        assert found[shift + 3] == pytest.approx(np.corrcoef(a[both], np.roll(b, -2 * shift)[both])[0, 1], abs=1e-6)


def test_thinning_removes_a_ripple_and_keeps_the_peaks():
    signal = np.interp(np.arange(120), [0, 20, 29, 31, 40, 60, 80, 100], [-5, 5, -0.1, 0.1, -5, 5, -5, 5], period=120)
    x, y = nodes_of(signal, 7 / 8)
    assert len(extrema(signal)) == 8
    assert x[np.abs(y) > 4] == pytest.approx([0, 20, 40, 60, 80, 100])
    assert x[np.abs(y) <= 4] == pytest.approx([30], abs=1)


def test_a_contracted_edge_goes_to_the_minimum_of_equation_3():
    nodes = np.array([[0, -6], [20, 5], [23, 4], [40, -7], [60, 6.0]])
    x, y = contract(*nodes.T.copy(), 80, 4)
    edges = [0, 1, 1, 2]  # each of the two nodes brings the lines that meet at it
    along = np.diff(nodes, axis=0)[edges]
    normals = along[:, ::-1] * (1, -1) / np.sqrt(np.hypot(*along.T))[:, None]
    assert (x[1], y[1]) == pytest.approx(np.linalg.lstsq(normals, (normals * nodes[edges]).sum(1))[0])


def test_zero_crossing_counts_differing_signs_outside_the_top(eyes):
    a, b = (bands(eye.strip.pixels, 16, 3, 1.5)[1] > 0 for eye in eyes[:2])
    matcher = ZeroCrossing(rotation=0)
    found = matcher.compare(*map(matcher.encode, eyes[:2]))[0][0]
    assert found == pytest.approx((a != b)[:, outside_top(90)[::2]].mean())
