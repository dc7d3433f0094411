import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.pairs import Pairs
from irisstudio.core.metrics.performance import Performance, Statistics
from irisstudio.core.metrics.rates import ErrorCurve
from irisstudio.core.metrics.rejection import reject_by_quality
from irisstudio.core.metrics.tally import DEEPEST_RANK, Ranker, Tally


def scored(eye_count=40, samples=4, seed=0, hard=0.0):
    """Eye numbers and all pairs. `hard` makes some eyes worse than others, so their pairs are not independent."""
    random, eyes = np.random.default_rng(seed), np.arange(eye_count).repeat(samples)
    first, second = np.triu_indices(len(eyes), 1)
    usual = np.where(eyes[first] == eyes[second], random.normal(0, hard, eye_count)[eyes[first]] - 3, 0)
    return eyes, Pairs.of(first, second, random.normal(usual, 1))


def performance_of(eyes, pairs, kept=10**6, **options):
    tally, ranker = Tally(eyes, len(pairs), kept), Ranker(eyes, both_ways=True)
    for start in range(0, len(pairs), 5000):
        for reducer in (tally, ranker):
            reducer.add(pairs.take(slice(start, start + 5000)))
    return Performance(tally.genuine(), tally.impostor(), eyes, ranker.ranking(), **options)


distances = st.lists(st.sampled_from([0.1, 0.2, 0.3, 0.4, 0.5, np.nan]), min_size=1, max_size=12).map(np.float32)


@given(distances, distances)
def test_rates_are_those_of_trying_every_threshold(genuine, impostor):
    points = [(np.mean(impostor <= at), 1 - np.mean(genuine <= at)) for at in np.arange(0.05, 0.6, 0.1)]
    curve = ErrorCurve.of(genuine, impostor)
    assert curve.equal_error()[0] == pytest.approx(min(map(max, points)))
    assert curve.frr_at(0.25) == pytest.approx(min(frr for far, frr in points if far <= 0.25))


def test_a_curve_keeps_the_precision_of_its_distances_and_needs_some():
    assert ErrorCurve.of([1 + 1e-9], [1 + 2e-9]).equal_error() == (0, 1 + 1e-9)
    with pytest.raises(IrisError, match="two flat lists"):
        ErrorCurve.of([], [0.5])


def test_failures_count_as_errors_and_the_rates_without_them_stand_beside():
    eyes, pairs = scored(10, 2)
    pairs.distance[:] = np.where(eyes[pairs.first] == eyes[pairs.second], 0.1, 0.5)
    pairs.distance[pairs.first == 0] = np.nan
    result = performance_of(eyes, pairs, threshold=0.3)
    assert result.no_result == 19
    for key, value, without in (("eer_percent", 0.1, 0), ("rank_1_percent", 0.9, 1)):
        assert (result.rates[key].value, result.rates[key].without_failures) == pytest.approx((value, without))
    assert result.rates["far_percent_at_frr_1e-2"].threshold is None


def test_a_rate_that_the_pairs_cannot_support_is_marked():
    rates = performance_of(*scored()).rates  # 12,480 impostor and 240 genuine pairs
    supported = {key: rates[f"frr_percent_at_far_{key}"].supported for key in ("1e-3", "1e-4")}
    assert supported == {"1e-3": True, "1e-4": False}
    assert not rates["far_percent_at_frr_1e-2"].supported


def test_d_prime_and_the_far_of_a_search():
    result = performance_of(*scored(100), threshold=-2.5, statistics=Statistics(search=50))
    assert result.d_prime == pytest.approx(3, abs=0.15)
    far = np.mean(result.impostor.distance <= -2.5)
    assert result.rates["far_percent_of_search"].value == pytest.approx(1 - (1 - far) ** 50)


def test_intervals_over_eyes_have_the_spread_of_new_databases_and_parametric_ones_do_not():
    def frr(seed):
        eyes, pairs = scored(60, 8, seed, hard=1.5)
        return np.mean(pairs.distance[eyes[pairs.first] == eyes[pairs.second]] > -2)

    true_width = 2 * 1.96 * np.std([frr(seed) for seed in range(60)])
    widths = {}
    for method in ("bootstrap", "parametric"):
        result = performance_of(*scored(60, 8, hard=1.5), threshold=-2, statistics=Statistics(method))
        widths[method] = np.ptp(result.rates["frr_percent_at_threshold"].interval)
    assert widths["bootstrap"] == pytest.approx(true_width, rel=0.25)
    assert widths["parametric"] == pytest.approx(2 * 1.96 * np.sqrt(frr(0) * (1 - frr(0)) / 1680))
    assert widths["parametric"] < true_width / 2


