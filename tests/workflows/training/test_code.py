import json

import pytest

pytest.importorskip("torch")


def test_fine_tuned_filters_load_and_still_tell_eyes_apart(run, sample, tmp_path):
    assert run("train", "code", sample / "images", "--steps", 4, "--out", tmp_path / "code.npz")[0] == 0
    words = "match", sample / "images/001-L/001-L-01.png", sample / "images/001-L/001-L-02.png", "--json"
    shipped, tuned = (json.loads(run(*words, *extra)[1]) for extra in ((), ("--model", tmp_path / "code.npz")))
    assert tuned["decision"] == "match"
    assert tuned["distance"] != shipped["distance"]


def test_without_eye_labels_it_says_what_it_needs(run, sample, tmp_path):
    status, _, err = run("train", "code", sample / "images/001-L", "--out", tmp_path / "code.npz")
    assert status == 2
    assert "labelled eyes" in err
