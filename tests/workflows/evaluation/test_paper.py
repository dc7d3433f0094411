import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from toy import ToyMatcher, toy_dataset

import irisstudio
from irisstudio.workflows.evaluation.outcome import Evaluations
from irisstudio.workflows.privacy import names_without_folders, without_folders


class Backwards(ToyMatcher):
    def compare(self, probe, gallery):
        distance, rotation = super().compare(probe, gallery)
        return -distance, rotation


@pytest.fixture(scope="module")
def result():
    return irisstudio.evaluate(toy_dataset(60, [5]), ToyMatcher())


def test_a_figure_has_its_size_real_text_dashes_and_provenance(result, tmp_path):
    for name in ("det.svg", "det.png"):
        irisstudio.write_figure(tmp_path / name, [result, result.named("_ours $x$")], columns=2)
    svg = (tmp_path / "det.svg").read_text()
    assert ">_ours $x$</text>" in svg
    assert "stroke-dasharray" in svg
    with Image.open(tmp_path / "det.png") as picture:
        assert picture.width == 7 * 300
        assert [each["system"] for each in json.loads(picture.info["Description"])["systems"]] == ["toy", "_ours $x$"]


def test_a_plots_data_are_true_rates_and_not_places_on_its_axes(result, tmp_path):
    irisstudio.write_figure(tmp_path / "det.csv", result)
    rows = list(csv.DictReader((tmp_path / "det.csv").read_text().splitlines()))
    impostor = result.performance.impostor.distance
    for row in rows[::40]:
        assert float(row["FAR (%)"]) == pytest.approx(100 * np.mean(impostor <= float(row["Threshold"]) + 1e-6))
    assert min(max(float(row["FAR (%)"]), float(row["FRR (%)"])) for row in rows) == pytest.approx(
        result.summary()["eer_percent"]
    )


def test_in_a_notebook(result):
    both = Evaluations([result, result.named("<other>")])
    assert re.fullmatch(r"<Evaluation of toy \(EER [\d.]+%\) on 60 images, 1 failed>", repr(result))
    assert "&lt;other&gt;" in both._repr_html_()
    assert both.to_frame()["EER (%)"].tolist() == pytest.approx([result.summary()["eer_percent"]] * 2)
    axes = Figure().subplots()
    assert all(each.plot(axes) is axes for each in both)
    assert len({(line.get_color(), line.get_linestyle()) for line in axes.lines}) == 2
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["toy", "<other>"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda result, folder: result.plot(kind="pie"), "there are det"),
        (lambda result, folder: result.plot("det"), "matplotlib axes"),
        (lambda result, folder: result.plot(kind="discard"), "quality=True"),
        (lambda result, folder: result.to_frame("split"), "it has systems"),
        (lambda result, folder: irisstudio.write_table(folder / "t.doc", result), "must end in"),
        (lambda result, folder: irisstudio.write_figure(folder / "f.pdf", result, columns=3), "1 or 2"),
        (lambda result, folder: irisstudio.write_figure(result, folder / "f.pdf"), "path must be a path"),
    ],
)
def test_a_wrong_argument_gets_a_sentence(result, tmp_path, call, words):
    with pytest.raises(irisstudio.IrisError, match=words):
        call(result, tmp_path)


def test_a_matcher_that_returns_similarities_is_told_so():
    assert "may return a similarity" in irisstudio.evaluate(toy_dataset(24), Backwards()).notes[0]


def test_a_table_names_no_folder_unless_asked(tmp_path):
    dataset = toy_dataset(8)
    result = irisstudio.evaluate(
        dataset.subset(replace(each, name=f"Ada/{each.name}") for each in dataset.images), ToyMatcher()
    )
    for paths in (False, True):
        irisstudio.write_table(tmp_path / "t.tex", result, "worst-genuine", paths=paths, overwrite=True)
        assert ("Ada" in (tmp_path / "t.tex").read_text()) == paths


def test_folders_are_cut_from_names_and_messages():
    assert names_without_folders(["Ada/1.png", "Bo\\1.png", "Bo/2.png"]) == [
        "1.png (image 1)",
        "1.png (image 2)",
        "2.png",
    ]
    assert without_folders("/home/Ada King/L/1.png does not exist.") == "1.png does not exist."
    assert without_folders("Bo/L/1.png with Ada King/1.png.", ["Ada King/1.png"]) == "1.png with 1.png."
    assert without_folders(r"See 'C:\Users\Ada\m.py', and N/M.") == "See 'm.py', and N/M."


def test_evaluations_of_other_pairs_or_with_other_statistics_share_a_table(result, tmp_path):
    other = irisstudio.evaluate(toy_dataset(24), ToyMatcher(), statistics=irisstudio.Statistics(fars=(0.2,)))
    irisstudio.write_table(tmp_path / "t.tex", [result, other])
    text = (tmp_path / "t.tex").read_text()
    assert "Genuine pairs: 90 / 36." in text
    assert "toy (2) &" in text


def test_a_report_of_other_pairs_is_not_headed_with_the_firsts_alone(result, tmp_path):
    irisstudio.write_report(tmp_path / "r.html", [result, irisstudio.evaluate(toy_dataset(24), ToyMatcher())])
    assert "<h1>Evaluation of 60 images and 24 images</h1>" in (tmp_path / "r.html").read_text()
