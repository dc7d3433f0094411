"""What people try first in a notebook."""

import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure

import irisstudio


@pytest.fixture(scope="module")
def paths(sample):
    return sorted((sample / "images").glob("001-*/*.png"))


@pytest.fixture(scope="module")
def results(paths):
    return irisstudio.evaluate(iter(paths), ["daugman", irisstudio.make_matcher("daugman", rotation=5)], jobs=1)


def test_paths_are_labelled_as_in_their_folder_and_each_matcher_gets_a_result(paths, results):
    assert [image.eye for image in irisstudio.open_dataset(paths[::-1]).images] == ["001-R"] * 3 + ["001-L"] * 3
    assert [each.name for each in results] == ["daugman", "daugman (2)"]
    np.testing.assert_array_equal(results[0].distance, irisstudio.evaluate(paths, "daugman").distance)


def test_results_have_short_reprs(paths, results, eyes, project):
    eye, comparison = eyes[0], irisstudio.match(*eyes[:2], explain=True)
    parts = eye.strip, eye.quality, eye.segmentation, *comparison.evidence, results[0].performance
    batches = irisstudio.segment_dataset(paths[:2]), irisstudio.measure_dataset(paths[:2])
    for shown in (eye, comparison, results, project, irisstudio.open_dataset(project), *parts, *batches):
        assert len(repr(shown)) < 600, type(shown)
        assert "object at" not in repr(shown)


def test_eyes_and_comparisons_show_as_pictures_and_tables(eyes):
    comparison = irisstudio.match(*eyes[:2], "daugman", explain=True)
    for shown, column in ((eyes[0], "iris_radius"), (comparison, "distance")):
        axes = Figure().subplots()
        assert shown.plot(axes) is axes
        assert axes.images
        assert "data:image/png" in shown._repr_html_()
        assert shown.to_frame()[column].item() > 0


def test_a_batch_is_a_dict_and_a_table_with_its_failures(paths):
    found = irisstudio.segment_dataset([paths[0], paths[0].with_name("<absent>.png")])
    frame = pickle.loads(pickle.dumps(found)).to_frame().set_index("image")
    assert frame.pupil_r[paths[0].name] == found[paths[0].name].segmentation.pupil.radius
    assert "does not exist" in frame.failure["<absent>.png"]
    assert "&lt;absent&gt;" in found._repr_html_()


def test_progress_is_a_bar_or_a_function_and_silent_when_no_one_looks(paths, capsys):
    seen = []
    irisstudio.segment_dataset(paths[:2], progress=lambda *progress: seen.append(progress))
    irisstudio.segment_dataset(paths[:2])
    assert (seen[-1], capsys.readouterr().err) == (("Segmenting", 2, 2), "")
    irisstudio.segment_dataset(paths[:2], progress=True)
    assert "Segmenting" in capsys.readouterr().err


def test_an_objects_proposals_go_into_a_layer_and_never_into_a_persons(project):
    class Centred:
        radius = 80

        def segment(self, image):
            return irisstudio.Segmentation(*(irisstudio.Ellipse.circle(240, 180, r) for r in (30, self.radius)))

    irisstudio.propose(project, Centred())
    Centred.radius = 90
    assert irisstudio.propose(project, Centred()).made == 12
    assert project.entry("001-L/001-L-01.png", "centred").segmentation.limbus.radius == 90
    with pytest.raises(irisstudio.IrisError, match="choose another name"):
        irisstudio.propose(project, Centred(), project.own_layer)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("segment(None)", "image must be a path or an array, not None"),
        ("match(image)", "missing a required argument"),
        ("match(image, image, 5)", "matcher must be text or a Matcher"),
        ("segment(image, make_matcher())", "Cascade has no segment"),
        ("evaluate([np.zeros((9, 9))])", "not a list of ndarray"),
        ("evaluate([])", "list of images is empty"),
        ("evaluate(image, matchers=[])", "did you mean matcher"),
        ("evaluate(image, jobs=0)", "1 or more"),
        ("segment_dataset(image, mask_kind='all')", "'iris' or 'usable', not 'all'"),
        ("write_report('report.html', 3)", "must be an Evaluation"),
        ("train('points', image, patches=3)", "no option 'patches'"),
        ("Eye(image, None)", "analyse makes one"),
        ("Eye(np.zeros((9, 9)), Segmentation())", "must be uint8"),
        ("open_dataset(image).eye('other.png')", "no image named 'other.png'"),
    ],
)
def test_a_wrong_argument_gets_a_sentence(paths, call, words):
    names = {name: getattr(irisstudio, name) for name in irisstudio.__all__ if name in call}
    with pytest.raises(irisstudio.IrisError, match=words):
        eval(call, names | {"image": paths[0], "np": np})


def test_a_function_can_be_sent_to_the_users_own_processes():
    assert pickle.loads(pickle.dumps(irisstudio.segment)) is irisstudio.segment


def test_a_project_is_made_over_a_list_of_paths(sample, tmp_path):
    paths = sorted((sample / "images").glob("*/*-01.png"))
    irisstudio.new_project(tmp_path / "some.iris", paths).close()
    dataset = irisstudio.open_dataset(tmp_path / "some.iris")
    assert [dataset.path(image) for image in dataset.images] == paths
