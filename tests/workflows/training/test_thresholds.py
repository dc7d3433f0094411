import numpy as np
import pytest

import irisstudio
from irisstudio.core.metrics.rates import split_by_eye
from irisstudio.workflows.training.thresholds import calibrate_thresholds


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    return irisstudio.write_sample(tmp_path_factory.mktemp("eyes"), eyes=12, samples=2, size=(320, 240))


def test_the_threshold_gives_the_rate_asked_for_and_others_stay(labels):
    dataset, matcher = irisstudio.open_dataset(labels), irisstudio.make_matcher("daugman", rotation=10)
    model = calibrate_thresholds(dataset, [matcher], 0.1)
    distance = irisstudio.evaluate(dataset, matcher).distance
    impostor = split_by_eye(distance, [image.eye for image in dataset.images])[1]
    threshold = irisstudio.make_matcher("daugman", [model], rotation=10).threshold
    assert np.mean(impostor <= threshold) == pytest.approx(0.1, abs=0.01)
    for other in ("daugman", "cremer"):
        assert irisstudio.make_matcher(other, [model]).threshold == irisstudio.make_matcher(other).threshold


def test_the_command_recalibrates_a_project(labels, tmp_path, run):
    path = tmp_path / "work.iris"
    irisstudio.new_project(path, labels).close()
    status, out, err = run("train", "thresholds", path, "--matcher", "cremer")
    dataset = irisstudio.open_dataset(path)
    threshold = irisstudio.make_matcher("cremer", dataset.models.chosen).threshold
    dataset.project.close()
    assert status == 0
    assert f"threshold {threshold:.4f}" in out
    assert threshold != irisstudio.make_matcher("cremer").threshold
    assert "extrapolated" in err


@pytest.mark.parametrize(("options", "reason"), [((), "at least 200 pairs"), (("--far", 5), "must be a fraction")])
def test_too_few_pairs_or_a_bad_rate_writes_nothing(sample, tmp_path, run, options, reason):
    status, _, err = run("train", "thresholds", sample / "labels.csv", "--out", tmp_path / "t.npz", *options)
    assert status == 2
    assert reason in err
    assert not (tmp_path / "t.npz").exists()
