import shutil
from dataclasses import replace

import numpy as np
import pytest
from driving import NO_BUTTON
from opening import project_for
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QToolBar
from save_dialog import save

import irisstudio
from irisstudio.core import arrays
from irisstudio.core.diagnosis.verdict import Verdict
from irisstudio.core.match import MATCHERS, hiding
from irisstudio.core.normalize import to_image
from irisstudio.gui.workspaces.match.search_layer import SEARCH_LAYER
from irisstudio.project.records import Edit, ImageChange
from irisstudio.workflows.projects.making import new_project

FIRST, MATE, THIRD = (f"001-L/001-L-0{k}.png" for k in (1, 2, 3))


@pytest.fixture
def match(ui):
    ui.keys("Ctrl+3")
    return ui.workspace


def names(match):
    return [document.name for document in match.pair.chosen]


def test_it_steps_through_mates_and_the_nearest_impostors(ui, match):
    assert names(match) == [FIRST, MATE]
    match.panel.unfold("matchers")
    ui.settle()
    assert [row[0] for row in match.panel.verdicts.cells.rows if row[1] is not None] == list(MATCHERS)
    found = match.searching.project.distributions_of(match.analysis.matcher)
    assert (len(found.genuine), len(found.impostor)) == (12, 54)
    ui.keys("M")
    assert names(match) == [FIRST, THIRD]
    nearest = match.searching.project.impostors
    assert len(nearest) == 9
    ui.keys("I", "I")
    distance = match.comparison.distance
    assert names(match)[1] == nearest[1]
    ui.keys("X")
    assert (names(match), match.comparison.distance) == ([nearest[1], FIRST], distance)


def test_a_pair_has_one_distance_by_every_route_and_after_it_is_accepted(ui, match, sample):
    files = [sample / "images" / name for name in names(match)]
    expected = irisstudio.match(*files).distance
    for keys in ((), ("Ctrl+1", "A", "Space", "Space", "Ctrl+3")):
        ui.keys(*keys)
        match.show_pair(FIRST, MATE)
        ui.settle()
        assert [each.segmentation for each in match.pair.chosen] == [irisstudio.segment(file) for file in files]
        listed = {each.image: each.distance for each in match.searching.searched.candidates}
        assert match.comparison.distance == listed[MATE] == expected
    assert ui.session.model.statuses == {FIRST: "accepted", MATE: "accepted"}


