"""A user's methods, by every route and in every place where ours run."""

import importlib
import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import irisstudio
from irisstudio.core.match import MATCHERS
from irisstudio.core.own import origin
from irisstudio.core.segment import SEGMENTERS
from irisstudio.workflows.runtime.jobs import Job

EXAMPLE = Path(__file__).parents[1] / "examples" / "plugin"
PAIR = "001-L/001-L-01.png", "001-L/001-L-02.png"
MINE = """
from dataclasses import dataclass
import numpy as np
import irisstudio

@dataclass(frozen=True)
class Rings:
    name = "rings"
    threshold = 4.0
    gain: float = irisstudio.setting(1.0, "Scales the distance", within=(0, 9))

    def encode(self, eye):
        return irisstudio.Templates.single(rings=eye.strip.pixels.mean(axis=1))

    def compare(self, probe, gallery):
        distance = self.gain * np.abs(gallery["rings"] - probe["rings"]).mean(axis=1)
        return distance, np.zeros_like(distance)

class Centred:
    def segment(self, image):
        return irisstudio.Segmentation(*(irisstudio.Ellipse.circle(240, 180, radius) for radius in (30, 80)))
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.setattr(origin, "_imported", {})
    for registry in (MATCHERS, SEGMENTERS):
        monkeypatch.setattr(registry, "_added", {})
    (tmp_path / "mine.py").write_text(MINE)
    return tmp_path / "mine.py"


@pytest.fixture
def pair(sample):
    return [sample / "images" / name for name in PAIR]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_file_and_a_module_give_the_same_on_the_command_line_and_in_the_api(mine, pair, run, monkeypatch):
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    monkeypatch.chdir(mine.parent)
    expected = irisstudio.match(*(irisstudio.analyse(each, "mine.py") for each in pair), "mine.py:Rings").distance
    for where in ("mine.py", "mine"):
        words = "--matcher", f"{where}:Rings", "--segmenter", f"{where}:Centred", "--set", "gain=2", "--json"
        status, out, _ = run("match", *pair, *words)
        assert (status, json.loads(out)["matcher"], json.loads(out)["distance"]) == (0, "rings", 2 * expected)


def test_the_cache_keeps_its_results_until_its_code_or_its_weights_change(mine, project):
    (mine.parent / "scales.py").write_text("SCALE = 1")
    np.save(mine.parent / "weights.npy", [1.0])
    loading = "from scales import SCALE\nWEIGHT = np.load(__file__.replace('mine.py', 'weights.npy'))[0]\n@dataclass"
    edit(mine, "@dataclass", loading)
    edit(mine, "self.gain *", "self.gain * SCALE * WEIGHT *")

    def evaluated():
        result = irisstudio.evaluate(irisstudio.open_dataset(project, segmenter=f"{mine}:Centred"), f"{mine}:Rings")
        return result.compared, result.distance[0, 1]

    pairs, first = evaluated()
    assert evaluated() == (0, first)
    edit(mine, "self.gain *", "2 * self.gain *")
    assert evaluated() == (pairs, 2 * first)
    (mine.parent / "scales.py").write_text("SCALE = 2.0")
    assert evaluated() == (pairs, 4 * first)
    np.save(mine.parent / "weights.npy", [2.0, 0.0])
    assert evaluated() == (pairs, 8 * first)


def test_it_runs_in_other_processes_with_its_settings_and_the_code_that_was_loaded(mine, sample, in_processes):
    dataset = irisstudio.open_dataset(sample / "images", segmenter=f"{mine}:Centred")
    matcher = irisstudio.make_matcher(f"{mine}:Rings", gain=3)
    mine.unlink()
    there = irisstudio.evaluate(dataset, matcher, Job(workers=2))
    assert {"_each_of", "compare_tile"} <= set(in_processes)
    np.testing.assert_array_equal(there.distance, irisstudio.evaluate(dataset, matcher, Job(workers=1)).distance)


def test_an_edited_file_is_reloaded_and_a_broken_one_keeps_its_last_version(mine):
    assert MATCHERS.add(str(mine)) == ["rings"]
    edit(mine, "4.0", "5.0")
    MATCHERS.reload()
    assert (MATCHERS.create("rings").threshold, MATCHERS.added) == (5, {"rings": f"{mine}:Rings"})
    edit(mine, "5.0", "five")
    with pytest.raises(irisstudio.MethodError, match=r"NameError.*mine\.py, line 9") as raised:
        MATCHERS.reload()
    assert "threshold = five" in raised.value.traceback
    assert MATCHERS.create("rings").threshold == 5


def test_an_edited_module_is_run_again_and_old_code_never_gets_the_key_of_new(mine, monkeypatch):
    monkeypatch.syspath_prepend(mine.parent)
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    importlib.import_module("mine")
    edit(mine, "self.gain *", "10 + self.gain *")
    stale = irisstudio.make_matcher("mine:Rings")
    del sys.modules["mine"]
    assert irisstudio.make_matcher("mine:Rings").cache_key() != stale.cache_key()
    with pytest.raises(irisstudio.IrisError, match="another version of mine"):
        pickle.loads(pickle.dumps(stale))
    edit(mine, "4.0", "4.25")
    assert pickle.loads(pickle.dumps(irisstudio.make_matcher("mine:Rings"))).threshold == 4.25
    del sys.modules["mine"]


def lab(folder, threshold, importing="from utils import THRESHOLD"):
    """A folder whose matcher takes its threshold from a module beside it, at once and again on each use."""
    (folder / "parts").mkdir(parents=True)
    (folder / "parts" / "numbers.py").write_text(f"THRESHOLD = {threshold}")
    (folder / "utils.py").write_text(
        "from parts.numbers import THRESHOLD\ndef late():\n    import parts.numbers\n    return parts.numbers.THRESHOLD"
    )
    late = "threshold = THRESHOLD\n    def late(self):\n        import utils\n        return utils.late()"
    (folder / "mine.py").write_text(importing + MINE.replace("threshold = 4.0", late))
    return folder


def test_files_with_like_names_keep_their_own_modules_and_leave_nothing_behind(tmp_path, monkeypatch):
    path = list(sys.path)
    first, second = (irisstudio.make_matcher(lab(tmp_path / str(each), each) / "mine.py") for each in (1, 2))
    assert [first.threshold, first.late(), second.threshold, second.late()] == [1, 1, 2, 2]
    assert sys.path == path
    assert not {"mine", "utils", "parts"} & sys.modules.keys()
    with pytest.raises(irisstudio.IrisError, match="no module named mine"):
        irisstudio.make_matcher("mine:Rings")
    monkeypatch.chdir(lab(tmp_path / "3", 3))
    assert irisstudio.make_matcher("mine:Rings").threshold == 3


def test_packages_with_like_names_in_the_current_folder_stay_apart_and_are_reloaded(tmp_path, monkeypatch):
    path = list(sys.path)
    for threshold in (1, 2):
        folder = lab(tmp_path / str(threshold), threshold)
        (folder / "mine.py").rename(folder / "parts" / "mine.py")
        monkeypatch.chdir(folder)
        assert irisstudio.make_matcher("parts.mine:Rings").threshold == threshold
    edit(folder / "parts" / "numbers.py", "2", "3")
    assert pickle.loads(pickle.dumps(irisstudio.make_matcher("parts.mine:Rings"))).threshold == 3
    assert sys.path == path


def test_an_edit_to_a_module_beside_it_reaches_the_cache_key_and_a_worker_that_ran_the_old_one(tmp_path):
    file = lab(tmp_path, 1) / "mine.py"
    old = irisstudio.make_matcher(file)
    workers_modules = dict(sys.modules)
    edit(tmp_path / "parts" / "numbers.py", "1", "2")
    new = irisstudio.make_matcher(file)
    assert (new.threshold, new.late()) == (2, 2)
    assert new.cache_key() != old.cache_key()
    del sys.modules[type(new.own).__module__]
    sys.modules.update(workers_modules)
    assert pickle.loads(pickle.dumps(new)).threshold == 2


def test_it_can_unpickle_a_class_that_lies_beside_it(tmp_path):
    loading = "import pickle\nTHRESHOLD = pickle.loads(b'cutils\\nTHRESHOLD\\n.')"
    assert [irisstudio.make_matcher(lab(tmp_path / str(k), k, loading) / "mine.py").threshold for k in (1, 2)] == [1, 2]


def test_a_calibrated_threshold_counts_until_the_code_is_edited(mine, manual_eyes):
    dataset = irisstudio.open_dataset(manual_eyes / "labels.csv", segmenter=f"{mine}:Centred")
    model = irisstudio.train("thresholds", dataset, matchers=[str(mine)], far=0.1)
    summary = irisstudio.evaluate(dataset, irisstudio.make_matcher(mine, [model])).summary()
    assert summary["far_percent_at_threshold"] == pytest.approx(10, abs=0.5)
    edit(mine, "self.gain *", "2 * self.gain *")
    edited = irisstudio.make_matcher(mine, [model])
    assert edited.threshold == 4
    assert "calibrated with other code" in edited.threshold_note


def test_it_never_takes_the_name_of_another_method(mine):
    edit(mine, '"rings"', '"cascade"')
    assert MATCHERS.add(str(mine)) == MATCHERS.add(str(mine)) == ["cascade 2"]
    assert MATCHERS.add(shutil.copy(mine, f"{mine.parent}/other.py")) == ["cascade 3"]


@pytest.mark.parametrize("function", ["segment", "encode", "compare"])
def test_an_exception_fails_one_image_and_shows_its_traceback_once(mine, own_sample, caplog, function):
    for name in PAIR:
        Image.new("L", (480, 360)).save(own_sample / "images" / name)
    signature, dark = {
        "segment": ("image):", "image"),
        "encode": ("eye):", "eye.image"),
        "compare": ("gallery):", "gallery['rings'].min(1)"),
    }[function]
    edit(mine, signature, f"{signature}\n        assert {dark}.{'all' if function == 'compare' else 'any'}(), 'Dark'")
    result = irisstudio.evaluate(irisstudio.open_dataset(own_sample / "images", segmenter=str(mine)), str(mine))
    assert tuple(result.failures) == PAIR
    assert f".{function} raised AssertionError: Dark (mine.py, line" in result.failures[PAIR[0]]
    assert np.isfinite(result.distance[2:, 2:]).all()
    assert caplog.text.count(f'File "{mine}"') == 1


def test_a_matcher_that_spoils_its_eye_spoils_no_others(mine, eyes):
    edit(mine, "eye):", "eye):\n        eye.strip.pixels[:] = eye.image[:] = 0")
    irisstudio.match(*eyes[:2], str(mine))
    assert eyes[0].strip.pixels.any()
    assert eyes[0].image.any()


def test_without_explain_the_map_shows_the_part_that_differs(mine, eyes):
    pixels = eyes[0].strip.pixels.copy()
    pixels[16:32, 96:128] += 60
    spoiled = eyes[0].with_strip(type(eyes[0].strip)(**vars(eyes[0].strip) | {"pixels": pixels}))
    (found,) = irisstudio.match(eyes[0], spoiled, str(mine), explain=True).evidence
    row, column = np.unravel_index(np.nanargmax(found.values), found.values.shape)
    assert (row * 64 // found.values.shape[0], column * 512 // found.values.shape[1]) in ((16, 96), (0, 64))


@pytest.mark.parametrize("reference", ["{folder}/trap.py:Trap", "{folder}/trap.py", "trap:Trap", "trap.toml"])
def test_a_project_never_loads_the_code_that_it_names(project, tmp_path, monkeypatch, run, reference):
    (tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'sprung')!r}, 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    project.configure(segmenter=reference.format(folder=tmp_path))
    status, _, err = run("segment", project.path)
    assert status == 0
    assert "is not installed" in err
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("old", "new", "reference", "words"),
    [
        ("", "", "absent.py:Rings", "absent.py could not be read"),
        ("", "", "absent:Rings", "no module named absent"),
        ("", "", "mine.py:Ring", "no class named Ring; its matchers are: Rings"),
        ("", "", "mine.py:Centred", "Centred has no encode"),
        ("threshold = 4.0", "", "mine.py:Rings", "needs a threshold"),
        ("@dataclass(frozen=True)", "", "mine.py:Rings", "needs @dataclass"),
        ("class Rings:", "class Rings", "mine.py:Rings", "SyntaxError"),
        ("import irisstudio", "raise SystemExit(3)", "mine.py:Rings", "SystemExit"),
    ],
)
def test_a_method_that_cannot_be_loaded_gets_a_sentence(mine, monkeypatch, old, new, reference, words):
    monkeypatch.chdir(mine.parent)
    edit(mine, old, new)
    with pytest.raises(irisstudio.IrisError, match=words):
        irisstudio.make_matcher(reference)


def test_the_example_package_installs_and_its_methods_are_found_by_name(pair, tmp_path):
    pytest.importorskip("pip")
    source = shutil.copytree(EXAMPLE, tmp_path / "source")
    offline = "--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "site", source], check=True
    )
    words = "match", *pair, "--matcher", "ripples", "--segmenter", "dark-disc", "--set", "shifts=4", "--json"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    found = json.loads(subprocess.check_output([sys.executable, "-m", "irisstudio", *words], env=environment))
    assert found["matcher"] == "ripples"
    assert 0 < found["distance"] < 0.5
