from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QPushButton, QSpinBox
from save_dialog import save

from irisstudio.core.errors import IrisError
from irisstudio.core.normalize import to_image
from irisstudio.core.quality.measures import measure
from irisstudio.formats.inputs import read_model
from irisstudio.gui.widgets.basic import Dialog
from irisstudio.gui.widgets.measures_panel import MeasuresPanel
from irisstudio.gui.workspaces.texture import labelling, maps
from irisstudio.gui.workspaces.texture.benefit_dialog import BenefitDialog
from irisstudio.gui.workspaces.texture.gallery import SUGGESTED
from irisstudio.workflows.training.quality import suggestions


@pytest.fixture
def texture(ui, monkeypatch):
    monkeypatch.setattr(labelling, "TYPICAL_AT_ONCE", 8)
    monkeypatch.setattr(suggestions, "CANDIDATES", 120)
    ui.keys("Ctrl+2")
    return ui.workspace


def stored(ui):
    segmentation = ui.session.current.eye.segmentation
    patches = ui.project.patches().get(ui.session.current.name, [])
    return [(patch.label, *np.rint(patch.position(segmentation)).tolist()) for patch in patches]


def test_a_patch_is_added_moved_over_the_seam_relabelled_deleted_and_undone(ui, texture):
    strip = texture.strip_view
    ui.click(strip, (500, 20))
    ui.keys("3")
    assert stored(ui) == [("high", 20, 500)]
    ui.drag(strip, (5, 20), (20, 25), (35, 30))
    assert stored(ui) == [("high", 30, 18)]
    ui.keys("2")
    assert stored(ui) == [("low", 30, 18)]
    ui.click(strip, (510, 30))
    ui.keys("Del")
    assert stored(ui) == []
    ui.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert stored(ui) == [("high", 20, 500)]
    assert [each.patch.label for each in texture.gallery.shown] == ["high"]


def test_a_patch_on_the_eye_keeps_its_place_when_the_pupil_is_corrected(ui, texture):
    document = ui.session.current
    before = document.segmentation
    ui.keys("4")
    ui.click(texture.eye_view, (before.pupil.x, before.pupil.y))
    ui.click(texture.eye_view, tuple(map(float, to_image(before, np.array(32), np.array(300)))))
    assert stored(ui) == [("eyelash", 32, 300)]
    patch = texture.gallery.shown[0].patch
    document.commit(replace(before, pupil=before.pupil.resized(before.pupil.radius + 10)), "Resize")
    ui.settle()
    assert round(texture.library.cutouts[0].row) == 32, "a draft is not trained on"
    assert "draft" in texture.hint
    document.confirm()
    ui.settle()
    assert texture.gallery.shown[0].patch == patch
    assert texture.library.cutouts[0].row < 28


def test_a_drag_lays_a_run_as_one_edit_and_the_map_follows_it(ui, texture):
    strip = texture.strip_view
    before = strip.heatmap.image.copy()
    ui.keys("5")
    ui.drag(strip, (290, 30), (300, 30), (460, 30))
    assert [label for label, _, _ in stored(ui)] == ["reflection"] * 4
    assert np.diff([column for _, _, column in stored(ui)]) == pytest.approx([52] * 3, abs=2)
    assert strip.heatmap.image[30, 290:460].mean() < before[30, 290:460].mean() - 0.2
    assert not ui.session.stored_models.names("quality"), "a preview is not kept"
    ui.keys("Ctrl+Z")
    assert stored(ui) == []
    assert np.array_equal(strip.heatmap.image, before)


def test_doubtful_patches_are_asked_about_one_by_one(ui, texture):
    ui.keys("S")
    first, _, third, *_ = asked = texture.gallery.shown
    assert (ui.session.current.name, texture.labelling.selected) == (first.image, {first.patch.key})
    ui.keys("5", "Del")
    assert (ui.session.current.name, texture.labelling.selected) == (third.image, {third.patch.key})
    ui.keys("Return", "Esc", "Return")
    kept = {patch for found in ui.project.patches().values() for patch in found}
    assert kept == {replace(first.patch, label="reflection"), third.patch}
    assert len(texture.gallery.shown) == len(asked) - 3


def test_thumbnails_follow_the_look(ui, texture):
    def spread():
        icon = texture.gallery.view.model().index(0).data(Qt.ItemDataRole.DecorationRole)
        image = icon.pixmap(130, 32).toImage()
        return np.std([image.pixelColor(x, 12).red() for x in range(130)])

    ui.click(texture.strip_view, (380, 20))
    stretched = spread()
    ui.session.model.set_look(auto_contrast=False)
    assert spread() < stretched / 1.5


def test_one_key_trains_and_says_whether_it_helped(ui, texture):
    ui.keys("Shift+S", "Return")
    texture.quality.find_curve()
    ui.keys("Y")
    benefit = texture.quality.findChild(BenefitDialog).benefit
    assert "'quality 1' tells clear patches from spoiled ones" in benefit.sentence
    assert ui.session.model.models["quality"].info["test"]["sentence"] == benefit.sentence
    assert texture.preview.model is None
    texture.quality.findChild(BenefitDialog).close()
    texture.quality.test()
    ui.settle()
    assert ui.session.stored_models.names("quality") == ["quality 1"], "with no new label, nothing is trained"
    assert "labels" in texture.quality.curve.verdict.text()
    assert not benefit.has_helped, "the labels come from the masks, which the shipped model knows"
    next(each for each in texture.quality.findChildren(QPushButton) if each.text() == "Use the shipped model").click()
    ui.settle()
    assert ui.session.model.models["quality"].name == "shipped"


