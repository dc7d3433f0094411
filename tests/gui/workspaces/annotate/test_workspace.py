import threading
from dataclasses import replace

import numpy as np
import pytest
from opening import project_for
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from irisstudio.core.geometry import angles
from irisstudio.core.segmentation import Raster
from irisstudio.formats.images import read_image
from irisstudio.formats.picture import Picture
from irisstudio.formats.png import encode_png
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.look_controls import LookPanel
from irisstudio.project.store import Project


def type_into(ui, field, text):
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    ui.settle()


def test_one_key_accepts_with_the_origin_and_one_marks_unusable(ui):
    first, second, third = ui.session.navigation.order[:3]
    proposal = ui.session.current.proposal
    ui.keys("Space", "X")
    entry = ui.project.entry(first, "manual")
    assert (entry.status, entry.origin, entry.assisted) == ("accepted", proposal.origin, False)
    assert entry.segmentation == proposal.segmentation
    assert (ui.session.model.statuses[second], ui.session.current.name) == ("unusable", third)
    ui.keys("Ctrl+Z", "Ctrl+Z")
    assert (ui.session.model.statuses, ui.session.current.name) == ({}, first)


def test_a_held_key_accepts_one_image_even_if_its_repeats_are_not_marked(ui, view):
    view.setFocus()
    assert not ui.session.documents.open(ui.session.navigation.neighbour(1)).is_loading, (
        "the next proposal is ready beforehand"
    )
    for moment in range(1, 4):
        QTest.keyPress(view, Qt.Key.Key_Space)
        release = QKeyEvent(QEvent.Type.KeyRelease, Qt.Key.Key_Space, Qt.KeyboardModifier.NoModifier)
        release.setTimestamp(moment)
        QApplication.sendEvent(view, release)
    assert len(ui.session.history.done) == 1


def test_keys_change_nothing_while_the_image_is_loading(ui):
    gate = threading.Event()
    ui.session.workers.loader.run(lambda: gate.wait(10))
    ui.session.navigation.select(last := ui.session.navigation.order[-1])
    for key in (Qt.Key.Key_Space, Qt.Key.Key_X, Qt.Key.Key_N, Qt.Key.Key_M):
        QTest.keyClick(ui.workspace.eye_view, key)
    gate.set()
    ui.settle()
    assert (ui.session.history.done, ui.session.current.name) == ([], last)
    assert ui.session.current.eye


def test_typed_numbers_change_one_value_and_give_the_keys_back(ui, document):
    ui.workspace.panels.sections["numbers"].header.click()
    fields = ui.workspace.panels.numbers.fields
    type_into(ui, fields["pupil", "radius"], "33.5")
    type_into(ui, fields["limbus", "b"], "90")
    pupil, limbus = document.segmentation.boundaries()
    assert (pupil.x, pupil.a, pupil.b, limbus.a, limbus.b) == (240, 33.5, 33.5, 100, 90)
    assert ui.session.current is document
    assert ui.workspace.eye_view.hasFocus()
    type_into(ui, fields["pupil", "x"], "400")
    assert not document.own.is_ground_truth, "a pupil outside the limbus is unfinished work"


def test_eye_label_note_and_flags_are_kept(ui):
    details, name = ui.workspace.panels.details, ui.session.current.name
    type_into(ui, details.eye, "009-R")
    QTest.mouseClick(details.ticks["off-angle"], Qt.MouseButton.LeftButton, pos=QPoint(8, 8))
    details.note.setFocus()
    QTest.keyClicks(details.note, "x <b>ptosis")
    ui.session.navigation.select(ui.session.navigation.order[-1])
    ui.settle()
    stored = next(image for image in ui.project.images() if image.name == name)
    assert (stored.eye, stored.note, stored.flags) == ("009-R", "x <b>ptosis", {"off-angle"})
    assert (details.note.text(), ui.session.model.statuses) == ("", {})


