import json
from dataclasses import replace

import numpy as np
from PIL import Image

import irisstudio

FIRST, MATE, STRANGER = "001-L/001-L-01.png", "001-L/001-L-02.png", "001-R/001-R-01.png"


def test_why_suggests_settings_that_give_the_distance_it_promises(run, sample, tmp_path):
    Image.open(sample / "images" / MATE).rotate(20).save(tmp_path / "turned.png")
    words = "match", sample / "images" / FIRST, tmp_path / "turned.png", "--matcher", "daugman", "--json"
    result = json.loads(run(*words, "--why", "--set", "rotation=5")[1])
    fix = result["causes"][0]["fix"]
    assert (result["decision"], result["causes"][0]["kind"], fix["decision"]) == ("no-match", "rotation", "match")
    assert json.loads(run(*words, "--set", f"rotation={fix['settings']['rotation']}")[1])["distance"] == fix["distance"]


def test_the_figure_shows_names_as_text_and_replaces_nothing_unasked(run, sample, tmp_path):
    odd, figure = tmp_path / "$a_{$.png", tmp_path / "pair.svg"
    odd.write_bytes((sample / "images" / STRANGER).read_bytes())
    words = "match", sample / "images" / FIRST, odd, "--figure"
    status, out, _ = run(*words, figure, "--why")
    assert status == 0
    assert "Likely different eyes" in out
    assert "$a_{$.png" in figure.read_text()
    assert "already exists" in run(*words, figure)[2]
    assert "must end in" in run(*words, tmp_path / "pair.doc")[2]


def test_an_image_with_no_iris_is_named(run, sample, tmp_path):
    Image.fromarray(np.full((200, 300), 128, np.uint8)).save(tmp_path / "wall.png")
    status, out, err = run("match", sample / "images" / FIRST, tmp_path / "wall.png")
    assert (status, out) == (2, "")
    assert "wall.png: " in err


def test_an_iris_with_no_pupil_is_undecided(run, sample, monkeypatch):
    image = sample / "images" / FIRST
    without = replace(irisstudio.segment(image), pupil=None)
    monkeypatch.setattr(type(irisstudio.make_segmenter()), "segment", lambda self, pixels: without)
    status, out, _ = run("match", image, image, "--json", "--why")
    result = json.loads(out)
    assert (status, result["decision"], result["distance"]) == (0, "undecided", None)
    assert "pupil cannot be seen" in result["reason"]
    assert irisstudio.match(image, image).reason == result["reason"]
