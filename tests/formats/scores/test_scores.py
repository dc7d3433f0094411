import csv
import json

import numpy as np
import pytest
from toy import ToyMatcher, toy_dataset, toy_matrix

from irisstudio.core.errors import IrisError
from irisstudio.formats.listings.pairs import read_pairs
from irisstudio.formats.scores.reading import read_scores
from irisstudio.workflows.evaluation.run import evaluate, evaluate_systems
from irisstudio.workflows.evaluation.systems import System

DATASET, NAMES = toy_dataset(24, [5]), np.array([f"{k}.png" for k in range(24)])
SAME = "eer_percent", "eer_threshold", "genuine_pairs", "impostor_pairs", "rank_1_percent", "no_result_percent"


def loaded(path):
    return evaluate(DATASET, read_scores(path, DATASET.images))


@pytest.mark.parametrize(
    ("name", "plan"),
    [
        ("s.npz", {}),
        ("s.csv", {}),
        ("s.npz", {"gallery": list(NAMES[::4])}),
        ("s.npz", {"pairs": [("0", "1"), ("5", "4"), ("9", "2")]}),
    ],
)
def test_scores_read_back_give_the_same_rates(tmp_path, name, plan):
    written = evaluate(DATASET, ToyMatcher(), scores=tmp_path / name, **plan).summary()
    read = loaded(tmp_path / name).summary()
    read["eer_threshold"] = abs(read["eer_threshold"])  # a CSV holds minus the distance
    assert [read[key] for key in SAME] == [written[key] for key in SAME]


