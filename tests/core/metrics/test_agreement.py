import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from irisstudio.core.metrics.agreement import kappa_of, spread_of


def test_independent_scores_get_students_interval_and_repeats_do_not_narrow_it():
    scores = np.random.default_rng(0).normal(0.9, 0.03, 20)
    people = list(map(str, range(20)))
    expected = tuple(stats.ttest_1samp(scores, 0).confidence_interval())
    assert spread_of(scores, people).interval == pytest.approx(expected)
    assert spread_of(np.tile(scores, 5), people * 5).interval == pytest.approx(expected)
    assert spread_of([0.9, 0.8], ["one", "one"]).interval is None


def test_kappa_is_cohens_and_its_interval_is_as_wide_as_a_bootstraps():
    random = np.random.default_rng(0)
    first = random.choice(["blue", "brown", "green"], 300, p=[0.3, 0.6, 0.1])
    second = np.where(random.random(300) < 0.7, first, random.choice(["blue", "brown"], 300))
    answers, people = np.stack([first, second], 1), list(map(str, range(300)))
    found = kappa_of(answers, people)
    assert found.kappa == pytest.approx(cohen_kappa_score(first, second))
    resampled = [kappa_of(answers[random.integers(0, 300, 300)], people).kappa for _ in range(300)]
    assert np.ptp(found.interval) == pytest.approx(2 * 1.96 * np.std(resampled), rel=0.15)


def test_one_answer_for_all_has_no_kappa():
    found = kappa_of([("no", "no")] * 3, "abc")
    assert (found.agreement, found.kappa) == (1, None)
