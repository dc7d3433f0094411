from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.match.decision.shifts import Shift, shifts_in, with_shifts
from irisstudio.core.match.decision.thresholds import entry_name
from irisstudio.core.models import Model, shipped
from irisstudio.core.normalize import unwrap
from irisstudio.core.synthetic.artefacts import with_mirrored_scene
from irisstudio.core.synthetic.eye import Capture, render
from irisstudio.core.texture import gmm
from irisstudio.core.texture.cleaning import remedy_of
from irisstudio.core.texture.patches import Patch
from irisstudio.formats.png import encode_png
from irisstudio.project.records import Edit, PatchChange
from irisstudio.workflows.configure import make_matcher
from irisstudio.workflows.datasets.dataset import Dataset, open_dataset, project_dataset
from irisstudio.workflows.datasets.trained_on import overlap_notes
from irisstudio.workflows.evaluation.run import evaluate
from irisstudio.workflows.projects.making import new_project
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.patches import read_patches
from irisstudio.workflows.training.quality.benefit import did_it_help
from irisstudio.workflows.training.quality.benefit_result import Difference, Matching
from irisstudio.workflows.training.quality.refitting import with_thresholds
from irisstudio.workflows.training.quality.training import Fitting, fit_to_patches
from irisstudio.workflows.training.quality.unseen import CrossValidated
from irisstudio.workflows.training.thresholds import calibrate_thresholds

LABELLED_EYES = 6


@pytest.fixture(scope="module")
def mirrored(tmp_path_factory):
    """Eight eyes with a reflection in each of three images. The first image of six of them is labelled."""
    folder, changes, rows = tmp_path_factory.mktemp("mirrored"), [], ["image,eye"]
    for eye in range(8):
        for take in range(3):
            name, seed = f"{eye}-{take}.png", 3 * eye + take
            made = render(eye, Capture(seed, 240, 200, radius=70, openness=1.2, lashes=0, rotation=2 * take))
            image, covered = with_mirrored_scene(made.image, made.truth.limbus, seed, 35)
            (folder / name).write_bytes(encode_png(image))
            rows.append(f"{name},{eye}")
            share = unwrap(covered * np.uint8(255), made.truth).pixels / 255
            for column in range(0, 512, 64) if take == 0 and eye < LABELLED_EYES else ():
                label = {0: "high", 1: "reflection"}.get(round(float(share[gmm.patch_window(25, column)].mean()), 1))
                changes += [PatchChange(name, None, Patch.on_strip(made.truth, 25, column, label))] if label else []
    (folder / "list.csv").write_text("\n".join(rows))
    project = new_project(folder / "work.iris", folder / "list.csv")
    project.apply(Edit("Label", tuple(changes)))
    yield project_dataset(project)
    project.close()


@pytest.fixture(scope="module")
def read(mirrored):
    return read_patches(mirrored, mirrored.project.patches())


@pytest.fixture(scope="module")
def model(mirrored, read):
    return fit_to_patches(mirrored, read, "mine", Fitting(components=3), Job())


def test_labelling_a_reflection_helps_and_turns_flattening_on(mirrored, read, model):
    benefit = did_it_help(mirrored, model, read.cutouts)
    assert benefit.sentence.startswith("Yes: on eyes that it was not trained on, 'mine' tells")
    assert benefit.separation.after > 0.95
    assert benefit.matching.changes["d_prime"].interval[0] > 0
    kept = Model.from_bytes(benefit.tested_model.to_bytes())
    assert (remedy_of(kept), kept.info["test"]["remedy"]) == ("flatten", "flatten")
    assert make_matcher("cascade", [kept]).threshold <= make_matcher("cascade").threshold
    assert len(benefit.chart().series) == 2


def test_without_eye_labels_only_the_patches_are_tested_and_nothing_is_turned_on(mirrored, read, model):
    unlabelled = mirrored.subset(replace(image, eye="") for image in mirrored.images)
    benefit = did_it_help(unlabelled, model, read.cutouts, against=model)
    assert benefit.sentence.startswith("Not measurably")
    assert "matching needs 5 labelled eyes" in benefit.sentence
    assert remedy_of(benefit.model) == "none"


