import csv
import io
from importlib.resources import files

import numpy as np
import pytest

from irisstudio.core.quality.measures import MEASURES
from irisstudio.formats.inputs import read_model

FIRST = "001-L/001-L-01"
RESOURCES = files("irisstudio.resources")


def test_quality_measures_every_image_and_names_the_bad_one(run, own_sample, tmp_path):
    (own_sample / "images" / "broken.png").write_bytes(b"not an image")
    words = "quality", own_sample / "images", "--heatmaps", tmp_path / "maps", "--heatmap-format", "npy"
    status, out, err = run(*words)
    rows = {row["image"]: row for row in csv.DictReader(io.StringIO(out))}
    good, bad = rows[f"{FIRST}.png"], rows["broken.png"]
    assert (status, len(rows)) == (0, 13)
    assert list(good) == ["image", *MEASURES, "reflection_x", "reflection_y", "out_of_range", "error"]
    assert float(good["quality"]) == pytest.approx(np.load(tmp_path / "maps" / f"{FIRST}.npy").mean())
    assert bad["error"]
    assert not bad["quality"]
    assert "1 of 13" in err
    assert run(*words)[0] == 2


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml")])
def test_heatmaps_are_figures(run, sample, tmp_path, kind, start):
    assert run("quality", sample / "images" / f"{FIRST}.png", "--heatmaps", tmp_path, "--heatmap-format", kind)[0] == 0
    assert (tmp_path / f"001-L-01.{kind}").read_bytes().startswith(start)


def test_a_heatmap_never_replaces_an_image(run, own_sample):
    images = own_sample / "images"
    before = (images / f"{FIRST}.png").read_bytes()
    assert run("quality", images, "--heatmaps", images, "--overwrite")[0] == 2
    assert (images / f"{FIRST}.png").read_bytes() == before


def test_noise_is_judged_on_held_out_eyes(run, sample, tmp_path):
    out = tmp_path / "n.npz"
    status, text, _ = run("train", "noise", sample / "images", "--out", out, "--hidden", 4, "--stopping-error", 0.1)
    model = read_model(out)
    errors = {rule: rates["error_percent"] for rule, rates in model.info["errors"].items()}
    assert (status, model.info["images"], model.info["held_out_images"]) == (0, 9, 3)
    assert model.arrays["hidden_weights"].shape == (4, 8)
    assert min(errors, key=errors.get) == "network"
    assert "phase congruency" in text


def test_points_export_for_osiris(run, sample, tmp_path):
    assert (
        run("train", "points", sample / "images", "--out", tmp_path / "p.npz", "--osiris", tmp_path / "p.txt")[0] == 0
    )
    count, *numbers = map(int, (tmp_path / "p.txt").read_text().split())
    arrays = read_model(tmp_path / "p.npz").arrays
    assert (count, numbers[::2], numbers[1::2]) == (198, arrays["rows"].tolist(), arrays["columns"].tolist())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["quality"], "patches of high or low texture"),
        (["noise"], "accepted or edited"),
        (["noise", "--hidden", "0"], "hidden units"),
        (["noise", "--stopping-error", "3"], "fraction"),
        (["points", "--count", "0"], "at least one point"),
        (["off-angle", "--false-positives", "1.5"], "fraction"),
    ],
)
def test_training_that_cannot_work_says_why_and_keeps_nothing(run, project, words, cause):
    status, _, err = run("train", words[0], project.path, *words[1:])
    assert status == 2
    assert cause in err
    assert not project.model_names(words[0])


def test_training_with_a_test_prints_one_sentence_and_plots_it(run, sample, tmp_path):
    words = "train", "quality", sample / "labels.csv", "--patches", "12", "--keep-mixture", "--out", tmp_path / "q.npz"
    status, out, _ = run(*words, "--plot", tmp_path / "test.svg")
    tested = read_model(tmp_path / "q.npz").info["test"]
    assert (status, tested["remedy"]) == (0, "none")
    assert f"Did it help? {tested['sentence']}" in out
    assert "Spoiled patches dropped" in (tmp_path / "test.svg").read_text()
    assert "not a quality model" in run(*words, "--overwrite", "--against", RESOURCES / "points.npz")[2]
