import csv
import json
import subprocess
import sys

import numpy as np
import pytest

from irisstudio.project.store import Project

FIRST, MATE, STRANGER = "001-L/001-L-01.png", "001-L/001-L-02.png", "002-L/002-L-01.png"


def rows(text):
    return {row["image"]: row for row in csv.DictReader(text.splitlines())}


def test_segment_finds_the_drawn_circles_and_writes_masks(run, sample, tmp_path):
    status, out, _ = run("segment", sample / "labels.csv", "--masks", tmp_path)
    assert status == 0
    assert out.startswith("image,pupil_x,pupil_y,pupil_r,limbus_x,limbus_y,limbus_r,confidence,error")
    found, truth = rows(out), rows((sample / "circles.csv").read_text())
    for name, row in truth.items():
        assert (tmp_path / name).exists()
        for column in ("pupil_x", "pupil_y", "pupil_r", "limbus_x", "limbus_r"):
            assert float(found[name][column]) == pytest.approx(float(row[column]), abs=3)


def test_match_and_evaluate_give_the_same_distance(run, sample, tmp_path):
    assert run("evaluate", sample / "images", "--scores", tmp_path / "s.npz")[0] == 0
    with np.load(tmp_path / "s.npz") as scores:
        names, distance = list(scores["names"]), scores["distance"]
    for other, decision in ((MATE, "match"), (STRANGER, "no-match")):
        result = json.loads(run("match", sample / "images" / other, sample / "images" / FIRST, "--json")[1])
        assert result["decision"] == decision
        assert result["distance"] == distance[names.index(FIRST), names.index(other)]


def test_an_unreadable_image_is_named_and_the_rest_go_on(run, own_sample):
    image = own_sample / "images" / FIRST
    image.write_bytes(image.read_bytes()[:2000])
    status, out, err = run("segment", own_sample / "images")
    assert status == 0
    assert rows(out)[FIRST]["pupil_x"] == ""
    assert "damaged" in rows(out)[FIRST]["error"]
    assert rows(out)[MATE]["pupil_x"]
    assert "1 of 12 images failed" in err


def test_an_empty_folder_gets_one_sentence(run, tmp_path):
    assert run("segment", tmp_path) == (2, "", f"{tmp_path} holds no images.\n")


def test_a_file_that_is_not_a_project_gets_one_sentence_and_is_left_alone(run, sample, tmp_path):
    (path := tmp_path / "notes.iris").write_text("my notes " * 100)
    result = run("import", path, sample / "circles.csv", "--format", "csv", "--layer", "x")
    assert result == (2, "", f"{path} is not an Iris Studio project.\n")
    assert path.read_text() == "my notes " * 100


def test_an_output_is_not_overwritten_unasked(run, sample, tmp_path):
    (path := tmp_path / "found.csv").write_text("mine")
    assert run("segment", sample / "images" / FIRST, "--csv", path)[0] == 2
    assert path.read_text() == "mine"
    assert run("segment", sample / "images" / FIRST, "--csv", path, "--overwrite")[0] == 0


def test_circles_and_masks_import_as_layers(run, sample, tmp_path):
    path = tmp_path / "p.iris"
    assert run("new", path, sample / "images")[0] == 0
    assert run("import", path, sample / "circles.csv", "--format", "csv", "--layer", "circles")[0] == 0
    assert run("import", path, sample / "masks", "--format", "masks", "--layer", "masks")[0] == 0
    circles, masks = (Project(path).entry(FIRST, layer).segmentation.mask((360, 480)) for layer in ("circles", "masks"))
    assert masks.sum() > 5000
    assert (circles != masks).sum() <= 2
    assert run("evaluate", path, "--layer", "masks")[0] == 0


def test_a_trained_quality_model_changes_the_distance(run, sample, tmp_path):
    assert run("train", "quality", sample / "images", "--out", tmp_path / "q.npz")[0] == 0
    words = "match", sample / "images" / FIRST, sample / "images" / MATE, "--matcher", "cremer", "--json"
    shipped, trained = (json.loads(run(*words, *extra)[1]) for extra in ((), ("--model", tmp_path / "q.npz")))
    assert trained["decision"] == "match"
    assert trained["distance"] != shipped["distance"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_with_no_display_it_says_what_to_do(run, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    status, _, err = run("--demo")
    assert status == 2
    assert "no display" in err


def test_when_qt_cannot_start_it_says_what_to_do(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "absent")
    done = subprocess.run([sys.executable, "-m", "irisstudio"], capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "apt install" in done.stderr


def test_the_api_matches_a_pair_without_importing_qt(sample):
    code = "import sys, irisstudio; print(irisstudio.match(*sys.argv[1:]).decision, 'PySide6' in sys.modules)"
    images = [sample / "images" / name for name in (FIRST, MATE)]
    assert subprocess.check_output([sys.executable, "-c", code, *images], text=True) == "match False\n"
