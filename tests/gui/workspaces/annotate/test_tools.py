import csv
from dataclasses import asdict, replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView

from irisstudio.core.geometry import CircleLid, Contour, Ellipse, angles, rim_distance
from irisstudio.core.normalize import to_image
from irisstudio.core.segmentation import Occlusion, Raster, Segmentation
from irisstudio.formats.picture import Picture

SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
SHAPE = 360, 480


def numbers(shape):
    return pytest.approx((shape.x, shape.y, shape.radius), abs=1e-6)


def right_click(ui, view, point):
    QTest.mouseClick(view, Qt.MouseButton.RightButton, pos=view.screen_point(*point).toPoint())
    ui.settle()


def height(lid, x, side="upper"):
    return float(lid.height(np.array([x], float), side)[0])


def test_a_rim_resizes_the_inside_moves_and_each_is_one_step(ui, document, view):
    start = document.segmentation
    ui.drag(view, (271, 180), (274, 180), (276.5, 180))
    assert numbers(document.segmentation.pupil) == (240, 180, 35.5)
    ui.drag(view, (300, 200), (305, 190), (303, 196))
    assert numbers(document.segmentation.limbus) == (243, 176, 100)
    ui.click(view, (275.5, 180))
    assert document.segmentation.by_hand == {"pupil", "limbus"}
    assert [edit.label for edit in ui.session.history.done] == ["Resize the pupil", "Move the limbus"]
    ui.keys("Ctrl+Z", "Ctrl+Z")
    assert document.segmentation == start


def test_the_nearest_rim_takes_the_click(ui, document, view):
    document.commit(replace(document.segmentation, pupil=Ellipse.circle(240, 180, 95)), "Set up")
    for x, part in ((337, "pupil"), (338, "limbus")):
        ui.click(view, (x, 180))
        assert ui.workspace.tools.selected == part


def test_a_circle_stretches_into_an_ellipse_with_handles_and_bends_into_a_contour(ui, document, view):
    ui.drag(view, (270, 180), (280, 180), modifiers=SHIFT)
    ui.drag(view, (240, 150), (240, 156))
    pupil = document.segmentation.pupil
    assert (pupil.a, pupil.b) == pytest.approx((40, 24))
    ui.drag(view, (340, 180), (348, 180), modifiers=CONTROL)
    limbus = document.segmentation.limbus
    assert isinstance(limbus, Contour)
    assert limbus.points(angles(2))[:, 0] == pytest.approx([348, 140])
    ui.drag(view, (140, 180), (135, 180))
    assert document.segmentation.limbus.points(angles(2))[:, 0] == pytest.approx([348, 135])
    ui.keys("R")
    assert document.segmentation.limbus.is_circle


@pytest.mark.parametrize("key", ["Esc", "Ctrl+Z", "D"])
def test_a_drag_can_be_abandoned(ui, document, view, key):
    start = document.own
    ui.press(view, (240, 180))
    ui.move(view, (250, 180))
    ui.keys(key)
    ui.move(view, (255, 180))
    ui.release(view, (255, 180))
    assert (document.own, document.segmentation, ui.session.history.done) == (start, start.segmentation, [])


def test_points_fit_a_circle_then_an_ellipse_and_follow_undo(ui, document, view):
    oval = Ellipse(243.3, 178.6, 41, 33, 30)
    points = oval.points(angles(6))
    ui.keys("1")
    for point in points[:3]:
        ui.click(view, point)
    assert document.segmentation.pupil.is_circle
    assert rim_distance(document.segmentation.pupil, points[:3]) == pytest.approx([0, 0, 0], abs=1e-6)
    ui.click(view, points[3])
    ui.drag(view, points[4] + 12, points[4])
    assert asdict(document.segmentation.pupil) == pytest.approx(asdict(oval))
    ui.keys("Ctrl+Z")
    assert ui.workspace.tools.points.points == pytest.approx(points[:4])
    ui.keys("Ctrl+Y")
    QTest.keyClick(ui.workspace.tools.form, Qt.Key.Key_End)
    assert isinstance(document.segmentation.pupil, Contour)
    QTest.keyClick(ui.workspace.tools.form, Qt.Key.Key_Home)
    right_click(ui, view, points[0])
    ui.keys("Backspace")
    assert ui.workspace.tools.points.points == pytest.approx(points[1:4])
    assert document.segmentation.pupil.is_circle


