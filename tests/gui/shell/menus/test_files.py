import os

import pytest
from opening import project_for
from PySide6.QtWidgets import QFileDialog, QLabel, QPlainTextEdit

from irisstudio.gui.dialogs.exchange.exporting import ExportDialog
from irisstudio.gui.dialogs.exchange.importing import ImportDialog
from irisstudio.gui.widgets.basic import Dialog
from irisstudio.workflows.projects.exchange import import_annotations

FIRST = "001-L/001-L-01.png"


def dialog(ui):
    ui.settle()
    (shown,) = (each for each in ui.window.findChildren(Dialog) if each.isVisible())
    return shown


def words(widget):
    return " ".join(each.text() for each in widget.findChildren(QLabel))


def menu(ui, text):
    next(action for action in ui.window.menu_bar.menus["file"].actions() if action.text().startswith(text)).trigger()
    ui.settle()


def fill_and_accept(ui, command, format, **fields):
    menu(ui, command)
    shown = dialog(ui)
    shown.format.setCurrentIndex(shown.format.findData(format))
    for name, text in fields.items():
        getattr(shown, name).setText(str(text))
    shown.accept()
    ui.settle()


def test_a_new_folder_shows_how_its_names_were_read_and_takes_a_pattern(open_window, sample):
    ui = open_window()
    ui.window.opener.open(sample / "images")
    ui.settle()
    notice = ui.window.notices.banners[0]
    assert notice.isVisible()
    assert notice.text.text().startswith("12 images of 4 eyes. The eye labels come from labels.csv.")
    assert f"saved in ~{os.sep}IrisStudio" in notice.text.text()
    notice.remedy.click()
    names = dialog(ui)
    names.pattern.setText("{subject}_{side}")
    assert "fits none" in dialog(ui).summary.text()
    names.accept()
    assert names.isVisible()
    names.pattern.setText("{eye}-?/*")
    assert dialog(ui).table.cells.rows[0] == (FIRST, "001", 6)
    names.accept()
    ui.settle()
    assert {image.eye for image in ui.project.images()} == {"001", "002"}
    ui.session.history.undo()
    assert ui.session.model.images[FIRST].eye == "001-L"


def test_masks_beside_a_new_folder_are_offered_for_import(open_window, sample):
    ui = open_window()
    ui.window.opener.open(sample / "images")
    ui.settle()
    (offer,) = (each for each in ui.window.notices.banners if each.text.text().startswith("The folder 'masks'"))
    offer.remedy.click()
    dialog(ui).accept()
    ui.settle()
    assert len(ui.project.statuses("masks")) == 12


def test_a_list_whose_labels_changed_is_pointed_out(open_window, own_sample):
    project_for(path := own_sample / "labels.csv").close()
    path.write_text(path.read_text().replace(",001-L\n", ",corrected\n"))
    ui = open_window()
    ui.window.opener.open(path)
    ui.settle()
    assert "differ from those in labels.csv" in ui.window.notices.banners[0].text.text()
    ui.window.notices.banners[0].remedy.click()
    dialog(ui).accept()
    assert ui.session.model.images[f"images/{FIRST}"].eye == "corrected"
    ui.settle()


def test_an_import_is_one_step_of_undo(ui, sample, project):
    fill_and_accept(ui, "Import", "csv", source=sample / "circles.csv")
    assert len(project.statuses("circles")) == 12
    assert ui.session.current.entry.segmentation == project.entry(FIRST, "circles").segmentation
    assert ui.session.current.entry.origin == "circles (circles.csv)"
    ui.session.history.undo()
    ui.settle()
    assert project.layers() == {}
    assert ui.session.current.entry.status == "proposed"


def test_an_import_asks_before_it_replaces_work_and_lists_what_it_leaves_out(ui, own_sample, project):
    ui.session.current.commit(ui.session.current.segmentation, "Accept", "edited")
    (own_sample / "masks/002-R/002-R-03.png").rename(own_sample / "masks/<b>stray.png")
    fill_and_accept(ui, "Import", "masks", source=own_sample / "masks", layer="manual")
    question = dialog(ui)
    assert "1 image has work there already" in words(question)
    assert question.findChild(QPlainTextEdit).toPlainText() == "<b>stray.png"
    assert project.statuses("manual") == {FIRST: "edited"}
    question.accept()
    ui.settle()
    assert list(project.statuses("manual").values()) == ["accepted"] * 11
    menu(ui, "Undo the last import")
    assert ui.session.model.statuses == project.statuses("manual") == {FIRST: "edited"}


def test_an_export_asks_before_it_overwrites(open_window, project, sample, tmp_path):
    import_annotations(project, sample / "circles.csv", "csv", "manual")
    (path := tmp_path / "out.csv").write_text("mine")
    fill_and_accept(ui := open_window(project), "Export", "csv", destination=path)
    assert path.read_text() == "mine"
    dialog(ui).accept()
    assert "Exported 12 images" in words(dialog(ui))
    assert len(path.read_text().splitlines()) == 13


@pytest.fixture
def moved(own_sample, tmp_path):
    return project_for(own_sample / "images"), (own_sample / "images").rename(tmp_path / "moved")


def test_opening_a_moved_folder_offers_its_project(open_window, moved):
    (project, folder), ui = moved, open_window()
    ui.window.opener.open(folder)
    dialog(ui).accept()
    ui.settle()
    assert ui.session.model.path == project.path
    assert ui.session.current.pixels is not None


def test_a_project_whose_images_are_gone_offers_to_find_them(open_window, moved, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(moved[1]))
    ui = open_window(moved[0])
    assert "no longer in" in ui.window.banner.text.text()
    ui.window.banner.remedy.click()
    ui.settle()
    assert ui.session.current.pixels is not None
    assert not ui.window.banner.isVisible()


def test_a_recent_project_is_in_the_menu_and_on_the_start_screen(open_window, project):
    assert open_window(project).window.close()
    ui = open_window()
    assert [action.text() for action in ui.window.menu_bar.recent.actions()] == [str(project.path)]
    ui.window.start.recent[0].click()
    ui.settle()
    assert ui.session.model.path == project.path


def test_an_import_replaces_the_proposals_by_default_only_before_the_work_has_begun(ui):
    assert ImportDialog(ui.window, ui.session).start_from.isChecked()
    ui.keys("Space")
    assert not ImportDialog(ui.window, ui.session).start_from.isChecked()


@pytest.mark.parametrize(("typed", "written"), [("", "work-manual.csv"), ("circles", "circles.csv")])
def test_an_export_suggests_a_name_and_adds_the_ending(ui, private_home, typed, written):
    ui.keys("Space")
    dialog = ExportDialog(ui.window, ui.session)
    assert dialog.format.currentData() == "masks"
    dialog.format.setCurrentIndex(dialog.format.findData("csv"))
    dialog.destination.setText(typed)
    dialog.accept()
    ui.settle()
    assert len((private_home / written).read_text().splitlines()) == 2
    assert ExportDialog(ui.window, ui.session).format.currentData() == "csv"