def test_in_a_bob_csv_higher_is_more_alike_and_ids_are_eyes(tmp_path):
    evaluate(DATASET, ToyMatcher(), scores=tmp_path / "s.csv")
    first = next(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    assert np.float32(first.pop("score")) == -toy_matrix(2)[0, 1]
    assert first == {
        "probe_subject_id": "eye 0",
        "probe_key": "0.png",
        "bio_ref_subject_id": "eye 0",
        "bio_ref_key": "1.png",
    }


def test_a_bob_csv_that_names_only_the_references_eye(tmp_path):
    (path := tmp_path / "s.csv").write_text(
        "bio_ref_subject_id,probe_subject_id,probe_key,score\neye 0,eye 0,1,0.9\neye 1,eye 0,1,0.2\n"
    )
    result = loaded(path)
    assert result.worst_genuine() == [("0.png", "1.png", pytest.approx(0.9))]
    assert result.summary()["eer_percent"] == 0


def test_a_matrix_in_another_order_with_one_triangle_and_an_image_missing(tmp_path):
    order, matrix = np.arange(23)[::-1], toy_matrix(24).astype(float)
    np.savez_compressed(
        tmp_path / "s.npz", names=NAMES[order], distance=np.where(np.tri(23), matrix[order][:, order], np.nan)
    )
    result = loaded(tmp_path / "s.npz")
    np.testing.assert_array_equal(result.distance, toy_matrix(24, [23]))
    assert result.failures == {"23.png": "s.npz has no score for it."}


@pytest.mark.parametrize("triangle", [np.triu, np.tril])
def test_a_triangle_that_was_left_as_zeros_does_not_halve_the_scores(tmp_path, triangle):
    np.savez(tmp_path / "s.npz", names=NAMES, distance=triangle(toy_matrix(24)))
    np.testing.assert_array_equal(loaded(tmp_path / "s.npz").distance, toy_matrix(24))


def test_a_matcher_beside_listed_scores_is_run_on_the_same_pairs(tmp_path):
    (path := tmp_path / "s.csv").write_text("image1;image2;score\n0;1;0,1\n0;9;0,7\n")
    own, theirs = evaluate_systems([System(DATASET, ToyMatcher()), System(DATASET, read_scores(path, DATASET.images))])
    assert own.performance.counts == theirs.performance.counts == (1, 1)
    assert theirs.summary(own)["difference"]["eer_percent"]["points"] == 100


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"names": NAMES.astype(object), "distance": np.zeros((24, 24))}, "needs plain arrays"),
        ({"names": NAMES, "distance": np.zeros((24, 24), object)}, "needs plain arrays"),
        ({"names": NAMES, "distance": np.zeros((3, 3))}, "N x N"),
        ({"distance": np.zeros((24, 24))}, "not a score file"),
        ({"names": ["0", "0.png"], "distance": np.zeros((2, 2))}, "twice"),
        ({"names": ["other"], "distance": np.zeros((1, 1))}, "names 'other'"),
        ({"names": NAMES, "i": [-1], "j": [2], "distance": [0.5]}, "from 0 to 23"),
        ({"names": NAMES, "i": [1], "j": [2], "distance": [0.5, 1]}, "differ in length"),
    ],
)
def test_a_bad_npz_gets_a_sentence(tmp_path, arrays, words):
    np.savez(tmp_path / "s.npz", **arrays)
    with pytest.raises(IrisError, match=words):
        read_scores(tmp_path / "s.npz", DATASET.images)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("s.npz", "notes", "not a score file"),
        ("s.csv", "a,b\n1,2\n", "needs the columns image1"),
        ("s.csv", "image1,image2,distance\n", "holds no scores"),
        ("s.csv", "image1,image2,distance\n0,1,near\n", "line 2: distance is 'near'"),
        ("s.csv", "image1,image2,distance\n0,1,0.2\nTotal,,0.2\n", "line 3: the image2 is missing"),
    ],
)
def test_a_bad_table_gets_a_sentence(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(IrisError, match=words):
        read_scores(tmp_path / name, DATASET.images)


@pytest.mark.parametrize("text", ["Image1,Image2,same\na b,c,1\n", "a b, c\n\n", '"a b"\t"c"\r\n'])
def test_a_pair_list_with_or_without_a_header(tmp_path, text):
    (tmp_path / "p.csv").write_text(text)
    assert read_pairs(tmp_path / "p.csv") == [("a b", "c")]


def write_scores(path, column, values):
    if path.suffix == ".npz":
        np.savez(path, names=NAMES, **{column: values})
    else:
        rows = (f"{i},{j},{values[i, j]}" for i in range(24) for j in range(i))
        path.write_text("\n".join([f"image1,image2,{column}", *rows]))
    return path


@pytest.mark.parametrize("name", ["s.csv", "s.npz"])
def test_scores_are_read_the_way_that_they_run_and_shown_on_their_own_scale(tmp_path, name):
    distance, path = toy_matrix(24), tmp_path / name
    truth = loaded(write_scores(path, "distance", distance)).summary()
    for column in ("score", "similarity"):
        result = loaded(write_scores(path, column, 100 - distance))
        found = result.summary()
        assert (found["eer_percent"], found["scale"], found["notes"]) == (truth["eer_percent"], "similarity", [])
        assert found["eer_threshold"] == pytest.approx(100 - truth["eer_threshold"])
        assert result.worst_impostor(1)[0][2] > 90
    found = loaded(write_scores(path, "score", distance)).summary()
    assert [found[key] for key in SAME] == [truth[key] for key in SAME]
    assert "read as distances" in found["notes"][0]
    with pytest.raises(IrisError, match="name those values similarity"):
        loaded(write_scores(path, "distance", 100 - distance))


def test_scores_at_chance_are_not_turned_round(tmp_path):
    for seed in range(10):
        values = np.random.default_rng(seed).random((24, 24))
        assert loaded(write_scores(tmp_path / "s.npz", "score", values)).scale.name == "similarity"


def test_score_files_carry_their_provenance(tmp_path):
    record = evaluate(DATASET, ToyMatcher(), scores=tmp_path / "s.npz").provenance
    evaluate(DATASET, ToyMatcher(), scores=tmp_path / "s.csv")
    with np.load(tmp_path / "s.npz") as saved:
        assert json.loads(str(saved["provenance"])) == record
    assert json.loads((tmp_path / "s.provenance.json").read_text()) == record
    assert record["methods"][0]["name"] == "toy"