def test_history_survives_a_restart_and_restores(ui, open_window, document, view):
    first, path = document.segmentation, ui.session.model.path
    ui.drag(view, (240, 180), (250, 180))
    ui.window.close()
    ui = open_window(Project(path))
    history = ui.workspace.panels.history
    QTest.mouseClick(ui.workspace.panels.sections["history"].header, Qt.MouseButton.LeftButton)
    ui.settle()
    assert history.list.item(0).text().endswith("  pupil")
    for row, expected in ((1, first), (3, ui.session.current.proposal.segmentation)):
        history.list.setCurrentRow(row)
        QTest.mouseClick(history.restore_button, Qt.MouseButton.LeftButton)
        ui.settle()
        assert ui.session.current.segmentation == expected
    assert ui.session.current.own is None
    assert len(ui.project.history(document.name, "manual")) == 3


def test_the_distance_follows_a_drag_and_marks_the_entry_assisted(ui, view, qtbot):
    document, scale = ui.session.current, ui.workspace.panels.distances.scale
    pupil = document.segmentation.pupil
    ui.drag(view, (pupil.x, pupil.y), (pupil.x + 6, pupil.y))
    assert not document.own.assisted
    ui.keys("Ctrl+Z", "C", "Q")
    qtbot.waitUntil(lambda: bool(scale.reading and scale.reading.is_complete), timeout=180_000)
    good, heatmap = scale.reading, ui.workspace.strip_view.heatmap.image
    assert list(good.distances) == ui.session.model.mates(document.name)
    assert good.median < good.threshold
    ui.press(view, (pupil.x, pupil.y))
    ui.move(view, (pupil.x + 15, pupil.y + 10))
    ui.settle()
    qtbot.waitUntil(lambda: scale.reading.median > good.median, timeout=180_000)
    assert not np.array_equal(ui.workspace.strip_view.heatmap.image, heatmap, equal_nan=True)
    ui.release(view, (pupil.x + 15, pupil.y + 10))
    assert ui.project.entry(document.name, "manual").assisted
    other, dot = next(iter(scale.dots().items()))
    ui.session.requests.pair_requested.disconnect()
    with qtbot.waitSignal(ui.session.requests.pair_requested) as request:
        QTest.mouseClick(scale, Qt.MouseButton.LeftButton, pos=dot.toPoint())
    assert (request.args[0].a, request.args[0].b) == (other, document.name)


def test_blind_mode_shows_no_distance_and_hands_over_the_pupil_tool(ui):
    ui.keys("C")
    ui.session.model.set_blind(True)
    ui.keys("D")
    assert not ui.workspace.panels.distances.isVisible()
    assert "Click 3 points on the pupil" in ui.workspace.hint


def test_contrast_changes_the_view_only(ui, view):
    document = ui.session.current
    pixels, strip = document.pixels.copy(), document.eye.strip
    at_first = view.picture.image.copy()
    ui.keys("G", "G")
    assert view.picture.image.mean() > at_first.mean() + 5
    assert np.array_equal(document.pixels, pixels)
    assert (document.eye.strip, ui.session.history.done) == (strip, [])
    ui.keys("0")
    assert np.array_equal(view.picture.image, at_first)


def test_a_dark_colour_eye_is_brightened_in_the_red_channel_in_every_tab(open_window, own_sample):
    path = own_sample / "images/001-L/001-L-01.png"
    dark = (read_image(path)[..., None] * (0.3, 0.15, 0.1)).astype(np.uint8)
    path.write_bytes(encode_png(dark))
    ui = open_window(project_for(own_sample / "images"))
    ui.keys("Y", "Ctrl+2")
    view = next(each for each in ui.workspace.findChildren(EyeView) if each.isVisible())
    assert view.picture.image.mean() > 2 * dark[..., 0].mean()
    ui.window.findChild(LookPanel).auto_contrast.click()
    ui.settle()
    assert np.array_equal(view.picture.image, dark[..., 0])
    assert ui.project.settings.look["channel"] == "red"


