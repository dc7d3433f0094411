import json
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from irisstudio.core import errors
from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model, shipped
from irisstudio.core.segmentation import Failure, Raster, Segmentation
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.workflows.datasets.dataset import open_dataset, project_dataset
from irisstudio.workflows.projects.exchange import import_annotations
from irisstudio.workflows.runtime.jobs import Cancelled, Job
from irisstudio.workflows.training import segmenter as training
from irisstudio.workflows.training.segmenter import Recipe, train_segmenter
from irisstudio.workflows.training.segmenter_examples import confirmed_by_matching, eyes_aside, ground_truth

needs_torch = pytest.mark.skipif(not (find_spec("torch") and find_spec("onnx")), reason="needs the train extra")
BRIEF = "--steps", 1, "--locator-steps", 0, "--synthetic", 1


def annotate(project, change=lambda found: found, status="edited", images=None):
    dataset = project_dataset(project)
    entries = {image.name: change(dataset.eye(image).segmentation) for image in images or dataset.images}
    changes = (EntryChange(name, "manual", None, Entry(status, found)) for name, found in entries.items())
    project.apply(Edit("Annotate", tuple(changes)))


def test_only_ground_truth_is_learned_from(project):
    images = project.images()
    for image, status in zip(images, ("accepted", "edited", "proposed", "unusable"), strict=False):
        annotate(project, status=status, images=[image])
    assert list(ground_truth(project_dataset(project), "manual", Job())) == [image.name for image in images[:2]]


def test_masks_become_curves_unless_they_are_no_iris(project, sample):
    import_annotations(project, sample / "masks", "masks", "truth")
    name = project.images()[0].name
    square = Entry("accepted", Segmentation(base=Raster.of(np.ones((80, 80)))))
    project.apply(Edit("Spoil", (EntryChange(name, "truth", project.entry(name, "truth"), square),)))
    labelled = ground_truth(project_dataset(project), "truth", Job())
    assert isinstance(labelled.pop(name), Failure)
    assert len(labelled) == 11
    assert all(each.label.curves.problem() is None and each.truth.base for each in labelled.values())


def test_boundaries_alone_do_not_teach_that_there_are_no_eyelids(project):
    annotate(project, lambda found: Segmentation(found.pupil, found.limbus), images=project.images()[:1])
    (labelled,) = ground_truth(project_dataset(project), "manual", Job()).values()
    assert labelled.label.curves.upper and labelled.label.curves.lower


def test_whole_eyes_are_kept_aside_but_never_all():
    images = [ImageRef(f"{eye}/{k}", "", str(eye)) for eye in range(10) for k in range(3)]
    assert len(eyes_aside(images, 0.2)) == 2
    assert eyes_aside(images[::-1], 0.2) == eyes_aside(images, 0.2)
    assert eyes_aside(images[:3], 0.9) == eyes_aside(images, 0) == set()


def test_matching_confirms_proposals_but_not_a_mislabelled_image(sample):
    dataset = open_dataset(sample / "labels.csv")
    images = [*dataset.images[:3], replace(dataset.images[3], eye=dataset.images[0].eye), dataset.images[6]]
    assert [each.image for each in confirmed_by_matching(dataset.subset(images), images, Job())] == images[:3]


@pytest.mark.parametrize("wrong", [{"steps": -1}, {"aside": 1}, {"from_scratch": True, "locator_steps": 0}])
def test_a_senseless_recipe_is_refused(wrong):
    with pytest.raises(IrisError):
        Recipe(**wrong)


def test_a_missing_extra_gets_a_hint(run, project, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    status, _, message = run("train", "segmenter", project.path)
    assert (status, message.count("\n")) == (2, 1)
    assert ".[train]" in message


@needs_torch
def test_with_nothing_to_learn_from(run, project):
    annotate(project, status="proposed", images=project.images()[:2])
    assert run("train", "segmenter", project.path)[::2] == (
        2,
        "The layer manual has no accepted or edited images to train on.\n",
    )


@needs_torch
def test_fine_tuning_learns_the_annotators_convention(run, project):
    annotate(project, lambda found: replace(found, limbus=found.limbus.resized(0.92 * found.limbus.radius)))
    status, output, _ = run(
        "train", "segmenter", project.path, "--steps", 30, "--locator-steps", 2, "--synthetic", 0, "--json"
    )
    report = json.loads(output)
    assert (status, report["annotated"], report["tested"]) == (0, 9, 3)
    assert report["after"]["mean_iou"] > report["before"]["mean_iou"] + 0.04
    assert report["after"]["limbus_px"] < report["before"]["limbus_px"]
    assert project.models()["segmenter"].name == report["name"]


@needs_torch
def test_a_worse_model_is_stored_but_not_used(run, project):
    annotate(project)
    status, output, message = run(
        "train", "segmenter", project.path, *BRIEF[:2], "--locator-steps", 1, *BRIEF[4:], "--from-scratch"
    )
    assert status == 0
    assert "Mean IoU" in output
    assert "scored lower" in message
    assert project.model_names("segmenter") == ["segmenter 1"]
    assert project.models()["segmenter"] is shipped("segmenter")


@needs_torch
def test_a_list_can_label_itself(run, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "KEPT_IN_MEMORY", 400_000)
    out = tmp_path / "own.npz"
    assert run("train", "segmenter", sample / "labels.csv", "--self-label", "--by-folder", "--out", out, *BRIEF)[0] == 0
    model = Model.from_bytes(out.read_bytes())
    assert model.info["model_labelled"] >= 9
    assert model.digest != shipped("segmenter").digest
    assert np.array_equal(model.arrays["locator"], shipped("segmenter").arrays["locator"])


@needs_torch
def test_training_can_be_cancelled(project):
    annotate(project, images=project.images()[:1])
    job = Job(lambda stage, done, total: stage.startswith("Training") and job.cancel())
    with pytest.raises(Cancelled):
        train_segmenter(project_dataset(project), recipe=Recipe(synthetic=0), job=job)
