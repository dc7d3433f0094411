import random

from driving import LEFT, NO_BUTTON, PLAIN
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

KEYS = "V V V V 1 2 3 4 B W L T E N S M R X P U O . A D Z H + - Space Esc Del Backspace Left Ctrl+Down Ctrl+Z Ctrl+Y"
MODIFIERS = PLAIN, PLAIN, Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


def test_random_clicks_and_keys_leave_sound_entries_that_undo_removes(ui, view):
    chance, is_down = random.Random(0), False
    for _ in range(400):
        target = chance.choice([view] * 4 + [ui.workspace.strip_view])
        point = chance.gauss(240, 90), chance.gauss(180, 80) / (1 if target is view else 6)
        if (roll := chance.random()) < 0.25:
            QTest.keySequence(QApplication.focusWidget(), QKeySequence(chance.choice(KEYS.split())))
        elif roll < 0.55:
            ui.move(is_down or target, point, LEFT if is_down else NO_BUTTON)
        elif is_down:
            ui.release(is_down, point)
            is_down = False
            shown = ui.session.current
            assert not shown.is_dragging or shown.segmentation != shown.entry.segmentation, "Space would do nothing"
        else:
            ui.press(is_down := target, point, chance.choice(MODIFIERS))
    ui.keys("Esc", "Esc")
    project = ui.project
    entries = [project.entry(name, "manual") for name in project.statuses("manual")]
    assert len(ui.session.history.done) > 10
    assert not any(entry.segmentation.why_unfinished() for entry in entries if entry.is_ground_truth)
    while ui.session.history.done:
        ui.session.history.undo()
    ui.settle()
    assert (project.statuses("manual"), ui.session.saver.problem) == ({}, "")
