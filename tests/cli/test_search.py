import json
import shutil

import pytest

import irisstudio

FIRST = "images/001-L/001-L-01.png"


def test_the_mates_come_first_and_the_probe_is_not_its_own_candidate(run, sample):
    status, out, _ = run("search", sample / FIRST, sample / "labels.csv", "--top", 4, "--json")
    found = json.loads(out)["candidates"]
    assert status == 0
    assert [(each["eye"], each["decision"]) for each in found[:2]] == [("001-L", "match")] * 2
    assert [each["decision"] for each in found[2:]] == ["no-match"] * 2
    assert FIRST not in [each["image"] for each in found]
    assert [each["distance"] for each in found] == sorted(each["distance"] for each in found)
    assert found[0]["distance"] == irisstudio.match(sample / FIRST, sample / found[0]["image"]).distance


def test_unlabelled_and_unreadable_images_are_not_called_impostors(run, sample, tmp_path):
    shutil.copy(sample / "images/001-L/001-L-02.png", tmp_path / "somebody.png")
    (tmp_path / "broken.png").write_text("no image")
    status, out, err = run("search", sample / FIRST, tmp_path)
    assert (status, "impostor" in out, "broken.png" in err) == (0, False, True)
    assert "1 match listed, of 1 image compared." in out
    assert irisstudio.search(sample / FIRST, tmp_path).candidates[0].eye is None


def test_no_candidates_cannot_be_asked_for(sample):
    with pytest.raises(irisstudio.IrisError, match="1 or more"):
        irisstudio.search(sample / FIRST, sample / "labels.csv", top=0)
