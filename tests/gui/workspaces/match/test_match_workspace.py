from dataclasses import replace

import numpy as np
import pytest
from driving import NO_BUTTON
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolBar
from save_dialog import save

from irisstudio.core.diagnosis.causes import Cause
from irisstudio.core.match import MATCHERS
from irisstudio.core.normalize import to_image
from irisstudio.gui.workspaces.match.search_layer import SEARCH_LAYER
from irisstudio.project.records import Edit, ImageChange
from irisstudio.workflows.pairs.second_opinion import with_label_checked
from irisstudio.workflows.projects.making import project_for

FIRST, MATE, THIRD = (f"001-L/001-L-0{k}.png" for k in (1, 2, 3))


@pytest.fixture
def match(ui):
    ui.keys("Ctrl+3")
    return ui.workspace


def names(match):
    return [document.name for document in match.pair]


def test_it_steps_through_mates_and_the_nearest_impostors(ui, match):
    assert names(match) == [FIRST, MATE]
    assert [row[0] for row in match.panel.verdicts.cells.rows if row[1] is not None] == list(MATCHERS)
    found = match.population.distributions_of(match.analysis.matcher)
    assert (len(found.genuine), len(found.impostor)) == (12, 54)
    ui.keys("M")
    assert names(match) == [FIRST, THIRD]
    nearest = match.population.nearest
    assert len(nearest) == 9
    ui.keys("I", "I")
    assert (names(match)[1], match.comparison.distance) == nearest[1]
    ui.keys("X")
    assert (names(match), match.comparison.distance) == ([nearest[1][0], FIRST], nearest[1][1])


def test_the_distance_follows_a_drag_and_a_suggestion_stays_out_of_ground_truth(ui, match):
    good, view, pupil = match.comparison.distance, match.eye_views[1], match.pair[1].segmentation.pupil
    ui.press(view, (pupil.x, pupil.y))
    ui.move(view, (pupil.x + 13, pupil.y))
    ui.settle()
    assert match.comparison.distance > good + 0.05
    assert match.plots.views[2].plot.rules["this pair"].value() == match.comparison.distance
    ui.release(view, (pupil.x + 13, pupil.y))
    spoiled, promised = match.pair[1].own, match.analysis.diagnosis.causes[0].fix.comparison.distance
    assert spoiled.assisted

    ui.keys("T")
    project = ui.project
    assert match.comparison.distance == promised
    assert project.layers()[SEARCH_LAYER] == "search"
    assert not project.entry(MATE, SEARCH_LAYER).is_ground_truth
    assert project.entry(MATE, ui.session.model.layer).revision == spoiled.revision
    ui.keys("Ctrl+Z")
    assert match.comparison.distance > promised
    ui.keys("Ctrl+Y")
    match.action("keep_trial").trigger()
    ui.settle()
    assert match.comparison.distance == promised
    assert project.entry(MATE, SEARCH_LAYER) is None
    assert project.entry(MATE, ui.session.model.layer).segmentation.pupil.x == pytest.approx(pupil.x, abs=3)


def test_a_rotation_suggestion_changes_the_setting(open_window, own_sample):
    Image.open(own_sample / "images" / FIRST).rotate(20).save(own_sample / "images" / MATE)
    ui = open_window(project_for(own_sample / "images"))
    ui.keys("Ctrl+3")
    match = ui.workspace
    match.panel.form.fields["rotation"].setValue(5)
    ui.settle()
    assert match.comparison.decision == "no-match"
    ui.keys("T")
    assert match.eye_views[1].box.childGroup.rotation() == match.comparison.rotation_deg
    assert match.comparison.decision == "match"
    assert match.comparison.rotation_deg == pytest.approx(20, abs=2)
    assert match.panel.form.values()["rotation"] > 20


