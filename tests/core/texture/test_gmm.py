from dataclasses import replace

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from irisstudio.core.errors import IrisError
from irisstudio.core.models import shipped
from irisstudio.core.texture import gmm
from irisstudio.core.texture.gaussians import Gaussians, log_of_sum, terms
from irisstudio.core.texture.patches import Patch, typical_places


@pytest.fixture(scope="module")
def patches(eyes):
    rng, found = np.random.default_rng(0), {}
    for eye in eyes * 3:
        for label, at in typical_places(eye.strip, rng).items():
            found.setdefault(label, []).append(gmm.features(eye.strip)[:, *gmm.patch_window(*at)])
    return found


def test_the_fast_map_gives_scikit_learns_log_likelihoods(eyes):
    model, strip = shipped("quality"), eyes[0].strip
    mixture = GaussianMixture(10)
    mixture.weights_, mixture.means_ = model.arrays["weights"], model.arrays["means"]
    mixture.precisions_cholesky_ = np.linalg.cholesky(np.linalg.inv(model.arrays["covariances"]))
    expected = mixture.score_samples(gmm.features(strip).reshape(4, -1).T.astype(float)).reshape(64, 512)
    np.testing.assert_allclose(gmm.log_likelihood(model, gmm.features(strip)), expected, atol=0.02, rtol=1e-3)
    expected -= model.arrays["mean_log_likelihood"]
    found = gmm.quality_map(strip, model)
    for at in ((30, 200), (30, 3), (5, 511)):
        distance = np.abs(expected[gmm.patch_window(*at)]).mean()
        assert found.values[at] == pytest.approx(gmm.to_scale(model, distance), abs=2e-3)


def test_the_features_are_the_thesiss_four(eyes):
    observed = gmm.features(eyes[0].strip)
    window = np.roll(observed[0], 2, 1)[18:23, :5]
    np.testing.assert_allclose(observed[1:, 20, 0], [window.mean(), window.var(), np.ptp(window)], rtol=1e-3)


def test_exposure_does_not_change_q(eyes):
    brighter = replace(eyes[0].strip, pixels=eyes[0].strip.pixels + 30)
    np.testing.assert_allclose(
        gmm.quality_map(brighter, shipped("quality")).values, eyes[0].thesis_quality.values, atol=0.01
    )


def test_the_shipped_model_tells_iris_from_eyelid(eyes):
    values, iris = eyes[0].thesis_quality.values, gmm.window_mean(eyes[0].strip.mask.astype(np.float32))
    assert values[iris > 0.999].mean() > 0.55
    assert values[iris < 0.1].mean() < 0.12


def test_training_is_seeded_and_reaches_the_thesiss_scale(patches):
    first, again, other = (gmm.train(patches, "q", 4, seed) for seed in (1, 1, 2))
    assert first.digest == again.digest != other.digest
    assert (np.diff(first.arrays["scale_quality"]) < 0).all()
    assert gmm.mixture_quality(first, patches["high"]).mean() == pytest.approx(0.7, abs=0.15)
    assert gmm.mixture_quality(first, patches["eyelid"]).mean() < 0.15


def test_high_patches_alone_give_a_scale(patches):
    model = gmm.train({"high": patches["high"]}, "q", 4)
    assert gmm.mixture_quality(model, patches["high"]).mean() == pytest.approx(0.75, abs=0.08)


def test_bad_training_is_refused(patches):
    good, flat = patches["high"], [np.zeros((4, 11, 51))] * 3
    with pytest.raises(IrisError, match="3 of the 12 high-texture patches are flat"):
        gmm.check_patches(good + flat)
    for arguments, cause in (((0, 0), "components"), ((10, -1), "seed")):
        with pytest.raises(IrisError, match=cause):
            gmm.check_settings(*arguments)


@pytest.mark.parametrize(
    "damage",
    [{"means": np.zeros((3, 4))}, {"covariances": np.zeros((10, 4, 4))}, {"scale_quality": np.array(["a"])}],
)
def test_a_damaged_model_is_named(eyes, damage):
    model = replace(shipped("quality"), arrays={**shipped("quality").arrays, **damage})
    with pytest.raises(IrisError, match="damaged"):
        gmm.quality_map(eyes[0].strip, model)


def test_a_patch_stays_on_its_piece_of_iris(eyes):
    before = eyes[0].segmentation
    patch = Patch.on_strip(before, 30, 0)
    assert patch.position(before)[0] == pytest.approx(30, abs=0.1)
    assert patch.position(replace(before, pupil=before.pupil.resized(before.pupil.radius + 12)))[0] < 25
    assert patch.position(replace(before, limbus=before.limbus.resized(60))) is None


def test_a_mixture_fits_as_well_as_scikit_learns_and_a_seed_repeats_it(eyes):
    from sklearn.mixture import GaussianMixture

    samples = gmm.features(eyes[0].strip)[:, eyes[0].strip.mask][:, ::5].astype(float)
    ours, again = (Gaussians.fit(samples, 5, 3, tolerance=1e-3, added_variance=1e-2) for _ in range(2))
    theirs = GaussianMixture(5, reg_covar=1e-2, random_state=0).fit(samples.T)
    assert log_of_sum(ours.linear_form() @ terms(samples)).mean() == pytest.approx(theirs.score(samples.T), abs=0.05)
    assert np.array_equal(ours.means, again.means)


def test_samples_that_are_all_alike_still_give_a_mixture():
    fitted = Gaussians.fit(np.full((4, 100), 128.0), 3, 0, tolerance=1e-2, added_variance=1e-2)
    assert np.isfinite(fitted.linear_form()).all()
