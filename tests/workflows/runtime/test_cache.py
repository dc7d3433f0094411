from dataclasses import dataclass, replace

import numpy as np
import pytest
from damage import damage

from irisstudio.core.errors import IrisError
from irisstudio.core.match.decision.calibration import Calibration, thresholds_model
from irisstudio.core.match.decision.thresholds import entry_name
from irisstudio.core.models import shipped
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.workflows.configure import make_matcher
from irisstudio.workflows.datasets.dataset import Dataset, open_dataset, project_dataset
from irisstudio.workflows.evaluation import plan
from irisstudio.workflows.evaluation.encoding import encode_dataset
from irisstudio.workflows.evaluation.run import evaluate
from irisstudio.workflows.projects.making import new_project
from irisstudio.workflows.runtime import cache
from irisstudio.workflows.runtime.cache import Cache
from irisstudio.workflows.runtime.jobs import Cancelled, Job


@pytest.fixture
def dataset(own_sample, tmp_path):
    """Six images in a project."""
    project = new_project(tmp_path / "own.iris", own_sample / "images")
    whole = project_dataset(project)
    yield whole.subset(whole.images[:6])
    project.close()


def test_only_what_changed_is_computed_again(dataset):
    first = evaluate(dataset, "daugman")
    assert (first.compared, evaluate(dataset, "daugman").compared) == (21, 0)
    image, project = dataset.images[2], dataset.project
    found = dataset.eye(image).segmentation
    moved = Entry("edited", replace(found, pupil=found.pupil.moved(4, 0)))
    project.apply(Edit("Move", (EntryChange(image.name, project.own_layer, None, moved),)))
    dataset.path(dataset.images[4]).write_bytes(dataset.path(dataset.images[0]).read_bytes())
    again = evaluate(dataset, "daugman")
    assert again.compared == 11
    assert again.distance[2, 0] > first.distance[2, 0]
    Cache().clear()
    fresh = evaluate(dataset, "daugman")
    assert fresh.compared == 21
    np.testing.assert_array_equal(again.distance, fresh.distance)


def test_a_new_threshold_or_a_model_that_is_not_read_keeps_the_distances(dataset):
    evaluate(dataset, "daugman")
    stricter = thresholds_model("mine", {entry_name(make_matcher("daugman")): Calibration(0.46, 0.25)})
    again = evaluate(open_dataset(dataset, models=[stricter, replace(shipped("points"), name="mine")]), "daugman")
    assert (again.compared, again.performance.threshold) == (0, 0.25)


def test_a_setting_of_the_comparison_alone_keeps_the_templates(dataset, monkeypatch):
    evaluate(dataset)
    monkeypatch.setattr(Dataset, "eye", None)  # nothing may be encoded again
    assert evaluate(dataset, make_matcher(rotation=5)).compared == 21


def test_a_setting_a_model_or_the_code_changes_the_key(dataset, monkeypatch):
    dataset, model = dataset.subset(dataset.images[:1]), shipped("quality")
    matcher = make_matcher("daugman", variant="weighted")
    other = replace(model, arrays={**model.arrays, "scale_quality": model.arrays["scale_quality"] / 2})
    stamps = [
        encode_dataset(each, method).stamps[0]
        for each, method in (
            (dataset, matcher),
            (dataset, replace(matcher, variant="mask")),
            (replace(dataset, models=dataset.models.using([other])), matcher),
            (dataset.subset([replace(dataset.images[0], attributes={"off-angle": "yes"})]), matcher),
        )
    ]
    monkeypatch.setattr(cache, "code_version", lambda: "newer")
    assert len({*stamps, encode_dataset(dataset, matcher).stamps[0]}) == 5


def test_an_interrupted_run_resumes(dataset, monkeypatch):
    monkeypatch.setattr(plan, "LOW_TILE_ROWS", 2)
    job = Job(lambda stage, done, total: stage.startswith("Comparing") and done and job.cancel())
    with pytest.raises(Cancelled):
        evaluate(dataset, "daugman", job)
    monkeypatch.setattr(Dataset, "eye", None)  # nothing may be encoded again
    resumed = evaluate(dataset, "daugman")
    assert 0 < resumed.compared <= 10
    assert np.isfinite(resumed.distance).all()


def test_a_damaged_entry_is_computed_again(dataset):
    first = evaluate(dataset, "daugman")
    for seed, path in enumerate(sorted(Cache().folder.glob("*/*"))):
        damage(path, seed)
    np.testing.assert_array_equal(evaluate(dataset, "daugman").distance, first.distance)
    assert evaluate(dataset, "daugman").compared == 0


def test_no_damage_to_an_entry_goes_unnoticed():
    store = Cache()
    for seed in range(200):
        store.put("one", {"code": np.arange(20), "mask": np.ones(3)})
        damage(next(store.folder.glob("*/one")), seed)
        assert store.get("one") is None


def test_neither_a_folder_nor_a_matcher_given_as_an_object_is_cached(dataset, sample):
    @dataclass(frozen=True)
    class Own(type(make_matcher("daugman"))):
        pass

    evaluate(dataset, Own())
    evaluate(open_dataset(sample / "images" / "001-L"), "daugman")
    assert not Cache().folder.exists()


def test_the_cache_stays_under_its_limit_and_drops_the_least_recently_used(monkeypatch):
    monkeypatch.setenv(cache.LIMIT_VARIABLE, "0.001")
    store = Cache()
    for number in range(30):
        store.put(f"{number:04}", {"values": np.zeros(100_000, np.uint8)})
        assert store.size() <= 1e6
    assert store.get("0029") is not None
    assert store.get("0000") is None
    assert store.clear() > 0 == store.size()
    monkeypatch.setenv(cache.LIMIT_VARIABLE, "lots")
    with pytest.raises(IrisError, match="number of gigabytes"):
        Cache()


def test_any_array_that_a_template_may_hold_comes_back_as_it_was():
    keypoints = np.array([(1.5, [2, 3])], [("angle", "f4"), ("place", "i2", 2)])
    arrays = {"keypoints": keypoints, "turned": np.arange(6, dtype=">u2").reshape(2, 3).T, "none": np.zeros((0, 3))}
    Cache().put("key", arrays)
    for name, array in Cache().get("key").items():
        assert array.dtype == arrays[name].dtype
        assert np.array_equal(array, arrays[name])