def test_one_cursor_blinking_the_brush_and_a_point_s_surface(ui, match):
    study = match.analysis.study
    on_b = to_image(study.eyes[1].segmentation, np.array(20), np.array(384 + study.shifts[1]))
    ui.move(match.eye_views[1], tuple(map(float, on_b)), NO_BUTTON)
    assert match.view.readout.text().startswith("270°, row 20")
    assert all("cursor" in view.overlays for view in (*match.eye_views, *match.strip_views))

    match.eye_views[0].setFocus()
    QTest.keyPress(match.eye_views[0], Qt.Key.Key_Space)
    assert (match.strip_views[0].document.name, match.strip_views[0].shift) == (MATE, study.shifts[1])
    QTest.keyRelease(match.eye_views[0], Qt.Key.Key_Space)
    assert match.strip_views[0].document.name == FIRST

    ui.keys("B")
    ui.drag(match.strip_views[0], (300, 30), (460, 30))
    assert match.analysis.study.eyes[0].strip.mask.sum() < study.eyes[0].strip.mask.sum()
    ui.keys("B")

    match.matcher.setCurrentText("krichen")
    ui.settle()
    assert "arrows" in match.strip_views[0].overlays
    assert "arrows" not in match.eye_views[0].overlays
    assert match.eye_views[0].heatmap.image is None, "the eyes start bare"
    ui.keys("E")
    assert "arrows" in match.eye_views[0].overlays
    assert match.eye_views[0].heatmap.image is not None
    ui.click(match.strip_views[0], (384, 30))
    assert match.plots.views[1].chart.image.ndim == 2


def test_the_figure_is_written_but_never_over_an_eye_image(open_window, own_sample, tmp_path):
    ui = open_window(project_for(own_sample / "images"))
    ui.keys("Ctrl+3")
    image = own_sample / "images" / THIRD
    before = image.read_bytes()
    for path in (image, tmp_path / "pair.pdf"):
        ui.workspace.export_figure()
        save(ui, path)
    assert image.read_bytes() == before
    assert (tmp_path / "pair.pdf").read_bytes().startswith(b"%PDF")


def test_an_image_without_an_iris_gives_its_reason_and_no_old_result(ui, match):
    match.pair[1].commit(replace(match.pair[1].segmentation, pupil=None), "Remove the pupil")
    ui.settle()
    assert match.comparison is None
    assert match.panel.details.text() == "B: There is no pupil boundary."
    assert "points" not in match.strip_views[0].overlays


def test_a_label_is_not_blamed_when_a_third_image_matches_both(ui, match):
    a, b = match.analysis.study.eyes
    matcher, dataset = match.analysis.matcher, ui.session.model.dataset()
    doubt = replace(match.analysis.diagnosis, causes=(Cause("label", "Likely wrong label", "", 0.6),))
    checked = with_label_checked(doubt, matcher, a, b, dataset.subset([ui.session.model.images[THIRD]]))
    assert checked.causes == ()
    assert "the label holds" in checked.summary

    stranger = ui.session.model.images["001-R/001-R-01.png"]
    ui.session.model.commit(Edit("Relabel", (ImageChange(stranger.name, stranger, replace(stranger, eye="001-L")),)))
    match.show_pair(FIRST, stranger.name)
    ui.settle()
    assert match.analysis.diagnosis.causes[0].kind == "label"
    assert match.panel.summary.text().startswith("Of 2 other images of this eye, A matches 2 and B matches 0.")


def test_correcting_a_limbus_does_not_shift_the_next_image(ui, match):
    view, found = match.eye_views[1], match.pair[1].segmentation
    match.pair[1].commit(replace(found, limbus=found.limbus.moved(9, 0)), "Move")
    ui.keys("M")
    assert view.box.viewRect().center().x() == pytest.approx(match.pair[1].segmentation.limbus.x, abs=0.5)


def test_a_chance_rotation_turns_the_eye_only_if_asked(ui, match):
    ui.keys("I")
    turn = match.eye_views[1].box.childGroup.rotation
    assert turn() == 0
    ui.keys("U")
    assert turn() == match.comparison.rotation_deg != 0


def test_at_the_smallest_screen_nothing_is_cut_off_and_a_near_miss_shows_its_digits(ui, match):
    ui.window.resize(1366, 768)
    ui.settle()
    toolbar, table = match.findChild(QToolBar), match.panel.quality
    assert toolbar.sizeHint().width() <= toolbar.width()
    assert table.columnWidth(0) >= table.sizeHintForColumn(0)
    narrow = match.plots.width()
    ui.keys("W")
    assert match.plots.width() > 1.5 * narrow
    near_miss = replace(match.comparison, distance=0.4283, threshold=0.4278)
    match.panel.show_study(replace(match.analysis.study, comparison=near_miss), "")
    assert match.panel.distance.text() == "0.4283"