def test_a_large_image_is_toned_only_where_it_is_in_view(ui, document, view):
    pixels = np.full((2000, 3000), 60, np.uint8)
    pixels[1500, 2200] = 255
    document.picture = Picture(pixels)
    document.changed.emit()
    assert 0 < colour_at(view, 2900, 1900).lightness() < 255
    view.zoom(30, view.screen_point(2200, 1500))
    assert [colour_at(view, x, 1500).lightness() == 255 for x in (2199, 2200, 2201)] == [False, True, False]
    assert view.picture.image.size < pixels.size / 100


def test_a_slip_is_a_draft_that_leaves_finished_work_alone_and_can_be_discarded(ui, document, view):
    ui.keys("Space", "A")
    finished = document.own
    ui.drag(view, (300, 200), (320, 200))
    assert ui.workspace.panels.standing.word.text() == "Draft"
    assert ui.project.entry(document.name, "manual", confirmed=True) == finished
    ui.workspace.panels.standing.discard_button.click()
    ui.settle()
    assert ui.project.entry(document.name, "manual") == finished


def test_an_annotation_is_copied_from_the_previous_image(ui, document):
    ui.keys("Space", "P")
    copy = ui.session.current.own
    assert (copy.status, copy.segmentation) == ("draft", document.segmentation)


def test_blind_mode_takes_nothing_from_a_machine_without_saying_so(ui, view):
    document = ui.session.current
    truth = document.segmentation
    ui.session.model.set_blind(True)
    ui.keys("1")
    for point in (*truth.pupil.points(angles(3)), *truth.limbus.points(angles(3))):
        ui.click(view, point)
    ui.keys("V", "M", ".")
    ui.click(view, truth.limbus.resized(truth.limbus.radius + 8).points(np.array([3.0]))[0])
    found = document.segmentation
    assert (found.upper, found.occlusion, len(found.clicks), document.own.origin) == (None, None, 1, "")
    ui.keys("S")
    assert document.own.origin == "snap"


def colour_at(view, x, y):
    return view.grab().toImage().pixelColor(view.screen_point(x, y).toPoint())


def test_overlays_hide_while_the_key_is_held(ui, document, view):
    assert colour_at(view, 240, 92).saturation() > 20
    view.setFocus()
    QTest.keyPress(view, Qt.Key.Key_H)
    assert colour_at(view, 240, 92).saturation() == 0
    QTest.keyRelease(view, Qt.Key.Key_H)
    assert colour_at(view, 240, 92).saturation() > 20


def test_overlays_fade_and_the_final_mask_shows_alone(ui, document, view):
    full = colour_at(view, 240, 92).saturation()
    ui.session.model.set_look(opacity=0.3)
    assert 0 < colour_at(view, 240, 92).saturation() < full / 2
    ui.keys("0", "O")
    assert [colour_at(view, 240, y).saturation() > 20 for y in (92, 130, 180)] == [False, True, False]


def test_lashes_are_not_tinted_over_an_eyelid(ui, document, view):
    on_lid, on_iris = (colour_at(view, 200, y) for y in (97, 140))
    document.commit(replace(document.segmentation, occlusion=Raster.of(np.ones((360, 480)))), "Set up")
    assert colour_at(view, 200, 97) == on_lid
    assert colour_at(view, 200, 140) != on_iris


def test_following_the_iris_zooms_to_each_image(ui, view):
    ui.keys("Z", "D")
    limbus, centre = ui.session.current.segmentation.limbus, view.area.center()
    assert (centre.x(), centre.y()) == pytest.approx((limbus.x, limbus.y))
    ui.keys("F")
    assert view.area.height() >= 360


def test_a_damaged_image_can_be_marked_unusable_but_not_accepted(open_window, own_sample):
    (own_sample / "images/001-L/001-L-01.png").write_bytes(b"not a picture")
    ui = open_window(project_for(own_sample / "images"))
    ui.keys("Space", "N", "S")
    assert ui.session.model.statuses == {}
    ui.keys("X")
    assert ui.session.model.statuses == {"001-L/001-L-01.png": "unusable"}


def test_a_change_of_range_paints_the_eye_once(ui, view):
    paints = []
    view.overlays["count"] = paints.append
    ui.settle()
    paints.clear()
    view.zoom(2)
    for _ in range(5):
        QApplication.processEvents()
    assert len(paints) == 1
