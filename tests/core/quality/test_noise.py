from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.eye import Eye
from irisstudio.core.models import shipped
from irisstudio.core.quality.noise import classifier as noise
from irisstudio.core.quality.noise.error_rates import Pixels, error_rates, error_table
from irisstudio.core.quality.noise.features import features, phase_congruency
from irisstudio.core.synthetic.eye import Capture, render


def test_the_shipped_model_finds_noise_without_the_mask():
    for made in (render(k, Capture(k, 480, 360, 90, openness=0.7)) for k in range(2)):
        strip = Eye(made.image, made.truth).strip
        found = noise.noise_map(replace(strip, mask=~strip.mask, iris=~strip.iris), shipped("noise"))
        assert np.mean((found > 0.5) == strip.mask) < 0.5 * np.mean(~strip.mask)


def test_the_eight_features_differ_and_survive_a_blank_strip(eyes):
    correlation = np.corrcoef(features(eyes[0].strip.pixels).reshape(8, -1))
    assert np.abs(correlation - np.eye(8)).max() < 0.995
    assert np.isfinite(features(np.zeros((64, 512), np.float32))).all()


def test_phase_congruency_peaks_on_an_edge_of_any_contrast():
    for contrast in (40, 200):
        congruency = phase_congruency(np.tile(np.repeat([0, contrast], 256), (64, 1)))[32]
        assert congruency[255] > 0.9
        assert congruency[255] > congruency[240] + 0.1


def test_training_stops_at_the_stopping_error():
    rng = np.random.default_rng(0)
    noisy, clean = rng.normal(1, 1, (8, 200)), rng.normal(0, 1, (8, 200))
    rounds = []
    network = noise.fit_noise_network(noisy, clean, 0.5, 3, 0.2, 0, lambda done, total: rounds.append(done))
    assert rounds == [0]
    assert (network["hidden_weights"].shape, network["output_weights"].shape) == ((3, 8), (2, 3))
    assert np.mean(noise.log_odds(network, noisy) > 0) > 0.85


def test_the_table_fits_each_simple_rule():
    observed = np.random.default_rng(0).uniform(0, 60, (8, 20_000))
    for rule, is_noise in (("energy", observed[4] < 20), ("position alone", observed[0] >= 40)):
        pixels = Pixels(observed, is_noise)
        errors = {
            name: row["error_percent"] for name, row in error_table(shipped("noise").arrays, pixels, pixels).items()
        }
        assert errors[rule] < 1
        assert errors["entropy"] > 30
    rates = error_rates(np.array([1, 0, 0, 0, 1], bool), np.array([0, 0, 0, 1, 1], bool))
    assert list(rates.values()) == pytest.approx([40, 100 / 3, 50])


def test_a_proposal_adds_to_what_is_painted(eyes):
    eye, noisy = eyes[0], np.zeros((64, 512), bool)
    noisy[10:30, :20] = noisy[10:30, -20:] = True
    after = Eye(eye.image, noise.with_noise(eye.segmentation, noisy, eye.grey.shape))
    assert np.mean(after.strip.mask != (eye.strip.mask & ~noisy)) < 0.003
    assert np.array_equal(after.strip.iris, eye.strip.iris)
