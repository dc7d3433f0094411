import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from irisstudio.core.annotate.attributes import Attribute
from irisstudio.core.annotate.categories import Category
from irisstudio.gui.dialogs.classes import AttributeTable, ClassTable, ask_for_attributes, ask_for_classes

SHAPE = 360, 480


def test_classes_are_defined_marked_by_their_keys_and_kept_while_in_use(ui, document, view, qtbot):
    dialog = ask_for_classes(ui.window, ui.session)
    table = dialog.findChild(ClassTable)
    table.add_new()
    lens, corner = table.lines
    lens.name.setText("Lens rim")
    lens.hides_iris.setChecked(True)
    corner.name.setText("lens rim")
    corner.kind.setCurrentText("Point")
    dialog.accept()
    assert dialog.problem.text() == "The name lens rim is used twice."
    corner.name.setText("Corner")
    with qtbot.waitActive(ui.window):
        dialog.accept()
        ui.window.activateWindow()
    ui.keys("5")
    ui.drag(view, (320, 180), (370, 180))
    ui.keys("6")
    ui.click(view, (60, 200))
    ui.drag(view, (60, 200), (64, 204))
    stored = ui.project.entry(document.name, "manual").segmentation
    (region,), (point,) = stored.regions, stored.landmarks
    assert (region.category, region.pixels.full(SHAPE)[180, 360], stored.mask(SHAPE)[180, 330]) == (
        "lens_rim",
        1,
        False,
    )
    assert (point.category, point.x, point.y) == ("corner", pytest.approx(64), pytest.approx(204))

    dialog = ask_for_classes(ui.window, ui.session)
    dialog.findChild(ClassTable).lines.pop(0)
    with qtbot.waitSignal(ui.session.failed) as refusal:
        dialog.accept()
    assert "Lens rim is marked on" in refusal.args[0]
    assert len(ui.project.settings.categories) == 2


def test_starting_again_keeps_the_classes(ui, document, view):
    ui.session.model.configure(categories=(Category("sclera", "Sclera", key="5"),))
    ui.keys("5")
    ui.click(view, (100, 180))
    regions = document.segmentation.regions
    ui.keys("N")
    ui.click(view, (240, 180))
    assert (document.own.segmentation.regions, document.own.origin) == (regions, "network")


def test_a_choice_is_defined_and_set_and_its_value_outlives_it(ui):
    details = ui.workspace.panels.details
    dialog = ask_for_attributes(ui.window, ui.session)
    table = dialog.findChild(AttributeTable)
    assert dialog.focusWidget() is table.lines[-1][0]
    for field, text in zip(table.lines[-1], ("colour", "blue, brown,, blue"), strict=True):
        field.setText(text)
    dialog.accept()
    QTest.keyClick(details.choices["colour"], Qt.Key.Key_End)
    ui.settle()
    assert ui.project.settings.attributes[-1] == Attribute("colour", ("blue", "brown"))
    assert ui.project.details("manual")[ui.session.current.name].attributes == {"colour": "brown"}
    ui.session.model.configure(attributes=())
    assert (details.ticks, details.choices["colour"].currentText()) == ({}, "brown")
