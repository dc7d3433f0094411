import gc
import shutil
import weakref

import numpy as np
import pytest
from opening import project_for
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

import irisstudio
from irisstudio.core.errors import IrisError
from irisstudio.core.segment import SEGMENTERS
from irisstudio.gui.shell.startup.launch import first_step
from irisstudio.gui.shell.window import Window
from irisstudio.project.backups import backups_of
from irisstudio.workflows.projects.finding import recent_projects
from irisstudio.workflows.projects.making import new_project

A, B = "001-L/001-L-01.png", "001-R/001-R-02.png"


def test_two_images_open_as_a_pair_and_leave_no_project(open_window, sample, private_home, monkeypatch, tmp_path):
    ui = open_window()
    first_step([sample / "images" / A, sample / "images" / B])(ui.window)
    ui.settle()
    scratch = ui.session.model.path
    assert (ui.window.view.workspace_id, list(ui.session.model.images)) == ("match", [A, B])
    assert ui.workspace.comparison.decision == "no-match"
    assert ui.window.save_status.text.text() == "No project"
    assert not recent_projects() and not list(private_home.rglob("*.iris"))

    ui.session.current.confirm()
    monkeypatch.setattr(QMessageBox, "exec", lambda box: QMessageBox.StandardButton.Cancel)
    assert not ui.window.close(), "an edit is not lost unasked"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "kept"), ""))
    ui.window.save_status.elsewhere.click()
    ui.settle()
    assert ui.project.statuses("manual") == {B: "accepted"}
    assert ui.session.current.pixels is not None
    assert ui.window.close()
    assert not scratch.exists()


def test_what_is_no_pair_is_refused_before_the_window_opens(sample):
    with pytest.raises(IrisError, match="is a folder"):
        first_step([sample / "images", sample / "masks"])
    with pytest.raises(IrisError, match="not an image"):
        first_step([sample / "images" / A, sample / "labels.csv"])


def test_added_images_are_listed_labelled_and_undone(open_window, own_sample, tmp_path):
    images = own_sample / "images"
    elsewhere = (images / "002-R").rename(tmp_path / "002-R")
    later = (images / "002-L").rename(tmp_path / "later")
    ui = open_window(new_project(tmp_path / "work.iris", images))
    ui.window.files.add_images([later.rename(images / "002-L"), elsewhere / "002-R-01.png", images / A])
    ui.settle()
    added = {image.name: image.eye for image in ui.project.images()[6:]}
    assert added == {f"002-L/002-L-0{k}.png": "002-L" for k in (1, 2, 3)} | {"002-R/002-R-01.png": ""}
    ui.session.navigation.select(ui.session.navigation.order[-1])
    ui.settle()
    assert (ui.session.current.name, ui.session.current.problem) == ("002-R/002-R-01.png", "")
    ui.keys("Ctrl+Z")
    assert len(ui.session.navigation.order) == len(ui.project.images()) == 6
    assert ui.session.current.name == A


def test_a_damaged_project_comes_back_from_its_backup(ui, project):
    ui.session.current.confirm()
    ui.window.files.back_up()
    ui.settle()
    assert backups_of(project.path)[0].name in ui.window.notices.banners[0].text.text()
    ui.window.close_project()
    project.path.write_bytes(project.path.read_bytes()[:5000])
    first_step([project.path])(ui.window)
    ui.settle()
    QApplication.activeModalWidget().accept()
    ui.settle()
    assert ui.session.model.statuses == {A: "accepted"}
    assert project.path.with_name("work.iris.replaced").stat().st_size == 5000


def viewed(*sources, look, **methods):
    """What `look` first gives for the session of the window that `view` opens, which is then closed."""
    seen = []

    def look_and_close():
        for window in QApplication.topLevelWidgets():
            if isinstance(window, Window) and window.view and window.isVisible():
                found = look(window.view.session)
                if found is not None:
                    seen.append(found)
                    window.close()

    timer = QTimer(interval=20, timeout=look_and_close)
    timer.start()
    irisstudio.view(*sources, **methods)
    timer.stop()
    return seen[0]


def test_view_shows_an_array_and_returns_when_the_window_closes(open_window, eyes):
    assert np.array_equal(viewed(eyes[0].image, look=lambda session: session.current.pixels), eyes[0].image)
    with pytest.raises(irisstudio.IrisError, match="not int"):
        irisstudio.view(3)


def test_view_opens_a_dataset_with_the_callers_segmenter(open_window, own_sample, monkeypatch):
    class Centred:
        def segment(self, image):
            return irisstudio.Segmentation(*(irisstudio.Ellipse.circle(240, 180, radius) for radius in (30, 80)))

    def images_once_proposed(session):
        proposal = session.current.proposal
        return len(session.model.images) if proposal and proposal.origin == "centred" else None

    monkeypatch.setattr(SEGMENTERS, "_added", {})
    dataset = irisstudio.open_dataset(own_sample / "images")
    assert viewed(dataset, segmenter=Centred, look=images_once_proposed) == len(dataset.images)
    assert viewed(dataset.subset(dataset.images[:3]), segmenter=Centred, look=images_once_proposed) == 3


def test_a_closed_project_is_let_go_even_if_the_banner_offered_to_find_its_images(open_window, own_sample):
    project = project_for(own_sample / "images")
    shutil.rmtree(own_sample / "images")
    ui = open_window(project)
    assert ui.window.banner.remedy.text() == "Find the images…"
    listing = weakref.ref(ui.session.model.sources().listing)
    gc.freeze()  # as the program does once it has imported everything
    try:
        ui.window.close_project()
        ui.qtbot.waitUntil(lambda: listing() is None)
    finally:
        gc.unfreeze()
