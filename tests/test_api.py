from dataclasses import replace

import numpy as np
import pytest

import irisstudio
from irisstudio.core.models import shipped

FIRST, MATE = "001-L/001-L-01.png", "001-L/001-L-02.png"


class Brightness:
    """A user's own matcher, whose `models` are not ours."""

    name, threshold, models = "brightness", 5.0, ("mine",)

    def encode(self, eye):
        return irisstudio.Templates.single(mean=eye.strip.pixels.mean())

    def compare(self, probe, gallery):
        distance = np.abs(gallery["mean"] - probe["mean"]).astype(np.float32)
        return distance, np.zeros_like(distance)


class Centred:
    name = "centred"

    def segment(self, image):
        return irisstudio.Segmentation(*(irisstudio.Ellipse.circle(240, 180, radius) for radius in (30, 80)))


def test_every_name_loads_and_explains_itself():
    assert all(getattr(irisstudio, name).__doc__ for name in irisstudio.__all__)


def test_a_users_own_methods_give_one_distance_for_a_pair_and_for_a_dataset(sample):
    dataset = irisstudio.open_dataset(sample / "images", segmenter=Centred())
    a, b = (irisstudio.analyse(sample / "images" / name, Centred()) for name in (FIRST, MATE))
    assert (
        irisstudio.evaluate(dataset, Brightness()).distance[0, 1] == irisstudio.match(a, b, Brightness()).distance > 0
    )
    assert irisstudio.segment_dataset(dataset)[FIRST].segmentation.pupil.radius == 30


def test_a_model_counts_whether_the_matcher_or_the_images_were_given_it(sample, tmp_path):
    irisstudio.train("quality", sample / "images", out=(file := tmp_path / "mine.npz"), components=2, count=12)
    paths, folder = [sample / "images" / name for name in (FIRST, MATE)], sample / "images" / "001-L"
    matcher = irisstudio.make_matcher("cremer", [file])
    distances = {
        irisstudio.match(*paths, matcher).distance,
        irisstudio.match(*map(irisstudio.analyse, paths), matcher).distance,
        irisstudio.match(irisstudio.analyse(paths[0], models=[file]), paths[1], "cremer").distance,
        float(irisstudio.evaluate(folder, matcher).distance[0, 1]),
        float(irisstudio.evaluate(irisstudio.open_dataset(folder, models=[file]), "cremer").distance[0, 1]),
    }
    assert len(distances) == 1
    assert irisstudio.match(*paths, "cremer").distance not in distances


def test_a_segmenter_keeps_its_model_when_the_dataset_is_given_others(sample):
    mine = replace(shipped("segmenter"), name="mine")
    dataset = irisstudio.open_dataset(sample / "images", segmenter=irisstudio.make_segmenter(models=[mine]))
    assert irisstudio.open_dataset(dataset, models=[shipped("quality")]).segmenter.models["segmenter"] is mine


def test_a_project_is_taken_by_its_path_and_keeps_a_model_only_when_asked(project, sample, tmp_path):
    path = str(project.path)
    irisstudio.import_annotations(path, sample / "circles.csv", "csv", "circles")
    irisstudio.export_annotations(path, tmp_path / "masks", "masks", "circles")
    irisstudio.import_annotations(path, tmp_path / "masks", "masks", "masks")
    assert irisstudio.compare_layers(path, "circles", "masks").summary()["mean_iou"] == 1
    with pytest.raises(irisstudio.IrisError, match="only for the format templates"):
        irisstudio.export_annotations(path, tmp_path / "more", "masks", "circles", matcher="daugman")
    dataset = irisstudio.open_dataset(project, layer="circles")
    irisstudio.train("points", dataset)
    assert project.model_names("points") == []
    irisstudio.train("points", dataset, keep=True)
    assert project.models()["points"].name == "points 1"


def test_scores_from_a_file_give_the_same_rates(sample, tmp_path):
    first = irisstudio.evaluate(sample / "labels.csv", "daugman", scores=tmp_path / "s.npz")
    assert (
        irisstudio.evaluate(sample / "labels.csv", tmp_path / "s.npz").summary()["d_prime"]
        == first.summary()["d_prime"]
    )


@pytest.mark.parametrize("kind", ["code", "segmenter"])
def test_training_does_not_start_from_a_damaged_model(sample, kind):
    pytest.importorskip("torch")
    dataset = irisstudio.open_dataset(sample / "images", models=[replace(shipped(kind), arrays={})])
    with pytest.raises(irisstudio.IrisError, match="is damaged"):
        irisstudio.train(kind, dataset)
