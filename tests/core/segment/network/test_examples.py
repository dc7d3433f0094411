from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.segment.network.training.clicks import with_click
from irisstudio.core.segment.network.training.examples import Example, label_of_curves, label_of_mask
from irisstudio.core.segment.network.training.samples import locator_sample, outliner_sample
from irisstudio.core.segment.network.views import IS_EYE, PUPIL, SHOWS_PUPIL, STRIDE, VISIBLE
from irisstudio.core.synthetic.eye import Capture, render

SHAPE = 240, 320


@pytest.fixture(scope="module")
def made():
    return render(3, Capture(width=320, height=240, radius=60, openness=0.8))


def test_a_ring_gives_both_boundaries(made):
    label = label_of_mask(made.truth.mask(SHAPE))
    assert label.shows_pupil
    assert label.curves.pupil.radius == pytest.approx(made.truth.pupil.radius, abs=0.3)
    assert label.curves.limbus.radius == pytest.approx(60, abs=1)
    rim = made.truth.limbus.points(np.array([0, np.pi]))
    assert np.abs(label.visible.at(*rim.T[:, None])).max() < 0.6


def test_a_disc_says_nothing_of_the_pupil_but_curves_without_one_do(made):
    without = replace(made.truth, pupil=None)
    assert label_of_curves(without, SHAPE).shows_pupil is False
    example = Example(made.image, label_of_mask(without.mask(SHAPE)))
    sample = outliner_sample(example, np.random.default_rng(1), harsh=False)
    assert sample["verdicts"][IS_EYE]
    assert not sample["verdict_weights"][SHOWS_PUPIL]
    assert not sample["weights"][PUPIL][sample["maps"][VISIBLE] > 0.5].any()


@pytest.mark.parametrize("mask", [np.zeros((9, 9), bool), np.pad(np.ones((40, 40), bool), 9), np.eye(90, dtype=bool)])
def test_what_is_no_iris_is_not_learned(mask):
    with pytest.raises(IrisError):
        label_of_mask(mask)


@pytest.mark.parametrize("sample_of", [locator_sample, outliner_sample])
def test_every_alteration_gives_finite_samples(made, sample_of):
    rng = np.random.default_rng(0)
    labels = label_of_mask(made.truth.mask(SHAPE)), label_of_curves(made.truth, SHAPE)
    for label in labels * 40:
        assert all(np.isfinite(each).all() for each in sample_of(Example(made.image, label), rng, True).values())


def test_the_simulated_click_falls_where_the_answer_is_wrong(made):
    rng = np.random.default_rng(1)
    sample = outliner_sample(Example(made.image, label_of_curves(made.truth, SHAPE)), rng, harsh=False)
    logits = sample["maps"] - 0.5
    logits[VISIBLE, 18:30, :12] = -1
    row, column = np.argwhere(with_click(sample, logits, rng)["image"][2] > 3.5).mean(0) / STRIDE
    assert 17 < row < 31
    assert column < 12
