import csv
from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.match.decision.shifts import Shift, shifts_in, with_shifts
from irisstudio.core.match.decision.thresholds import entry_name
from irisstudio.core.models import shipped
from irisstudio.core.texture import gmm
from irisstudio.core.texture.cleaning import remedy_of, with_remedy
from irisstudio.core.texture.patches import Patch
from irisstudio.formats.images import read_image
from irisstudio.project.records import Edit, Entry, EntryChange, PatchChange
from irisstudio.workflows.configure import make_matcher
from irisstudio.workflows.datasets.dataset import Dataset, open_dataset, project_dataset
from irisstudio.workflows.projects.making import new_project
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.patches import (
    ReadPatches,
    export_patches,
    patch_quality,
    read_patches,
    spread_over_eyes,
)
from irisstudio.workflows.training.quality.held_out import disagreements, separation, unseen_quality
from irisstudio.workflows.training.quality.suggestions import typical_patches
from irisstudio.workflows.training.quality.training import Fitting, fit_to_patches


@pytest.fixture(scope="module")
def suggested(sample):
    return typical_patches(open_dataset(sample / "images"), 12)


@pytest.fixture
def labelled(project, suggested):
    project.apply(Edit("Label", tuple(PatchChange(each.image.name, None, each.patch) for each in suggested)))
    return project_dataset(project)


def test_every_eye_has_a_turn_before_any_has_two(sample):
    assert len({image.eye for image in spread_over_eyes(open_dataset(sample / "images").images, 4, 0)}) == 4


def test_a_model_is_judged_on_patches_that_it_did_not_train_on(labelled):
    model = fit_to_patches(labelled, read_patches(labelled, labelled.project.patches()), "q", Fitting(4), Job())
    cutouts = read_patches(labelled, labelled.project.patches()).cutouts
    direct = patch_quality(model, cutouts)
    held_out = unseen_quality(model, cutouts)
    is_high = np.array([each.patch.label == "high" for each in cutouts])
    assert not np.isclose(held_out, direct)[is_high].any()
    assert model.info["held_out"]["high"]["mean"] == pytest.approx(held_out[is_high].mean())
    assert model.info["auc"] == separation(cutouts, held_out) > 0.9
    new = replace(cutouts[0], patch=replace(cutouts[0].patch, x=1.0))
    assert unseen_quality(model, [new]) == pytest.approx(direct[0], abs=1e-4)


def test_a_wrong_label_is_disputed_first(suggested):
    four = [replace(suggested[0], patch=replace(suggested[0].patch, label=name)) for name in 2 * ["high", "eyelid"]]
    qualities = np.array([0.95, 0.9, 0.4, 0.02])
    assert disagreements(four, qualities) == [1, 2]
    assert separation(four, qualities) == 0.75


def test_patches_export_as_images_with_a_table(labelled, suggested, tmp_path):
    assert export_patches(labelled, tmp_path / "out") == len(suggested)
    first = next(csv.DictReader((tmp_path / "out" / "patches.csv").read_text().splitlines()))
    eye = labelled.eye(next(image for image in labelled.images if image.name == first["image"]))
    expected = eye.strip.pixels[gmm.patch_window(float(first["row"]), float(first["column"]))]
    np.testing.assert_allclose(read_image(tmp_path / "out" / first["file"]), expected, atol=0.5)
    with pytest.raises(IrisError, match="already exists"):
        export_patches(labelled, tmp_path / "out")


def test_training_reads_confirmed_outlines_and_names_a_file_that_changed(own_sample, tmp_path):
    project = new_project(tmp_path / "own.iris", own_sample / "images")
    dataset = project_dataset(project)
    first, second = dataset.images[:2]
    found = dataset.eye(first).segmentation
    patches = {image.name: [Patch.on_strip(found, 30, 300)] for image in (first, second)}
    draft = Entry("draft", replace(found, pupil=found.pupil.resized(found.pupil.radius + 10)), "network")
    project.apply(Edit("Drag", (EntryChange(first.name, project.settings.layer, None, draft),)))
    project.set_hashes({second.name: "0" * 32}, again=True)
    read = read_patches(dataset, patches)
    project.close()
    assert [round(each.row) for each in read.cutouts] == [30]
    assert read.left_out == {second.name: "The file has changed since its patches were labelled."}


def test_low_texture_is_enough_to_train_the_classifier_and_the_mixture_then_stays(labelled, suggested):
    plain = [replace(c, patch=replace(c.patch, label=c.patch.label.replace("high", "low"))) for c in suggested]
    model, before = fit_to_patches(labelled, ReadPatches(plain, {}), "q", Fitting(), Job()), shipped("quality")
    assert np.array_equal(model.arrays["means"], before.arrays["means"])
    assert not np.allclose(model.arrays["class_weights"], before.arrays["class_weights"])


def test_an_image_is_read_again_only_if_its_outline_or_its_patches_places_change(labelled, monkeypatch):
    project = labelled.project
    patches = project.patches()
    first = read_patches(labelled, patches).cutouts
    outlined, moved, relabelled = list(patches)[:3]
    found = labelled.eye(outlined).segmentation
    wider = Entry("edited", replace(found, pupil=found.pupil.resized(found.pupil.radius + 3)))
    opened, eye = [], Dataset.eye
    monkeypatch.setattr(Dataset, "eye", lambda self, image: opened.append(image.name) or eye(self, image))
    for before, again in zip(first, read_patches(labelled, patches).cutouts, strict=True):
        np.testing.assert_equal(vars(again), vars(before))
    project.apply(Edit("Drag", (EntryChange(outlined, project.settings.layer, None, wider),)))
    patches[moved] = [replace(each, x=each.x + 1) for each in patches[moved]]
    patches[relabelled] = [replace(each, label="low") for each in patches[relabelled]]
    cutouts = read_patches(labelled, patches).cutouts
    assert sorted(opened) == sorted([outlined, moved])
    assert {each.patch.label for each in cutouts if each.image.name == relabelled} == {"low"}


def test_a_model_that_keeps_the_mixture_keeps_its_thresholds_but_not_a_remedy(labelled):
    shifts = {entry_name(make_matcher(name)): Shift(-0.02, 1.0) for name in ("cremer", "cascade")}
    before = with_shifts(with_remedy(replace(shipped("quality"), name="before"), "mask"), shifts)
    read = read_patches(labelled, labelled.project.patches())
    model = fit_to_patches(open_dataset(labelled, models=[before]), read, "new", Fitting(keep_mixture=True), Job())
    assert (remedy_of(model), len(shifts_in(model))) == ("none", 1)
    assert make_matcher("cremer", [model]).threshold == make_matcher("cremer", [before]).threshold
    assert make_matcher("cascade", [model]).threshold == make_matcher("cascade").threshold
