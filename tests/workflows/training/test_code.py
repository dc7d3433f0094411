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


def test_filters_with_fewer_layers_resume_with_the_same_answers():
    import torch

    from irisstudio.core.networks.onnx_file import to_onnx
    from irisstudio.core.networks.trainable import Trainable

    def shallow(ops, x):
        return {"code": ops.conv("stem", x, 4)}

    def deep(ops, x):
        stem = shallow(ops, x)["code"]
        return {"code": ops.add(stem, ops.conv("last", ops.conv("added", stem, 4), 4, relu=False))}

    before, image = Trainable(shallow, (8, 8)), torch.rand(1, 2, 8, 8)
    after = Trainable(deep, (8, 8), start=to_onnx(before))
    assert torch.equal(after(image)["code"], before(image)["code"])
