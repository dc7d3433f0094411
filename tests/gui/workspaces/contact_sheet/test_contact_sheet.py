from dataclasses import replace

import numpy as np
import pytest
from opening import project_for
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from irisstudio.formats.images import read_image
from irisstudio.formats.png import encode_png
from irisstudio.project.records import Edit, Entry, EntryChange


@pytest.fixture
def names(ui):
    return list(ui.session.navigation.order)


def put(ui, layer, entries):
    kind = "person" if layer != "machine" else "segmenter"
    changes = tuple(EntryChange(name, layer, None, entry, kind) for name, entry in entries.items())
    ui.session.model.commit(Edit("Set up", changes))
    ui.settle()


def choose_next(ui, chooser):
    QTest.keyClick(chooser, Qt.Key.Key_Down)
    ui.settle()


def test_another_layer_is_reviewed_but_doubt_and_own_work_are_left_out(ui, names):
    found = ui.session.current.segmentation
    confidences = zip(names, (0.9, 0.49, 0.9), strict=False)
    put(
        ui,
        "machine",
        {name: Entry("proposed", replace(found, confidence=each), "network") for name, each in confidences},
    )
    put(ui, "manual", {names[2]: Entry("draft", found)})
    ui.keys("Ctrl+5")
    assert ui.workspace.grid.held == {names[2]}, "a draft may be a slip"
    choose_next(ui, ui.workspace.layer)
    assert (ui.workspace.grid.names, ui.workspace.summary.text()) == (names[:3], "1 to accept, 2 held back")
    ui.keys("Space")
    assert ui.project.statuses("manual") == {names[0]: "accepted", names[2]: "draft"}
    assert ui.project.entry(names[0], "manual").origin == "machine (network)"


def test_finished_work_that_is_held_back_is_to_do_again_but_still_exported(ui, names):
    put(ui, "manual", {name: Entry("accepted", ui.session.current.segmentation) for name in names[3:5]})
    ui.keys("Ctrl+5")
    choose_next(ui, ui.workspace.which)
    assert ui.workspace.grid.names == names[3:5]
    ui.keys("H", "Space")
    assert ui.project.statuses("manual") == {names[3]: "draft", names[4]: "accepted"}
    assert ui.project.statuses("manual", confirmed=True) == dict.fromkeys(names[3:5], "accepted")


def test_a_second_eye_gets_its_place_on_the_page(open_window, own_sample):
    path = own_sample / "images/002-L/002-L-02.png"
    path.write_bytes(encode_png(np.hstack([read_image(path)] * 2)))
    ui = open_window(project_for(own_sample / "images"))
    ui.keys("Ctrl+5")
    assert "002-L/002-L-02.png#2" in ui.workspace.grid.thumbnails