def test_no_errors_is_not_claimed_to_be_a_rate_of_exactly_zero():
    eyes, pairs = scored(10, 3)
    pairs.distance[eyes[pairs.first] == eyes[pairs.second]] = -20
    assert performance_of(eyes, pairs).rates["eer_percent"].interval == pytest.approx((0, 3 / 30))


def test_a_paired_interval_sees_a_gain_that_overlapping_intervals_hide():
    eyes, pairs = scored(60, 6, hard=1.5)
    better = Pairs.of(pairs.first, pairs.second, pairs.distance - 0.2 * (eyes[pairs.first] == eyes[pairs.second]))
    before, after = performance_of(eyes, pairs), performance_of(eyes, better)
    assert after.rates["eer_percent"].interval[1] > before.rates["eer_percent"].value
    change, (low, high) = after.difference(before, "eer_percent")
    assert low < change < high < 0
    assert before.difference(before, "eer_percent") == (0, None)


def test_a_tally_with_little_room_is_exact_in_the_tail_and_close_beyond_it():
    eyes, pairs = scored(150)
    pairs.distance[::50_000] = np.nan
    whole, small = performance_of(eyes, pairs), performance_of(eyes, pairs, kept=4000)
    assert len(small.impostor) < 11_000
    assert (small.counts, small.no_result) == (whole.counts, whole.no_result)
    assert small.curve.frr_at(0.02) == whole.curve.frr_at(0.02)
    assert small.curve.equal_error()[0] == pytest.approx(whole.curve.equal_error()[0], rel=0.05)
    at = np.linspace(-4, 4, 50)
    assert whole.thin_impostor.share_within(at) == pytest.approx(whole.impostor.share_within(at), rel=1e-3)


def test_ranks_count_eyes_and_not_images():
    eyes, pairs = scored(250, 3, hard=2)
    pairs = pairs.take(np.random.default_rng(1).permutation(len(pairs)))
    matrix = np.full((len(eyes), len(eyes)), np.inf, np.float32)
    matrix[pairs.first, pairs.second] = matrix[pairs.second, pairs.first] = pairs.distance
    by_eye = matrix.reshape(len(eyes), -1, 3).min(2)
    expected = (by_eye <= by_eye[np.arange(len(eyes)), eyes][:, None]).sum(1)
    assert expected.max() > DEEPEST_RANK
    assert performance_of(eyes, pairs).ranking.rank.tolist() == expected.clip(1, DEEPEST_RANK + 1).tolist()


def test_rejecting_by_a_measure_that_knows_the_bad_image_removes_the_error():
    eyes, pairs = scored(20, 3)
    is_bad = pairs.first == 0
    pairs.distance[(eyes[pairs.first] == eyes[pairs.second]) & ~is_bad] = -20
    pairs.distance[is_bad] = 9
    result = performance_of(eyes, pairs)
    curve = reject_by_quality(result.genuine, result.impostor, np.r_[result.genuine.first, result.impostor.first] > 0)
    assert curve.shares == pytest.approx([0, 59 / 1770])
    assert curve.eer == pytest.approx([2 / 60, 0])
    assert curve.worst[0][0] == 0


def test_many_genuine_pairs_are_bounded_and_stay_exact_where_the_frr_is_low():
    eyes, pairs = scored(3, 150)
    whole, small = performance_of(eyes, pairs), performance_of(eyes, pairs, kept=3000)
    assert len(small.genuine) < 8000 < len(whole.genuine)
    assert small.counts == whole.counts
    assert small.genuine.distance[-3000:].tolist() == whole.genuine.distance[-3000:].tolist()
    at = np.linspace(-5, 0, 50)
    assert 1 - whole.thin_genuine.share_within(at) == pytest.approx(1 - whole.genuine.share_within(at), rel=2e-3)


def test_one_probe_gives_no_interval():
    eyes, pairs = scored(10, 10)
    result = performance_of(eyes, pairs.take(pairs.first == 0), threshold=-3)
    assert 0 < result.rates["frr_percent_at_threshold"].value < 1
    assert {rate.interval for rate in result.rates.values()} == {None}
    assert result.difference(result, "eer_percent") == (0, None)


@pytest.mark.parametrize("threshold", [0.3, 0.7])  # float32 rounds one up and the other down
def test_a_distance_at_the_threshold_is_accepted(threshold):
    eyes, pairs = scored(4, 2)
    tied = Pairs.of(pairs.first, pairs.second, np.full(len(pairs), threshold))
    rates = performance_of(eyes, tied, threshold=threshold).rates
    assert (rates["frr_percent_at_threshold"].value, rates["far_percent_at_threshold"].value) == (0, 1)
