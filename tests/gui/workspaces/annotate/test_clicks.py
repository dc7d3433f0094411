import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from irisstudio.core.geometry import Ellipse, rim_distance
from irisstudio.core.segmentation import Occlusion, Raster, Segmentation


def beside_limbus(segmentation, gap, degrees=180):
    limbus = segmentation.limbus
    return tuple(limbus.resized(limbus.radius + gap).points(np.radians([degrees]))[0].tolist())


def gap_to_limbus(segmentation, point):
    return abs(rim_distance(segmentation.limbus, np.array([point]))[0])


def test_a_click_draws_the_edge_to_it_and_can_be_moved_or_removed_in_one_step_each(ui, view):
    document = ui.session.current
    proposal = document.segmentation
    first, second = beside_limbus(proposal, 7), beside_limbus(proposal, 12)
    ui.click(view, first)
    assert gap_to_limbus(document.segmentation, first) < 1.5
    assert (document.own.status, document.own.origin) == ("draft", "network")
    ui.drag(view, first, beside_limbus(proposal, 10), second)
    assert document.segmentation.clicks == (pytest.approx(second),)
    assert gap_to_limbus(document.segmentation, second) < 1.5
    QTest.mouseClick(view, Qt.MouseButton.RightButton, pos=view.screen_point(*second).toPoint())
    ui.settle()
    assert (document.segmentation.limbus, document.segmentation.clicks) == (proposal.limbus, ())
    assert [edit.label for edit in ui.session.history.done] == ["Correct by a click", "Move a click", "Remove a click"]


def test_clicks_that_outrun_the_segmenter_all_count_and_space_waits_for_them(ui, view):
    document = ui.session.current
    points = [beside_limbus(document.segmentation, 7, degrees) for degrees in (180, 0)]
    gate = threading.Event()
    ui.session.workers.editor.run(lambda: gate.wait(10))
    for point in points:
        QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=view.screen_point(*point).toPoint())
    QTest.keyClick(view, Qt.Key.Key_Space)
    gate.set()
    ui.settle()
    assert np.array(document.segmentation.clicks) == pytest.approx(np.array(points), abs=1)
    assert (document.own.status, len(ui.session.history.done)) == ("draft", 2)


def test_a_click_leaves_what_was_dragged_and_a_drag_outside_the_iris_pans(ui, view):
    document = ui.session.current
    pupil = document.segmentation.pupil
    ui.drag(view, (pupil.x, pupil.y), (pupil.x + 6, pupil.y))
    dragged = document.segmentation.pupil
    ui.click(view, beside_limbus(document.segmentation, 7))
    assert document.segmentation.pupil == dragged
    corner = view.screen_point(0, 0)
    ui.drag(view, (20, 20), (50, 20))
    assert view.screen_point(0, 0).x() > corner.x() + 20
    assert len(ui.session.history.done) == 2


@pytest.mark.parametrize("wrong", [Segmentation(), Segmentation(limbus=Ellipse.circle(40, 40, 15))])
def test_one_click_on_the_iris_finds_it(ui, view, wrong):
    document = ui.session.current
    truth = document.segmentation.limbus
    document.commit(wrong, "Set up")
    ui.click(view, (truth.x + 0.6 * truth.radius, truth.y))
    found = document.segmentation.limbus
    assert (found.x, found.y, found.radius) == pytest.approx((truth.x, truth.y, truth.radius), abs=3)
    assert (document.own.origin, document.segmentation.clicks) == ("network", ())


def test_a_click_leaves_an_imported_mask_alone(ui, document, view):
    imported = replace(document.segmentation, base=Raster.of(document.segmentation.mask((360, 480))))
    document.commit(imported, "Set up")
    ui.click(view, (130, 180))
    assert document.segmentation == imported


def test_the_lash_slider_changes_the_lashes_alone_in_one_step(ui):
    document, slider = ui.session.current, ui.workspace.panels.mask_panel.lashes
    proposal, counts = document.segmentation, []
    slider.setSliderDown(True)
    for position in (1, slider.maximum() - 1):
        slider.setValue(position)
        ui.settle()
        paint = document.segmentation.occlusion
        counts.append(int((paint.values == Occlusion.LASH).sum()) if paint else 0)
    slider.setSliderDown(False)
    ui.settle()
    assert counts[0] < counts[1]
    assert replace(document.own.segmentation, occlusion=proposal.occlusion, by_hand=frozenset()) == proposal
    assert len(ui.session.history.done) == 1


def test_a_mac_removes_a_click_with_its_control_key_or_with_backspace(ui, view):
    document = ui.session.current
    points = [beside_limbus(document.segmentation, 7, degrees) for degrees in (180, 0)]
    for point in points:
        ui.click(view, point)
    at = view.screen_point(*points[0]).toPoint()
    QTest.mouseClick(view, Qt.MouseButton.RightButton, Qt.KeyboardModifier.MetaModifier, at)
    ui.settle()
    assert document.segmentation.clicks == (pytest.approx(points[1]),)
    ui.keys("Backspace")
    assert document.segmentation.clicks == ()


def test_an_eye_is_added_by_a_click_and_removed(ui, view):
    first = ui.session.current
    ui.keys("Shift+N")
    ui.click(view, (first.segmentation.limbus.x, first.segmentation.limbus.y))
    assert ui.session.current is first, "that eye is an item already"
    ui.click(view, (30, 40))
    assert (ui.session.current.name, ui.workspace.tools.name) == (f"{first.name}#2", "correct")
    ui.workspace.action("remove_eye").trigger()
    ui.settle()
    assert (ui.session.current, len(ui.project.images())) == (first, 12)