def test_large_colour_images_are_held_in_grey_and_keep_their_distance(open_window, sample, tmp_path, monkeypatch):
    files = [tmp_path / "colour" / f"{side}.png" for side in "ab"]
    files[0].parent.mkdir()
    for name, file in zip((FIRST, MATE), files, strict=True):
        grey = irisstudio.read_image(sample / "images" / name)
        Image.fromarray(np.dstack([grey, grey // 2, grey // 4])).save(file)
    expected = irisstudio.match(*files).distance
    monkeypatch.setattr(arrays, "LARGE_IMAGE", 0)
    ui = open_window(new_project(tmp_path / "colour.iris", files[0].parent))
    ui.keys("Ctrl+3", "Shift+F")
    match = ui.workspace
    assert [(each.pixels.ndim, each.picture.colours.ndim) for each in match.pair.chosen] == [(2, 3)] * 2
    assert match.comparison.distance == match.searching.searched.candidates[0].distance == expected


def test_a_search_ranks_a_folder_and_opens_its_candidates_without_adding_them(open_window, sample, tmp_path):
    ui = open_window(new_project(tmp_path / "one.iris", sample / "images" / FIRST))
    ui.keys("Ctrl+3")
    match = ui.workspace
    assert (match.panel.verdict.title.text(), match.comparison) == ("One image", None)
    match.searching.search_outside(str(sample / "images"))
    ui.settle()
    candidates = match.searching.searched.candidates
    assert {each.image for each in candidates[:2]} == {MATE, THIRD}, "the probe is not its own candidate"
    assert (match.comparison.distance, match.panel.verdict.title.text()) == (candidates[0].distance, "Match")
    ui.keys("N", "N")
    assert match.comparison.distance == candidates[2].distance
    assert "labelled" not in match.panel.verdict.context.text()
    assert len(ui.session.model.images) == 1
    match.action("table").trigger()
    dialog = QApplication.activeModalWidget()
    dialog.findChild(QComboBox).setCurrentText("Most like A")
    dialog.accept()
    save(ui, tmp_path / "candidates.csv")
    name, distance, verdict = (tmp_path / "candidates.csv").read_text().splitlines()[1].split(",")
    assert (f"001-L/{name}", float(distance), verdict) == (
        candidates[0].image,
        pytest.approx(candidates[0].distance),
        "Match",
    )


def test_an_image_from_outside_is_searched_for_in_the_project(ui, match, sample, tmp_path):
    match.searching.search_for(shutil.copy(sample / "images" / "002-R" / "002-R-02.png", tmp_path / "probe.png"))
    ui.settle()
    assert names(match) == ["probe.png", "002-R/002-R-02.png"]
    assert "copies of one picture" in match.panel.verdict.context.text()
    assert match.searching.project.impostors == []


def test_the_eyes_zoom_and_pan_together_and_their_overlays_switch_off(ui, match):
    def frames():
        for view, document in zip(match.view.eye_views, match.pair.shown, strict=True):
            area, limbus = view.area, document.segmentation.limbus
            yield np.array([area.center().x() - limbus.x, area.width()]) / limbus.radius

    before = next(frames())
    match.view.eye_views[1].zoom(2)
    match.view.eye_views[0].pan(QPointF(40, 0))
    first, second = frames()
    assert first == pytest.approx(second, abs=0.02)
    assert (first[1], first[0] < -0.05) == (pytest.approx(before[1] / 2, rel=0.02), True)
    ui.keys("K", "L")
    assert not any(
        view.overlays or view.heatmap.image is not None for view in (*match.view.eye_views, *match.view.strip_views)
    )
    ui.keys("K")
    assert "mask" in match.view.strip_views[0].overlays


def test_an_undone_drag_never_leaves_its_distance_behind(ui, match):
    good, pupil = match.comparison.distance, match.pair.chosen[1].segmentation.pupil
    ui.drag(match.view.eye_views[1], (pupil.x, pupil.y), (pupil.x + 16, pupil.y))
    assert match.comparison.distance > good
    for key in ("S", "Ctrl+Z", "S"):
        QTest.keySequence(ui.window, QKeySequence(key))
    ui.settle()
    assert match.comparison.distance == good


def test_a_click_on_an_edge_corrects_it_and_the_distance_follows(ui, match):
    before, limbus = match.comparison.distance, match.pair.chosen[1].segmentation.limbus
    ui.click(match.view.eye_views[1], (limbus.x + 0.85 * limbus.radius, limbus.y))
    own = match.pair.chosen[1].own
    assert (len(own.segmentation.clicks), own.assisted) == (1, True)
    assert match.comparison.distance != before


OWN_MATCHER = """
from dataclasses import dataclass
import numpy as np
import irisstudio

@dataclass(frozen=True)
class Rings:
    name = "rings"
    threshold = 4.0
    gain: float = irisstudio.setting(1.0, within=(0, 9))

    def encode(self, eye):
        return irisstudio.Templates.single(rings=eye.strip.pixels.mean(axis=1))

    def compare(self, probe, gallery):
        distance = np.abs(gallery["rings"] - probe["rings"]).mean(axis=1).astype(np.float32)
        return distance * (1 / (2 - self.gain)), np.zeros_like(distance)
"""


def test_a_users_matcher_gets_controls_and_a_map_and_its_traceback_is_shown(ui, match, tmp_path, request):
    (tmp_path / "rings.py").write_text(OWN_MATCHER)
    request.addfinalizer(lambda: MATCHERS.remove("rings"))
    MATCHERS.add(str(tmp_path / "rings.py"))
    ui.session.model.take_up_methods()
    ui.settle()
    assert match.comparison.matcher == "rings"
    assert list(match.analysis.study.maps)[:2] == [hiding.TITLE, "agreement"]
    gain, before = match.panel.form.fields["gain"], match.comparison.distance
    gain.setValue(2)
    ui.settle()
    assert "ZeroDivisionError" in match.panel.verdict.traceback.toPlainText()
    assert gain.isVisible()
    gain.setValue(1.5)
    ui.settle()
    assert match.comparison.distance == pytest.approx(2 * before)


def test_the_distance_follows_a_drag_and_a_suggestion_stays_out_of_ground_truth(ui, match):
    ui.keys("G")
    good, view, pupil = match.comparison.distance, match.view.eye_views[1], match.pair.chosen[1].segmentation.pupil
    ui.press(view, (pupil.x, pupil.y))
    ui.move(view, (pupil.x + 16, pupil.y))
    ui.settle()
    assert match.comparison.distance > good + 0.05
    assert match.plots.views[1].plot.rules["this pair"].value() == match.comparison.distance
    ui.release(view, (pupil.x + 16, pupil.y))
    spoiled, promised = match.pair.chosen[1].own, match.analysis.diagnosis.causes[0].fix.comparison.distance
    assert spoiled.assisted

    ui.keys("T")
    project = ui.project
    assert match.comparison.distance == promised
    assert [row[1] for row in match.panel.candidates.cells.rows if MATE.endswith(row[0])] == [promised]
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
    assert match.view.eye_views[1].degrees == match.comparison.rotation_deg
    assert match.comparison.decision == "match"
    assert match.comparison.rotation_deg == pytest.approx(20, abs=2)
    assert match.panel.form.values()["rotation"] > 20


def test_one_cursor_blinking_the_brush_and_a_point_s_surface(ui, match):
    study = match.analysis.study
    on_b = to_image(study.eyes[1].segmentation, np.array(20), np.array(384 + study.shifts[1]))
    ui.move(match.view.eye_views[1], tuple(map(float, on_b)), NO_BUTTON)
    assert match.view.readout.text().startswith("270°, row 20")
    assert all("cursor" in view.overlays for view in (*match.view.eye_views, *match.view.strip_views))

    match.view.eye_views[0].setFocus()
    QTest.keyPress(match.view.eye_views[0], Qt.Key.Key_Space)
    assert (match.view.strip_views[0].document.name, match.view.strip_views[0].shift) == (MATE, study.shifts[1])
    QTest.keyRelease(match.view.eye_views[0], Qt.Key.Key_Space)
    assert match.view.strip_views[0].document.name == FIRST

    ui.keys("B")
    ui.drag(match.view.strip_views[0], (300, 30), (460, 30))
    assert match.analysis.study.eyes[0].strip.mask.sum() < study.eyes[0].strip.mask.sum()
    ui.keys("B")

    match.panel.matcher.setCurrentText("krichen")
    ui.keys("O")
    assert "arrows" in match.view.strip_views[0].overlays
    assert "arrows" not in match.view.eye_views[0].overlays
    assert match.view.eye_views[0].heatmap.image is None, "the eyes start bare"
    ui.keys("E")
    assert "arrows" in match.view.eye_views[0].overlays
    assert match.view.eye_views[0].heatmap.image is not None
    ui.click(match.view.strip_views[0], (384, 30))
    assert match.plots.views[0].chart.image.ndim == 2


def test_the_figure_is_written_but_never_over_an_eye_image(open_window, own_sample, tmp_path):
    ui = open_window(project_for(own_sample / "images"))
    ui.keys("Ctrl+3")
    image = own_sample / "images" / THIRD
    before = image.read_bytes()
    for path in (image, tmp_path / "pair.svg"):
        ui.workspace.export_figure()
        dialog = QApplication.activeModalWidget()
        dialog.panels["plots"].setChecked(False)
        dialog.accept()
        save(ui, path)
    assert image.read_bytes() == before
    svg = (tmp_path / "pair.svg").read_text()
    assert [words in svg for words in ("001-L-01.png", "Iris Studio", "001-L/", "against rotation")] == [1, 1, 0, 0]


def test_an_image_without_an_iris_gives_its_reason_and_no_old_result(ui, match):
    match.pair.chosen[1].commit(replace(match.pair.chosen[1].segmentation, pupil=None), "Remove the pupil")
    ui.settle()
    assert match.comparison is None
    assert match.panel.verdict.reason.text() == "B: There is no pupil boundary."
    assert "points" not in match.view.strip_views[0].overlays
    assert match.searching.project.candidates
    ui.keys("X")
    assert not match.searching.project.candidates, "those were of the last A"


def test_a_stranger_under_the_same_label_is_called_a_wrong_label(ui, match):
    stranger = ui.session.model.images["001-R/001-R-01.png"]
    ui.session.model.commit(Edit("Relabel", (ImageChange(stranger.name, stranger, replace(stranger, eye="001-L")),)))
    match.show_pair(FIRST, stranger.name)
    ui.settle()
    assert match.analysis.diagnosis.causes[0].kind == "label"


def test_correcting_a_limbus_does_not_shift_the_next_image(ui, match):
    view, found = match.view.eye_views[1], match.pair.chosen[1].segmentation
    match.pair.chosen[1].commit(replace(found, limbus=found.limbus.moved(9, 0)), "Move")
    ui.keys("M")
    assert view.area.center().x() == pytest.approx(match.pair.chosen[1].segmentation.limbus.x, abs=0.5)


def test_a_chance_rotation_turns_the_eye_only_if_asked(ui, match):
    ui.keys("I")
    view = match.view.eye_views[1]
    assert view.turning.isIdentity()
    ui.keys("U")
    assert view.degrees == match.comparison.rotation_deg != 0


def test_at_the_smallest_screen_nothing_is_cut_off_and_a_near_miss_shows_its_digits(ui, match):
    ui.window.resize(1366, 768)
    match.panel.unfold("measures")
    ui.keys("G")
    toolbar, table = match.findChild(QToolBar), match.panel.measures
    assert toolbar.sizeHint().width() <= toolbar.width()
    assert table.columnWidth(0) >= table.sizeHintForColumn(0)
    narrow = match.plots.width()
    ui.keys("W")
    assert match.plots.width() > 1.5 * narrow
    near_miss = replace(match.comparison, distance=0.4283, threshold=0.4278)
    assert Verdict(near_miss).measurement == "Distance 0.4283, over the threshold of 0.4278."
    assert Verdict(replace(near_miss, distance=0.00789)).measurement == "Distance 0.008, under the threshold of 0.428."
