import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from irisstudio.core.geometry import Ellipse
from irisstudio.core.segmentation import Segmentation
from irisstudio.project import database
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.project.store import Project

FIRST, SECOND = "001-L/001-L-01.png", "001-L/001-L-02.png"
MINE, LATER, THEIRS = (Segmentation(Ellipse.circle(240, 180, r), Ellipse.circle(240, 180, 90)) for r in (30, 31, 40))


@pytest.fixture(autouse=True)
def short_wait(monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT", 0.3)


@contextmanager
def locked(project):
    with closing(sqlite3.connect(project.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        yield "locked"


@contextmanager
def no_journal(project):
    """As in a read-only folder, which a test cannot make when it runs as root."""
    (journal := Path(f"{project.path}-journal")).symlink_to("nowhere/journal")
    yield "read-only"
    journal.unlink()


def draw(ui, found):
    ui.session.current.commit(found, "Draw")
    ui.settle()
    return ui.window.save_status


def stored(path, name=FIRST):
    with closing(Project(path)) as project:
        return [entry.segmentation for entry in [*project.history(name, "manual"), project.entry(name, "manual")]]


@pytest.mark.parametrize("obstacle", [locked, no_journal])
def test_a_failed_save_shows_and_stays_until_a_retry_works(ui, project, obstacle):
    with obstacle(project) as cause:
        draw(ui, MINE)
        status = draw(ui, LATER)
        assert status.text.text().startswith("Not saved")
        assert cause in status.text.text()
    status.retry.click()
    ui.qtbot.waitUntil(lambda: status.text.text() == "Saved")
    assert stored(project.path) == [MINE, LATER, LATER]


@pytest.mark.parametrize("obstacle", [locked, no_journal])
def test_an_edit_that_cannot_be_saved_can_be_saved_elsewhere(ui, project, obstacle, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "safe" / "copy"), ""))
    draw(ui, MINE)
    with obstacle(project):
        draw(ui, LATER).elsewhere.click()
        ui.settle()
    assert ui.session.model.path == tmp_path / "safe" / "copy.iris"
    assert ui.window.save_status.text.text() == "Saved"
    assert ui.session.current.pixels is not None
    assert stored(ui.session.model.path) == [MINE, LATER, LATER]
    assert stored(project.path) == [MINE, MINE]


def test_closing_asks_before_it_loses_an_edit(ui, project, monkeypatch):
    monkeypatch.setattr(QMessageBox, "exec", lambda box: QMessageBox.StandardButton.Cancel)
    with no_journal(project):
        draw(ui, MINE)
        assert not ui.window.close()
    assert ui.window.close()
    assert stored(project.path) == [MINE, MINE]


@pytest.mark.parametrize(("answer", "kept"), [("keep_mine", LATER), ("take_theirs", THEIRS)])
def test_the_user_settles_a_conflict_and_both_versions_stay_in_the_history(ui, project, answer, kept):
    with closing(Project(project.path)) as other:
        other.apply(Edit("Draw", (EntryChange(FIRST, "manual", None, Entry("edited", THEIRS)),)))
    draw(ui, MINE)
    draw(ui, LATER)
    ui.session.navigation.select(SECOND)
    ui.settle()
    status = draw(ui, MINE)
    assert "another window" in status.text.text()
    assert stored(project.path) == [THEIRS, THEIRS]
    getattr(status, answer).click()
    ui.qtbot.waitUntil(lambda: status.text.text() == "Saved")
    assert stored(project.path) == [THEIRS, MINE, LATER, kept]
    assert stored(project.path, SECOND) == [MINE, MINE]
    assert ui.session.documents.open(FIRST).segmentation == kept