def test_suggestions_are_visited_rejected_accepted_and_undone(ui, texture):
    ui.keys("Shift+S")
    gallery, offered = texture.gallery, texture.gallery.shown
    elsewhere = next(k for k, each in enumerate(offered) if each.image != ui.session.current.name)
    gallery.view.setCurrentIndex(gallery.view.model().index(elsewhere))
    assert ui.session.current.name == offered[elsewhere].image
    ui.keys("Del", "Return")
    kept = {patch for found in ui.project.patches().values() for patch in found}
    assert kept == {each.patch for each in offered} - {offered[elsewhere].patch}
    assert {each.patch for each in gallery.shown} == kept, "it goes on to the labelled patches"
    gallery.tabs.setCurrentIndex(SUGGESTED)
    assert not gallery.shown
    ui.keys("Ctrl+Z")
    assert len(gallery.shown) == len(kept)


def test_a_named_model_is_trained_compared_exported_and_imported(ui, texture, tmp_path, monkeypatch):
    problems = []
    ui.session.failed.connect(problems.append)
    ui.keys("T")
    assert "at least 5 patches of high or low texture" in problems[0]
    ui.keys("Shift+S", "Return")
    texture.quality.ask_to_train()
    dialog = texture.quality.findChild(Dialog)
    dialog.findChild(QLineEdit).setText("<b>new</b>")
    dialog.findChild(QSpinBox).setValue(3)
    dialog.accept()
    ui.settle()
    model = ui.session.model.models["quality"]
    assert (model.name, len(model.arrays["weights"])) == ("<b>new</b>", 3)
    texture.quality.toggle_comparison()
    ui.settle()
    own, other = (pane.strip.heatmap.image for pane in texture.panes)
    assert np.array_equal(own, ui.session.current.eye.quality.values)
    assert not np.allclose(own, other)
    name, count, quality, rival = texture.quality.table.cells.rows[0]
    assert (name, count) == ("High", 8)
    assert quality.startswith(f"{model.info['held_out']['high']['mean']:.2f}")
    assert 0 < rival < 1
    texture.quality.export()
    save(ui, tmp_path / "mine")
    assert read_model(tmp_path / "mine.npz").digest == model.digest
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "mine.npz"), ""))
    texture.quality.import_model()
    texture.noise.import_model()
    ui.settle()
    assert ui.session.stored_models.names("quality") == ["<b>new</b>", "quality 1"]
    assert "not a noise model" in problems[1]


def test_every_map_and_set_of_points_is_shown_and_exported(ui, texture, tmp_path):
    eye, pane = ui.session.current.eye, texture.panes[0]
    ui.move(texture.strip_view, (300, 20), Qt.MouseButton.NoButton)
    assert texture.readout.text().startswith(f"Q {eye.quality.values[20, 300]:.2f}")
    texture.controls.show_map(maps.THESIS)
    ui.settle()
    ui.move(texture.strip_view, (301, 20), Qt.MouseButton.NoButton)
    assert texture.readout.text().startswith(f"Q {eye.thesis_quality.values[20, 301]:.2f}")
    assert "variance" in texture.readout.text()
    titles, counts = set(), []
    for _ in maps.MAPS:
        ui.keys("M")
        titles.add(pane.heatmap.title)
    assert len(titles) == len(maps.MAPS) - 1, "the two Qs share a title"
    assert "Bit stability over 3 images" in titles
    texture.controls.share.setValue(25)
    for _ in range(3):
        ui.keys("P")
        counts.append(len(pane.heatmap.points[0]))
        ui.window.grab()
    assert counts == [1024, 256, 198]
    texture.export_figure()
    save(ui, tmp_path / "map.svg")
    assert "Local quality Q" in (tmp_path / "map.svg").read_text()


def test_the_noise_proposal_is_shown_first_and_is_not_ground_truth(ui, texture):
    document = ui.session.current
    before = document.eye.strip.mask.sum()
    ui.keys("N")
    assert document.own is None
    ui.keys("N")
    assert document.eye.strip.mask.sum() < before
    assert document.own.status == "draft"
    ui.keys("Ctrl+Z")
    assert document.eye.strip.mask.sum() == before


def test_flags_calibrate_the_off_angle_threshold(ui, texture):
    ui.keys("O")
    texture.off_angle.train()
    ui.settle()
    assert ui.session.model.models["off-angle"].info["flagged"] == 1
    assert not texture.off_angle.roc.isHidden()


def test_the_measures_follow_the_image(ui, texture):
    measures = texture.inspector.findChild(MeasuresPanel)
    measures.parent().header.setChecked(True)
    shown = measures.values["dilation"]
    for _ in range(2):
        ui.keys("D")
        ui.qtbot.waitUntil(lambda: shown.text() == f"{measure(ui.session.current.eye)['dilation']:.0f}%")


def test_a_damaged_model_is_refused_and_no_model_is_compared_with_itself(ui, texture, monkeypatch):
    def damaged(kind, name):
        raise IrisError("The model is damaged.")

    problems = []
    ui.session.failed.connect(problems.append)
    monkeypatch.setattr(ui.project, "model", damaged)
    texture.quality.chooser.use("broken")
    ui.keys("C")
    assert problems == ["The model is damaged."]
    assert not ui.project.settings.models.get("quality")
    assert texture.panes[1].eye.isHidden()
