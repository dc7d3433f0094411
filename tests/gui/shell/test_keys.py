import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSpinBox, QWidget

from irisstudio.gui.commands import Command, in_native_keys, make_actions


@pytest.fixture
def fired(ui):
    """The keys that have fired as shortcuts."""
    found = []
    ui.window.view.open_workspace("evaluate")
    ui.window.menu_bar.set_tools([])
    commands = [Command(key, lambda key=key: found.append(key), (key,)) for key in ("Down", "Q", "Space", "Del")]
    ui.window.addActions(make_actions(ui.window, commands))
    return found


def placed(ui, widget):
    ui.window.status.addWidget(widget)
    widget.show()
    widget.setFocus()
    ui.settle()
    return widget


def press(ui, *keys):
    """Through the window, as a keyboard's keys come."""
    for key in keys:
        combination = QKeySequence(key)[0]
        QTest.keyClick(ui.window.windowHandle(), combination.key(), combination.keyboardModifiers())


def test_an_open_list_and_a_field_keep_their_keys(ui, fired):
    box = QComboBox(focusPolicy=Qt.FocusPolicy.NoFocus)
    box.addItems(["a", "b", "c"])
    placed(ui, box).showPopup()
    ui.settle()
    press(ui, "Down", "Q", "Return")
    assert (box.currentText(), fired) == ("b", [])
    number = placed(ui, QSpinBox(value=5))
    press(ui, "Down", "Q", "Space")
    tick = placed(ui, QCheckBox())
    QWidget.setTabOrder(number, tick)
    number.setFocus()
    press(ui, "Tab", "Space")
    assert (fired, number.value(), tick.isChecked()) == ([], 4, True)
    ui.window.view.images.table.setFocus()
    press(ui, "Q", "Space", "Ctrl+Backspace")
    assert fired == ["Q", "Space", "Del"]


def test_a_field_hands_in_its_text_before_a_move_a_change_of_tab_and_a_close(ui):
    field, handed_in = placed(ui, QLineEdit()), []
    session = ui.session
    field.editingFinished.connect(lambda: handed_in.append((field.text(), session.current.name)))
    first, second = ui.session.navigation.order[:2]
    steps = [lambda: ui.session.navigation.step(1), lambda: ui.window.view.open_workspace("compare"), ui.window.close]
    for step, expected in zip(steps, [("a", first), ("aa", second), ("aaa", second)], strict=True):
        field.setFocus()
        QTest.keyClicks(field, "a")
        step()
        assert expected in handed_in
    field.editingFinished.disconnect()


def test_hints_name_the_keys_of_a_mac(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert in_native_keys("Ctrl+click adds, Del removes. Delete") == "Cmd+click adds, Cmd+Delete removes. Delete"


def test_a_message_goes_with_its_image_unless_the_move_itself_said_it(ui):
    ui.session.said.emit("About the first")
    ui.settle()
    ui.keys("D")
    assert ui.window.status.currentMessage() == ""
    ui.session.said.emit("Moving on")
    ui.session.navigation.step(1)
    assert ui.window.status.currentMessage() == "Moving on"