def test_drawing_anew_stores_no_ground_truth_until_both_rims_are_marked(ui, view):
    document = ui.session.current
    proposal = document.segmentation
    ui.keys("N", "Space")
    assert (document.segmentation, document.own, ui.session.current) == (Segmentation(), None, document)
    ui.keys("Esc")
    assert document.segmentation == proposal
    ui.keys("N", "1")
    for point in proposal.pupil.points(angles(3)):
        ui.click(view, point)
    assert not ui.project.entry(document.name, "manual").is_ground_truth
    assert ui.workspace.panels.standing.word.text() == "Unfinished"
    for point in proposal.limbus.points(angles(3)):
        ui.click(view, point)
    assert (document.own.status, document.own.origin, document.segmentation.upper) == ("draft", "", None)
    ui.keys("M")
    found, expected = document.segmentation.mask(SHAPE), proposal.mask(SHAPE)
    assert document.segmentation.upper
    assert document.own.origin == "network", "the eyelids are not drawn by hand"
    assert (found & expected).sum() / (found | expected).sum() > 0.85


def test_snapping_brings_a_rough_boundary_back_to_the_edge(ui, view, sample):
    document = ui.session.current
    good = document.segmentation
    ui.drag(view, (good.pupil.x, good.pupil.y), (good.pupil.x + 4, good.pupil.y - 2))
    ui.keys("S")
    truth = next(csv.DictReader((sample / "circles.csv").read_text("utf-8-sig").splitlines()))
    pupil = document.segmentation.pupil
    assert (pupil.x, pupil.y, pupil.radius) == pytest.approx([float(truth[f"pupil_{each}"]) for each in "xyr"], abs=1)
    assert document.segmentation.limbus == good.limbus


def test_nudges_and_a_held_arrow_is_one_step(ui, document, view):
    ui.click(view, (270, 180))
    ui.keys("Right", "Shift+Up", "Ctrl+Up", "Ctrl+Shift+Down")
    assert numbers(document.segmentation.pupil) == (241, 179.9, 30.9)
    for _ in range(5):
        QTest.keyPress(view, Qt.Key.Key_Left)
    QTest.keyRelease(view, Qt.Key.Key_Left)
    assert (document.own.segmentation.pupil.x, len(ui.session.history.done)) == (pytest.approx(236), 5)
    ui.window.view.images.findChild(QAbstractItemView, options=Qt.FindChildOption.FindDirectChildrenOnly).setFocus()
    ui.keys("Down")
    assert len(ui.session.history.done) == 5, "in the list, arrows choose images"


def test_the_arrows_of_an_open_list_move_no_curve(ui, document):
    ui.keys("1")
    form = ui.workspace.tools.form
    form.showPopup()
    QTest.keyClick(form.view(), Qt.Key.Key_Down)
    assert form.view().currentIndex().row() == 1
    form.hidePopup()
    ui.settle()
    assert ui.session.history.done == []


def test_eyelids_are_clicked_and_have_handles(ui, document, view):
    ui.keys("3")
    for point in ((320, 120), (160, 125), (240, 100)):
        ui.click(view, point)
    ui.keys("V")
    ui.drag(view, (240, 100), (244, 110))
    assert np.array(document.segmentation.upper.points) == pytest.approx(np.array([(160, 125), (244, 110), (320, 120)]))
    on_curve = 200, height(document.segmentation.upper, 200)
    ui.click(view, on_curve, CONTROL)
    assert document.segmentation.upper.points[1] == pytest.approx(on_curve)
    right_click(ui, view, (244, 110))
    assert [round(x) for x, _ in document.segmentation.upper.points] == [160, 200, 320]
    ui.keys("Backspace")
    assert document.segmentation.upper is None


@pytest.mark.parametrize("is_circle", [False, True])
def test_a_parabola_or_a_circle_is_an_editable_eyelid(ui, document, view, is_circle):
    if is_circle:
        document.commit(replace(document.segmentation, lower=CircleLid(240, 55, 200)), "Set up")
    start = document.segmentation.lower
    ui.drag(view, (222, height(start, 222, "lower")), (222, height(start, 222, "lower") - 5))
    assert type(document.segmentation.lower) is type(start)
    ui.drag(view, (240, 250), (240, 240))
    assert height(document.segmentation.lower, 240) == pytest.approx(240)


def test_the_eyelids_of_a_turned_eye_are_drawn_and_dragged_where_they_lie(ui, document, view):
    document.commit(replace(document.segmentation, upper=None, lower=None), "Set up")
    ui.keys("3")
    for point in ((180, 100), (170, 180), (180, 260)):  # down the left side, as a camera on its side sees it
        ui.click(view, point)
    assert document.segmentation.roll == pytest.approx(90, abs=10)
    ui.keys("V")
    ui.drag(view, (170, 180), (190, 180))
    mask = document.segmentation.mask(SHAPE)
    assert (mask[180, 185], mask[180, 195]) == (False, True)
    shown = view.grab().toImage()
    tinted = [shown.pixelColor(view.screen_point(x, 180).toPoint()).saturation() > 20 for x in (165, 320)]
    assert tinted == [True, False]


