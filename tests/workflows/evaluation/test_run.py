import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from PIL import Image
from toy import ToyMatcher, toy_dataset, toy_matrix

from irisstudio.core.errors import IrisError
from irisstudio.core.metrics.rates import ErrorCurve, split_by_eye
from irisstudio.core.metrics.tally import Tally
from irisstudio.workflows.datasets.dataset import open_dataset
from irisstudio.workflows.evaluation import plots
from irisstudio.workflows.evaluation import run as workflow
from irisstudio.workflows.evaluation import tables as results
from irisstudio.workflows.evaluation.plan import choose_gallery, with_probes
from irisstudio.workflows.evaluation.report import write_report
from irisstudio.workflows.evaluation.run import evaluate
from irisstudio.workflows.runtime.jobs import Cancelled, Job

BROKEN = (0, 63, 64, 511, 512, 599)


def test_tiles_give_the_whole_matrix_and_its_rates_on_any_executor(tmp_path):
    dataset, expected = toy_dataset(600, BROKEN), toy_matrix(600, BROKEN)
    result = evaluate(dataset, ToyMatcher(), scores=tmp_path / "s.npz")
    np.testing.assert_array_equal(result.distance, expected)
    with np.load(tmp_path / "s.npz") as saved:
        assert (saved["distance"].dtype, saved["names"].dtype.kind) == ("f4", "U")
        np.testing.assert_array_equal(saved["distance"], expected)
    assert [path.name for path in tmp_path.iterdir()] == ["s.npz"]
    summary = result.summary()
    eer, threshold = ErrorCurve.of(*split_by_eye(expected, [image.eye for image in dataset.images])).equal_error()
    assert (summary["eer_percent"], summary["eer_threshold"], summary["failed"]) == (100 * eer, threshold, 6)
    with ThreadPoolExecutor(3) as executor:
        assert evaluate(dataset, ToyMatcher(), executor=executor).summary() == summary


def test_a_pair_list_keeps_its_order_and_touches_only_its_images(tmp_path):
    listed = [(700, 3), (3, 2), (2, 3), (5, 5), (9, 700), (2, 700)]
    (path := tmp_path / "pairs.txt").write_text("".join(f"{a} {b}.png\n" for a, b in listed))
    result = evaluate(toy_dataset(800, [9]), ToyMatcher(), pairs=path, scores=tmp_path / "s.npz")
    with np.load(tmp_path / "s.npz") as saved:
        assert [(f"{a}.png", f"{b}.png") for a, b in listed] == list(
            zip(*saved["names"][[saved["i"], saved["j"]]], strict=True)
        )
        np.testing.assert_array_equal(saved["distance"], toy_matrix(800, [9])[*zip(*listed, strict=True)])
    assert (len(result.images), result.performance.counts) == (5, (1, 3))


def test_a_gallery_meets_only_the_probes():
    dataset, expected = toy_dataset(80), toy_matrix(80)
    result = evaluate(dataset, ToyMatcher(), gallery=choose_gallery(dataset.images, "first"))
    enrolled = np.arange(80) % 4 == 0
    np.testing.assert_array_equal(result.distance, np.where(enrolled != enrolled[:, None], expected, np.nan))
    found = expected[~enrolled][:, enrolled].argmin(1) == np.flatnonzero(~enrolled) // 4
    assert result.summary()["rank_1_percent"] == pytest.approx(100 * found.mean())


def test_every_page_of_a_probes_file_is_a_probe_once(tmp_path):
    page = Image.new("L", (8, 8))
    (tmp_path / "probes").mkdir()
    page.save(tmp_path / "probes/pages.tif", save_all=True, append_images=[page])
    page.save(tmp_path / "enrolled.png")
    for source in (tmp_path, tmp_path / "enrolled.png"):
        dataset, gallery = with_probes(open_dataset(source), tmp_path / "probes")
        assert gallery == ["enrolled.png"]
        assert [image.page for image in dataset.images] == [0, 0, 1]


def test_columns_exclude_pairs_and_split_the_results():
    summary = evaluate(toy_dataset(40), ToyMatcher(), exclude=["same:session"], split="Sensor").summary()
    assert (summary["genuine_pairs"], summary["impostor_pairs"]) == (40, 360)
    counts = {
        name: part and (part["genuine_pairs"], part["impostor_pairs"]) for name, part in summary["splits"].items()
    }
    assert counts == {"Sensor A": (20, 80), "Sensor A with B": None, "Sensor B": (20, 80)}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"exclude": ["session"]}, "same:COLUMN"),
        ({"split": "age"}, "no column 'age'; they have session, sensor"),
        ({"pairs": [("0", "absent")]}, "names 'absent'"),
        ({"pairs": []}, "empty"),
        ({"gallery": []}, "leave some as probes"),
        ({"scores": "scores.txt"}, "must end in .npz or .csv"),
    ],
)
def test_a_bad_plan_gets_a_sentence(options, words):
    with pytest.raises(IrisError, match=words):
        evaluate(toy_dataset(8), ToyMatcher(), **options)


def test_when_every_image_fails_there_are_still_rates_tables_and_charts():
    result = evaluate(toy_dataset(8, range(8)), ToyMatcher(), quality=True)
    assert (result.summary()["eer_percent"], result.summary()["eer_threshold"]) == (100, None)
    assert "nan" not in str(results.own_tables(result))
    for chart in (plots.shared_charts([result]) | plots.own_charts(result)).values():
        assert np.isfinite([*chart.x.limits, *chart.y.limits]).all()


def test_scores_and_reports_are_not_overwritten_unasked(tmp_path):
    (path := tmp_path / "mine.npz").write_text("mine")
    with pytest.raises(IrisError, match="already exists"):
        evaluate(toy_dataset(8), ToyMatcher(), scores=path)
    with pytest.raises(IrisError, match="already exists"):
        write_report(path, evaluate(toy_dataset(8), ToyMatcher()))
    assert path.read_text() == "mine"


def test_a_cancelled_run_leaves_no_file(tmp_path):
    job = Job(lambda stage, done, total: stage.startswith("Comparing") and done and job.cancel())
    with pytest.raises(Cancelled):
        evaluate(toy_dataset(200), ToyMatcher(), job, scores=tmp_path / "s.npz")
    assert not list(tmp_path.iterdir())


def test_memory_follows_the_images_and_not_the_pairs(tmp_path, monkeypatch):
    monkeypatch.setattr(workflow, "LARGEST_MATRIX", 0)
    monkeypatch.setattr(workflow, "Tally", partial(Tally, kept=5000))
    peaks = []
    for size in (1000, 2500):
        tracemalloc.start()
        result = evaluate(toy_dataset(size), ToyMatcher(), Job(workers=1), scores=tmp_path / f"{size}.npz")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 2.5 * peaks[0]  # for 6.25 times the pairs
    with pytest.raises(IrisError, match="not kept"):
        _ = result.distance


def test_the_tails_of_the_charts_open_the_worst_pairs():
    result = evaluate(toy_dataset(120), ToyMatcher())
    charts = plots.shared_charts([result]) | plots.own_charts(result)
    (*mates, furthest), (*strangers, nearest) = result.worst_genuine(1)[0], result.worst_impostor(1)[0]
    for title, x, y, expected in (("histogram", furthest, 0.4, mates), ("histogram", nearest, 0.4, strangers)):
        *_, pair = charts[title].point_near(x, y)
        assert [result.images[k].name for k in pair] == expected
    *_, pair = charts["det"].point_near(charts["det"].series[0].x[0], 100)
    assert result.distance[*pair] <= nearest
