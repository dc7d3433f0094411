import threading
from dataclasses import replace

import pytest
from driving import LEFT
from opening import project_for
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from irisstudio.core.quality.measures import MEASURES
from irisstudio.gui.shell.menus import layers
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.project.store import Project
from irisstudio.workflows.projects.exchange import import_annotations


@pytest.fixture
def truth(project, sample):
    """The project, starting from an imported layer, which spares the tests the segmenter."""
    import_annotations(project, sample / "circles.csv", "csv", "truth")
    project.configure(start_from="truth")
    return project


@pytest.fixture
def ui(open_window, truth):
    return open_window(truth)


def click_row(ui, row, modifier=Qt.KeyboardModifier.NoModifier):
    table = ui.window.view.images.table
    QTest.mouseClick(table.viewport(), LEFT, modifier, table.visualRect(table.model().index(row, 0)).center())
    ui.settle()


def answer(ui, text):
    """Type into the open dialog's first field, and press Return."""
    dialog = next(each for each in ui.window.findChildren(QDialog) if each.isVisible())
    ui.qtbot.waitUntil(dialog.isActiveWindow)
    if dialog.problem.isVisible():
        QTest.keySequence(QApplication.focusWidget(), "Ctrl+A")
    QTest.keyClicks(QApplication.focusWidget(), text)
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    if not dialog.isVisible():
        ui.window.activateWindow()
        ui.qtbot.waitUntil(ui.window.isActiveWindow)
    ui.settle()
    return dialog


def grown(entry, pixels):
    limbus = entry.segmentation.limbus
    return replace(entry.segmentation, limbus=limbus.resized(limbus.radius + pixels))


# The list


def test_the_to_do_filter_follows_edits_and_undo_without_skipping_an_image(ui):
    names, images = list(ui.session.navigation.order), ui.window.view.images
    images.status.setCurrentText("To do")
    ui.keys("D", "Space", "X")
    assert ui.session.current.name == names[3]
    assert ui.session.navigation.order == [names[0], *names[3:]]
    assert images.progress.text() == "2 of 12 done\n10 shown"
    ui.keys("Ctrl+Z")
    assert ui.session.current.name == names[2]
    assert ui.session.navigation.order == [names[0], *names[2:]]
    ui.keys("X", "A", "X")
    assert [row if isinstance(row, str) else row.eye for row in images.model.rows][:2] == ["001-R", names[3]]
    assert images.model.rows[images.table.currentIndex().row()] == ui.session.current.name == names[3]
    images.status.setCurrentText("Accepted")
    assert ui.session.navigation.order == [ui.session.current.name] == [names[1]]


def test_typing_filters_and_fires_no_shortcut(ui):
    images = ui.window.view.images
    ui.keys("Ctrl+5", "Ctrl+F")
    QTest.keyClicks(images.search, "002-r 03")
    ui.keys("Return")
    assert ui.session.navigation.order == [ui.session.current.name] == ["002-R/002-R-03.png"]
    assert ui.window.view.title == "Contact sheet"
    images.search.setText("nothing")
    ui.keys("D", "Shift+D", "Space", "N", "P")
    assert images.progress.text() == "0 of 12 done\nNo image passes the filters"
    ui.keys("Ctrl+F", "Esc")
    images.eye.setCurrentText("001-R")
    assert ui.session.navigation.order == [f"001-R/001-R-0{k}.png" for k in (1, 2, 3)]


def test_an_eye_folds_and_unfolds_when_its_image_comes_up(ui):
    model = ui.window.view.images.model
    click_row(ui, 4)
    assert model.rowCount() == 13
    ui.keys("D", "D", "D")
    assert model.rowCount() == 16
    assert model.rows[ui.window.view.images.table.currentIndex().row()] == "001-R/001-R-01.png"


def test_several_images_get_a_new_eye_label_in_one_step(ui):
    click_row(ui, 2)
    click_row(ui, 5, Qt.KeyboardModifier.ShiftModifier)
    ui.keys("F2")
    answer(ui, "<b>9")
    relabelled = ["001-L/001-L-02.png", "001-L/001-L-03.png", "001-R/001-R-01.png"]
    assert [image.name for image in ui.project.images() if image.eye == "<b>9"] == relabelled
    assert ui.window.view.images.model.rows[2].names == relabelled
    ui.keys("Ctrl+Z")
    assert ui.window.view.images.eye.findText("<b>9") < 0