def test_a_pupil_is_removed_and_added_and_an_iris_without_one_is_ground_truth(ui, document, view):
    ui.keys("U")
    assert document.segmentation.mask(SHAPE)[180, 240]
    assert not ui.workspace.panels.mask_panel.pupil_seen.isChecked()
    ui.drag(view, (340, 180), (345, 180))
    assert (document.segmentation.pupil, document.segmentation.limbus.radius) == (None, pytest.approx(105))
    ui.keys("Space", "A")
    assert document.own.is_ground_truth
    ui.workspace.panels.mask_panel.pupil_seen.click()
    assert (document.segmentation.problem(), ui.workspace.tools.selected) == (None, "pupil")


def test_the_brush_paints_only_where_it_can_be_seen(ui, document, view, qtbot):
    ui.keys("B")
    with qtbot.waitSignal(ui.session.said):
        ui.drag(view, (20, 20), (60, 40))
    assert ui.session.history.done == []
    ui.drag(view, (325, 180), (400, 180))
    assert not document.segmentation.occlusion.full(SHAPE)[:, 342:].any()


def test_the_wand_the_lasso_and_the_dark_brush_need_no_tracing(ui, document, view):
    pixels = np.full(SHAPE, 110, np.uint8)
    pixels[170:176, 290:296] = 250
    pixels[200:230, 200:202] = 20
    document.picture = Picture(pixels)

    def painted(ink):
        return document.segmentation.occlusion.full(SHAPE) == ink

    ui.keys("B", "T", "]", "]")
    ui.drag(view, (201, 195), (201, 235))
    assert np.array_equal(painted(Occlusion.LASH), pixels == 20)
    ui.keys("W")
    ui.click(view, (292, 172))
    assert np.array_equal(painted(Occlusion.GLINT), pixels == 250), "until an ink is chosen, the wand suits it"
    ui.keys("L", "L")
    for corner in ((280, 200), (300, 200), (300, 220), (280, 220), (280, 200)):
        ui.click(view, corner)
    assert painted(Occlusion.OTHER).sum() == 21 * 21
    ui.drag(view, (270, 190), (310, 190), (310, 230), (270, 230), modifiers=SHIFT)
    assert not painted(Occlusion.OTHER).any()
    assert len(ui.session.history.done) == 4


def test_a_fast_stroke_has_no_gaps_on_the_eye_or_the_strip(ui, document, view):
    ui.keys("B")
    ui.drag(view, (160, 220), (320, 220))
    assert (document.segmentation.occlusion.full(SHAPE)[220, 160:321] == Occlusion.LASH).all()
    ui.keys("E", "]")
    ui.drag(view, (320, 220), (160, 220))
    assert document.segmentation.occlusion is None
    ui.keys("B", "B")
    ui.drag(ui.workspace.strip_view, (230, 25), (500, 25))
    x, y = to_image(document.segmentation, np.array([[25]]), np.arange(230, 501))
    assert (document.segmentation.occlusion.at(x, y) == Occlusion.GLINT).all()
    assert not document.eye.strip.mask[25, 230:501].any()
    ui.drag(ui.workspace.strip_view, (230, 25), (300, 25), modifiers=SHIFT)
    assert document.eye.strip.mask[25, 230:300].all()
    assert len(ui.session.history.done) == 4


def test_an_imported_mask_without_boundaries_is_painted_both_ways_and_accepted(ui, document, view):
    mask = document.segmentation.mask(SHAPE)
    document.commit(Segmentation(base=Raster.of(mask)), "Set up")
    ui.drag(view, (240, 180), (260, 180))
    assert document.segmentation.pupil is None
    ui.keys("B", "B", "B")
    ui.click(view, (300, 180))
    ui.keys("B")
    ui.click(view, (350, 180))
    edited = document.own.segmentation.mask(SHAPE)
    assert (edited[180, 300], edited[180, 350], document.own.status) == (False, True, "draft")
    assert np.array_equal(edited[:, :290], mask[:, :290])
    ui.keys("Space")
    assert ui.session.current is not document
    ui.keys("A", "S")
    assert not document.segmentation.problem()
    assert np.array_equal(document.segmentation.mask(SHAPE), edited)


@pytest.mark.parametrize("key", ["B", "W", "L", "E"])
def test_space_still_accepts_after_a_stroke_that_changed_nothing(ui, document, view, key):
    ui.keys(key)
    ui.drag(view, (20, 20), (40, 20), (40, 40), (20, 20))
    assert not document.is_dragging
    ui.keys("Space")
    assert document.own.status == "edited"
