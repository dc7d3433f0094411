import configparser
import shlex
import sys
import threading
import weakref

import pytest
from PySide6.QtCore import QMimeData, QObject, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLabel

from irisstudio.gui.model import worker as worker_module
from irisstudio.gui.model.jobs import Jobs
from irisstudio.gui.model.worker import Worker, await_kernels
from irisstudio.gui.shell.help.about import install_desktop_entry
from irisstudio.gui.shell.messages.banners import exceptions_shown
from irisstudio.gui.shell.workspaces import WORKSPACES
from irisstudio.gui.theme import theme
from irisstudio.gui.workspaces.base import Workspace
from irisstudio.project.store import Project
from irisstudio.workflows.projects.making import new_project


def drop(ui, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPoint(600, 300), actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
        QApplication.sendEvent(ui.window.windowHandle(), event)
    ui.settle()
    assert event.dropAction() == Qt.DropAction.CopyAction


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent.*deprecated")  # the oldest PySide6 has no other form
def test_a_dropped_folder_opens_also_over_an_image(open_window, sample):
    ui = open_window()
    drop(ui, sample / "images/001-L")
    assert len(ui.session.model.images) == 3
    drop(ui, sample / "images/001-R/001-R-01.png")
    assert list(ui.session.model.images) == ["001-R-01.png"]
    drop(ui, sample / "images/001-L", sample / "images/001-R")
    assert ui.window.banner.text.text().startswith("Drop one")
    assert [action.text() for action in ui.window.menu_bar.menus["edit"].actions()].count("Undo") == 1


def test_the_layout_the_theme_and_the_place_are_remembered(ui, open_window):
    ui.window.view.moveSplitter(300, 1)
    ui.keys("D", "Ctrl+T")
    name, path = ui.session.current.name, ui.session.model.path
    ui.window.close()
    theme.apply("dark")
    again = open_window(Project(path))
    again.window.resize(1366, 740)
    again.settle()
    assert (theme.name, again.session.current.name, again.window.view.sizes()[0]) == ("light", name, 300)


def test_tabs_that_were_built_ahead_take_a_new_theme_as_if_they_were_styled_anew(ui):
    ui.window.build_ahead()
    ui.settle()
    assert len(ui.window.findChildren(Workspace)) == len(WORKSPACES)
    ui.keys("Ctrl+T", "Ctrl+4")
    switched = ui.window.grab().toImage()
    ui.window.setStyleSheet(ui.window.styleSheet() + " ")
    ui.settle()
    assert ui.window.grab().toImage() == switched


def test_the_shortcut_sheet_lists_the_workspace_with_its_submenus(ui):
    ui.keys("F1")
    texts = {each.text() for each in QApplication.activeModalWidget().findChildren(QLabel)}
    assert {"Accept", "Space", "Zoom in", "Blind mode", "Ctrl+B"} <= texts


def test_an_unexpected_exception_reaches_the_banner(open_window):
    ui = open_window()
    with exceptions_shown(ui.window.banner):
        ui.window.jobs.start("Dividing", lambda job: 1 / 0)
        ui.settle()
    assert "ZeroDivisionError" in ui.window.banner.text.text()
    ui.window.banner.remedy.click()
    assert "1 / 0" in QApplication.clipboard().text()


def test_a_changed_file_is_flagged_until_it_is_accepted(open_window, own_sample, tmp_path):
    folder = own_sample / "images/001-L"
    project = new_project(tmp_path / "changed.iris", folder)
    (folder / "001-L-02.png").write_bytes((folder / "001-L-03.png").read_bytes())
    ui = open_window(project)
    warning = ui.window.view.changed_image
    assert not warning.isVisible()
    ui.keys("D")
    assert warning.isVisible()
    warning.remedy.click()
    ui.keys("A", "D")
    assert not warning.isVisible()


def test_qt_objects_die_on_the_gui_thread(ui):
    threads, kept = [], []

    def doomed(is_in_a_cycle):
        made = QObject()
        made.cycle = made if is_in_a_cycle else None
        weakref.finalize(made, lambda: threads.append(threading.current_thread()))
        return made

    doomed(is_in_a_cycle=True)
    ui.session.workers.background.run(lambda held=doomed(is_in_a_cycle=False): [[] for _ in range(9999)], kept.append)  # noqa: B008
    ui.qtbot.waitUntil(lambda: len(threads) == 2, timeout=20_000)
    assert threads == [threading.main_thread()] * 2


def test_a_worker_hurries_replaces_and_forgets(qtbot):
    parent, gate, delivered = QObject(), threading.Event(), []
    worker = Worker(parent)
    started = threading.Event()
    worker.run(lambda: started.set() or gate.wait(), delivered.append, key="live", live=True)
    started.wait()
    for key, value in (("a", "old"), ("a", "new"), ("b", "urgent")):
        worker.run(lambda value=value: value, delivered.append, key=key)
    worker.hurry("b")
    worker.forget("live")
    gate.set()
    qtbot.waitUntil(lambda: worker.idle)
    worker.close()
    assert delivered == ["urgent", "new"]


@pytest.mark.parametrize("is_job", [False, True])
def test_closing_does_not_wait_for_the_kernels(qtbot, monkeypatch, is_job):
    parent, asked, compiled, ran = QObject(), threading.Event(), threading.Event(), []
    monkeypatch.setattr(
        worker_module, "ensure_compiled", lambda: asked.set() or compiled.wait(20) or ran.append("waited")
    )
    if is_job:
        worker = Jobs(parent)
        worker.start("Evaluating", lambda job: await_kernels(job) or ran.append("task"))
    else:
        worker = Worker(parent, needs_kernels=True)
        worker.run(lambda: ran.append("task"))
    asked.wait()
    worker.close()
    compiled.set()
    assert ran == []


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")
def test_the_desktop_entry_starts_this_installation(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(sys, "executable", "/my tools/python")
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(install_desktop_entry())
    assert shlex.split(entry["Desktop Entry"]["Exec"]) == ["/my tools/python", "-m", "irisstudio", "%f"]
    assert (tmp_path / "icons/hicolor/scalable/apps" / f"{entry['Desktop Entry']['Icon']}.svg").is_file()


def test_the_first_tab_is_built_in_a_turn_of_its_own_and_not_after_closing(open_window, project):
    ui = open_window()
    ui.window.show_project(project)
    view = ui.window.view
    assert not view.findChildren(Workspace)
    ui.window.close_project()
    QApplication.processEvents()
    assert not view.findChildren(Workspace)
