import logging
import re

from PySide6.QtCore import Qt, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from irisstudio.gui.shell.help import about, manual
from irisstudio.gui.shell.startup.launch import running
from irisstudio.gui.shell.workspaces import WORKSPACES
from irisstudio.gui.theme import THEMES


def test_the_palette_finds_a_command_of_another_tab_and_runs_it(ui):
    ui.keys("Ctrl+K")
    palette = QApplication.activeModalWidget()
    QTest.keyClicks(palette.field, "the cache clear")
    ui.qtbot.waitUntil(lambda: palette.is_complete, timeout=60_000)
    assert (palette.shown[0].text, palette.shown[0].place) == ("Clear the cache", "Evaluate")
    QTest.keyClick(palette.field, Qt.Key.Key_Return)
    ui.settle()
    assert ui.window.view.workspace_id == "evaluate"
    assert ui.window.status.currentMessage().startswith("Cleared")


def test_the_manual_opens_at_the_tabs_page_follows_links_and_searches(ui):
    assert {tab.manual_page.partition("#")[0] for tab in WORKSPACES.values()} <= manual.pages().keys()
    ui.keys("Shift+F1")
    shown = ui.window.findChild(manual.Manual)
    assert shown.page.toPlainText().startswith(manual.title_of(WORKSPACES["annotate"].manual_page))
    shown.page.anchorClicked.emit(QUrl("shortcuts.md#help"))
    assert shown.contents.currentItem().text() == "Keyboard shortcuts"
    assert shown.page.verticalScrollBar().value() > 0
    shown.search.setText("mask")
    shown.search.returnPressed.emit()
    assert shown.page.textCursor().selectedText().lower() == "mask"
    assert shown.contents.count() < len(manual.pages())
    shown.close()


def test_the_open_manual_follows_the_theme_and_keeps_its_place(ui):
    ui.keys("Shift+F1")
    page = ui.window.findChild(manual.Manual).page
    page.verticalScrollBar().setValue(300)
    ui.window.set_dark(False)
    assert THEMES["light"].window in page.toHtml()
    assert THEMES["dark"].window not in page.toHtml()
    assert page.verticalScrollBar().value() == 300
    page.window().close()


def test_headings_have_the_anchors_that_links_use():
    assert re.findall('name="(.*?)"', manual.as_html("# The `--set` key, Q & A")) == ["the---set-key-q--a"]


def test_help_shows_what_was_logged(open_window, private_home, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(private_home))
    ui = open_window()
    with running(ui.window):
        logging.getLogger("irisstudio.core.support.jit").info("A kernel did not compile.")
    about.show_log(ui.window)
    assert "A kernel did not compile." in ui.window.findChild(QPlainTextEdit).toPlainText()