def test_no_image_of_an_eye_is_scored_by_a_model_that_saw_that_eye(mirrored, read, model):
    models = CrossValidated(model, mirrored, read.cutouts, Job())
    by_eye = {eye: {models.model_of(image) for image in mirrored.images if image.eye == eye} for eye in "01234567"}
    assert [found == {model} for found in by_eye.values()] == [False] * LABELLED_EYES + [True] * 2
    assert all(len(found) == 1 for found in by_eye.values())
    flipped = [replace(c, patch=replace(c.patch, label="eyelid")) if c.image.eye == "1" else c for c in read.cutouts]
    again = CrossValidated(model, mirrored, flipped, Job())
    own, other = (next(image for image in mirrored.images if image.eye == eye) for eye in "12")
    assert again.model_of(own).digest == models.model_of(own).digest
    assert again.model_of(other).digest != models.model_of(other).digest


def test_a_model_whose_patches_are_gone_cannot_be_tested_on_its_eyes(mirrored, model):
    with pytest.raises(IrisError, match="test it on others"):
        did_it_help(mirrored.subset(mirrored.images[:6]), model, [])


def test_evaluate_says_that_a_model_is_scored_on_its_training_eyes(mirrored, model):
    note = "The quality model 'mine' was trained on 6 of these 8 eyes"
    from_files = open_dataset(mirrored.listing.root / "list.csv", models=[model])
    assert any(each.startswith(note) for each in evaluate(from_files, "cremer").notes)
    assert not any("trained on" in each for each in evaluate(from_files, "cascade").notes)
    assert overlap_notes(mirrored, [replace(model, info={})])[0].startswith(note), "an older model knows its patches"
    assert not overlap_notes(mirrored.subset(mirrored.images[-6:]), [model])


def test_a_threshold_moves_with_the_model_also_after_calibration(mirrored, model):
    usual = make_matcher("cremer")
    refitted = with_thresholds(model, mirrored)
    assert {entry_name(make_matcher(name)) for name in ("cremer", "krichen")} <= shifts_in(refitted).keys()
    moved = with_shifts(model, {entry_name(usual): Shift(0.01, 1.0)})
    assert make_matcher("cremer", [moved]).threshold == pytest.approx(usual.threshold + 0.01)
    calibrated = calibrate_thresholds(mirrored, [make_matcher("cremer", [moved])])
    without_shift = calibrate_thresholds(mirrored, [make_matcher("cremer", [model])])
    threshold = make_matcher("cremer", [model, without_shift]).threshold
    assert make_matcher("cremer", [moved, calibrated]).threshold == pytest.approx(threshold)
    assert make_matcher("cremer", [calibrated]).threshold == pytest.approx(threshold - 0.01)


def test_refitting_again_reads_no_image(mirrored, model, monkeypatch):
    first = shifts_in(with_thresholds(model, mirrored))
    opened, eye = [], Dataset.eye
    monkeypatch.setattr(Dataset, "eye", lambda self, image: opened.append(image) or eye(self, image))
    assert shifts_in(with_thresholds(model, mirrored)) == first
    assert not opened


def test_a_shift_is_what_was_done_to_the_distances():
    before = np.random.default_rng(0).normal(0.45, 0.02, 1001)
    after = np.median(before) - 0.03 + 1.5 * (before - np.median(before))
    assert vars(Shift.between(before, after)) == pytest.approx({"offset": -0.03, "stretch": 1.5})
    assert Shift.between(before[:50], after[:50]) is None
    with pytest.raises(IrisError, match="damaged"):
        shifts_in(with_shifts(shipped("quality"), {"any": Shift(0, -1)}))


@pytest.mark.parametrize(
    ("rejected", "accepted", "gap", "verdict"),
    [
        ((8, 3, (-9, -1)), (0, 0, (0, 0)), (3, 3, (-1, 1)), "better"),
        ((8, 3, (-9, -1)), (0, 2, (1, 3)), (3, 4, (0.5, 2)), "worse"),
        ((0, 0, (0, 0)), (0, 0, (0, 0)), (3, 4, (0.5, 2)), "better"),
        ((0, 0, (0, 0)), (0, 0, (0, 0)), (3, 3.05, (0.01, 0.1)), "unclear"),
        ((1, 2, (-1, 3)), (0, 0, (0, 0)), (3, 4, (0.5, 2)), "unclear"),
        ((8, 3, None), (0, 0, None), (3, 4, None), "unclear"),
    ],
)
def test_a_gain_needs_an_interval_that_shows_it(rejected, accepted, gap, verdict):
    keys = "frr_percent_at_threshold", "far_percent_at_threshold", "eer_percent", "d_prime"
    figures = rejected, accepted, (1, 1, (-1, 1)), gap
    assert (
        Matching.verdict_of({key: Difference(key, *each) for key, each in zip(keys, figures, strict=True)}) == verdict
    )