def test_least_confident_first_runs_the_segmenter_and_leads_with_its_failures(open_window, own_sample):
    (own_sample / "images/001-L/001-L-03.png").write_bytes(b"broken")
    ui = open_window(project_for(own_sample / "images/001-L"))
    ui.window.view.images.sort.setCurrentText("Least confident first")
    ui.settle()
    confidences = ui.project.confidences("network")
    assert ui.session.navigation.order == ["001-L-03.png", *sorted(confidences, key=confidences.get)]
    assert ui.session.model.statuses == {}
    ui.keys("Ctrl+B")
    assert ui.window.view.images.model.value_text is None, "blind mode hides confidences"


def test_sorting_by_a_measure_either_way_and_by_name(ui):
    from irisstudio.workflows.quality import measure_dataset

    images, key = ui.window.view.images, next(iter(MEASURES))
    measured = measure_dataset(ui.session.model.dataset())
    images.sort.setCurrentIndex(images.sort.findData(key))
    ui.settle()
    assert ui.session.navigation.order == sorted(measured, key=lambda name: measured[name][key])
    QTest.mouseClick(images.reverse, LEFT)
    ui.settle()
    assert ui.session.navigation.order == sorted(measured, key=lambda name: -measured[name][key])
    images.sort.setCurrentText("By name")
    ui.settle()
    assert ui.session.navigation.order == sorted(measured, reverse=True)


def test_an_order_that_arrives_late_leaves_the_user_on_their_image(ui):
    gate, images = threading.Event(), ui.window.view.images
    ui.session.workers.background.run(gate.wait)
    images.sort.setCurrentText("By name")
    ui.session.navigation.select("001-R/001-R-02.png")
    gate.set()
    ui.settle()
    assert images.sort.names
    assert ui.session.current.name == "001-R/001-R-02.png"


# The contact sheet


def test_a_page_is_accepted_but_for_what_is_held_back_or_done(ui):
    names = list(ui.session.navigation.order)
    ui.keys("Ctrl+5")
    sheet, grid = ui.workspace, ui.workspace.grid
    sheet.page_size.setCurrentText("6")
    ui.settle()
    QTest.mouseClick(grid, LEFT, pos=grid.cell(names[1]).center().toPoint())
    QTest.mouseDClick(grid, LEFT, pos=grid.cell(names[2]).center().toPoint())
    assert (ui.window.view.title, ui.session.current.name) == ("Annotate", names[2])
    ui.settle()
    ui.keys("X", "Ctrl+5")
    assert sheet.summary.text() == "4 to accept, 1 held back, 1 done"
    ui.keys("Space")
    accepted = dict.fromkeys([names[0], *names[3:6]], "accepted")
    assert ui.project.statuses("manual") == accepted | {names[2]: "unusable"}
    assert grid.names == names[6:]
    ui.keys("Space")
    assert grid.names == [names[1]]
    ui.keys("Ctrl+Z", "Ctrl+Z")
    assert ui.project.statuses("manual") == {names[2]: "unusable"}


def test_a_page_is_never_accepted_unseen(ui):
    gate = threading.Event()
    ui.session.workers.background.run(gate.wait)
    ui.window.view.open_workspace("contact_sheet").accept_page()
    gate.set()
    ui.settle()
    assert not ui.session.model.statuses


# Layers


def test_a_second_annotator_works_blind_in_a_layer_of_their_own(ui, open_window):
    first = ui.session.current.name
    ui.keys("Space", "A", "Ctrl+L")
    assert "not a person's" in answer(ui, "truth").problem.text()
    answer(ui, "ben")
    assert (ui.session.model.layer, ui.session.model.statuses, ui.session.history.done) == ("ben", {}, [])
    ui.session.model.set_blind(True)
    assert (ui.session.current.entry, ui.session.current.eye) == (None, None), "at once, not after loading"
    for key in "3456":
        ui.keys(f"Ctrl+{key}", "Space", "1")
        assert not ui.workspace.isVisible()
    assert not ui.session.model.statuses
    assert not ui.session.model.layers.kinds()
    path = ui.session.model.path
    ui.window.close()
    again = open_window(Project(path))
    assert again.session.model.blind
    assert again.session.current.entry is None
    again.keys("Ctrl+B")
    assert again.session.current.proposal
    assert again.project.statuses("manual") == {first: "accepted"}


