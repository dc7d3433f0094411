import json
import shutil

import numpy as np
import pytest

QUICK = "--matcher", "daugman"


def test_side_by_side_with_a_report_that_holds_no_eye_and_leaves_nothing_else(run, own_sample, private_home):
    listing, report = own_sample / "labels.csv", own_sample / "report.html"
    listing.write_text(listing.read_text() + "Ada King/<b>gone$x$.png,001-L\n")
    status, out, err = run("evaluate", listing, *QUICK, "--versus", "variant=mask", "--report", report, "--json")
    first, second = json.loads(out)["systems"]
    assert (status, second["system"], second["difference"]["from"]) == (0, "daugman, variant mask", "daugman")
    assert (first["failed"], first["eer_percent"], first["without_failures"]["eer_percent"]) == (
        1,
        pytest.approx(20),
        0,
    )
    assert err.count("1 of 13 images failed") == 1
    html = report.read_text()
    for words in ("variant=mask", "Error against discard", "Differences", "&lt;b&gt;gone", "quality: "):
        assert words in html
    for private in ("<b>", "Ada King", "001-L/", own_sample.parent.name):
        assert private not in html
    assert "image/png" not in html
    assert not list(private_home.rglob("*.npz"))


def test_the_export_holds_every_plot_with_its_data_and_every_table(run, sample, tmp_path):
    words = "evaluate", sample / "labels.csv", *QUICK, "--name", "Ours_1", "--measure", "GlobQ1", "--export", tmp_path
    status, out, _ = run(*words)
    assert (status, "pAUC by measure" in out) == (0, True)
    plots = {"det", "roc", "cmc", "discard", "histogram", "thresholds", "rejection"}
    assert [{path.stem for path in tmp_path.glob(f"figures/*.{each}")} for each in ("pdf", "csv")] == [plots, plots]
    assert "GlobQ1 (pAUC" in (tmp_path / "figures" / "discard.csv").read_text()
    assert r"Ours\textunderscore{}1 & 0.00" in (tmp_path / "tables" / "systems.tex").read_text()
    assert b"daugman" in (tmp_path / "figures" / "det.pdf").read_bytes()
    assert "already exists" in run(*words)[2]


def test_probes_with_the_gallerys_file_names_and_eyes_in_the_report_when_asked(run, sample, tmp_path):
    for folder, number in (("gallery", 1), ("probes", 2)):
        for eye in ("001-L", "001-R"):
            (tmp_path / folder / eye).mkdir(parents=True)
            shutil.copy(sample / "images" / eye / f"{eye}-0{number}.png", tmp_path / folder / eye / "a.png")
    outputs = "--report", tmp_path / "r.html", "--report-images"
    status, out, _ = run("evaluate", tmp_path / "gallery", "--probes", tmp_path / "probes", *QUICK, *outputs)
    assert status == 0
    assert "Genuine pairs 2 Impostor pairs 2" in " ".join(out.split())
    assert (tmp_path / "r.html").read_text().count("image/png") == 8


def test_with_no_labels_scores_are_written_and_rates_are_explained(run, sample, tmp_path):
    status, _, err = run("evaluate", sample / "images" / "001-L", *QUICK)
    assert (status, "the columns image and eye" in err) == (2, True)
    status, out, err = run("evaluate", sample / "images" / "001-L", *QUICK, "--scores", tmp_path / "s.npz", "--json")
    assert (status, json.loads(out)["unlabelled"], "the columns image and eye" in err) == (0, 3, True)
    with np.load(tmp_path / "s.npz") as saved:
        assert saved["distance"].shape == (3, 3)


def test_a_layer_beside_a_segmenter_and_the_cache_that_it_fills(run, project, sample):
    assert run("import", project.path, sample / "circles.csv", "--format", "csv", "--layer", "truth")[0] == 0
    status, out, _ = run("evaluate", project.path, *QUICK, "--layer", "truth", "--versus", "segmenter=network")
    assert status == 0
    assert "daugman, segmenter network  EER" in out
    assert "Cleared 0.0 MB" not in run("cache", "--clear")[2]
    assert json.loads(run("cache", "--json")[1])["size_mb"] == 0


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["--segmenter", "network", "--layer", "x"], "not both"),
        (["--versus", "cremer"], "KEY=VALUE"),
        (["--measure", "charm"], "no quality measure named 'charm'"),
        (["--name", "a", "--name", "b"], "2 names for 1 system."),
        (["--far", "5"], "fraction between 0 and 1"),
        (["--gallery", "session=1"], "column named session"),
        (["--gallery", "first", "--pairs", "p.csv"], "Choose one of"),
        (["--read-scores", "absent.npz"], "does not exist"),
        (["--scores", "labels.csv", "--overwrite"], "labels.csv"),
    ],
)
def test_bad_options_get_one_sentence(run, own_sample, monkeypatch, words, problem):
    monkeypatch.chdir(own_sample)
    status, out, err = run("evaluate", "labels.csv", *words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert problem in err