def test_running_the_segmenter_leaves_the_persons_work(open_window, sample):
    ui = open_window(project_for(sample / "images/001-L"))
    ui.keys("X", "Ctrl+R")
    assert ui.project.statuses("manual") == {"001-L-01.png": "unusable"}
    assert len(ui.project.statuses("network")) == 3


# Races


def test_an_edit_on_an_image_that_is_still_loading_builds_on_what_is_stored(open_window, truth):
    last = truth.images()[-1].name
    stored = Entry("edited", grown(truth.entry(last, "truth"), 3))
    truth.apply(Edit("", (EntryChange(last, "manual", None, stored),)))
    ui, gate = open_window(truth), threading.Event()
    ui.session.workers.loader.run(gate.wait)
    document = ui.session.documents.open(last)
    document.commit(document.segmentation, "Mark unusable", "unusable")
    gate.set()
    ui.settle()
    assert not ui.session.saver.problem
    assert document.own.status == "unusable"
    assert truth.entry(last, "manual").segmentation == stored.segmentation


def test_undo_during_a_drag_abandons_the_drag_and_no_more(ui):
    ui.keys("Space")
    view, document = ui.workspace.eye_view, ui.session.current
    pupil = document.segmentation.pupil
    ui.press(view, (pupil.x, pupil.y))
    ui.move(view, (pupil.x + 5, pupil.y))
    ui.keys("Ctrl+Z")
    ui.move(view, (pupil.x + 6, pupil.y))
    ui.release(view, (pupil.x + 6, pupil.y))
    assert document.segmentation.pupil == document.eye.segmentation.pupil == pupil
    assert [edit.label for edit in ui.session.history.done] == ["Accept"]


def test_a_reload_shows_what_a_command_wrote_over_an_edit(ui):
    document = ui.session.current
    ui.keys("Space")
    written = Entry("edited", grown(document.own, 4))
    ui.project.apply(Edit("", (EntryChange(document.name, "manual", document.own, written),)))
    ui.session.model.reload()
    ui.settle()
    assert document.eye.segmentation == written.segmentation


def test_a_layer_is_deleted_as_one_step_of_undo(ui):
    ui.keys("Space", "Ctrl+6")
    compare, before = ui.workspace, ui.project.layers()
    assert compare.result
    for layer in ("truth", "manual"):
        layers.delete_layer(ui.session, layer)
        ui.settle()
        assert list(ui.project.layers()) == [each for each in before if each != layer]
        assert (compare.result, ui.window.banner.isVisible()) == (None, False)
        ui.keys("Ctrl+Z")
        assert ui.project.layers() == before
        assert len(compare.result.scores) == 1


def test_a_renamed_layer_keeps_its_work_and_cannot_take_a_used_name(ui):
    name = ui.session.current.name
    ui.keys("Space")
    history = ui.project.history(name, "manual")
    layers.ask_to_rename(ui.window, ui.session)
    assert answer(ui, "truth").problem.isVisible()
    answer(ui, "ann")
    assert (ui.session.model.layer, ui.session.model.statuses, ui.session.history.done) == (
        "ann",
        {name: "accepted"},
        [],
    )
    assert [each.revision for each in ui.project.history(name, "ann")] == [each.revision for each in history]
    assert list(ui.session.model.layers.kinds()) == ["truth", "ann"]


def test_the_list_shows_what_comes_after_the_current_image(ui):
    images = ui.window.view.images
    images.table.setFixedHeight(6 * images.table.rowHeight(0))
    for _ in range(8):
        ui.keys("D")
        assert images.table.currentIndex().row() + 1 in images.table.rows_in_view()
    images.table.setFixedHeight(2 * images.table.rowHeight(0))
    assert images.table.currentIndex().row() in images.table.rows_in_view()
